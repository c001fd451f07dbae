#pragma once

#include "passes/inlining/Result.h"

#include "llvm/ADT/ilist_node.h"

namespace irlens::passes::inlining {

/// A grown result's place among those of the whole process, in the order of their last use. They
/// share one limit, since a document can have any number of programs.
class Retained : public llvm::ilist_node<Retained> {
public:
  /// Counts the large parts that `result` has now, as the most recently used.
  static void renew(Result &result);
  /// Drops large parts if there are more than `limit` ops in them: first of the results for which
  /// `isAwaited` is false, and the least recently used first.
  static void makeRoom(std::uint64_t limit, llvm::function_ref<bool(const Result &)> isAwaited);

  explicit Retained(Result &result);
  Retained(const Retained &) = delete;
  Retained &operator=(const Retained &) = delete;
  ~Retained();

private:
  Result &result;
  std::uint64_t ops;
};

/// Inlined bodies are many times the size of the text, so a program keeps large ones only while
/// requests need them. Asking about a function checks its callees too, so those stay with it.
class Retention {
public:
  /// Gives the result its serial.
  void add(const std::shared_ptr<Result> &result);
  /// Call before any result is handed out in a revision. Older results may be emptied.
  void enter(Program &program);

private:
  std::vector<std::weak_ptr<Result>> large;
  std::deque<std::uint64_t> recentRevisions;
  std::uint64_t lastSerial = 0;
};

} // namespace irlens::passes::inlining
