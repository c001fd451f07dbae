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

std::vector<protocol::InlayHint> inlayHints(Snapshot &snapshot,
                                            const protocol::QueryParams &params) {
  const auto settings = snapshot.client.settings.hints.value_or(protocol::HintSettings());
  const bool showsDeadStores = settings.deadStore.value_or(true);
  const bool showsAccesses = settings.nextAccess.value_or(false);
  std::vector<protocol::InlayHint> hints;
  const auto show = [&](std::vector<std::string> kinds, protocol::Importance atLeast) {
    if (kinds.empty())
      return;
    for (const protocol::Finding &finding :
         collectFindings(snapshot, {params, std::move(kinds), atLeast}).findings) {
      const bool isWanted = finding.kind != "nextAccess" ||
                            (finding.code == "deadStore" ? showsDeadStores : showsAccesses);
      if (isWanted && !finding.label.empty())
        hints.push_back(hintFor(snapshot, finding));
    }
  };

  if (showsAccesses)
    show({"nextAccess"}, protocol::Importance::detail);
  std::vector<std::string> kinds = findingKinds();
  for (const auto &[kind, isShown] : {std::pair("callGraph", false),
                                      {"inlining", settings.inlining.value_or(true)},
                                      {"cse", settings.cse.value_or(true)},
                                      {"alloca", settings.alloca.value_or(true)},
                                      {"nextAccess", showsDeadStores && !showsAccesses}})
    if (!isShown)
      std::erase(kinds, kind);
  show(std::move(kinds), protocol::Importance::remark);
  std::ranges::stable_sort(hints, {}, &protocol::InlayHint::position);
  return hints;
}

} // namespace

void addInlayHints(MethodTable &methods) {
  methods.add("textDocument/inlayHint", Lane::analyser, inlayHints);
  methods.offer("inlayHintProvider", "true");
}

} // namespace irlens
