#include "server/text/Lexer.h"
#include "tests/editor/Requests.h"

#include <algorithm>
#include <random>

using namespace irlens::test;

namespace {

std::string formatted(const std::string &text) {
  const Outcome outcome = runIrlens({"format", "-"}, {.input = text});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.out;
}

/// With a mark for each token that starts a line.
std::vector<std::string> tokensOf(std::string_view text) {
  std::vector<std::string> tokens;
  irlens::text::Lexer lexer(text);
  for (auto token = lexer.next(); token.kind != irlens::text::TokenKind::end; token = lexer.next())
    tokens.push_back((token.startsLine ? "\n" : "") + std::string(token.text));
  return tokens;
}

std::string printed(const std::string &text, CommandLine options = {}) {
  options.insert(options.end(), {"--allow-unregistered-dialect", "--split-input-file"});
  const Outcome outcome = runMlirOpt(options, text);
  return outcome.status == 0 ? outcome.out : "";
}

const std::string program = R"(#map = affine_map<(d0) -> (d0)>
#set = affine_set<(d0) : (d0 - 10 >= 0)>
module {
  func.func private @pair(i32) -> (i32, f32) attributes {cost = 1 : i32, names = ["a  b", "c"]}
  func.func @f(%arg0: memref<4x?xf32, strided<[?, 1], offset: ?>>, %arg1: index, %arg2: i32, %arg3: tensor<4xf32>) -> f32 {
    %cst = arith.constant dense<[1.000000e+00, -2.000000e-01]> : tensor<2xf32>
    %0:2 = call @pair(%arg2) : (i32) -> (i32, f32)
    %1 = memref.load %arg0[%arg1, %arg1] : memref<4x?xf32, strided<[?, 1], offset: ?>>
    %2 = scf.for %arg4 = %arg1 to %arg1 step %arg1 iter_args(%arg5 = %1) -> (f32) {
      %6 = arith.addf %arg5, %0#1 : f32
      scf.yield %6 : f32
    }
    %3 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%arg3 : tensor<4xf32>) {
    ^bb0(%out: f32):
      linalg.yield %2 : f32
    } -> tensor<4xf32>
    %4 = arith.cmpf olt, %1, %2 : f32
    cf.cond_br %4, ^bb1(%1 : f32), ^bb1(%2 : f32)
  ^bb1(%5: f32):  // 2 preds: ^bb0, ^bb0
    affine.if #set(%arg1) {
      "acme.wrap"(%5) <{depth = 2 : i64}> ({
        "acme.end"() : () -> ()
      }, {
      }) : (f32) -> ()
    }
    return %5 : f32
  }
}
)";

} // namespace

TEST_CASE("text with any indentation and wide spaces becomes what MLIR prints") {
  REQUIRE(printed(program) == program + "\n");
  std::mt19937 random(seed());
  const auto blanks = [&](unsigned least) {
    std::string run(least + (random() % 3), ' ');
    return random() % 4 == 0 ? run + '\t' : run;
  };
  for (int round = 0; round < scaled(20); ++round) {
    std::string messy;
    for (const std::string_view line : split(program)) {
      messy += blanks(0);
      irlens::text::Lexer lexer(line);
      std::size_t end = line.find_first_not_of(' ');
      for (auto token = lexer.next(); !token.text.empty(); token = lexer.next()) {
        const bool isComment = token.kind == irlens::text::TokenKind::comment;
        messy += isComment ? "  " : token.offset > end || token.is(',') ? blanks(2) : "";
        messy += token.text;
        end = token.span().end;
      }
      messy += line.find("//") == std::string_view::npos ? blanks(2) + "\n" : "\n";
    }
    REQUIRE_MESSAGE(formatted(messy) == program, messy);
  }
}

TEST_CASE("missing spaces are put in, and names, comments and line breaks stay") {
  CHECK(formatted("func.func @sum (%a : i32,%b:tensor < 4xi32 >)->i32{\n"
                  "//      CHECK: x  y\n// CHECK-SAME: z\n\t \n"
                  "%total=arith.addi%a ,%a:i32    // why  \n"
                  "%r=stablehlo.add %b,%b: tensor<4xi32>\n"
                  "%s = func.call @g(%a,\n%a)\n        : (i32,i32)->i32\n"
                  "return %total:i32\n// last\n}") ==
        "func.func @sum(%a: i32, %b: tensor<4xi32>) -> i32 {\n"
        "  //      CHECK: x  y\n  // CHECK-SAME: z\n\n"
        "  %total = arith.addi %a, %a : i32    // why  \n"
        "  %r = stablehlo.add %b, %b : tensor<4xi32>\n"
        "  %s = func.call @g(%a,\n    %a)\n          : (i32, i32) -> i32\n"
        "  return %total : i32\n  // last\n}");
}

TEST_CASE("what other projects' printers write stays") {
  const std::string text = R"(func.func @main(%a: tensor<2xf32>) {
  %0 = stablehlo.compare  LT, %a, %a,  FLOAT : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %1 = stablehlo.slice %a [0:1] : (tensor<2xf32>) -> tensor<1xf32>
  %2 = stablehlo.convolution(%a, %a) dim_numbers = [b, f]x[i, o]->[b, f], window = {} : f32
  %3 = stablehlo.while(%i = %a) : tensor<2xf32>
   cond {
    stablehlo.return %0 : tensor<2xi1>
  } do {
    stablehlo.return %i : tensor<2xf32>
  }
  %4 = hlfir.designate %3{"x"}   (%c1:%c2:%c1)  shape %s : (f32) -> f32
  %5 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%a : tensor<2xf32>)
  %6 = xegpu.load_matrix %m[8, 8]: !xegpu.mem_desc<16x64xf16> -> vector<8x16xf16>
  acc.parallel gang({num=%n : i64})
  llvm.indirectbr %p : !llvm.ptr, [
  ^bb1
  ]
^bb1(%m: memref<i32, 2 : i32>):
  %r = linalg.reduce ins(%a : tensor<2xf32>) outs(%b : tensor<f32>) dimensions = [0] )"
                           R"(
    (%in: f32, %init: f32) {
      linalg.yield %in : f32
    }
  return
}
)";
  CHECK(formatted(text) == text);
}

TEST_CASE("the spelling of a dialect's type or attribute is part of the IR, and stays") {
  const std::string body = "!acme.t< a ,b=  1,\n       c  \n \n>";
  CHECK(formatted("   %a  =  \"x.y\"() : () -> " + body) == "%a = \"x.y\"() : () -> " + body);
}

TEST_CASE("line ends and the byte order mark stay") {
  CHECK(formatted("\xEF\xBB\xBF module {  \r\n\"é\"( ) : ()->()\r\n \r\n}") ==
        "\xEF\xBB\xBFmodule {\r\n  \"é\"() : () -> ()\r\n\r\n}");
}

TEST_CASE("a chunk with a lone bracket is left alone and named, and the others are formatted") {
  const std::string broken = "module {\n   module {\n}\n// -----\n";
  const Outcome outcome = runIrlens({"format", "-"}, {.input = broken + " module{\n }\n"});
  CHECK(outcome.out == broken + "module {\n}\n");
  CHECK(contains(outcome.err, "-:1:8: this bracket has no partner"));
}

TEST_CASE("an arrow to the left opens no bracket") {
  CHECK(formatted("module {\nomp.tile (%a) <- (%b)\nx.y\n }") ==
        "module {\n  omp.tile (%a) <- (%b)\n  x.y\n}");
}

TEST_CASE("text that is not MLIR is left alone") {
  for (const std::string text :
       {"def f(a,b):\n    return a\n", "x.y(a,b);\n", "a.mlir:1:2: error: a,b\n   ^\n",
        "module {\n}\n===---===\n   Total,  Time\n"}) {
    const Outcome outcome = runIrlens({"format", "-"}, {.input = text});
    CHECK(outcome.out == text);
    CHECK(contains(outcome.err, "this is not MLIR"));
  }
  const TempFolder folder;
  CHECK(runIrlens({"format", folder.write("a.f90", "module m\n   end\n")}).status == 2);
}

TEST_CASE("a link stays a link, and a file keeps its mode") {
  namespace fs = std::filesystem;
  const TempFolder folder;
  const Path file = folder.write("a.mlir", " module {}");
  const Path link = folder.path() / "b.mlir";
  fs::permissions(file, fs::perms::owner_all);
  fs::create_symlink(file, link);
  CHECK(runIrlens({"format", link}).status == 0);
  CHECK(fs::is_symlink(link));
  CHECK(readFile(file) == "module {}");
  CHECK(fs::status(file).permissions() == fs::perms::owner_all);
}

TEST_CASE("random tokens are kept, and a second run changes nothing") {
  const std::vector<std::string> parts = {
      "%a", "=",   "arith.addi", "x.y", "case", ",",  ":",  "-",     ">",  "->", "1",     "^bb0",
      "#",  "#m",  "@f",         "/",   "!t",   "\n", "\n", "\n",    "\t", " ",  " ",     "    ",
      "()", "{\n", "\"s\"",      "<=",  "<",    "[",  "(",  "dense", "{",  ".",  "// c\n"};
  std::mt19937 random(seed());
  std::string text;
  for (int chunk = 0; chunk < scaled(2000); ++chunk) {
    text += "module {";
    std::string closers = "}";
    for (int count = 0; count < 30 || !closers.empty(); ++count) {
      if (count >= 30 || (closers.size() > 1 && random() % 5 == 0)) {
        text += closers.back();
        closers.pop_back();
        continue;
      }
      const std::string &part = parts[random() % parts.size()];
      text += part;
      if (const std::size_t kind = std::string_view("<[({").find(part[0]);
          kind != std::string_view::npos && part != "()" && part != "<=")
        closers += ">])}"[kind];
    }
    text += "\n// -----\n";
  }
  const std::string once = formatted(text);
  CHECK(once != text);
  CHECK((tokensOf(once) == tokensOf(text)));
  const std::string twice = formatted(once);
  const std::size_t same = std::ranges::mismatch(once, twice).in1 - once.begin();
  CHECK_MESSAGE(same == once.size(), once.substr(once.rfind("// -----", same) + 1, 300));
}

TEST_CASE("over the corpus, the IR stays the same, and so does MLIR's own output") {
  std::vector<CorpusFile> files = corpus("a");
  std::ranges::shuffle(files, std::mt19937(seed()));
  files.resize(std::min<std::size_t>(files.size(), scaled(15)));
  for (const CorpusFile &file : files) {
    INFO(file.name);
    const std::string text = readFile(file.path);
    const std::string once = formatted(text);
    CHECK((formatted(once) == once));
    for (const CommandLine &options : {CommandLine{}, CommandLine{"--mlir-print-op-generic"}}) {
      const std::string output = printed(text, options);
      CHECK((printed(once, options) == output));
      CHECK((formatted(output) == output));
    }
  }
}

TEST_CASE("files are rewritten in place, or with --check only named") {
  const TempFolder folder;
  const Path messy = folder.path() / "messy.mlir";
  const Path binary = folder.path() / "binary.mlirbc";
  const std::string bytecode = runMlirOpt({"--emit-bytecode"}, "module {}").out;
  writeFile(messy, "module {\n }\n");
  writeFile(binary, bytecode);
  const Outcome checked = runIrlens({"format", "--check", folder.path()});
  CHECK(checked.status == 1);
  CHECK(checked.out == messy.string() + ":2:1: not formatted\n");
  CHECK(readFile(messy) == "module {\n }\n");

  CHECK(runIrlens({"format", folder.path()}).status == 0);
  CHECK(readFile(messy) == "module {\n}\n");
  CHECK(readFile(binary) == bytecode);
  CHECK(runIrlens({"format", "--check", folder.path()}).status == 0);
  CHECK(runIrlens({"format", binary}).status == 2);
  CHECK(runIrlens({"format", folder.path() / "missing.mlir"}).status == 2);
}

TEST_CASE("an editor formats a document, or the lines of a range") {
  const Opened file("module {\n\"é\"( ):()->()\n\"b\"( ):()->()\n\"c\"( ):()->()\n}");
  const Json options = {{"tabSize", 4}, {"insertSpaces", true}};
  CHECK(applied(file.text, file.ask("formatting", {{"options", options}})) == formatted(file.text));
  const Range range = {{2, 3}, {3, 0}};
  CHECK(applied(file.text, file.ask("rangeFormatting", {{"options", options}, {"range", range}})) ==
        "module {\n\"é\"( ):()->()\n  \"b\"() : () -> ()\n\"c\"( ):()->()\n}");
}
