/// The call graph from the tool's generic form, and its inlining from the call-site locations.
#include "server/features/calls/Verdicts.h"
#include "server/features/tool/Symbols.h"
#include "server/features/tool/Tool.h"

#include "llvm/ADT/DenseMap.h"

#include <set>

namespace irlens::tool {
namespace {

bool startsIn(const ToolChunk &chunk, std::size_t op, text::Span selection) {
  const std::optional<text::Span> span = chunk.span(op);
  return span && selection.contains(span->begin);
}

/// The functions that a request wants with all their edges.
std::set<std::size_t> centreOf(const ToolChunk &chunk, const Symbols &symbols,
                               const protocol::CallGraphParams &params) {
  std::set<std::size_t> centre;
  const text::Span selection = chunk.snapshot.selection(params.range);
  for (const auto &function : symbols.functions) {
    const std::optional<text::Span> span = chunk.span(function.first);
    if (span && (params.position ? span->touches(chunk.snapshot.offset(*params.position))
                                 : selection.contains(span->begin)))
      centre.insert(function.first);
  }
  return centre;
}

/// `centre` and its neighbours, nearest first.
std::set<std::size_t> grow(std::set<std::size_t> centre, const Symbols &symbols,
                           const protocol::CallGraphParams &params,
                           protocol::CallGraphResult &result) {
  const std::size_t most =
      params.position ? params.maxNodes.value_or(protocol::CallGraphParams::defaultMaxNodes)
                      : SIZE_MAX;
  std::vector<std::size_t> down(centre.begin(), centre.end());
  std::vector<std::size_t> up = params.position ? down : std::vector<std::size_t>();
  const auto add = [&](std::size_t op, std::vector<std::size_t> &next) {
    if (centre.size() >= most && !centre.contains(op))
      result.truncated = true;
    else if (centre.insert(op).second)
      next.push_back(op);
  };
  for (std::uint32_t left =
           params.position ? params.depth.value_or(protocol::CallGraphParams::defaultDepth) : 1;
       left > 0 && !(down.empty() && up.empty()); --left) {
    for (const std::size_t op : std::exchange(down, {}))
      for (const auto *edges :
           {&symbols.functions.at(op).calls, &symbols.functions.at(op).references})
        for (const auto &edge : *edges)
          add(edge.first, down);
    for (const std::size_t op : std::exchange(up, {}))
      for (const std::size_t caller : symbols.functions.at(op).callers)
        add(caller, up);
  }
  return centre;
}

void addGraph(const ToolChunk &chunk, const protocol::CallGraphParams &params,
              protocol::CallGraphResult &result) {
  const Symbols symbols(chunk.ops());
  const std::set<std::size_t> centre = centreOf(chunk, symbols, params);
  std::map<std::size_t, std::uint32_t> ids;
  for (const std::size_t op : grow(centre, symbols, params, result)) {
    const ListedOp &listed = chunk.ops()[op];
    ids[op] = result.nodes.size();
    result.nodes.push_back({ids[op], *listed.symbol, chunk.range(op), !listed.hasBody,
                            chunk.isCutOut || symbols.functions.at(op).reachable});
    if (params.position && centre.contains(op))
      result.focus = ids[op];
    else if (!params.position && !centre.contains(op))
      result.nodes.back().frontier = true;
  }
  for (const auto &[op, id] : ids) {
    const Symbols::Function &function = symbols.functions.at(op);
    for (const auto &[kind, edges] : {std::pair(protocol::EdgeKind::call, &function.calls),
                                      {protocol::EdgeKind::reference, &function.references}})
      for (const auto &[target, users] : *edges) {
        if (result.nodes[id].frontier || !ids.contains(target))
          continue;
        result.edges.push_back({id, ids[target], kind});
        for (const std::size_t user : users)
          result.edges.back().ranges.push_back(chunk.range(user));
      }
  }
  for (const Symbols::Scc &scc : symbols.sccs) {
    protocol::CallGraphScc part{{}, scc.recursive};
    for (const std::size_t member : scc.members)
      if (ids.contains(member))
        part.nodes.push_back(ids[member]);
    if (!part.nodes.empty())
      result.sccs.push_back(std::move(part));
  }
}

/// Leaves out the options that are as in `mlir-opt`, since the tool may be older than some.
std::string inlinerPass(const passes::inlining::Options &wanted) {
  const passes::inlining::Options usual;
  std::string options;
  if (wanted.threshold)
    options += " inlining-threshold=" + std::to_string(*wanted.threshold);
  if (wanted.maxIterations != usual.maxIterations)
    options += " max-iterations=" + std::to_string(wanted.maxIterations);
  if (wanted.defaultPipeline != usual.defaultPipeline)
    options += " default-pipeline={" + wanted.defaultPipeline + "}";
  return options.empty() ? "inline" : "inline{" + options.substr(1) + "}";
}

/// What the output of `--inline` shows of the calls in one chunk.
class Evidence {
public:
  Evidence(const ToolChunk &chunk, const Reading &reading)
      : chunk(chunk), ops(chunk.ops()), symbols(ops), reading(reading), opAt(chunk.opsByPlace()) {
    if (!reading.listing)
      return;
    const Symbols after(reading.listing->ops);
    for (const auto [index, op] : llvm::enumerate(reading.listing->ops)) {
      const std::vector<std::size_t> chain = chainOf(op);
      if (chain.empty())
        continue;
      for (const std::size_t call : llvm::drop_begin(chain))
        traces[call].inlined = true;
      if (after.functions.contains(index))
        traces[chain.front()].sizeAfter = after.functions.at(index).size;
      if (!isCall(op) || !isCall(ops[chain.front()]))
        continue;
      (chain.size() == 1 ? traces[chain.front()].stays : traces[chain.front()].copyStays) = true;
      if (chain.size() > 1)
        traces[chain.back()].exposed.push_back(exposedCall(chain, op));
    }
  }

  Expected<protocol::InlineCall> judge(std::size_t op) const {
    protocol::InlineCall call{chunk.range(op), ownerName(op), calleeName(ops[op])};
    if (!reading.listing) {
      call.reason = failure();
      return call;
    }
    const Trace trace = traces.lookup(op);
    if (trace.stays ||
        (trace.copyStays && !traces.lookup(symbols.owners[op].value_or(0)).sizeAfter))
      return kept(std::move(call));
    call.outcome = protocol::CallOutcome::inlined;
    call.exposed = trace.exposed;
    if (trace.inlined)
      return call;
    // Nothing is left of it: either the callee's body folded away, or the call itself did.
    const bool isDead = symbols.owners[op] && !symbols.functions.at(*symbols.owners[op]).reachable;
    const Expected<bool> folds = isDead ? Expected<bool>(true) : foldsAway(op);
    if (!folds)
      return folds.error();
    if (*folds) {
      call.outcome = protocol::CallOutcome::removed;
      call.reason = {"toolDecided", isDead ? "Nothing uses the function around this call."
                                           : "The tool simplifies this call away."};
    }
    return call;
  }

  protocol::InlineFunction describe(std::size_t op, const Symbols::Function &function) const {
    const Symbols::Scc &scc = symbols.sccs[function.scc];
    protocol::InlineFunction described{.name = *ops[op].symbol,
                                       .range = chunk.range(op),
                                       .scc = namesOf(scc.members),
                                       .recursive = scc.recursive,
                                       .callers = namesOf(function.callers),
                                       .callees = namesOf(llvm::make_first_range(function.calls)),
                                       .sizeBefore = function.size,
                                       .sizeAfter = traces.lookup(op).sizeAfter,
                                       .reason = failure()};
    if (reading.listing && chunk.isCutOut && !ops[op].isPublic) {
      described.fate = protocol::FunctionFate::undecided;
      described.reason = {"notParsed", "Its callers are not in this dump."};
    } else if (reading.listing) {
      described.fate =
          described.sizeAfter ? protocol::FunctionFate::kept : protocol::FunctionFate::erased;
      described.reason = {"toolDecided", described.sizeAfter
                                             ? "The tool keeps this function."
                                             : "The tool's output does not have this function."};
    }
    return described;
  }

  /// If the tool did not get through the chunk, gives up on its functions.
  void noteFailure(Coverage &coverage, std::string_view kind) const {
    if (!reading.listing)
      coverage.giveUp(chunk.extent, {failureCode(), reading.output.message}, kind);
  }

  const ToolChunk &chunk;
  const std::vector<ListedOp> &ops;
  const Symbols symbols;

private:
  struct Trace {
    /// Some op says that it was inlined at this call.
    bool inlined = false;
    /// The call survives: where it was written, or where its function was inlined.
    bool stays = false;
    bool copyStays = false;
    std::vector<protocol::InlineCall> exposed;
    /// Of a function that stays.
    std::optional<std::uint64_t> sizeAfter;
  };

  /// The written op that `op` is a copy of, then the calls that brought it here.
  std::vector<std::size_t> chainOf(const ListedOp &op) const {
    std::vector<std::size_t> chain;
    for (const text::Offset place : op.places)
      if (opAt.contains(place))
        chain.push_back(opAt.lookup(place));
    return chain;
  }

  protocol::InlineCall exposedCall(llvm::ArrayRef<std::size_t> chain, const ListedOp &op) const {
    protocol::InlineCall call{chunk.range(chain.front()), ownerName(chain.back()), calleeName(op)};
    for (const std::size_t through : llvm::reverse(chain.drop_front()))
      call.history.push_back(calleeName(ops[through]));
    return kept(std::move(call));
  }

  static protocol::InlineCall kept(protocol::InlineCall call) {
    call.outcome = protocol::CallOutcome::kept;
    call.reason = {"toolDecided", "The tool's inliner keeps this call, and does not say why."};
    return call;
  }

  Expected<bool> foldsAway(std::size_t op) const {
    if (!simplified) {
      const Expected<const Reading *> other = chunk.after("canonicalize");
      if (!other)
        return other.error();
      if (!(*other)->listing)
        return protocol::Error{protocol::ErrorCode::requestFailed, (*other)->output.message};
      simplified.emplace();
      for (const ListedOp &survivor : (*other)->listing->ops)
        simplified->insert(survivor.places.begin(), survivor.places.end());
    }
    return !simplified->contains(ops[op].places.front());
  }

  passes::ReasonCode failureCode() const {
    const Output::End end = reading.output.end;
    if (end == Output::End::memory)
      return passes::NoAnswer::overBudget;
    return end == Output::End::deadline ? passes::NoAnswer::deadline : passes::NoAnswer::crashed;
  }

  protocol::Reason failure() const {
    return {failureCode().name(), "During inlining, " + reading.output.message + "."};
  }

  std::string ownerName(std::size_t op) const {
    return symbols.owners[op] ? *ops[*symbols.owners[op]].symbol : "";
  }

  std::vector<std::string> namesOf(const auto &functions) const {
    std::vector<std::string> names;
    names.reserve(llvm::range_size(functions));
    for (const std::size_t function : functions)
      names.push_back(*ops[function].symbol);
    return names;
  }

  const Reading &reading;
  llvm::DenseMap<text::Offset, std::size_t> opAt;
  llvm::DenseMap<std::size_t, Trace> traces;
  /// The places that are left after `--canonicalize` alone.
  mutable std::optional<std::set<text::Offset>> simplified;
};

} // namespace

Expected<protocol::InlineHistoryResult> judgeCalls(const Tool &tool,
                                                   const protocol::InlineHistoryParams &params,
                                                   Coverage &coverage, std::string_view kind) {
  const text::Span selection = tool.snapshot.selection(params.range);
  const Expected<std::vector<ToolChunk>> chunks = tool.validChunks(selection);
  if (!chunks)
    return chunks.error();
  const passes::inlining::Options options = calls::optionsFor(tool.snapshot, params.options);
  const bool namesPasses = options.defaultPipeline != passes::inlining::Options().defaultPipeline;
  const std::string pass = inlinerPass(options);
  protocol::InlineHistoryResult result{tool.snapshot.version};
  for (const ToolChunk &chunk : *chunks) {
    const Expected<const Reading *> reading = chunk.after(pass, /*sandboxed=*/namesPasses);
    if (!reading)
      return reading.error();
    const Evidence evidence(chunk, **reading);
    evidence.noteFailure(coverage, kind);
    for (const auto [index, op] : llvm::enumerate(chunk.ops())) {
      if (!isCall(op) || !startsIn(chunk, index, selection))
        continue;
      Expected<protocol::InlineCall> call = evidence.judge(index);
      if (!call)
        return call.error();
      result.calls.push_back(std::move(*call));
    }
    for (const auto &[op, function] : evidence.symbols.functions)
      if (chunk.ops()[op].hasBody && startsIn(chunk, op, selection))
        result.functions.push_back(evidence.describe(op, function));
  }
  tool.giveUpRejected(selection, coverage, kind);
  return result;
}

Expected<protocol::InlineHistoryResult> inlineHistory(const Tool &tool,
                                                      const protocol::InlineHistoryParams &params) {
  Coverage coverage(tool.snapshot, tool.snapshot.selection(params.range));
  Expected<protocol::InlineHistoryResult> result = judgeCalls(tool, params, coverage, {});
  if (result)
    result->undecided = coverage.givenUp();
  return result;
}

Expected<protocol::CallGraphResult> callGraph(const Tool &tool,
                                              const protocol::CallGraphParams &params) {
  const text::Span selection = tool.snapshot.selection(
      params.position ? protocol::Range{*params.position, *params.position} : params.range);
  const Expected<std::vector<ToolChunk>> chunks = tool.validChunks(selection);
  if (!chunks)
    return chunks.error();
  protocol::CallGraphResult result{tool.snapshot.version};
  for (const ToolChunk &chunk : *chunks)
    addGraph(chunk, params, result);
  if (!params.verdicts.value_or(false)) {
    result.undecided = tool.rejected(selection);
    return result;
  }

  protocol::InlineHistoryParams everything;
  everything.options = params.options;
  Coverage coverage(tool.snapshot, selection);
  const Expected<protocol::InlineHistoryResult> history =
      judgeCalls(tool, everything, coverage, {});
  if (!history)
    return history.error();
  result.undecided = coverage.givenUp();
  std::map<protocol::Range, protocol::CallVerdict> verdicts;
  for (const protocol::InlineCall &call : history->calls)
    verdicts[call.range] = {call.outcome, call.reason};
  for (protocol::CallGraphEdge &edge : result.edges) {
    if (edge.kind != protocol::EdgeKind::call)
      continue;
    edge.verdicts.emplace();
    for (const protocol::Range &range : edge.ranges)
      edge.verdicts->push_back(verdicts[range]);
  }
  return result;
}

} // namespace irlens::tool
