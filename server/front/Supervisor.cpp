#include "server/front/Supervisor.h"

#include "server/front/Spawner.h"
#include "server/td/Catalog.h"
#include "server/worker/Setup.h"

#include "passes/common/Program.h"

#include "llvm/ADT/STLExtras.h"

#include <spdlog/spdlog.h>

#include <cstring>

namespace irlens {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Kind = WorkerMessage::Kind;
using Ending = WorkerProcess::Ending;
using Cause = passes::StepFailure::Cause;

/// A request that keeps failing outside any step is given up.
constexpr int maxStrikes = 2;
/// A step during which workers keep being killed, as by the kernel when memory runs out, is to
/// blame.
constexpr int maxRepeatedEnds = 4;
/// All requests are given up when no worker stays alive for long enough to answer.
constexpr int maxFruitlessEnds = 30;
/// An idle worker may be this far behind in reading its edits, besides twice the text.
constexpr std::size_t mostBacklog = 8 * mebibyte;

template <std::size_t Size>
std::string textOf(const std::array<char, Size> &buffer) {
  return {buffer.data(), strnlen(buffer.data(), Size)};
}

/// Nothing if the worker was killed from outside, which is no fault of its input.
std::optional<passes::StepFailure> describe(Ending ending, const std::string &limit,
                                            const StatusPage &status, bool isNoAccident) {
  const std::string activity = status.step.key != 0 ? textOf(status.step.name) : "this request";
  switch (ending) {
  case Ending::died:
    if (status.fault[0] == 0 && isNoAccident)
      return {{Cause::crashed, "MLIR's process was killed each time during " + activity +
                                   ", perhaps for lack of memory"}};
    if (status.fault[0] == 0)
      return std::nullopt;
    return {
        {Cause::crashed, "MLIR crashed during " + activity + " (" + textOf(status.fault) + ")"}};
  case Ending::suspended:
    return std::nullopt;
  case Ending::overTime:
    return {{Cause::deadline, "MLIR did not finish " + activity + " within " + limit}};
  default:
    return {{Cause::memory, "MLIR needed more than " + limit + " during " + activity}};
  }
}

} // namespace

Supervisor::~Supervisor() { shared.spawner.remove(*this); }

void Supervisor::edit(text::Span replaced, std::string_view replacement, std::int64_t version) {
  // Nothing else watches an idle worker that is suspended, and a new one needs only the text.
  if (worker && !isBusy() && worker->backlog() > mostBacklog + (2 * textBytes()))
    retire();
  if (!worker && !isBusy())
    return;
  WorkerMessage message(
      {Kind::edit, static_cast<std::uint64_t>(version), replaced.begin, replaced.end},
      std::string(replacement));
  if (isBusy())
    journal.push_back({message, shared.source.text(replaced)});
  if (!worker)
    return;
  worker->releasePieces();
  worker->send(std::move(message));
}

void Supervisor::forget() {
  if (worker && lane == Lane::analyser)
    worker->send({{Kind::forget}});
  else if (worker)
    retire();
}

void Supervisor::ask(Document::Ticket ticket, WorkerRequest request) {
  const std::string client = protocol::encode(request.client).text;
  WorkerMessage message({Kind::request, ticket, request.method.size(), client.size()},
                        request.method + client + request.params.text);
  journal.push_back(
      {message, {}, shared.version, std::move(request.onReply), std::move(request.onProgress)});
  if (!worker) {
    if (journal.size() == 1)
      shared.spawner.enqueue(*this);
    return;
  }
  shareStepFailures();
  worker->setBusy(true, shared.source.size());
  worker->send(std::move(message));
}

std::deque<Supervisor::Entry>::iterator Supervisor::findRequest(Document::Ticket ticket) {
  return std::ranges::find_if(journal, [&](const Entry &entry) {
    return entry.isRequest() && entry.message.header.id == ticket;
  });
}

/// The entry stays until the worker is done with it, so that its limits still apply.
void Supervisor::cancel(Document::Ticket ticket, Document::Urgency urgency) {
  failing.erase(ticket);
  const auto entry = findRequest(ticket);
  if (entry == journal.end())
    return;
  if (!worker) {
    journal.erase(entry);
    dropSettledEdits();
    if (!isBusy())
      shared.spawner.remove(*this);
    return;
  }
  entry->onReply = nullptr;
  entry->onProgress = nullptr;
  worker->send({{Kind::cancel, ticket}});
  // Editors cancel all the time and soon want the same results, so the running step may finish.
  // Each step but a pass has a limit of its own. The larger the text, the more work is lost with a
  // worker.
  const bool isUrgent = urgency == Document::Urgency::atOnce || lane == Lane::pipeline;
  const auto bytes = static_cast<std::int64_t>(textBytes());
  entry->stopBy = Clock::now() + (isUrgent ? 300ms + (200ns * bytes)
                                           : (2 * shared.spawner.limits.stepTime) + (5us * bytes));
  if (!cancelWatch)
    watchCancelled();
}

/// A worker hears of a cancellation only between steps, so nothing but its end stops a long one.
void Supervisor::watchCancelled() {
  cancelWatch = shared.spawner.loop.after(100ms, [this] {
    cancelWatch.reset();
    if (!worker)
      return;
    const auto current = findRequest(worker->status().request);
    if (current != journal.end() && current->stopBy && *current->stopBy < Clock::now()) {
      spdlog::info("ending a worker that went on with a cancelled request");
      retire();
      carryOn({}, /*givesUp=*/false);
    } else if (llvm::any_of(journal, [](const Entry &entry) { return entry.stopBy.has_value(); })) {
      watchCancelled();
    }
  });
}

void Supervisor::dropSettledEdits() {
  while (!journal.empty() && !journal.front().isRequest())
    journal.pop_front();
}

void Supervisor::shareStepFailures() {
  while (stepFailuresSent < shared.stepFailures.size())
    worker->send(shared.stepFailures[stepFailuresSent++]);
}

std::optional<std::string> Supervisor::start() {
  auto started = WorkerProcess::start(
      shared.spawner, shared.source.pieces(),
      WorkerProcess::Callbacks{
          [this](WorkerMessage message) { onMessage(std::move(message)); },
          [this](Ending ending, const std::string &limit) { onEnd(ending, limit); }});
  if (!started)
    return started.error().message;
  worker = std::move(*started);
  worker->setBusy(true, shared.source.size());
  const auto version = static_cast<std::uint64_t>(journal.front().version);
  worker->send({{Kind::open, version, static_cast<std::uint64_t>(lane), metersMemory ? 1U : 0U},
                protocol::encode(WorkerSetup{td::folders(), launcher()}).text});
  for (const Entry &entry : llvm::reverse(journal)) {
    const WorkerMessage::Header &edit = entry.message.header;
    if (!entry.isRequest())
      worker->send(
          {{Kind::edit, version, edit.first, edit.first + edit.bodySize}, entry.replacedText});
  }
  stepFailuresSent = 0;
  shareStepFailures();
  for (const Entry &entry : journal)
    worker->send(entry.message);
  return std::nullopt;
}

void Supervisor::fail(const std::string &cause) {
  spdlog::info("{}", cause);
  carryOn(cause, /*givesUp=*/true);
}

void Supervisor::retire() {
  count(worker->status(), past);
  worker.reset();
  shared.spawner.remove(*this);
}

void Supervisor::onMessage(WorkerMessage message) {
  const WorkerMessage::Header &header = message.header;
  const auto entry = findRequest(header.id);
  if (entry == journal.end())
    return;
  if (header.kind == Kind::progress) {
    if (const auto onProgress = entry->onProgress)
      onProgress(header.first, header.second);
    return;
  }
  const auto onReply = std::move(entry->onReply);
  journal.erase(entry);
  dropSettledEdits();
  fruitlessEnds = 0;
  repeatedEnds = 0;
  answeredAt = Clock::now();
  worker->setBusy(isBusy(), shared.source.size());
  if (!isBusy())
    shared.spawner.noteIdle();
  if (!onReply)
    return;
  if (header.kind == Kind::result)
    onReply(protocol::RawJson{std::move(message.body)});
  else
    onReply(
        protocol::Error{static_cast<protocol::ErrorCode>(header.first), std::move(message.body)});
}

void Supervisor::onEnd(Ending ending, const std::string &limit) {
  const StatusPage &status = worker->status();
  repeatedEnds =
      std::exchange(lastFatalStep, status.step.key) == status.step.key ? repeatedEnds + 1 : 1;
  const bool isNoAccident = status.step.key != 0 && repeatedEnds >= maxRepeatedEnds;
  const std::optional<passes::StepFailure> stepFailure =
      describe(ending, limit, status, isNoAccident);
  const std::string cause = stepFailure                   ? stepFailure->message
                            : ending == Ending::suspended ? "the worker process was stopped"
                                                          : "the worker process was killed";
  spdlog::info("replacing a worker: {:?}", cause);
  ++past.workerRestarts;
  ++shared.spawner.restarts;

  const auto culprit = findRequest(status.request);
  const bool blamesStep = stepFailure && status.step.key != 0 && ending != Ending::overgrown;
  const bool lackedMemory = !blamesStep && (stepFailure ? stepFailure->cause == Cause::memory
                                                        : fruitlessEnds >= maxRepeatedEnds);
  metersMemory |= lackedMemory;
  if (blamesStep)
    shared.stepFailures.push_back(
        {{Kind::setAside, status.step.key, static_cast<std::uint64_t>(stepFailure->cause)}, cause});
  else if (lackedMemory && status.heaviest.key != 0)
    shared.stepFailures.push_back(
        {{Kind::setAside, status.heaviest.key, static_cast<std::uint64_t>(Cause::memory)},
         "The worker ran out of memory" + (stepFailure ? " at " + limit : "") +
             ", mostly through " + textOf(status.heaviest.name)});
  else if (stepFailure && culprit != journal.end())
    culprit->strikes += ending == Ending::overTime ? maxStrikes : 1;
  else
    ++fruitlessEnds;
  retire();
  carryOn(cause, /*givesUp=*/fruitlessEnds >= maxFruitlessEnds);
}

/// After a worker's end: fails the requests that are given up, and asks for a new worker for the
/// rest.
void Supervisor::carryOn(const std::string &cause, bool givesUp) {
  std::erase_if(journal, [&](const Entry &entry) {
    const bool fails = entry.onReply && (givesUp || entry.strikes >= maxStrikes);
    if (fails)
      failing[entry.message.header.id] = entry.onReply;
    return fails || (entry.isRequest() && !entry.onReply);
  });
  dropSettledEdits();
  if (givesUp)
    fruitlessEnds = 0;
  if (isBusy())
    shared.spawner.enqueue(*this);
  // One reply may cancel the other requests, or close the document.
  const std::weak_ptr<int> alive = lifetime;
  while (!alive.expired() && !failing.empty())
    failing.extract(failing.begin())
        .mapped()(protocol::Error{protocol::ErrorCode::requestFailed, cause});
}

std::string Supervisor::activity() const {
  return worker ? textOf(worker->status().step.name) : "";
}

void Supervisor::count(const StatusPage &status, DocumentStats &stats) const {
  if (lane == Lane::checker) {
    stats.parsedUnits += status.parsedUnits;
    stats.verifiedUnits += status.verifiedUnits;
    stats.reusedUnits += status.reusedUnits;
    stats.splices += status.splices;
    for (const auto [cause, times] : llvm::enumerate(status.fallbacks))
      if (times > 0)
        stats.fallbacks[std::string(protocol::nameOf(static_cast<Fallback>(cause)))] += times;
  } else if (lane == Lane::analyser) {
    stats.analyserParsedUnits += status.parsedUnits;
    stats.analyserSplices += status.splices;
    stats.analysisSteps += status.analysisSteps;
  }
}

void Supervisor::addTo(DocumentStats &stats) const {
  for (const auto counter : {&DocumentStats::parsedUnits, &DocumentStats::verifiedUnits,
                             &DocumentStats::reusedUnits, &DocumentStats::splices,
                             &DocumentStats::analyserSplices, &DocumentStats::analyserParsedUnits,
                             &DocumentStats::analysisSteps, &DocumentStats::workerRestarts})
    stats.*counter += past.*counter;
  for (const auto &[cause, times] : past.fallbacks)
    stats.fallbacks[cause] += times;
  stats.pendingRequests +=
      static_cast<std::uint64_t>(std::ranges::count_if(journal, &Entry::isRequest));
  if (!worker || worker->pid() < 0)
    return;
  count(worker->status(), stats);
  stats.workerPids.push_back(worker->pid());
}

std::uint64_t Supervisor::workerBytes() const {
  return worker && worker->pid() >= 0 ? worker->memoryBytes() : 0;
}

} // namespace irlens
