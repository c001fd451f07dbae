#include "tests/cse/Actions.h"

#include <regex>

using namespace irlens::test;
namespace fs = std::filesystem;

namespace {

using Titles = std::vector<std::string>;

Titles titlesAt(const Opened &file, Position at) {
  return each<std::string>(actionsOf(file, {at, at}), "title");
}

std::string withCrlf(const std::string &text) {
  return std::regex_replace(text, std::regex("\n"), "\r\n");
}

/// Takes the action at the marked point whose title starts with `title`, with LF and with CRLF.
void checkAction(std::string_view title, const std::string &marked, const std::string &expected) {
  for (const bool crlf : {false, true}) {
    const Opened file(crlf ? withCrlf(marked) : marked);
    const Json actions = actionsOf(file, {file.point(), file.point()});
    const auto action = std::ranges::find_if(actions, [&](const Json &offered) {
      return offered["title"].get<std::string>().starts_with(title);
    });
    REQUIRE_MESSAGE(action != actions.end(), actions, file.client.diagnostics(file.uri));
    CHECK(afterAction(file, *action) == (crlf ? withCrlf(expected) : expected));
  }
}

constexpr std::string_view wasteful = R"(func.func @f(%x: i8) -> i8 {
  %a = arith.addi %x, %x : i8
  %b = arith.addi %x, %x : i8
  %c = arith.muli %a, %b : i8
  return %c : i8
}
)";
constexpr std::string_view frugal = R"(func.func @f(%x: i8) -> i8 {
  %a = arith.addi %x, %x : i8
  %c = arith.muli %a, %a : i8
  return %c : i8
}
)";

} // namespace

TEST_CASE("merging edits the uses and nothing else") {
  checkAction("Merge duplicate %b into %a", R"(func.func @f(%x: i8, %c: i1) -> i8 {
	%a:2 = arith.mului_extended %x, %x : i8
	// Größe: %b
‸	%b, %b2 = arith.mului_extended %x, %x : i8 // 𝛼 again
	scf.if %c { "use.it"(%b#0, %b2) {text = "%b"} : (i8, i8) -> () }
	"use.it"(%a#1) : (i8) -> ()
	return   %b : i8
})",
              R"(func.func @f(%x: i8, %c: i1) -> i8 {
	%a:2 = arith.mului_extended %x, %x : i8
	// Größe: %b
	// 𝛼 again
	scf.if %c { "use.it"(%a#0, %a#1) {text = "%b"} : (i8, i8) -> () }
	"use.it"(%a#1) : (i8) -> ()
	return   %a#0 : i8
})");
}

TEST_CASE("a use above its definition is not captured by another value of that name") {
  checkAction("Merge", R"(func.func @f(%x: i8, %c: i1) {
  cf.br ^first
^last:
  ‸%b = arith.addi %x, %x : i8
  "use.it"(%b) : (i8) -> ()
  return
^first:
  scf.if %c { %a = "make.it"() : () -> i8 }
  %a = arith.addi %x, %x : i8
  "use.it"(%a) : (i8) -> ()
  cf.br ^last
})",
              R"(func.func @f(%x: i8, %c: i1) {
  cf.br ^first
^last:
  "use.it"(%a_1) : (i8) -> ()
  return
^first:
  scf.if %c { %a = "make.it"() : () -> i8 }
  %a_1 = arith.addi %x, %x : i8
  "use.it"(%a_1) : (i8) -> ()
  cf.br ^last
})");
}

TEST_CASE("removing dead ops follows their chains, and keeps comments") {
  checkAction("Remove all dead ops in @f", R"(‸func.func @f(%x: i8, %c: i1) {
  %a = arith.addi %x, %x : i8 %kept = "make.it"() : () -> i8 %b = arith.muli %a, %a : i8
  %d = scf.if %c -> i8 {
    // why
    scf.yield %b : i8
  } else {
    scf.yield %kept : i8
  } loc("a.c":1:1)
  return
})",
              R"(func.func @f(%x: i8, %c: i1) {
  %kept = "make.it"() : () -> i8
  // why
  return
})");
}

TEST_CASE("removing a dead store") {
  checkAction("Remove dead store", R"(func.func @f(%m: memref<i8>, %x: i8, %y: i8) {
  memref.store %x,
    ‸%m[] : memref<i8>
  memref.store %y, %m[] : memref<i8>
  return
})",
              R"(func.func @f(%m: memref<i8>, %x: i8, %y: i8) {
  memref.store %y, %m[] : memref<i8>
  return
})");
}

TEST_CASE("hoisting keeps the order, takes constants along and avoids clashes") {
  checkAction("Hoist all allocas", R"(‸func.func @f(%c: i1) {
  %lead = memref.alloca() : memref<i8>

  // Choose.
  scf.if %c {
    %0 = arith.constant 4 : index
    %tmp = memref.alloca(%0) : memref<?xi8> // scratch
    "use.it"(%tmp, %0) : (memref<?xi8>, index) -> ()
  } else {
    %tmp = memref.alloca()
        : memref<2xi8>
    %0 = "use.it"(%tmp) : (memref<2xi8>) -> i8
  }
  return
})",
              R"(func.func @f(%c: i1) {
  %lead = memref.alloca() : memref<i8>
  %1 = arith.constant 4 : index
  %tmp = memref.alloca(%1) : memref<?xi8> // scratch
  %tmp_1 = memref.alloca()
      : memref<2xi8>

  // Choose.
  scf.if %c {
    "use.it"(%tmp, %1) : (memref<?xi8>, index) -> ()
  } else {
    %0 = "use.it"(%tmp_1) : (memref<2xi8>) -> i8
  }
  return
})");
}

TEST_CASE("a hoisted cir.alloca loses its constant mark") {
  checkAction(
      "Hoist all allocas", R"(‸"cir.func"() <{sym_name = "c"}> ({ "cir.scope"() ({
  %x = "cir.alloca"() <{allocaType = i8, constant, name = "constant"}> : () -> !cir.ptr<i8>
  %y = "cir.alloca"() {constant = unit, init} : () -> !cir.ptr<i8>
  "cir.yield"() : () -> () }) : () -> () }) : () -> ())",
      R"("cir.func"() <{sym_name = "c"}> ({ %x = "cir.alloca"() <{allocaType = i8, name = "constant"}> : () -> !cir.ptr<i8> %y = "cir.alloca"() {init} : () -> !cir.ptr<i8> "cir.scope"() ({
  "cir.yield"() : () -> () }) : () -> () }) : () -> ())");
}

TEST_CASE("inlining a straight-line callee keeps the names on both sides") {
  const std::string callee = R"(func.func private @log(i8)
func.func @twice(%v: i8) -> (i8, i8) {
  // Tell.
  call @log(%v) : (i8) -> ()
  %x = arith.addi %v, %v : i8
  %sum = arith.muli %x, %x : i8 // done
  return %sum, %v : i8, i8
}
)";
  checkAction("Inline this call to @twice", callee + R"(func.func @f(%x: i8, %c: i1) {
  scf.if %c {
    %r, %same = ‸func.call @twice(%x) : (i8) -> (i8, i8)
    "use.it"(%r, %same) : (i8, i8) -> ()
  }
  return
})",
              callee + R"(func.func @f(%x: i8, %c: i1) {
  scf.if %c {
    // Tell.
    func.call @log(%x) : (i8) -> ()
    %x_1 = arith.addi %x, %x : i8
    %r = arith.muli %x_1, %x_1 : i8 // done
    "use.it"(%r, %x) : (i8, i8) -> ()
  }
  return
})");
}

TEST_CASE("inlining a callee with several blocks") {
  const std::string callee = R"(llvm.func @pick(%c: i1, %a: i8) -> i8 {
  llvm.cond_br %c, ^bb1, ^zero
^bb1:
  llvm.return %a : i8
^zero:
  %0 = llvm.mlir.zero : i8
  llvm.return %0 : i8
}
)";
  checkAction("Inline", callee + R"(llvm.func @f(%0: i1, %x: i8) -> i8 {
  %r = ‸llvm.call @pick(%0, %x) : (i1, i8) -> i8
  llvm.br ^bb1
^bb1:
  llvm.return %r : i8
})",
              callee + R"(llvm.func @f(%0: i1, %x: i8) -> i8 {
  llvm.cond_br %0, ^bb2, ^zero
^bb2:
  llvm.br ^returned(%x : i8)
^zero:
  %1 = llvm.mlir.zero : i8
  llvm.br ^returned(%1 : i8)
^returned(%r: i8):
  llvm.br ^bb1
^bb1:
  llvm.return %r : i8
})");
}

TEST_CASE(
    "a fix that would break the IR or change its meaning is not offered, and blocks no other") {
  const Opened file(R"(llvm.func @copy(%p: !llvm.ptr {llvm.byval = i8}, %v: i8) {
  llvm.store %v, %p : i8, !llvm.ptr
  llvm.return
}
llvm.func @f(%p: !llvm.ptr, %v: i8) {
  ‸llvm.call @copy(%p, %v) : (!llvm.ptr, i8) -> ()
  ‸llvm.call @below(%p) : (!llvm.ptr) -> ()
  llvm.return
}
!late = i8
llvm.func @below(%p: !llvm.ptr) {
  %0 = llvm.load volatile %p : !llvm.ptr -> !late
  llvm.return
}
func.func @g(%x: i32) {
  "builtin.module"() ({
    %onlyOp = arith.constant 1 : i8
  }) : () -> ()
«  %dead = arith.addi %x, %x : i32
»  return
})");
  REQUIRE(file.client.diagnostics(file.uri).empty());
  for (const Position point : file.points)
    CHECK(!contains(actionsOf(file, {point, point}).dump(), "this call"));
  CHECK(!contains(actionsOf(file).dump(), "Remove dead op %onlyOp"));
  CHECK(each<Range>(file.client.query("irlens/fixAll", file.uri, {{"kinds", {"cse"}}})["edits"],
                    "range") == file.ranges);
}

TEST_CASE("actions for the whole function are offered on its first line and beside a single one") {
  const Opened file(R"(‸func.func @f(%x: i8) {
  ‸%a = arith.addi %x, %x : i8
  %b = arith.muli %x, %x : i8
  ‸return
})");
  CHECK(titlesAt(file, file.points[0]) ==
        Titles{"Remove all dead ops in @f", "Apply all safe fixes in @f"});
  CHECK(titlesAt(file, file.points[1]) ==
        Titles{"Remove dead op %a", "Remove all dead ops in @f", "Apply all safe fixes in @f"});
  CHECK(titlesAt(file, file.points[2]).empty());
  const Json source = file.ask("codeAction", {{"range", Range{file.points[2], file.points[2]}},
                                              {"context", {{"only", {"source"}}}}});
  CHECK(each<std::string>(source, "title") == Titles{"Apply all safe fixes in @f"});
}

TEST_CASE("a client that resolves gets edits when it chooses, and never stale ones") {
  LspClient client({.capabilities = Json::parse(R"({
    "textDocument": {"codeAction": {"dataSupport": true, "resolveSupport": {"properties": ["edit"]}}},
    "workspace": {"workspaceEdit": {"documentChanges": true}}})")});
  const Opened file(wasteful, {}, client);
  const Json action = actionsOf(file, {{2, 0}, {2, 0}}).at(0);
  CHECK(!action.contains("edit"));
  const Json change = client.request("codeAction/resolve", action)["edit"]["documentChanges"].at(0);
  CHECK(change["textDocument"]["version"] == 1);
  CHECK(applied(file.text, change["edits"]) == frugal);

  constexpr int contentModified = -32801;
  client.change(file.uri, {{0, 0}, {0, 0}}, "\n");
  CHECK(client.errorOf("codeAction/resolve", action)["code"] == contentModified);
  client.close(file.uri);
  client.open(std::regex_replace(file.text, std::regex("%c"), "%d"), file.uri);
  CHECK(client.errorOf("codeAction/resolve", action)["code"] == contentModified);
}

TEST_CASE("check --fix keeps permissions, links, the byte order mark and line ends") {
  const TempFolder folder;
  const std::string mark = "\xEF\xBB\xBF";
  const Path real = folder.write("real.mlir", mark + withCrlf(std::string(wasteful)));
  const auto mode = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(real, mode);
  const Path link = folder.path() / "link.mlir";
  fs::create_symlink(real, link);
  const Path shared = folder.write("shared.mlir", wasteful);
  fs::create_hard_link(shared, folder.path() / "other.mlir");

  CHECK(runIrlens({"check", "--fix", "--only", "alloca", shared}).status == 0);
  CHECK(readFile(shared) == wasteful);
  const Outcome outcome = runIrlens({"check", "--fix", link, shared, folder.path() / "other.mlir"});
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.err, "fixed 1 op in " + link.string()));
  CHECK(!contains(outcome.out, "duplicate"));
  CHECK(readFile(real) == mark + withCrlf(std::string(frugal)));
  CHECK(fs::is_symlink(link));
  CHECK(fs::status(real).permissions() == mode);
  CHECK(readFile(folder.path() / "other.mlir") == frugal);
  CHECK(std::ranges::distance(fs::directory_iterator(folder.path())) == 4);
}

TEST_CASE("check --fix loses nothing when a write fails") {
  // Its fix makes it longer, so there is a size limit that only the new text is past.
  const std::string text = "// " + std::string(100'000, '.') + R"(
func.func @f(%x: i8) -> (i8, i8, i8) {
  %LONG = arith.addi %x, %x : i8
  %b = arith.addi %x, %x : i8
  return %b, %b, %LONG : i8, i8, i8
})";
  const std::string before = std::regex_replace(text, std::regex("LONG"), std::string(99, 'a'));
  for (const bool isLinked : {false, true}) {
    for (const std::size_t limit : {before.size() / 2, before.size()}) {
      const TempFolder folder;
      const Path path = folder.write("a.mlir", before);
      if (isLinked)
        fs::create_hard_link(path, folder.path() / "b.mlir");
      const Outcome outcome = run(
          {"prlimit", "--fsize=" + std::to_string(limit), irlensProgram(), "check", "--fix", path});
      CHECK(outcome.status == 2);
      CHECK(contains(outcome.err, "File too large"));
      CHECK((readFile(path) == before));
      CHECK(std::ranges::distance(fs::directory_iterator(folder.path())) == (isLinked ? 2 : 1));
    }
  }
}

TEST_CASE("check --fix leaves alone what it cannot or was not asked to fix") {
  const TempFolder folder;
  const std::string other = std::regex_replace(std::string(wasteful), std::regex("@f"), "@g");
  const std::string broken = "func.func @h() {\n  %x = \n}\n";
  const std::string path = folder.write("a.mlir", other + broken + std::string(wasteful));
  runIrlens({"check", "--fix", "--function", "f", path});
  CHECK(readFile(path) == other + broken + std::string(frugal));

  const std::string bytes = runMlirOpt({"--emit-bytecode"}, other).out;
  const std::string bytecode = folder.write("a.mlirbc", bytes);
  const Outcome refused = runIrlens({"check", "--fix", bytecode});
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "bytecode, not text"));
  CHECK(readFile(bytecode) == bytes);
  CHECK(runIrlens({"check", "--fix", "-"}, {.input = other}).status == 2);
}

TEST_CASE("the actions offered on the corpus leave IR that verifies") {
  const std::size_t maxBytes = scaled(2'000);
  std::string results;
  for (const CorpusFile &entry : corpus("a")) {
    if (entry.bytes > maxBytes)
      continue;
    const Opened file(readFile(entry.path));
    for (const Json &action : actionsOf(file))
      results += afterAction(file, action) + "\n// -----\n";
  }
  const Outcome verified = runMlirOpt(
      {"--split-input-file", "--allow-unregistered-dialect", "-o", "/dev/null"}, results);
  CHECK_MESSAGE(verified.status == 0, verified.err);
}
