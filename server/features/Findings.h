#pragma once

#include "protocol/Findings.h"
#include "server/ir/Snapshot.h"

namespace irlens {

/// One unit to report on, and where its findings go.
struct FindingScope {
  Snapshot &snapshot;
  passes::Program &program;
  passes::ParsedUnit &unit;
  /// Only ops that start in here are wanted, so do no work for the others.
  text::Span selection;
  protocol::Importance atLeast;
  std::string_view kind;
  std::vector<protocol::Finding> &findings;

  bool wants(mlir::Operation *op) const;
  /// Adds a finding about `op`, filling in its range, function and kind.
  void report(mlir::Operation *op, protocol::Finding finding) const;
};

/// While a snapshot's caches hold one that is set, it answers in place of the analyses.
struct OtherFindings {
  std::function<protocol::FindingsResult(const protocol::FindingsParams &)> collect;
};

/// In text order. For the analyser.
protocol::FindingsResult collectFindings(Snapshot &snapshot,
                                         const protocol::FindingsParams &params);

} // namespace irlens
