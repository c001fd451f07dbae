#pragma once

#include "mlir/IR/Location.h"
#include "mlir/IR/OperationSupport.h"

#include "llvm/ADT/DenseMap.h"

#include <optional>

namespace irlens::passes::pipeline {

/// Follows the ops of an input through passes, by their locations, which passes hand on to the ops
/// that they make. An origin is the number of an input op, in the order of `add`.
class Origins {
public:
  /// Gives `op` a location that no other origin has, and that prints as before.
  void add(mlir::Operation *op);
  std::size_t size() const { return numbers.size(); }

  /// The main origin: of an inlined op, the one in the callee.
  std::optional<std::size_t> find(mlir::Location location) const;
  /// Also true of an op that was merged from `origin`, or inlined at it.
  bool derivesFrom(mlir::Location location, std::size_t origin) const;

  /// Folding drops the location of a constant that it hoists. Calling this before the first pass
  /// and after each puts such locations back.
  void restoreDropped(mlir::Operation *root);
  /// A pass may copy an op's location into an attribute, as the inliner does for the bounds of a
  /// loop, and there it is printed. This removes from such attributes what `add` put in.
  void unwrapInAttributes(mlir::Operation *root) const;

private:
  bool anyOrigin(mlir::Location location, llvm::function_ref<bool(std::size_t)> test) const;

  struct Constant {
    mlir::DictionaryAttr attributes;
    mlir::LocationAttr location;
  };
  llvm::DenseMap<mlir::Attribute, std::size_t> numbers;
  bool hasWrapped = false;
  /// The keys may dangle, and are only compared.
  llvm::DenseMap<const mlir::Operation *, Constant> constants;
};

} // namespace irlens::passes::pipeline
