#pragma once

#include "protocol/Status.h"
#include "server/ipc/Lane.h"
#include "server/text/View.h"

#include <array>
#include <functional>
#include <memory>

namespace irlens {

class Spawner;
namespace text {
struct Hunk;
} // namespace text

/// A request for one of a document's workers.
struct WorkerRequest {
  Lane lane = Lane::analyser;
  std::string method;
  protocol::RawJson params;
  ClientContext client;
  /// Called once, never from within `ask`; not at all after `cancel` or the document's end.
  std::function<void(protocol::Expected<protocol::RawJson>)> onReply;
  std::function<void(std::size_t done, std::size_t total)> onProgress;
};

using protocol::DocumentStats;

/// Owns a document's text and supervises its workers, which end with it. A request is answered
/// for the text as it was when asked, whatever happens to a worker. Event loop only; callbacks
/// may destroy the document.
class Document {
public:
  Document(Spawner &spawner, text::Source source, std::int64_t version);
  ~Document();

  const text::Source &source() const;
  std::int64_t version() const;

  void edit(text::Span replaced, std::string_view replacement, std::int64_t version);
  /// The hunks are in text order, and there may be none.
  void edit(const std::vector<text::Hunk> &hunks, std::int64_t version);
  /// Applies the difference, so units whose text is the same stay parsed.
  void replaceText(std::string_view text, std::int64_t version);

  /// Its workers are idle, and nothing has gone wrong in them.
  bool mayRestart() const;
  /// Takes an unrelated text, which gets the answers of a new document without new workers.
  void restart(std::string_view text);

  using Ticket = std::uint64_t;
  Ticket ask(WorkerRequest request);
  enum class Urgency : std::uint8_t {
    /// The worker may finish the step that it is in, and keep what it has.
    routine,
    /// The work stops, even if that costs the worker.
    atOnce,
  };
  void cancel(Ticket ticket, Urgency urgency = Urgency::routine);
  /// The lane has requests that it has not answered.
  bool isBusy(Lane lane) const;
  /// The name of the step that the lane is in, if any.
  std::string activity(Lane lane) const;

  /// Without `workerBytes`, which take the kernel milliseconds to count.
  DocumentStats stats() const;
  std::uint64_t workerBytes() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace irlens
