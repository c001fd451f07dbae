/// Where "Inline this call" is offered, and what it writes.
#include "tests/cse/Actions.h"
#include "tests/fixes/Toolchain.h"

using namespace irlens::test;

namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

/// Of the call at the marked point. Nothing if that is not offered.
std::optional<std::string> inlined(const std::string &marked) {
  const Opened file(marked);
  REQUIRE_MESSAGE(file.client.diagnostics(file.uri).empty(), marked,
                  file.client.diagnostics(file.uri));
  for (const Json &action : actionsOf(file, {file.point(), file.point()}))
    if (action["kind"] == "refactor.inline")
      return afterAction(file, action);
  return std::nullopt;
}

void checkInlining(const std::string &marked, const std::string &expected) {
  for (const char *lineEnd : {"\n", "\r\n"})
    CHECK(inlined(replaced(marked, "\n", lineEnd)).value_or("not offered") ==
          replaced(expected, "\n", lineEnd));
}

using Slots = std::map<std::string, std::string>;

/// `text` with each `<NAME>` replaced with its slot, or with nothing.
std::string filled(std::string text, const Slots &slots) {
  for (const char *name :
       {"TOP", "LINKAGE", "ARGUMENT", "CALLEE", "BODY", "CALLER", "MARK", "CALL", "AFTER"}) {
    const auto slot = slots.find(name);
    text = replaced(text, "<" + std::string(name) + ">", slot == slots.end() ? "" : slot->second);
  }
  return text;
}

void checkOffers(const std::string &text, bool isOffered, std::initializer_list<Slots> variants) {
  for (const Slots &slots : variants)
    CHECK_MESSAGE(inlined(filled(text, slots)).has_value() == isOffered, filled(text, slots));
}

const std::string llvmLoop = R"(<TOP>
llvm.func @outside(!llvm.ptr)
llvm.func <LINKAGE> @callee(%p: !llvm.ptr {<ARGUMENT>}, %n: i32) attributes {<CALLEE>} {
  %one = llvm.mlir.constant(1 : i32) : i32
  <BODY>
  llvm.return
}
llvm.func @caller(%p: !llvm.ptr, %n: i32, %c: i1) attributes {<CALLER>} {
  llvm.br ^loop
^loop:
  ‸llvm.call <MARK> @callee(%p, %n) {<CALL>} : (!llvm.ptr, i32) -> ()
  <AFTER>
  llvm.cond_br %c, ^loop, ^done
^done:
  llvm.return
})";

std::string allocaOf(int bytes) {
  return "%a = llvm.alloca %one x !llvm.array<" + std::to_string(bytes) +
         " x i8> : (i32) -> !llvm.ptr";
}
const std::string callOutside = "llvm.call @outside(%p) : (!llvm.ptr) -> ()";

void checkTranslates(const std::string &module) {
  const Outcome outcome = run({llvmTool("mlir-translate"), "--mlir-to-llvmir"}, {.input = module});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err, module);
  const Outcome verified = run({llvmTool("llvm-as"), "-disable-output"}, {.input = outcome.out});
  CHECK_MESSAGE(verified.err.empty(), verified.err, module);
}

} // namespace

TEST_CASE("inlining is offered for ordinary callees") {
  const std::string avx = R"(target_features = #llvm.target_features<["+avx"]>)";
  checkOffers(
      llvmLoop, true,
      {{},
       {{"LINKAGE", "linkonce_odr"}},
       {{"LINKAGE", "internal fastcc"}, {"MARK", "fastcc tail"}},
       {{"ARGUMENT", "llvm.noalias, llvm.noundef"}},
       {{"CALLEE", avx}, {"CALLER", avx + ", no_inline"}},
       {{"CALLEE", R"(no_unwind, passthrough = ["nofree", ["min-legal-vector-width", "128"]])"}},
       {{"BODY", callOutside}},
       {{"BODY", allocaOf(4096)}},
       {{"BODY", allocaOf(256)}, {"AFTER", callOutside}}});
}

TEST_CASE("inlining is not offered where another body may run, or anything is unknown") {
  checkOffers(llvmLoop, false,
              {{{"LINKAGE", "weak"}},
               {{"LINKAGE", "linkonce"}},
               {{"LINKAGE", "available_externally"}},
               {{"LINKAGE", "tailcc"}, {"MARK", "tailcc"}},
               {{"MARK", "musttail"}},
               {{"ARGUMENT", "llvm.byval = i64"}},
               {{"ARGUMENT", "llvm.nest"}},
               {{"ARGUMENT", "acme.copied"}},
               {{"CALLEE", "acme.atomic"}},
               {{"CALLER", "acme.fast"}},
               {{"CALL", "acme.remote"}},
               {{"CALLEE", R"(passthrough = ["naked"])"}},
               {{"CALLEE", R"(passthrough = ["null_pointer_is_valid"])"}},
               {{"CALLER", R"(passthrough = ["strictfp"])"}},
               {{"CALLEE", R"(target_features = #llvm.target_features<["+avx"]>)"}},
               {{"CALLEE", R"(denormal_fp_math = "preserve-sign")"}},
               {{"CALLEE", R"(section = ".ram")"}},
               {{"CALLEE", R"(garbageCollector = "shadow-stack")"}},
               {{"CALLEE", "personality = @outside"}},
               {{"CALLER", R"(passthrough = ["mustprogress"])"},
                {"BODY", "llvm.br ^spin ^spin: llvm.switch %n : i32, ^spin [0: ^out] ^out:"}},
               {{"BODY", "%x = llvm.add %n, %n {acme.once} : i32"}}});
  if (mlirVersion() >= 21)
    checkOffers(
        llvmLoop, false,
        {{{"TOP", R"(llvm.module_flags [#llvm.mlir.module_flag<min, "PIC Level", 2 : i32>])"}}});
}

TEST_CASE("inlining is not offered for ops that are tied to their function") {
  checkOffers(
      llvmLoop, false,
      {{{"BODY", "llvm.call musttail @outside(%p) : (!llvm.ptr) -> ()"}},
       {{"BODY", R"(llvm.call @outside(%p) ["deopt"()] : (!llvm.ptr) -> ())"}},
       {{"BODY", R"(%f = llvm.call_intrinsic "llvm.frameaddress.p0"(%one) : (i32) -> !llvm.ptr)"}},
       {{"BODY", R"(llvm.inline_asm has_side_effects "here:", "" : () -> ())"}},
       {{"BODY", "%s = llvm.intr.stacksave : !llvm.ptr"}},
       {{"BODY", "llvm.intr.vastart %p : !llvm.ptr"}},
       {{"BODY", R"(%k = "llvm.intr.is.constant"(%n) : (i32) -> i1)"}},
       {{"TOP", "llvm.func @_setjmp(!llvm.ptr)"},
        {"BODY", "llvm.call @_setjmp(%p) : (!llvm.ptr) -> ()"}},
       {{"TOP", R"(llvm.func @mark() attributes {passthrough = ["returns_twice"]})"},
        {"BODY", "llvm.call @mark() : () -> ()"}},
       {{"TOP", "#scope = #llvm.alias_scope<id = distinct[0]<>, domain = <id = distinct[1]<>>>"},
        {"BODY", "llvm.store %n, %p {alias_scopes = [#scope]} : i32, !llvm.ptr"}}});
}

TEST_CASE("inlining is not offered where the stack could grow by much") {
  const std::string again = "llvm.call @caller(%p, %n, %c) : (!llvm.ptr, i32, i1) -> ()";
  const std::string addressTaken = "%f = llvm.mlir.addressof @caller : !llvm.ptr "
                                   "llvm.call @outside(%f) : (!llvm.ptr) -> ()";
  checkOffers(llvmLoop, true, {{{"AFTER", again}}, {{"AFTER", addressTaken}}});
  checkOffers(llvmLoop, false,
              {{{"BODY", "%a = llvm.alloca %n x i8 : (i32) -> !llvm.ptr"}},
               {{"BODY", "llvm.br ^later ^later: " + allocaOf(8)}},
               {{"BODY", allocaOf(4097)}},
               {{"BODY", "%a = llvm.alloca %one x i8 {alignment = 8192} : (i32) -> !llvm.ptr"}},
               {{"BODY", allocaOf(8) + inLinkedSyntax(" llvm.intr.lifetime.end %a : !llvm.ptr")}},
               {{"BODY", allocaOf(257)}, {"AFTER", callOutside}},
               {{"BODY", allocaOf(8)}, {"AFTER", again}},
               {{"BODY", allocaOf(8)}, {"AFTER", addressTaken}}});
  if (mlirVersion() >= 21)
    checkOffers(
        llvmLoop, false,
        {{{"BODY",
           "llvm.call @outside(%p) : (!llvm.ptr {llvm.byval = !llvm.array<64 x i8>}) -> ()"},
          {"AFTER", again}}});

  const std::string region = R"(func.func @callee(%m: memref<2xi8>) {
  <BODY>
  return
}
func.func @caller(%m: memref<2xi8>, %n: index) {
  <MARK> {
    ‸func.call @callee(%m) : (memref<2xi8>) -> ()
  }
  return
})";
  const std::string scratch = "%a = memref.alloca() : memref<i8>";
  const std::string loop = "scf.for %i = %n to %n step %n";
  const std::string parallel = "scf.forall (%i) in (%n)";
  checkOffers(region, true, {{{"MARK", loop}, {"BODY", scratch}}, {{"MARK", parallel}}});
  checkOffers(region, false,
              {{{"MARK", parallel}, {"BODY", scratch}},
               {{"MARK", loop}, {"BODY", "%u = memref.cast %m : memref<2xi8> to memref<*xi8>"}},
               {{"MARK", loop}, {"BODY", R"(%i = arith.constant 0 : index
  %pad = arith.constant 0 : i8
  %rows = memref.alloc() : memref<4x4xi8>
  %v = vector.transfer_read %rows[%i, %i], %pad : memref<4x4xi8>, vector<2x2xi8>)"}}});
}

TEST_CASE("inlining sends allocas to the entry block, and keeps the comments in the call") {
  const std::string callee = R"(llvm.func @use(!llvm.ptr, i32)
llvm.func @f(%v: i32) {
  %n = llvm.mlir.constant(1 : i32) : i32
  // Scratch.
  %p = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.call @use(%p, %v) : (!llvm.ptr, i32) -> ()
  llvm.return
}
)";
  checkInlining(callee + R"(llvm.func @main(%n: i32) {
  llvm.br ^loop
^loop:
  ‸llvm.call @f( // first
    %n // second
  ) : (i32) -> () // third
  llvm.br ^loop
})",
                callee + R"(llvm.func @main(%n: i32) {
  %n_1 = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %n_1 x i32 : (i32) -> !llvm.ptr
  llvm.br ^loop
^loop:
  // first
  // second
  // Scratch.
  llvm.call @use(%p, %n) : (!llvm.ptr, i32) -> () // third
  llvm.br ^loop
})");
}

TEST_CASE("a copied call stays a tail call only if the inlined call was one") {
  const std::string text = filled(
      llvmLoop, {{"BODY", "llvm.call tail @outside(%p) : (!llvm.ptr) -> ()"}, {"MARK", "<MARK>"}});
  const auto callerOf = [](const std::string &module) {
    return module.substr(module.find("@caller"));
  };
  CHECK(contains(callerOf(inlined(filled(text, {{"MARK", "tail"}})).value()),
                 "llvm.call tail @outside"));
  CHECK(contains(callerOf(inlined(filled(text, {})).value()), "llvm.call @outside"));

  std::string generic = runMlirOpt({"--mlir-print-op-generic"}, Marked(filled(text, {})).text).out;
  generic.insert(generic.rfind("\"llvm.call\""), "‸");
  CHECK(contains(callerOf(runMlirOpt({}, inlined(generic).value()).out), "llvm.call @outside"));
}

TEST_CASE("copied locations become call sites, with new aliases only where the parser needs them") {
  const std::string callee = R"(#above = loc("f.c":1:1)
func.func @f(%v: i8) -> i8 {
  %a = arith.addi %v, %v : i8 loc(#above)
  %b = arith.muli %a, %a : i8 loc(#inlined1)
  %c = arith.subi %b, %a : i8
  return %c : i8
}
)";
  checkInlining(callee + R"(func.func @g(%x: i8) -> i8 {
  %r = ‸call @f(%x) : (i8) -> i8 loc("g.c":7:7)
  return %r : i8
}
#inlined1 = loc("f.c":2:2) // last)",
                callee + R"(func.func @g(%x: i8) -> i8 {
  %a = arith.addi %x, %x : i8 loc(callsite(#above at "g.c":7:7))
  %b = arith.muli %a, %a : i8 loc(#inlined2)
  %r = arith.subi %b, %a : i8 loc("g.c":7:7)
  return %r : i8
}
#inlined1 = loc("f.c":2:2) // last
#inlined2 = loc(callsite(#inlined1 at "g.c":7:7)))");
}

TEST_CASE("LLVM accepts the debug info of an inlined call, whichever side has any") {
  const std::string source = R"(int next(int);
__attribute__((noinline)) int deep(int v) { return next(v); }
<CALLEE> static int sum(int n) { int s = 0; for (int i = 0; i < n; i++) s += i ? deep(i) : 1; return s; }
<CALLER> int main(int n, char **a) { return n ? sum(n) : 0; })";
  const std::string quiet = "__attribute__((nodebug))";
  for (const Slots &slots : {Slots{}, Slots{{"CALLEE", quiet}}, Slots{{"CALLER", quiet}}}) {
    const std::string printed =
        importC(filled(source, slots), "-g -O1 -Xclang -disable-llvm-passes");
    for (std::string module :
         {printed,
          runMlirOpt({"--mlir-print-debuginfo", "--mlir-print-op-generic"}, printed).out}) {
      const std::size_t call =
          module.find(contains(module, "call @sum") ? "call @sum" : "callee = @sum");
      module.insert(call, "‸");
      const std::size_t location = module.find(" loc(", call);
      for (const char *instead : {static_cast<const char *>(nullptr), "", " loc(unknown)"}) {
        // MLIR's verifier allows no such call between two functions with debug info.
        if (slots.empty() && instead && contains(instead, "unknown"))
          continue;
        // Before MLIR 22 an imported function's own location cannot stand in for the call's.
        if (mlirVersion() < 22 && instead && !slots.contains("CALLER"))
          continue;
        std::string text = module;
        if (instead)
          text.replace(location, text.find('\n', location) - location, instead);
        checkTranslates(inlined(text).value());
      }
    }
  }
}
