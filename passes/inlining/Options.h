#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace irlens::passes::inlining {

/// Those of `mlir-opt --inline`, with its defaults, and the budget.
struct Options {
  /// The largest callee, in percent of its caller's size. None by default.
  std::optional<std::uint32_t> threshold;
  std::uint32_t maxIterations = 4;
  /// Empty for no simplification.
  std::string defaultPipeline = "canonicalize";
  /// The size in ops that inlining may bring a function to.
  std::uint32_t budget = 20000;
  /// Lets dialects see the user's locations, which the LLVM dialect copies into loop annotations.
  /// That is slow and changes no verdict, so it is only for bodies that are shown.
  bool showsLocations = false;

  bool operator==(const Options &) const = default;
};

/// What is wrong with the text of a default pipeline, if anything.
std::optional<std::string> checkPipeline(const std::string &pipeline);

} // namespace irlens::passes::inlining
