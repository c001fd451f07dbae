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

private:
  std::string program;
  std::chrono::milliseconds timeLimit;
};

} // namespace irlens::compiler
