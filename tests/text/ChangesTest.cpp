#include "server/text/Changes.h"
#include "server/text/Difference.h"
#include "tests/support/Test.h"

#include <random>
#include <ranges>

namespace irlens {
namespace {

using protocol::Encoding;

TEST_CASE("changes that are combined do what they do one by one") {
  const std::vector<std::string> fragments{"\n",
                                           "\r",
                                           "\r\n",
                                           "é",
                                           "😀",
                                           "計",
                                           "ab",
                                           " ",
                                           "a.b\n",
                                           "func.func @f() {\n",
                                           "}\n",
                                           "// -----\n",
                                           std::string(300, 'x')};
  std::mt19937 random(test::seed());
  const auto below = [&](std::size_t limit) {
    return static_cast<std::uint32_t>(random() % limit);
  };
  const auto anyText = [&](std::size_t most) {
    std::string text;
    for (std::uint32_t count = below(most + 1); count > 0; --count)
      text += fragments[below(fragments.size())];
    return text;
  };
  for (int round = 0; round < test::scaled(1000); ++round) {
    const Encoding encoding =
        std::array{Encoding::utf8, Encoding::utf16, Encoding::utf32}[round % 3];
    std::string expected = anyText(100);
    text::Source source(expected);
    std::vector<protocol::ContentChange> changes(1 + below(20));
    // Close together, so that they span only some of the text.
    const std::uint32_t near = below(source.lineCount() + 2);
    for (protocol::ContentChange &change : changes) {
      change.text = anyText(3);
      if (below(60) == 0) {
        expected = change.text;
        continue;
      }
      const protocol::Position one{near + below(4), below(3) * below(8)};
      const protocol::Position other{one.line + (below(4) / 2), below(3) * below(200)};
      change.range = {std::min(one, other), std::max(one, other)};
      const text::Source now(expected);
      const text::Offset begin = now.offset(change.range->start, encoding);
      expected.replace(begin, now.offset(change.range->end, encoding) - begin, change.text);
    }
    CAPTURE(round);
    const text::Edit edit = text::makeCombiner(source, changes, encoding)();
    const std::vector<text::Hunk> hunks = text::difference(source, edit.span, edit.text);
    for (const text::Hunk &hunk : std::views::reverse(hunks))
      source.edit(hunk.replaced, hunk.replacement);
    REQUIRE(source.text() == expected);
  }
}

TEST_CASE("a unit of many pieces is reported once, however many of them an edit changes") {
  const auto constants = [](const std::string &type) {
    std::string text;
    for (int index = 0; index < 1000; ++index)
      text += "%c" + std::to_string(index) + " = arith.constant 1 : " + type + "\n";
    return text;
  };
  text::Source source(constants("i8"));
  CHECK(source.edit({0, source.size()}, constants("i16")).units.size() == 1);
}

TEST_CASE("an edit in a function with non-ASCII text does not measure the function again") {
  std::string body = "func.func @f() {\n";
  std::string comment;
  for (int line = 0; line < 40; ++line, comment += "é😀é😀")
    body += "  a.b // " + comment + (line % 2 == 0 ? "\n" : "\r\n");
  text::Source source(body + "}\n");
  const std::array<std::string, 5> insertions{"", "x", "😀", "\n// é", comment};
  std::mt19937 random(test::seed());
  for (int round = 0; round < 100; ++round) {
    const std::uint32_t line = 5 + (random() % 30);
    const text::Offset end = source.line(line).end;
    const text::Offset begin =
        source.offset({line, static_cast<std::uint32_t>(10 + (random() % 200))}, Encoding::utf32);
    source.edit({begin, end}, insertions[random() % insertions.size()]);
    REQUIRE(source.pieceAt(begin).metrics != nullptr);
    const text::Source fresh(source.text());
    for (text::Offset at = round % 13; at < source.size(); at += 13)
      for (const auto encoding : {Encoding::utf16, Encoding::utf32})
        REQUIRE((source.position(at, encoding) == fresh.position(at, encoding)));
  }
}

} // namespace
} // namespace irlens
