/// Real models and kernels, against what their own compilers do to them.
#include "tests/compilers/Compilers.h"

#include <set>

using namespace irlens::test;

namespace {

int lineOf(const Json &item) { return item["range"]["start"]["line"].get<int>() + 1; }

/// The oracle knows an op by the line of its location, which is its last, and lists those inside.
void addLines(const std::vector<std::string_view> &lines, const Json &op, std::set<int> &found) {
  for (int line = lineOf(op); line <= op["range"]["end"]["line"].get<int>() + 1; ++line)
    if (contains(lines[line - 1].substr(lines[line - 1].rfind(' ')), " loc(#loc") &&
        lines[line - 1].ends_with(")"))
      found.insert(line);
}

struct Tally {
  std::size_t hoisted = 0;
  std::size_t loopsUnseen = 0;
  std::size_t erased = 0;
  std::size_t reasons = 0;
  std::size_t unexplained = 0;

  void addReason(const Json &item) {
    ++reasons;
    unexplained += item["reason"]["code"] == "toolDecided" ? 1 : 0;
  }
};

void compare(LspClient &client, const std::string &text, const Json &oracle, Tally &tally) {
  const std::string uri = client.open(text);
  CHECK(client.diagnostics(uri) == Json::array());
  const Json cse = client.query("irlens/cseCandidates", uri);
  const Json history = client.query("irlens/inlineHistory", uri);
  CHECK(cse["undecided"] == Json::array());
  CHECK(history["undecided"] == Json::array());

  const std::vector<std::string_view> lines = split(text);
  std::set<int> erased;
  for (const Json &candidate : cse["candidates"]) {
    tally.addReason(candidate);
    if (candidate["kind"] == "duplicate" || candidate["kind"] == "dead")
      addLines(lines, candidate, erased);
  }
  CHECK(Json(erased) == oracle["erased"]);
  tally.erased += erased.size();

  const Json loops = client.query("irlens/findings", uri, {{"kinds", {"loopInvariant"}}});
  CHECK(loops["undecided"] == Json::array());
  std::set<int> hoisted;
  for (const Json &finding : loops["findings"]) {
    tally.loopsUnseen += finding["code"] == "notALoop" ? 1 : 0;
    if (finding["code"] == "hoisted")
      addLines(lines, finding, hoisted);
  }
  CHECK(Json(hoisted) == oracle["hoisted"]);
  tally.hoisted += hoisted.size();

  std::set<int> kept;
  for (const Json &call : history["calls"]) {
    CHECK(call["outcome"] != "undecided");
    if (call["outcome"] != "kept")
      continue;
    kept.insert(lineOf(call));
    tally.addReason(call);
  }
  CHECK(Json(kept) == oracle["kept"]);
}

/// Runs a script that writes IR, and compares all of that.
Tally compareAll(const std::string &python, const std::string &script, const TempFolder &folder) {
  const Path inputs = sourceFolder() / "tests/compilers/inputs";
  outputOf({python, "-B", inputs / script}, {.folder = folder.path()});
  CommandLine oracle{python, "-B", inputs / "oracle.py"};
  for (const auto &file : std::filesystem::directory_iterator(folder.path()))
    oracle.push_back(file.path());
  const Json answers = Json::parse(outputOf(oracle));
  REQUIRE(answers.size() >= 6);
  LspClient client({.arguments = {"--python", python}});
  Tally tally;
  for (const auto &answer : answers.items()) {
    CAPTURE(answer.key());
    compare(client, readFile(answer.key()), answer.value(), tally);
  }
  CHECK(tally.erased > 100);
  CHECK(tally.unexplained * 100 <= tally.reasons);
  return tally;
}

} // namespace

TEST_CASE("on JAX models, CSE, hoisting and inlining are jaxlib's own, with reasons") {
  if (const std::string python = findPython(); !python.empty())
    CHECK(compareAll(python, "jax_models.py", TempFolder()).loopsUnseen >= 5);
}

TEST_CASE("on Triton kernels, CSE, hoisting and inlining are Triton's own, with reasons") {
  const std::string python = findPython();
  if (python.empty())
    return;
  const TempFolder folder;
  CHECK(compareAll(python, "triton_kernels.py", folder).hoisted > 20);

  LspClient client({.arguments = {"--python", python}});
  const std::string text = readFile(folder.path() / "attention.ttir");
  const std::vector<std::string_view> lines = split(text);
  Json loads = Json::array();
  for (const Json &miss :
       Json(client.query("irlens/cseCandidates", client.open(text))["candidates"]))
    if (contains(lines[lineOf(miss) - 1], "%second_bias") &&
        contains(lines[lineOf(miss) - 1], "tt.load"))
      loads.push_back(miss);
  REQUIRE(loads.size() == 1);
  CHECK(loads[0]["reason"]["code"] == "interveningWrite");
  CHECK(contains(lines[lineOf(loads[0]["reason"]) - 1], "tt.store"));

  const Json calls =
      client.query("irlens/inlineHistory", client.open(readFile(folder.path() / "counters.ttir")));
  CHECK(contains(messageOf(calls["calls"].at(0)["reason"]), "has the 'noinline' attribute"));
}
