#include "server/features/pipeline/Methods.h"

#include "server/features/pipeline/ReproducerResource.h"

#include "llvm/ADT/StringExtras.h"

#include <nlohmann/json.hpp>

namespace irlens::pipeline {

using protocol::Expected;

Expected<std::string> resolvePipeline(const text::Source &source, const std::string &given) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(given, words);
  if (!llvm::is_contained(words, llvm::StringRef(runReproducer)) &&
      !llvm::is_contained(words, llvm::StringRef(runReproducer).drop_front()))
    return given;
  const std::vector<ReproducerResource> found = reproducerResources(source);
  if (found.empty())
    return protocol::Error{
        protocol::ErrorCode::invalidParams,
        "no pipeline is given, and the file has no mlir_reproducer resource with one"};
  if (llvm::any_of(found, [&](const auto &other) { return other.pipeline != found[0].pipeline; }))
    return protocol::Error{protocol::ErrorCode::invalidParams,
                           "the file has mlir_reproducer resources with different pipelines; "
                           "give the one to run"};
  return found.front().pipeline;
}

void makePipelineOptional(MethodTable::Method &method) {
  method.prepare = [prepare = std::move(method.prepare)](const protocol::Json &params) {
    if (!params.is_object() || !params.value("pipeline", protocol::Json()).is_null())
      return prepare(params);
    protocol::Json completed = params;
    completed["pipeline"] = runReproducer;
    return prepare(completed);
  };
}

void tryPipeline(MethodCall &call, std::string_view text, const std::string &pipeline,
                 std::optional<double> timeout,
                 std::function<void(Expected<protocol::RunPipelineResult>)> then) {
  call.switchTo(text);
  protocol::RunPipelineParams params;
  params.textDocument.uri = call.view().client.uri;
  params.pipeline = pipeline;
  params.timeout = timeout;
  ask(call, "irlens/runPipeline", params, std::move(then));
}

std::optional<protocol::PassFailure> failureOf(const protocol::RunPipelineResult &result) {
  for (const auto [index, step] : llvm::enumerate(result.steps)) {
    if (step.status <= protocol::StepStatus::ran)
      continue;
    protocol::PassFailure failure{static_cast<std::uint32_t>(index), step.pass, step.status};
    failure.error = {.code = step.pass, .message = "the pass '" + step.pass + "' failed"};
    // A compiler that does not say which error is the step's reports a crash last.
    bool isFirst = true;
    for (const protocol::Diagnostic &found : result.diagnostics)
      if (found.code == step.pass && found.severity == protocol::Severity::error &&
          (std::exchange(isFirst, false) || step.status != protocol::StepStatus::failed))
        failure.error = found;
    if (step.error)
      failure.error = result.diagnostics.at(*step.error);
    return failure;
  }
  return std::nullopt;
}

std::optional<protocol::Error> whyIncomplete(const protocol::RunPipelineResult &result) {
  if (const std::optional<protocol::PassFailure> failure = failureOf(result))
    return protocol::Error{.message = "the pass '" + failure->pass +
                                      "' did not succeed: " + failure->error.message};
  for (const protocol::Diagnostic &found : result.diagnostics)
    if (found.severity == protocol::Severity::error &&
        llvm::none_of(result.steps, [&](const auto &step) { return step.pass == found.code; }))
      return protocol::Error{.message = "no pass can run: line " +
                                        std::to_string(found.range.start.line + 1) + ": " +
                                        found.message};
  return std::nullopt;
}

} // namespace irlens::pipeline
