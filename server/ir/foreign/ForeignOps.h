/// Ops of the user's dialects, with the traits and interfaces that the analyses ask for.
#pragma once

#include "mlir/IR/Operation.h"

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace irlens::ir {

/// Of one op, as its attributes and types may change them.
struct OpTraits {
  struct Effect {
    enum class Kind : std::uint8_t { read, write, allocate, free };
    enum class Target : std::uint8_t { anything, operand, result };
    enum class Resource : std::uint8_t { memory, stack, other };
    Kind kind = Kind::read;
    Target target = Target::anything;
    unsigned number = 0;
    Resource resource = Resource::memory;
    auto operator<=>(const Effect &) const = default;
  };

  /// Nothing if they are not known.
  std::optional<std::vector<Effect>> effects;
  bool hasEffectsOfRegions = false;
  bool isCommutative = false;
  /// False if that is not known.
  bool isSpeculatable = false;
  bool isTerminator = false;
  bool returns = false;
  bool isIsolated = false;
  bool hasGraphRegions = false;
  bool isSymbol = false;
  bool isSymbolTable = false;
  bool isFunction = false;
  bool isCall = false;
  /// A bit for each region that is repeated as a loop's.
  std::uint32_t loopRegions = 0;
  auto operator<=>(const OpTraits &) const = default;
};

/// Replaces `op`, which is in a block, by one that has this name and these traits.
mlir::Operation *makeForeign(mlir::Operation *op, llvm::StringRef name, const OpTraits &traits);

/// The attribute that names a call's callee; nothing for an indirect call.
std::optional<mlir::NamedAttribute> calleeAttribute(mlir::Operation *call);

} // namespace irlens::ir
