/// The arguments of the tools of `irlens mcp`. They are the methods' params as a person would give
/// them: a path for a document, a name for a range, and lines that count from 1.
#pragma once

#include "protocol/Findings.h"
#include "protocol/Inlining.h"

namespace irlens::protocol {

struct PageArguments {
  /// How many entries to skip.
  std::optional<std::uint32_t> offset;
  /// Of the whole message that carries the reply.
  std::optional<std::uint32_t> maxBytes;
};
BOOST_DESCRIBE_STRUCT(PageArguments, (), (offset, maxBytes))

struct FileArguments : PageArguments {
  std::string path;
  std::optional<std::string> function;
};
BOOST_DESCRIBE_STRUCT(FileArguments, (PageArguments), (path, function))

struct CheckArguments : FileArguments {
  std::optional<std::vector<std::string>> kinds;
  std::optional<std::string> code;
  std::optional<Importance> atLeast;
  std::optional<bool> source;
  std::optional<InlinerOptions> inliner;
  std::optional<BufferizationOptions> bufferization;
};
BOOST_DESCRIBE_STRUCT(CheckArguments, (FileArguments),
                      (kinds, code, atLeast, source, inliner, bufferization))

struct ExplainArguments : PageArguments {
  std::string path;
  std::uint32_t line = 0;
  std::optional<std::uint32_t> column;
  std::optional<std::string> ir;
  std::optional<bool> source;
  std::optional<bool> ownLine;
};
BOOST_DESCRIBE_STRUCT(ExplainArguments, (PageArguments), (path, line, column, ir, source, ownLine))

struct CallGraphArguments : FileArguments {
  std::optional<std::uint32_t> depth;
};
BOOST_DESCRIBE_STRUCT(CallGraphArguments, (FileArguments), (depth))

struct InlineHistoryArguments : FileArguments {
  std::optional<std::string> callee;
  std::optional<CallOutcome> outcome;
  std::optional<InlinerOptions> inliner;
};
BOOST_DESCRIBE_STRUCT(InlineHistoryArguments, (FileArguments), (callee, outcome, inliner))

struct MemoryArguments : FileArguments {
  std::optional<std::uint32_t> top;
};
BOOST_DESCRIBE_STRUCT(MemoryArguments, (FileArguments), (top))

struct PipelineArguments : FileArguments {
  std::string pipeline;
  std::optional<std::uint32_t> step;
  std::optional<std::uint32_t> trace;
  std::optional<std::string> target;
};
BOOST_DESCRIBE_STRUCT(PipelineArguments, (FileArguments), (pipeline, step, trace, target))

struct LogArguments : FileArguments {
  std::optional<std::string> op;
  std::optional<std::uint32_t> step;
  std::optional<std::uint32_t> blame;
  std::optional<std::string> file;
};
BOOST_DESCRIBE_STRUCT(LogArguments, (FileArguments), (op, step, blame, file))

struct DiffArguments : PageArguments {
  std::string before;
  std::string after;
};
BOOST_DESCRIBE_STRUCT(DiffArguments, (PageArguments), (before, after))

} // namespace irlens::protocol
