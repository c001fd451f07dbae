#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace irlens::passes::inlining {

class CompilerInlining;

/// The options of `mlir-opt --inline`, with its defaults, and the budget.
struct Options {
  /// The largest callee, in percent of its caller's size. None by default.
  std::optional<std::uint32_t> threshold;
  std::uint32_t maxIterations = 4;
  /// Empty for no simplification.
  std::string defaultPipeline = "canonicalize";
  /// The size in ops that inlining may bring a function to.
  std::uint32_t budget = 20000;
  /// The ops that inlining may add to a function; see `forWholeProgram`.
  std::optional<std::uint32_t> growthLimit;
  /// Lets dialects see the user's locations, which the LLVM dialect copies into loop annotations.
  /// Showing them is slow and changes no verdict, so it is only for bodies that are shown.
  bool showsLocations = false;
  /// Records the calls that each op came through. That record of a function holds on to those of
  /// all its callees, so it too is only for bodies that are shown.
  bool keepsOrigins = false;
  /// Set for a program that has dialects of the user's compiler.
  std::shared_ptr<CompilerInlining> compiler;

  /// The ops that inlining may copy in one SCC, whose members all have to be held at once.
  std::uint64_t sccBudget() const { return std::uint64_t{10} * budget; }
  /// The ops in the inlined bodies that one SCC is built from, directly or not.
  std::uint64_t calleeBudget() const { return std::uint64_t{50} * budget; }

  bool operator==(const Options &) const = default;
};

/// What is wrong with the text of a default pipeline, if anything.
std::optional<std::string> checkPipeline(const std::string &pipeline);

} // namespace irlens::passes::inlining
