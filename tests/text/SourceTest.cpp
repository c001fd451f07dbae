#include "server/text/Source.h"
#include "tests/support/Test.h"

#include <algorithm>
#include <random>

using namespace irlens;
using namespace irlens::test;
using protocol::Encoding;

namespace {

/// The first line of each unit that holds ops, indented by its modules.
std::vector<std::string> outline(std::string_view text) {
  const text::Source source(text);
  std::vector<std::string> lines;
  for (const auto &chunk : source.chunks()) {
    for (const text::Unit *unit : chunk->units) {
      if (unit->kind == text::UnitKind::trivia)
        continue;
      std::string &line = lines.emplace_back();
      for (const text::Unit *parent = unit->parent; parent; parent = parent->parent)
        line += '>';
      const text::Piece &piece = unit->first();
      text::forEachAlias(piece, [&](text::AliasRef alias) { line += alias.nameToken(); });
      if (piece.definitions.empty())
        line +=
            piece.nameSize > 0 ? piece.nameToken() : split(piece.text.substr(piece.head), ' ')[0];
    }
  }
  return lines;
}

std::string describe(const text::Piece &piece) {
  std::string out = std::to_string(piece.shape.netBraces) + (piece.shape.hasValues ? "%" : "") +
                    (piece.hasParseScopedNames ? "d" : "") + std::string(piece.nameToken());
  for (const auto &names : {piece.symbols, piece.aliases})
    for (const text::NameKey name : names)
      out += "," + std::to_string(name % 1000);
  text::forEachAlias(piece, [&](text::AliasRef alias) { out += alias.tokens(); });
  for (const std::uint32_t use : piece.dialectUses)
    out += ";" + std::to_string(use);
  return out;
}

std::string describe(const text::Source &source) {
  std::string out;
  for (const auto &chunk : source.chunks()) {
    out += "chunk of " + std::to_string(chunk->definitions.size()) + "\n";
    for (const text::Unit *unit : chunk->units) {
      out += std::to_string(static_cast<int>(unit->kind)) + " in " +
             (unit->parent ? std::to_string(unit->parent->first().index) : "top");
      for (const text::Piece *piece : unit->pieces) {
        REQUIRE(piece->unit == unit);
        out += " " + std::to_string(source.start(*piece)) + "+" +
               std::to_string(piece->text.size()) + describe(*piece);
      }
      out += '\n';
    }
    for (const text::Piece *user : source.symbolMentions(*chunk, text::nameKey('@', "f")))
      out += "@f in " + std::to_string(user->index) + "\n";
  }
  return out;
}

/// What the IR of each unit was made from.
std::map<std::uint64_t, std::string> unitTexts(const text::Source &source) {
  std::map<std::uint64_t, std::string> texts;
  for (const auto &piece : source.pieces())
    texts[piece->unit->id] += piece->text;
  return texts;
}

using Lines = std::vector<std::string>;

} // namespace

TEST_CASE("units do not depend on the layout") {
  const Lines expected{"#m", "@outer", ">@a", ">@b", ">@kernels", ">>@k", ">@g", "#l"};
  std::string text =
      "#m = affine_map<(i) -> (i)>\nmodule @outer attributes {x.y = {z}} {\n"
      "func.func private @a(i32 {x.y})\nfunc.func @b() {\nreturn\n}\n"
      "gpu.module @kernels [#nvvm.target] {\ngpu.func @k() kernel {\ngpu.return\n}\n}\n"
      "memref.global \"private\" @g : memref<i8>\n} loc(#l)\n#l = loc(unknown)";
  CHECK(outline(text) == expected);
  std::ranges::replace(text, '\n', ' ');
  CHECK(outline(text) == expected);
}

TEST_CASE("generic form is split too") {
  CHECK(outline(R"("builtin.module"() ({
  "func.func"() <{function_type = () -> (), sym_name = "a"}> ({
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() ({}) {function_type = () -> (), sym_name = "b"} : () -> ()
}) : () -> ())") == Lines{"\"builtin.module\"()", ">\"a\"", ">\"b\""});
}

TEST_CASE("what only looks like a function may be inside one") {
  CHECK(outline("func.func @a() {\n\"some.func\"() ({\n}) : () -> ()\nreturn\n}\n") == Lines{"@a"});
}

TEST_CASE("ops that share values at module level are one unit") {
  CHECK(outline("%a = arith.constant 1 : i8\nfunc.func private @f()\nvector.print %a : i8\n") ==
        Lines{"%a", "@f"});
}

TEST_CASE("a brace or a quote too many or too few stays in its function") {
  for (const std::string damage : {"scf.if %c {", "}", "\"open {", "foo(", "{{{", "}}"}) {
    for (const bool isLast : {false, true}) {
      CAPTURE(damage);
      CAPTURE(isLast);
      const auto function = [&](const std::string &name, bool isDamaged) {
        return "  func.func @" + name + "() {\n    " + (isDamaged ? damage : "") +
               "\n    %x = arith.constant 1 : i8\n    return\n  }\n";
      };
      CHECK(outline("module {\n" + function("a", !isLast) + function("b", isLast) +
                    "}\n#l = loc(unknown)\n") == Lines{"module", ">@a", ">@b", "#l"});
    }
  }
}

TEST_CASE("a bracket too many in a body does not move the end of a dump") {
  const std::string before = "toy.kernel @f() {\n  a.b\n";
  const std::string after = "\n  return\n}\n\nTraceback (most recent call last):\n";
  for (const std::string bracket : {"(", "[", "<", ")", "]", ">"}) {
    CAPTURE(bracket);
    text::Source source(before + after);
    source.edit({before.size(), before.size()}, bracket);
    const text::Source fresh(source.text());
    CHECK(describe(source) == describe(fresh));
    CHECK(fresh.pieces().front()->text.ends_with('}'));
  }
}

TEST_CASE("a module on one line keeps its closing brace when another function is unclosed") {
  CHECK(outline("module {\n  gpu.module @k { gpu.func @g() { gpu.return } }\n  func.func @a() {\n"
                "  func.func @b() {\n  }\n}\n") == Lines{"module", ">@k", ">>@g", ">@a", ">@b"});
}

TEST_CASE("only an exact marker or a dump's banner splits") {
  CHECK(text::Source("a\n// -----\nb\n// ----- \r\nc\n// -----// IR Dump After CSE //----- //\n")
            .chunks()
            .size() == 4);
  CHECK(text::Source("a\n// ------\n// ----- title\n\"// -----\"\n").chunks().size() == 1);
}

TEST_CASE("columns count the units of each encoding, and lines end in three ways") {
  const text::Source source("a\r\n\"é計😀\" b\rc\n");
  CHECK(source.lineCount() == 4);
  const text::Offset b = source.text().find('b');
  CHECK(source.position(b, Encoding::utf8) == Position{1, 12});
  CHECK(source.position(b, Encoding::utf16) == Position{1, 7});
  CHECK(source.position(b, Encoding::utf32) == Position{1, 6});
  CHECK(source.offset({1, 7}, Encoding::utf16) == b);
  CHECK(source.offset({0, 99}, Encoding::utf16) == 1);
  CHECK(source.offset({2, 0}, Encoding::utf16) == b + 2);
  CHECK(source.offset({9, 0}, Encoding::utf16) == source.size());
}

TEST_CASE("after any edits a source equals a fresh one, and says which units changed") {
  const std::vector<std::string> fragments{"module {\n",
                                           "}\n",
                                           "}",
                                           "{",
                                           "\n",
                                           "\r\n",
                                           " ",
                                           "  ",
                                           "\"",
                                           "é",
                                           "😀",
                                           "// -----\n",
                                           "// note\n",
                                           "func.func @f() {\n  return\n}\n",
                                           "func.func private @g()\n",
                                           "call @f()",
                                           "#a = 1\n",
                                           "!t = i8\n",
                                           "%x = a.b %y\n",
                                           "%x, ",
                                           "=",
                                           "{-# a #-}",
                                           "{-#",
                                           "\"builtin.module\"() ({\n",
                                           "}) : () -> ()\n",
                                           "loc(#a)",
                                           "func.func",
                                           " private",
                                           " @h",
                                           "a.b",
                                           " !x.t",
                                           "#y<1>",
                                           "(",
                                           ")",
                                           "<",
                                           ">",
                                           "\n\n",
                                           ":",
                                           "%v",
                                           "@f",
                                           "#a",
                                           "distinct",
                                           "sym_name = \"s\"",
                                           "word"};
  std::mt19937 random(seed());
  for (int round = 0; round < scaled(40); ++round) {
    // Half the rounds start inside a long body, where edits take a short cut.
    std::string text;
    for (int line = 0; round % 2 == 1 && line < 40; ++line)
      text += line == 0    ? "func.func @f() {\n"
              : line == 19 ? "} loc(#a) a.b @h\n"
              : line == 20 ? "toy.kernel @f() {\n"
              : line == 39 ? "}\n\nother text\n"
                           : "  %v = a.b(%v) {k = @f} : !x.t\n";
    text::Source source(text);
    for (int step = 0; step < 60; ++step) {
      const auto anyOffset = [&](std::size_t from, std::size_t most) {
        std::size_t at = std::min(text.size(), from + (random() % (most + 1)));
        while (at < text.size() && ((text[at] & 0xC0) == 0x80 || (at > 0 && text[at - 1] == '\r')))
          ++at;
        return at;
      };
      const std::size_t begin = anyOffset(0, text.size());
      const std::size_t end = anyOffset(begin, random() % 4 == 0 ? 30 : 0);
      std::string replacement;
      for (auto count = random() % (round % 2 == 1 ? 2 : 4); count > 0; --count)
        replacement += fragments[random() % fragments.size()];

      const auto before = unitTexts(source);
      const text::Change change = source.edit({begin, end}, replacement);
      text.replace(begin, end - begin, replacement);
      CAPTURE(text);
      REQUIRE(source.text() == text);
      REQUIRE(describe(source) == describe(text::Source(text)));
      const std::size_t probe = anyOffset(0, text.size());
      REQUIRE(source.position(probe, Encoding::utf16) == positionAt(text, probe));
      REQUIRE(source.offset(positionAt(text, probe), Encoding::utf16) == probe);

      auto unchanged = before;
      auto after = unitTexts(source);
      for (const auto &[chunk, unit] : change.units) {
        unchanged.erase(unit);
        after.erase(unit);
      }
      REQUIRE((unchanged == after));
    }
  }
}
