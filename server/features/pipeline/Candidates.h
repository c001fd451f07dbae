/// Smaller versions of printed IR, for a reproducer.
#pragma once

#include "protocol/Basics.h"

namespace irlens {
class Snapshot;
} // namespace irlens

namespace irlens::pipeline {

/// As `passes::pipeline::cut` takes them.
struct CandidateParams {
  std::string text;
  std::uint32_t cut = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};
BOOST_DESCRIBE_STRUCT(CandidateParams, (), (text, cut, first, count))

struct Candidate {
  /// How many places the given text has for this kind of cut.
  std::uint32_t places = 0;
  /// Missing if the cut leaves invalid IR.
  std::optional<std::string> text;
};
BOOST_DESCRIBE_STRUCT(Candidate, (), (places, text))

/// In a worker. From text in a syntax that irlens lacks, only whole unused ops are cut.
Candidate makeCandidate(Snapshot &snapshot, const CandidateParams &params);

} // namespace irlens::pipeline
