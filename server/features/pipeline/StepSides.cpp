#include "server/features/pipeline/StepSides.h"

#include "server/diff/Diff.h"
#include "server/diff/OpTable.h"
#include "server/features/pipeline/Methods.h"

#include <algorithm>
#include <unordered_set>

namespace irlens::pipeline {

using protocol::Expected;
using protocol::RawJson;

constexpr const char *method = "irlens/pipelineStep";

/// `side` was made from `printed`, and takes over the origins of its lines.
static protocol::PrintedIr withOrigins(protocol::DiffSide side,
                                       const protocol::PrintedIr &printed) {
  protocol::PrintedIr result{std::move(side.text), {}};
  // Of the ops on one printed line, only the first has an origin.
  std::unordered_set<std::uint32_t> taken;
  for (std::uint32_t line = 0; line < side.lines.size(); ++line) {
    const std::uint32_t from = side.lines[line] - 1;
    const auto origin =
        std::ranges::lower_bound(printed.origins, from, {}, &protocol::LineOrigin::line);
    if (origin != printed.origins.end() && origin->line == from && taken.insert(from).second)
      result.origins.push_back({line, origin->range});
  }
  return result;
}

static Expected<RawJson> asSides(const RawJson &printed) {
  Expected<protocol::PipelineStepResult> step =
      protocol::decodeText<protocol::PipelineStepResult>(printed.text);
  if (!step)
    return step.error();
  auto [before, after] =
      diff::sidesOf(diff::OpTable::read(step->before.text), diff::OpTable::read(step->after.text));
  step->before = withOrigins(std::move(before), step->before);
  step->after = withOrigins(std::move(after), step->after);
  return protocol::encode(*step);
}

void answerStep(MethodCall &call, const protocol::PipelineStepParams &params) {
  if (!params.sides.value_or(false))
    return call.forward(Lane::pipeline, method, protocol::encode(params));
  call.ask(Lane::pipeline, method, protocol::encode(params), [&call](Expected<RawJson> printed) {
    if (!printed)
      return call.reply(printed.error());
    call.replyFromTexts({},
                        [printed = std::move(*printed)](const auto &) { return asSides(printed); });
  });
}

} // namespace irlens::pipeline
