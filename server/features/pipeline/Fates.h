#pragma once

#include "passes/pipeline/Trace.h"
#include "protocol/Pipeline.h"

namespace irlens::pipeline {

inline std::optional<protocol::OpFate> onTheWire(passes::pipeline::Fate fate) {
  switch (fate) {
  case passes::pipeline::Fate::moved:
    return protocol::OpFate::moved;
  case passes::pipeline::Fate::modified:
    return protocol::OpFate::modified;
  case passes::pipeline::Fate::copied:
    return protocol::OpFate::copied;
  case passes::pipeline::Fate::replaced:
    return protocol::OpFate::replaced;
  case passes::pipeline::Fate::merged:
    return protocol::OpFate::merged;
  case passes::pipeline::Fate::removed:
    return protocol::OpFate::removed;
  case passes::pipeline::Fate::untouched:
    break;
  }
  return std::nullopt;
}

} // namespace irlens::pipeline
