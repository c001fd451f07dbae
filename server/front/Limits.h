#pragma once

#include <chrono>
#include <cstdint>

namespace irlens {

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20;

/// An edit is lexed on the event loop. For a larger one, the document is made anew off the loop.
constexpr std::size_t largestEdit = 32 * mebibyte;

struct WorkerLimits {
  /// Processor time for one step, such as parsing or inlining one function. It grows with the
  /// size of the step's input.
  std::chrono::milliseconds stepTime{3000};
  /// Resident memory of one worker, to which some is added for each byte of text.
  std::uint64_t memoryBytes = 2048 * mebibyte;
  /// Workers over all documents. There are more only while all are busy.
  std::size_t count = 32;
};

/// What one client can make the front spend; docs/protocol.md states them. A time of zero is no
/// limit.
struct Limits {
  /// For a server whose only client is its owner, who can cancel and can wait.
  static Limits forOwner() {
    return {.pendingRequests = SIZE_MAX,
            .unreadBytes = SIZE_MAX,
            .documents = SIZE_MAX,
            .requestTime = {},
            .stallTime = {},
            .drainTime = {}};
  }

  /// Also the size of a file.
  std::size_t messageBytes = 1024 * mebibyte;
  std::size_t messageBytesBeforeToken = std::size_t{64} * 1024;
  std::size_t connections = 256;
  /// Requests of one connection that have no reply yet.
  std::size_t pendingRequests = 1024;
  /// Replies that wait behind the one that a client is reading.
  std::size_t unreadBytes = 256 * mebibyte;
  std::size_t documents = 1024;
  /// Text and workers of all documents. Idle shared ones are evicted to stay below it.
  std::uint64_t memoryBytes = 4096 * mebibyte;
  std::chrono::milliseconds requestTime = std::chrono::minutes(5);
  std::chrono::milliseconds tokenTime = std::chrono::seconds(10);
  /// For a client that sends no more of a message that it began, or reads no more of a reply.
  std::chrono::milliseconds stallTime = std::chrono::seconds(30);
  /// For the requests in hand, after SIGTERM or the end of a client's input.
  std::chrono::milliseconds drainTime = std::chrono::seconds(10);
};

} // namespace irlens
