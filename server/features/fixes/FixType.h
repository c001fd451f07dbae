/// What an analysis declares of its fixes. Listing, editing and verifying them is shared.
#pragma once

#include "server/features/Findings.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace irlens::fixes {

/// What a fix does to the text of its op.
enum class Rewrite : std::uint8_t {
  erase,
  /// Erases it, and gives its uses the results of `other`.
  replace,
  /// Moves it, and the constants that it uses, before `other`.
  moveBefore,
  /// Puts the body of `other` in its place.
  inlineCall,
};

struct FixType;

struct Fix {
  const FixType *type = nullptr;
  mlir::Operation *op = nullptr;
  mlir::Operation *other = nullptr;
};

/// One unit to find fixes in, and where they go.
struct FixScope {
  Snapshot &snapshot;
  passes::Program &program;
  passes::ParsedUnit &unit;
  llvm::function_ref<bool(mlir::Operation *)> wants;
  /// Only for a fix that is proved to keep what the program does.
  llvm::function_ref<void(mlir::Operation *op, mlir::Operation *other)> add;
};

struct FixType {
  /// Unique among all analyses.
  std::string_view name;
  Rewrite rewrite;
  std::string (*title)(Snapshot &, const Fix &);
  /// Such as "Merge all duplicates". Null for a fix that is only ever made on request, one by one.
  const char *titleOfAll;
  /// Gives the failure if MLIR did not survive the unit.
  std::optional<passes::StepFailure> (*find)(const FixScope &);
  /// Fixing a whole function also erases the ops that only erased ops use.
  bool cascades = false;
};

} // namespace irlens::fixes
