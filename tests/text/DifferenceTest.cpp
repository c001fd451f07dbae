#include "server/text/Difference.h"
#include "tests/support/Test.h"

#include <random>
#include <ranges>

namespace irlens {
namespace {

TEST_CASE("the difference of two texts turns one into the other, and is small") {
  std::mt19937 random(test::seed());
  std::string text;
  for (int index = 0; index < 20000; ++index)
    text += "func.func @f" + std::to_string(index) + "() {\n  return\n}\n";
  text::Source source(text);
  CHECK(text::difference(source, text).empty());
  for (int round = 0; round < test::scaled(20); ++round) {
    const int changes = 1 + (round % 5 == 0 ? 40 : round % 3);
    for (int change = 0; change < changes; ++change)
      text.replace(text.find('\n', random() % (text.size() - 100)) + 1, 0, "// a\n");
    if (round % 2 == 0)
      text.erase(0, text.find("\nfunc") + 1);
    const std::vector<text::Hunk> hunks = text::difference(source, text);
    for (const text::Hunk &hunk : std::views::reverse(hunks))
      source.edit(hunk.replaced, hunk.replacement);
    REQUIRE((source.text() == text));
    CHECK(text::replacementBytes(hunks) < changes * 70000);
  }
}

} // namespace
} // namespace irlens
