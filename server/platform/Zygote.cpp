#include "server/platform/Zygote.h"

#include "server/platform/Subprocess.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <poll.h>
#include <spawn.h>
#include <string>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace irlens::platform {
namespace {

/// Set for a copy of the program that is to become the zygote when it gets that far.
constexpr std::string_view reviveVariable = "IRLENS_BECOME_ZYGOTE";
/// Where a zygote has its socket.
constexpr int controlDescriptor = 3;

/// A message of one byte that carries a worker's socket and status page.
class DescriptorMessage {
public:
  using Descriptors = std::array<int, 2>;

  bool send(int control, Descriptors descriptors) {
    cmsghdr *rights = CMSG_FIRSTHDR(&message);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof(descriptors));
    std::memcpy(CMSG_DATA(rights), descriptors.data(), sizeof(descriptors));
    return TEMP_FAILURE_RETRY(sendmsg(control, &message, MSG_NOSIGNAL)) > 0;
  }

  bool receive(int control, Descriptors &descriptors) {
    if (TEMP_FAILURE_RETRY(recvmsg(control, &message, MSG_CMSG_CLOEXEC)) <= 0 ||
        message.msg_controllen < CMSG_LEN(sizeof(descriptors)))
      return false;
    std::memcpy(descriptors.data(), CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(descriptors));
    return true;
  }

private:
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> space{};
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = space.data(),
                 .msg_controllen = space.size()};
};

void dieWithParent(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(EXIT_SUCCESS);
}

void setDisposition(sighandler_t handler) {
  // Ignoring SIGCHLD reaps the workers. SIGINT and SIGTERM reach a whole process group, and only
  // the front decides when the work is over.
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM})
    std::signal(signal, handler);
}

[[noreturn]] void runZygote(const Zygote::WorkerMain &runWorker) {
  close_range(controlDescriptor + 1, ~0U, 0);
  // Passes print, and the front's stdout carries the protocol.
  const int nowhere = open("/dev/null", O_RDWR);
  dup2(nowhere, STDIN_FILENO);
  dup2(nowhere, STDOUT_FILENO);
  if (nowhere > controlDescriptor)
    close(nowhere);
  setDisposition(SIG_IGN);

  const pid_t self = getpid();
  for (DescriptorMessage::Descriptors given{};
       DescriptorMessage().receive(controlDescriptor, given);) {
    const pid_t worker = fork();
    const int answer = worker < 0 ? -errno : worker;
    if (worker == 0) {
      dieWithParent(self);
      close(controlDescriptor);
      setDisposition(SIG_DFL);
      runWorker(given[0], given[1]);
    }
    close(given[0]);
    close(given[1]);
    send(controlDescriptor, &answer, sizeof(answer), MSG_NOSIGNAL);
  }
  _exit(EXIT_SUCCESS);
}

std::array<int, 2> controlPair() {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  return ends;
}

std::vector<std::string> readStrings(const char *path) {
  std::vector<std::string> strings;
  std::ifstream file(path);
  for (std::string string; std::getline(file, string, '\0');)
    strings.push_back(string);
  return strings;
}

} // namespace

Zygote::Zygote(const WorkerMain &runWorker) {
  if (const char *parent = std::getenv(std::string(reviveVariable).c_str())) {
    dieWithParent(static_cast<pid_t>(std::strtol(parent, nullptr, 10)));
    unsetenv(std::string(reviveVariable).c_str());
    runZygote(runWorker);
  }
  const auto [mine, theirs] = controlPair();
  const pid_t self = getpid();
  control = mine;
  // After a failure here, the first worker that is needed brings another try.
  pid = mine < 0 ? -1 : ::fork();
  if (pid == 0) {
    dieWithParent(self);
    dup2(theirs, controlDescriptor);
    runZygote(runWorker);
  }
  close(theirs);
}

Zygote::~Zygote() { stop(); }

void Zygote::stop() const {
  close(std::exchange(control, -1));
  if (pid > 0 && kill(pid, SIGKILL) == 0)
    waitpid(pid, nullptr, 0);
  pid = -1;
}

/// By now the front has threads and secrets, so it starts the program anew rather than forking.
int Zygote::revive() const {
  stop();
  errno = 0;
  std::vector<std::string> arguments = readStrings("/proc/self/cmdline");
  std::vector<std::string> environment = readStrings("/proc/self/environ");
  if (arguments.empty())
    return errno != 0 ? errno : EIO;
  environment.push_back(std::string(reviveVariable) + "=" + std::to_string(getpid()));
  const auto [mine, theirs] = controlPair();
  if (mine < 0)
    return errno;
  control = mine;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs, controlDescriptor);
  const int error = posix_spawn(&pid, "/proc/self/exe", &actions, nullptr,
                                pointersTo(arguments).data(), pointersTo(environment).data());
  if (error != 0)
    pid = -1;
  posix_spawn_file_actions_destroy(&actions);
  close(theirs);
  return error;
}

int Zygote::ask(int socket, int statusPage, std::chrono::seconds patience) const {
  constexpr std::chrono::milliseconds slice{20};
  if (pid < 0 || !DescriptorMessage().send(control, {socket, statusPage}))
    return 0;
  pollfd answered{.fd = control, .events = POLLIN};
  for (auto slices = patience / slice; poll(&answered, 1, slice.count()) <= 0; --slices) {
    if (slices == 0)
      return 0;
    // Someone may have suspended it. Replacing it would end its workers too.
    kill(pid, SIGCONT);
  }
  int answer = 0;
  return recv(control, &answer, sizeof(answer), MSG_DONTWAIT) == sizeof(answer) ? answer : 0;
}

int Zygote::fork(int socket, int statusPage) const {
  constexpr std::chrono::seconds forkTime{5};
  constexpr std::chrono::seconds loadTime{30};
  if (const int answer = ask(socket, statusPage, forkTime))
    return answer;
  if (const int error = revive())
    return -error;
  if (const int answer = ask(socket, statusPage, loadTime))
    return answer;
  // A late answer would be mistaken for the answer to the next request.
  stop();
  return -ESRCH;
}

} // namespace irlens::platform
