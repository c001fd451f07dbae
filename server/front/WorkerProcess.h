#pragma once

#include "protocol/Error.h"
#include "server/ipc/StatusPage.h"
#include "server/ipc/WorkerMessage.h"
#include "server/text/Packing.h"

#include <functional>
#include <memory>

namespace irlens {

class Spawner;

/// The front's handle on one worker: carries its messages and watches its time and memory.
/// Event loop only. Destroying it kills the worker, and no callback runs after that.
class WorkerProcess {
public:
  enum class Ending : std::uint8_t {
    /// The worker faulted or was killed; the status page says which.
    died,
    /// A signal suspended the worker, and none has resumed it.
    suspended,
    overTime,
    /// The running step took the memory.
    overMemory,
    /// The worker passed its memory limit gradually, with no one step to blame.
    overgrown,
  };
  struct Callbacks {
    std::function<void(WorkerMessage)> onMessage;
    /// Called once. `limit` names the limit that was passed, such as "3 s".
    std::function<void(Ending, const std::string &limit)> onEnd;
  };

  /// The worker is sent the pieces as fast as it takes them, so they must stay as they are until
  /// `releasePieces`. An error says what the system lacks.
  static protocol::Expected<std::unique_ptr<WorkerProcess>>
  start(Spawner &spawner, text::Pieces pieces, Callbacks callbacks);
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;

  void releasePieces();
  void send(WorkerMessage message);
  /// The bytes of the messages that wait for the worker to read them.
  std::size_t backlog() const;
  /// The limits apply while the worker is busy, and grow with the size of the document.
  void setBusy(bool isBusy, std::size_t documentBytes);
  /// While paused, no further message is read from the worker.
  void setPaused(bool isPaused);

  int pid() const;
  /// The memory that ending the worker would free.
  std::uint64_t memoryBytes() const;
  const StatusPage &status() const;

private:
  class State;
  explicit WorkerProcess(std::shared_ptr<State> state) : state(std::move(state)) {}

  std::shared_ptr<State> state;
};

} // namespace irlens
