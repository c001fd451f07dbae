#pragma once

#include "protocol/Explain.h"
#include "protocol/ImportedLine.h"
#include "server/front/Files.h"

namespace irlens::explain {

/// What the arguments of `irlens explain` ask.
struct Question {
  std::string irPath;
  /// Without their document.
  protocol::ExplainParams params;
  /// The line is one of the MLIR that LLVM IR becomes.
  bool isAsMlir = false;
};

struct FileLine {
  std::string path;
  std::uint32_t line = 0;
  /// 0 for the whole line.
  std::uint32_t column = 0;
};

/// If `place` is a line of a source file and `ir` is not given, the IR is looked for under `roots`.
protocol::Expected<Question> makeQuestion(const FileLine &place, std::optional<std::string> ir,
                                          bool isSourceLine, const Roots &roots);

/// If the question is about a line of a file that is LLVM IR as text, what finds its line in MLIR.
std::optional<protocol::ImportedLineParams> asLineOfLlvmText(const Question &question,
                                                             const Roots &roots);

/// One argument is `FILE:LINE`, or `FILE:LINE:COLUMN` as reports print it. If that is a line of a
/// source file, the other is its IR, which by default is looked for beside it.
protocol::Expected<Question> readQuestion(std::vector<std::string> arguments, bool isSourceLine);

} // namespace irlens::explain
