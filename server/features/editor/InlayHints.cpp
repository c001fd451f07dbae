#include "passes/common/Clip.h"
#include "protocol/Display.h"
#include "server/features/Features.h"
#include "server/features/Findings.h"
#include "server/ir/foreign/Answers.h"

namespace irlens {
namespace {

using Hints = std::vector<protocol::InlayHint>;

constexpr const char *analyserPart = "irlens/hints";
constexpr const char *checkerPart = "irlens/hintsInChecker";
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

/// Nothing if all its hints are off.
std::optional<protocol::Importance> leastShown(const View &view, const Analysis &analysis) {
  std::optional<protocol::Importance> least;
  for (const HintType &type : analysis.hints)
    if (isOn(view, type))
      least = std::min(least.value_or(type.atLeast), type.atLeast);
  return least;
}

bool isHint(const View &view, const protocol::Finding &finding) {
  for (const HintType &type : findAnalysis(finding.kind)->hints)
    if (type.code.empty() || type.code == finding.code)
      return !finding.label.empty() && isOn(view, type);
  return false;
}

Hints hintsOfKinds(Snapshot &snapshot, const protocol::FindingsParams &params) {
  // Details cost more, so each analysis is asked for no more than its hints show.
  std::map<protocol::Importance, std::vector<std::string>> kindsByImportance;
  for (const std::string &kind : params.kinds.value_or(std::vector<std::string>()))
    if (const auto least = leastShown(snapshot, *findAnalysis(kind)))
      kindsByImportance[*least].push_back(kind);
  Hints hints;
  for (const auto &[atLeast, kinds] : kindsByImportance)
    for (const protocol::Finding &finding :
         collectFindings(snapshot, {protocol::QueryParams(params), kinds, atLeast}).findings)
      if (isHint(snapshot, finding))
        hints.push_back(hintFor(snapshot, finding));
  std::ranges::stable_sort(hints, {}, &protocol::InlayHint::position);
  return hints;
}

/// The checker does not learn what a compiler's ops do.
protocol::Expected<Hints> hintsInChecker(Snapshot &snapshot,
                                         const protocol::FindingsParams &params) {
  Hints hints = ir::hasUnknownDialects(snapshot) ? Hints() : hintsOfKinds(snapshot, params);
  // The analysis may have brought a callee to the compiler.
  if (ir::hasUnknownDialects(snapshot))
    return protocol::Error{protocol::ErrorCode::requestFailed, "this takes the analyser"};
  return hints;
}

/// The next edit's diagnostics wait for whatever the checker does, so it takes on only a little.
bool checkerHasTime(MethodCall &call, const protocol::QueryParams &params) {
  constexpr std::size_t mostBytes = std::size_t{256} << 10;
  const View view = call.view();
  const text::Span selection = view.selection(params.range);
  if (call.isUnparsed() || selection.size() > mostBytes)
    return false;
  std::size_t bytes = 0;
  for (const text::Unit *unit : view.source.unitsIn(selection)) {
    if (unit->chunk->isDump())
      return false;
    if (unit->kind == text::UnitKind::ops)
      bytes += view.source.span(*unit).size();
  }
  return bytes <= mostBytes;
}

MethodTable::Result join(const MethodTable::Result &first, const MethodTable::Result &second) {
  if (!first || (second && second->text == "[]"))
    return first;
  if (!second)
    return second;
  Hints hints = protocol::decodeText<Hints>(first->text).value();
  llvm::append_range(hints, protocol::decodeText<Hints>(second->text).value());
  std::ranges::stable_sort(hints, {}, &protocol::InlayHint::position);
  return protocol::encode(hints);
}

/// The checker is idle once it has sent an edit's diagnostics, so it takes a share of the work.
void inlayHints(MethodCall &call, const protocol::QueryParams &params) {
  protocol::FindingsParams own{params, std::vector<std::string>()};
  protocol::FindingsParams shared = own;
  const bool shares = checkerHasTime(call, params);
  for (const Analysis &analysis : analyses())
    if (leastShown(call.view(), analysis))
      (shares && analysis.suitsChecker ? shared : own).kinds->emplace_back(analysis.kind);
  if (shared.kinds->empty())
    return call.forward(Lane::analyser, analyserPart, protocol::encode(own));

  const auto answers = std::make_shared<std::array<std::optional<MethodTable::Result>, 2>>();
  const auto keepAs = [&call, answers](std::size_t part) {
    return [&call, answers, part](MethodTable::Result result) {
      (*answers)[part] = std::move(result);
      if (const auto &[first, second] = *answers; first && second)
        call.reply(join(*first, *second));
    };
  };
  call.ask(Lane::analyser, analyserPart, protocol::encode(own), keepAs(0));
  call.ask(Lane::checker, checkerPart, protocol::encode(shared),
           [&call, shared, keep = keepAs(1)](MethodTable::Result result) {
             if (result)
               keep(std::move(result));
             else
               call.ask(Lane::analyser, analyserPart, protocol::encode(shared), keep);
           });
}

} // namespace

void addInlayHints(MethodTable &methods) {
  methods.addAsync<protocol::QueryParams>("textDocument/inlayHint", inlayHints);
  methods.addPart(analyserPart, hintsOfKinds);
  methods.addPart(checkerPart, hintsInChecker);
  methods.offer("inlayHintProvider", "true");
}

} // namespace irlens
