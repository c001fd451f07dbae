/// Ways to make IR smaller, for finding the least on which a pass still fails. A cut may leave
/// invalid IR, and may change what it computes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mlir {
class Operation;
} // namespace mlir

namespace irlens::passes::pipeline {

/// The coarsest first.
enum class Cut : std::uint8_t {
  /// Erases an op in a module. A function that others name loses only its body.
  symbols,
  /// Drops a result of a function.
  results,
  /// Returns in place of a branch, and erases the blocks that are then out of reach.
  branches,
  /// Erases an op. New arguments of its function stand for its results.
  ops,
  /// Puts the body of a region in place of the op around it.
  regions,
  /// Drops an argument that is not used.
  arguments,
};
constexpr std::size_t cutCount = static_cast<std::size_t>(Cut::arguments) + 1;

/// Makes the cut at up to `count` of its places, from place `first`. Gives how many places there
/// were in all.
std::size_t cut(mlir::Operation *root, Cut kind, std::size_t first, std::size_t count);

} // namespace irlens::passes::pipeline
