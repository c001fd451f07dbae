/// A tool asks the method table, and puts the answer in few words.
#pragma once

#include "protocol/Schema.h"
#include "server/cli/mcp/ToolCall.h"

namespace irlens::mcp {

struct Tool {
  std::string name;
  std::string description;
  protocol::Schema inputSchema;
  std::function<void(ToolCall &, const protocol::Json &arguments)> start;
};

/// `own` describes the arguments that not every tool has.
template <typename Arguments>
Tool makeTool(std::string name, std::string description, protocol::Descriptions own,
              void (*run)(ToolCall &, const Arguments &)) {
  own.insert({{"path", "A file of MLIR or LLVM IR, as text or not"},
              {"function", "Only this one: a symbol, or the end of a demangled name"},
              {"inliner", "The options of mlir-opt --inline"},
              {"offset", "Entries to skip, for the next page"},
              {"maxBytes", "The size of a page; 2000 by default, and 1000 at least"}});
  const protocol::Schema schema = protocol::schemaOf<Arguments>(own);
  return {std::move(name), std::move(description), schema,
          [schema, run](ToolCall &call, const protocol::Json &json) {
            // A misspelt filter that was ignored would give the answer to another question.
            if (const auto error = protocol::findUnknownMember(json, schema))
              return call.fail(error->message);
            const protocol::Expected<Arguments> arguments = protocol::decode<Arguments>(json);
            if (!arguments)
              return call.fail(arguments.error().message);
            call.page = *arguments;
            run(call, *arguments);
          }};
}

Tool checkTool();
Tool explainTool();
Tool callGraphTool();
Tool inlineHistoryTool();
Tool memoryTool();
Tool pipelineTool();
Tool logTool();
Tool diffTool();

} // namespace irlens::mcp
