#include "server/platform/Sandbox.h"

#include "server/platform/Descriptor.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <initializer_list>
#include <memory>

namespace irlens::platform {
namespace {

class Filter {
public:
  void allow(std::initializer_list<int> calls) {
    for (const int call : calls)
      add(SCMP_ACT_ALLOW, call, {});
  }
  /// Allows the call if its argument, under `mask`, is `value`.
  void allowIf(int call, unsigned argument, scmp_datum_t mask, scmp_datum_t value) {
    add(SCMP_ACT_ALLOW, call, {{argument, SCMP_CMP_MASKED_EQ, mask, value}});
  }
  void pretendMissing(int call) { add(SCMP_ACT_ERRNO(ENOSYS), call, {}); }
  bool load() {
    return good && seccomp_attr_set(context.get(), SCMP_FLTATR_CTL_TSYNC, 1) == 0 &&
           seccomp_load(context.get()) == 0;
  }

private:
  void add(std::uint32_t action, int call, std::initializer_list<scmp_arg_cmp> conditions) {
    good = good && seccomp_rule_add_array(context.get(), action, call, conditions.size(),
                                          conditions.begin()) == 0;
  }

  std::unique_ptr<void, void (*)(void *)> context{seccomp_init(SCMP_ACT_ERRNO(EPERM)),
                                                  seccomp_release};
  bool good = context != nullptr;
};

constexpr scmp_datum_t wholeInt = 0xffffffff;

void allowComputing(Filter &filter) {
  filter.allow({SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(munmap), SCMP_SYS(mremap),
                SCMP_SYS(mprotect), SCMP_SYS(madvise), SCMP_SYS(futex), SCMP_SYS(getrandom),
                SCMP_SYS(sched_yield), SCMP_SYS(sched_getaffinity), SCMP_SYS(sysinfo)});
  filter.allow({SCMP_SYS(clock_gettime), SCMP_SYS(clock_nanosleep), SCMP_SYS(gettimeofday),
                SCMP_SYS(getrusage), SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(getppid)});
  filter.allow({SCMP_SYS(rt_sigaction), SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn),
                SCMP_SYS(sigaltstack), SCMP_SYS(restart_syscall), SCMP_SYS(exit),
                SCMP_SYS(exit_group)});
  // `abort` signals the process itself.
  filter.allowIf(SCMP_SYS(tgkill), 0, wholeInt, getpid());
}

void allowThreads(Filter &filter) {
  filter.allow({SCMP_SYS(set_robust_list), SCMP_SYS(rseq)});
  // A filter cannot see the flags of `clone3`. Without it, the C library uses `clone`.
  filter.pretendMissing(SCMP_SYS(clone3));
  filter.allowIf(SCMP_SYS(clone), 0, CLONE_THREAD, CLONE_THREAD);
}

void allowOpenDescriptors(Filter &filter) {
  filter.allow({SCMP_SYS(read), SCMP_SYS(readv), SCMP_SYS(pread64), SCMP_SYS(write),
                SCMP_SYS(writev), SCMP_SYS(lseek), SCMP_SYS(close), SCMP_SYS(fstat),
                SCMP_SYS(recvfrom), SCMP_SYS(recvmsg), SCMP_SYS(sendto), SCMP_SYS(sendmsg),
                SCMP_SYS(poll), SCMP_SYS(ppoll), SCMP_SYS(dup), SCMP_SYS(dup2), SCMP_SYS(dup3),
                SCMP_SYS(memfd_create)});
}

void allowRunningAProgram(Filter &filter) {
  filter.allow({SCMP_SYS(execve), SCMP_SYS(arch_prctl), SCMP_SYS(set_tid_address), SCMP_SYS(uname),
                SCMP_SYS(getuid), SCMP_SYS(geteuid), SCMP_SYS(getgid), SCMP_SYS(getegid),
                SCMP_SYS(getpgrp)});
  filter.allow({SCMP_SYS(access), SCMP_SYS(faccessat), SCMP_SYS(faccessat2), SCMP_SYS(stat),
                SCMP_SYS(newfstatat), SCMP_SYS(statx), SCMP_SYS(readlink), SCMP_SYS(readlinkat),
                SCMP_SYS(getcwd), SCMP_SYS(getdents64), SCMP_SYS(fcntl)});
  filter.allowIf(SCMP_SYS(openat), 2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY);
  // Python marks each file that it opens as closed on `exec`.
  filter.allowIf(SCMP_SYS(ioctl), 1, wholeInt, FIOCLEX);
  // Reading limits, not setting them.
  filter.allowIf(SCMP_SYS(prlimit64), 2, ~scmp_datum_t{0}, 0);
}

bool allowReading(const Descriptor &rules, const std::string &path, std::uint64_t rights) {
  const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
  const landlock_path_beneath_attr rule{rights, place.get()};
  return place.isOpen() &&
         syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

} // namespace

bool canLimitReading() {
  return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

bool limitReading(const Readable &readable) {
  landlock_ruleset_attr handled{};
  handled.handled_access_fs = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
  const Descriptor rules(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  // The kernel refuses a folder's rights for a file.
  for (const std::string &path : readable.whole)
    if (!allowReading(rules, path, handled.handled_access_fs))
      allowReading(rules, path, LANDLOCK_ACCESS_FS_READ_FILE);
  for (const std::string &path : readable.listed)
    allowReading(rules, path, LANDLOCK_ACCESS_FS_READ_DIR);
  return rules.isOpen() && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, rules.get(), 0) == 0;
}

bool enterSandbox(Sandbox kind) {
  Filter filter;
  allowComputing(filter);
  allowThreads(filter);
  allowOpenDescriptors(filter);
  if (kind == Sandbox::program)
    allowRunningAProgram(filter);
  return filter.load();
}

} // namespace irlens::platform
