#include "server/features/tool/Routes.h"

#include "passes/compat/Support.h"
#include "passes/pipeline/Plan.h"
#include "server/features/Findings.h"
#include "server/features/MethodTable.h"
#include "server/features/tool/Tool.h"

namespace irlens {
namespace {

using protocol::Expected;
using protocol::RawJson;
using tool::Tool;

/// The tool's worker answers `null` where the document is better left to irlens itself.
const RawJson notForTheTool;

std::string toolPart(const std::string &method) { return method + "/tool"; }
std::string ownPart(const std::string &method) { return method + "/own"; }

/// Text that the tool rejects as a whole, half typed perhaps, still gets irlens's partial answers.
Expected<bool> readsForeignText(const Tool &tool) {
  if (!tool.isForeign)
    return false;
  const auto valid = tool.validChunks({0, tool.snapshot.source.size()});
  return valid ? Expected<bool>(!valid->empty()) : valid.error();
}

bool namesUnknownPass(const std::string &pipeline) {
  llvm::Expected<passes::pipeline::Outline> outline = passes::pipeline::outline(pipeline);
  if (!outline) {
    llvm::consumeError(outline.takeError());
    return false;
  }
  return llvm::any_of(outline->elements, [](const passes::pipeline::Element &element) {
    return !passes::pipeline::isRegistered(element.name);
  });
}

Expected<protocol::TraceOpResult> refuseTrace(const Tool &, const protocol::TraceOpParams &) {
  return protocol::Error{protocol::ErrorCode::requestFailed,
                         "an op cannot be traced through the --opt-tool; load its dialects and "
                         "passes as plugins for that"};
}

class Router {
public:
  Router(MethodTable &table, const tool::Executable &program) : table(table), program(program) {}

  template <typename Params, typename Out>
  void query(const std::string &name, Out (*answer)(const Tool &, const Params &)) {
    divert(name,
           [program = program, answer](Snapshot &snapshot,
                                       std::string_view json) -> MethodTable::Result {
             const Expected<Params> params = protocol::decodeText<Params>(json);
             if (!params)
               return params.error();
             const Tool tool(snapshot, program);
             Expected<bool> forTheTool = tool.isForeign;
             if constexpr (requires { params->pipeline; })
               forTheTool = tool.isForeign || namesUnknownPass(params->pipeline);
             else if constexpr (!std::is_same_v<Params, protocol::DocumentParams>)
               forTheTool = readsForeignText(tool);
             if (!forTheTool)
               return forTheTool.error();
             return *forTheTool ? MethodTable::toResult(answer(tool, *params)) : notForTheTool;
           });
  }

  /// A method that renders findings runs as it is, on the tool's.
  void rendering(const std::string &name) {
    const MethodTable::Method *method = table.find(name);
    if (!method)
      return;
    divert(name,
           [program = program, render = method->work](
               Snapshot &snapshot, std::string_view json) -> MethodTable::Result {
             const Tool tool(snapshot, program);
             if (const Expected<bool> foreign = readsForeignText(tool); !foreign || !*foreign)
               return notForTheTool;
             auto &collect =
                 snapshot.caches().get<OtherFindings>(passes::DependsOn::owner()).collect;
             collect = [&](const protocol::FindingsParams &params) {
               return tool::findings(tool, params);
             };
             const auto reset = compat::atScopeExit([&] { collect = nullptr; });
             return render(snapshot, json);
           });
  }

  /// irlens's own come first, and the tool is asked only if they show a dialect that it lacks.
  void diagnostics() {
    const std::string name = "irlens/diagnostics";
    query(name, tool::diagnose);
    table.methods[name].route = [name](MethodCall &call, Lane lane, const RawJson &params,
                                       const MethodCall::OnReply &onReply) {
      call.ask(lane, ownPart(name), params, [=, &call](MethodTable::Result own) {
        auto known =
            own ? protocol::decodeText<protocol::DiagnosticsResult>(own->text) : own.error();
        if (!known || std::ranges::find(known->diagnostics, "unknownDialect",
                                        &protocol::Diagnostic::code) == known->diagnostics.end())
          return onReply(std::move(own));
        call.ask(Lane::tool, toolPart(name), params, [=](MethodTable::Result told) mutable {
          if (told)
            return onReply(told->text == notForTheTool.text ? own : told);
          known->diagnostics.push_back({.severity = protocol::Severity::warning,
                                        .code = "optToolFailed",
                                        .message = told.error().message});
          onReply(protocol::encode(*known));
        });
      });
    };
  }

private:
  void divert(const std::string &name, decltype(MethodTable::Method::work) work) {
    MethodTable::Method &method = table.methods[name];
    table.methods[ownPart(name)] = {.work = method.work,
                                    .sandboxing = method.sandboxing,
                                    .inlinerOptionsIn = method.inlinerOptionsIn};
    table.methods[toolPart(name)] = {.work = std::move(work), .sandboxing = Sandboxing::never};
    method.route = [name](MethodCall &call, Lane lane, const RawJson &params,
                          const MethodCall::OnReply &onReply) {
      call.ask(Lane::tool, toolPart(name), params, [=, &call](MethodTable::Result told) {
        if (told && told->text == notForTheTool.text)
          call.ask(lane, ownPart(name), params, onReply);
        else
          onReply(std::move(told));
      });
    };
  }

  MethodTable &table;
  const tool::Executable &program;
};

} // namespace

void routeThroughTool(MethodTable &methods, const tool::Executable &program) {
  Router router(methods, program);
  router.diagnostics();
  router.query("irlens/callGraph", tool::callGraph);
  router.query("irlens/inlineHistory", tool::inlineHistory);
  router.query("irlens/cseCandidates", tool::cseCandidates);
  router.query("irlens/runPipeline", tool::runPipeline);
  router.query("irlens/pipelineStep", tool::pipelineStep);
  router.query("irlens/traceOp", refuseTrace);
  for (const char *name : {"irlens/findings", "textDocument/inlayHint"})
    router.rendering(name);
}

} // namespace irlens
