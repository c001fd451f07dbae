#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

#include <regex>
#include <set>

namespace irlens::test {
namespace {

std::size_t lineOf(const Json &entry) { return entry["range"]["start"]["line"]; }

/// A document whose ops are named by the comments after them, as cases/objects.mlir explains.
class Document {
public:
  explicit Document(std::string source) : text(std::move(source)), uri(client.open(text)) {}

  Json ask(const Json &options = Json::object()) {
    return client.query("irlens/nextAccess", uri, {{"options", options}});
  }

  std::string commentOn(std::size_t line) const {
    const std::string_view whole = split(text)[line];
    const std::size_t start = whole.find(" // ");
    return start == std::string_view::npos ? "" : std::string(whole.substr(start + 4));
  }

  std::string nameOf(const Json &entry) const {
    const std::string comment = commentOn(lineOf(entry));
    return comment.substr(0, comment.find(' '));
  }

  std::string summaryOf(const Json &outlook) const {
    std::string summary;
    for (const Json &next : outlook["next"])
      summary += (next["certain"] == true ? " " : " ?") + nameOf(next);
    if (outlook["mayEnd"] == true)
      summary += " end";
    if (!outlook["unknown"].is_null())
      summary += " " + outlook["unknown"]["code"].get<std::string>();
    return (outlook.contains("unreachable") ? summary + " unreachable" : summary).substr(1);
  }

  std::map<std::string, std::string> summaries(const Json &options = Json::object()) {
    std::map<std::string, std::string> byName;
    const Json answer = ask(options);
    for (const Json &access : answer["accesses"]) {
      std::string &summary = byName[nameOf(access)];
      summary += (summary.empty() ? "" : " ; ") + summaryOf(access);
    }
    return byName;
  }

  void replace(std::string_view from, std::string_view to) {
    client.change(uri, rangeOf(text, from), to);
    text.replace(text.find(from), from.size(), to);
  }

  LspClient client;
  std::string text;
  std::string uri;
};

std::string readCase(const char *name) {
  return readFile(sourceFolder() / "tests/nextaccess/cases" / name);
}

const char *const calling = R"(
func.func private @read(%m: memref<i8>) {
  %x = memref.load %m[] : memref<i8> // inside
  return
}
func.func private @external(memref<i8>)
func.func @main(%v: i8, %c: i1) {
  %cell = memref.alloca() : memref<i8>
  memref.store %v, %cell[] : memref<i8> // put
  call @read(%cell) : (memref<i8>) -> () // callRead
  memref.store %v, %cell[] : memref<i8> // again
  call @external(%cell) : (memref<i8>) -> () // callExternal
  scf.if %c {
    %old = memref.load %cell[] : memref<i8> // then
  } else {
    %unrelated = arith.addi %v, %v : i8
  }
  memref.store %v, %cell[] : memref<i8> // last
  return
}
)";

/// `count` copies of `part`, each with its number in the place of `#`.
std::string repeated(int count, const std::string &part) {
  std::string text;
  for (int index = 0; index < count; ++index)
    for (const char character : part)
      text += character == '#' ? std::to_string(index) : std::string(1, character);
  return text;
}

} // namespace

TEST_CASE("next accesses are those that the cases state") {
  for (const char *name : {"objects.mlir", "control.mlir"}) {
    Document document(readCase(name));
    REQUIRE(document.client.diagnostics(document.uri) == Json::array());
    auto summaries = document.summaries();
    for (std::size_t line = 0; line < split(document.text).size(); ++line) {
      const std::string comment = document.commentOn(line);
      const std::string op = comment.substr(0, comment.find(' '));
      if (op != comment)
        CHECK(op + " -> " + summaries[op] == comment);
    }
  }
}

TEST_CASE("dead stores are those that the cases mark") {
  Document document(readCase("stores.mlir"));
  REQUIRE(document.client.diagnostics(document.uri) == Json::array());
  std::vector<std::size_t> marked;
  for (std::size_t line = 0; line < split(document.text).size(); ++line)
    if (document.commentOn(line) == "dead")
      marked.push_back(line + 1);
  std::vector<std::size_t> found;
  const Json answer = document.ask();
  for (const Json &access : answer["accesses"])
    if (access["deadStore"] == true)
      found.push_back(lineOf(access) + 1);
  CHECK(found == marked);
}

TEST_CASE("the options decide what a call does") {
  Document document(calling);
  auto found = document.summaries();
  CHECK(found["put"] == "inside");
  CHECK(found["inside"] == "again");
  CHECK(found["again"] == "then last externalCall");
  found = document.summaries({{"assumeFuncReads", true}});
  CHECK(found["put"] == "inside");
  CHECK(found["again"] == "callExternal");
  found = document.summaries({{"interprocedural", false}});
  CHECK(found["put"] == "again externalCall");
  CHECK(found["inside"] == "returnsToUnknownCaller");
  found = document.summaries({{"interprocedural", false}, {"assumeFuncReads", true}});
  CHECK(found["put"] == "callRead");
}

TEST_CASE("each region of a branching op has its first accesses") {
  Document document(calling);
  const Json entries = document.ask()["regionEntries"];
  REQUIRE(entries.size() == 2);
  CHECK(entries[0]["value"] == "%cell");
  CHECK(document.summaryOf(entries[0]) == "then");
  CHECK(entries[1]["region"] == 1);
  CHECK(document.summaryOf(entries[1]) == "last");
}

TEST_CASE("answers follow edits to callees and callers, and a broken one is opaque") {
  Document document(calling);
  const auto before = document.summaries();
  document.replace("%x = memref.load %m[] : memref<i8>", "%x = arith.constant 0 : i8");
  CHECK(document.summaries()["put"] == "again");
  CHECK(document.ask()["accesses"][0]["deadStore"] == true);
  document.replace("arith.constant 0 : i8", "memref.load %m[");
  CHECK(document.summaries()["put"] == "again notParsed");
  CHECK(document.ask()["accesses"][0]["deadStore"] == false);
  document.replace("%m[", "%m[] : memref<i8>");
  CHECK(document.summaries() == before);
  document.replace("arith.addi", "arith.addi,");
  CHECK(document.summaries()["inside"] == "notParsed");
}

TEST_CASE("findings use the names in the text") {
  Document document(readCase("stores.mlir"));
  const Json findings =
      document.client.query("irlens/findings", document.uri, {{"kinds", {"nextAccess"}}});
  std::set<std::string> messages;
  for (const Json &finding : findings["findings"]) {
    const bool isDead = finding["code"] == "deadStore";
    messages.insert(finding["message"].get<std::string>());
    CHECK(finding["importance"] == (isDead ? "remark" : "detail"));
    CHECK(finding["unnecessary"] == isDead);
  }
  CHECK(messages.contains("Nothing reads what this memref.store writes to %high."));
  CHECK(messages.contains("Next, %m is read by %x on line 9."));
}

TEST_CASE("a long list is cut, and says so") {
  Document document("func.func private @f(%m: memref<i8>, %c: i1) {\n" +
                    repeated(100, "scf.if %c {\n%x = memref.load %m[] : memref<i8>\n}\n") +
                    "return\n}\n");
  const Json cut = document.ask()["accesses"][0];
  CHECK(cut["next"].size() == 64);
  CHECK(cut["truncated"] == true);
  CHECK(cut["unknown"]["code"] == "tooMany");
  const Json whole = document.ask({{"limit", 99}})["accesses"][0];
  CHECK(whole["next"].size() == 99);
  CHECK(whole["unknown"].is_null());
  CHECK(document.client.errorOf("irlens/nextAccess", {{"textDocument", {{"uri", document.uri}}},
                                                      {"options", {{"limit", 0}}}})["code"] ==
        -32602);
}

TEST_CASE("a search crosses any number of branches that do not concern it") {
  constexpr int count = 700;
  Document document("func.func @f(%v: i8, %c: i1) {\n" +
                    repeated(count, "%m# = memref.alloca() : memref<i8>\n"
                                    "memref.store %v, %m#[] : memref<i8>\n") +
                    repeated(count, "cf.cond_br %c, ^out#, ^on#\n^out#:\nreturn\n^on#:\n") +
                    repeated(count, "%x# = memref.load %m#[] : memref<i8>\n") + "return\n}\n");
  const Json accesses = document.ask()["accesses"];
  int exact = 0;
  for (int index = 0; index < count; ++index) {
    const Json &store = accesses[index];
    exact += store["next"].size() == 1 && store["mayEnd"] == true && store["unknown"].is_null() &&
             store["next"][0]["range"] == accesses[count + index]["range"];
  }
  CHECK(exact == count);
}

TEST_CASE("what upstream's test marks as known is the same here") {
  const auto files = corpus();
  const auto file = std::ranges::find_if(
      files, [](const CorpusFile &file) { return file.name.ends_with("test-next-access.mlir"); });
  if (file == files.end())
    return;
  const std::regex name(R"re(name = "([^"]+)")re");
  const std::regex known(R"re(next_access = \[(?:"unknown", )?\[([^\]]*)\])re");
  for (const int flags : {0, 1, 2, 3}) {
    const bool interprocedural = (flags & 1) == 0;
    const bool reads = (flags & 2) != 0;
    // Upstream's answers are attributes, so the IR that it prints is the same program.
    Document document(runMlirOpt({"--split-input-file",
                                  "--test-next-access=interprocedural=" +
                                      std::to_string(interprocedural ? 1 : 0) +
                                      " assume-func-reads=" + std::to_string(reads ? 1 : 0)},
                                 readFile(file->path))
                          .out);
    const std::vector<std::string_view> lines = split(document.text);
    const auto find = [&](const Json &entry, const std::regex &pattern) {
      std::smatch match;
      const std::string line(lines[lineOf(entry)]);
      return std::regex_search(line, match, pattern) ? match.str(1) : "";
    };
    int compared = 0;
    const Json answer =
        document.ask({{"interprocedural", interprocedural}, {"assumeFuncReads", reads}});
    for (const Json &access : answer["accesses"]) {
      const std::string theirs = find(access, known);
      if (theirs.empty())
        continue;
      ++compared;
      INFO(flags, ": ", lines[lineOf(access)]);
      CHECK(access["unknown"].is_null());
      CHECK(access["next"].size() == split(theirs, ',').size());
      for (const Json &next : access["next"])
        CHECK(contains(theirs, '"' + find(next, name) + '"'));
    }
    CHECK(compared > 25);
  }
}

} // namespace irlens::test
