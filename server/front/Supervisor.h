#pragma once

#include "server/front/Document.h"
#include "server/front/EventLoop.h"
#include "server/front/WorkerProcess.h"

#include <deque>

namespace irlens {

/// Keeps one lane of a document answering. It has a journal of everything since the oldest
/// unanswered request, so a new worker can start from the text that that request was about.
class Supervisor {
public:
  /// What the lanes of a document share.
  struct Shared {
    Spawner &spawner;
    text::Source source;
    std::int64_t version = 0;
    /// The steps that have cost a worker, as `setAside` messages.
    std::vector<WorkerMessage> stepFailures;
  };

  Supervisor(Shared &shared, Lane lane) : shared(shared), lane(lane) {}
  ~Supervisor();
  Supervisor(const Supervisor &) = delete;
  Supervisor &operator=(const Supervisor &) = delete;

  /// Call before the source changes.
  void edit(text::Span replaced, std::string_view replacement, std::int64_t version);
  /// Ends the worker, or has it drop all that it knows of the text. Not while busy.
  void forget();
  void ask(Document::Ticket ticket, WorkerRequest request);
  void cancel(Document::Ticket ticket, Document::Urgency urgency);

  bool isBusy() const { return !journal.empty(); }
  std::string activity() const;
  void addTo(DocumentStats &stats) const;
  std::uint64_t workerBytes() const;

  /// The functions from here on are for the spawner. Gives the reason if no worker could be
  /// started.
  std::optional<std::string> start();
  /// Fails all requests, since no worker could be started for them.
  void fail(const std::string &cause);
  /// Ends the worker. The next request gets a new one.
  void retire();
  void setPaused(bool isPaused) { worker->setPaused(isPaused); }
  std::chrono::steady_clock::time_point lastAnswered() const { return answeredAt; }
  std::size_t textBytes() const { return shared.source.size(); }

private:
  struct Entry {
    WorkerMessage message;
    /// Of an edit: the text that it replaced.
    std::string replacedText;
    /// Of a request: the version that it is about, and who waits for it.
    std::int64_t version = 0;
    decltype(WorkerRequest::onReply) onReply;
    decltype(WorkerRequest::onProgress) onProgress;
    /// How many workers it has cost without any step being to blame.
    int strikes = 0;
    /// For a cancelled request: when to kill the worker, if it is still at work on the request.
    std::optional<std::chrono::steady_clock::time_point> stopBy;

    bool isRequest() const { return message.header.kind == WorkerMessage::Kind::request; }
  };

  std::deque<Entry>::iterator findRequest(Document::Ticket ticket);
  void dropSettledEdits();
  void watchCancelled();
  void carryOn(const std::string &cause, bool givesUp);
  void shareStepFailures();
  void onMessage(WorkerMessage message);
  void onEnd(WorkerProcess::Ending ending, const std::string &limit);
  void count(const StatusPage &status, DocumentStats &stats) const;

  Shared &shared;
  Lane lane;
  std::unique_ptr<WorkerProcess> worker;
  /// Empty, or starts with a request.
  std::deque<Entry> journal;
  /// The callbacks of requests that are given up, until each has been called.
  std::map<Document::Ticket, decltype(WorkerRequest::onReply)> failing;
  std::shared_ptr<int> lifetime = std::make_shared<int>();
  std::chrono::steady_clock::time_point answeredAt;
  Task cancelWatch;
  std::size_t stepFailuresSent = 0;
  /// Workers lost since the last sign of progress.
  int fruitlessEnds = 0;
  /// How many workers in a row were lost in one step, and that step's key.
  int repeatedEnds = 0;
  std::uint64_t lastFatalStep = 0;
  /// A worker may have run out of memory with no step to blame, so the next ones look for one.
  bool metersMemory = false;
  /// The counts of this lane's earlier workers.
  DocumentStats past;
};

} // namespace irlens
