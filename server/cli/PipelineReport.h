/// The parts of what `irlens pipeline` prints. `path` is the input's, and steps count from 1.
#pragma once

#include "protocol/Lowering.h"

#include <ostream>

namespace irlens {

/// Such as `changed` or `crashed`.
std::string_view verdictOf(const protocol::PipelineStep &step);

/// A row for each step, with its statistics.
void printSummary(std::ostream &out, const std::vector<protocol::PipelineStep> &steps);
/// With its notes.
void printDiagnostic(std::ostream &out, const std::string &path,
                     const protocol::Diagnostic &diagnostic);
/// Prints nothing if nothing is left.
void printLowering(std::ostream &out, const std::string &path,
                   const protocol::LoweringResult &lowering, bool listsAll = false);
/// The IR that a pass failed on: all of a short one, or else the function with the error.
void printFailingInput(std::ostream &out, const protocol::PassFailure &failure,
                       const std::vector<protocol::LineOrigin> &origins);
void printTrace(std::ostream &out, const std::string &path, const protocol::TraceOpResult &trace);

} // namespace irlens
