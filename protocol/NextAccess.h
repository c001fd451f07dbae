/// `irlens/nextAccess`: what touches the same memory after each read and write.
#pragma once

#include "protocol/Coverage.h"

namespace irlens::protocol {

struct NextAccessOptions {
  /// Follow calls into callees and returns to callers. True by default.
  std::optional<bool> interprocedural;
  /// A call that is not followed reads its operands and does nothing else. False by default.
  std::optional<bool> assumeFuncReads;
  /// The most ops to list in one `next`.
  std::optional<std::uint32_t> limit;
};
BOOST_DESCRIBE_STRUCT(NextAccessOptions, (), (interprocedural, assumeFuncReads, limit))

struct NextAccessParams : QueryParams {
  std::optional<NextAccessOptions> options;
};
BOOST_DESCRIBE_STRUCT(NextAccessParams, (QueryParams), (options))

/// Only a next access can be `free`.
enum class AccessEffect : std::uint8_t { read, write, readWrite, free };
BOOST_DESCRIBE_ENUM(AccessEffect, read, write, readWrite, free)

struct NextOp {
  Range range;
  AccessEffect effect = AccessEffect::read;
  /// The op surely touches the same object. The search goes on past an op that only may.
  bool certain = false;
};
BOOST_DESCRIBE_STRUCT(NextOp, (), (range, effect, certain))

/// What can happen to an object from some point on.
struct Outlook {
  /// In text order.
  std::vector<NextOp> next;
  /// On some path nothing touches the object again.
  bool mayEnd = false;
  /// On some path something opaque can reach it first.
  Nullable<Reason> unknown;
  /// Present and true when `next` was cut at the limit. `unknown` is then never null.
  std::optional<bool> truncated;
};
BOOST_DESCRIBE_STRUCT(Outlook, (), (next, mayEnd, unknown, truncated))

/// One op, and one memory operand that it reads or writes.
struct Access : Outlook {
  Range range;
  /// The operand, as the user would write it.
  std::string value;
  AccessEffect effect = AccessEffect::read;
  bool deadStore = false;
  /// Present and true when no execution gets to the op. `next` is then empty.
  std::optional<bool> unreachable;
};
BOOST_DESCRIBE_STRUCT(Access, (Outlook), (range, value, effect, deadStore, unreachable))

/// The first accesses to `value` once control enters a region of the branching op at `range`.
struct RegionEntry : Outlook {
  Range range;
  /// Counted from 0.
  std::uint32_t region = 0;
  std::string value;
};
BOOST_DESCRIBE_STRUCT(RegionEntry, (Outlook), (range, region, value))

struct NextAccessResult {
  std::int64_t version = 0;
  std::vector<Access> accesses;
  std::vector<RegionEntry> regionEntries;
  std::vector<Undecided> undecided;
};
BOOST_DESCRIBE_STRUCT(NextAccessResult, (), (version, accesses, regionEntries, undecided))

} // namespace irlens::protocol
