/// The type of a value, as far as the text tells without its dialect.
#pragma once

#include "server/text/Navigator.h"

namespace irlens {

/// Markdown paragraphs with the type and the bytes of an argument, or of an op's only result, each
/// after a blank line. Empty if the text does not tell.
std::string describeWrittenType(text::Navigator &navigator, text::NameRef value);
std::string describeWrittenResult(text::Navigator &navigator, text::OpRef op);

} // namespace irlens
