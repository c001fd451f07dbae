#pragma once

#include "server/text/Lexer.h"
#include "server/text/Piece.h"

#include <optional>

namespace irlens::text {

/// Deciding on a cut reads at most this many tokens past it.
constexpr std::size_t maxLookahead = 16;

/// The piece that starts at `begin`. Offset 0 is taken for the start of the document.
Piece cutPiece(std::string_view text, Offset begin);

/// Some whole lines of a `Piece::plainBody`, cut as a piece by themselves, in which they start at
/// `plainLinesStart`. Nothing if they close a brace that they did not open, or could not be there.
std::optional<Piece> cutPlainLines(std::string_view lines);
constexpr Offset plainLinesStart = 5;

/// All pieces of a document. A large one is cut on several threads.
std::vector<std::unique_ptr<Piece>> cutAll(std::string_view text);

} // namespace irlens::text
