#pragma once

#include "tests/support/LspClient.h"
#include "tests/support/Test.h"

namespace irlens::test {

/// Whether the test passes when a shell runs its RUN lines with LLVM's own programs.
inline bool passesInShell(const std::string &text) {
  const TempFolder folder;
  const std::string file = folder.write("test.mlir", text);
  std::string script = "set -e -o pipefail\nnot() { ! \"$@\"; }\n";
  for (const std::string_view line : split(text)) {
    const std::size_t at = line.find("RUN:");
    if (at == std::string_view::npos)
      continue;
    std::string command(line.substr(at + 4));
    for (const auto &[name, value] : {std::pair{"%s", file}, std::pair{"%t", file + ".tmp"}})
      for (std::size_t place = 0; (place = command.find(name)) != std::string::npos;)
        command.replace(place, 2, value);
    script += command + (command.ends_with('\\') ? "\n" : " || exit 1\n");
  }
  // conda-forge keeps FileCheck apart from the other tools.
  const Path tools = Path(llvmTool("mlir-opt")).parent_path();
  const Path others = tools.parent_path() / "libexec/llvm";
  REQUIRE((std::filesystem::exists(tools / "FileCheck") ||
           std::filesystem::exists(others / "FileCheck")));
  return run({"bash", "-c", "PATH=\"$0:$1:$PATH\"\n" + script, tools, others}).status == 0;
}

inline Json runTests(const std::string &text) {
  LspClient &client = sharedClient();
  const std::string uri = client.open(text);
  Json result = client.query("irlens/runTests", uri);
  client.close(uri);
  return result;
}

/// Such as `3 check`, with lines from 1.
inline std::vector<std::string> placesOf(const Json &diagnostics) {
  std::vector<std::string> places;
  for (const Json &diagnostic : diagnostics)
    places.push_back(std::to_string(diagnostic["range"]["start"]["line"].get<int>() + 1) + ' ' +
                     diagnostic["code"].get<std::string>());
  return places;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

} // namespace irlens::test
