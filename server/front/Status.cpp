#include "server/front/Status.h"

#include "protocol/Status.h"
#include "server/Version.h"
#include "server/front/Server.h"
#include "server/platform/Memory.h"
#include "server/platform/Process.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace irlens {

static protocol::MethodStatus summarise(const Latencies &latencies) {
  const std::size_t count = std::min(latencies.count, latencies.recentMs.size());
  auto times = latencies.recentMs;
  std::sort(times.begin(), times.begin() + count);
  const auto rounded = [](double ms) { return std::round(ms * 1000) / 1000; };
  return {latencies.count, latencies.errors, rounded(times[count / 2]),
          rounded(times[count * 95 / 100]), rounded(latencies.maxMs)};
}

static protocol::DocumentStatus describe(const StoredDocument &stored) {
  protocol::DocumentStatus described{stored.document.stats()};
  described.workerBytes = stored.document.workerBytes();
  described.origin = protocol::nameOf(stored.origin);
  described.version = stored.document.version();
  described.textBytes = stored.document.source().size();
  return described;
}

static protocol::StatusResult status(const Server &server, MethodCall &call) {
  const auto uptime = std::chrono::steady_clock::now() - server.requestStats.started;
  protocol::StatusResult result{
      .serverVersion = std::string(version),
      .pid = platform::processId(),
      .uptimeSeconds = static_cast<std::uint64_t>(uptime / std::chrono::seconds(1)),
      .connections = server.requestStats.connections,
      .documents = server.documents.all.size(),
      .evictions = server.documents.evictions,
      .workerRestarts = server.spawner.restarts,
      .parsedUnits = server.documents.parsedUnits,
      .reusedUnits = server.documents.reusedUnits,
      .memory = {.frontBytes = platform::privateMemory(platform::processId()),
                 .limitBytes = server.limits.memoryBytes}};
  for (const auto &[method, latencies] : server.requestStats.methods)
    result.latency[method] = summarise(latencies);

  std::set<const text::Source *> own;
  call.forEachOpenDocument([&](const View &view) { own.insert(&view.source); });
  for (const StoredDocument *stored : server.documents.all) {
    protocol::DocumentStatus &document = result.perDocument.emplace_back(describe(*stored));
    if (stored->origin != Origin::opened || own.contains(&stored->document.source()))
      document.uri = stored->uri;
    result.parsedUnits += document.parsedUnits;
    result.reusedUnits += document.reusedUnits;
    result.memory.workerBytes += document.workerBytes;
    result.memory.documentBytes += document.workerBytes + document.textBytes;
  }
  return result;
}

MethodTable withStatus(MethodTable methods, const Server &server) {
  methods.addAsync<protocol::Nothing>("irlens/status",
                                      [&server](MethodCall &call, protocol::Nothing) {
                                        call.reply(protocol::encode(status(server, call)));
                                      });
  return methods;
}

} // namespace irlens
