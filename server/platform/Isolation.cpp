#include "server/platform/Isolation.h"

#include "server/platform/Descriptor.h"
#include "server/platform/Memory.h"
#include "server/platform/Process.h"
#include "server/platform/Sandbox.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irlens::platform {
namespace {

constexpr int outputDescriptor = 3;

[[noreturn]] void finish(std::string_view output) {
  while (!output.empty()) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(write(outputDescriptor, output.data(), output.size()));
    if (written <= 0)
      _exit(EXIT_FAILURE);
    output.remove_prefix(written);
  }
  _exit(EXIT_SUCCESS);
}

[[noreturn]] void runChild(const std::function<void(const Finish &)> &work, int output,
                           pid_t parent) {
  // The parent's handlers would report this process's end as the parent's.
  for (int signal = 1; signal < NSIG; ++signal)
    std::signal(signal, SIG_DFL);
  dup2(output, outputDescriptor);
  closefrom(outputDescriptor + 1);
  const int nowhere = open("/dev/null", O_RDWR);
  for (int stream = 0; stream < outputDescriptor; ++stream)
    dup2(nowhere, stream);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  // The parent's destructors would wait for threads that are not here.
  std::atexit([] { _exit(EXIT_FAILURE); });
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && enterSandbox(Sandbox::worker))
    work(finish);
  _exit(EXIT_FAILURE);
}

/// Gives the limit that the child passed, if any.
std::string collect(pid_t child, int pipe, IsolationLimits limits, std::string &output) {
  constexpr int pollMilliseconds = 20;
  // For a child that waits without running.
  const auto deadline = std::chrono::steady_clock::now() + 15 * limits.processorTime;
  const std::uint64_t maxMemory = privateMemory(getpid()) + limits.memoryBytes;
  std::array<char, 65536> buffer;
  while (true) {
    if (processorTime(child) > limits.processorTime || std::chrono::steady_clock::now() > deadline)
      return "ran out of time";
    if (privateMemory(child) > maxMemory)
      return "ran out of memory";
    pollfd ready{pipe, POLLIN, 0};
    if (poll(&ready, 1, pollMilliseconds) <= 0)
      continue;
    const ssize_t size = TEMP_FAILURE_RETRY(read(pipe, buffer.data(), buffer.size()));
    if (size <= 0)
      return {};
    output.append(buffer.data(), size);
  }
}

} // namespace

Isolated runIsolated(const std::function<void(const Finish &)> &work, IsolationLimits limits) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    return {.failure = "could not start: " + explainShortage(errno)};
  const Descriptor reading(ends[0]);
  Descriptor writing(ends[1]);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0)
    return {.failure = "could not start: " + explainShortage(errno)};
  if (child == 0)
    runChild(work, writing.get(), parent);
  writing.close();

  Isolated result;
  result.failure = collect(child, reading.get(), limits, result.output);
  if (!result.failure.empty())
    kill(child, SIGKILL);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (result.failure.empty() && status != 0)
    result.failure = "crashed";
  return result;
}

} // namespace irlens::platform
