#include "server/features/compiler/Routes.h"

#include "server/compiler/Compilers.h"
#include "server/features/MethodTable.h"
#include "server/features/compiler/Steps.h"
#include "server/ir/foreign/Answers.h"

namespace irlens {
namespace {

using protocol::Expected;
using protocol::RawJson;

/// What a worker answers where the request is for the other one.
const RawJson notMine;

/// A named compiler is asked first, since it may have passes that irlens lacks. One that was only
/// found costs no worker unless the text has dialects that irlens lacks.
template <typename Params, typename Result>
void divert(MethodTable &table, const std::string &name,
            Expected<Result> (*answer)(const steps::Pipeline &, const Params &)) {
  MethodTable::Method &method = table.methods[name];
  const std::string own = name + "/own";
  const std::string ownUnlessForeign = name + "/ownUnlessForeign";
  const std::string theirs = name + "/compiler";
  table.methods[own] = {.work = method.work, .sandboxing = method.sandboxing};
  table.methods[ownUnlessForeign] = {
      .work =
          [work = method.work](Snapshot &snapshot, std::string_view json) {
            return ir::hasUnknownDialects(snapshot) ? notMine : work(snapshot, json);
          },
      .sandboxing = method.sandboxing};
  table.methods[theirs] = {
      .work = [answer](Snapshot &snapshot, std::string_view json) -> MethodTable::Result {
        const Expected<Params> params = protocol::decodeText<Params>(json);
        if (!params)
          return params.error();
        const Expected<std::optional<steps::Pipeline>> pipeline =
            steps::pipelineForCompiler(snapshot, params->pipeline);
        if (!pipeline)
          return pipeline.error();
        return *pipeline ? MethodTable::toResult(answer(**pipeline, *params)) : notMine;
      },
      .sandboxing = Sandboxing::never};

  const auto isNotMine = [](const MethodTable::Result &result) {
    return result && result->text == notMine.text;
  };
  method.route = [=](MethodCall &call, Lane lane, const RawJson &params,
                     const MethodCall::OnReply &onReply) {
    const auto askCompiler = [=, &call] {
      call.ask(Lane::tool, theirs, params, [=, &call](MethodTable::Result told) {
        isNotMine(told) ? call.ask(lane, own, params, onReply) : onReply(std::move(told));
      });
    };
    if (compiler::isNamed())
      return askCompiler();
    call.ask(lane, ownUnlessForeign, params, [=](MethodTable::Result told) {
      isNotMine(told) ? askCompiler() : onReply(std::move(told));
    });
  };
}

} // namespace

void routeThroughCompiler(MethodTable &methods) {
  divert(methods, "irlens/runPipeline", steps::runPipeline);
  divert(methods, "irlens/pipelineStep", steps::pipelineStep);
  divert(methods, "irlens/traceOp", steps::traceOp);
  addForeignBytecode(methods);
}

} // namespace irlens
