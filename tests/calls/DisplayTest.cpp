/// The call graph and the inliner as users see them: methods, findings, lenses and the command.

#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

using namespace irlens::test;

namespace {

const std::string program = R"(func.func private @ext(memref<512xf64>)
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}
func.func private @leaf() {
  %buffer = memref.alloca() : memref<512xf64>
  call @ext(%buffer) : (memref<512xf64>) -> ()
  return
}
func.func private @mid() {
  call @leaf() : () -> ()
  return
}
func.func private @hook() {
  return
}
func.func @main(%again: i1) -> (() -> ()) {
  cf.br ^loop
^loop:
  call @mid() : () -> ()
  cf.cond_br %again, ^loop, ^done
^done:
  %f = constant @hook : () -> ()
  return %f : () -> ()
}
)";

Position at(std::string_view needle) { return rangeOf(program, needle).start; }

using Names = std::vector<std::string>;

Names edgesOf(const Json &graph) {
  const auto nameOf = [&](const Json &id) -> std::string {
    return graph["nodes"][id.get<std::size_t>()]["name"];
  };
  Names edges;
  for (const Json &edge : graph["edges"])
    edges.push_back(nameOf(edge["from"]) + " " + edge["kind"].get<std::string>() + " " +
                    nameOf(edge["to"]));
  return edges;
}

Names nodesWhere(const Json &graph, const char *flag, bool value) {
  Names names;
  for (const Json &node : graph["nodes"])
    if (node.value(flag, false) == value)
      names.push_back(node["name"]);
  return names;
}

std::string findingsAt(LspClient &client, const std::string &uri, Position position) {
  const Json result =
      client.at("irlens/findings", uri, position, {{"kinds", {"inlining", "callGraph"}}});
  std::string messages;
  for (const Json &finding : result["findings"])
    messages += finding["message"].get<std::string>() + "\n";
  return messages;
}

} // namespace

TEST_CASE("the graph has address-taken edges and marks what nothing reaches") {
  LspClient client;
  const std::string uri = client.open(program);
  const Json graph = client.query("irlens/callGraph", uri);
  CHECK(edgesOf(graph) == Names{"ping call pong", "pong call ping", "leaf call ext",
                                "mid call leaf", "main call mid", "main reference hook"});
  CHECK(nodesWhere(graph, "reachable", false) == Names{"ping", "pong"});
  CHECK(nodesWhere(graph, "declaration", true) == Names{"ext"});
  CHECK(graph["sccs"][1] == Json{{"nodes", {1, 2}}, {"recursive", true}});

  const Json near = client.at("irlens/callGraph", uri, at("call @leaf"), {{"verdicts", true}});
  CHECK(edgesOf(near) == Names{"mid call leaf", "main call mid"});
  CHECK(nodesWhere(near, "frontier", false) == Names{"mid"});
  CHECK(near["focus"] == 1);
  CHECK(near["edges"][0]["verdicts"][0]["outcome"] == "inlined");
  CHECK(client.at("irlens/callGraph", uri, at("call @leaf"), {{"depth", 2}})["nodes"].size() == 4);
  CHECK(client.at("irlens/callGraph", uri, at("call @leaf"), {{"maxNodes", 2}})["truncated"] ==
        true);
  CHECK(
      edgesOf(client.query("irlens/callGraph", uri, {{"range", rangeOf(program, "call @mid")}})) ==
      Names{"main call mid"});
}

TEST_CASE("a neighbourhood knows of a cycle that leaves it, and parses little else") {
  std::string text;
  for (int i = 0; i < 60; ++i)
    text += "func.func @f" + std::to_string(i) + "() {\n  call @f" +
            std::to_string(i == 5 ? 0 : std::min(i + 1, 59)) + "() : () -> ()\n  return\n}\n";
  LspClient client;
  const std::string uri = client.open(text);
  const Json ring = client.at("irlens/callGraph", uri, rangeOf(text, "func.func @f2(").start);
  CHECK(ring["sccs"] == Json::array({{{"nodes", {0, 1, 2}}, {"recursive", true}, {"omitted", 3}}}));
  const auto sccOfF2 = [&](int maxNodes) {
    return client.at("irlens/callGraph", uri, rangeOf(text, "func.func @f2(").start,
                     {{"wholeScc", true}, {"maxNodes", maxNodes}})["sccs"][0];
  };
  CHECK(sccOfF2(9) == Json{{"nodes", {0, 1, 2, 3, 4, 5}}, {"recursive", true}});
  CHECK(sccOfF2(4)["omitted"] == 2);
  CHECK(client.at("irlens/callGraph", uri, rangeOf(text, "func.func @f9(").start)["sccs"].size() ==
        3);
  CHECK(client.request("irlens/status")["perDocument"][0]["analyserParsedUnits"] < 20);
}

TEST_CASE("a function with errors is a node, with the edges that its text shows") {
  LspClient client;
  const std::string uri = client.open(R"(func.func private @leaf() { return }
func.func @broken() {
  %x = arith.addi
  call @leaf() : () -> ()
}
func.func @main() {
  call @broken() : () -> ()
  return
}
// -----
tt.func @kernel() { tt.call @helper() : () -> () }
tt.func @helper() { tt.return }
)");
  const Json graph = client.query("irlens/callGraph", uri);
  CHECK(edgesOf(graph) ==
        Names{"broken reference leaf", "main call broken", "kernel reference helper"});
  CHECK(nodesWhere(graph, "notParsed", true) == Names{"broken", "kernel", "helper"});
  CHECK(nodesWhere(graph, "reachable", false).empty());
}

TEST_CASE("a function after inlining maps each op to its source and chain") {
  LspClient client;
  const std::string uri = client.open(program);
  const Json after = client.at("irlens/afterInlining", uri, at("cf.br ^loop"));
  const std::string text = after["text"];
  int found = 0;
  for (const Json &op : after["ops"]) {
    if (!contains(split(text).at(op["line"]), "call @ext"))
      continue;
    ++found;
    CHECK(op["source"]["start"] == Json(at("call @ext")));
    CHECK(op["chain"] == Json{"main", "mid", "leaf"});
    CHECK(op["calls"][0]["start"] == Json(at("call @mid")));
    CHECK(op["calls"][1]["start"] == Json(at("call @leaf")));
  }
  CHECK(found == 1);
  const Json error = client.errorOf("irlens/afterInlining",
                                    {{"textDocument", {{"uri", uri}}}, {"position", at("@ext")}});
  CHECK(error["message"] == "@ext has no body.");
}

TEST_CASE("findings") {
  LspClient client;
  const std::string uri = client.open(program);
  const std::string onCall = findingsAt(client, uri, at("call @mid"));
  CHECK(contains(onCall, "@mid is inlined into @main in round 1"));
  CHECK(contains(onCall, "an alloca of 4096 bytes inside a loop"));
  CHECK(contains(onCall, "entry block of @main"));
  CHECK(!contains(findingsAt(client, uri, at("call @leaf")), "alloca"));
  const std::string onFunction = findingsAt(client, uri, at("func.func private @mid"));
  CHECK(contains(onFunction,
                 "2 ops, and 3 after inlining. @mid is moved into its last caller, @main"));
  CHECK(contains(onFunction, "Called by @main. Calls @leaf."));
  const std::string onRing = findingsAt(client, uri, at("func.func private @ping"));
  CHECK(contains(onRing, "recursive SCC of 2: @ping, @pong"));
  CHECK(contains(onRing, "No chain of calls"));
}

TEST_CASE("the locations of an inlined dump are decoded") {
  const std::string dump =
      runMlirOpt({"--inline", "--mlir-print-debuginfo"}, R"(func.func private @ext()
func.func @leaf() {
  call @ext() : () -> ()
  return
}
func.func @mid() {
  call @leaf() : () -> ()
  return
}
func.func @main() {
  call @mid() : () -> ()
  vector.print str "x" loc(fused["a.c":1:2, callsite("g"("b.c":3:4) at "f"("a.c":5:6))])
  return
})")
          .out;
  LspClient client;
  const std::string uri = client.open(dump);
  CHECK(contains(findingsAt(client, uri, positionAt(dump, dump.rfind("call @ext"))),
                 "main (<stdin>:11:3) → mid (<stdin>:7:3) → leaf (<stdin>:3:3)"));
  CHECK(contains(findingsAt(client, uri, rangeOf(dump, "vector.print").start),
                 "fused from a.c:1:2; f (a.c:5:6) → g (b.c:3:4)"));
}

TEST_CASE("call hierarchy") {
  LspClient client;
  const std::string uri = client.open(program);
  const auto itemAt = [&](std::string_view needle) {
    return client.at("textDocument/prepareCallHierarchy", uri, at(needle)).at(0);
  };
  CHECK(itemAt("call @leaf")["name"] == "leaf");
  CHECK(itemAt("%buffer =")["name"] == "leaf");
  const Json hook = itemAt("@hook :");
  CHECK(hook["selectionRange"] == Json(rangeOf(program, "@hook")));
  const Json incoming = client.request("callHierarchy/incomingCalls", {{"item", hook}});
  REQUIRE(incoming.size() == 1);
  CHECK(incoming[0]["fromRanges"][0]["start"] == Json(at("%f = constant")));
  client.change(uri, {}, "\n\n\n\n\n");
  const Json outgoing =
      client.request("callHierarchy/outgoingCalls", {{"item", incoming[0]["from"]}});
  REQUIRE(outgoing.size() == 2);
  CHECK(outgoing[0]["to"]["name"] == "mid");
}

TEST_CASE("code lenses are filled in at once in a small document, and on request in a large one") {
  LspClient client;
  const auto titlesFor = [&](const std::string &text, bool isLazy) {
    Names titles;
    for (Json lens : client.query("textDocument/codeLens", client.open(text))) {
      CHECK(lens.contains("command") != isLazy);
      if (isLazy)
        lens = client.request("codeLens/resolve", lens);
      CHECK(lens["command"]["title"] != "");
      CHECK(lens["command"]["arguments"][1] == lens["range"]["start"]);
      if (lens["range"]["start"]["line"] == at("func.func private @ping").line)
        titles.push_back(lens["command"]["title"]);
    }
    return titles;
  };
  const Names expected{"1 caller, 1 callee, recursive SCC of 2, unreachable",
                       "2 → 2 ops after inlining"};
  CHECK(titlesFor(program, false) == expected);
  CHECK(titlesFor(program + "//" + std::string(40000, '.'), true) == expected);
  titlesFor("memref.global @g : memref<i8>\nfunc.func @leaf() {\n"
            "  %g = memref.get_global @g : memref<i8>\n  return\n}\n//" +
                std::string(40000, '.'),
            true);
}

TEST_CASE("irlens graph") {
  const Outcome dot =
      runIrlens({"graph", "-"}, {.input = program + R"(func.func private @"a\22b&c"())"});
  CHECK(dot.status == 0);
  CHECK(contains(
      dot.out,
      "subgraph cluster_1 {\n    label=\"recursive\";\n    n1 [label=\"ping\", color=gray"));
  CHECK(contains(dot.out, "n6 -> n5 [style=dashed];"));
  CHECK(contains(dot.out, R"(label="a\"b&amp;c")"));
  CHECK(contains(runIrlens({"graph", "--verdicts", "-"}, {.input = program}).out,
                 "n1 -> n2 [color=red, label=\"callsBack\"];"));
  CHECK(Json::parse(runIrlens({"graph", "--format", "json", "-"}, {.input = program}).out)["nodes"]
            .size() == 7);
  const Outcome broken = runIrlens({"graph", "-"}, {.input = "func.func @f() {\n  %x =\n}"});
  CHECK(broken.status == 1);
  CHECK(contains(broken.out, "style=dotted"));
  CHECK(runIrlens({"graph", "no-such-file.mlir"}).status == 2);
}
