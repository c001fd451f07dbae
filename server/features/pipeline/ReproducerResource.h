/// The resource in which MLIR's crash reproducers keep their pipeline.
#pragma once

#include "server/text/Source.h"

#include <optional>

namespace irlens::pipeline {

constexpr std::string_view reproducerKey = "mlir_reproducer";

struct ReproducerResource {
  text::Span key;
  std::string pipeline;
};

/// In text order. The text need not parse.
std::vector<ReproducerResource> reproducerResources(const text::Source &source);
/// That of the first one in `extent`.
std::optional<std::string> reproducerPipeline(const text::Source &source, text::Span extent);

} // namespace irlens::pipeline
