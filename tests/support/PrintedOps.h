/// For comparing findings with what a pass of `mlir-opt` does, op by op.
#pragma once

#include "tests/support/Test.h"

#include <algorithm>
#include <map>

namespace irlens::test {

/// An op of the output.
struct PrintedOp {
  std::string name;
  /// The lines of the input, from 1, on which it and its parent start.
  int line = 0;
  int parentLine = 0;
  /// Its last line, which has its attributes.
  std::string text;
};

/// In generic form with no locations, so that each op starts on a line of its own. Empty if
/// `mlir-opt` rejects the text.
inline std::string inGenericForm(std::string text) {
  const Outcome outcome = runMlirOpt({"--mlir-print-op-generic"}, std::move(text));
  return outcome.status == 0 ? outcome.out : "";
}

/// Nothing if the pass fails.
inline std::optional<std::vector<PrintedOp>> opsAfter(CommandLine passes, std::string text) {
  passes.insert(passes.end(),
                {"--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"});
  const Outcome outcome = runMlirOpt(std::move(passes), std::move(text));
  if (outcome.status != 0)
    return std::nullopt;
  struct Open {
    std::string name;
    std::vector<std::size_t> children;
  };
  std::vector<Open> open(1);
  std::vector<PrintedOp> ops;
  for (std::string_view line : split(outcome.out)) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    const bool closes = line.starts_with("})");
    if (!closes && !line.starts_with('%') && !line.starts_with('"'))
      continue;
    if (!closes)
      open.push_back({std::string(split(line, '"').at(1))});
    if (line.ends_with("({"))
      continue;
    const std::string_view file = "\"<stdin>\":";
    const std::size_t at = line.rfind(file);
    const int number =
        at == std::string_view::npos ? 0 : std::stoi(std::string(line.substr(at + file.size())));
    for (const std::size_t child : open.back().children)
      ops[child].parentLine = number;
    ops.push_back({open.back().name, number, 0, std::string(line)});
    open.pop_back();
    open.back().children.push_back(ops.size() - 1);
  }
  return ops;
}

/// The chunks of the corpus that have one of `words`, in generic form and by name. Only one in
/// `stride` is taken, unless the tests are scaled up.
inline std::map<std::string, std::string> corpusChunks(const std::vector<std::string> &words,
                                                       int stride) {
  const std::string marker = "\n// -----";
  std::map<std::string, std::string> chunks;
  std::uint32_t count = seed();
  for (const CorpusFile &file : corpus("a")) {
    const std::string text = readFile(file.path);
    for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
      end = text.find(marker, begin);
      const std::string chunk = text.substr(begin, end - begin);
      if (std::ranges::none_of(words, [&](const auto &word) { return contains(chunk, word); }) ||
          ++count % std::max(stride / scaled(1), 1) != 0)
        continue;
      if (std::string generic = inGenericForm(chunk); !generic.empty())
        chunks[file.name + " at byte " + std::to_string(begin)] = std::move(generic);
    }
  }
  return chunks;
}

} // namespace irlens::test
