#pragma once

#include "server/ir/Problem.h"
#include "server/text/Source.h"

#include "mlir/IR/Attributes.h"
#include "llvm/ADT/DenseMap.h"

#include <mutex>
#include <unordered_set>

namespace irlens::ir {

/// What `distinct[N]<attribute>` stands for, throughout one chunk.
class DistinctAttributes {
public:
  struct Use {
    std::uint64_t number = 0;
    mlir::Attribute referenced;
    /// Where `distinct` is in the text of its unit.
    text::Offset offset = 0;
  };

  /// Any thread.
  mlir::Attribute get(std::uint64_t number, mlir::Attribute referenced);
  /// Any thread.
  void record(std::uint64_t unitId, const Use &use);
  std::vector<Use> usesIn(std::uint64_t unitId) const { return uses.lookup(unitId); }
  void forget(std::uint64_t unitId) { uses.erase(unitId); }

  /// The recorded uses that give a number another attribute than its first does. In the document's
  /// offsets.
  std::vector<Problem> conflicts(const text::Source &source) const;

private:
  std::mutex mutex;
  llvm::DenseMap<std::pair<std::uint64_t, mlir::Attribute>, mlir::Attribute> known;
  std::unordered_set<std::uint64_t> numbers;
  /// The ids that have had two attributes, if only in text that is gone.
  std::unordered_set<std::uint64_t> contested;
  llvm::DenseMap<std::uint64_t, std::vector<Use>> uses;
};

} // namespace irlens::ir
