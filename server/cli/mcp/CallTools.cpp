/// The tools `call_graph` and `inline_history`.

#include "passes/common/Names.h"
#include "protocol/CallGraph.h"
#include "server/cli/check/Functions.h"
#include "server/cli/mcp/Tool.h"
#include "server/features/Wording.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace irlens::mcp {
namespace {

using passes::mention;
using protocol::CallGraphEdge;
using protocol::CallGraphNode;
using protocol::CallGraphResult;
using protocol::InlineCall;

/// With its line, which tells overloads apart.
std::string nameOf(const CallGraphNode &node) {
  return mention(node.name) + " (" + lineOf(node.range) + (node.declaration ? ", no body" : "") +
         (node.reachable ? "" : ", unreachable") + ")";
}

std::string describe(const CallGraphEdge &edge, const CallGraphResult &graph) {
  constexpr std::array verbs{" calls ", " contains ", " refers to "};
  const auto name = [&](std::uint32_t id) {
    return id == graph.focus ? "it" : nameOf(graph.nodes[id]);
  };
  std::string text =
      name(edge.from) + verbs.at(static_cast<std::size_t>(edge.kind)) + name(edge.to);
  if (!edge.ranges.empty())
    text += " on " + lineOf(edge.ranges.front());
  if (edge.ranges.size() > 1)
    text += " and in " + counted(edge.ranges.size() - 1, "more place");
  return text;
}

std::string describe(const protocol::CallGraphScc &scc, const CallGraphResult &graph) {
  constexpr std::size_t most = 4;
  std::vector<std::string> names;
  for (const std::uint32_t id : llvm::ArrayRef(scc.nodes).take_front(most))
    names.push_back(nameOf(graph.nodes[id]));
  if (scc.nodes.size() > most)
    names.push_back(std::to_string(scc.nodes.size() - most) + " more");
  return "Recursive: " + llvm::join(names, ", ");
}

void addRecursion(Answer &answer, const CallGraphResult &graph) {
  for (const protocol::CallGraphScc &scc : graph.sccs)
    if (scc.recursive)
      answer.entries.push_back(describe(scc, graph));
}

Answer overviewOf(const CallGraphResult &graph) {
  Answer answer;
  addRecursion(answer, graph);
  answer.head = {counted(graph.nodes.size(), "function") + ", " +
                 counted(graph.edges.size(), "edge") + " and " +
                 counted(answer.entries.size(), "recursive SCC") +
                 ". Name a function for its callers and callees."};
  for (const CallGraphEdge &edge : graph.edges)
    answer.entries.push_back(describe(edge, graph));
  answer.addUndecided(graph.undecided);
  return answer;
}

Answer neighbourhoodOf(CallGraphResult graph) {
  const std::uint32_t focus = *graph.focus;
  const auto ends = [&](std::uint32_t CallGraphEdge::*end) {
    return llvm::count_if(graph.edges, [&](const CallGraphEdge &edge) {
      return edge.kind == protocol::EdgeKind::call && edge.*end == focus;
    });
  };
  const CallGraphNode &node = graph.nodes[focus];
  Answer answer{{nameOf(node) + " has " + counted(ends(&CallGraphEdge::to), "known caller") +
                 " and " + counted(ends(&CallGraphEdge::from), "known callee") + "."}};
  if (node.notParsed)
    answer.head = {nameOf(node) + " could not be read, so its edges are only mentions by name."};
  addRecursion(answer, graph);
  std::ranges::stable_sort(graph.edges, {}, [&](const CallGraphEdge &edge) {
    return std::pair(edge.from != focus, edge.to != focus);
  });
  for (const CallGraphEdge &edge : graph.edges)
    answer.entries.push_back(describe(edge, graph));
  answer.addUndecided(graph.undecided);
  return answer;
}

void runCallGraph(ToolCall &call, const protocol::CallGraphArguments &arguments) {
  if (arguments.depth && (*arguments.depth == 0 || !arguments.function))
    return call.fail("depth is at least 1, and goes with function");
  call.open(arguments.path, arguments.function, [&call, arguments](const OpenFile &file) {
    if (file.ranges.size() > 1)
      return call.replyAbout(file, choiceAmong(file));
    protocol::CallGraphParams params;
    params.textDocument.uri = file.uri;
    if (const std::optional<protocol::Range> &range = file.ranges.front())
      params.position = range->start;
    params.depth = arguments.depth;
    params.maxNodes = UINT32_MAX;
    call.ask<CallGraphResult>("irlens/callGraph", params, [=, &call](CallGraphResult graph) {
      if (graph.focus)
        call.replyAbout(file, neighbourhoodOf(std::move(graph)));
      else if (!arguments.function)
        call.replyAbout(file, overviewOf(graph));
      else
        call.fail(graph.undecided.empty() ? "'" + *arguments.function + "' is not a function"
                                          : graph.undecided.front().message);
    });
  });
}

/// Lists calls, each with those that its inlining brought.
class History {
public:
  explicit History(protocol::InlineHistoryArguments arguments) : arguments(std::move(arguments)) {}

  Answer of(const std::vector<protocol::InlineHistoryResult> &results) {
    std::vector<protocol::Undecided> undecided;
    for (const protocol::InlineHistoryResult &result : results) {
      for (const InlineCall &call : result.calls)
        add(call);
      llvm::append_range(undecided, result.undecided);
    }
    // A call that is not inlined is the likelier question, and one that is written the plainer.
    std::ranges::stable_sort(calls, {}, [](const InlineCall *call) {
      return std::pair(!call->history.empty(), !call->reason);
    });
    Answer answer{
        {outcomes.empty() ? "No calls in what was analysed." : "Calls: " + tally(outcomes) + "."}};
    if (!outcomes.empty() && (arguments.callee || arguments.outcome))
      answer.head.front() += " Those that match: " + std::to_string(calls.size()) + ".";
    if (arguments.function)
      for (const protocol::InlineHistoryResult &result : results)
        for (const protocol::InlineFunction &function : result.functions)
          answer.entries.push_back(describe(function));
    for (const InlineCall *call : calls)
      answer.entries.push_back(describe(*call, arguments.function && results.size() == 1));
    answer.addUndecided(undecided);
    return answer;
  }

private:
  void add(const InlineCall &call) {
    ++outcomes[std::string(protocol::nameOf(call.outcome)) +
               (call.reason ? " (" + call.reason->code + ")" : "")];
    if ((!arguments.outcome || call.outcome == arguments.outcome) &&
        (!arguments.callee || check::isNameOf(*arguments.callee, call.callee)))
      calls.push_back(&call);
    for (const InlineCall &exposed : call.exposed)
      add(exposed);
  }

  static std::string describe(const protocol::InlineFunction &function) {
    const std::string text = mention(function.name) + " (" + lineOf(function.range) + ") has " +
                             counted(function.sizeBefore, "op");
    if (function.sizeAfter)
      return text + ", and " + std::to_string(*function.sizeAfter) + " after inlining.";
    return text + ". " + (function.undecided ? function.undecided->message : "");
  }

  static std::string describe(const InlineCall &call, bool isCallerKnown) {
    std::string text =
        lineOf(call.range) + ": " + (isCallerKnown ? "" : mention(call.caller) + " -> ");
    for (const std::string &through : call.history)
      text += mention(through) + " -> ";
    text += (call.callee.empty() ? "an indirect callee" : mention(call.callee)) + ": " +
            std::string(protocol::nameOf(call.outcome));
    if (call.round)
      text += " in round " + std::to_string(*call.round);
    if (call.reason)
      text += " (" + call.reason->code + "). " + call.reason->message;
    if (call.reason && call.reason->range && call.reason->range != call.range)
      text += " See " + lineOf(*call.reason->range) + ".";
    return text;
  }

  protocol::InlineHistoryArguments arguments;
  std::map<std::string, std::size_t> outcomes;
  std::vector<const InlineCall *> calls;
};

void runInlineHistory(ToolCall &call, const protocol::InlineHistoryArguments &arguments) {
  call.open(arguments.path, arguments.function, [&call, arguments](const OpenFile &file) {
    protocol::InlineHistoryParams params;
    params.options = arguments.inliner;
    params.withUsers = false;
    call.askEach<protocol::InlineHistoryResult>(
        "irlens/inlineHistory", file, params, [&call, arguments, file](const auto &results) {
          call.replyAbout(file, History(arguments).of(results));
        });
  });
}

} // namespace

Tool callGraphTool() {
  return makeTool("call_graph",
                  "Who calls a function and what it calls, or else the whole graph with its "
                  "recursive SCCs.",
                  {{"depth", "How many calls away from the function to go; 1 by default"}},
                  runCallGraph);
}

Tool inlineHistoryTool() {
  return makeTool(
      "inline_history",
      "What mlir-opt --inline does with each call, and why one is kept. 'a -> b -> c' "
      "is a call of c that inlining b brought into a. In a large file, name a function.",
      {{"function", "The caller: a symbol, or the end of a demangled name"},
       {"callee", "Only calls of this function"},
       {"outcome", "Only calls with this outcome"}},
      runInlineHistory);
}

} // namespace irlens::mcp
