/// irlens in the place of `mlir-lsp-server`: on real files, while typing, and in real editors.

#include "tests/editor/Requests.h"

#include <algorithm>
#include <random>
#include <set>

namespace irlens::test {
namespace {

const Json hierarchicalOutline = {
    {"textDocument", {{"documentSymbol", {{"hierarchicalDocumentSymbolSupport", true}}}}}};

/// Just inside each name and each op's name, on the lines where both servers count columns alike.
std::vector<Position> namePositions(std::string_view text) {
  std::vector<Position> positions;
  std::uint32_t number = 0;
  for (std::string_view line : split(text)) {
    line = line.substr(0, line.find("//"));
    for (std::uint32_t at = 0; at + 1 < line.size() && line[at] > 0; ++at) {
      const bool isName = contains("%^@#!", line.substr(at, 1));
      if ((isName || line[at] == '.') && std::isalnum(line[at + 1]) != 0)
        positions.push_back({number, at + 1});
    }
    ++number;
  }
  return positions;
}

/// For a symbol, upstream points at its op's name and irlens at its own, so only lines count.
std::set<std::string> places(const Json &locations, bool byLine) {
  std::set<std::string> found;
  for (const Json &location : locations) {
    const Json &start = location["range"]["start"];
    const bool isForeign = !location["uri"].get<std::string>().ends_with("/compared.mlir");
    found.insert((isForeign ? location["uri"].dump() : "") +
                 (byLine || isForeign ? start["line"] : start).dump());
  }
  return found;
}

void collectSymbols(const Json &symbols, const std::string &path, std::set<std::string> &found) {
  for (const Json &symbol : symbols) {
    // Where irlens shows a demangled name, the symbol is at the end of the detail.
    const std::string detail = symbol.value("detail", "");
    const std::size_t mangled = detail.find(" @");
    const std::string name = path + '/' +
                             (mangled == std::string::npos ? symbol["name"].get<std::string>()
                                                           : detail.substr(mangled + 2));
    found.insert(name);
    collectSymbols(symbol.value("children", Json::array()), name, found);
  }
}

std::string missing(const std::set<std::string> &theirs, const std::set<std::string> &ours) {
  std::string list;
  for (const std::string &entry : theirs)
    list += ours.contains(entry) ? "" : entry + ' ';
  return list;
}

/// Returns at how many positions upstream had an answer.
int compareAnswers(LspClient &upstream, const std::string &text, std::mt19937 &random) {
  const std::string uri = "file:///compared.mlir";
  LspClient &irlens = sharedClient();
  irlens.open(text, uri);
  upstream.open(text, uri);
  std::set<std::string> theirSymbols;
  std::set<std::string> ourSymbols;
  collectSymbols(upstream.query("textDocument/documentSymbol", uri), "", theirSymbols);
  collectSymbols(irlens.query("textDocument/documentSymbol", uri), "", ourSymbols);
  CHECK(missing(theirSymbols, ourSymbols) == "");

  std::vector<Position> positions = namePositions(text);
  std::ranges::shuffle(positions, random);
  positions.resize(std::min<std::size_t>(positions.size(), scaled(12)));
  const Json context = {{"context", {{"includeDeclaration", true}}}};
  int answered = 0;
  for (const Position position : positions) {
    for (const std::string method : {"textDocument/definition", "textDocument/references"}) {
      const Json theirs = upstream.at(method, uri, position, context);
      if (theirs.empty())
        continue;
      ++answered;
      const bool byLine =
          method.ends_with("definition") && text[offsetAt(text, position) - 1] != '%';
      const Json ours = irlens.at(method, uri, position, context);
      CHECK_MESSAGE(missing(places(theirs, byLine), places(ours, byLine)) == "", method, position);
    }
  }
  irlens.close(uri);
  upstream.close(uri);
  return answered;
}

TEST_CASE("irlens never knows less than mlir-lsp-server") {
  std::mt19937 random(seed());
  std::optional<LspClient> upstream;
  int answered = 0;
  const std::vector<CorpusFile> files = corpus("a");
  for (const CorpusFile &file : files) {
    if (file.bytes > static_cast<std::size_t>(scaled(100'000)))
      continue;
    INFO(file.name);
    if (!upstream)
      upstream.emplace(ClientOptions{.command = {llvmTool("mlir-lsp-server"), "--log=error"},
                                     .capabilities = hierarchicalOutline});
    answered += compareAnswers(*upstream, readFile(file.path), random);
  }
  CHECK(answered >= static_cast<int>(files.size()) * 5);
}

TEST_CASE("each case gives its stated result") {
  const std::optional<Path> folder = findShared("cases");
  if (!folder)
    return;
  struct Case {
    const char *name;
    /// One-based.
    std::vector<int> errorLines;
    const char *message = "";
    std::size_t functions = 1;
  };
  for (const Case &expected :
       std::vector<Case>{{"lsp_foreign_location", {6}, "doesn't match function result type"},
                         {"lsp_half_typed", {8, 11}, "expected SSA operand", 3},
                         {"lsp_marker_inside_line", {}},
                         {"lsp_non_ascii_columns", {}},
                         {"lsp_unknown_dialect", {}, "", 2},
                         {"lsp_unknown_generic_op", {}},
                         {"lsp_unknown_memory_space", {}},
                         {"lsp_untitled_buffer", {4}, "undeclared SSA value"},
                         {"parse_dense_of_vectors", {4}, "0.5"},
                         {"parse_fill_swapped", {4}, "operand #1"},
                         {"parse_missing_encoding_alias", {3}, "never_defined"},
                         {"parse_reduce_no_operands", {4}, "crashed"},
                         {"parse_unary_on_ints", {4}, "linalg.sqrt"}}) {
    const std::string name = expected.name;
    // MLIR 20 accepts this literal.
    if (mlirVersion() < 21 && name == "parse_dense_of_vectors")
      continue;
    INFO(name);
    const Opened file(readFile(*folder / (name + ".mlir")), "untitled:" + name);
    Json errors = Json::array();
    std::vector<int> lines;
    for (const Json &diagnostic : file.client.diagnostics(file.uri)) {
      if (diagnostic["severity"] == 1) {
        errors.push_back(diagnostic["message"]);
        lines.push_back(diagnostic["range"]["start"]["line"].get<int>() + 1);
      }
    }
    REQUIRE(lines == expected.errorLines);
    CHECK(contains(errors.dump(), expected.message));

    const Json outline = file.ask("documentSymbol");
    CHECK(outline.size() == expected.functions);
    for (const Json &function : outline) {
      const std::size_t end = offsetAt(file.text, function["range"]["end"]);
      const std::size_t lastValue = file.text.rfind('%', end);
      const Position position = positionAt(file.text, lastValue);
      if (file.text.compare(lastValue, 8, "%missing") == 0)
        continue;
      const Json defined = file.at("definition", position).at(0)["range"];
      CHECK(textAt(file.text, defined) ==
            textAt(file.text, file.at("hover", position).at("range")));
      CHECK(function["range"]["start"].get<Position>() < defined["start"].get<Position>());
    }
  }
}

/// All that an editor shows of a document.
Json stateOf(LspClient &client, const std::string &uri) {
  const Json everywhere = {{"range", Range{{0, 0}, {1'000'000, 0}}}};
  Json state = {client.diagnostics(uri), client.query("textDocument/inlayHint", uri, everywhere)};
  for (const std::string method : {"documentSymbol", "foldingRange", "semanticTokens/full"})
    state.push_back(client.query("textDocument/" + method, uri));
  return state;
}

TEST_CASE("typing a file in ends in the state of a fresh open") {
  std::vector<CorpusFile> files = corpus();
  std::erase_if(files, [](const CorpusFile &file) {
    return file.bytes < 400 || file.bytes > static_cast<std::size_t>(scaled(1000));
  });
  std::ranges::shuffle(files, std::mt19937(seed()));
  files.resize(std::min<std::size_t>(files.size(), scaled(3)));
  LspClient &client = sharedClient();
  for (const CorpusFile &file : files) {
    INFO(file.name);
    const std::string text = readFile(file.path);
    const std::string uri = client.open("");
    for (std::size_t at = 0, end = 1; at < text.size(); at = end++) {
      while (end < text.size() && ((text[end] & 0xC0) == 0x80 || text[end - 1] == '\r'))
        ++end;
      const Position cursor = positionAt(text, at);
      client.change(uri, {cursor, cursor}, text.substr(at, end - at));
      client.at("textDocument/hover", uri, cursor);
      REQUIRE(client.at("textDocument/completion", uri, positionAt(text, end)).contains("items"));
    }
    const Json typed = stateOf(client, uri);
    client.close(uri);
    LspClient fresh;
    CHECK(typed == stateOf(fresh, fresh.open(text, uri)));
  }
}

/// The first block of code in docs/editors.md that starts with `start`.
std::string documented(const std::string &start) {
  const std::string page = readFile(sourceFolder() / "docs/editors.md");
  const std::size_t begin = page.find('\n' + start);
  REQUIRE(begin != std::string::npos);
  return page.substr(begin, page.find("```", begin) - begin);
}

/// With `irlens` on the path, and none of the user's own settings.
Launch editorLaunch(const TempFolder &folder) {
  const std::string home = folder.path();
  Launch launch{.folder = home};
  launch.environment["PATH"] = Path(irlensProgram()).parent_path().string() + ':' + getenv("PATH");
  for (const char *name : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"})
    launch.environment[name] = home;
  return launch;
}

constexpr std::string_view editedFile = R"(func.func private @twice(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}
func.func @main(%n: i32) -> (i32, i32) {
  %a = call @twice(%n) : (i32) -> i32
  %b = arith.muli %a, %a : i32
  %c = arith.muli %a, %a : i32
  return %b, %c : i32, i32
}
)";

TEST_CASE("Neovim, with the documented settings") {
  const auto neovim = findProgram("nvim");
  if (!neovim)
    return;
  const TempFolder folder;
  const Outcome outcome =
      run({*neovim, "--clean", "--headless", "-n", "-l", sourceFolder() / "tests/editor/neovim.lua",
           folder.write("init.lua", documented("-- init.lua")), folder.write("a.mlir", editedFile)},
          editorLaunch(folder));
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
}

TEST_CASE("Helix, with the documented settings") {
  if (!findProgram("hx"))
    return;
  const TempFolder folder;
  folder.write("helix/languages.toml", documented("# languages.toml"));
  folder.write("helix/config.toml", documented("# config.toml"));
  folder.write("a.mlir", editedFile);
  Launch launch = editorLaunch(folder);
  launch.environment["TERM"] = "xterm-256color";
  // Helix has no headless mode, so `script` gives it a terminal.
  Process helix({"script", "-qec", "stty rows 50 cols 160; exec hx a.mlir", "/dev/null"}, launch);
  helix.stream().readUntil("inlined");
  helix.stream().write("6gWW k");
  helix.stream().readUntil("Inlining");
  helix.stream().write(":quit!\r");
  helix.stream().readToEnd();
  CHECK(helix.wait() == 0);
}

} // namespace
} // namespace irlens::test
