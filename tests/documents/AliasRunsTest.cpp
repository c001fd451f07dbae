#include "tests/documents/Buffer.h"

#include <random>

using namespace irlens::test;

namespace {

constexpr std::size_t aliasCount = 200;

std::string alias(std::size_t number) { return "#a" + std::to_string(number); }

/// Whether its two constants are the same depends on both aliases.
std::string function(std::size_t number, const std::string &left, const std::string &right) {
  return "func.func @f" + std::to_string(number) + "() -> (i8, i8) {\n  %l = arith.constant " +
         left + "\n  %r = arith.constant " + right + "\n  return %l, %r : i8, i8\n}\n";
}

} // namespace

TEST_CASE("among many aliases, an edit costs only the users of the one that it touches") {
  std::string text;
  for (std::size_t number = 0; number < aliasCount; ++number)
    text += alias(number) + " = " + std::to_string(number) + " : i8\n";
  for (std::size_t number = 0; number < aliasCount; ++number)
    text += function(number, alias(number), alias(number));
  LspClient client;
  Buffer buffer(client, text);
  CHECK(buffer.edit("#a70 = 70", "#a70 = 7") == Buffer::Cost{2, 1});
  CHECK(buffer.edit("#a71 =", "// Why.\n#a71 =") == Buffer::Cost{1, 0});
  CHECK(buffer.edit("#a72 = 72", "#a72 = ?") == Buffer::Cost{1, 0});
  const Json diagnostics = client.diagnostics(buffer.uri);
  REQUIRE(diagnostics.size() == 1);
  CHECK(diagnostics[0]["range"]["start"]["line"] == 73);
}

TEST_CASE("after any edits among many aliases, the answers equal those of a fresh open") {
  LspClient client;
  std::mt19937 random(seed());
  const auto pick = [&](std::size_t count) { return random() % count; };
  const auto definition = [&](std::size_t number) {
    return alias(number) + " = " +
           (number > 0 && pick(2) == 0 ? alias(pick(number)) : std::to_string(pick(2)) + " : i8") +
           "\n";
  };
  const std::vector<std::string> typos{"{", "}",       "[",  " @f1", "// Why.\n",
                                       " ", "#x.y<1>", "\n", "x",    "module {\n"};
  for (int round = 0; round < scaled(4); ++round) {
    std::string text;
    for (std::size_t number = 0; number < aliasCount; ++number)
      text += definition(number);
    for (std::size_t number = 0; number < 30; ++number)
      text += function(number, alias(pick(aliasCount)), alias(pick(aliasCount)));
    Buffer buffer(client, text);
    REQUIRE(client.diagnostics(buffer.uri).empty());
    for (int step = 0; step < 30; ++step) {
      const std::size_t number = pick(aliasCount);
      const std::size_t last = buffer.text.size() - 1;
      const std::size_t line =
          buffer.text.rfind('\n', std::min(buffer.text.find(alias(number) + " ="), last - 1)) + 1;
      const std::size_t size = std::min(buffer.text.find('\n', line), last) + 1 - line;
      const std::vector<std::tuple<std::size_t, std::size_t, std::string>> edits{
          {line, size, definition(number)},
          {line, size, ""},
          {line, 0, definition(pick(2 * aliasCount))},
          {line + pick(size), 0, typos[pick(typos.size())]}};
      const auto &[offset, replaced, replacement] = edits[pick(edits.size())];
      const std::string old = buffer.text.substr(offset, replaced);
      buffer.replace(offset, replaced, replacement);
      CAPTURE(buffer.text);

      const std::string fresh = openAndCompare(client, buffer, /*asksMlir=*/step % 5 == 0);
      REQUIRE(comparable(client.query("irlens/cseCandidates", buffer.uri), buffer.uri) ==
              comparable(client.query("irlens/cseCandidates", fresh), fresh));
      client.close(fresh);
      if (!client.diagnostics(buffer.uri).empty() && pick(4) > 0)
        buffer.replace(offset, replacement.size(), old);
    }
    client.close(buffer.uri);
  }
}
