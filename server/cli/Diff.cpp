/// `irlens diff`, and how every command shows a diff.
#include "server/cli/Diff.h"

#include "passes/common/Names.h"
#include "server/cli/Client.h"
#include "server/cli/Subcommand.h"
#include "server/cli/Terminal.h"
#include "server/diff/Diff.h"
#include "server/features/Wording.h"

#include <algorithm>
#include <array>
#include <iostream>

namespace irlens {

using protocol::Expected;

std::string renderDiff(const protocol::DiffResult &diff) {
  const bool isColoured = wantsColour();
  std::size_t width = 0;
  for (const protocol::DiffChange &change : diff.changes)
    width = std::max(width, std::to_string(*std::max(change.before, change.after)).size());
  std::string text;
  const auto addLine = [&](std::string_view colour, const std::string &line) {
    if (isColoured)
      text.append("\033[").append(colour).append("m");
    text.append(printable(line)).append(isColoured ? "\033[0m\n" : "\n");
  };
  const auto numbered = [&](char sign, std::uint32_t line, const std::string &op) {
    const std::string number = std::to_string(line);
    return sign + std::string(width + 1 - number.size(), ' ') + number + "  " + op;
  };
  std::optional<std::string> function;
  for (const protocol::DiffChange &change : diff.changes) {
    if (change.lines) {
      addLine("1", "On " + counted(change.lines->size(), "line") + ", from line " +
                       std::to_string(*change.after) + ":");
      addLine("31", "- " + *change.beforeText);
      addLine("32", "+ " + *change.afterText);
      continue;
    }
    if (std::exchange(function, change.function) != change.function)
      addLine("1", change.function.empty() ? "In the module:"
                                           : "In " + passes::mention(change.function) + ":");
    if (change.moved) {
      addLine("36", numbered('~', *change.after, *change.afterText) + "  // moved from line " +
                        std::to_string(*change.before));
      continue;
    }
    if (change.before)
      addLine("31", numbered('-', *change.before, *change.beforeText));
    if (change.after)
      addLine("32", numbered('+', *change.after, *change.afterText) +
                        (change.beforeText == change.afterText ? "  // with other values or aliases"
                                                               : ""));
  }
  return text;
}

namespace {

class DiffCommand : public Subcommand {
public:
  Description describe() override {
    return {"diff",
            "Compare two files op by op, whatever the names and locations. Exits with 1 if they "
            "differ",
            {{"before",
              paths.data(),
              "A file of MLIR or LLVM IR, or - for standard input",
              "FILE",
              {},
              true},
             {"after", &paths[1], "Another", "FILE", {}, true},
             {"--format", &format, "How to print the changes", "FORMAT", {"text", "json"}}},
            "  mlir-opt --canonicalize a.mlir | irlens diff a.mlir -"};
  }

  int run(const Toolkit &toolkit) override {
    if (paths[0] == "-" && paths[1] == "-")
      return complain("only one of the two files can be standard input");
    Client client(toolkit);
    std::array<Expected<std::string>, 2> uris;
    Expected<protocol::DiffResult> result;
    client.open(paths[0], [&](Expected<std::string> first) {
      uris[0] = std::move(first);
      client.open(paths[1], [&](Expected<std::string> second) {
        uris[1] = std::move(second);
        if (uris[0] && uris[1])
          client.ask<protocol::DiffResult>("irlens/diff",
                                           protocol::DiffParams{{*uris[0]}, {*uris[1]}},
                                           [&](auto reply) { result = std::move(reply); });
      });
    });
    client.run();
    for (const Expected<std::string> &uri : uris)
      if (!uri)
        return complain(uri.error().message);
    if (!result)
      return complain(result.error().message);
    if (format == "json")
      std::cout << protocol::encode(*result).text << '\n';
    else if (!result->changes.empty())
      std::cout << counted(result->changes.size(), "change") << (result->ops.empty() ? "" : ": ")
                << printable(diff::describeCounts(result->ops)) << '\n'
                << renderDiff(*result)
                << (client.isImported(*uris[0]) || client.isImported(*uris[1])
                        ? "The lines of LLVM IR are those of the MLIR that it becomes.\n"
                        : "");
    return result->changes.empty() ? exitClean : exitFailure;
  }

private:
  std::array<std::string, 2> paths;
  std::string format = "text";
};

} // namespace

std::unique_ptr<Subcommand> makeDiffCommand() { return std::make_unique<DiffCommand>(); }

} // namespace irlens
