#include "tests/support/Process.h"

#include "tests/support/Files.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>

namespace irlens::test {
namespace {

struct Pipe {
  Pipe() {
    std::array ends{-1, -1};
    std::ignore = pipe2(ends.data(), O_CLOEXEC);
    readEnd = {ends[0], "pipe"};
    writeEnd = {ends[1], "pipe"};
  }
  Descriptor readEnd;
  Descriptor writeEnd;
};

std::vector<char *> nullTerminated(std::vector<std::string> &strings) {
  std::vector<char *> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i)
    pointers[i] = strings[i].data();
  return pointers;
}

std::vector<std::string> environmentWith(const std::map<std::string, std::string> &overrides) {
  std::vector<std::string> entries;
  for (char **entry = environ; *entry; ++entry) {
    const std::string text = *entry;
    if (!overrides.contains(text.substr(0, text.find('='))))
      entries.push_back(text);
  }
  for (const auto &[name, value] : overrides)
    entries.emplace_back(name).append("=").append(value);
  return entries;
}

/// `standard` becomes the child's input, output and error.
pid_t spawn(CommandLine command, const Launch &launch, const std::array<int, 3> &standard) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number)
    posix_spawn_file_actions_adddup2(&actions, standard.at(number), number);
  if (!launch.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  // We ignore SIGPIPE, and a child that inherited this could hide a fault.
  sigset_t brokenPipe;
  sigemptyset(&brokenPipe);
  sigaddset(&brokenPipe, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &brokenPipe);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> environment = environmentWith(launch.environment);
  pid_t id = 0;
  const int failure =
      posix_spawnp(&id, command.at(0).c_str(), &actions, &attributes,
                   nullTerminated(command).data(), nullTerminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw std::system_error(failure, std::generic_category(), command[0]);
  return id;
}

/// The parent of every process on the machine that has not exited.
std::map<pid_t, pid_t> parents() {
  std::map<pid_t, pid_t> found;
  for (const auto &entry : std::filesystem::directory_iterator("/proc")) {
    std::string line; // pid (name) state parent ...
    if (std::isdigit(entry.path().filename().string()[0]) == 0 ||
        !std::getline(std::ifstream(entry.path() / "stat"), line))
      continue;
    const std::size_t state = line.rfind(')') + 2;
    if (line[state] != 'Z')
      found[std::stoi(line)] = std::stoi(line.substr(state + 1));
  }
  return found;
}

} // namespace

Process::Process(const CommandLine &command, const Launch &launch)
    : errorFile(memfd_create("stderr", MFD_CLOEXEC), "memfd_create") {
  fcntl(errorFile.get(), F_SETFL, O_APPEND);
  {
    Pipe input;
    Pipe output;
    id = spawn(command, launch, {input.readEnd.get(), output.writeEnd.get(), errorFile.get()});
    pipes = Stream(std::move(output.readEnd), std::move(input.writeEnd));
  }
  pipes.timeout = launch.timeout;
  pipes.write(launch.input);
}

Process::~Process() {
  pipes = {};
  for (const int signal : {SIGTERM, SIGKILL}) {
    if (status)
      return;
    kill(id, signal);
    waitFor(std::chrono::seconds(5));
  }
}

std::string Process::errors() const {
  return readFile("/proc/self/fd/" + std::to_string(errorFile.get()));
}

std::vector<pid_t> Process::descendants() const {
  const std::map<pid_t, pid_t> all = parents();
  std::vector<pid_t> family{id};
  for (std::size_t i = 0; i < family.size(); ++i)
    for (const auto &[child, parent] : all)
      if (parent == family[i])
        family.push_back(child);
  family.erase(family.begin());
  return family;
}

bool Process::waitFor(Clock::duration limit) {
  pollfd exited{.fd = static_cast<int>(syscall(SYS_pidfd_open, id, 0)), .events = POLLIN};
  const bool done = poll(&exited, 1, millisecondsUntil(Clock::now() + limit)) > 0;
  close(exited.fd);
  int raw = 0;
  if (done && waitpid(id, &raw, 0) == id)
    status = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
  return done;
}

int Process::wait() {
  if (!status)
    waitFor(pipes.timeout);
  if (!status)
    throw std::runtime_error("timed out waiting for a process to exit: " + errors());
  return *status;
}

Outcome run(const CommandLine &command, const Launch &launch) {
  Process process(command, launch);
  process.stream().closeOutput();
  Outcome outcome{.out = process.stream().readToEnd()};
  outcome.status = process.wait();
  outcome.err = process.errors();
  return outcome;
}

std::string outputOf(const CommandLine &command, const Launch &launch) {
  Outcome outcome = run(command, launch);
  if (outcome.status != 0)
    throw std::runtime_error(command[0] + " exited with " + std::to_string(outcome.status) + ":\n" +
                             outcome.err.substr(0, 4000));
  return std::move(outcome.out);
}

} // namespace irlens::test
