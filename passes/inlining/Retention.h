#pragma once

#include "passes/inlining/Result.h"

namespace irlens::passes::inlining {

/// Inlined bodies are many times the size of the text, so a program keeps large ones only while
/// requests need them. Asking about a function checks its callees too, so those stay with it.
class Retention {
public:
  /// Gives the result its serial.
  void add(const std::shared_ptr<Result> &result);
  /// Call before any result is handed out in `revision`. It may empty older ones.
  void enter(std::uint64_t revision);

private:
  std::vector<std::weak_ptr<Result>> large;
  std::deque<std::uint64_t> recentRevisions;
  std::uint64_t lastSerial = 0;
};

} // namespace irlens::passes::inlining
