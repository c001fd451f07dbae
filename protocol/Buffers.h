/// `irlens/buffers`: how large each buffer and tensor is, how long it lives, and each function's
/// peak.
#pragma once

#include "protocol/Coverage.h"

namespace irlens::protocol {

enum class BufferKind : std::uint8_t { heap, stack, tensor };
BOOST_DESCRIBE_ENUM(BufferKind, heap, stack, tensor)

/// Why a life ends where it does.
enum class BufferEnd : std::uint8_t {
  freed,
  /// A tensor is dead after its last use.
  lastUse,
  /// The stack is given back.
  scope,
  returned,
  /// Not shown to be freed on every path, so it counts until the function ends.
  outlives,
};
BOOST_DESCRIBE_ENUM(BufferEnd, freed, lastUse, scope, returned, outlives)

struct Buffer {
  /// Such as `%buf`.
  std::string name;
  /// The op that makes it, or the name of an argument.
  Range range;
  BufferKind kind = BufferKind::heap;
  /// `heap`, `stack`, `gpu`, `tensor`, or a memory space as it is written.
  std::string space;
  /// Of one copy. Missing if the size is dynamic.
  std::optional<std::int64_t> bytes;
  /// In words, such as `32 KiB` or `%n × 4 bytes`.
  std::string size;
  /// How many can be live at once. Missing if there is no known bound.
  std::optional<std::int64_t> copies;
  /// Missing if nothing uses it, or if its address gets out of sight.
  std::optional<Range> lastUse;
  /// The op at which its life ends.
  Range end;
  BufferEnd endsBy = BufferEnd::freed;
  /// The lines, from 1, on which it counts as live. A loop can widen them.
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
  bool liveAtPeak = false;
  bool inLoop = false;
  bool freedLate = false;
};
BOOST_DESCRIBE_STRUCT(Buffer, (),
                      (name, range, kind, space, bytes, size, copies, lastUse, end, endsBy,
                       firstLine, lastLine, liveAtPeak, inLoop, freedLate))

/// The most that is live on this line, from 1, and on each up to the next entry's.
struct LiveBytes {
  std::uint32_t line = 0;
  std::int64_t bytes = 0;
};
BOOST_DESCRIBE_STRUCT(LiveBytes, (), (line, bytes))

/// The peak of all memory, or of one space.
struct Peak {
  /// Missing if something has no known size or count.
  std::optional<std::int64_t> peakBytes;
  /// The peak of all that has.
  std::int64_t knownBytes = 0;
  /// Where `knownBytes` is first reached. Missing if that is 0.
  std::optional<Range> peakAt;
};
BOOST_DESCRIBE_STRUCT(Peak, (), (peakBytes, knownBytes, peakAt))

struct SpacePeak : Peak {
  std::string space;
};
BOOST_DESCRIBE_STRUCT(SpacePeak, (Peak), (space))

struct FunctionBuffers : Peak {
  std::string name;
  Range range;
  /// The part of `knownBytes` that the callee at `peakAt` takes.
  std::int64_t calleeBytes = 0;
  std::vector<SpacePeak> spaces;
  /// Why there is no `peakBytes`.
  std::vector<Reason> unknown;
  /// Some of the functions without a body that it may call. What they allocate is not counted.
  std::vector<std::string> notCounted;
  /// In the order of their first lines.
  std::vector<Buffer> buffers;
  /// Ascending. It has what `knownBytes` has, callees included.
  std::vector<LiveBytes> live;
  /// The ops in loops that copy a buffer.
  std::vector<Range> copiesInLoops;
};
BOOST_DESCRIBE_STRUCT(FunctionBuffers, (Peak),
                      (name, range, calleeBytes, spaces, unknown, notCounted, buffers, live,
                       copiesInLoops))

struct BuffersResult {
  std::int64_t version = 0;
  /// Those with a body that overlap the range, in text order.
  std::vector<FunctionBuffers> functions;
  std::vector<Undecided> undecided;
};
BOOST_DESCRIBE_STRUCT(BuffersResult, (), (version, functions, undecided))

} // namespace irlens::protocol
