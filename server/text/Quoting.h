/// The reverse of `unquote`.
#pragma once

#include "server/text/Lexer.h"

namespace irlens::text {

/// As an MLIR string.
std::string quote(std::string_view name);
/// `@name`, with quotes if it needs them.
std::string symbolToken(std::string_view name);

} // namespace irlens::text
