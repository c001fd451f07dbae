#include "tests/pipelines/Helpers.h"

#include <set>

using namespace irlens::test;

namespace {

const Marked toyText(R"(func.func @f(%a: i32) -> (i32, i32) {
  «%b = toy.twice %a : i32»
  «%c = toy.twice %a : i32»
  «%unused = toy.twice %c : i32 loc("elsewhere.c":7:1)»
  return %b, %c : i32, i32
}
)");

void checkToyCse(LspClient &client) {
  const std::string uri = client.open(toyText.text);
  CHECK(client.diagnostics(uri) == Json::array());
  const Json found = client.query("irlens/cseCandidates", uri)["candidates"];
  REQUIRE(column(found, "kind") == Json{"duplicate", "dead"});
  CHECK(column(found, "range") == Json{toyText.ranges[1], toyText.ranges[2]});
  CHECK(found[0]["existing"] == Json(toyText.ranges[0]));
}

/// A client of an irlens that lacks the toy dialect, and has a tool that knows it.
struct WithToyTool {
  TempFolder folder;
  LspClient client{
      {.arguments = {"--opt-tool",
                     script(folder, "exec '" + llvmTool("mlir-opt") +
                                        "' '--load-dialect-plugin=" + toyPlugin() +
                                        "' '--load-pass-plugin=" + toyPlugin() + "' \"$@\"")}}};
};

const char *const fortran = R"(
recursive function fib(n) result(r)
  integer, intent(in) :: n
  integer :: r
  r = n
  if (n > 1) r = fib(n - 1) + fib(n - 2)
end function
subroutine scale(a, n, s)
  integer :: n, i
  integer, external :: fib
  real :: a(n), s
  !$omp parallel do
  do i = 1, n
    a(i) = a(i) * s + a(i) * fib(i)
  end do
  where (a > s) a = a * s + a * s
  do i = 1, n
    a(i) = a(2) + 1
    do j = 2, n
      a(j) = s
    end do
  end do
end subroutine
)";

std::size_t occurrences(std::string_view text, std::string_view part) {
  return std::ranges::count_if(split(text),
                               [&](std::string_view line) { return contains(line, part); });
}

} // namespace

TEST_CASE("a plugin gives the full analyses") {
  LspClient client({.arguments = toyArguments()});
  checkToyCse(client);
}

TEST_CASE("so does a server of ten lines") {
  CHECK(split(readFile(sourceFolder() / "tests/pipelines/toy/Server.cpp")).size() <= 12);
  LspClient client({.command = {buildFolder() / "bin/toy-server"}});
  checkToyCse(client);
}

TEST_CASE("a dialect in IRDL is verified, in every worker") {
  const TempFolder folder;
  const std::string irdl = folder.write("unit.irdl.mlir", R"(irdl.dialect @unit {
    irdl.type @metre
    irdl.operation @measure {
      %metre = irdl.base @unit::@metre
      irdl.results(length: %metre)
    }
  })");
  LspClient client({.arguments = {"--irdl-file", irdl}});
  const std::string good =
      "func.func @f() {\n  %0 = \"unit.measure\"() : () -> !unit.metre\n  return\n}";
  const std::string uri = client.open(good);
  CHECK(client.diagnostics(uri) == Json::array());
  CHECK(runPipeline(client, uri, "cse")["output"] ==
        runMlirOpt({"--irdl-file", irdl, "--cse"}, good).out);
  client.change(uri, rangeOf(good, "!unit.metre"), "i32");
  CHECK(contains(messageOf(client.diagnostics(uri).at(0)), "unit.metre"));
}

TEST_CASE("a plugin or IRDL file that cannot be loaded is misuse") {
  const TempFolder folder;
  for (const auto &[option, text, cause] :
       {std::tuple{"--load-dialect-plugin", "text", "bad.file"},
        {"--load-pass-plugin", "text", "bad.file"},
        {"--irdl-file", "irdl.dialect @a { oops }", "bad.file:1:19"},
        {"--irdl-file", "irdl.dialect @arith {}", "named 'arith' already"}}) {
    const Outcome outcome = runIrlens({"lsp", option, folder.write("bad.file", text)});
    CHECK(outcome.status == 2);
    CHECK(contains(outcome.err, cause));
  }
}

TEST_CASE_FIXTURE(WithToyTool, "the tool gives diagnostics and CSE") {
  checkToyCse(client);
  const std::string uri = client.open(toyText.text);
  const Json hints =
      client.query("textDocument/inlayHint", uri, {{"range", Range{{0, 0}, {6, 0}}}});
  CHECK(contains(hints.dump(), "duplicate"));

  client.change(uri, rangeOf(toyText.text, "%b, %c"), "%b, %missing");
  const Json problems = client.diagnostics(uri);
  REQUIRE(problems.size() == 1);
  CHECK(problems[0]["severity"] == 1);
  CHECK(problems[0]["range"] == Json(Range{{4, 13}, {4, 21}}));
}

TEST_CASE_FIXTURE(WithToyTool, "the tool gives calls, SCCs and inlining chains") {
  const Marked marked(R"(func.func private @far(i32)
func.func private @leaf(%a: i32) {
  «call @far(%a) : (i32) -> ()»
  return
}
func.func private @same(%a: i32) -> i32 { return %a : i32 }
func.func private @mid(%a: i32) {
  call @leaf(%a) : (i32) -> ()
  return
}
func.func @"toy box"(%a: i32) -> i32 {
  %b = toy.twice %a : i32
  %c = call @"toy box"(%b) : (i32) -> i32
  return %c : i32
}
func.func @main(%a: i32) -> i32 {
  %b = call @same(%a) : (i32) -> i32
  call @mid(%b) : (i32) -> ()
  %no = arith.constant false
  scf.if %no { func.call @far(%a) : (i32) -> () }
  return %b : i32
}
func.func private @unused() { return }
)");
  const std::string uri = client.open(marked.text);
  const Json graph = client.query("irlens/callGraph", uri);
  CHECK(column(graph["nodes"], "name") ==
        Json{"far", "leaf", "same", "mid", "toy box", "main", "unused"});
  CHECK(column(graph["nodes"], "reachable") == Json{true, true, true, true, true, true, false});
  CHECK(graph["edges"].size() == 6);
  CHECK(graph["edges"][0]["ranges"] == Json::array({marked.range()}));
  CHECK(column(graph["sccs"], "recursive") == Json{false, false, false, false, true, false, false});

  const Json calls = client.query("irlens/inlineHistory", uri)["calls"];
  REQUIRE(column(calls, "outcome") ==
          Json{"kept", "inlined", "kept", "inlined", "inlined", "removed"});
  CHECK(calls[2]["reason"]["code"] == "selfRecursive");
  CHECK(calls[4]["exposed"].at(0)["range"] == Json(marked.range()));
  LspClient withPlugin({.arguments = toyArguments()});
  CHECK(calls == withPlugin.query("irlens/inlineHistory", withPlugin.open(marked.text))["calls"]);

  // A client's passes put the analyser in the sandbox, from where it still reaches the tool.
  const Json options{{"options", {{"defaultPipeline", "cse"}}}};
  CHECK(column(client.query("irlens/inlineHistory", uri, options)["calls"], "outcome") ==
        Json{"kept", "inlined", "kept", "inlined", "inlined", "kept"});
}

TEST_CASE_FIXTURE(WithToyTool, "the tool runs pipelines, in the sandbox") {
  const std::string uri = client.open(toyText.text);
  const std::string pipeline = "builtin.module(func.func(toy-act{do=remark},cse))";
  const Json result = runPipeline(client, uri, pipeline);
  CHECK(column(result["steps"], "changed") == Json{false, true});
  CHECK(result["output"] ==
        runMlirOpt({"--load-dialect-plugin=" + toyPlugin(), "--cse"}, toyText.text).out);
  CHECK(result["diagnostics"].size() == 3);
  const Json step = client.query("irlens/pipelineStep", uri, {{"pipeline", pipeline}, {"step", 1}});
  CHECK(step["after"]["origins"].at(1) == Json{{"line", 2}, {"range", toyText.ranges[0]}});

  const auto statuses = [&](const std::string &passes) {
    return column(runPipeline(client, uri, passes)["steps"], "status");
  };
  CHECK(statuses("affine-scalrep,toy-act{do=crash},cse") == Json{"ran", "crashed", "skipped"});
  CHECK(statuses("toy-act{do=spawn}") == Json{"failed"});
  const Path file = folder.path() / "snapshot.mlir";
  CHECK(statuses("snapshot-op-locations{filename=" + file.string() + "}") == Json{"failed"});
  CHECK(!std::filesystem::exists(file));
}

TEST_CASE_FIXTURE(WithToyTool, "the tool's answers say what they leave out") {
  const std::string uri = client.open(toyText.text + R"(// -----
    func.func @innocent() { return }
    func.func private @guilty(%a: i32) {
      %b = toy.twice %gone : i32
      return
    })");
  for (const char *method : {"irlens/cseCandidates", "irlens/callGraph", "irlens/inlineHistory"}) {
    const Json undecided = client.query(method, uri)["undecided"];
    REQUIRE(column(undecided, "function") == Json{"guilty"});
    CHECK(undecided[0]["code"] == "notParsed");
    CHECK(contains(messageOf(undecided[0]), "line 10 has an error"));
  }
  CHECK(client.query("irlens/findings", uri)["functions"] == Json{{"total", 3}, {"analysed", 2}});
  CHECK(
      contains(client.at("textDocument/hover", uri, toyText.ranges[1].start).dump(), "duplicates"));
}

TEST_CASE_FIXTURE(WithToyTool, "the tool is asked about a type alone, in a function or an alias") {
  for (const char *text : {"func.func private @f(!toy<\"t\">)", "!t = !toy<\"t\">",
                           "!t = !toy<\"t\">\nfunc.func private @f(!t)"}) {
    const Json problems = client.diagnostics(client.open(text));
    CHECK(column(problems, "source") == Json{"my opt"});
    CHECK(column(problems, "severity") == Json{1});
  }
}

TEST_CASE("a tool's crash costs one function, and it may call its input anything") {
  const TempFolder folder;
  const std::string tool = script(folder, R"sh(text=$(cat)
    case $text in *crash_here*) kill -SEGV $$;; esac
    printf '%s\n' "$text" | )sh" + ("'" + llvmTool("mlir-opt") + "' '--load-dialect-plugin=" +
                                    toyPlugin() + "' \"$@\" | sed 's/<stdin>/-/'"));
  LspClient client({.arguments = {"--opt-tool", tool}});
  const std::string uri = client.open(toyText.text + R"(func.func @g(%a: i32) {
    %crash_here = toy.twice %a : i32
    return
  })");
  CHECK(column(client.diagnostics(uri), "code") == Json{"optToolFailed"});
  const Json result = client.query("irlens/cseCandidates", uri);
  CHECK(column(result["candidates"], "kind") == Json{"duplicate", "dead"});
  CHECK(column(result["undecided"], "function") == Json{"g"});
}

TEST_CASE("a crash in hoisting costs the loops of one function") {
  const TempFolder folder;
  const std::string tool = script(folder, R"sh(text=$(cat)
    case "$* $text" in *loop-invariant*crash_here*) kill -SEGV $$;; esac
    printf '%s\n' "$text" | )sh" + ("'" + llvmTool("mlir-opt") +
                                    "' '--load-dialect-plugin=" + toyPlugin() + "' \"$@\""));
  const std::string body = R"((%a: i32, %n: index) {
    scf.for %i = %n to %n step %n {
      %b = arith.addi %a, %a : i32
      %c = toy.twice %a : i32
    }
    return
  }
)";
  LspClient client({.arguments = {"--opt-tool", tool}});
  const std::string uri = client.open("func.func @f" + body + "func.func @crash_here" + body);
  const Json result = client.query("irlens/findings", uri, {{"kinds", {"loopInvariant"}}});
  CHECK(column(result["undecided"], "function") == Json{"crash_here"});
  CHECK(result["findings"].at(0)["code"] == "hoisted");
  for (const Json &finding : result["findings"])
    CHECK(finding["function"] == "f");
}

TEST_CASE("a wrapper may chatter, use colours and end its lines in CRLF") {
  const TempFolder folder;
  const std::string tool = script(folder, R"sh(echo 'module loaded: llvm'
    echo 'env.sh:2:1: warning: old set-up' >&2
    text=$()sh" + ("'" + llvmTool("mlir-opt") + "' '--load-dialect-plugin=" + toyPlugin()) +
                                              R"sh(' "$@" 2>"$0.$$"); status=$?
    sed "s/error: /$(printf '\033')[31m&$(printf '\033')[0m/" "$0.$$" >&2
    printf '%s\n' "$text" | sed 's/$/\r/'
    echo 'done in 0.1 s'
    exit $status)sh");
  LspClient client({.arguments = {"--opt-tool", tool}});
  checkToyCse(client);
  const std::string uri = client.open(toyText.text);
  client.change(uri, rangeOf(toyText.text, "%b, %c"), "%b, %missing");
  const Json problems = client.diagnostics(uri);
  CHECK(column(problems, "range") == Json::array({Range{{4, 13}, {4, 21}}}));
  CHECK(column(problems, "message") == Json{"use of undeclared SSA value name"});
}

TEST_CASE_FIXTURE(WithToyTool,
                  "the tool finds recursive and unreachable functions, but not in a dump") {
  const std::string function = R"(func.func private @f(%a: i32) {
    %b = toy.twice %a : i32
    call @f(%b) : (i32) -> ()
    return
  })";
  const auto codesIn = [&](const std::string &text) {
    return column(
        client.query("irlens/findings", client.open(text), {{"kinds", {"callGraph"}}})["findings"],
        "code");
  };
  CHECK(codesIn(function) == Json{"recursive", "unreachable"});
  CHECK(codesIn("// -----// IR Dump After CSE (cse) //----- //\n" + function) == Json{"recursive"});
}

TEST_CASE_FIXTURE(WithToyTool, "through the tool too, a step on a function ignores the others") {
  const Marked marked("func.func @‸tidy() { return }\n" + toyText.text +
                      "func.func @‸last() { return }");
  const std::string uri = client.open(marked.text);
  const auto changesAt = [&](Position at) {
    return runPipeline(client, uri, "cse", {{"range", Range{at, at}}})["steps"].at(0)["changed"];
  };
  CHECK(changesAt(marked.points[0]) == false);
  CHECK(changesAt({2, 4}) == true);
  CHECK(changesAt(marked.points[1]) == false);
}

TEST_CASE("a tool that crashes in a pass does not leave an empty report") {
  const TempFolder folder;
  LspClient client(
      {.arguments = {
           "--opt-tool",
           script(folder, "case \"$*\" in *'(cse)'* | *'(inline)'*) kill -SEGV $$;; esac\nexec '" +
                              llvmTool("mlir-opt") + "' '--load-dialect-plugin=" + toyPlugin() +
                              "' \"$@\"")}});
  const std::string uri = client.open(R"(func.func @f(%a: i32) {
    %b = toy.twice %a : i32
    call @f(%b) : (i32) -> ()
    return
  })");
  for (const char *kind : {"cse", "inlining"}) {
    const Json result = client.query("irlens/findings", uri, {{"kinds", {kind}}});
    CHECK(result["functions"] == Json{{"total", 1}, {"analysed", 0}});
    CHECK(contains(messageOf(result["undecided"].at(0)), "crashed"));
  }
  CHECK(column(client.query("irlens/inlineHistory", uri)["undecided"], "code") == Json{"crashed"});
}

TEST_CASE("a missing, slow or crashing tool gives a message, and upstream IR does not need it") {
  const TempFolder folder;
  for (const auto &[body, cause] : {std::pair<std::string, std::string>{"", "cannot be run"},
                                    {"exec sleep 1000", "did not finish within"},
                                    {"kill -SEGV $$", "crashed"},
                                    {"echo hello", "printed no IR"}}) {
    const bool slow = contains(body, "sleep");
    LspClient client(
        {.arguments = {"--opt-tool", body.empty() ? "no-such-opt" : script(folder, body),
                       "--opt-tool-timeout", slow ? "0.2" : "100"}});
    const std::string uri = client.open(toyText.text);
    CHECK(contains(messageOf(client.diagnostics(uri).back()), cause));
    CHECK(contains(messageOf(client.query("irlens/cseCandidates", uri)["undecided"].at(0)), cause));
    const std::string upstream = client.open("func.func @f() { return }");
    CHECK(client.diagnostics(upstream).empty());
    CHECK(client.query("irlens/callGraph", upstream)["nodes"].size() == 1);
  }
}

TEST_CASE("Fortran, through fir-opt and through the plugin") {
  const std::string plugin = findFirPlugin().value_or("");
  if (plugin.empty())
    return;
  const std::string firOpt = llvmTool("fir-opt");
  if (!std::filesystem::exists(firOpt))
    return sayLlvmLacks("fir-opt is missing");
  const TempFolder folder;
  const std::string text = outputOf({llvmTool("flang"), "-fc1", "-emit-hlfir", "-fopenmp", "-o",
                                     "-", folder.write("a.f90", fortran)});
  const auto opsAfter = [&](const std::string &flag) {
    return occurrences(outputOf({firOpt, "--mlir-print-op-generic", flag}, {.input = text}), "\"(");
  };

  LspClient viaTool({.arguments = {"--opt-tool", firOpt}});
  LspClient viaPlugin({.arguments = {"--load-dialect-plugin", plugin}});
  std::vector<Json> erased;
  std::vector<Json> reasons;
  std::vector<Json> hoisted;
  std::vector<std::set<std::string>> unspeculated;
  for (LspClient *client : {&viaTool, &viaPlugin}) {
    const std::string uri = client->open(text, "untitled:a");
    CHECK(client->diagnostics(uri) == Json::array());
    erased.push_back(Json::array());
    for (const Json &found : Json(client->query("irlens/cseCandidates", uri)["candidates"]))
      erased.back().push_back({found["kind"], found["range"], found.value("existing", Json()),
                               found["reason"]["code"], found.value("safeToMerge", Json())});
    const auto isErased = [](const Json &found) { return found[0] != "blocked"; };
    CHECK(std::ranges::count_if(erased.back(), isErased) == opsAfter("-") - opsAfter("--cse"));
    CHECK(column(client->query("irlens/callGraph", uri)["sccs"], "recursive") == Json{true, false});
    const Json calls = client->query("irlens/inlineHistory", uri)["calls"];
    CHECK(column(calls, "outcome") == Json{"kept", "kept", "kept"});
    CHECK(occurrences(outputOf({firOpt, "--inline"}, {.input = text}), "fir.call") == calls.size());
    reasons.push_back(column(column(calls, "reason"), "code"));
    hoisted.push_back(Json::array());
    unspeculated.emplace_back();
    for (const Json &found :
         Json(client->query("irlens/findings", uri, {{"kinds", {"loopInvariant"}}})["findings"]))
      if (found["code"] == "hoisted" || found["label"] == "stays: reads memory")
        hoisted.back().push_back({found["range"], found["label"]});
      else if (found["label"] == "stays: may trap")
        unspeculated.back().insert(found["range"].dump());
    CHECK(!client->query("irlens/nextAccess", uri)["accesses"].empty());
    CHECK(!client->query("irlens/allocaHoists", uri)["allocas"].empty());
  }
  CHECK(!erased[0].empty());
  CHECK(erased[0] == erased[1]);
  CHECK(reasons[0] == reasons[1]);
  CHECK(!hoisted[0].empty());
  CHECK(hoisted[0] == hoisted[1]);
  CHECK(!unspeculated[0].empty());
  CHECK(std::ranges::includes(unspeculated[1], unspeculated[0]));
}
