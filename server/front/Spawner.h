#pragma once

#include "server/front/EventLoop.h"
#include "server/front/Limits.h"

#include <list>
#include <string>

namespace irlens {

class Supervisor;
namespace platform {
class Zygote;
} // namespace platform

/// Decides which lanes of all documents have a worker. An idle lane gives its worker up when
/// another needs the place, or the system has no room for more. Outlives all documents.
class Spawner {
public:
  Spawner(EventLoop &loop, const platform::Zygote &zygote, WorkerLimits limits);

  /// Calls the lane's `start`, perhaps before this returns, or else its `fail`, always later.
  void enqueue(Supervisor &lane);
  /// The lane has no worker any more, and waits for none.
  void remove(Supervisor &lane);
  /// A lane has answered all its requests.
  void noteIdle();

  /// While paused, no worker starts and no answer is read, so workers block on sending.
  void setPaused(bool paused);

  EventLoop &loop;
  const platform::Zygote &zygote;
  const WorkerLimits limits;
  /// Over all documents, closed ones too.
  std::uint64_t restarts = 0;

private:
  using Clock = std::chrono::steady_clock;

  void startWaiting();
  void retryAfter(std::chrono::milliseconds delay);
  void failIfHopeless();
  bool retireOne();

  std::size_t mostWorkers;
  std::list<Supervisor *> waiting;
  std::list<Supervisor *> running;
  Clock::time_point lastStart;
  /// Why the last start failed, and since when no worker has started or ended.
  struct Shortage {
    std::string cause;
    Clock::time_point since;
  };
  std::optional<Shortage> shortage;
  bool isPaused = false;
  Task retry;
};

} // namespace irlens
