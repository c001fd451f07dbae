#pragma once

#include "passes/inlining/Result.h"

#include "llvm/ADT/DenseSet.h"

namespace irlens::passes::inlining {

/// Fills in the `sources` of a result that is under way, and keeps them within `calleeBudget`: all
/// of them, direct or not, may have to be made again to get that result's bodies back.
class Sources {
public:
  explicit Sources(Result &result) : result(result) {}

  /// Whether the bodies of `source` may be read. After one refusal, every new source is refused.
  bool admit(Result &source);

private:
  void count(const Result &source);

  Result &result;
  llvm::DenseSet<const Result *> admitted;
  /// Empty while a plain sum, which counts shared sources more than once, is within the budget.
  llvm::DenseSet<const Result *> counted;
  bool isFull = false;
};

} // namespace irlens::passes::inlining
