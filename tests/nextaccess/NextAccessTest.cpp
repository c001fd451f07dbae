#include "tests/support/LspClient.h"
#include "tests/support/Shapes.h"
#include "tests/support/Test.h"

#include <random>
#include <regex>
#include <set>

namespace irlens::test {
namespace {

std::size_t lineOf(const Json &entry) { return entry["range"]["start"]["line"]; }

/// A document whose ops are named by the comments after them, as cases/objects.mlir explains.
class Document {
public:
  explicit Document(std::string source)
      : text(std::move(source)), lines(split(text)), uri(client.open(text)) {}

  Json ask(const Json &options = Json::object()) {
    return client.query("irlens/nextAccess", uri, {{"options", options}});
  }

  std::string commentOn(std::size_t line) const {
    const std::string_view whole = lines[line];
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
    // Each error that these tests make is in one function.
    CHECK(answer["undecided"].size() == client.diagnostics(uri).size());
    for (const Json &access : answer["accesses"]) {
      std::string &summary = byName[nameOf(access)];
      summary += (summary.empty() ? "" : " ; ") + summaryOf(access);
    }
    return byName;
  }

  void replace(std::string_view from, std::string_view to) {
    client.change(uri, rangeOf(text, from), to);
    text.replace(text.find(from), from.size(), to);
    lines = split(text);
  }

  LspClient client;
  std::string text;
  std::vector<std::string_view> lines;
  std::string uri;
};

std::string readCase(const char *name) {
  return inLinkedSyntax(readFile(sourceFolder() / "tests/nextaccess/cases" / name));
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
  std::vector names = {"objects.mlir", "control.mlir"};
  if (mlirVersion() >= 21)
    names.push_back("aliases.mlir");
  for (const char *name : names) {
    Document document(readCase(name));
    REQUIRE(document.client.diagnostics(document.uri) == Json::array());
    auto summaries = document.summaries();
    for (std::size_t line = 0; line < document.lines.size(); ++line) {
      const std::string comment = document.commentOn(line);
      const std::string op = comment.substr(0, comment.find(' '));
      if (op != comment)
        CHECK(op + " -> " + summaries[op] == comment);
    }
  }
}

TEST_CASE("an op that updates memory reads and writes it") {
  Document document(R"(func.func @f(%v: i8) {
    %cell = memref.alloca() : memref<i8>
    memref.store %v, %cell[] : memref<i8>
    %old = memref.atomic_rmw addi %v, %cell[] : (i8, memref<i8>) -> i8
    return
  })");
  const Json accesses = document.ask()["accesses"];
  REQUIRE(accesses.size() == 2);
  CHECK(accesses[0]["next"].at(0)["effect"] == "readWrite");
  CHECK(accesses[0]["deadStore"] == false);
  CHECK(accesses[1]["effect"] == "readWrite");
  CHECK(accesses[1]["deadStore"] == false);
}

TEST_CASE("a finding names the function of a next access that is in another") {
  CHECK(contains(runIrlens({"check", "-"}, {.input = calling}).out,
                 "Next, %cell is read by %x in @read on line 3."));
}

TEST_CASE("dead stores are those that the cases mark") {
  Document document(readCase("stores.mlir"));
  REQUIRE(document.client.diagnostics(document.uri) == Json::array());
  std::vector<std::size_t> marked;
  for (std::size_t line = 0; line < document.lines.size(); ++line)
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

TEST_CASE("each of very many variables has its load next, within the limit on a step") {
  constexpr int count = 30'000;
  for (const char *shape : {"interp", "manyvars"}) {
    CAPTURE(std::string(shape));
    const std::string text = shapeNamed(shape).text(count);
    const auto lines = split(text);
    const auto variableOn = [&](const Json &entry) {
      const std::string_view line = lines[lineOf(entry)];
      const std::string_view rest = line.substr(std::min(line.find("%m"), line.size()));
      return rest.substr(0, rest.find_first_of(" ["));
    };
    LspClient client;
    const Json answer = client.query("irlens/nextAccess", client.open(text));
    REQUIRE(answer["undecided"] == Json::array());
    const auto isStoreBeforeItsLoad = [&](const Json &access) {
      const Json &next = access["next"];
      return access["effect"] == "write" && !variableOn(access).empty() && next.size() == 1 &&
             next[0]["effect"] == "read" && next[0]["certain"] == true &&
             variableOn(next[0]) == variableOn(access);
    };
    CHECK(std::ranges::count_if(answer["accesses"], isStoreBeforeItsLoad) == count);
  }
}

TEST_CASE("shortcuts through a large graph find what a plain walk finds") {
  constexpr int blockCount = 600;
  constexpr int objectCount = 60;
  std::mt19937 random(seed());
  std::string text = "func.func @f(%n: i32) {\n" +
                     repeated(objectCount, "%m# = memref.alloca() : memref<i8>\n") + "cf.br ^b0\n";
  std::vector<std::vector<int>> successors(blockCount);
  std::vector<int> objects;
  for (int block = 0; block < blockCount; ++block) {
    const std::string name = std::to_string(block);
    text += "^b" + name + ":\n%x" + name + " = memref.load %m" +
            std::to_string(objects.emplace_back(random() % objectCount)) + "[] : memref<i8> // " +
            name + "\n";
    if (block + 1 == blockCount)
      break;
    successors[block] = {block + 1};
    text += "cf.switch %n : i32, [default: ^b" + std::to_string(block + 1);
    const bool isWide = random() % 150 == 0;
    for (int count = isWide ? 40 : static_cast<int>(random() % 4 == 0); count > 0; --count) {
      successors[block].push_back((block + random() % (isWide ? 150 : 12)) % blockCount);
      text += ", " + std::to_string(count) + ": ^b" + std::to_string(successors[block].back());
    }
    text += "]\n";
  }

  Document document(text + "return\n}\n");
  REQUIRE(document.client.diagnostics(document.uri) == Json::array());
  auto found = document.summaries();
  for (int start = 0; start < blockCount; ++start) {
    std::set<int> reached;
    for (std::vector<int> open = successors[start]; !open.empty();) {
      const int block = open.back();
      open.pop_back();
      if (reached.insert(block).second && objects[block] != objects[start])
        open.insert(open.end(), successors[block].begin(), successors[block].end());
    }
    std::string expected;
    for (const int block : reached)
      expected += objects[block] == objects[start] ? " " + std::to_string(block) : "";
    if (start == blockCount - 1 ||
        (reached.contains(blockCount - 1) && objects.back() != objects[start]))
      expected += " end";
    REQUIRE(" " + found[std::to_string(start)] == expected);
  }
}

TEST_CASE("what upstream's test marks as known is the same here") {
  const auto files = corpus();
  const auto file = std::ranges::find_if(
      files, [](const CorpusFile &file) { return file.name.ends_with("test-next-access.mlir"); });
  if (!hasMlirTestLibraries() || file == files.end())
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
    const auto find = [&](const Json &entry, const std::regex &pattern) {
      std::smatch match;
      const std::string line(document.lines[lineOf(entry)]);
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
      INFO(flags, ": ", document.lines[lineOf(access)]);
      CHECK(access["unknown"].is_null());
      CHECK(access["next"].size() == split(theirs, ',').size());
      for (const Json &next : access["next"])
        CHECK(contains(theirs, '"' + find(next, name) + '"'));
    }
    CHECK(compared > 25);
  }
}

} // namespace irlens::test
