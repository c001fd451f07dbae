/// The space that MLIR's printers put between two tokens of a line.
#pragma once

#include "server/text/Lexer.h"

namespace irlens::format {

/// What the innermost open bracket holds.
enum class Nest : std::uint8_t {
  /// Also the top of a chunk.
  region,
  dictionary,
  /// The arguments of a function or a block.
  parameters,
  /// Other round and square brackets.
  list,
  /// The angle brackets of a builtin type or attribute, or of properties.
  angle,
  /// Text that is left as it is. A dialect that MLIR does not know keeps the spelling of its types
  /// and attributes, so there a space is part of the IR.
  verbatim,
};

enum class Spacing : std::uint8_t {
  none,
  one,
  /// Printers differ, so one stays one and none stays none.
  either,
};

/// Two neighbours on a line, and what is around them.
struct Neighbours {
  /// An `end` token where the line has no more.
  text::Token beforeLeft, left, right, afterRight;
  Nest nest = Nest::region;
  /// The op is printed by rules that are all known here.
  bool isRegular = true;
  /// The line is a block's label.
  bool isLabel = false;
  /// The line ends with an opening brace.
  bool opensRegion = false;
  /// At any depth.
  bool isInAngle = false;
  /// In a `dense` attribute, whose complex numbers have no space.
  bool isInComplex = false;
  /// The token is the `>` that ends angle brackets, and not a comparison.
  bool leftEndsAngle = false;
  bool rightEndsAngle = false;
};

Spacing gapBetween(const Neighbours &at);

/// Whether angle brackets after this token are MLIR's own.
bool opensBuiltinAngle(const text::Token &token);

/// Whether an op of this name leaves no stray spaces. Other printers leave the spaces on both sides
/// of a part that is absent.
bool isRegularOp(const text::Token &name);

/// Whether `word` is one of the `words`, which have a space between each two.
bool isAmong(std::string_view word, std::string_view words);

} // namespace irlens::format
