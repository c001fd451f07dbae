#include "server/features/lit/Route.h"

namespace irlens::lit {

bool isForTool(const text::Source &source) {
  const compiler::OptTool *tool = compiler::configuredOptTool();
  if (!tool)
    return false;
  for (const Command &command : Script(headOf(source)).commands)
    for (const Pipe &pipe : command.pipes)
      for (const Invocation &stage : pipe)
        if (stage.isOpt() &&
            (stage.program != "mlir-opt" || stage.program == programNamed(tool->name())))
          return true;
  return false;
}

} // namespace irlens::lit
