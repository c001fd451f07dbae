/// Each op may have a syntax of its own, so without its dialect one can only tell where ops,
/// blocks and regions start by the habits that dialects share. `rest` stands behind the token.
#pragma once

#include "server/text/Lexer.h"

namespace irlens::text {

/// A token after which an op cannot end, such as `,` or `->`.
bool expectsMore(const Token &token);
/// Has a dialect, or is one of the few ops that are commonly written without.
bool isOpName(const Token &token);
/// A keyword that may start a line in the middle of an op, such as `else`.
bool continuesOp(const Token &token);
/// `sym_name`, which xDSL writes in quotes.
bool isSymbolNameKey(const Token &token);

struct ResultList {
  /// The value starts `%a, %b:2 = op`.
  bool found = false;
  /// The op's name is there too, and could be nothing else.
  bool isCertain = false;
  /// Where the list of values ends.
  Offset end = 0;
};
ResultList findResults(const Token &value, Lexer rest);

/// Whether a `^name` is a block's label rather than a successor.
bool isLabel(const Token &block, Lexer rest);
/// Whether a `{` opens a region rather than a dictionary.
bool opensRegion(const Token &previous, Lexer rest, bool inBrackets);
/// Whether an op that starts with a symbol and has no region refers to it, going by its name.
bool usesLeadingSymbol(std::string_view opName);

} // namespace irlens::text
