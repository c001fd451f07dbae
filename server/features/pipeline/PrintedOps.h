/// The ops in text that MLIR printed. No dialect is needed, so any compiler may have printed it.
#pragma once

#include "protocol/Pipeline.h"
#include "server/text/Span.h"

namespace irlens::pipeline {

/// Ops name each other by their index.
struct PrintedOp {
  /// With its dialect, also where that is not printed.
  std::string name;
  /// From 0.
  std::uint32_t line = 0;
  /// Whole lines, with those of its regions.
  text::Span span;
  bool isGeneric = false;
  std::optional<std::size_t> parent;
  /// For each operand, the op whose result it is, or whose region has it as an argument.
  std::vector<std::size_t> definers;
  /// The ops that use its results.
  std::vector<std::size_t> users;
};

/// In text order. Ops that a custom syntax leaves out, such as an empty `scf.yield`, are missing.
std::vector<PrintedOp> printedOps(std::string_view printed);

using OpCounts = std::map<std::string, std::int64_t>;
OpCounts countOps(const std::vector<PrintedOp> &ops);
/// Adds one chunk's ops before and after a step to the step's statistics.
void addCounts(protocol::PipelineStep &step, const OpCounts &before, const OpCounts &after);

} // namespace irlens::pipeline
