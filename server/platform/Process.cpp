#include "server/platform/Process.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <fstream>
#include <system_error>

namespace irlens::platform {

int processId() { return getpid(); }
int parentProcessId() { return getppid(); }
void killProcess(int pid) { kill(pid, SIGKILL); }

std::array<int, 2> stopSignals() { return {SIGTERM, SIGINT}; }

void ignoreWriteSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

std::chrono::nanoseconds processorTime(int pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0)
    clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool isSuspended(int pid) {
  std::string line; // pid (name) state ...
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), line);
  const std::size_t nameEnd = line.rfind(')');
  return nameEnd != std::string::npos && line.compare(nameEnd, 3, ") T") == 0;
}

void raiseDescriptorLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

std::size_t workersWithinLimits() {
  // A worker takes one descriptor of the front's, and has threads, which count as processes.
  constexpr rlim_t share = 4;
  rlimit descriptors{};
  rlimit processes{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  getrlimit(RLIMIT_NPROC, &processes);
  return std::max<rlim_t>(std::min(descriptors.rlim_cur, processes.rlim_cur) / share, 1);
}

std::string explainShortage(int error) {
  if (error == EAGAIN)
    return "too many processes and threads (see ulimit -u, and the cgroup's pids.max)";
  if (error == EMFILE)
    return "too many open files (see ulimit -n, the limit on descriptors)";
  return std::generic_category().message(error);
}

} // namespace irlens::platform
