/// The programs that a RUN line may name: the compiler, and FileCheck.
#pragma once

#include "server/features/lit/Directives.h"

#include <functional>
#include <set>

namespace irlens {
class Snapshot;
namespace compiler {
class OptTool;
} // namespace compiler
} // namespace irlens

namespace irlens::lit {

/// How a program ended.
struct Exit {
  enum class Kind : std::uint8_t { succeeded, failed, crashed, notRun };
  Kind kind = Kind::succeeded;
  std::string out;
  std::string err;
  /// For the last two kinds.
  std::string reason;
  /// It lacked a pass or a dialect, which the user's tool may have.
  bool needsTool = false;

  static Exit notRun(std::string reason) { return {Kind::notRun, {}, {}, std::move(reason)}; }
};

/// A run of an `*-opt` program.
struct OptJob {
  std::string program;
  /// Each has its value after a `=`. None names a file.
  std::vector<std::string> flags;
  std::string input;
  /// What locations call the input.
  std::string inputName;
  /// As with `-o`: the IR is the result's `file`, and no part of standard output.
  std::string *file = nullptr;
  /// As with `2>&1`.
  bool errorsToOutput = false;
};

/// A flag of `mlir-opt`'s own that reads and writes no file, and loads no code.
bool isHarmlessDriverFlag(llvm::StringRef name);

/// Runs the job with the MLIR in irlens. In a worker in the sandbox.
Exit runOpt(Snapshot &snapshot, const OptJob &job, std::optional<double> timeout);
/// Runs the job with the user's tool. In a worker outside the sandbox.
Exit runTool(Snapshot &snapshot, const OptJob &job, compiler::OptTool &tool);
/// Whether a program failed for want of a dialect or a pass.
bool lacksSomething(const Exit &exit);
/// Whether a failure is the sandbox's doing.
bool wasConfined(const Exit &exit);
constexpr const char *confinedReason =
    "a pass needs a file or a program, which passes may not use here";

/// Its messages call the two texts `testName` and `<stdin>`. Adds the lines of the directives that
/// matched, from 0, to `matched`.
Exit runFileCheck(Snapshot &snapshot, const CheckOptions &options, const std::string &test,
                  const std::string &testName, const std::string &input,
                  std::set<std::uint32_t> &matched);

/// Whether each chunk of a program's output is IR, and not a report.
bool isOnlyIr(llvm::StringRef printed);

} // namespace irlens::lit
