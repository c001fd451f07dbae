#include "passes/common/Assert.h"
#include "tests/support/Test.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

TEST_CASE("assertions are on in tests, and a failure in any process reaches the log") {
  REQUIRE(irlens::assertionLog());
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGABRT, SIG_DFL);
    close(STDERR_FILENO);
    IRLENS_ASSERT(child != 0);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WIFSIGNALED(status));
  CHECK(irlens::test::contains(irlens::test::readFile(irlens::assertionLog()),
                               "assertion failed: child != 0"));
  // This one was meant, and must not fail the run.
  std::filesystem::resize_file(irlens::assertionLog(), 0);
}
