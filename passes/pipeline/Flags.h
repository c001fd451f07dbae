/// Passes as a command line gives them, turned into the text of a pipeline.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace irlens::passes::pipeline {

/// A flag of `mlir-opt` itself, without its dashes and value. Passes cannot be listed instead,
/// since the program may be one whose passes irlens lacks.
bool isDriverFlag(llvm::StringRef name);

/// The passes among the arguments of an `*-opt` program.
std::string pipelineOfFlags(llvm::ArrayRef<std::string> arguments);
/// What the `*-opt` programs at the start of a shell pipe do, one after the other.
std::string pipelineOfCommand(llvm::StringRef command);
/// Takes a pipeline, in quotes or not, or flags, or a whole command.
std::string pipelineOfPasted(llvm::StringRef text);
/// One after the other.
std::string joinPipelines(std::vector<std::string> pipelines);

} // namespace irlens::passes::pipeline
