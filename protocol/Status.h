#pragma once

#include "protocol/Codec.h"

namespace irlens::protocol {
struct DocumentStats {
  /// Counted by the checker, since the document was opened.
  std::uint64_t parsedUnits = 0;
  std::uint64_t verifiedUnits = 0;
  std::uint64_t reusedUnits = 0;
  /// Of the edited units among those parsed: how many were spliced, and the rest by cause.
  std::uint64_t splices = 0;
  std::map<std::string, std::uint64_t> fallbacks;
  /// Counted by the analyser: units parsed, and guarded steps of analysis run.
  std::uint64_t analyserParsedUnits = 0;
  std::uint64_t analyserSplices = 0;
  std::uint64_t analysisSteps = 0;
  std::uint64_t workerRestarts = 0;
  /// Resident in its workers.
  std::uint64_t workerBytes = 0;
  std::uint64_t pendingRequests = 0;
  std::vector<int> workerPids;
};
BOOST_DESCRIBE_STRUCT(DocumentStats, (),
                      (parsedUnits, verifiedUnits, reusedUnits, splices, fallbacks,
                       analyserParsedUnits, analyserSplices, analysisSteps, workerRestarts,
                       workerBytes, pendingRequests, workerPids))

struct DocumentStatus : DocumentStats {
  /// Left out for a document that another connection has opened.
  std::optional<std::string> uri;
  std::string origin;
  std::int64_t version = 0;
  std::uint64_t textBytes = 0;
};
BOOST_DESCRIBE_STRUCT(DocumentStatus, (DocumentStats), (uri, origin, version, textBytes))

struct MemoryStatus {
  std::uint64_t frontBytes = 0;
  std::uint64_t workerBytes = 0;
  /// Text and workers: what `limitBytes` limits.
  std::uint64_t documentBytes = 0;
  std::uint64_t limitBytes = 0;
};
BOOST_DESCRIBE_STRUCT(MemoryStatus, (), (frontBytes, workerBytes, documentBytes, limitBytes))

/// The median and the 95th percentile are those of recent requests.
struct MethodStatus {
  std::uint64_t count = 0;
  std::uint64_t errors = 0;
  double medianMs = 0;
  double p95Ms = 0;
  double maxMs = 0;
};
BOOST_DESCRIBE_STRUCT(MethodStatus, (), (count, errors, medianMs, p95Ms, maxMs))

/// Restarts and units are counted since the start, over closed documents too.
struct StatusResult {
  std::string serverVersion;
  int pid = 0;
  std::uint64_t uptimeSeconds = 0;
  std::uint64_t connections = 0;
  std::uint64_t documents = 0;
  std::uint64_t evictions = 0;
  std::uint64_t workerRestarts = 0;
  std::uint64_t parsedUnits = 0;
  std::uint64_t reusedUnits = 0;
  MemoryStatus memory;
  std::map<std::string, MethodStatus> latency;
  std::vector<DocumentStatus> perDocument;
};
BOOST_DESCRIBE_STRUCT(StatusResult, (),
                      (serverVersion, pid, uptimeSeconds, connections, documents, evictions,
                       workerRestarts, parsedUnits, reusedUnits, memory, latency, perDocument))

} // namespace irlens::protocol
