#pragma once

#include "server/text/Piece.h"

namespace irlens::text {

/// Applies an edit to a piece by reading just the lines that it touches, which matters in a
/// function of megabytes. False, with nothing done, unless that surely gives what a new cut would.
/// `replaced` counts from the start of the piece.
bool patchPiece(Piece &piece, Span replaced, std::string_view replacement);

} // namespace irlens::text
