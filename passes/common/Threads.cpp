#include "passes/common/Threads.h"

#include "passes/compat/Support.h"

#include "llvm/Support/ThreadPool.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace irlens::passes {
namespace {

class ThreadPool final : public llvm::ThreadPoolInterface {
public:
  /// Counts the thread that waits.
  unsigned getMaxConcurrency() const override { return concurrency; }

  void wait() override {
    workUntil([](Group) { return true; }, [this] { return unfinished.empty(); });
  }
  void wait(llvm::ThreadPoolTaskGroup &group) override {
    workUntil([&](Group other) { return other == &group; },
              [&] { return !unfinished.contains(&group); });
  }

private:
  using Group = llvm::ThreadPoolTaskGroup *;
  struct Task {
    compat::PoolTask run;
    Group group;
  };

  void asyncEnqueue(compat::PoolTask task, Group group) override {
    const std::scoped_lock lock(mutex);
    queue.push_back({std::move(task), group});
    ++unfinished[group];
    if (threads < std::min<std::size_t>(queue.size() + running, concurrency - 1) && startThread())
      ++threads;
    changed.notify_all();
  }

  bool startThread() {
    try {
      std::thread([this] { workUntil([](Group) { return true; }, [] { return false; }); }).detach();
      return true;
    } catch (const std::system_error &) {
      return false;
    }
  }

  /// Both are called under the lock.
  void workUntil(llvm::function_ref<bool(Group)> mayRun, llvm::function_ref<bool()> isDone) {
    std::unique_lock lock(mutex);
    while (!isDone()) {
      const auto next = std::ranges::find_if(queue, mayRun, &Task::group);
      if (next == queue.end()) {
        changed.wait(lock);
        continue;
      }
      Task task = std::move(*next);
      queue.erase(next);
      ++running;
      lock.unlock();
      std::exchange(task.run, nullptr)();
      lock.lock();
      --running;
      if (--unfinished[task.group] == 0) {
        unfinished.erase(task.group);
        changed.notify_all();
      }
    }
  }

  const unsigned concurrency = std::max(llvm::hardware_concurrency().compute_thread_count(), 2U);
  /// Guards all below.
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Task> queue;
  /// The number of tasks that are queued or running, for each group that has any.
  std::map<Group, std::size_t> unfinished;
  std::size_t running = 0;
  std::size_t threads = 0;
};

} // namespace

/// Never destroyed, like the rest of a worker.
llvm::ThreadPoolInterface &threadPool() {
  static auto &pool = *new ThreadPool;
  return pool;
}

} // namespace irlens::passes
