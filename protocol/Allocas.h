/// `irlens/allocaHoists`: which stack allocations can move to an entry block.
#pragma once

#include "protocol/Coverage.h"

namespace irlens::protocol {

enum class AllocaVerdict : std::uint8_t { inPlace, hoistable, stays };
BOOST_DESCRIBE_ENUM(AllocaVerdict, inPlace, hoistable, stays)

struct Alloca {
  Range range;
  AllocaVerdict verdict = AllocaVerdict::inPlace;
  bool inLoop = false;
  std::optional<std::int64_t> bytes;
  /// The op in the entry block that a hoistable one goes before.
  std::optional<Range> target;
  /// Why it stays.
  std::optional<Reason> reason;
};
BOOST_DESCRIBE_STRUCT(Alloca, (), (range, verdict, inLoop, bytes, target, reason))

struct AllocasResult {
  std::int64_t version = 0;
  /// In text order.
  std::vector<Alloca> allocas;
  std::vector<Undecided> undecided;
};
BOOST_DESCRIBE_STRUCT(AllocasResult, (), (version, allocas, undecided))

} // namespace irlens::protocol
