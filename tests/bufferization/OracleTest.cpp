// Findings against `mlir-opt --one-shot-bufferize`.
#include "tests/bufferization/RandomTensors.h"
#include "tests/editor/Requests.h"
#include "tests/support/PrintedOps.h"

#include <set>

using namespace irlens::test;

namespace {

struct Configuration {
  std::string passOptions;
  Json settings;

  std::string pass(const std::string &more = "") const {
    return "--one-shot-bufferize=" + passOptions + " " + more;
  }
};

/// The pass fails on recursion if it infers the layouts of results.
const Configuration usual{
    "bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map",
    Json::object()};

int lineOf(const Json &item) { return item["range"].get<Range>().start.line + 1; }

struct Counts {
  std::size_t outOfPlace = 0;
  std::size_t copies = 0;
  std::size_t overBudget = 0;
};

/// The same operands are out of place, and each has something to blame.
void compareAnalysis(const Json &findings, const std::vector<PrintedOp> &annotated,
                     Counts &counts) {
  std::multiset<int> expected;
  for (const PrintedOp &op : annotated) {
    const std::size_t begin = op.text.find("__inplace_operands_attr__");
    const std::size_t end = op.text.find(']', begin);
    for (std::size_t at = begin; at < end && (at = op.text.find("false", at + 1)) < end;)
      expected.insert(op.line);
  }
  std::multiset<int> found;
  for (const Json &finding : findings) {
    const std::string message = finding["message"];
    if (!contains(message, ", because ") || contains(message, "the loop may pass on"))
      continue;
    INFO(message);
    found.insert(lineOf(finding));
    CHECK(!finding["links"].empty());
  }
  CHECK(Json(found) == Json(expected));
  counts.outOfPlace += expected.size();
}

/// Some ops are a `memref.copy`, or are lowered to one, whatever the analysis says.
void compareCopies(const Json &findings, const std::vector<PrintedOp> &annotated,
                   const std::vector<PrintedOp> &bufferized, Counts &counts) {
  std::set<int> alwaysCopy;
  for (const PrintedOp &op : annotated)
    for (const char *word : {"insert_slice", "materialize_in", "alloc_tensor", "tensor.pad",
                             "tensor.concat", "shape", "in_parallel", "memref.copy"})
      if (contains(op.name, word))
        alwaysCopy.insert(op.line);
  std::multiset<int> expected;
  for (const PrintedOp &op : bufferized)
    if (op.name == "memref.copy" && !alwaysCopy.contains(op.line))
      expected.insert(op.line);
  std::multiset<int> found;
  for (const Json &finding : findings)
    if (finding["code"] == "copy" && !alwaysCopy.contains(lineOf(finding)))
      found.insert(lineOf(finding));
  CHECK(Json(found) == Json(expected));
  counts.copies += expected.size();
}

void compare(LspClient &client, const Configuration &configuration, const std::string &text,
             Counts &counts) {
  const auto bufferized = opsAfter({configuration.pass()}, text);
  if (!bufferized)
    return;
  auto annotated = opsAfter({configuration.pass("test-analysis-only")}, text);
  REQUIRE(annotated);
  // MLIR marks the operands of calls that it leaves alone too, and copies nothing for them.
  if (!configuration.settings.value("functionBoundaries", true))
    std::erase_if(*annotated, [](const PrintedOp &op) { return op.name.starts_with("func."); });
  const Opened file(text, {}, client);
  const Json result = client.query("irlens/findings", file.uri, {{"kinds", {"bufferization"}}});
  if (!result["undecided"].empty()) {
    CHECK(result["undecided"][0]["code"] == "overBudget");
    ++counts.overBudget;
    return;
  }
  compareAnalysis(result["findings"], *annotated, counts);
  compareCopies(result["findings"], *annotated, *bufferized, counts);
}

} // namespace

TEST_CASE("copies equal mlir-opt's on random programs, under each option") {
  const std::string loops = "allowReturnAllocsFromLoops";
  const std::string loose = usual.passOptions + " allow-return-allocs-from-loops";
  const std::vector<Configuration> configurations{
      usual,
      {loose, {{loops, true}}},
      {"allow-return-allocs-from-loops", {{loops, true}, {"functionBoundaries", false}}},
      {loose + " analysis-heuristic=top-down", {{loops, true}, {"heuristic", "topDown"}}},
      {loose + " analysis-heuristic=bottom-up-from-terminators",
       {{loops, true}, {"heuristic", "bottomUpFromTerminators"}}}};
  RandomTensors programs(seed());
  for (const Configuration &configuration : configurations) {
    INFO(configuration.passOptions);
    LspClient client({.initializationOptions = {{"bufferization", configuration.settings}}});
    Counts counts;
    for (int round = 0; round < scaled(4); ++round) {
      const std::string text = programs.module(10, configuration.settings.contains(loops));
      INFO(text);
      compare(client, configuration, text, counts);
    }
    CHECK(counts.copies > 0);
    CHECK(counts.overBudget == 0);
  }
}

TEST_CASE("copies equal mlir-opt's over the corpus") {
  Counts counts;
  const auto chunks = corpusChunks({"tensor<"}, 40);
  for (const auto &chunk : chunks) {
    INFO(chunk.first);
    compare(sharedClient(), usual, chunk.second, counts);
  }
  MESSAGE(counts.outOfPlace, " operands out of place and ", counts.copies, " copies in ",
          chunks.size(), " chunks, of which ", counts.overBudget, " are over the budget");
}
