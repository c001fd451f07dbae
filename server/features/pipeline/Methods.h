/// What the methods that take a pipeline share. Those that explain a run do so in the front, by
/// asking for further runs, so they work with whichever compiler runs the passes.
#pragma once

#include "protocol/Lowering.h"
#include "server/features/MethodTable.h"

namespace irlens::pipeline {

/// Stands for the pipeline of the document's `mlir_reproducer` resource.
constexpr std::string_view runReproducer = "--run-reproducer";
/// A worker's part that gives the names of the registered passes.
constexpr const char *listPassesPart = "irlens/explainLowering/passes";
/// For each pass that is tried on a copy, unless the client gives a limit.
constexpr double trialSeconds = 10;

/// `given`, or the pipeline that it stands for.
protocol::Expected<std::string> resolvePipeline(const text::Source &source,
                                                const std::string &given);
/// Lets a client leave out `pipeline`, which then is `runReproducer`.
void makePipelineOptional(MethodTable::Method &method);

/// A method of the front, whose handler gets the pipeline resolved.
template <typename Params>
void addWithPipeline(MethodTable &methods, const std::string &name,
                     std::function<void(MethodCall &, const Params &)> handler) {
  methods.addAsync<Params>(name, [handler = std::move(handler)](MethodCall &call, Params params) {
    protocol::Expected<std::string> pipeline = resolvePipeline(call.view().source, params.pipeline);
    if (!pipeline)
      return call.reply(pipeline.error());
    params.pipeline = std::move(*pipeline);
    handler(call, params);
  });
  makePipelineOptional(methods.methods[name]);
}

/// The same for a method that the pipeline lane answers.
template <typename Params, typename Out>
void addForwarded(MethodTable &methods, const std::string &name,
                  Out (*handler)(Snapshot &, const Params &)) {
  methods.addPart(name, handler, Sandboxing::always);
  addWithPipeline<Params>(methods, name, [name](MethodCall &call, const Params &params) {
    call.forward(Lane::pipeline, name, protocol::encode(params));
  });
}

/// Asks the pipeline lane, and decodes its reply.
template <typename Result, typename Params>
void ask(MethodCall &call, const std::string &method, const Params &params,
         std::function<void(protocol::Expected<Result>)> then) {
  call.ask(Lane::pipeline, method, protocol::encode(params),
           [then = std::move(then)](const protocol::Expected<protocol::RawJson> &json) {
             then(json ? protocol::decodeText<Result>(json->text) : json.error());
           });
}

/// Runs `pipeline` on `text`, in place of the call's document.
void tryPipeline(MethodCall &call, std::string_view text, const std::string &pipeline,
                 std::optional<double> timeout,
                 std::function<void(protocol::Expected<protocol::RunPipelineResult>)> then);

/// Without its `input`. Nothing if no pass failed, as when the text has errors.
std::optional<protocol::PassFailure> failureOf(const protocol::RunPipelineResult &result);
/// Why the output of a run is not whole, if it is not.
std::optional<protocol::Error> whyIncomplete(const protocol::RunPipelineResult &result);

void addLowering(MethodTable &methods);
void addReproducer(MethodTable &methods);

} // namespace irlens::pipeline
