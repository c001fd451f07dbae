/// What a client sets under `irlens`, in `initializationOptions` or
/// `workspace/didChangeConfiguration`. Nothing here may name a program or a file.
#pragma once

#include "protocol/Codec.h"

namespace irlens::protocol {

/// As in `mlir-opt --inline`, plus the size in ops past which a function is left undecided.
struct InlinerOptions {
  std::optional<std::int64_t> threshold;
  std::optional<std::uint32_t> maxIterations;
  std::optional<std::string> defaultPipeline;
  std::optional<std::uint32_t> budget;
};
BOOST_DESCRIBE_STRUCT(InlinerOptions, (), (threshold, maxIterations, defaultPipeline, budget))

enum class BufferizationHeuristic : std::uint8_t { bottomUp, topDown, bottomUpFromTerminators };
BOOST_DESCRIBE_ENUM(BufferizationHeuristic, bottomUp, topDown, bottomUpFromTerminators)

/// As in `mlir-opt --one-shot-bufferize`, but `functionBoundaries` is on by default.
struct BufferizationOptions {
  std::optional<bool> functionBoundaries;
  std::optional<bool> allowUnknownOps;
  std::optional<bool> allowReturnAllocsFromLoops;
  std::optional<bool> checkParallelRegions;
  std::optional<BufferizationHeuristic> heuristic;
};
BOOST_DESCRIBE_STRUCT(BufferizationOptions, (),
                      (functionBoundaries, allowUnknownOps, allowReturnAllocsFromLoops,
                       checkParallelRegions, heuristic))

struct LensSettings {
  std::optional<bool> callGraph;
  std::optional<bool> runLines;
};
BOOST_DESCRIBE_STRUCT(LensSettings, (), (callGraph, runLines))

struct Settings {
  std::optional<InlinerOptions> inliner;
  /// By the names that the analyses declare.
  std::optional<std::map<std::string, std::optional<bool>>> hints;
  std::optional<LensSettings> lenses;
  std::optional<BufferizationOptions> bufferization;
};
BOOST_DESCRIBE_STRUCT(Settings, (), (inliner, hints, lenses, bufferization))

} // namespace irlens::protocol
