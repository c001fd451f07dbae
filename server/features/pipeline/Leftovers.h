/// What a lowering left in its output, and which passes might remove it.
#pragma once

#include "protocol/Lowering.h"

#include <span>

namespace irlens::pipeline {

constexpr std::string_view castName = "builtin.unrealized_conversion_cast";

struct LoweringTarget {
  /// The dialect that the last conversion leads to; empty if none does.
  std::string dialect;
  /// No op of another dialect should be left. Otherwise only casts should not.
  bool isFinal = false;
  /// Such as `rocdl`, if a pass is named after the device that kernels are for.
  std::string device;

  static LoweringTarget of(const std::string &pipeline, const std::optional<std::string> &given);
  /// Whether the op may be in the finished output.
  bool allows(std::string_view opName) const;
};

/// Fills `target`, `left` and `casts`.
protocol::LoweringResult findLeftovers(const protocol::PrintedIr &output,
                                       const LoweringTarget &target);

/// The conversions among `passes` that are worth trying on an op, the likeliest first. With
/// `onlyNamed`, just those named after its dialect or the target.
std::vector<std::string> conversionsFor(std::string_view opName, const LoweringTarget &target,
                                        std::span<const std::string> passes, bool onlyNamed);

} // namespace irlens::pipeline
