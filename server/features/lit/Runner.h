/// Runs the commands of a test, with the files that they write kept in memory.
#pragma once

#include "protocol/Lit.h"
#include "server/features/lit/Programs.h"

namespace irlens::lit {

/// Why a command failed.
struct Failure {
  LineSpan place;
  /// As in `TestResult::diagnostics`.
  std::string code;
  std::string message;
  /// Further places in the test.
  std::vector<std::pair<LineSpan, std::string>> notes;
};

/// One run of FileCheck.
struct Checked {
  std::vector<std::string> prefixes;
  std::string input;
  bool passed = false;
  /// The input is the IR that a compiler printed, with no report or diagnostics.
  bool isIr = false;
  /// The lines of the directives that matched.
  std::set<std::uint32_t> matched;
};

struct CommandResult {
  protocol::TestStatus status = protocol::TestStatus::passed;
  /// Why it is `notRun`.
  std::optional<std::string> reason;
  std::vector<Failure> failures;
  std::vector<Checked> checked;
  /// Every program of the command had its turn.
  bool isComplete = false;
  /// As in `Exit`.
  bool needsTool = false;
};

struct Runner {
  Snapshot &snapshot;
  std::optional<double> timeout;
  /// Runs the `*-opt` programs in place of the MLIR in irlens, unless it is null.
  compiler::OptTool *tool = nullptr;
  /// For each run of the compiler.
  std::vector<std::string> moreFlags;
  /// If false, FileCheck only takes its input.
  bool checks = true;

  /// A result for each command, also after one that fails.
  std::vector<CommandResult> run(const Lines &lines, const Script &script) const;
  /// What `%s` stands for.
  std::string testName() const;
};

} // namespace irlens::lit
