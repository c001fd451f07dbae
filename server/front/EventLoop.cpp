#include "server/front/EventLoop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>

namespace irlens {
namespace {

namespace asio = boost::asio;
using Callback = std::function<void()>;

/// So many huge messages and files can be in hand at once before another has to wait.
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
  SignalWatch(asio::io_context &io, Callback then)
      : signals(io, SIGTERM, SIGINT), then(std::move(then)) {}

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

} // namespace

struct EventLoop::State {
  asio::io_context io{1};
  /// Made when first needed, which most editor sessions never do.
  std::optional<asio::thread_pool> threads;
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
  if (!state->threads)
    state->threads.emplace(threadCount);
  auto callback = std::make_shared<Callback>(std::move(then));
  asio::post(*state->threads,
             [&io = state->io, work = std::move(work), weak = std::weak_ptr(callback)] {
               if (weak.expired())
                 return;
               work();
               asio::post(io, [weak] { fire(weak); });
             });
  return callback;
}

} // namespace irlens
