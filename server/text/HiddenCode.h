#pragma once

#include <string_view>

namespace irlens::text {

/// Whether what `Lexer` takes for a comment may be code to MLIR, which knows of no comments in the
/// body of a dialect's type or attribute, as in `!web.page<http://a.b>`.
bool mayHideCode(std::string_view text);

} // namespace irlens::text
