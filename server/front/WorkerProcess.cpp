#include "server/front/WorkerProcess.h"

#include "server/worker/Memory.h"
#include "server/worker/Spawner.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <csignal>
#include <deque>
#include <optional>
#include <sys/mman.h>

namespace irlens {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using boost::system::error_code;

class WorkerProcess::State : public std::enable_shared_from_this<State> {
public:
  State(Spawner &spawner, Callbacks callbacks)
      : limits(spawner.limits), callbacks(std::move(callbacks)), socket(spawner.io),
        timer(spawner.io) {
    std::array<int, 2> ends{-1, -1};
    const int page = memfd_create("irlens-status", MFD_CLOEXEC);
    if (ftruncate(page, sizeof(StatusPage)) == 0)
      mapping = mmap(nullptr, sizeof(StatusPage), PROT_READ, MAP_SHARED, page, 0);
    if (mapping != MAP_FAILED &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
      // Without a socket, the first read fails and reports the death.
      error_code ignored;
      std::ignore = socket.assign({}, ends[0], ignored);
      pid = spawner.zygote.fork(ends[1], page);
      close(ends[1]);
    }
    close(page);
  }

  ~State() {
    if (mapping != MAP_FAILED)
      munmap(mapping, sizeof(StatusPage));
  }
  State(const State &) = delete;
  State &operator=(const State &) = delete;

  const StatusPage &status() const {
    static const StatusPage blank;
    return mapping == MAP_FAILED ? blank : *static_cast<const StatusPage *>(mapping);
  }

  void readMessage() {
    asio::async_read(socket, asio::buffer(&incoming.header, sizeof(incoming.header)),
                     [self = shared_from_this()](error_code error, std::size_t) {
                       if (self->keepsReading(error))
                         self->readBody();
                     });
  }

  void send(Message message) {
    outgoing.push_back(std::move(message));
    if (!isWriting)
      writeNext();
  }

  void releasePieces() {
    for (auto place = outgoing.begin(); !unsent.empty(); ++place)
      place = outgoing.insert(place, nextPacket());
  }

  void setBusy(bool busy, std::size_t bytes) {
    documentBytes = bytes;
    if (busy && !isBusy)
      progress.reset();
    isBusy = busy;
    if (isBusy && !isWatching)
      watch();
  }

  void stop() {
    if (std::exchange(isStopped, true))
      return;
    if (pid > 0)
      kill(pid, SIGKILL);
    error_code ignored;
    std::ignore = socket.close(ignored);
    timer.cancel();
  }

  int pid = -1;
  /// They go out before `outgoing`.
  text::Pieces unsent;

private:
  /// How things stood when the worker was last seen to move on.
  struct Progress {
    std::uint64_t heartbeat;
    std::chrono::nanoseconds processorTime;
    std::chrono::steady_clock::time_point time;
    std::uint64_t memory;
  };

  bool keepsReading(error_code error) {
    if (error && !isStopped) {
      pid = -1;
      end(Ending::died, {});
    }
    return !isStopped;
  }

  void readBody() {
    // A worker that has corrupted its own memory may say anything.
    if (incoming.header.bodySize > memoryLimit()) {
      end(Ending::died, {});
      return;
    }
    incoming.body.resize(incoming.header.bodySize);
    asio::async_read(socket, asio::buffer(incoming.body),
                     [self = shared_from_this()](error_code error, std::size_t) {
                       if (!self->keepsReading(error))
                         return;
                       Message message = std::exchange(self->incoming, {});
                       self->readMessage();
                       self->callbacks.onMessage(std::move(message));
                     });
  }

  Message nextPacket() { return {{Message::Kind::pieces}, text::packSome(unsent)}; }

  void writeNext() {
    isWriting = !outgoing.empty();
    if (!isWriting) {
      std::exchange(beingWritten, {}); // Assigning would keep the memory of a large body.
      return;
    }
    if (unsent.empty()) {
      beingWritten = std::move(outgoing.front());
      outgoing.pop_front();
    } else {
      beingWritten = nextPacket();
    }
    const std::array parts{asio::buffer(&beingWritten.header, sizeof(beingWritten.header)),
                           asio::buffer(beingWritten.body)};
    asio::async_write(socket, parts, [self = shared_from_this()](error_code error, std::size_t) {
      if (!error && !self->isStopped)
        self->writeNext();
    });
  }

  void end(Ending ending, const std::string &limit) {
    stop();
    callbacks.onEnd(ending, limit);
  }

  void watch() {
    isWatching = true;
    timer.expires_after(50ms);
    timer.async_wait([self = shared_from_this()](error_code) {
      self->isWatching = false;
      if (self->isStopped || !self->isBusy)
        return;
      self->watch();
      self->enforceLimits();
    });
  }

  std::chrono::nanoseconds processorTime() const {
    clockid_t clock{};
    timespec time{};
    if (clock_getcpuclockid(pid, &clock) == 0)
      clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  std::uint64_t memoryLimit() const { return limits.memoryBytes + (64 * documentBytes); }

  /// Processor time, so that a busy machine does not turn into wrong verdicts.
  std::chrono::nanoseconds timeLimit() const {
    constexpr auto perByte = 5us;
    const StatusPage::Step &step = status().step;
    if (step.key != 0)
      return limits.stepTime + (perByte * step.bytes);
    return (5 * limits.stepTime) + (perByte * documentBytes);
  }

  void enforceLimits() {
    const Progress now{status().heartbeat, processorTime(), std::chrono::steady_clock::now(),
                       privateMemory(pid)};
    if (!progress || progress->heartbeat != now.heartbeat)
      progress = now;
    const auto allowed = timeLimit();
    if (now.memory > memoryLimit()) {
      const bool stepTookIt = now.memory > progress->memory + (memoryLimit() / 4);
      end(stepTookIt ? Ending::overMemory : Ending::overgrown,
          std::to_string(memoryLimit() >> 20) + " MB");
    } else if (now.processorTime - progress->processorTime > allowed ||
               now.time - progress->time > 20 * allowed) {
      end(Ending::overTime,
          std::to_string(std::chrono::round<std::chrono::seconds>(allowed).count()) + " s");
    }
  }

  WorkerLimits limits;
  Callbacks callbacks;
  asio::local::stream_protocol::socket socket;
  asio::steady_timer timer;
  void *mapping = MAP_FAILED;

  Message incoming;
  std::deque<Message> outgoing;
  Message beingWritten;
  bool isWriting = false;
  std::optional<Progress> progress;
  std::size_t documentBytes = 0;
  bool isBusy = false;
  bool isWatching = false;
  bool isStopped = false;
};

WorkerProcess::WorkerProcess(Spawner &spawner, text::Pieces pieces, Callbacks callbacks)
    : state(std::make_shared<State>(spawner, std::move(callbacks))) {
  state->unsent = pieces;
  state->readMessage();
}

WorkerProcess::~WorkerProcess() { state->stop(); }

void WorkerProcess::releasePieces() { state->releasePieces(); }
void WorkerProcess::send(Message message) { state->send(std::move(message)); }
void WorkerProcess::setBusy(bool isBusy, std::size_t documentBytes) {
  state->setBusy(isBusy, documentBytes);
}
int WorkerProcess::pid() const { return state->pid; }
const StatusPage &WorkerProcess::status() const { return state->status(); }

} // namespace irlens
