#include "server/platform/Subprocess.h"

#include "server/platform/FileSystem.h"
#include "server/platform/Sandbox.h"
#include "server/platform/Socket.h"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace irlens::platform {

std::vector<char *> pointersTo(std::vector<std::string> &strings) {
  std::vector<char *> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string &string : strings)
    pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] static void execute(const Subprocess &process, std::vector<std::string> &command,
                                 std::array<int, 3> streams, bool sandboxed, pid_t parent) {
  const std::vector<char *> argv = pointersTo(command);
  for (int stream = 0; stream < 3; ++stream)
    dup2(streams[stream], stream);
  closefrom(3);
  // A group of its own, so that what a wrapper script starts can be ended with it.
  setpgid(0, 0);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  // LLVM would start a symbolizer after a crash, which takes seconds.
  setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
  for (const auto &[name, value] : process.environment)
    setenv(name.c_str(), value.c_str(), 1);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
      (!process.readable || limitReading(*process.readable)) &&
      (process.folder.empty() || chdir(process.folder.c_str()) == 0) &&
      (!sandboxed || enterSandbox(Sandbox::program)))
    execv(argv[0], argv.data());
  dprintf(STDERR_FILENO, "%s\n", std::strerror(errno));
  _exit(Subprocess::notStarted);
}

/// Does not reap the process, so that its group keeps its number.
static bool hasEnded(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/// Closes the pipe at its end.
static void readSome(Descriptor &pipe, std::string &text) {
  std::array<char, 65536> buffer;
  const ssize_t size = read(pipe.get(), buffer.data(), buffer.size());
  if (size > 0)
    text.append(buffer.data(), size);
  else if (size == 0 || errno != EINTR)
    pipe.close();
}

std::error_code Subprocess::start(std::vector<std::string> command,
                                  std::optional<std::string_view> input, bool sandboxed) {
  std::array<Descriptor, 2> writing;
  for (std::size_t stream = 0; stream < pipes.size(); ++stream) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      return lastError();
    pipes[stream] = Descriptor(ends[0]);
    writing[stream] = Descriptor(ends[1]);
  }
  const auto connect = [&]() -> ErrorOr<Descriptor> {
    auto ends = makeSocketPair();
    if (!ends)
      return ends.error();
    requests = std::move((*ends)[0]);
    return std::move((*ends)[1]);
  };
  const ErrorOr<Descriptor> file =
      input ? makeMemoryFile("input", *input, Inherited::no) : connect();
  if (!file)
    return file.error();
  const pid_t parent = getpid();
  pid = fork();
  if (pid == 0)
    execute(*this, command, {file->get(), writing[0].get(), writing[joinsStreams ? 0 : 1].get()},
            sandboxed, parent);
  return pid < 0 ? lastError() : std::error_code();
}

bool Subprocess::collect(std::chrono::milliseconds patience) {
  // Asked first, so that nothing is written between the last read and the end.
  const bool ended = hasEnded(pid);
  std::array<pollfd, 3> ready{{{pipes[0].get(), POLLIN, 0},
                               {pipes[1].get(), POLLIN, 0},
                               {unsent.empty() ? -1 : requests.get(), POLLOUT, 0}}};
  const int wait = pipes[0].isOpen() || pipes[1].isOpen() ? static_cast<int>(patience.count()) : 1;
  if (poll(ready.data(), ready.size(), ended ? 0 : wait) == 0 && ended)
    return false;
  if (ready[0].revents != 0)
    readSome(pipes[0], out);
  if (ready[1].revents != 0)
    readSome(pipes[1], err);
  if (ready[2].revents != 0) {
    const ssize_t size = send(requests.get(), unsent.data() + sentBytes, unsent.size() - sentBytes,
                              MSG_DONTWAIT | MSG_NOSIGNAL);
    sentBytes += std::max<ssize_t>(size, 0);
    if (sentBytes == unsent.size() || (size < 0 && errno != EAGAIN && errno != EINTR)) {
      unsent = {};
      sentBytes = 0;
    }
  }
  return true;
}

ErrorOr<Descriptor> forkServer(const std::function<void(int socket)> &serve) {
  auto ends = makeSocketPair();
  if (!ends)
    return ends.error();
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0)
    return child < 0 ? ErrorOr<Descriptor>(lastError()) : std::move((*ends)[0]);
  constexpr int socket = 3;
  dup2((*ends)[1].get(), socket);
  closefrom(socket + 1);
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent)
    serve(socket);
  _exit(0);
}

Subprocess::Exit Subprocess::stop() {
  if (pid <= 0)
    return {};
  kill(-pid, SIGKILL);
  kill(pid, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid, -1), &status, 0);
  return WIFSIGNALED(status) ? Exit{.signal = strsignal(WTERMSIG(status))}
                             : Exit{.status = WEXITSTATUS(status)};
}

} // namespace irlens::platform
