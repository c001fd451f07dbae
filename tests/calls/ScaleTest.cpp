/// Programs whose inlined bodies do not fit in memory together.

#include "tests/support/Daemon.h"
#include "tests/support/Shapes.h"
#include "tests/support/Test.h"

#include <numeric>
#include <random>

using namespace irlens::test;

namespace {

/// Has a finding of CSE, one of the call graph and one of the inliner.
const std::string bystander = R"(func.func private @unused() { return }
func.func @leaf() { return }
func.func @bystander(%x: i32) -> (i32, i32) {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  call @leaf() : () -> ()
  return %a, %b : i32, i32
}
)";

/// How many findings there are of each `kind.code`.
std::map<std::string, int> tally(const Json &findings) {
  std::map<std::string, int> counts;
  for (const Json &finding : findings)
    ++counts[finding["kind"].get<std::string>() + "." + finding["code"].get<std::string>()];
  return counts;
}

Json budgetOf(int ops) { return {{"options", {{"budget", ops}}}}; }

/// Each function also calls one that has no body, so that its callers have that call to judge.
std::string withExternalCalls(std::string text) {
  const std::string call = "  func.call @external() : () -> ()\n";
  for (std::size_t at = 0; (at = text.find("  return", at)) != std::string::npos;
       at += call.size() + 1)
    text.insert(at, call);
  return text + "func.func private @external()\n";
}

} // namespace

TEST_CASE("check survives a long chain of calls, and loses only the verdicts at its top") {
  const Outcome outcome = runIrlens({"check", "--format", "json", "-"},
                                    {.input = shapeNamed("chain").text(4000) + bystander});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  std::map<std::string, int> counts = tally(Json::parse(outcome.out)["files"][0]["findings"]);
  CHECK(counts["cse.duplicate"] == 1);
  CHECK(counts["callGraph.unreachable"] == 1);
  CHECK(counts["inlining.inlined"] > 1000);
  CHECK(counts["inlining.inlined"] + counts["inlining.undecided"] == 4000);
}

TEST_CASE("a program that grows too much as a whole is decided one function at a time") {
  LspClient client;
  const std::string text = shapeNamed("dag").text(1500) + bystander;
  const std::string uri = client.open(text);
  const Json findings = client.query("irlens/findings", uri)["findings"];
  std::map<std::string, int> counts = tally(findings);
  CHECK(counts["cse.duplicate"] >= 1);
  CHECK(counts["inlining.inlined"] > 1000);
  CHECK(counts["inlining.inlined"] + counts["inlining.undecided"] == (2 * 1499) + 1);

  const auto putOff = std::find_if(findings.begin(), findings.end(), [](const Json &finding) {
    return finding["code"] == "undecided" && contains(finding.dump(), "this function alone");
  });
  REQUIRE(putOff != findings.end());
  const Json alone = client.query("irlens/inlineHistory", uri, {{"range", (*putOff)["range"]}});
  CHECK(alone["calls"][0]["outcome"] == "inlined");
  CHECK(client.query("irlens/findings", uri)["findings"] == findings);
}

TEST_CASE("one question does not inline all of a long chain") {
  LspClient client;
  const std::string text = shapeNamed("chain").text(6000);
  const Json history = client.query("irlens/inlineHistory", client.open(text),
                                    {{"range", rangeOf(text, "%0 = func.call @f5998(")}});
  CHECK(contains(history["calls"][0]["reason"].dump(), "budget for callees"));
}

TEST_CASE("inlined bodies share one limit on memory, over all chunks") {
  if (__has_feature(address_sanitizer)) {
    saySkipped("the memory run, since ASan holds on to what is freed");
    return;
  }
  // Held together, the bodies take twice what the worker may.
  const Daemon daemon({"--max-worker-memory", "160"});
  LspClient client = daemon.connect();
  std::string text;
  for (int chunk = 0; chunk < 12; ++chunk)
    text += shapeNamed("chain").text(440) + "// -----\n";
  const Json history = client.query("irlens/inlineHistory", client.open(text), budgetOf(2000));
  CHECK(history["calls"].size() == 12 * 439);
  for (const Json &call : history["calls"])
    REQUIRE(call["outcome"] == "inlined");
  CHECK(daemon.status()["perDocument"][0]["workerRestarts"] == 0);
}

TEST_CASE("an analysis that runs the worker out of memory costs no other its findings") {
  if (__has_feature(address_sanitizer)) {
    saySkipped("the memory run, since ASan holds on to what is freed");
    return;
  }
  const Daemon daemon({"--max-worker-memory", "120"});
  LspClient client = daemon.connect();
  const std::string uri = client.open(bystander + shapeNamed("chain").text(1300));
  const Json findings = client.query("irlens/findings", uri)["findings"];
  std::map<std::string, int> counts = tally(findings);
  CHECK(counts["cse.duplicate"] == 1);
  CHECK(counts["callGraph.unreachable"] == 1);
  CHECK(counts["inlining.crashed"] > 0);
  CHECK(contains(findings.dump(), "out of memory"));

  // A smaller question still has all its answers.
  const Json hints =
      client.query("textDocument/inlayHint", uri, {{"range", Range{{0, 0}, {8, 0}}}});
  CHECK(contains(hints.dump(), "inlined"));
}

TEST_CASE("the copying in one SCC is limited") {
  LspClient client;
  const auto outcomes = [&](int size) {
    const std::string uri = client.open(shapeNamed("scc").text(size));
    return client.query("irlens/findings", uri, {{"kinds", {"inlining"}}})["findings"];
  };
  CHECK(tally(outcomes(200))["inlining.undecided"] == 0);
  const Json large = outcomes(2000);
  CHECK(tally(large)["inlining.undecided"] > 0);
  CHECK(contains(large.dump(), "budget for one SCC"));
}

TEST_CASE("answers are the same in any order, though bodies are dropped and made again") {
  // At this budget the process holds 15,000 ops, which is less than each of these comes to.
  const Json params = budgetOf(300);
  std::mt19937 random(seed());
  for (const std::string &text :
       {shapeNamed("chain").text(260), withExternalCalls(shapeNamed("chain").text(200)),
        withExternalCalls(shapeNamed("dag").text(150))}) {
    LspClient client;
    const std::string inOrder = client.open(text);
    const Json expected = client.query("irlens/inlineHistory", inOrder, params);
    const Json unlimited = client.query("irlens/inlineHistory", client.open(text));
    CHECK(contains(expected.dump(), "overBudget"));

    std::vector<std::size_t> order(expected["calls"].size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    order.resize(100);
    const std::string shuffled = client.open(text);
    for (const std::size_t index : order) {
      const Json &call = expected["calls"][index];
      Json ranged = params;
      ranged["range"] = call["range"];
      REQUIRE(client.query("irlens/inlineHistory", shuffled, ranged)["calls"][0] == call);
      if (call["outcome"] != "undecided")
        REQUIRE(call == unlimited["calls"][index]);
    }
  }
}

TEST_CASE("a body that was dropped is shown as it first was, with the origins of its ops") {
  LspClient client;
  const std::string text =
      shapeNamed("dag").text(30) + "// -----\n" + shapeNamed("chain").text(100);
  const std::string uri = client.open(text);
  const auto show = [&](int number) {
    const Position start = rangeOf(text, "@f" + std::to_string(number) + "(%m: ").start;
    return client.at("irlens/afterInlining", uri, start);
  };
  const auto steps = [&] {
    return client.request("irlens/status")["perDocument"][0]["analysisSteps"].get<int>();
  };
  std::vector<Json> shown;
  shown.reserve(30);
  for (int number = 0; number < 30; ++number)
    shown.push_back(show(number));
  // The chain crowds them out, since little is kept at this budget.
  client.query("irlens/inlineHistory", uri, budgetOf(50));
  const int before = steps();
  for (int number = 29; number >= 0; --number)
    CHECK(show(number) == shown[number]);
  CHECK(steps() > before + 10);
}
