/// The call graph and the inliner against `mlir-opt`, and after edits against a fresh open.

#include "tests/calls/RandomCalls.h"
#include "tests/calls/RandomLlvmCalls.h"
#include "tests/support/LspClient.h"
#include "tests/support/Shapes.h"
#include "tests/support/Test.h"

#include <set>

using namespace irlens::test;

namespace {

const CommandLine lenient{"--split-input-file", "--allow-unregistered-dialect"};

Outcome runPass(const std::string &pass, const std::string &text) {
  CommandLine arguments = lenient;
  arguments.insert(arguments.end(), {"--mlir-disable-threading", pass});
  return runMlirOpt(arguments, text);
}

/// On a few inputs `mlir-opt` dies in some runs only.
bool survived(const Outcome &oracle) {
  if (oracle.status > 128)
    saySkipped("mlir-opt crashed");
  else
    REQUIRE_MESSAGE(oracle.status == 0, oracle.err);
  return oracle.status == 0;
}

std::string inlinerPass(const Json &options) {
  std::string given;
  if (options.contains("threshold"))
    given += " inlining-threshold=" + options["threshold"].dump();
  if (options.contains("maxIterations"))
    given += " max-iterations=" + options["maxIterations"].dump();
  if (options.contains("defaultPipeline"))
    given += " default-pipeline={" + options["defaultPipeline"].get<std::string>() + "}";
  return given.empty() ? "--inline" : "--inline=" + given.substr(1);
}

/// What is left of a document: its functions in order, and its calls.
struct Remains {
  std::vector<std::string> names;
  std::vector<std::string> bodies;
  std::vector<std::string> calls;
};

void addCalls(const Json &call, bool all, std::vector<std::string> &found) {
  CHECK(call["outcome"] != "undecided");
  if (all || call["outcome"] == "kept")
    found.push_back(call["caller"].get<std::string>() + " calls " +
                    call["callee"].get<std::string>());
  for (const Json &exposed : call["exposed"])
    addCalls(exposed, all, found);
}

/// With `asWritten`, the inliner is told to leave everything alone, and only prints.
Remains remainsOf(LspClient &client, const std::string &text, Json options, bool asWritten) {
  if (asWritten)
    options = {{"threshold", 0}, {"defaultPipeline", ""}};
  const std::string uri = client.open(text);
  const Json history = client.query("irlens/inlineHistory", uri, {{"options", options}});
  Remains remains;
  std::vector<Range> gone;
  for (const Json &function : history["functions"]) {
    const Range range = function["range"];
    if (!asWritten && function["fate"] != "kept") {
      gone.push_back(range);
      continue;
    }
    remains.names.push_back(function["name"]);
    remains.bodies.push_back(
        client.at("irlens/afterInlining", uri, range.start, {{"options", options}})["text"]);
  }
  for (const Json &call : history["calls"]) {
    const Position start = call["range"]["start"];
    if (std::ranges::none_of(gone,
                             [&](Range range) { return range.start < start && start < range.end; }))
      addCalls(call, asWritten, remains.calls);
  }
  std::ranges::sort(remains.calls);
  client.close(uri);
  return remains;
}

void checkInlining(LspClient &client, const std::string &text, const Json &options) {
  const std::string pass = inlinerPass(options);
  CAPTURE(pass);
  const Outcome oracle = runPass(pass, text);
  if (!survived(oracle))
    return;
  const Remains expected = remainsOf(client, oracle.out, options, true);
  const Remains found = remainsOf(client, text, options, false);
  std::vector<std::string> differentNames;
  std::ranges::set_symmetric_difference(std::multiset(found.names.begin(), found.names.end()),
                                        std::multiset(expected.names.begin(), expected.names.end()),
                                        std::back_inserter(differentNames));
  std::vector<std::string> differentCalls;
  std::ranges::set_symmetric_difference(found.calls, expected.calls,
                                        std::back_inserter(differentCalls));
  CHECK(differentCalls == std::vector<std::string>());
  CHECK(differentNames == std::vector<std::string>());
  for (std::size_t i = 0; i < found.bodies.size() && differentNames.empty(); ++i)
    CHECK(found.bodies[i] == expected.bodies[i]);
}

using Sccs = std::vector<std::vector<std::string>>;

/// In order, each sorted, and without MLIR's stand-ins for the outside.
Sccs parseSccs(std::string_view printed) {
  Sccs sccs;
  for (const std::string_view line : split(printed)) {
    if (line.starts_with("// - SCC"))
      sccs.emplace_back();
    if (!line.starts_with("// -- Node :'"))
      continue;
    const std::size_t symbol = line.find("sym_name = \"");
    const std::size_t start = symbol == std::string_view::npos ? line.find('\'') + 1 : symbol + 12;
    sccs.back().emplace_back(line.substr(start, line.find_first_of("'\"", start) - start));
    std::ranges::sort(sccs.back());
  }
  std::erase(sccs, std::vector<std::string>());
  return sccs;
}

void checkSccs(LspClient &client, const std::string &text) {
  if (!hasMlirTestLibraries())
    return;
  const Outcome oracle = runPass("--test-print-callgraph", text);
  if (!survived(oracle))
    return;
  const std::string uri = client.open(text);
  const Json graph = client.query("irlens/callGraph", uri);
  Sccs found;
  for (const Json &scc : graph["sccs"]) {
    if (graph["nodes"][scc["nodes"][0].get<std::size_t>()]["declaration"] == true)
      continue;
    found.emplace_back();
    for (const std::size_t id : scc["nodes"])
      found.back().push_back(graph["nodes"][id]["name"]);
    std::ranges::sort(found.back());
  }
  CHECK(found == parseSccs(oracle.err));
  client.close(uri);
}

std::string joined(const std::vector<std::string> &parts, std::string_view separator = {}) {
  std::string text;
  for (const std::string &part : parts)
    text.append(text.empty() ? "" : separator).append(part);
  return text;
}

/// Without the graphs that explode, which `mlir-opt` would not finish.
std::string randomGraphs(LspClient &client, std::uint32_t first, std::size_t count, Json options) {
  std::map<std::string, std::string> graphs;
  std::vector<std::string> chunks;
  for (std::uint32_t number = first; number < first + count; ++number) {
    const std::string prefix = "g" + std::to_string(number) + "_";
    chunks.push_back(graphs[prefix] = joined(RandomCalls(number, prefix).module()));
  }
  const std::string uri = client.open(joined(chunks, "// -----\n"));
  options["budget"] = 1500;
  const Json history = client.query("irlens/inlineHistory", uri, {{"options", options}});
  client.close(uri);
  for (const Json &function : history["functions"]) {
    const std::string name = function["name"];
    if (function.contains("estimatedSize"))
      std::erase(chunks, graphs[name.substr(0, name.find('_') + 1)]);
  }
  CHECK(chunks.size() > count * 3 / 4);
  return joined(chunks, "// -----\n");
}

/// Remarks come from the shortcut where it applies, and details never do. Gives their number.
std::size_t checkShortcut(LspClient &client, const std::string &uri, Json params = Json::object()) {
  params["kinds"] = {"inlining"};
  const Json all = client.query("irlens/findings", uri, params);
  Json full = Json::array();
  for (const Json &finding : all["findings"])
    if (finding["importance"] != "detail")
      full.push_back(finding);
  params["atLeast"] = "remark";
  const Json quick = client.query("irlens/findings", uri, params)["findings"];
  REQUIRE_MESSAGE(quick.size() == full.size(), Json::diff(quick, full).dump());
  for (std::size_t i = 0; i < full.size(); ++i) {
    // For a part of the document, the size of what is over the budget is left to hover.
    if (params.contains("range") && contains(quick[i]["message"].get<std::string>(), "Hover"))
      CHECK(quick[i]["label"] == full[i]["label"]);
    else
      CHECK(quick[i] == full[i]);
  }
  return full.size();
}

} // namespace

TEST_CASE("random call graphs are inlined as by mlir-opt") {
  const std::vector<Json> variants{Json::object(),
                                   {{"defaultPipeline", ""}},
                                   {{"threshold", 120}},
                                   {{"maxIterations", 1}},
                                   {{"maxIterations", 2}, {"defaultPipeline", "cse,canonicalize"}}};
  constexpr std::size_t batch = 25;
  LspClient client;
  std::uint32_t first = seed() * 100000;
  for (int round = 0; round < scaled(1); ++round) {
    for (const Json &options : variants) {
      const std::string text = randomGraphs(client, first, batch, options);
      first += batch;
      checkInlining(client, text, options);
      if (options.empty())
        checkSccs(client, text);
    }
  }
}

TEST_CASE("the shapes of large programs are inlined as by mlir-opt") {
  LspClient client;
  for (const char *name : {"chain", "scc", "cycles", "fanout", "dag"}) {
    CAPTURE(std::string(name));
    checkInlining(client, shapeNamed(name).text(12), Json::object());
  }
}

TEST_CASE("the corpus is inlined as by mlir-opt") {
  LspClient client;
  std::size_t number = 0;
  for (const CorpusFile &file : corpus("a")) {
    // A sample, unless the tests are scaled up. Upstream's own tests are always in it.
    const bool isSampled = scaled(1) > 1 || file.name.starts_with("llvm-project") ||
                           (file.calls > 0 && file.bytes < 50000 && ++number % 6 == 0);
    if (file.inlineOutcome != "ok" || !isSampled)
      continue;
    CAPTURE(file.name);
    const std::string text = readFile(file.path);
    checkSccs(client, text);
    checkInlining(client, text, Json::object());
  }
}

TEST_CASE("where mlir-opt's inliner crashes, at most the guilty function is undecided") {
  // The canonicalizer dies on each of these by itself; on the last it reads past a buffer, and may.
  const std::set<std::string> guilty{"no_crash_dim_of_ambiguous_subview",
                                     "from_elements_with_poison",
                                     "bitcast_index_no_fold",
                                     "insert_scalar_poison_idx_dense_dest",
                                     "no_fold_alltrue_mask_empty_body_scalar_result",
                                     "from_elements_with_vector_element_type"};
  LspClient client;
  for (const CorpusFile &file : corpus("a")) {
    // One function of that file uses up a worker's whole memory.
    if (file.inlineOutcome == "ok" || (scaled(1) == 1 && contains(file.name, "Vector/canon")))
      continue;
    CAPTURE(file.name);
    const std::string uri = client.open(readFile(file.path));
    const Json history = client.query("irlens/inlineHistory", uri);
    for (const Json &function : history["functions"])
      CHECK_MESSAGE((function.contains("sizeAfter") || guilty.contains(function["name"])),
                    function.dump());
    client.close(uri);
  }
}

TEST_CASE("after edits, and in any order of asking, answers are those of a fresh open") {
  LspClient client;
  const Json params{{"options", {{"budget", 300}}}, {"verdicts", true}};
  const auto answers = [&](const std::string &uri) {
    Json all{client.query("irlens/inlineHistory", uri, params),
             client.query("irlens/callGraph", uri, params)};
    for (Json &answer : all)
      answer.erase("version");
    return all;
  };
  for (int round = 0; round < scaled(6); ++round) {
    RandomCalls calls(seed() * 100000 + round, "");
    std::vector<std::string> parts = calls.module();
    const std::string edited = client.open(joined(parts));
    for (int edit = 0; edit < 8; ++edit) {
      const unsigned index = calls.below(calls.size());
      const auto part = std::find_if(parts.begin() + 1, parts.end(), [&](const std::string &text) {
        return contains(split(text).front(), calls.nameOf(index) + "(");
      });
      *part = calls.function(index);
      if (calls.below(8) == 0)
        part->insert(part->rfind("return"), "%half = typed\n");
      if (calls.below(4) == 0)
        std::swap(*part, parts.back());
      const std::string text = joined(parts);
      CAPTURE(text);
      client.replaceAll(edited, text);

      const Range range = rangeOf(text, parts[1 + calls.below(calls.size())]);
      Json ranged = params;
      ranged.update({{"range", range}, {"withUsers", true}});
      const Json some = client.query("irlens/inlineHistory", edited, ranged);
      const std::string fresh = client.open(text);
      const Json expected = answers(fresh);
      client.close(fresh);
      for (const char *list : {"calls", "functions"})
        for (const Json &entry : some[list])
          CHECK_MESSAGE(std::count(expected[0][list].begin(), expected[0][list].end(), entry) == 1,
                        entry.dump());
      if (calls.below(3) != 0)
        CHECK(Json::diff(expected, answers(edited)).dump() == "[]");
    }
    client.close(edited);
  }
}

TEST_CASE("the verdicts that hints take a shortcut to are the inliner's") {
  const std::string source = R"(
    void ext(int *);
    struct Big { long words[8]; };
    static int leaf(struct Big big, int *restrict p) { int a[4]; ext(a); return a[*p] + big.words[1]; }
    static int sized(int n) { int a[n]; ext(a); return a[0]; }
    static int sum(int n, ...) { return n; }
    static int down(int n) { return n ? down(n - 1) : 0; }
    static int mid(int n) { struct Big big = {{n}}; return n ? leaf(big, &n) : leaf(big, &n) + 1; }
    static int upper(int n) { return mid(n) + mid(n + 1) + mid(n + 2); }
    static int late(int n) { n = mid(n); int *p = __builtin_alloca(8); ext(p); return n; }
    int split(int n) { while (n < 9) n += late(n); return n; }
    int tame(int n) { while (n < 9) n += upper(n); return n; }
    int growing(int n) { while (n < 9) n += sized(n); return n; }
    int refused(int n) { return sum(n, n) + down(n) + mid(n); })";
  const std::string llvm = outputOf({llvmTool("clang"), "-O1", "-Xclang", "-disable-llvm-passes",
                                     "-S", "-emit-llvm", "-xc", "-", "-o", "-"},
                                    {.input = source});
  const std::string text = outputOf({llvmTool("mlir-translate"), "--import-llvm"}, {.input = llvm});
  for (const int budget : {40, 150, 250, 20000}) {
    CAPTURE(budget);
    LspClient client({.initializationOptions = {{"irlens", {{"inliner", {{"budget", budget}}}}}}});
    const std::string uri = client.open(text);
    CHECK(checkShortcut(client, uri) > 10);
    if (budget == 20000)
      checkInlining(client, text, Json::object());
  }
}

TEST_CASE("the shortcut holds for calls that are certain to run, and takes no other") {
  std::string text = R"(
    func.func private @plain(%a: index) { "a.b"(%a) : (index) -> ()
      return }
    func.func private @pure(%a: index) { return }
    func.func private @blocks(%a: index) { %c = arith.cmpi eq, %a, %a : index
      %d = arith.index_cast %a : index to i1
      cf.cond_br %d, ^x, ^y
      ^x: cf.assert %d, "x"
      return
      ^y: return }
    func.func private @stack(%a: index) { %m = memref.alloca() : memref<index>
      memref.store %a, %m[] : memref<index>
      %b = memref.load %m[] : memref<index>
      vector.print %b : index
      return }
    func.func private @calls(%a: index) { call @stack(%a) : (index) -> ()
      return }
    func.func private @affine(%a: index) { affine.for %i = 0 to %a { vector.print %i : index }
      return }
    func.func private @itself(%a: index) { %no = arith.constant false
      scf.if %no { func.call @itself(%a) : (index) -> () }
      return }
    func.func private @marked(%a: index) attributes {no_inline} { return }
  )";
  int number = 0;
  for (const std::string start : {"func.func", "func.func private"})
    for (const std::string callee :
         {"plain", "pure", "blocks", "stack", "calls", "affine", "itself", "marked"})
      for (const std::string place :
           {"CALL", "scf.for %i = %c0 to %c9 step %c1 { CALL }",
            "scf.for %i = %c0 to %c1 step %c1 { CALL }",
            "scf.for %i = %c9 to %c1 step %c1 { CALL }", "scf.for %i = %c0 to %n step %c1 { CALL }",
            "scf.if %no { CALL }", "scf.for %i = %far to %one step %one : i128 { CALL }",
            "scf.for %j = %c0 to %c0 step %c1 { scf.for %i = %c0 to %c9 step %c1 { CALL } }",
            "cf.cond_br %no, ^a, ^b\n^a: CALL\ncf.br ^b\n^b:"}) {
        std::string body = place;
        body.replace(body.find("CALL"), 4, "func.call @" + callee + "(%n) : (index) -> ()");
        text +=
            start + " @f" + std::to_string(number++) +
            "(%n: index) {\n%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"
            "%c9 = arith.constant 9 : index\n%no = arith.constant false\n"
            "%far = arith.constant 0x10000000000000000 : i128\n%one = arith.constant 1 : i128\n" +
            body + "\nreturn }\n";
      }
  LspClient client;
  const auto checkEachCall = [&](const std::string &module) {
    const std::string uri = client.open(module);
    const Json calls = client.query("irlens/inlineHistory", uri)["calls"];
    for (const Json &call : calls)
      checkShortcut(client, uri, {{"range", call["range"]}});
    return calls.size();
  };
  CHECK(checkEachCall(text) == number + 2);
  for (int round = 0; round < scaled(10); ++round)
    checkEachCall(joined(RandomCalls(seed() * 100000 + round, "").module()));

  // Inlining would stop at the budget.
  LspClient tight({.initializationOptions = {{"irlens", {{"inliner", {{"budget", 1}}}}}}});
  const Json hints = tight.query("textDocument/inlayHint", tight.open(text),
                                 {{"range", rangeOf(text, "{ func.call @pure")}});
  CHECK(hints.at(0)["label"][0]["value"] == "inlined");
}

TEST_CASE("the shortcut holds for each call of random LLVM functions, at any budget") {
  for (int round = 0; round < scaled(8); ++round) {
    const int budget = round % 4 == 0 ? 20000 : 8 << (round % 4);
    LspClient client({.initializationOptions = {{"irlens", {{"inliner", {{"budget", budget}}}}}}});
    const std::string text = randomLlvmCalls(seed() * 100000 + round);
    CAPTURE(budget);
    CAPTURE(text);
    const std::string uri = client.open(text);
    const Json history = client.query("irlens/inlineHistory", uri);
    CHECK(history["calls"].size() > 10);
    for (const Json &call : history["calls"])
      checkShortcut(client, uri, {{"range", call["range"]}});
  }
}
