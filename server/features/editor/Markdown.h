/// Puts the user's text into Markdown so that it stays text.
#pragma once

#include "protocol/Display.h"

#include <string>
#include <string_view>

namespace irlens::markdown {

std::string escape(std::string_view text);
std::string code(std::string_view text);
std::string mlirBlock(std::string_view text);

/// Takes the code marks, escapes and emphasis out again.
std::string toPlainText(std::string_view text);
/// Plain text for a client that takes no Markdown.
protocol::MarkupContent contentOf(std::string text, bool isMarkdown);

} // namespace irlens::markdown
