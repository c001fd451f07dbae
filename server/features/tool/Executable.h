/// Runs the `--opt-tool`, from a worker in `Lane::tool`.
#pragma once

#include "protocol/Error.h"

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace irlens::tool {

/// From the command line, never from a client.
struct Executable {
  /// A path, or a name on PATH.
  std::string path;
  std::chrono::milliseconds timeLimit;
};

struct Invocation {
  std::vector<std::string> arguments;
  std::string_view input;
  /// For arguments that come from a client.
  bool sandboxed = false;
  /// Asked now and then. The program is ended when it returns false.
  std::function<bool()> proceed;
};

struct Output {
  enum class End : std::uint8_t { succeeded, failed, crashed, deadline, memory };
  End end = End::succeeded;
  std::string out;
  std::string err;
  /// Unless it succeeded: a sentence that names the program.
  std::string message;
};

/// Fails if the program cannot be started, or if the request is cancelled.
protocol::Expected<Output> run(const Executable &program, const Invocation &invocation);

} // namespace irlens::tool
