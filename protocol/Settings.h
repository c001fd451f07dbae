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
};
BOOST_DESCRIBE_STRUCT(Settings, (), (inliner, hints, lenses))

} // namespace irlens::protocol
