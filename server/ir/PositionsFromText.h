#pragma once

#include "server/ir/Positions.h"
#include "server/text/Lexer.h"

namespace irlens::ir {

/// The positions of an op just as the parser made it from `text`, without another parse. Nothing if
/// neither its locations nor its lines tell.
std::optional<Positions> positionsFromText(mlir::Operation *root, std::string_view text);

/// Whether the token is one way to write the op's name.
bool isNameOf(mlir::Operation *op, const text::Token &token);

} // namespace irlens::ir
