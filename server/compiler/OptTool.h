#pragma once

#include "server/compiler/Compiler.h"

namespace irlens::compiler {

/// A program that takes the flags of `mlir-opt`. Each job is a process.
class OptTool : public Compiler {
public:
  /// `program` is a path, or a name on PATH.
  OptTool(std::string program, std::chrono::milliseconds timeLimit)
      : program(std::move(program)), timeLimit(timeLimit) {}

  std::string name() const override;
  Output run(const Job &job) override;
  /// Runs in the sandbox, with flags that the caller has vetted. Of `job`, only the text and
  /// `proceed` count. With `joinsStreams`, the log is part of `ir`.
  Output runWithFlags(std::vector<std::string> flags, Job job, bool joinsStreams);
  /// Whether its `--help` lists a pass or a pipeline of this name.
  bool hasPass(std::string_view name);

private:
  Output execute(std::vector<std::string> flags, const Job &job, bool joinsStreams);

  std::string help;
  std::string program;
  std::chrono::milliseconds timeLimit;
};

/// The one that `configure` was given, or null. A worker in the sandbox cannot run it.
OptTool *configuredOptTool();

} // namespace irlens::compiler
