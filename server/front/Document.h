#pragma once

#include "protocol/Codec.h"
#include "server/text/View.h"
#include "server/worker/Lane.h"

#include <array>
#include <functional>
#include <memory>

namespace irlens {

class Spawner;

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

struct DocumentStats {
  /// Counted by the checker, since the document was opened.
  std::uint64_t parsedUnits = 0;
  std::uint64_t verifiedUnits = 0;
  std::uint64_t reusedUnits = 0;
  /// Counted by the analyser: units parsed, and guarded steps of analysis run.
  std::uint64_t analyserParsedUnits = 0;
  std::uint64_t analysisSteps = 0;
  std::uint64_t workerRestarts = 0;
  /// Resident in its workers.
  std::uint64_t workerBytes = 0;
  std::uint64_t pendingRequests = 0;
  std::vector<int> workerPids;
};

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
  /// Applies the difference, so units whose text is the same stay parsed.
  void replaceText(std::string_view text, std::int64_t version);

  using Ticket = std::uint64_t;
  Ticket ask(WorkerRequest request);
  void cancel(Ticket ticket);
  /// The lane has requests that it has not answered.
  bool isBusy(Lane lane) const;

  DocumentStats stats() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace irlens
