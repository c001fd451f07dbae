#pragma once

#include <chrono>
#include <functional>

namespace irlens::platform {

/// A small process that forks workers, so that they start with MLIR already loaded and with none
/// of the front's memory or sockets. Make it before any thread, `io_context` or secret exists.
/// It and its workers die with the front.
class Zygote {
public:
  /// What a worker runs. It never returns.
  using WorkerMain = std::function<void(int socket, int statusPage)>;

  explicit Zygote(const WorkerMain &runWorker);
  ~Zygote();
  Zygote(const Zygote &) = delete;
  Zygote &operator=(const Zygote &) = delete;

  /// Starts a worker on the given socket and status page. Returns its pid, or `-errno`.
  int fork(int socket, int statusPage) const;

private:
  /// The zygote's answer, or 0 if it gave none in time.
  int ask(int socket, int statusPage, std::chrono::seconds patience) const;
  /// Replaces a zygote that is gone or stuck. Returns 0 or an `errno`.
  int revive() const;
  void stop() const;

  mutable int control = -1;
  mutable int pid = -1;
};

} // namespace irlens::platform
