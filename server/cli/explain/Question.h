#pragma once

#include "protocol/Explain.h"

namespace irlens::explain {

/// What the arguments of `irlens explain` ask.
struct Question {
  std::string irPath;
  /// Without their document.
  protocol::ExplainParams params;
};

/// One argument is `FILE:LINE`, or `FILE:LINE:COLUMN` as reports print it. If that is a line of a
/// source file, the other is its IR, which by default is looked for beside it.
protocol::Expected<Question> readQuestion(std::vector<std::string> arguments, bool isSourceLine);

} // namespace irlens::explain
