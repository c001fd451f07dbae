/// Each reason, fate and limit of the inliner, on the smallest IR that shows it.

#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

using namespace irlens::test;

namespace {

Json historyOf(const std::string &text, const Json &options = Json::object()) {
  const std::string uri = sharedClient().open(text);
  Json history = sharedClient().query("irlens/inlineHistory", uri, {{"options", options}});
  sharedClient().close(uri);
  return history;
}

Json findBy(const Json &list, const char *pointer, const Json &value) {
  for (const Json &entry : list)
    if (entry.value(Json::json_pointer(pointer), Json()) == value)
      return entry;
  throw std::runtime_error("no " + value.dump() + " in " + list.dump());
}

/// The call starts at `‸`. The op to blame, if one is marked, is `«...»`. Gives the message.
std::string checkVerdict(std::string_view ir, const std::string &outcome, const std::string &code,
                         const Json &options = Json::object()) {
  const Marked marked(ir);
  const Json call =
      findBy(historyOf(marked.text, options)["calls"], "/range/start", marked.point());
  CAPTURE(call.dump());
  CHECK(call["outcome"] == outcome);
  REQUIRE(call.contains("reason"));
  CHECK(call["reason"]["code"] == code);
  if (!marked.ranges.empty())
    CHECK(call["reason"].value("range", Json()) == Json(marked.range()));
  return call["reason"]["message"];
}

std::string checkKept(std::string_view ir, const std::string &code,
                      const Json &options = Json::object()) {
  return checkVerdict(ir, "kept", code, options);
}

/// `@f0` calls `@ext`, and each `@fN` calls the one before `width` times.
std::string tower(int height, int width) {
  std::string text = "func.func private @ext()\n";
  for (int level = 0; level <= height; ++level) {
    text += "func.func @f" + std::to_string(level) + "() {\n";
    for (int call = 0; call < width; ++call)
      text +=
          "  call @" + (level == 0 ? "ext" : "f" + std::to_string(level - 1)) + "() : () -> ()\n";
    text += "  return\n}\n";
  }
  return text;
}

const char *const devirtualised = R"(
func.func @leaf() { return }
func.func @pick() -> (() -> ()) {
  %f = constant @leaf : () -> ()
  return %f : () -> ()
}
func.func @main() {
  %f = call @pick() : () -> (() -> ())
  ‸call_indirect %f() : () -> ()
  return
})";

} // namespace

TEST_CASE("calls that have no body to inline") {
  checkKept("«func.func private @e()»\nfunc.func @m() { ‸call @e() : () -> ()\n return }",
            "external");
  checkKept("func.func @m(%f: () -> ()) { ‸call_indirect %f() : () -> ()\n return }", "indirect");
  checkKept("func.func @f() { return }\n‸func.call @f() : () -> ()", "outsideCallable");
}

TEST_CASE("recursion") {
  checkKept(R"(func.func @r() { «call @r() : () -> ()»
      return }
    func.func @m() { ‸call @r() : () -> ()
      return })",
            "selfRecursive");
  checkKept(R"(func.func @a() { ‸call @b() : () -> ()
      return }
    func.func @b() { «call @a() : () -> ()»
      return })",
            "callsBack");
  checkKept(R"(«func.func @a() {
      %f = constant @a : () -> ()
      ‸call_indirect %f() : () -> ()
      return }»)",
            "ancestor");
}

TEST_CASE("a callee in the history of a call is refused") {
  const Marked marked(R"(
    func.func @a() { call @b() : () -> ()
      return }
    func.func @b() { call @c() : () -> ()
      return }
    func.func @c() { call @a() : () -> ()
      return }
    func.func @main() { «call @a() : () -> ()»
      return })");
  Json call = findBy(historyOf(marked.text, {{"maxIterations", 1}})["calls"], "/caller", "main");
  Json history = Json::array();
  while (call["outcome"] == "inlined") {
    history.push_back(call["callee"]);
    call = Json(call["exposed"].at(0));
    CHECK(call["history"] == history);
  }
  CHECK(call["reason"]["code"] == "inHistory");
  CHECK(std::count(history.begin(), history.end(), call["callee"]) == 1);
  CHECK(call["reason"].contains("range"));
}

TEST_CASE("what dialects refuse") {
  CHECK(contains(checkKept(R"(«func.func @f() attributes {no_inline} { return }»
    func.func @m() { ‸call @f() : () -> ()
      return })",
                           "callIllegal"),
                 "@f has the 'no_inline' attribute"));
  CHECK(contains(checkKept(R"(func.func @f() { return }
    func.func @m() { ‸«call @f() {no_inline} : () -> ()»
      return })",
                           "callIllegal"),
                 "The call has the 'no_inline' attribute"));
  CHECK(contains(checkKept(R"(«llvm.func @f(...) { llvm.return }»
    llvm.func @m() { ‸llvm.call @f() vararg(!llvm.func<void (...)>) : () -> ()
      llvm.return })",
                           "callIllegal"),
                 "@f is variadic"));
  if (mlirVersion() == 20)
    checkKept(R"(«llvm.func @f() attributes {passthrough = ["strictfp"]} { llvm.return }»
      llvm.func @m() { ‸llvm.call @f() {no_inline} : () -> ()
        llvm.return })",
              "callIllegal");
  for (const std::string name : {"noduplicate", "presplitcoroutine", "returns_twice", "strictfp"})
    CHECK(contains(checkKept("«llvm.func @f() attributes {passthrough = [\"cold\", \"" + name +
                                 R"("]} { llvm.return }»
      llvm.func @m() { ‸llvm.call @f() : () -> ()
        llvm.return })",
                             "callIllegal"),
                   "'" + name + "'"));
  CHECK(contains(checkKept(R"(«llvm.func @f(%p: !llvm.ptr {llvm.inalloca = i8}) { llvm.return }»
    llvm.func @m(%p: !llvm.ptr) { ‸llvm.call @f(%p) : (!llvm.ptr) -> ()
      llvm.return })",
                           "callIllegal"),
                 "'llvm.inalloca'"));
  CHECK(contains(checkKept(R"(llvm.func @f(%p: !llvm.ptr) { «llvm.intr.vastart %p : !llvm.ptr»
      llvm.return }
    llvm.func @m(%p: !llvm.ptr) { ‸llvm.call @f(%p) : (!llvm.ptr) -> ()
      llvm.return })",
                           "opIllegal"),
                 "'llvm.intr.vastart'"));
  checkKept(R"(func.func private @e()
    func.func @f(%m: memref<?xf32>) { %x = memref.alloc() : memref<4xf32>
      memref.dealloc %x : memref<4xf32>
      "x.y"() : () -> ()
      return }
    func.func @m(%m: memref<?xf32>) {
      «affine.for %i = 0 to 8 { ‸func.call @f(%m) : (memref<?xf32>) -> () }»
      return })",
            "regionIllegal");
  CHECK(contains(checkKept(R"(func.func @f() { «"x.y"() ({ "x.z"() : () -> () }) : () -> ()»
      return }
    func.func @m() { ‸call @f() : () -> ()
      return })",
                           "noInlinerInterface"),
                 "'x' is not registered"));
  checkKept(R"(llvm.func @p(...) -> i32
    llvm.func @f() { llvm.return }
    llvm.func @m() attributes {personality = @p} {
      ‸llvm.invoke @f() to ^ok unwind ^bad : () -> ()
    ^ok:
      llvm.return
    ^bad:
      %l = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
      llvm.return })",
            "terminator");
}

TEST_CASE("calls that only the test dialect can make") {
  if (!hasMlirTestLibraries())
    return;
  checkKept(R"(module @in { «func.func @f() { return }» }
    func.func @m() { ‸"test.conversion_call_op"() {callee = @in::@f} : () -> ()
      return })",
            "nestedReference");
  checkKept(R"(«func.func @f(%x: i32) { return }»
    func.func @m(%x: i64) { ‸"test.conversion_call_op"(%x) {callee = @f} : (i64) -> ()
      return })",
            "typeMismatch");
  checkKept(R"(func.func @m() {
      %f = "test.functional_region_op"() ({ ‸func.call @m() : () -> ()
        "test.return"() : () -> () }) : () -> (() -> ())
      return })",
            "ancestor");
}

TEST_CASE("options") {
  const char *const sized = R"(«func.func @f(%x: i32) -> i32 { %a = arith.muli %x, %x : i32
      %b = arith.muli %a, %x : i32
      return %b : i32 }»
    func.func @m(%x: i32) -> i32 { ‸%r = call @f(%x) : (i32) -> i32
      return %r : i32 })";
  CHECK(contains(checkKept(sized, "threshold", {{"threshold", 149}}), "150%"));
  for (const int threshold : {150, -1})
    CHECK(historyOf(Marked(sized).text, {{"threshold", threshold}})["calls"][0]["round"] == 1);

  checkKept(devirtualised, "iterationLimit", {{"maxIterations", 1}});
  checkKept(devirtualised, "indirect", {{"defaultPipeline", ""}});
  CHECK(findBy(historyOf(Marked(devirtualised).text)["calls"], "/callee", "leaf")["round"] == 2);
  CHECK(historyOf(Marked(sized).text, {{"budget", 4}})["calls"][0]["outcome"] == "undecided");

  LspClient configured({.initializationOptions = {{"irlens", {{"inliner", {{"threshold", 0}}}}}}});
  const std::string uri = configured.open(Marked(sized).text);
  CHECK(configured.query("irlens/inlineHistory", uri)["calls"][0]["outcome"] == "kept");
  CHECK(configured.query("irlens/inlineHistory", uri,
                         {{"options", {{"threshold", -1}}}})["calls"][0]["outcome"] == "inlined");
  const Json error = configured.errorOf(
      "irlens/inlineHistory",
      {{"textDocument", {{"uri", uri}}}, {"options", {{"defaultPipeline", "no-such-pass"}}}});
  CHECK(error["code"] == -32602);
  CHECK(contains(error["message"].get<std::string>(), "no-such-pass"));
}

TEST_CASE("removed calls") {
  checkVerdict(R"(func.func private @e()
    func.func @m() { %no = arith.constant false
      scf.if %no { ‸func.call @e() : () -> () }
      return })",
               "removed", "simplified");
  checkVerdict(R"(func.func private @e()
    «func.func private @unused() { ‸call @e() : () -> ()
      return }»)",
               "removed", "callerDead");

  // The call of @b that @a's body brings into @c comes up after @c has moved into @b.
  const Json cycle = historyOf(R"(func.func @a() { call @b() : () -> ()
      return }
    func.func private @c() { call @a() : () -> ()
      return }
    func.func private @b() { call @c() : () -> ()
      return })");
  CHECK(findBy(cycle["functions"], "/name", "c")["movedInto"] == "b");
  const Json brought = findBy(cycle["calls"], "/caller", "c")["exposed"].at(0);
  CHECK(brought["outcome"] == "removed");
  CHECK(brought["reason"]["code"] == "callerMoved");
}

TEST_CASE("undecided calls") {
  const char *const broken = R"(func.func @f() { %x = arith.addi
      return }
    func.func @mid() { «call @f() : () -> ()»
      return }
    func.func @m() { ‸call @mid() : () -> ()
      return })";
  CHECK(contains(checkVerdict(broken, "undecided", "notParsed"), "@f has errors"));
  checkVerdict(R"(«func.func @m(%f: () -> ()) { ‸call_indirect %f() : () -> ()
      return }»)",
               "undecided", "pipelineFailed", {{"defaultPipeline", "symbol-dce"}});
}

TEST_CASE("a function on which the canonicalizer crashes or hangs costs only its callers") {
  const std::string rest = R"(
    func.func @m() { call @f() : () -> ()
      return }
    func.func @leaf() { return }
    func.func @other() { call @leaf() : () -> ()
      return })";
  const std::string crashes = R"(func.func @f() { %x = arith.constant 1 : i32
      %on = vector.constant_mask [1] : vector<1xi1>
      %r = vector.mask %on, %x { vector.yield %x : i32 } : vector<1xi1> -> i32
      vector.print %r : i32
      return })";
  const std::string hangs = R"(func.func @f() { builtin.module {
        %ones = arith.constant 255 : i8
        %latch = arith.andi %latch, %ones : i8
        vector.print %latch : i8 }
      return })";
  for (const auto &[text, code] : {std::pair(crashes, "crashed"), {hangs, "deadline"}}) {
    // MLIR 20's canonicalizer survives the first.
    if (mlirVersion() < 21 && text == crashes)
      continue;
    const Json calls = historyOf(text + rest)["calls"];
    CHECK(calls[0]["reason"]["code"] == Json(code));
    CHECK(calls[0]["reason"]["range"]["start"] == Json(Position()));
    CHECK(calls[1]["outcome"] == "inlined");
  }
  if (mlirVersion() >= 21)
    CHECK(contains(runIrlens({"check", "-"}, {.input = crashes}).out, "crashed during inlining"));
}

TEST_CASE("past the budget, the size and the chain are given") {
  const Json functions = historyOf(tower(40, 2), {{"budget", 3000}})["functions"];
  CHECK(findBy(functions, "/name", "f10")["sizeAfter"] == 2049);
  const Json top = findBy(functions, "/name", "f30");
  CHECK(!top.contains("sizeAfter"));
  CHECK(top["undecided"]["code"] == "overBudget");
  CHECK(top["estimatedSize"].get<double>() == doctest::Approx(2147483648.0).epsilon(0.01));
  CHECK(top["growth"][0] == "f30");
  CHECK(top["growth"][1] == "f29");
}

TEST_CASE("a long chain of calls does not use up the stack") {
  const std::string text = tower(10000, 1);
  const std::string uri = sharedClient().open(text);
  const Json history = sharedClient().query("irlens/inlineHistory", uri,
                                            {{"range", rangeOf(text, "call @f9999()")}});
  CHECK(history["calls"][0]["exposed"][0]["callee"] == "ext");
  sharedClient().close(uri);
}

TEST_CASE("fates") {
  const Json functions = historyOf(R"(
    func.func private @twice() { return }
    func.func private @heldByDead() { return }
    func.func private @dead() { call @heldByDead() : () -> ()
      return }
    func.func private @late() { return }
    func.func private @named() { return }
    "x.table"() {entry = @named} : () -> ()
    func.func @first() { call @twice() : () -> ()
      %f = constant @late : () -> ()
      return }
    func.func @last() { call @twice() : () -> ()
      return })")["functions"];
  const auto fateOf = [&](const char *name) {
    const Json function = findBy(functions, "/name", name);
    return function["fate"].get<std::string>() + " " +
           function["reason"]["code"].get<std::string>();
  };
  CHECK(fateOf("twice") == "moved moved");
  CHECK(fateOf("heldByDead") == "kept stillUsed");
  CHECK(fateOf("dead") == "erased dead");
  CHECK(fateOf("late") == "kept leftOver");
  CHECK(fateOf("named") == "kept pinned");
  CHECK(fateOf("first") == "kept visible");
  const Json twice = findBy(functions, "/name", "twice");
  CHECK(twice["movedInto"] == "last");
  CHECK(twice["callers"] == Json{"first", "last"});
}

TEST_CASE("a question costs callees only, and an edit costs callers only") {
  const std::string text = tower(9, 1);
  LspClient own;
  const std::string uri = own.open(text);
  std::int64_t before = 0;
  const auto stepsFor = [&](const Json &params) {
    own.query("irlens/inlineHistory", uri, params);
    const std::int64_t now = own.request("irlens/status")["perDocument"][0]["analysisSteps"];
    return now - std::exchange(before, now);
  };
  CHECK(stepsFor({{"range", rangeOf(text, "call @f2()")}}) == 4);
  CHECK(stepsFor(Json::object()) == 6);
  const Range call = rangeOf(text, "call @f6()");
  own.change(uri, {call.start, call.start}, "%c = arith.constant 1 : i8 ");
  CHECK(stepsFor(Json::object()) == 3);
}

TEST_CASE("the shared cases") {
  const std::optional<Path> cases = findShared("cases");
  if (!cases)
    return;
  const auto callsIn = [&](const char *name) {
    return historyOf(readFile(*cases / name))["calls"];
  };
  const auto reasonFor = [&](const char *name, const char *callee) {
    return findBy(callsIn(name), "/callee", callee)["reason"].dump();
  };
  CHECK(contains(reasonFor("inline_dialect_without_interface.mlir", "wait_for"),
                 "'async.await' is in the way: the 'async' dialect has no inliner interface"));
  CHECK(contains(reasonFor("inline_multiblock_into_for.mlir", "maybe_emit"), "multiBlock"));
  // `ub.unreachable` came with MLIR 22.
  if (mlirVersion() >= 22)
    CHECK(contains(reasonFor("inline_noreturn_callee.mlir", "give_up"), "never returns"));
  CHECK(findBy(callsIn("inline_noreturn_llvm.mlir"), "/callee", "give_up")["outcome"] == "inlined");
  CHECK(contains(reasonFor("inline_recursive_mesh.mlir", "state1"), "callsBack"));
  CHECK(contains(reasonFor("inline_recursive_ring.mlir", "rule1"), "overBudget"));
  CHECK(callsIn("canon_mod_by_zero.mlir")[0]["outcome"] == "inlined");
  CHECK(historyOf(readFile(*cases / "canon_loop_goes_dead.mlir"))["functions"][0]["sizeAfter"] ==
        1);
}
