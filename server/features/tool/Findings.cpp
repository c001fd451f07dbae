/// The tool's answers in the form that hover, hints and `irlens check` show.
#include "server/features/Findings.h"
#include "passes/common/Names.h"
#include "server/features/Analysis.h"
#include "server/features/tool/Tool.h"

#include "llvm/ADT/STLExtras.h"

namespace irlens::tool {
namespace {

protocol::Finding findingOf(const protocol::CseCandidate &candidate) {
  const std::string code(protocol::nameOf(candidate.kind));
  protocol::Finding finding{.code = code,
                            .range = candidate.range,
                            .label = code,
                            .message = candidate.reason.message,
                            .unnecessary = true,
                            .kind = "cse"};
  if (candidate.existing) {
    finding.label += " of line " + std::to_string(candidate.existing->start.line + 1);
    finding.links.push_back({*candidate.existing, "the op that replaces it"});
  }
  return finding;
}

protocol::Finding findingOf(const protocol::InlineCall &call) {
  const std::string code(protocol::nameOf(call.outcome));
  return {.code = code,
          .range = call.range,
          .function = call.caller,
          .label = code,
          .message = call.reason ? call.reason->message : "The tool's inliner inlines this call.",
          .kind = "inlining"};
}

std::vector<protocol::Finding> findingsOf(const protocol::CallGraphResult &graph) {
  std::vector<protocol::Finding> found;
  for (const protocol::CallGraphScc &scc : graph.sccs)
    for (const std::uint32_t id : scc.nodes) {
      const protocol::CallGraphNode &node = graph.nodes[id];
      const auto add = [&](const std::string &code, const std::string &predicate) {
        found.push_back({.code = code,
                         .range = node.range,
                         .function = node.name,
                         .label = code,
                         .message = passes::mention(node.name) + predicate,
                         .unnecessary = code == "unreachable",
                         .kind = "callGraph"});
      };
      if (!node.frontier && scc.recursive)
        add("recursive", " is recursive.");
      if (!node.frontier && !node.reachable)
        add("unreachable", " is not called or named by anything that a public symbol leads to.");
    }
  return found;
}

/// Of one of the kinds that the tool answers for.
Expected<std::vector<protocol::Finding>> findingsOf(const Tool &tool, const std::string &kind,
                                                    const protocol::QueryParams &query,
                                                    Coverage &coverage) {
  std::vector<protocol::Finding> found;
  if (kind == "callGraph") {
    const auto graph = callGraph(tool, {query});
    if (!graph)
      return graph.error();
    found = findingsOf(*graph);
  } else if (kind == "cse") {
    const auto cse = cseCandidates(tool, query);
    if (!cse)
      return cse.error();
    for (const protocol::CseCandidate &candidate : cse->candidates)
      found.push_back(findingOf(candidate));
  } else {
    const auto history = judgeCalls(tool, {query}, coverage, kind);
    if (!history)
      return history.error();
    for (const protocol::InlineCall &call : history->calls)
      found.push_back(findingOf(call));
  }
  return found;
}

bool isAt(const protocol::Finding &finding, protocol::Position position) {
  // The findings about a function are not about the ops in it.
  if (finding.kind == "callGraph")
    return position.line == finding.range.start.line;
  return finding.range.start <= position && position <= finding.range.end;
}

} // namespace

protocol::FindingsResult findings(const Tool &tool, protocol::FindingsParams params) {
  const text::Span selection = selectionOf(tool.snapshot, params);
  Coverage coverage(tool.snapshot, selection);
  std::vector<std::string> ownKinds = params.kinds.value_or(findingKinds());
  if (ownKinds.empty())
    tool.giveUpRejected(selection, coverage);
  protocol::FindingsResult result{tool.snapshot.version};
  const protocol::QueryParams query{{}, params.position ? std::nullopt : params.range};
  for (const std::string kind : {"inlining", "callGraph", "cse"}) {
    if (std::erase(ownKinds, kind) == 0)
      continue;
    tool.giveUpRejected(selection, coverage, kind);
    // The tool's findings are all remarks.
    if (params.atLeast == protocol::Importance::warning)
      continue;
    const auto found = findingsOf(tool, kind, query, coverage);
    if (!found)
      coverage.giveUp(selection, {passes::NoAnswer::optToolFailed, found.error().message}, kind);
    else
      llvm::copy_if(*found, std::back_inserter(result.findings), [&](const auto &finding) {
        return !params.position || isAt(finding, *params.position);
      });
  }

  params.kinds = ownKinds;
  llvm::append_range(result.findings, runAnalyses(tool.snapshot, params, coverage));
  for (const std::string &kind : ownKinds)
    coverage.giveUpUnread(kind);
  std::ranges::stable_sort(result.findings, {}, &protocol::Finding::range);
  result.undecided = coverage.givenUp();
  result.functions = coverage.count();
  return result;
}

} // namespace irlens::tool
