#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "tests/support/Test.h"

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
