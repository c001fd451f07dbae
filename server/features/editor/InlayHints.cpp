#include "passes/common/Clip.h"
#include "protocol/Display.h"
#include "server/features/Features.h"
#include "server/features/Findings.h"

namespace irlens {
namespace {

constexpr std::size_t maxLabelBytes = 60;

/// The end of the op's first line. An op that ends there may have others behind it.
protocol::Position placeOf(const View &view, const protocol::Range &op) {
  return op.start.line == op.end.line ? op.end : view.position(view.source.line(op.start.line).end);
}

protocol::InlayHint hintFor(const View &view, const protocol::Finding &finding) {
  protocol::InlayHintLabelPart label{passes::clip(finding.label, maxLabelBytes)};
  if (!finding.links.empty())
    label.location = {view.client.uri, finding.links.front().range};
  return {placeOf(view, finding.range), {std::move(label)}, finding.message};
}

bool isOn(const View &view, const HintType &type) {
  const auto &settings = view.client.settings.hints;
  const std::string name(type.setting);
  return (settings && settings->contains(name) ? settings->at(name) : std::nullopt)
      .value_or(type.isOnByDefault);
}

bool isHint(const View &view, const protocol::Finding &finding) {
  for (const HintType &type : findAnalysis(finding.kind)->hints)
    if (type.code.empty() || type.code == finding.code)
      return !finding.label.empty() && isOn(view, type);
  return false;
}

std::vector<protocol::InlayHint> inlayHints(Snapshot &snapshot,
                                            const protocol::QueryParams &params) {
  // Details cost more, so each analysis is asked for no more than its hints show.
  std::map<protocol::Importance, std::vector<std::string>> kindsByImportance;
  for (const Analysis &analysis : analyses()) {
    std::optional<protocol::Importance> least;
    for (const HintType &type : analysis.hints)
      if (isOn(snapshot, type))
        least = std::min(least.value_or(type.atLeast), type.atLeast);
    if (least)
      kindsByImportance[*least].emplace_back(analysis.kind);
  }
  std::vector<protocol::InlayHint> hints;
  for (const auto &[atLeast, kinds] : kindsByImportance)
    for (const protocol::Finding &finding :
         collectFindings(snapshot, {params, kinds, atLeast}).findings)
      if (isHint(snapshot, finding))
        hints.push_back(hintFor(snapshot, finding));
  std::ranges::stable_sort(hints, {}, &protocol::InlayHint::position);
  return hints;
}

} // namespace

void addInlayHints(MethodTable &methods) {
  methods.add("textDocument/inlayHint", Lane::analyser, inlayHints);
  methods.offer("inlayHintProvider", "true");
}

} // namespace irlens
