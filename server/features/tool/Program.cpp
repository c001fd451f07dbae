#include "server/features/tool/Program.h"

#include "server/worker/Memory.h"
#include "server/worker/Sandbox.h"
#include "server/worker/System.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace irlens::tool {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t memoryLimitBytes = std::uint64_t{4} << 30;
constexpr std::size_t outputLimitBytes = std::size_t{512} << 20;
constexpr int notStarted = 127;

/// Closes its descriptor.
struct File {
  File() = default;
  File(const File &) = delete;
  File &operator=(const File &) = delete;
  ~File() { reset(); }
  void reset(int other = -1) {
    if (number >= 0)
      close(number);
    number = other;
  }
  int number = -1;
};

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{-1, -1};
    good = pipe2(ends.data(), O_CLOEXEC) == 0;
    reading.reset(ends[0]);
    writing.reset(ends[1]);
  }
  /// Waits if there is nothing to read.
  void readInto(std::string &text) {
    std::array<char, 65536> buffer;
    const ssize_t size = read(reading.number, buffer.data(), buffer.size());
    if (size > 0)
      text.append(buffer.data(), size);
    else if (size == 0 || errno != EINTR)
      reading.reset();
  }
  File reading;
  File writing;
  bool good = false;
};

bool fill(File &file, std::string_view bytes) {
  file.reset(memfd_create("input", MFD_CLOEXEC));
  while (!bytes.empty()) {
    const ssize_t written = write(file.number, bytes.data(), bytes.size());
    if (written < 0)
      return false;
    bytes.remove_prefix(written);
  }
  return lseek(file.number, 0, SEEK_SET) == 0;
}

[[noreturn]] void becomeProgram(const std::string &path, const Invocation &invocation,
                                std::array<int, 3> streams, pid_t parent) {
  std::vector<char *> argv{const_cast<char *>(path.c_str())};
  for (const std::string &argument : invocation.arguments)
    argv.push_back(const_cast<char *>(argument.c_str()));
  argv.push_back(nullptr);
  for (int stream = 0; stream < 3; ++stream)
    dup2(streams[stream], stream);
  closefrom(3);
  // A group of its own, so that what a wrapper script starts can be ended with it.
  setpgid(0, 0);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  // LLVM would start a symbolizer after a crash, which takes seconds.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
      (!invocation.sandboxed || enterSandbox(Sandbox::program)))
    execv(path.c_str(), argv.data());
  dprintf(STDERR_FILENO, "%s\n", std::strerror(errno));
  _exit(notStarted);
}

/// Leaves it to be reaped, so that its group keeps its number.
bool hasEnded(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/// Reads until the program ends or must be ended. False if the request was cancelled.
bool watch(const Program &program, const Invocation &invocation, pid_t pid, Pipe &out, Pipe &err,
           Output &output) {
  constexpr std::chrono::milliseconds tick{20};
  Clock::time_point deadline = Clock::now() + program.timeLimit;
  for (Clock::time_point nextCheck = Clock::now() + tick;;) {
    // Asked first, so that nothing is written between the last read and the end.
    const bool ended = hasEnded(pid);
    std::array<pollfd, 2> pipes{{{out.reading.number, POLLIN, 0}, {err.reading.number, POLLIN, 0}}};
    const bool closed = out.reading.number < 0 && err.reading.number < 0;
    if (poll(pipes.data(), pipes.size(), ended ? 0 : closed ? 1 : tick.count()) == 0 && ended)
      return true;
    if (pipes[0].revents != 0)
      out.readInto(output.out);
    if (pipes[1].revents != 0)
      err.readInto(output.err);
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
    if (privateMemory(pid) > memoryLimitBytes ||
        output.out.size() + output.err.size() > outputLimitBytes) {
      output.end = Output::End::memory;
      output.message = "was stopped past 4 GiB of memory or 512 MiB of output";
      return true;
    }
  }
}

} // namespace

protocol::Expected<Output> run(const Program &program, const Invocation &invocation) {
  const std::string name = "the --opt-tool '" + program.path + "' ";
  const auto cannotStart = [&](const std::string &why) {
    return protocol::Error{protocol::ErrorCode::requestFailed, name + "cannot be run: " + why};
  };
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(program.path);
  if (!path || !llvm::sys::fs::can_execute(*path))
    return cannotStart("there is no such executable file");

  File input;
  Pipe out;
  Pipe err;
  const pid_t parent = getpid();
  const pid_t pid = out.good && err.good && fill(input, invocation.input) ? fork() : -1;
  if (pid < 0)
    return cannotStart(explainShortage(errno));
  if (pid == 0)
    becomeProgram(*path, invocation, {input.number, out.writing.number, err.writing.number},
                  parent);
  out.writing.reset();
  err.writing.reset();

  Output output;
  const bool wanted = watch(program, invocation, pid, out, err, output);
  kill(-pid, SIGKILL);
  kill(pid, SIGKILL);
  int status = 0;
  waitpid(pid, &status, 0);
  if (!wanted)
    return protocol::Error{protocol::ErrorCode::requestCancelled, "cancelled"};
  const std::string firstLine = llvm::StringRef(output.err).trim().split('\n').first.str();
  if (output.end == Output::End::succeeded && WIFSIGNALED(status)) {
    output.end = Output::End::crashed;
    output.message = "crashed (" + std::string(strsignal(WTERMSIG(status))) + ")";
  } else if (output.end == Output::End::succeeded && WEXITSTATUS(status) != 0) {
    if (WEXITSTATUS(status) == notStarted)
      return cannotStart(firstLine);
    output.end = Output::End::failed;
    output.message = "exited with status " + std::to_string(WEXITSTATUS(status)) +
                     (firstLine.empty() ? "" : ": " + firstLine);
  }
  output.message.insert(0, name);
  return output;
}

} // namespace irlens::tool
