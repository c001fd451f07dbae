/// Puts the user's text into Markdown so that it stays text.
#pragma once

#include <string>
#include <string_view>

namespace irlens::markdown {

std::string escape(std::string_view text);
std::string code(std::string_view text);
std::string mlirBlock(std::string_view text);

/// Takes the code marks, escapes and emphasis out again.
std::string toPlainText(std::string_view text);

/// At most `limit` bytes of whole characters, and `...` if there were more.
std::string clip(std::string_view text, std::size_t limit);

} // namespace irlens::markdown
