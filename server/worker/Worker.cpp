#include "server/worker/Worker.h"

#include "server/compiler/Compilers.h"
#include "server/features/MethodTable.h"
#include "server/ir/DocumentIr.h"
#include "server/platform/Faults.h"
#include "server/platform/Sandbox.h"
#include "server/platform/SharedMemory.h"
#include "server/td/Catalog.h"
#include "server/text/Packing.h"
#include "server/worker/Channel.h"
#include "server/worker/GarbageMeter.h"
#include "server/worker/Setup.h"

#include "llvm/Support/ErrorHandling.h"

#include <deque>

namespace irlens {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Kind = WorkerMessage::Kind;

class Worker {
public:
  Worker(Channel channel, StatusPage &status, const mlir::DialectRegistry &registry,
         const MethodTable &methods, const WorkerMessage &open, text::Source source)
      : channel(channel), status(status), guard(status), registry(registry), methods(methods),
        lane(static_cast<Lane>(open.header.first)), source(std::move(source)),
        version(static_cast<std::int64_t>(open.header.id)) {
    guard.metersMemory = open.header.second != 0;
    resetIr();
  }

  [[noreturn]] void run() {
    while (true) {
      while (queue.empty() || channel.isReadable())
        receive();
      WorkerMessage message = std::move(queue.front());
      queue.pop_front();
      ++status.heartbeat;
      if (message.header.kind == Kind::edit) {
        const text::Span replaced{message.header.first, message.header.second};
        document->willEdit(replaced, message.body.size());
        document->note(source.edit(replaced, message.body));
        version = static_cast<std::int64_t>(message.header.id);
        meter.noteEdit();
      } else if (message.header.kind == Kind::forget) {
        resetIr();
        mostUnitsHeld = 0;
        meter = {};
      } else {
        const std::string method = message.body.substr(0, message.header.first);
        serve(std::move(message));
        collectGarbage(method);
      }
    }
  }

private:
  struct Active {
    std::uint64_t id;
    bool isCancelled = false;
    Clock::time_point lastReport = Clock::now();
    std::size_t reported = 0;
  };

  void resetIr() {
    document.reset();
    document.emplace(source, registry, guard,
                     /*keepPositions=*/lane != Lane::checker && lane != Lane::tool);
  }

  void receive() {
    WorkerMessage message = channel.receive();
    const std::uint64_t id = message.header.id;
    if (message.header.kind == Kind::setAside) {
      guard.setAside(id,
                     {static_cast<passes::StepFailure::Cause>(message.header.first), message.body});
    } else if (message.header.kind == Kind::cancel) {
      for (Active &request : active)
        request.isCancelled |= request.id == id;
      const auto dropped = std::erase_if(queue, [&](const WorkerMessage &queued) {
        return queued.header.kind == Kind::request && queued.header.id == id;
      });
      if (dropped > 0)
        reply(id, protocol::Error{protocol::ErrorCode::requestCancelled, "cancelled"});
    } else {
      queue.push_back(std::move(message));
    }
  }

  void reply(std::uint64_t id, MethodTable::Result result) const {
    if (result)
      channel.send({{Kind::result, id}, std::move(result->text)});
    else
      channel.send({{Kind::error, id, static_cast<std::uint64_t>(result.error().code)},
                    result.error().message});
  }

  MethodTable::Result answer(const WorkerMessage &request) {
    const std::string_view body = request.body;
    const std::string_view name = body.substr(0, request.header.first);
    const MethodTable::Method *method = methods.find(name);
    const auto client =
        protocol::decodeText<ClientContext>(body.substr(name.size(), request.header.second));
    if (!method || !method->work || !client)
      return protocol::Error{protocol::ErrorCode::internalError,
                             "no worker answers " + std::string(name)};
    const std::string_view params = body.substr(name.size() + request.header.second);
    const bool needsSandbox = method->needsSandbox(client->settings, params);
    if (needsSandbox && !isSandboxed)
      compiler::prepareForSandbox(/*stays=*/lane != Lane::pipeline);
    if (needsSandbox &&
        !(isSandboxed = isSandboxed || platform::enterSandbox(platform::Sandbox::worker)))
      return protocol::Error{protocol::ErrorCode::requestFailed,
                             "passes are not run, as this kernel cannot confine them with seccomp"};
    const auto onCheckpoint = [this](std::size_t done, std::size_t total) {
      return checkpoint(done, total);
    };
    Snapshot snapshot({source, version, *client}, *document, onCheckpoint);
    return method->work(snapshot, params);
  }

  void serve(WorkerMessage request) {
    const std::uint64_t outer = std::exchange(status.request, request.header.id);
    if (active.empty()) {
      document->update();
      lastPoll = Clock::now(); // Nothing overtakes a quick request.
    }
    active.push_back({request.header.id});
    MethodTable::Result result = answer(request);
    if (active.back().isCancelled)
      reply(request.header.id, protocol::Error{protocol::ErrorCode::requestCancelled, "cancelled"});
    else if (document->isSuspect())
      queue.push_front(std::move(request));
    else
      reply(request.header.id, std::move(result));
    active.pop_back();
    status.request = outer;
  }

  bool checkpoint(std::size_t done, std::size_t total) {
    ++status.heartbeat;
    // Any pass may take minutes, so the start of each is reported.
    const bool isNewPass =
        lane == Lane::pipeline && std::exchange(active.back().reported, done) != done;
    if (const Clock::time_point now = Clock::now(); isNewPass || now - lastPoll > 2ms) {
      lastPoll = now;
      while (channel.isReadable())
        receive();
      if (isNewPass || now - active.back().lastReport > 100ms) {
        active.back().lastReport = now;
        channel.send({{Kind::progress, active.back().id, done, total}});
      }
      serveWaiting();
    }
    return !active.back().isCancelled;
  }

  /// Requests about the same version may overtake a long one; those after an edit may not.
  void serveWaiting() {
    constexpr std::size_t maxNested = 4;
    while (active.size() < maxNested && !active.back().isCancelled && !queue.empty() &&
           queue.front().header.kind == Kind::request && !document->isSuspect()) {
      WorkerMessage request = std::move(queue.front());
      queue.pop_front();
      serve(std::move(request));
    }
  }

  void collectGarbage(const std::string &method) {
    const std::size_t held = document->unitsHeld();
    const bool heldMore = held > mostUnitsHeld;
    mostUnitsHeld = std::max(mostUnitsHeld, held);
    meter.account(method, heldMore);
    if (!meter.isBloated())
      return;
    resetIr();
    platform::returnFreedMemory();
    if (lane == Lane::checker)
      document->problems([](std::size_t, std::size_t) { return true; });
    mostUnitsHeld = document->unitsHeld();
    meter = {};
  }

  Channel channel;
  StatusPage &status;
  Guard guard;
  const mlir::DialectRegistry &registry;
  const MethodTable &methods;
  Lane lane;

  text::Source source;
  std::int64_t version;
  std::optional<ir::DocumentIr> document;

  /// Edits and requests, in the order sent.
  std::deque<WorkerMessage> queue;
  /// The requests being served, innermost last.
  std::vector<Active> active;
  Clock::time_point lastPoll;

  GarbageMeter meter;
  bool isSandboxed = false;
  std::size_t mostUnitsHeld = 0;
};

} // namespace

void runWorker(int socket, int statusPage, const mlir::DialectRegistry &registry,
               const MethodTable &methods) {
  const auto page = platform::mapSharedMemory(platform::Descriptor(statusPage), sizeof(StatusPage),
                                              platform::Protection::writable);
  if (!page)
    std::_Exit(EXIT_FAILURE);
  auto &status = *static_cast<StatusPage *>(page->get());
  platform::reportFaultsTo(status.fault);
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler(
      [](void *, const char *reason, bool) { platform::die(reason); });
  const Channel channel(socket);
  std::vector<std::unique_ptr<text::Piece>> pieces;
  WorkerMessage message = channel.receive();
  for (; message.header.kind == Kind::pieces; message = channel.receive())
    text::unpack(std::exchange(message.body, {}), pieces); // Assigning would keep its memory.
  if (const auto setup = protocol::decodeText<WorkerSetup>(message.body)) {
    td::setFolders(setup->tdFolders);
    launcher() = setup->launcher;
  }
  Worker worker(channel, status, registry, methods, message, text::Source(std::move(pieces)));
  worker.run();
}

} // namespace irlens
