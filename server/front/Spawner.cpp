#include "server/front/Spawner.h"

#include "server/front/Supervisor.h"
#include "server/platform/Process.h"

namespace irlens {

using namespace std::chrono_literals;

/// While all workers are busy, one more starts this often, so that long work starves nobody.
static constexpr auto overflowInterval = 200ms;
/// The system takes a moment to free what a killed worker held.
static constexpr auto retryInterval = 10ms;
/// How long to wait out a shortage: with no worker running, and with some that may finish.
static constexpr auto patienceAlone = 500ms;
static constexpr auto patienceForOthers = 5000ms;

Spawner::Spawner(EventLoop &loop, const platform::Zygote &zygote, WorkerLimits limits)
    : loop(loop), zygote(zygote), limits(limits),
      mostWorkers(std::min(limits.count, platform::workersWithinLimits())) {}

void Spawner::enqueue(Supervisor &lane) {
  waiting.push_back(&lane);
  startWaiting();
}

void Spawner::remove(Supervisor &lane) {
  waiting.remove(&lane);
  if (running.remove(&lane) > 0)
    shortage.reset();
}

void Spawner::noteIdle() {
  if (!waiting.empty() || running.size() > mostWorkers)
    retryAfter(0ms);
}

void Spawner::setPaused(bool paused) {
  isPaused = paused;
  for (Supervisor *lane : running)
    lane->setPaused(paused);
  shortage.reset();
  retryAfter(0ms);
}

void Spawner::startWaiting() {
  while (!isPaused && !waiting.empty()) {
    const bool hasPlace = running.size() < mostWorkers || retireOne();
    if (!hasPlace && Clock::now() - lastStart < overflowInterval)
      break;
    if (std::optional<std::string> cause = waiting.front()->start()) {
      shortage = {std::move(*cause), shortage ? shortage->since : Clock::now()};
      retireOne();
      break;
    }
    shortage.reset();
    lastStart = Clock::now();
    running.splice(running.end(), waiting, waiting.begin());
  }
  while (running.size() > mostWorkers && retireOne()) {
  }
  if (!isPaused && !waiting.empty() && !retry)
    retryAfter(retryInterval);
}

void Spawner::retryAfter(std::chrono::milliseconds delay) {
  retry = loop.after(delay, [this] {
    retry.reset();
    startWaiting();
    failIfHopeless();
  });
}

void Spawner::failIfHopeless() {
  if (!shortage || waiting.empty() ||
      Clock::now() - shortage->since < (running.empty() ? patienceAlone : patienceForOthers))
    return;
  Supervisor &lane = *waiting.front();
  waiting.pop_front();
  lane.fail("cannot start a worker process: " + shortage->cause);
}

/// Takes the worker that has been idle longest for the size of its text, which a new one would have
/// to parse again.
bool Spawner::retireOne() {
  constexpr std::size_t startCostInBytes = 64 << 10;
  const Clock::time_point now = Clock::now();
  Supervisor *chosen = nullptr;
  double mostStale = -1;
  for (Supervisor *lane : running) {
    const double staleness = static_cast<double>((now - lane->lastAnswered()).count()) /
                             static_cast<double>(startCostInBytes + lane->textBytes());
    if (!lane->isBusy() && staleness > mostStale) {
      chosen = lane;
      mostStale = staleness;
    }
  }
  if (chosen)
    chosen->retire();
  return chosen != nullptr;
}

} // namespace irlens
