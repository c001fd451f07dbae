#pragma once

#include "passes/pipeline/Origins.h"

#include <string>
#include <vector>

namespace irlens::passes::pipeline {

enum class Fate : std::uint8_t { untouched, moved, modified, copied, replaced, removed };

/// The ops that stand for one input op, in one state of the IR.
class Descendants {
public:
  Descendants() = default;
  Descendants(mlir::Operation *root, const Origins &origins, std::size_t origin);

  /// What happened to them since the state `before`.
  Fate since(const Descendants &before) const;

  /// Of the ops; sorted, without repeats.
  std::vector<std::string> names;

private:
  std::size_t count = 0;
  llvm::hash_code content = 0;
  llvm::hash_code places = 0;
};

} // namespace irlens::passes::pipeline
