#pragma once

#include "passes/inlining/Result.h"

namespace irlens::passes::inlining {

/// Inlined bodies are many times the size of the text, so a program keeps only those that recent
/// requests needed, and some more. Asking about a function checks its callees too, so callers are
/// let go before their callees.
class Retention {
public:
  /// Gives the result its serial.
  void add(const std::shared_ptr<Result> &result);
  /// Call before any result is handed out in `revision`. It may empty older ones.
  void enter(std::uint64_t revision);

private:
  std::vector<std::weak_ptr<Result>> results;
  /// Counts results that have gone with their units too, until the next sweep.
  std::size_t heldOps = 0;
  std::deque<std::uint64_t> recentRevisions;
  std::uint64_t lastSerial = 0;
};

} // namespace irlens::passes::inlining
