#pragma once

#include "server/log/Summaries.h"

namespace irlens::logs {

/// One run of a pass, with one dump or both.
struct LoggedStep {
  Index before = none;
  Index after = none;
  /// The symbol that it ran on.
  std::string target;
  bool isOnModule = false;
  /// The run of another pass, such as the inliner, that started it.
  Index within = none;
  bool hasFailed = false;
  std::vector<protocol::LogError> errors;

  Index firstDump() const { return before != none ? before : after; }
};

struct Steps {
  /// Pairs the dumps, and gives each error to the step that failed with it.
  explicit Steps(const Dumps &dumps);
  /// Sets `within`.
  void findInnerRuns(const Dumps &dumps, Summaries &summaries);

  /// In the order of their first dumps.
  std::vector<LoggedStep> all;
  /// For each dump.
  std::vector<Index> stepOf;
  std::vector<protocol::LogError> otherErrors;

private:
  void assignErrors(const Dumps &dumps);
  void findInlinerRuns(const Dumps &dumps, Summaries &summaries);
  void findCodeGenRuns(const Dumps &dumps);
};

} // namespace irlens::logs
