#include "tests/documents/Buffer.h"

#include <random>

using namespace irlens::test;

namespace {

const std::vector<std::string> queries{"irlens/callGraph",     "irlens/inlineHistory",
                                       "irlens/cseCandidates", "irlens/nextAccess",
                                       "irlens/allocaHoists",  "irlens/findings"};

class RandomEditor {
public:
  explicit RandomEditor(std::uint32_t seed) : random(seed) {}

  std::string document() {
    std::string text = "!cell = memref<4xi32>\n#seven = 7 : i32\n!pair = tuple<!cell, i8>\n";
    const bool hasModule = pick(2) == 0;
    text += hasModule ? "module {\n" : "";
    text += "  memref.global @g : memref<4xi32>\n  func.func private @ext(!cell, i32) -> i32\n";
    for (std::size_t index = 0; index < functionCount; ++index)
      text += function(index);
    return text + (hasModule ? "}\n" : "") + "#here = loc(\"a.c\":1:2)\n";
  }

  void edit(Buffer &buffer) {
    const std::string before = buffer.text;
    if (!undo.empty() && pick(5) < 2) {
      const auto [offset, size, text] = undo.back();
      undo.pop_back();
      buffer.replace(offset, size, text);
      return;
    }
    const auto apply = [&](std::size_t offset, std::size_t size, const std::string &replacement) {
      if (offset == std::string::npos)
        return;
      size = std::min(size, buffer.text.size() - offset);
      undo.push_back({offset, replacement.size(), buffer.text.substr(offset, size)});
      buffer.replace(offset, size, replacement);
    };
    const auto swap = [&](const std::string &old, const std::string &replacement) {
      apply(anywhere(buffer.text, old), old.size(), replacement);
    };
    const std::size_t start = anywhere(before, "  func.func");
    const std::size_t size = before.find("\n  }\n", start) + 5 - start;
    switch (pick(10)) {
    case 0:
    case 1:
    case 2:
      swap("    return", statement() + "    return");
      break;
    case 3: {
      const auto &[old, replacement] = swaps[pick(swaps.size())];
      swap(old, replacement);
      break;
    }
    case 4:
      apply(start, 0, function(pick(functionCount + 2)));
      break;
    case 5:
      apply(start, size, "");
      break;
    case 6:
      apply(start, size, "");
      if (start != std::string::npos)
        apply(anywhere(buffer.text, "  func.func"), 0, before.substr(start, size));
      break;
    case 7:
      apply(pick(before.size() + 1), pick(12), "");
      break;
    default:
      apply(anywhere(before, pick(2) == 0 ? "\n" : " "), 0, typos[pick(typos.size())]);
    }
  }

  std::size_t pick(std::size_t count) { return random() % count; }

private:
  std::size_t anywhere(const std::string &text, const std::string &part) {
    const std::size_t found = text.find(part, pick(text.size() + 1));
    return found != std::string::npos ? found : text.find(part);
  }

  std::string statement() {
    const std::string name = "%v" + std::to_string(++values);
    const std::string callee = pick(5) == 0 ? "@ext" : "@f" + std::to_string(pick(functionCount));
    const std::string memory = pick(2) == 0 ? "%m" : "%local";
    const std::vector<std::string> forms{
        name + " = func.call " + callee + "(" + memory + ", %x) : (!cell, i32) -> i32",
        name + " = func.call " + callee + "(" + memory + ", %x) : (!cell, i32) -> i32 loc(#here)",
        name + " = memref.load " + memory + "[%i] : !cell",
        "memref.store %x, " + memory + "[%i] : !cell",
        name + " = arith.addi %x, %x : i32",
        name + " = arith.constant #seven",
        name + " = arith.muli %x, %x {a.b = distinct[0]<1>} : i32",
        name + " = memref.get_global @g : memref<4xi32>\n    memref.store %x, " + name +
            "[%i] : memref<4xi32>",
        name + " = llvm.mlir.poison : !llvm.struct<\"s\", (i8)>",
        "scf.for %k = %i to %i step %i {\n      " + name + " = memref.alloca() : !cell\n    }"};
    return "    " + forms[pick(forms.size())] + "\n";
  }

  std::string function(std::size_t index) {
    std::string text = std::string("  func.func ") + (pick(2) == 0 ? "private " : "") + "@f" +
                       std::to_string(index) +
                       "(%m: !cell, %x: i32) -> i32 {\n    %i = arith.constant 1 : index\n"
                       "    %local = memref.alloca() : !cell\n";
    for (std::size_t count = pick(4); count > 0; --count)
      text += statement();
    return text + "    return %x : i32\n  }\n";
  }

  static constexpr std::size_t functionCount = 5;
  const std::vector<std::string> typos{"{",
                                       "}",
                                       "\"",
                                       "(",
                                       "\n// -----\n",
                                       "\nmodule {",
                                       "\n}",
                                       "// ",
                                       "%",
                                       "\n#seven = 8 : i32",
                                       "\n%top = arith.constant 0 : i8",
                                       "\n  func.func"};
  const std::vector<std::pair<std::string, std::string>> swaps{
      {"%x: i32)", "%x: i32, %extra: i8)"},
      {"memref<4xi32>", "memref<8xi32>"},
      {"7 : i32", "9 : i32"},
      {"private @", "@"},
      {"func.func @", "func.func private @"},
      {"@f1(", "@f2("},
      {"(i8)>", "(i16)>"},
      {"[0]<1>", "[0]<2>"},
      {"#here =", "#there ="},
      {"module {", "module @named attributes {a.b} {"},
      {") -> i32 {", ") -> i32 attributes {no_inline} {"}};

  struct Replacement {
    std::size_t offset;
    std::size_t size;
    std::string text;
  };
  std::mt19937 random;
  std::vector<Replacement> undo;
  int values = 0;
};

const std::string threeFunctions = R"(!word = i32
module {
  func.func private @leaf(%x: !word) -> i32 {
    %y = arith.addi %x, %x : i32
    return %y : i32
  }
  func.func @caller(%x: i32) -> i32 {
    %y = call @leaf(%x) : (i32) -> i32
    return %y : i32
  }
  func.func @bystander() {
    return
  }
}
// -----
!word = i8
func.func private @leaf(!word)
)";

} // namespace

TEST_CASE("an edit costs the units that it touches, and those that depend on what changed") {
  using Cost = Buffer::Cost;
  LspClient client;
  Buffer buffer(client, threeFunctions);
  CHECK(buffer.edit("arith.addi", "arith.muli") == Cost{1, 1});
  CHECK(buffer.edit("arith.muli %x, %x", "arith.muli %x, {") == Cost{1, 0});
  CHECK(buffer.edit("%x, {", "%x, %x") == Cost{1, 1});
  CHECK(buffer.edit("%x: !word)", "%x: !word, %more: i8)") == Cost{1, 2});
  CHECK(client.diagnostics(buffer.uri).size() == 1);
  CHECK(buffer.edit(", %more: i8)", ")") == Cost{1, 2});
  CHECK(buffer.edit("!word = i32", "!word =  i32") == Cost{2, 1});
  CHECK(buffer.edit("!word =", "// A comment.\n!word =") == Cost{1, 0});
  CHECK(buffer.edit("  }\n}", "  }\n  func.func private @added()\n}") == Cost{1, 1});
  CHECK(buffer.edit("\n}", "\n\n}") == Cost{1, 1});
  CHECK(client.diagnostics(buffer.uri).empty());
}

TEST_CASE("so does a whole text that is sent again") {
  LspClient client;
  Buffer buffer(client, threeFunctions);
  const std::int64_t before = counter(client, "parsedUnits");
  std::string text = buffer.text;
  text.replace(text.find("addi"), 4, "subi");
  text.replace(text.find("bystander"), 9, "renamed");
  client.replaceAll(buffer.uri, text);
  CHECK(client.diagnostics(buffer.uri).empty());
  CHECK(counter(client, "parsedUnits") - before == 2);
}

TEST_CASE("a question about one function does not parse those that share its comdat") {
  std::string selectors;
  std::string functions;
  for (const std::string name : {"@a", "@b", "@c", "@d"}) {
    selectors += " llvm.comdat_selector " + name + " any";
    functions += "llvm.func " + name + "() comdat(@all::" + name + ") { llvm.return }\n";
  }
  LspClient client;
  const std::string uri = client.open(functions + "llvm.comdat @all {" + selectors + " }\n");
  CHECK(client.diagnostics(uri).empty());
  client.query("irlens/cseCandidates", uri, {{"range", Range{{0, 0}, {0, 1}}}});
  CHECK(client.request("irlens/status")["perDocument"][0]["analyserParsedUnits"] == 2);
}

TEST_CASE("a function's namesakes in other modules do not have their users checked again") {
  std::string text = "module attributes {gpu.container_module} {\n";
  for (const std::string name : {"a", "b", "c", "d"})
    text +=
        "gpu.module @" + name + " {\n  func.func private @leaf(%" + name +
        ": i32) {\n    return\n  }\n  gpu.func @kernel(%k" + name +
        ": i32) kernel {\n    func.call @leaf(%k" + name +
        ") : (i32) -> ()\n    gpu.return\n  }\n}\nfunc.func @launch_" + name +
        "(%n: index, %x: i32) {\n  gpu.launch_func @" + name +
        "::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : i32)\n  return\n}\n";
  LspClient client;
  Buffer buffer(client, text + "}\n");
  REQUIRE(client.diagnostics(buffer.uri).empty());
  const std::vector<std::pair<std::string, std::string>> edits{
      {"%b: i32", "%b: i8"},     {"%kc: i32", "%kc: i32, %more: i8"}, {"@leaf(%kd", "@leaf(%none"},
      {"@leaf(%a", "@moved(%a"}, {"@kernel(%kb", "@leaf(%kb"},
  };
  for (const auto &[old, replacement] : edits) {
    for (const auto &[from, to] : {std::pair(old, replacement), std::pair(replacement, old)}) {
      CAPTURE(to);
      CHECK(buffer.edit(from, to).verified <= 3);
      CHECK(client.diagnostics(buffer.uri).empty() == (to == old));
      client.close(openAndCompare(client, buffer, /*asksMlir=*/true));
    }
  }
}

TEST_CASE("a named struct can be given another body") {
  LspClient client;
  Buffer buffer(
      client, "llvm.func @a(!llvm.struct<\"s\", (i8)>)\nllvm.func @b(!llvm.struct<\"s\", (i8)>)\n");
  buffer.edit("(i8)", "(i16)");
  CHECK(client.diagnostics(buffer.uri).size() == 1);
  buffer.edit("(i8)", "(i16)");
  CHECK(client.diagnostics(buffer.uri).empty());
}

TEST_CASE("a body that clashes with an earlier one costs one function, and is as in a fresh open") {
  const auto line = [](std::size_t index, const std::string &type) {
    return "llvm.func @f" + std::to_string(index) + "(" + type + ")\n";
  };
  const std::string usual = R"(!llvm.struct<"s", (i8)>)";
  std::vector<std::string> types(8, usual);
  const auto text = [&] {
    std::string all;
    for (std::size_t index = 0; index < types.size(); ++index)
      all += line(index, types[index]);
    return all;
  };
  LspClient client;
  Buffer buffer(client, text());
  CHECK(buffer.edit(line(5, usual), line(5, R"(!llvm.struct<"s", (i16)>)")).parsed <= 2);
  CHECK(client.diagnostics(buffer.uri).size() == 1);
  CHECK(buffer.edit("@f7", "@g7").parsed <= 2);
  CHECK(buffer.edit("(i16)", "(i8)").parsed <= 2);
  buffer.edit("@g7", "@f7");

  const std::vector<std::string> others{usual,
                                        "i8",
                                        R"(!llvm.struct<"s", (i16)>)",
                                        R"(!llvm.struct<"s", packed (i8)>)",
                                        R"(!llvm.struct<"s", opaque>)",
                                        R"(!llvm.struct<"s", ()>)",
                                        R"(!llvm.struct< "\73", (i32)>)",
                                        R"(!llvm.struct<"t", (struct<"s", (i16)>)>)",
                                        R"(!llvm.struct<"t", (i8, struct<"s", (i8)>)>)",
                                        R"(!llvm.struct<"s", (i16)>, oops)",
                                        R"(oops, !llvm.struct<"s", (i8)>)",
                                        R"(!other.struct<"s", (i8)>)",
                                        R"(!other.box<!llvm.struct<"s", (i16)>>)",
                                        "i8 // " + usual + "\n"};
  std::mt19937 random(seed());
  for (int step = 0; step < scaled(200); ++step) {
    const std::size_t index = random() % types.size();
    const std::string old = line(index, types[index]);
    types[index] = others[random() % 2 == 0 ? random() % 2 : random() % others.size()];
    buffer.edit(old, line(index, types[index]));
    CAPTURE(buffer.text);
    client.close(openAndCompare(client, buffer, /*asksMlir=*/false));
  }
}

TEST_CASE("a struct inside a type that MLIR does not read clashes with nothing") {
  LspClient client;
  Buffer buffer(client, R"(func.func private @a(!other.box<!llvm.struct<"s", (i8)>>)
func.func private @b(!llvm.struct<"s", (i64)>)
)");
  buffer.edit("(i64)", "(i8)");
  CHECK(!contains(client.diagnostics(buffer.uri).dump(), "different body"));
}

TEST_CASE("a long blob is checked to its end") {
  const std::string digits(2000, 'A');
  const auto errorsWith = [](const std::string &blob) {
    const std::string text = "{-# dialect_resources: { builtin: { a: \"0x" + blob + "\" } } #-}\n";
    const Json diagnostics = sharedClient().diagnostics(sharedClient().open(text));
    const std::size_t errors = diagnostics.size();
    CHECK((errors == 0 || contains(diagnostics.dump(), "'a'")));
    CHECK((errors > 0) == mlirRejects(text));
    return errors;
  };
  CHECK(errorsWith("04000000" + digits) == 0);
  CHECK(errorsWith("03000000" + digits) == 1);
  CHECK(errorsWith("04000000" + digits + "A") == 1);
  CHECK(errorsWith("04000000" + digits + "AZ") == 1);
}

TEST_CASE("after any edits, every diagnostic and answer equals that of a fresh open") {
  LspClient client;
  std::int64_t splices = 0;
  for (int round = 0; round < scaled(12); ++round) {
    CAPTURE(round);
    RandomEditor editor((seed() * 100000) + round);
    Buffer buffer(client, editor.document());
    REQUIRE(client.diagnostics(buffer.uri).empty());
    for (int step = 0; step < 25; ++step) {
      for (std::size_t count = 1 + (editor.pick(4) / 2); count > 0; --count)
        editor.edit(buffer);
      CAPTURE(step);
      CAPTURE(buffer.text);
      const std::string fresh = openAndCompare(client, buffer, /*asksMlir=*/step % 5 == 0);

      // Some steps ask about a few lines only, which leaves the caches partly filled.
      Json params = Json::object();
      if (const auto line = static_cast<std::uint32_t>(editor.pick(150)); line < 50)
        params["range"] = Range{{line, 0}, {line + 8, 0}};
      for (const std::string &method : queries) {
        CAPTURE(method);
        REQUIRE(comparable(client.query(method, buffer.uri, params), buffer.uri) ==
                comparable(client.query(method, fresh, params), fresh));
      }
      client.close(fresh);
    }
    splices += client.request("irlens/status")["perDocument"][0]["splices"].get<std::int64_t>();
    client.close(buffer.uri);
  }
  CHECK(splices > scaled(12));
}
