#include "tests/documents/Buffer.h"

#include <random>

using namespace irlens::test;

namespace {

const std::string structured = R"(#map = affine_map<(d0) -> (d0)>
!cell = memref<4xi32>
func.func private @ext(!cell, i32) -> i32
func.func private @two(%x: i32) -> (i32, i32) {
  return %x, %x : i32, i32
}
func.func @main(%m: !cell, %x: i32, %c: i1) -> i32 {
  %i = arith.constant 0 : index
  %n = arith.constant 4 : index
  %local = memref.alloca() : !cell
  // A comment with é in it.
  %a = arith.addi %x, %x : i32
  %pair:2 = call @two(%a) : (i32) -> (i32, i32)
  %sum = scf.for %k = %i to %n step %n iter_args(%t = %pair#1) -> (i32) {
    %v = memref.load %m[%k] : !cell
    %w = arith.muli %v, %t {a.b = distinct[0]<1>} : i32
    scf.if %c {
      memref.store %w, %local[%k] : !cell
      %u = func.call @ext(%local, %w) : (!cell, i32) -> i32
    } else {
      %u = arith.addi %x, %x : i32
      memref.store %u, %m[%i] : !cell
    }
    scf.yield %w : i32
  }
  affine.for %k = 0 to 4 {
    %j = affine.apply #map(%k)
    %l = affine.apply #map(%j)
    %v = affine.load %local[%l] : !cell
    affine.store %v, %m[%k] : !cell
  }
  linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]} ins(%m : !cell) outs(%local : !cell) {
  ^bb0(%in: i32, %out: i32):
    %v = arith.addi %in, %pair#0 : i32
    %w = arith.addi %v, %a : i32
    linalg.yield %w : i32
  }
  %b = memref.load %local[%i] : !cell
  %r = arith.subi %sum, %b : i32
  return %r : i32
}
)";

const std::string branching = R"(module {
  llvm.func @ext(!llvm.ptr) -> i32
  llvm.func @main(%p: !llvm.ptr, %x: i32, %c: i1) -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i32 {alignment = 4 : i64} : (i32) -> !llvm.ptr
    llvm.store %x, %slot : i32, !llvm.ptr
    llvm.cond_br %c, ^left, ^right(%x : i32)
  ^left:  // pred: ^bb0
    %a = llvm.load %slot : !llvm.ptr -> i32
    %b = llvm.add %a, %one overflow<nsw> : i32
    %d = llvm.call @ext(%slot) : (!llvm.ptr) -> i32
    llvm.br ^join(%b : i32)
  ^right(%y: i32):
    %e = llvm.load %p : !llvm.ptr -> i32
    %f = llvm.mul %e, %y : i32
    llvm.store %f, %slot : i32, !llvm.ptr
    llvm.cond_br %c, ^right(%f : i32), ^join(%e : i32)
  ^join(%z: i32):
    %g = llvm.load %slot : !llvm.ptr -> i32
    %h = llvm.add %z, %g : i32
    llvm.return %h : i32
  }
}
)";

/// A name is used ahead of its definition, in a block that comes later.
const std::string outOfOrder = R"(func.func @main(%x: i32, %c: i1) -> i32 {
  %a = arith.addi %x, %x : i32
  cf.br ^second
^third:
  %b = arith.muli %late, %a : i32
  scf.if %c {
    %inner = arith.addi %b, %x : i32
  }
  return %b : i32
^second:
  %d = arith.addi %x, %x : i32
  %late = arith.subi %d, %a : i32
  cf.br ^third
}
)";

std::string printed(const std::string &text, const std::string &flag) {
  const auto run = runMlirOpt({flag, "--allow-unregistered-dialect"}, text);
  REQUIRE(run.status == 0);
  return run.out;
}

Json statusOf(LspClient &client, const std::string &uri) {
  const Json status = client.request("irlens/status");
  for (const Json &document : status["perDocument"])
    if (document["uri"] == uri)
      return document;
  return nullptr;
}

/// Someone who edits the ops of a function, mostly a key at a time, and undoes what stays broken.
class Typist {
public:
  Typist(Buffer &buffer, std::uint32_t seed) : buffer(buffer), random(seed) {}

  /// Makes one change, and calls `check` after each of its edits.
  void work(const std::function<void()> &check) {
    const auto replace = [&](std::size_t at, std::size_t size, const std::string &with) {
      undo.push_back({at, with.size(), buffer.text.substr(at, size)});
      buffer.replace(at, size, with);
      check();
    };
    const auto [begin, line] = anyLine();
    const std::string other = anyLine().second;
    const auto [word, size] = anyWord(line);
    switch (pick(8)) {
    case 0: {
      const std::string op = renamed(other);
      replace(begin, 0, op.substr(op.find_last_not_of("\r\n") + 1));
      for (std::size_t at = 0, keys = 0; at < op.find_first_of("\r\n"); at += keys) {
        keys = std::min(1 + pick(8), op.find_first_of("\r\n") - at);
        replace(begin + at, 0, op.substr(at, keys));
      }
      break;
    }
    case 1:
      replace(begin, 0, pick(2) == 0 ? other : renamed(other));
      break;
    case 2:
      replace(begin, line.size(), "");
      break;
    case 3:
    case 4:
      replace(begin + word, size, likeWord(line.substr(word, size)));
      break;
    case 5:
      replace(begin + pick(line.size() - 2), 1, "");
      break;
    case 6:
      replace(begin + word + (pick(2) * size), 0, typos[pick(typos.size())]);
      break;
    default:
      replace(begin, line.size(), renamed(other));
    }
  }

  void keep() { undo.clear(); }
  void takeBack() {
    for (; !undo.empty(); undo.pop_back())
      buffer.replace(undo.back().offset, undo.back().size, undo.back().text);
  }
  std::size_t pick(std::size_t count) { return random() % count; }

private:
  /// An indented line of ASCII, with its line end.
  std::pair<std::size_t, std::string> anyLine() {
    const std::string &text = buffer.text;
    while (true) {
      const std::size_t begin = text.rfind('\n', pick(text.size())) + 1;
      const std::string line = text.substr(begin, text.find('\n', begin) + 1 - begin);
      if (line.size() > 4 && line[0] == ' ' && !contains(line, "é") && !contains(line, ".func"))
        return {begin, line};
    }
  }

  std::pair<std::size_t, std::size_t> anyWord(const std::string &text) {
    const char *gaps = " \r\n,()[]{}<>:\"";
    const std::size_t begin = text.find_last_of(gaps, pick(text.size())) + 1;
    const std::size_t at =
        std::min(text.find_first_not_of(gaps, begin), text.find_first_of("\r\n"));
    return {at, text.find_first_of(gaps, at) - at};
  }

  /// Another word of the text that starts as this one does.
  std::string likeWord(const std::string &word) {
    for (int tries = 0; tries < 100; ++tries) {
      const std::string line = anyLine().second;
      const auto [at, size] = anyWord(line);
      if (line[at] == word[0])
        return line.substr(at, size);
    }
    return "i64";
  }

  std::string renamed(std::string line) {
    if (const std::size_t name = line.find_first_not_of(' '); line[name] == '%')
      line.insert(name + 1, "n" + std::to_string(++names) + "_");
    return line;
  }

  struct Replacement {
    std::size_t offset;
    std::size_t size;
    std::string text;
  };
  const std::vector<std::string> typos{"{",  "}", "(",         "<",        "\"",   "//",
                                       "\n", ",", "%",         "#1",       "^bb7", ":",
                                       "x",  "é", "\n^new:\n", " loc(#no)"};
  Buffer &buffer;
  std::mt19937 random;
  std::vector<Replacement> undo;
  int names = 0;
};

struct Tally {
  std::int64_t edits = 0;
  std::int64_t splices = 0;
  std::int64_t analyserSplices = 0;
};

/// Makes changes to a text that has no errors, and compares with a fresh open after each edit.
void typeInto(LspClient &client, Buffer &buffer, int round, int steps, Tally &tally) {
  Typist typist(buffer, (seed() * 100000) + round);
  const auto check = [&] {
    CAPTURE(buffer.text);
    ++tally.edits;
    const std::string fresh = openAndCompare(client, buffer, /*asksMlir=*/false);
    if (client.diagnostics(fresh).empty() || typist.pick(8) == 0)
      for (const std::string method : {"irlens/findings", "irlens/nextAccess"})
        REQUIRE(comparable(client.query(method, buffer.uri), buffer.uri) ==
                comparable(client.query(method, fresh), fresh));
    client.close(fresh);
  };
  for (int step = 0; step < steps; ++step) {
    typist.work(check);
    if (typist.pick(4) == 0)
      typist.work(check);
    if (!client.diagnostics(buffer.uri).empty()) {
      typist.takeBack();
      check();
    }
    typist.keep();
  }
  const Json status = statusOf(client, buffer.uri);
  tally.splices += status["splices"].get<std::int64_t>();
  tally.analyserSplices += status["analyserSplices"].get<std::int64_t>();
}

/// What came of an edit: `spliced`, or the cause of the fallback.
std::string fateOf(LspClient &client, Buffer &buffer, const std::string &old,
                   const std::string &replacement) {
  const Json before = statusOf(client, buffer.uri);
  buffer.edit(old, replacement);
  const Json after = statusOf(client, buffer.uri);
  client.close(openAndCompare(client, buffer, /*asksMlir=*/false));
  CHECK(after["workerRestarts"] == 0);
  for (const auto &[cause, count] : after["fallbacks"].items())
    if (count != before["fallbacks"].value(cause, 0))
      return cause;
  return after["splices"] > before["splices"] ? "spliced" : "nothing";
}

} // namespace

TEST_CASE("an edit to an op is spliced, whether it keeps, breaks or mends the function") {
  const std::vector<std::array<std::string, 3>> edits{
      {structured, "arith.muli", "arith.subi"},
      {structured, "arith.muli", "arith.mulf"},
      {structured, "arith.muli", "arith.mul"},
      {structured, "%v, %t", "%v, %nothing"},
      {structured, "%v, %t", "%v, %k"},
      {structured, "%v, %t", "%v,"},
      {structured, "%pair#0", "%pair#2"},
      {structured, "[0]<1>", "[1]<2>"},
      {structured, "@ext(%local", "@missing(%local"},
      {structured, "  %b = memref.load %local[%i] : !cell\n", ""},
      {structured, "%b = memref.load %local[%i] : !cell", "%b = arith.constant 1 : i8"},
      {structured, "  return %r", "  %a = arith.constant 1 : i8\n  return %r"},
      {structured, "affine.apply #map(%k)", "arith.index_cast %v : i32 to index"},
      {structured, "%j = affine.apply #map(%k)", "%j = arith.addi %k, %k : index"},
      {structured, "%u = arith.addi %x, %x : i32", "%u = arith.constant 1 : i8"},
      {structured, "scf.yield %w", "scf.yield %v"},
      {structured, "      memref.store %u, %m[%i] : !cell\n", ""},
      {branching, "%z, %g", "%z, %a"},
      {branching, "^join(%b : i32)", "^right(%b : i32)"},
      {branching, "^join(%b : i32)", "^nowhere(%b : i32)"},
      {branching, "    llvm.br ^join(%b : i32)\n", ""},
      {branching, "x i32", "x !llvm.struct<(i32"},
      {std::string(branching).insert(branching.find("%g :") + 3, "{a = \"b\"} "), "x i32",
       "x !llvm.array<4 x i32"},
      {branching, "alignment = 4", "alignment = {4"},
  };
  LspClient client;
  for (const auto &[text, old, replacement] : edits) {
    const std::string change = old + " -> " + replacement;
    CAPTURE(change);
    Buffer buffer(client, text);
    const std::string fate = fateOf(client, buffer, old, replacement);
    if (!contains(replacement, "index_cast") && !contains(replacement, "{"))
      CHECK(fate == "spliced");
    const Json before = statusOf(client, buffer.uri);
    buffer.replace(text.find(old), replacement.size(), old);
    CHECK(client.diagnostics(buffer.uri).empty());
    CHECK(statusOf(client, buffer.uri)["fallbacks"] == before["fallbacks"]);
    client.close(buffer.uri);
  }
}

TEST_CASE("an edit that is not spliced is counted by its cause") {
  const std::vector<std::array<std::string, 4>> edits{
      {structured, "%c: i1", "%c: i1, %more: i8", "outsideBody"},
      {branching, "^join(%z: i32)", "^join(%z: i32, %more: i8)", "structure"},
      {branching, "%a, %one", "%a, %h", "laterName"},
      {outOfOrder, "%d, %a", "%a, %d", "laterName"},
      {structured, "%sum, %b", "%sum, %r", "laterName"},
      {structured, "%a = arith.addi %x, %x : i32",
       "%a = arith.addi %x, %z : i32\n  scf.if %c {\n    %z = arith.addi %x, %x : i32\n  }",
       "laterName"},
      {branching, "overflow<nsw>", "{a = #a.b<//>}", "laterText"},
      {branching, "^join(%b", "^irlens.run(%b", "laterText"},
      {"func.func @f() {\n  arith.frob\n}\n", "arith.frob", "return", "hadErrors"},
      {"func.func @f() {\n  return\n  loc(unknown)\n}\n", "return", "func.return", "firstEdit"},
  };
  LspClient client;
  for (const auto &[text, old, replacement, cause] : edits) {
    Buffer buffer(client, text);
    CHECK(fateOf(client, buffer, old, replacement) == std::string(cause));
    client.close(buffer.uri);
  }
}

TEST_CASE("an op is verified again when what it sees through another op changes") {
  LspClient client;
  Buffer clause(client, R"(llvm.mlir.global external @info() : i8
llvm.func @personality(...) -> i32
llvm.func @f() attributes {personality = @personality} {
  %address = llvm.mlir.addressof @info : !llvm.ptr
  %cast = llvm.bitcast %address : !llvm.ptr to !llvm.ptr
  llvm.invoke @f() to ^done unwind ^caught : () -> ()
^done:
  llvm.return
^caught:
  %pad = llvm.landingpad (catch %cast : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  llvm.return
}
)");
  CHECK(fateOf(client, clause, "addressof @info", "undef") == "spliced");
  CHECK(client.diagnostics(clause.uri).size() == 1);

  Buffer symbol(client, R"(func.func @f(%n: index, %m: memref<?xf32>) {
  %which = arith.constant 0 : index
  %other = arith.constant 0 : i8
  scf.for %i = %n to %n step %n {
    %a = memref.alloc(%n, %i) : memref<?x?xf32>
    %size = memref.dim %a, %which : memref<?x?xf32>
    %v = affine.load %m[symbol(%size)] : memref<?xf32>
  }
  return
}
)");
  CHECK(fateOf(client, symbol, "0 : index", "1 : index") == "spliced");
  CHECK(client.diagnostics(symbol.uri).size() == 1);
}

TEST_CASE("two slashes in the body of a dialect's type do not start a comment") {
  const std::string text = R"(func.func @f(%x: i32) {
  %page = "web.get"() : () -> !web.page<http:a.b>
  %y = arith.addi %x, %x : i32
  "web.show"(%page) : (!web.page<http:a.b>) -> ()
  return
}
)";
  LspClient client;
  Buffer buffer(client, text);
  fateOf(client, buffer, "http:a", "http://a");
  fateOf(client, buffer, "http:a", "http://a");
  const Json clean = client.diagnostics(buffer.uri);
  fateOf(client, buffer, "//a.b", "//a.c");
  CHECK(client.diagnostics(buffer.uri) != clean);

  Buffer hidden(client, text);
  fateOf(client, hidden, "  %y",
         "  \"web.get\"() : () -> !a.b<//> %z = arith.addi %x, %y : i32\n  %y");
  Buffer named(client, text);
  fateOf(client, named, "  return",
         "  \"web.get\"() : () -> !a.b<//> %z = arith.addi %y, %y : i32\n  return");
}

TEST_CASE("an inlined loop shows no location that the text does not have") {
  LspClient client;
  Buffer buffer(client, R"(#file = #llvm.di_file<"a.c" in "">
#scope = #llvm.di_subprogram<scope = #file, name = "f", file = #file>
#start = loc(fused<#scope>["a.c":1:1])
llvm.func @main(%c: i1) {
  llvm.return
} loc(#start)
llvm.func @loop(%c: i1) {
  llvm.br ^again
^again:
  llvm.cond_br %c, ^again, ^end {loop_annotation = #llvm.loop_annotation<startLoc = #start>}
^end:
  llvm.return
}
)");
  const auto inlined = [&](const std::string &uri) -> std::string {
    return client.query("irlens/afterInlining", uri, {{"position", Position{3, 12}}}).at("text");
  };
  inlined(buffer.uri);
  buffer.edit("  llvm.return", "  llvm.call @loop(%c) : (i1) -> ()\n  llvm.return");
  CHECK(contains(inlined(buffer.uri), "callsite"));
  CHECK(inlined(buffer.uri) == inlined(client.open(buffer.text)));
  CHECK(statusOf(client, buffer.uri)["analyserSplices"] == 1);
}

TEST_CASE("a function that does not verify is spliced too") {
  LspClient client;
  std::string text = structured;
  Buffer buffer(client, text.replace(text.find("muli"), 4, "mulf"));
  CHECK(fateOf(client, buffer, "%sum, %b", "%b, %sum") == "spliced");
  CHECK(fateOf(client, buffer, "mulf", "muli") == "spliced");
  CHECK(client.diagnostics(buffer.uri).empty());
}

TEST_CASE("the block that a parser makes up has no names") {
  LspClient client;
  Buffer buffer(client, R"(func.func @f(%x: tensor<f32>) -> tensor<4xf32> {
  %all = linalg.broadcast ins(%x : tensor<f32>) outs(%e : tensor<4xf32>) dimensions = [0]
  %e = tensor.empty() : tensor<4xf32>
  return %all : tensor<4xf32>
}
)");
  REQUIRE(client.diagnostics(buffer.uri).size() == 1);
  CHECK(client.diagnostics(buffer.uri)[0]["code"] == "verify");
  fateOf(client, buffer, "  %all", "  %d = tensor.empty() : tensor<4xf32>\n  %all");
  fateOf(client, buffer, "outs(%e", "outs(%d");
  CHECK(client.diagnostics(buffer.uri).empty());
}

TEST_CASE("a brace that is typed before a function's last one leaves the function as it was") {
  LspClient client;
  Buffer buffer(client, branching);
  buffer.replace(buffer.text.size() - 2, 2, "");
  client.diagnostics(buffer.uri);
  buffer.replace(buffer.text.rfind('}'), 0, "}\n");
  CHECK(client.diagnostics(buffer.uri).empty());
  fateOf(client, buffer, "%z, %g", "%g, %z");
}

TEST_CASE("the lines of a function without nested regions give its positions") {
  const std::string located = printed(branching, "--mlir-print-debuginfo");
  const auto with = [&](const std::string &old, const std::string &replacement) {
    return std::string(located).replace(located.find(old), old.size(), replacement);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {located, "spliced"},
      {with("(1 : i32)", "(\n1 : i32 // é\r\n)"), "spliced"},
      {with("llvm.store ", "llvm.store\n"), "firstEdit"},
      {with("\n    llvm.store", " llvm.store"), "firstEdit"},
  };
  LspClient client;
  for (const auto &[text, fate] : cases) {
    CAPTURE(text);
    Buffer buffer(client, text);
    CHECK(fateOf(client, buffer, "llvm.mul", "llvm.fmul") == std::string(fate));
    CHECK(client.diagnostics(buffer.uri).size() == 1);
    // For a hover, an assertion compares the positions with the parser's.
    const Position position = positionAt(text, text.find("llvm.mul"));
    CHECK(
        !client.query("textDocument/hover", client.open(text), {{"position", position}}).is_null());
  }
}

TEST_CASE("any other function with locations is parsed once, even if the first key breaks it") {
  LspClient client;
  Buffer buffer(client, printed(structured, "--mlir-print-debuginfo"));
  CHECK(fateOf(client, buffer, "arith.muli", "arith.mul") == "firstEdit");
  CHECK(fateOf(client, buffer, "arith.mul", "arith.mu") == "spliced");
  CHECK(fateOf(client, buffer, "arith.mu", "arith.subi") == "spliced");
  CHECK(client.diagnostics(buffer.uri).empty());
}

TEST_CASE("an op whose user then takes a name from another region can be put back by a splice") {
  LspClient client;
  Buffer buffer(client, structured);
  const std::string load = "    %v = memref.load %m[%k] : !cell\n";
  CHECK(fateOf(client, buffer, load, "") == "laterName");
  CHECK(fateOf(client, buffer, "    %w = arith.muli", load + "    %w = arith.muli") == "spliced");
  CHECK(client.diagnostics(buffer.uri).empty());
}

TEST_CASE("after any typing in a function, every answer equals that of a fresh open") {
  std::string withCrLf;
  for (const std::string_view line : split(branching))
    (withCrLf += line) += "\r\n";
  const std::vector<std::string> texts{structured,
                                       branching,
                                       outOfOrder,
                                       withCrLf,
                                       printed(structured, "--mlir-print-op-generic"),
                                       printed(structured, "--mlir-print-debuginfo"),
                                       printed(branching, "--mlir-print-debuginfo")};
  LspClient client;
  Tally tally;
  for (int round = 0; round < scaled(7); ++round) {
    CAPTURE(round);
    Buffer buffer(client, texts[round % texts.size()]);
    REQUIRE(client.diagnostics(buffer.uri).empty());
    typeInto(client, buffer, round, 25, tally);
    client.close(buffer.uri);
  }
  CHECK(tally.splices > tally.edits / 2);
  CHECK(tally.analyserSplices > tally.edits / 10);
}

TEST_CASE("and so it does in the dialects of the corpus") {
  std::vector<CorpusFile> files = corpus("a");
  std::erase_if(files, [](const CorpusFile &file) { return file.bytes > 8000; });
  std::mt19937 random(seed());
  LspClient client;
  Tally tally;
  for (int round = 0; !files.empty() && tally.edits < scaled(100); ++round) {
    const CorpusFile &file = files[random() % files.size()];
    CAPTURE(file.name);
    const std::string original = readFile(file.path);
    std::string text;
    int ops = 0;
    for (const std::string_view line : split(original)) {
      if (contains(line, "//") || std::ranges::any_of(line, [](char c) { return (c & 0x80) != 0; }))
        continue;
      (text += line) += '\n';
      ops += line.starts_with("  ") && contains(line, " = ") && !contains(line, ".func") ? 1 : 0;
    }
    Buffer buffer(client, text);
    if (ops > 10 && client.diagnostics(buffer.uri).empty())
      typeInto(client, buffer, round, 5, tally);
    client.close(buffer.uri);
  }
  CHECK(tally.splices >= tally.edits / 4);
}
