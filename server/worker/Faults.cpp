#include "server/worker/Faults.h"

#include "llvm/Support/ErrorHandling.h"

#include <csignal>
#include <cstdlib>
#include <exception>
#include <string_view>
#include <sys/resource.h>
#include <unistd.h>
#include <vector>

namespace irlens {
namespace {

StatusPage *status = nullptr;

/// AddressSanitizer would try to clean up the stack first, and warn that it is the wrong one.
[[noreturn, gnu::no_sanitize("address")]] void die(std::string_view fault) {
  fault.copy(status->fault.data(), status->fault.size() - 1);
  _exit(EXIT_FAILURE);
}

constexpr std::array<std::pair<int, std::string_view>, 7> faults{{{SIGSEGV, "SIGSEGV"},
                                                                  {SIGBUS, "SIGBUS"},
                                                                  {SIGILL, "SIGILL"},
                                                                  {SIGFPE, "SIGFPE"},
                                                                  {SIGABRT, "SIGABRT"},
                                                                  {SIGTRAP, "SIGTRAP"},
                                                                  {SIGSYS, "SIGSYS"}}};

[[gnu::no_sanitize("address")]] void onSignal(int number, siginfo_t *info, void * /*context*/) {
  // A signal that another process sent says nothing about the input.
  const bool wasSent = info->si_code <= 0 && info->si_pid != getpid();
  for (const auto &[signal, name] : faults)
    if (signal == number)
      die(wasSent ? "" : name);
}

} // namespace

void prepareThreadForFaults() {
  thread_local std::vector<char> handlerStack;
  if (!handlerStack.empty())
    return;
  handlerStack.resize(1 << 16);
  const stack_t alternate{
      .ss_sp = handlerStack.data(), .ss_flags = 0, .ss_size = handlerStack.size()};
  sigaltstack(&alternate, nullptr);
}

void reportFaultsTo(StatusPage &page) {
  status = &page;
  prepareThreadForFaults();
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const auto &[signal, name] : faults)
    sigaction(signal, &action, nullptr);

  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) { die(reason); });
  std::set_terminate([] { die("an uncaught exception"); });
  std::atexit([] { die("it called exit"); });

  // Analyses recurse along call chains. Linux leaves this much room below the stack.
  constexpr rlim_t stackBytes = rlim_t{120} << 20;
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min(stackBytes, stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);
}

} // namespace irlens
