/// `irlens/explain`: what a hover says, for all the ops of a line and in few words.

#include "protocol/Explain.h"

#include "passes/common/Clip.h"
#include "passes/common/Variables.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/editor/Describe.h"
#include "server/features/source/OpsOnLine.h"
#include "server/features/source/SourceFiles.h"
#include "server/features/source/SourceLocations.h"

#include <memory>
#include <set>

namespace irlens {
namespace {

using protocol::Expected;
using protocol::ExplainedOp;
using protocol::ExplainResult;
using protocol::Importance;

constexpr const char *describeOpsMethod = "irlens/describeOps";
/// Of links, of call sites, and of functions without an answer.
constexpr std::size_t few = 3;

bool isSameLine(const protocol::SourcePlace &a, const protocol::SourcePlace &b) {
  return a.line == b.line && a.path == b.path;
}

/// Arguments have locations too.
std::string withoutLocations(const std::string &line) {
  std::string kept;
  std::size_t from = 0;
  text::Lexer lexer(line);
  for (text::Token token = lexer.nextCode(); !token.text.empty(); token = lexer.nextCode()) {
    if (!token.isWord("loc") || !text::Lexer(lexer).nextCode().is('('))
      continue;
    kept += llvm::StringRef(line).slice(from, token.offset).rtrim();
    for (int depth = 0; !(token = lexer.nextCode()).text.empty();)
      if ((depth += static_cast<int>(token.is('(')) - static_cast<int>(token.is(')'))) == 0)
        break;
    from = token.text.empty() ? line.size() : token.span().end;
  }
  return kept + llvm::StringRef(line).substr(from).rtrim().str();
}

void describeText(ExplainedOp &described, text::Navigator &navigator, SourceLocations &locations,
                  text::OpRef op) {
  constexpr std::size_t longestText = 120;
  text::Span span = op.span();
  if (op->location != 0)
    span.end = op.index->base + op->location;
  span.end = std::min({span.end, navigator.source.line(described.position.line).end,
                       span.begin + (8 * longestText)});
  described.text = passes::clip(withoutLocations(navigator.source.text(span)), longestText);

  text::OpRef around = op;
  while (around && !around->isFunction())
    around = navigator.parent(around);
  if (const text::NameRef symbol{around.index, around ? around->symbol : text::noId}) {
    described.function = text::unquote(symbol->text);
    described.displayName = passes::demangledName(*described.function);
  }

  const SourceLocations::Places places = locations.of(op);
  const SourceLocations::Place *own = SourceLocations::ownAmong(places);
  if (own == nullptr)
    return;
  described.source = {own->onTheWire()};
  std::vector<protocol::SourcePlace> via;
  for (const SourceLocations::Place &place : llvm::drop_begin(places, own - places.data()))
    if (place.line != 0 && !place.file->isLibrary && via.size() < few &&
        !isSameLine(place.onTheWire(), via.empty() ? *described.source : via.back()))
      via.push_back(place.onTheWire());
  if (!via.empty())
    described.via = std::move(via);
}

void describeResults(ExplainedOp &described, Snapshot &snapshot, text::Offset begin) {
  mlir::Operation *op = snapshot.opAt(begin);
  passes::ParsedUnit *unit = op ? snapshot.program(op).unitOf(op) : nullptr;
  if (unit == nullptr || op->getNumResults() == 0)
    return;
  snapshot.guard({"printing", unit->fingerprint + begin},
                 [&] { described.type = typesOf(op->getResults()); });
  described.uses = llvm::range_size(op->getUses());
  if (const passes::Variable *variable = passes::variableOf(*unit, op->getResult(0)))
    described.variable = variable->name;
}

/// All of the result but the findings, which may have to come from another lane.
Expected<ExplainResult> describeOps(Snapshot &snapshot, const protocol::LineParams &params) {
  const Expected<protocol::OpsOnLineResult> found = opsOnLine(snapshot, params);
  if (!found)
    return found.error();
  ExplainResult result{.version = snapshot.version,
                       .total = found->total,
                       .examined = found->ops.size(),
                       .whyNone = found->whyNone};
  if (found->source)
    result.source = {*found->source};
  text::Navigator navigator(snapshot.source);
  SourceLocations locations(snapshot);
  for (const protocol::OpOnLine &op : found->ops) {
    if (!snapshot.checkpoint(result.ops.size(), found->ops.size()))
      break;
    ExplainedOp &described =
        result.ops.emplace_back(ExplainedOp{op.range.start.line + 1, op.range.start, op.name});
    const text::Offset begin = snapshot.offset(op.range.start);
    describeText(described, navigator, locations, opAround(navigator, begin));
    describeResults(described, snapshot, begin);
  }
  return result;
}

protocol::ExplainedFinding shorten(const protocol::Finding &finding) {
  protocol::ExplainedFinding brief{finding.kind, finding.code, finding.importance, finding.label,
                                   finding.message};
  for (const protocol::Link &link : finding.links) {
    if (finding.message.find(link.message) != std::string::npos)
      continue;
    if (brief.links.size() < few)
      brief.links.push_back({link.range.start.line + 1, link.message, link.source});
    else
      brief.moreLinks = brief.moreLinks.value_or(0) + 1;
  }
  return brief;
}

class PendingExplanation : public std::enable_shared_from_this<PendingExplanation> {
public:
  PendingExplanation(MethodCall &call, protocol::ExplainParams params)
      : call(call), params(std::move(params)) {}

  void start() {
    call.ask(Lane::analyser, describeOpsMethod, protocol::encode(params),
             [self = shared_from_this()](const MethodTable::Result &json) { self->takeOps(json); });
  }

private:
  template <typename Result>
  std::optional<Result> decodeOrFail(const MethodTable::Result &json) {
    Expected<Result> decoded = json ? protocol::decodeText<Result>(json->text) : json.error();
    if (!decoded)
      call.reply(decoded.error());
    else if (decoded->version != call.view().version)
      call.reply(protocol::Error{protocol::ErrorCode::contentModified, "the document has changed"});
    else
      return std::move(*decoded);
    return std::nullopt;
  }

  void takeOps(const MethodTable::Result &json) {
    std::optional<ExplainResult> described = decodeOrFail<ExplainResult>(json);
    if (!described)
      return;
    result = std::move(*described);
    findIfOtherFile(call, params.source, result.source,
                    [self = shared_from_this()](const auto &why) {
                      if (why)
                        self->result = {.version = self->result.version, .whyNone = why};
                      self->askFindings();
                    });
  }

  void askFindings() {
    unanswered = result.ops.size();
    if (unanswered == 0)
      return finish();
    for (std::size_t index = 0; index < result.examined; ++index) {
      protocol::FindingsParams wanted;
      wanted.textDocument = params.textDocument;
      wanted.position = result.ops[index].position;
      call.ask(Lane::analyser, "irlens/findings", protocol::encode(wanted),
               [self = shared_from_this(), index](const MethodTable::Result &found) {
                 self->takeFindings(index, found);
               });
    }
  }

  void takeFindings(std::size_t index, const MethodTable::Result &json) {
    const auto found = decodeOrFail<protocol::FindingsResult>(json);
    if (!found)
      return;
    std::vector<protocol::ExplainedFinding> &findings = result.ops[index].findings;
    for (const protocol::Finding &finding : found->findings)
      // Whoever starts from the source has no use for the same chain of calls on each op.
      if (!params.source || finding.code != "location")
        findings.push_back(shorten(finding));
    std::ranges::stable_sort(findings, std::greater(), &protocol::ExplainedFinding::importance);
    for (const protocol::Undecided &gap : found->undecided)
      undecided.try_emplace(gap.range, gap);
    if (--unanswered == 0)
      finish();
  }

  static Importance importanceOf(const ExplainedOp &op) {
    return op.findings.empty() ? Importance::detail : op.findings.front().importance;
  }

  /// One op of each verdict comes before the second of any, and markers for debuggers last.
  void sortOps() {
    std::set<std::string> verdicts;
    std::map<protocol::Position, std::tuple<Importance, bool, bool, std::ptrdiff_t>> ranks;
    for (const ExplainedOp &op : result.ops) {
      const bool isOwn = result.source && op.source && isSameLine(*op.source, *result.source);
      if (op.findings.empty()) {
        const bool isMarker =
            op.name.starts_with("llvm.intr.dbg.") || op.name.starts_with("llvm.intr.lifetime.");
        ranks[op.position] = {Importance::detail, false, false, isMarker ? -3 : (isOwn ? -1 : -2)};
        continue;
      }
      const protocol::ExplainedFinding &first = op.findings.front();
      const bool isNew = verdicts.insert(verdictOf(first) + (isOwn ? "+" : "-")).second;
      // The analyses are listed with the weightiest first, so a call comes before a load.
      const Analysis *analysis = findAnalysis(first.kind);
      ranks[op.position] = {first.importance, isOwn, isNew,
                            analysis ? std::to_address(analyses().end()) - analysis : 0};
    }
    std::ranges::stable_sort(result.ops, std::greater(),
                             [&](const ExplainedOp &op) { return ranks.at(op.position); });
  }

  void keepOnePage() {
    std::vector<ExplainedOp> &ops = result.ops;
    result.remarkable = llvm::count_if(
        ops, [](const ExplainedOp &op) { return importanceOf(op) != Importance::detail; });
    sortOps();
    ops.erase(ops.begin(),
              ops.begin() + std::min<std::size_t>(params.offset.value_or(0), ops.size()));
    ops.resize(std::min<std::size_t>(params.limit.value_or(protocol::ExplainParams::defaultLimit),
                                     ops.size()));
    for (const protocol::Undecided &gap : llvm::make_second_range(undecided))
      if (result.undecided.size() < few)
        result.undecided.push_back(gap);
  }

  void finish() {
    keepOnePage();
    std::vector<protocol::QuotedPlace *> places;
    if (result.source)
      places.push_back(&*result.source);
    for (ExplainedOp &op : result.ops)
      if (op.source)
        places.push_back(&*op.source);
    quoteSources(call, places, [self = shared_from_this(), places] {
      std::set<std::pair<std::string, std::uint32_t>> shown;
      for (protocol::QuotedPlace *place : places)
        if (!shown.emplace(place->path, place->line).second)
          place->text.reset();
      self->call.reply(protocol::encode(self->result));
    });
  }

  MethodCall &call;
  protocol::ExplainParams params;
  ExplainResult result;
  std::map<std::optional<protocol::Range>, protocol::Undecided> undecided;
  std::size_t unanswered = 0;
};

void explain(MethodCall &call, const protocol::ExplainParams &params) {
  std::make_shared<PendingExplanation>(call, params)->start();
}

} // namespace

void addExplain(MethodTable &methods) {
  methods.addAsync<protocol::ExplainParams>("irlens/explain", explain);
  methods.addPart(describeOpsMethod, describeOps);
}

} // namespace irlens
