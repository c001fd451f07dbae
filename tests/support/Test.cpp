#define DOCTEST_CONFIG_IMPLEMENT
#include "tests/support/Test.h"

#include <cstdlib>
#include <iostream>

namespace irlens::protocol {

std::ostream &operator<<(std::ostream &out, const Position &position) {
  return out << position.line << ':' << position.character;
}

std::ostream &operator<<(std::ostream &out, const Range &range) {
  return out << range.start << '-' << range.end;
}

} // namespace irlens::protocol

namespace irlens::test {

Outcome runIrlens(CommandLine arguments, const Launch &launch) {
  arguments.insert(arguments.begin(), irlensProgram());
  return run(arguments, launch);
}

Outcome runMlirOpt(CommandLine arguments, std::string text) {
  arguments.insert(arguments.begin(), llvmTool("mlir-opt"));
  return run(arguments, {.input = std::move(text)});
}

} // namespace irlens::test

/// Turns assertions on, here and in every program that the tests start, and fails if any did.
int main(int argc, char **argv) {
  const irlens::test::TempFolder folder;
  const irlens::test::Path failures = folder.write("assertions", "");
  setenv("IRLENS_ASSERTION_LOG", failures.c_str(), 1);
  // What is installed beside the tests must not answer for their made-up dialects.
  setenv("IRLENS_PYTHON", "none", 1);
  const int status = doctest::Context(argc, argv).run();
  const std::string failed = irlens::test::readFile(failures);
  std::cerr << failed;
  return status == 0 && failed.empty() ? 0 : 1;
}
