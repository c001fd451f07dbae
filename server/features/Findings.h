#pragma once

#include "protocol/Findings.h"
#include "server/features/Coverage.h"

namespace irlens {

/// Why findings are asked for, which decides how much work they are worth.
enum class Purpose : std::uint8_t {
  /// All that is known of one op, as for a hover. Worth a look at callers, or at the whole file.
  explainOp,
  /// Notes on part of a document, as for hints, which must come quickly.
  annotateRange,
  /// A report on a whole document, as for `irlens check`, which can wait.
  reportDocument,
};

/// For a request about all that is in `selection`.
Purpose purposeOf(const View &view, text::Span selection);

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
  /// Takes the functions that the analysis has no answer for.
  Coverage &coverage;
  Purpose purpose;

  bool wants(mlir::Operation *op) const;
  /// Adds a finding about `op`, filling in its range, function and kind.
  void report(mlir::Operation *op, protocol::Finding finding) const;
};

/// What the `position` or the `range` of a request selects.
text::Span selectionOf(const View &view, const protocol::FindingsParams &params);

/// The findings of irlens's own analyses, in text order.
std::vector<protocol::Finding>
runAnalyses(Snapshot &snapshot, const protocol::FindingsParams &params, Coverage &coverage);

/// In text order. For the analyser.
protocol::FindingsResult collectFindings(Snapshot &snapshot,
                                         const protocol::FindingsParams &params);

} // namespace irlens
