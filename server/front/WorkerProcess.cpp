#include "server/front/WorkerProcess.h"

#include "server/front/Spawner.h"
#include "server/platform/Memory.h"
#include "server/platform/Process.h"
#include "server/platform/SharedMemory.h"
#include "server/platform/Socket.h"
#include "server/platform/Zygote.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include <deque>
#include <optional>

namespace irlens {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using boost::system::error_code;

static constexpr auto watchInterval = 50ms;
/// How long a worker may stay suspended with work in hand.
static constexpr auto suspensionLimit = 5s;

class WorkerProcess::State : public std::enable_shared_from_this<State> {
public:
  State(Spawner &spawner, Callbacks callbacks)
      : limits(spawner.limits), callbacks(std::move(callbacks)), socket(spawner.loop.io()),
        timer(spawner.loop.io()) {}

  /// Returns 0 or an `errno`.
  int start(const platform::Zygote &zygote) {
    const auto page = platform::makeSharedMemory("irlens-status", sizeof(StatusPage));
    if (!page)
      return page.error().value();
    const auto mapped =
        platform::mapSharedMemory(*page, sizeof(StatusPage), platform::Protection::readOnly);
    if (!mapped)
      return mapped.error().value();
    mapping = *mapped;
    auto ends = platform::makeSocketPair();
    if (!ends)
      return ends.error().value();
    auto &[mine, theirs] = *ends;
    if (error_code error; socket.assign({}, mine.get(), error))
      return error.value();
    mine.release();
    pid = zygote.fork(theirs.get(), page->get());
    return pid < 0 ? -pid : 0;
  }

  const StatusPage &status() const { return *static_cast<const StatusPage *>(mapping.get()); }

  std::uint64_t memoryBytes() {
    // Measuring shared memory takes time in proportion to the worker's size, and matters little in
    // a large worker.
    constexpr std::uint64_t large = 64 * mebibyte;
    const std::uint64_t resident = platform::privateMemory(pid);
    if (!measured || (resident != measured->resident && resident < large))
      if (const std::uint64_t unshared = platform::unsharedMemory(pid))
        measured = {resident, resident - std::min(resident, unshared)};
    return resident - std::min(resident, measured ? measured->shared : 0);
  }

  void setPaused(bool paused) {
    isPaused = paused;
    if (isReadDue && !isStopped)
      readMessage();
  }

  void readMessage() {
    isReadDue = isPaused;
    if (isReadDue)
      return;
    asio::async_read(socket, asio::buffer(&incoming.header, sizeof(incoming.header)),
                     [self = shared_from_this()](error_code error, std::size_t) {
                       if (self->keepsReading(error))
                         self->readBody();
                     });
  }

  void send(WorkerMessage message) {
    backlog += sizeOf(message);
    outgoing.push_back(std::move(message));
    if (!isWriting)
      writeNext();
  }

  void releasePieces() {
    for (auto place = outgoing.begin(); !unsent.empty(); ++place) {
      place = outgoing.insert(place, nextPacket());
      backlog += sizeOf(*place);
    }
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
      platform::killProcess(pid);
    error_code ignored;
    std::ignore = socket.close(ignored);
    timer.cancel();
  }

  int pid = -1;
  /// Pieces of the document that have yet to be sent. They go before `outgoing`.
  text::Pieces unsent;
  /// The bytes in `outgoing`.
  std::size_t backlog = 0;

private:
  /// The worker's counters when it last made progress.
  struct Sample {
    std::uint64_t heartbeat;
    std::chrono::nanoseconds processorTime;
    std::uint64_t memory;
    /// Time since the sample, in ticks of the watch timer, which stops while the front is
    /// suspended.
    std::chrono::milliseconds waited{};
  };
  struct Measured {
    std::uint64_t resident;
    /// The part of `resident` that is shared with the zygote.
    std::uint64_t shared;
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
                       WorkerMessage message = std::exchange(self->incoming, {});
                       self->readMessage();
                       self->callbacks.onMessage(std::move(message));
                     });
  }

  static std::size_t sizeOf(const WorkerMessage &message) {
    return sizeof(message) + message.body.size();
  }

  WorkerMessage nextPacket() { return {{WorkerMessage::Kind::pieces}, text::packSome(unsent)}; }

  void writeNext() {
    isWriting = !outgoing.empty();
    if (!isWriting) {
      std::exchange(beingWritten, {}); // Assigning would keep the memory of a large body.
      return;
    }
    if (unsent.empty()) {
      beingWritten = std::move(outgoing.front());
      outgoing.pop_front();
      backlog -= sizeOf(beingWritten);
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
    timer.expires_after(watchInterval);
    timer.async_wait([self = shared_from_this()](error_code) {
      self->isWatching = false;
      if (self->isStopped || !self->isBusy)
        return;
      self->watch();
      self->enforceLimits();
    });
  }

  std::uint64_t memoryLimit() const { return limits.memoryBytes + (64 * documentBytes); }

  /// Processor time, so that a busy machine does not turn into wrong verdicts.
  std::chrono::duration<double> timeLimit() const {
    constexpr auto perByte = 5us;
    const StatusPage::Step &step = status().step;
    if (step.key != 0)
      return step.timeLimit.value_or(limits.stepTime + (perByte * step.bytes));
    return (5 * limits.stepTime) + (perByte * documentBytes);
  }

  void enforceLimits() {
    // The limit is read before the heartbeat, so it is never that of a later step.
    const auto allowed = timeLimit();
    const Sample now{status().heartbeat, platform::processorTime(pid),
                     platform::privateMemory(pid)};
    if (!progress || progress->heartbeat != now.heartbeat)
      progress = now;
    else if (!isPaused)
      progress->waited += watchInterval;
    const bool stoodStill =
        std::exchange(lastProcessorTime, now.processorTime) == now.processorTime;
    suspendedFor = stoodStill && platform::isSuspended(pid) ? suspendedFor + watchInterval : 0ms;

    if (now.memory > memoryLimit()) {
      const bool stepTookIt = now.memory > progress->memory + (memoryLimit() / 4);
      end(stepTookIt ? Ending::overMemory : Ending::overgrown,
          std::to_string(memoryLimit() >> 20) + " MB");
    } else if (suspendedFor >= suspensionLimit) {
      end(Ending::suspended, {});
    } else if (now.processorTime - progress->processorTime > allowed ||
               (progress->waited > 20 * allowed && progress->waited > 20 * limits.stepTime)) {
      end(Ending::overTime,
          std::to_string(std::chrono::round<std::chrono::seconds>(allowed).count()) + " s");
    }
  }

  WorkerLimits limits;
  Callbacks callbacks;
  asio::local::stream_protocol::socket socket;
  asio::steady_timer timer;
  std::shared_ptr<void> mapping;

  WorkerMessage incoming;
  std::deque<WorkerMessage> outgoing;
  WorkerMessage beingWritten;
  bool isWriting = false;
  std::optional<Sample> progress;
  std::chrono::nanoseconds lastProcessorTime{};
  std::chrono::milliseconds suspendedFor{};
  std::optional<Measured> measured;
  std::size_t documentBytes = 0;
  bool isPaused = false;
  bool isReadDue = false;
  bool isBusy = false;
  bool isWatching = false;
  bool isStopped = false;
};

protocol::Expected<std::unique_ptr<WorkerProcess>>
WorkerProcess::start(Spawner &spawner, text::Pieces pieces, Callbacks callbacks) {
  auto state = std::make_shared<State>(spawner, std::move(callbacks));
  if (const int error = state->start(spawner.zygote))
    return protocol::Error{.message = platform::explainShortage(error)};
  state->unsent = pieces;
  state->readMessage();
  return std::unique_ptr<WorkerProcess>(new WorkerProcess(std::move(state)));
}

WorkerProcess::~WorkerProcess() { state->stop(); }

void WorkerProcess::releasePieces() { state->releasePieces(); }
void WorkerProcess::send(WorkerMessage message) { state->send(std::move(message)); }
void WorkerProcess::setBusy(bool isBusy, std::size_t documentBytes) {
  state->setBusy(isBusy, documentBytes);
}
void WorkerProcess::setPaused(bool isPaused) { state->setPaused(isPaused); }
std::uint64_t WorkerProcess::memoryBytes() const { return state->memoryBytes(); }
std::size_t WorkerProcess::backlog() const { return state->backlog; }
int WorkerProcess::pid() const { return state->pid; }
const StatusPage &WorkerProcess::status() const { return state->status(); }

} // namespace irlens
