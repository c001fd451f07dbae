#include "server/features/tool/Executable.h"

#include "server/platform/Memory.h"
#include "server/platform/Process.h"
#include "server/platform/Subprocess.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace irlens::tool {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t memoryLimitBytes = std::uint64_t{4} << 30;
constexpr std::size_t outputLimitBytes = std::size_t{512} << 20;

/// Reads until the program ends or must be ended. False if the request was cancelled.
bool watch(const Executable &program, const Invocation &invocation, platform::Subprocess &process,
           Output &output) {
  constexpr std::chrono::milliseconds tick{20};
  Clock::time_point deadline = Clock::now() + program.timeLimit;
  for (Clock::time_point nextCheck = Clock::now() + tick; process.collect(tick);) {
    if (Clock::now() < nextCheck)
      continue;
    // Other requests may be served meanwhile, with the program waiting on a full pipe.
    const Clock::time_point paused = Clock::now();
    if (!invocation.proceed())
      return false;
    deadline += Clock::now() - paused;
    nextCheck = Clock::now() + tick;
    if (Clock::now() > deadline) {
      output.end = Output::End::deadline;
      output.message = "did not finish within " + std::to_string(program.timeLimit.count()) +
                       " ms (see --opt-tool-timeout)";
      return true;
    }
    if (platform::privateMemory(process.pid) > memoryLimitBytes ||
        process.out.size() + process.err.size() > outputLimitBytes) {
      output.end = Output::End::memory;
      output.message = "was stopped past 4 GiB of memory or 512 MiB of output";
      return true;
    }
  }
  return true;
}

} // namespace

protocol::Expected<Output> run(const Executable &program, const Invocation &invocation) {
  const std::string name = "the --opt-tool '" + program.path + "' ";
  const auto cannotStart = [&](const std::string &why) {
    return protocol::Error{protocol::ErrorCode::requestFailed, name + "cannot be run: " + why};
  };
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program.path);
  if (!path || !llvm::sys::fs::can_execute(*path))
    return cannotStart("there is no such executable file");

  std::vector<std::string> command = invocation.arguments;
  command.insert(command.begin(), *path);
  platform::Subprocess process;
  if (const std::error_code error =
          process.start(std::move(command), invocation.input, invocation.sandboxed))
    return cannotStart(platform::explainShortage(error.value()));

  Output output;
  const bool wanted = watch(program, invocation, process, output);
  const platform::Subprocess::Exit ended = process.stop();
  output.out = std::move(process.out);
  output.err = std::move(process.err);
  if (!wanted)
    return protocol::Error{protocol::ErrorCode::requestCancelled, "cancelled"};
  const std::string firstLine = llvm::StringRef(output.err).trim().split('\n').first.str();
  if (output.end == Output::End::succeeded && !ended.signal.empty()) {
    output.end = Output::End::crashed;
    output.message = "crashed (" + ended.signal + ")";
  } else if (output.end == Output::End::succeeded && ended.status != 0) {
    if (ended.status == platform::Subprocess::notStarted)
      return cannotStart(firstLine);
    output.end = Output::End::failed;
    output.message = "exited with status " + std::to_string(ended.status) +
                     (firstLine.empty() ? "" : ": " + firstLine);
  }
  output.message.insert(0, name);
  return output;
}

} // namespace irlens::tool
