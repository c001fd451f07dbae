#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

namespace boost::asio {
class io_context; // NOLINT(readability-identifier-naming)
} // namespace boost::asio

namespace irlens {

/// Keeps a callback scheduled. Once the task is dropped, the callback never runs.
using Task = std::shared_ptr<void>;

/// The one thread on which the front's state lives. No callback runs within the call that sets it.
class EventLoop {
public:
  /// Throws if there are no descriptors for it.
  EventLoop();
  ~EventLoop();
  EventLoop(const EventLoop &) = delete;
  EventLoop &operator=(const EventLoop &) = delete;

  boost::asio::io_context &io();
  /// Runs callbacks until `stop`. May be called again afterwards.
  void run();
  void stop();

  [[nodiscard]] Task soon(std::function<void()> then);
  [[nodiscard]] Task after(std::chrono::milliseconds delay, std::function<void()> then);
  /// Calls back on each SIGTERM and SIGINT.
  [[nodiscard]] Task onTermination(std::function<void()> then);

  /// Runs `work` on another thread, where it may touch only what it owns, and `then` on this one.
  /// If the system has no thread to give, both run on this one.
  template <typename T>
  [[nodiscard]] Task offload(std::function<T()> work, std::function<void(T)> then) {
    auto result = std::make_shared<std::optional<T>>();
    return runAside([result, work = std::move(work)] { result->emplace(work()); },
                    [result, then = std::move(then)] { then(std::move(result->value())); });
  }

private:
  Task runAside(std::function<void()> work, std::function<void()> then);

  struct State;
  std::unique_ptr<State> state;
};

} // namespace irlens
