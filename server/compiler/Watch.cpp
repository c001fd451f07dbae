#include "server/compiler/Watch.h"

#include "server/log/Decoration.h"
#include "server/platform/Memory.h"

#include "llvm/ADT/StringRef.h"

#include <utility>

namespace irlens::compiler {

bool watch(platform::Subprocess &process, std::chrono::milliseconds timeLimit,
           const std::function<bool()> &proceed, const std::function<bool()> &isDone,
           const std::string &subject, Output &output) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds tick{20};
  constexpr std::uint64_t memoryLimitBytes = std::uint64_t{4} << 30;
  constexpr std::size_t outputLimitBytes = std::size_t{512} << 20;
  const auto stop = [&](Output::End end, const std::string &why) {
    output.end = end;
    output.failure = subject + " " + why;
    return false;
  };
  Clock::time_point deadline = Clock::now() + timeLimit;
  for (Clock::time_point nextCheck = Clock::now() + tick; process.collect(tick);) {
    if (isDone && isDone())
      break;
    if (Clock::now() < nextCheck)
      continue;
    // Other requests may be served meanwhile, with the program waiting on a full pipe.
    const Clock::time_point paused = Clock::now();
    if (proceed && !proceed())
      return stop(Output::End::cancelled, "was cancelled");
    deadline += Clock::now() - paused;
    nextCheck = Clock::now() + tick;
    if (Clock::now() > deadline)
      return stop(Output::End::deadline, "did not finish within " +
                                             std::to_string(timeLimit.count()) +
                                             " ms (see --opt-tool-timeout)");
    if (platform::privateMemory(process.pid) > memoryLimitBytes ||
        process.out.size() + process.err.size() > outputLimitBytes)
      return stop(Output::End::memory, "was stopped past 4 GiB of memory or 512 MiB of output");
  }
  return true;
}

void conclude(platform::Subprocess &process, const std::string &subject, Output &output) {
  const platform::Subprocess::Exit ended = process.stop();
  output.log = std::exchange(process.err, {});
  logs::stripColours(output.log);
  output.messages = messagesIn(output.log);
  output.status = ended.status;
  if (!output.succeeded())
    return;
  const std::string firstLine = llvm::StringRef(output.log).trim().split('\n').first.str();
  if (!ended.signal.empty()) {
    output.end = Output::End::crashed;
    output.failure = subject + " crashed (" + ended.signal + ")";
  } else if (ended.status == platform::Subprocess::notStarted) {
    output = unusable(subject, firstLine);
  } else if (ended.status != 0) {
    output.end = Output::End::failed;
    output.failure = subject + " exited with status " + std::to_string(ended.status) +
                     (firstLine.empty() ? "" : ": " + firstLine);
  }
}

Output unusable(const std::string &subject, const std::string &why) {
  return {.end = Output::End::unusable, .failure = subject + " cannot be run: " + why};
}

} // namespace irlens::compiler
