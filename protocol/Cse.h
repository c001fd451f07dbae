/// `irlens/cseCandidates`: what `mlir-opt --cse` erases, and what it nearly could.
#pragma once

#include "protocol/Coverage.h"

namespace irlens::protocol {

enum class CseKind : std::uint8_t {
  /// These two are exactly the outermost ops that are erased.
  duplicate,
  dead,
  /// A duplicate in a graph region, which stays for the uses that come before it.
  partial,
  /// A near miss.
  blocked,
};
BOOST_DESCRIBE_ENUM(CseKind, duplicate, dead, partial, blocked)

struct CseCandidate {
  Range range;
  CseKind kind = CseKind::dead;
  /// The op that replaces it, or nearly could.
  std::optional<Range> existing;
  Reason reason;
  /// For `interveningWrite`: every write between the two provably touches other memory.
  std::optional<bool> safeToMerge;
  /// For a duplicate or dead op: erasing it may change the program, so there is no fix.
  std::optional<Reason> unsafe;
};
BOOST_DESCRIBE_STRUCT(CseCandidate, (), (range, kind, existing, reason, safeToMerge, unsafe))

struct CseResult {
  std::int64_t version = 0;
  /// In text order.
  std::vector<CseCandidate> candidates;
  std::vector<Undecided> undecided;
};
BOOST_DESCRIBE_STRUCT(CseResult, (), (version, candidates, undecided))

} // namespace irlens::protocol
