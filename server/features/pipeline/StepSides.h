#pragma once

#include "protocol/Pipeline.h"
#include "server/features/MethodCall.h"

namespace irlens::pipeline {

/// The front's part of `irlens/pipelineStep`. It makes the sides of a diff from the printed IR, so
/// that works with whichever compiler runs the passes.
void answerStep(MethodCall &call, const protocol::PipelineStepParams &params);

} // namespace irlens::pipeline
