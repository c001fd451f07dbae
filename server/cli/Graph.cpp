/// `irlens graph`: the call graph of a file, for Graphviz or as JSON.

#include "protocol/CallGraph.h"
#include "server/cli/FileQuestion.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/features/Wording.h"

#include <algorithm>
#include <iostream>

namespace irlens {
namespace {

using protocol::CallOutcome;

/// In a DOT label, a backslash starts an escape and an ampersand an entity.
std::string dotString(std::string_view name) {
  std::string label = "\"";
  for (const char c : printable(name)) {
    if (c == '"' || c == '\\')
      label += '\\';
    label += c == '&' ? std::string("&amp;") : std::string(1, c);
  }
  return label + '"';
}

void writeNode(std::ostream &out, const protocol::CallGraphNode &node) {
  std::string name;
  for (const std::string &table : node.scope.value_or(std::vector<std::string>()))
    name += table.empty() ? "" : table + "::";
  out << 'n' << node.id << " [label=" << dotString(name + node.displayName.value_or(node.name));
  if (node.declaration || node.notParsed)
    out << ", style=" << (node.declaration ? "dashed" : "dotted");
  if (!node.reachable)
    out << ", color=gray, fontcolor=gray, tooltip=unreachable";
  out << "];\n";
}

void writeEdge(std::ostream &out, const protocol::CallGraphEdge &edge) {
  out << "  n" << edge.from << " -> n" << edge.to;
  if (edge.kind != protocol::EdgeKind::call) {
    out << (edge.kind == protocol::EdgeKind::child ? " [style=dotted]" : " [style=dashed]");
  } else if (edge.verdicts) {
    const auto exception =
        std::ranges::find_if(*edge.verdicts, [](const protocol::CallVerdict &verdict) {
          return verdict.reason.has_value();
        });
    if (exception == edge.verdicts->end())
      out << " [color=darkgreen]";
    else
      out << " [color=" << (exception->outcome == CallOutcome::kept ? "red" : "gray")
          << ", label=" << dotString(exception->reason->code) << ']';
  } else if (edge.ranges.size() > 1) {
    out << " [label=" << edge.ranges.size() << ']';
  }
  out << ";\n";
}

std::string caption(const std::vector<protocol::Undecided> &undecided) {
  const std::string &first = undecided.front().message;
  return undecided.size() == 1
             ? first
             : first + " Not analysed either: " + counted(undecided.size() - 1, "more function") +
                   ".";
}

void writeDot(std::ostream &out, const protocol::CallGraphResult &graph) {
  out << "digraph calls {\n  rankdir=LR;\n  node [shape=box];\n";
  for (const protocol::CallGraphScc &scc : graph.sccs) {
    if (scc.recursive)
      out << "  subgraph cluster_" << scc.nodes.front() << " {\n    label=\"recursive\";\n";
    for (const std::uint32_t id : scc.nodes)
      writeNode(out << (scc.recursive ? "    " : "  "), graph.nodes[id]);
    if (scc.recursive)
      out << "  }\n";
  }
  for (const protocol::CallGraphEdge &edge : graph.edges)
    writeEdge(out, edge);
  // The graph's label comes last, since subgraphs would inherit it.
  if (!graph.undecided.empty())
    out << "  label=" << dotString(caption(graph.undecided)) << ";\n";
  out << "}\n";
}

class GraphCommand : public Subcommand {
public:
  Description describe() override {
    return {"graph",
            "Print the call graph of a file, with its SCCs",
            {{.names = "file",
              .target = &path,
              .help = "A file of MLIR or LLVM IR, or - for standard input",
              .valueName = "FILE",
              .required = true},
             {"--format",
              &format,
              "Graphviz, or the result of irlens/callGraph",
              "FORMAT",
              {"dot", "json"}},
             {"--verdicts", &verdicts, "Add what the inliner does with each call"}},
            "  irlens graph --verdicts a.mlir | dot -Tsvg > calls.svg"};
  }

  int run(const Toolkit &toolkit) override {
    const auto paramsFor = [&](const std::string &uri) {
      protocol::CallGraphParams params;
      params.textDocument.uri = uri;
      params.verdicts = verdicts;
      return protocol::encode(params);
    };
    bool hasCompilerFailed = false;
    const int exitCode =
        askAboutFile(toolkit, path, "irlens/callGraph", paramsFor,
                     [&](const protocol::RawJson &graph, const std::string &name) {
                       print(graph, name);
                       hasCompilerFailed =
                           graph.text.find(R"("code":"optToolFailed")") != std::string::npos;
                     });
    return hasCompilerFailed ? exitMisuse : exitCode;
  }

private:
  void print(const protocol::RawJson &graph, const std::string &name) const {
    if (format == "json") {
      std::cout << graph.text << '\n';
      return;
    }
    const auto decoded = protocol::decodeText<protocol::CallGraphResult>(graph.text);
    writeDot(std::cout, *decoded);
    complainOf(name, decoded->undecided);
  }

  std::string path;
  std::string format = "dot";
  bool verdicts = false;
};

} // namespace

std::unique_ptr<Subcommand> makeGraphCommand() { return std::make_unique<GraphCommand>(); }

} // namespace irlens
