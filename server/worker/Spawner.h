#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

namespace boost::asio {
class io_context; // NOLINT(readability-identifier-naming)
} // namespace boost::asio

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace irlens {

class MethodTable;

struct WorkerLimits {
  /// Processor time for one step, such as parsing or inlining one function. It grows with the
  /// size of the step's input.
  std::chrono::milliseconds stepTime{3000};
  /// Resident memory of one worker, to which some is added for each byte of text.
  std::uint64_t memoryBytes = std::uint64_t{2} << 30;
};

/// A small process that forks workers, so that they start with MLIR already loaded and with none
/// of the front's memory or sockets. Make it before any thread, `io_context` or secret exists.
/// It and its workers die with the front.
class Zygote {
public:
  Zygote(const mlir::DialectRegistry &registry, const MethodTable &methods);
  ~Zygote();
  Zygote(const Zygote &) = delete;
  Zygote &operator=(const Zygote &) = delete;

  /// Starts a worker on the given socket and status page. Returns its pid, or -1.
  int fork(int socket, int statusPage) const;

private:
  /// Replaces a zygote that somebody killed.
  void revive() const;

  mutable int control = -1;
  mutable int pid = -1;
};

/// What documents need to start workers. Outlives them all.
class Spawner {
public:
  Spawner(boost::asio::io_context &io, const Zygote &zygote, WorkerLimits limits = {})
      : io(io), zygote(zygote), limits(limits) {}

  boost::asio::io_context &io;
  const Zygote &zygote;
  WorkerLimits limits;
  /// Over all documents, closed ones too.
  std::uint64_t restarts = 0;
};

} // namespace irlens
