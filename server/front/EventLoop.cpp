#include "server/front/EventLoop.h"

#include "server/platform/Process.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include <deque>
#include <future>
#include <list>
#include <mutex>

namespace irlens {
namespace {

namespace asio = boost::asio;
using Callback = std::function<void()>;

/// How many huge messages and files can be read at once before another has to wait.
constexpr std::size_t threadCount = 8;

void fire(const std::weak_ptr<Callback> &weak) {
  if (const std::shared_ptr<Callback> callback = weak.lock())
    std::exchange(*callback, {})();
}

struct Alarm {
  asio::steady_timer timer;
  Callback then;
};

struct SignalWatch : std::enable_shared_from_this<SignalWatch> {
  SignalWatch(asio::io_context &io, Callback then) : signals(io), then(std::move(then)) {
    for (const int number : platform::stopSignals())
      signals.add(number);
  }

  void wait() {
    signals.async_wait([weak = weak_from_this()](boost::system::error_code, int) {
      if (const std::shared_ptr<SignalWatch> self = weak.lock()) {
        self->wait();
        self->then();
      }
    });
  }

  asio::signal_set signals;
  Callback then;
};

/// Runs jobs on threads that last only while there are jobs, as threads count against the limit on
/// processes that workers need too.
class SideThreads {
public:
  SideThreads() = default;
  ~SideThreads() {
    const std::scoped_lock lock(mutex);
    jobs.clear();
  }
  SideThreads(const SideThreads &) = delete;
  SideThreads &operator=(const SideThreads &) = delete;

  /// False if there is no thread to run it.
  bool run(const Callback &job) {
    threads.remove_if([](const std::future<void> &thread) {
      return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    const std::scoped_lock lock(mutex);
    if (working < threadCount && startThread())
      ++working;
    if (working > 0)
      jobs.push_back(job);
    return working > 0;
  }

private:
  bool startThread() {
    try {
      threads.push_back(std::async(std::launch::async, [this]() noexcept {
        while (const Callback job = takeJob())
          job();
      }));
      return true;
    } catch (const std::system_error &) {
      return false;
    }
  }

  Callback takeJob() {
    const std::scoped_lock lock(mutex);
    if (jobs.empty()) {
      --working;
      return nullptr;
    }
    Callback job = std::move(jobs.front());
    jobs.pop_front();
    return job;
  }

  /// Guards `jobs` and `working`.
  std::mutex mutex;
  std::deque<Callback> jobs;
  std::size_t working = 0;
  /// Declared last, since destroying a future waits for a thread that uses the members above.
  std::list<std::future<void>> threads;
};

} // namespace

struct EventLoop::State {
  asio::io_context io{1};
  /// Asio opens descriptors of its own with the first timer. A shortage is better met at the start
  /// than in a request.
  asio::steady_timer firstTimer{io};
  SideThreads threads;
};

EventLoop::EventLoop() : state(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

asio::io_context &EventLoop::io() { return state->io; }

void EventLoop::run() {
  const auto keepRunning = asio::make_work_guard(state->io);
  state->io.restart();
  state->io.run();
}

void EventLoop::stop() { state->io.stop(); }

Task EventLoop::soon(Callback then) {
  auto callback = std::make_shared<Callback>(std::move(then));
  asio::post(state->io, [weak = std::weak_ptr(callback)] { fire(weak); });
  return callback;
}

Task EventLoop::after(std::chrono::milliseconds delay, Callback then) {
  auto alarm =
      std::make_shared<Alarm>(Alarm{asio::steady_timer(state->io, delay), std::move(then)});
  const std::weak_ptr weak = std::shared_ptr<Callback>(alarm, &alarm->then);
  alarm->timer.async_wait([weak](boost::system::error_code) { fire(weak); });
  return alarm;
}

Task EventLoop::onTermination(Callback then) {
  auto watch = std::make_shared<SignalWatch>(state->io, std::move(then));
  watch->wait();
  return watch;
}

Task EventLoop::runAside(Callback work, Callback then) {
  auto callback = std::make_shared<Callback>(std::move(then));
  // Shared, since the work may own a whole message.
  const Callback job = [&io = state->io, work = std::make_shared<Callback>(std::move(work)),
                        weak = std::weak_ptr(callback)] {
    if (weak.expired())
      return;
    std::exchange(*work, {})();
    asio::post(io, [weak] { fire(weak); });
  };
  if (!state->threads.run(job))
    asio::post(state->io, job);
  return callback;
}

} // namespace irlens
