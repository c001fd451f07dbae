#pragma once

#include "server/text/Lexer.h"
#include "server/text/Piece.h"

namespace irlens::text {

/// Deciding on a cut reads at most this many tokens past it.
constexpr std::size_t maxLookahead = 16;

/// The piece that starts at `begin`. Offset 0 is taken for the start of the document.
Piece cutPiece(std::string_view text, Offset begin);

/// All pieces of a document. A large one is cut on several threads.
std::vector<std::unique_ptr<Piece>> cutAll(std::string_view text);

/// The dialect that the word, type or attribute at the start of `text` belongs to; empty for an
/// alias or a builtin.
std::string_view dialectAt(std::string_view text);

} // namespace irlens::text
