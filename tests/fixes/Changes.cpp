#include "tests/fixes/Changes.h"

#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

#include <algorithm>

namespace irlens::test {
namespace {

/// An open document in ASCII, kept as lines so that an edit costs little.
class Document {
public:
  explicit Document(const std::string &text) : uri(sharedClient().open(text)) {
    for (const std::string_view line : split(text))
      lines.emplace_back(line);
    lines.emplace_back();
  }
  Document(const Document &) = delete;
  Document &operator=(const Document &) = delete;
  ~Document() { sharedClient().close(uri); }

  Json actions(const char *kind, std::uint32_t first, std::uint32_t last) const {
    return sharedClient().query(
        "textDocument/codeAction", uri,
        {{"range", Range{{first, 0}, {last + 1, 0}}},
         {"context", {{"diagnostics", Json::array()}, {"only", Json::array({kind})}}}});
  }

  /// Gives the number of lines that the text up to and with `line` has gained.
  int take(const Json &action, std::uint32_t line) {
    int gained = 0;
    const Json &edits = action.at("edit").at("changes").at(uri);
    for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
      const Range range = edit->at("range");
      const std::string text = edit->at("newText");
      sharedClient().change(uri, range, text);
      const std::string joined = lines.at(range.start.line).substr(0, range.start.character) +
                                 text + lines.at(range.end.line).substr(range.end.character) + "\n";
      const std::vector<std::string_view> fresh = split(joined);
      const std::size_t before = lines.size();
      const auto at =
          lines.erase(lines.begin() + range.start.line, lines.begin() + range.end.line + 1);
      lines.insert(at, fresh.begin(), fresh.end());
      if (range.start.line <= line)
        gained += static_cast<int>(lines.size() - before);
    }
    return gained;
  }

  std::string text() const {
    std::string all;
    for (const std::string &line : lines)
      (all += line) += '\n';
    return all;
  }

  std::vector<std::string> lines;

private:
  std::string uri;
};

/// Empty for an action on a whole function.
std::string kindOf(const Json &action) {
  for (const char *kind : {"Merge duplicate", "Remove dead op", "Remove dead store", "Hoist alloca",
                           "Inline this call"})
    if (action.at("title").get<std::string>().starts_with(kind))
      return kind;
  return "";
}

} // namespace

std::string afterCheckFix(const std::string &module) {
  const TempFolder folder;
  const std::string path = folder.write("module.mlir", module);
  const Outcome outcome = runIrlens({"check", "--fix", path});
  CHECK_MESSAGE(outcome.status == 0, outcome.err, outcome.out.substr(0, 2000));
  return readFile(path);
}

std::string afterInlining(const std::string &module, Tally &tally) {
  Document document(module);
  for (std::uint32_t line = 0; line < document.lines.size(); ++line) {
    // Half of all calls are to these two, which have no body.
    const std::string &text = document.lines[line];
    if (!contains(text, "call ") || contains(text, "@show(") || contains(text, "@opaque("))
      continue;
    if (const Json actions = document.actions("refactor.inline", line, line); !actions.empty()) {
      ++tally[kindOf(actions[0])];
      line += document.take(actions[0], line);
    }
  }
  return document.text();
}

std::string afterSingleFixes(const std::string &module, std::mt19937 &random, Tally &tally) {
  Document document(module);
  // From the bottom up, so that the functions still to come stay where they are.
  std::uint32_t end = document.lines.size() - 1;
  for (std::uint32_t line = end; line-- > 0;) {
    if (!contains(document.lines[line], ".func ") || !contains(document.lines[line], "{"))
      continue;
    std::vector<Json> actions = document.actions("quickfix", line, end - 1);
    end = line;
    std::erase_if(actions, [](const Json &action) { return kindOf(action).empty(); });
    if (actions.empty())
      continue;
    std::shuffle(actions.begin(), actions.end(), random);
    const Json &rarest = *std::ranges::min_element(
        actions, {}, [&](const Json &action) { return tally[kindOf(action)]; });
    ++tally[kindOf(rarest)];
    document.take(rarest, line);
  }
  return document.text();
}

} // namespace irlens::test
