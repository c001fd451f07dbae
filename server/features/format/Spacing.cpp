#include "server/features/format/Spacing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <optional>
#include <tuple>

namespace irlens::format {
namespace {

using text::Token;
using Kind = text::TokenKind;

bool isArrow(const Token &token) { return token.text == "->"; }

bool closesLeft(const Neighbours &at) {
  return at.left.is(')') || at.left.is(']') || at.left.is('}') || at.leftEndsAngle;
}

Spacing oneIf(bool isCertain) { return isCertain ? Spacing::one : Spacing::either; }
Spacing noneIf(bool isCertain) { return isCertain ? Spacing::none : Spacing::either; }

Spacing beforeColon(const Neighbours &at) {
  if (at.isLabel && (at.nest == Nest::region || at.nest == Nest::parameters))
    return Spacing::none;
  if (at.afterRight.is(':') || at.left.is(':'))
    return Spacing::either;
  const bool isValue = at.left.kind == Kind::value;
  if (isValue && at.afterRight.kind == Kind::number)
    return noneIf(at.nest == Nest::region);
  // Such as `a.mlir:3:7`, which `--mlir-pretty-debuginfo` prints.
  if (at.afterRight.kind == Kind::number)
    return Spacing::either;
  switch (at.nest) {
  case Nest::parameters:
    return noneIf(isValue && (at.beforeLeft.is('(') || at.beforeLeft.is(',') ||
                              at.beforeLeft.kind == Kind::end));
  case Nest::region:
    // A keyword may be a label, as in `sizes: [1]`, and a value may declare a region's argument.
    if (at.left.kind == Kind::word)
      return oneIf(isAmong(at.left.text, "true false"));
    return oneIf(at.isRegular || closesLeft(at) || (isValue && !at.opensRegion));
  case Nest::dictionary:
    return oneIf(at.left.kind == Kind::number || closesLeft(at));
  default:
    return oneIf(isValue && at.isRegular);
  }
}

Spacing afterColon(const Neighbours &at) {
  if (at.right.kind == Kind::number && at.beforeLeft.kind == Kind::value)
    return noneIf(at.nest == Nest::region);
  return oneIf(!at.beforeLeft.is(':') &&
               (at.right.kind == Kind::word || at.right.kind == Kind::type || at.right.is('(')));
}

Spacing beforeParenthesis(const Neighbours &at) {
  if (at.left.kind == Kind::word)
    return noneIf(isAmong(at.left.text, "ins iter_args loc outs") ||
                  isAmong(at.left.text, "memref.alloc memref.alloca tensor.empty"));
  if (at.left.kind == Kind::symbol || at.left.kind == Kind::string || at.left.kind == Kind::block)
    return noneIf(at.isRegular);
  return Spacing::either;
}

std::optional<Spacing> byBrackets(const Neighbours &at) {
  const auto &[left, right] = std::tie(at.left, at.right);
  if (left.is('(') || left.is('[') || right.is(')') || right.is(']') || at.rightEndsAngle)
    return Spacing::none;
  if (left.is('<'))
    return noneIf(at.nest == Nest::angle);
  if (right.is('<'))
    return noneIf(opensBuiltinAngle(left) && !at.afterRight.is('='));
  if (left.is('{') || right.is('}'))
    return noneIf(at.nest == Nest::dictionary);
  return std::nullopt;
}

std::optional<Spacing> bySeparators(const Neighbours &at) {
  const auto &[left, right] = std::tie(at.left, at.right);
  if (right.is(','))
    return Spacing::none;
  if (left.is(','))
    return oneIf(!at.isInComplex);
  // A convolution's dimensions are printed as `[b, f]x[i, o]->[b, f]`.
  if (isArrow(right))
    return oneIf(!left.is(']') || !at.afterRight.is('['));
  if (isArrow(left))
    return oneIf(!at.beforeLeft.is(']') || !right.is('['));
  // Printers write `kind=#linalg.elementwise_kind<add>`, `[map_idx=0]` and `gang({num=%n : i64})`.
  if (const bool isBefore = right.is('='); !at.isRegular && (isBefore || left.is('='))) {
    const auto &[key, value] =
        isBefore ? std::tie(left, at.afterRight) : std::tie(at.beforeLeft, right);
    if (key.kind == Kind::word && key.span().end + 1 == value.offset &&
        (at.nest != Nest::dictionary || value.kind == Kind::value))
      return Spacing::either;
  }
  // The halves of `>=` and `==` are tokens of their own.
  if (right.is('='))
    return oneIf(left.kind != Kind::punctuation || closesLeft(at));
  if (left.is('='))
    return oneIf(!right.is('>'));
  if (right.is(':'))
    return beforeColon(at);
  if (left.is(':'))
    return afterColon(at);
  return std::nullopt;
}

} // namespace

bool isAmong(std::string_view word, std::string_view words) {
  return llvm::is_contained(llvm::split(words, ' '), llvm::StringRef(word));
}

bool opensBuiltinAngle(const Token &token) {
  return token.kind == Kind::word &&
         isAmong(token.text, "tensor memref vector dense array affine_map affine_set strided "
                             "complex tuple sparse dense_resource");
}

bool isRegularOp(const Token &name) {
  if (name.kind != Kind::word)
    return true;
  if (isAmong(name.text, "memref.alloca_scope tensor.generate tensor.pad"))
    return false;
  const std::size_t dot = name.text.find('.');
  return dot == std::string_view::npos
             ? isAmong(name.text, "return call call_indirect module")
             : isAmong(name.text.substr(0, dot), "arith func memref tensor cf math index complex");
}

Spacing gapBetween(const Neighbours &at) {
  if (const std::optional<Spacing> gap = byBrackets(at))
    return *gap;
  if (const std::optional<Spacing> gap = bySeparators(at))
    return *gap;
  const auto &[left, right] = std::tie(at.left, at.right);
  // Shapes such as `4x?x!llvm.ptr` are several tokens.
  if (at.isInAngle)
    return Spacing::either;
  if (right.is('('))
    return beforeParenthesis(at);
  if (right.is('['))
    return noneIf(at.isRegular && left.kind == Kind::value &&
                  (at.afterRight.kind == Kind::value || at.afterRight.kind == Kind::number));
  if (right.is('{'))
    return oneIf(at.isRegular || closesLeft(at) ||
                 (at.afterRight.kind == Kind::end && left.kind != Kind::string));
  if (right.kind == Kind::word)
    return oneIf(closesLeft(at) && !right.isWord("x"));
  return oneIf(left.kind == Kind::word && right.kind != Kind::punctuation);
}

} // namespace irlens::format
