#include "server/platform/Faults.h"

#include <array>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <string_view>
#include <sys/resource.h>
#include <unistd.h>
#include <vector>

namespace irlens::platform {
namespace {

std::span<char> faultReport;

constexpr std::array<std::pair<int, std::string_view>, 7> faults{{{SIGSEGV, "SIGSEGV"},
                                                                  {SIGBUS, "SIGBUS"},
                                                                  {SIGILL, "SIGILL"},
                                                                  {SIGFPE, "SIGFPE"},
                                                                  {SIGABRT, "SIGABRT"},
                                                                  {SIGTRAP, "SIGTRAP"},
                                                                  {SIGSYS, "SIGSYS"}}};

[[gnu::no_sanitize_address]] void onSignal(int number, siginfo_t *info, void * /*context*/) {
  // A signal that another process sent says nothing about the input.
  const bool wasSent = info->si_code <= 0 && info->si_pid != getpid();
  for (const auto &[signal, name] : faults)
    if (signal == number)
      die(wasSent ? "" : name);
}

} // namespace

/// AddressSanitizer would try to clean up the stack first, and warn that it is the wrong one.
[[gnu::no_sanitize_address]] void die(std::string_view fault) {
  fault.copy(faultReport.data(), faultReport.size() - 1);
  _exit(EXIT_FAILURE);
}

void prepareThreadForFaults() {
  thread_local std::vector<char> handlerStack;
  if (!handlerStack.empty())
    return;
  handlerStack.resize(1 << 16);
  const stack_t alternate{
      .ss_sp = handlerStack.data(), .ss_flags = 0, .ss_size = handlerStack.size()};
  sigaltstack(&alternate, nullptr);
}

void reportFaultsTo(std::span<char> report) {
  faultReport = report;
  prepareThreadForFaults();
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const auto &[signal, name] : faults)
    sigaction(signal, &action, nullptr);

  std::set_terminate([] { die("an uncaught exception"); });
  std::atexit([] { die("it called exit"); });

  // Analyses recurse along call chains. Linux leaves this much room below the stack.
  constexpr rlim_t stackBytes = rlim_t{120} << 20;
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min(stackBytes, stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);
}

} // namespace irlens::platform
