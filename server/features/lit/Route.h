/// Which worker runs a test: the one with the MLIR in irlens, or the one that runs the
/// `--opt-tool`.
#pragma once

#include "server/compiler/OptTool.h"
#include "server/features/lit/Runner.h"
#include "server/features/pipeline/Methods.h"

namespace irlens::lit {

/// A worker's answer.
template <typename Result>
struct Attempt {
  std::optional<Result> result;
  /// Why there is no result.
  std::string refusal;
  /// As in `Exit`.
  bool needsTool = false;

  BOOST_DESCRIBE_CLASS(Attempt, (), (result, refusal, needsTool), (), ())
};

/// Whether a RUN line names the tool, or another program that is not `mlir-opt`.
bool isForTool(const text::Source &source);

/// Adds the two parts that `askForRun` asks for.
template <auto Work, typename Params>
void addRunParts(MethodTable &methods, const std::string &name) {
  methods.addPart(
      name + "/own",
      +[](Snapshot &snapshot, const Params &params) {
        return Work(Runner{snapshot, params.timeout}, params);
      },
      Sandboxing::always);
  methods.addPart(
      name + "/tool",
      +[](Snapshot &snapshot, const Params &params) {
        return Work(Runner{snapshot, params.timeout, compiler::configuredOptTool()}, params);
      },
      Sandboxing::never);
}

template <typename Result, typename Params>
void askForRun(MethodCall &call, const std::string &name, const Params &params,
               const std::function<void(protocol::Expected<Result>)> &then, bool usesTool = false) {
  usesTool = usesTool || isForTool(call.view().source);
  call.ask(usesTool ? Lane::tool : Lane::pipeline, name + (usesTool ? "/tool" : "/own"),
           protocol::encode(params), [=, &call](const MethodTable::Result &json) {
             auto attempt = json ? protocol::decodeText<Attempt<Result>>(json->text) : json.error();
             if (!attempt)
               then(attempt.error());
             else if (attempt->needsTool && !usesTool && compiler::configuredOptTool())
               askForRun<Result>(call, name, params, then, /*usesTool=*/true);
             else if (attempt->result)
               then(std::move(*attempt->result));
             else
               then(protocol::Error{.message = attempt->refusal});
           });
}

} // namespace irlens::lit
