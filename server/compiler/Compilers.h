/// Which compiler answers for a text.
#pragma once

#include "server/compiler/Python.h"

namespace irlens::compiler {

struct Options {
  /// Each is a path or a name on PATH, or empty.
  std::string optTool;
  std::string python;
  /// The command line named `python`, which was not just found.
  bool isPythonNamed = false;
  /// For one job.
  std::chrono::milliseconds timeLimit{};
};

/// Like MLIR's passes, the compilers belong to the process. Call before the zygote forks. Nothing
/// is started until a worker has a job.
void configure(const Options &options);
bool isConfigured();
/// A named compiler is the authority for upstream dialects too.
bool isNamed();

struct Chosen {
  /// Null if there is none for the text.
  Compiler *compiler = nullptr;
  /// Then, what the user should hear of.
  std::string failure;
};
/// For a text that uses the `unknown` dialects, which irlens lacks, and the `known` ones.
Chosen choose(const Dialects &unknown, const Dialects &known, const std::function<bool()> &proceed);

/// Call before this process enters the sandbox, from which it can start no program. With `stays`,
/// jobs go through a process that is started now, and otherwise there is no compiler from here on.
void prepareForSandbox(bool stays);

} // namespace irlens::compiler
