#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace irlens {

class MethodTable;
class Server;

/// The times of one method, from request to reply.
struct Latencies {
  void add(std::chrono::duration<double, std::milli> time, bool failed) {
    recentMs[count++ % recentMs.size()] = time.count();
    errors += failed ? 1 : 0;
    maxMs = std::max(maxMs, time.count());
  }

  std::uint64_t count = 0;
  std::uint64_t errors = 0;
  double maxMs = 0;
  std::array<double, 512> recentMs{};
};

struct RequestStats {
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  std::size_t connections = 0;
  std::map<std::string, Latencies> methods;
};

/// Adds `irlens/status`, which describes `server`.
MethodTable withStatus(MethodTable methods, const Server &server);

} // namespace irlens
