#include "passes/pipeline/Flags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

#include <array>

namespace irlens::passes::pipeline {
namespace {

using llvm::StringRef;

/// The stages of the first pipe in a shell command.
std::vector<StringRef> stagesOf(StringRef command) {
  std::vector<StringRef> stages;
  std::size_t start = 0;
  std::size_t at = 0;
  for (; at < command.size(); ++at) {
    const StringRef rest = command.substr(at);
    if (rest.starts_with(";") || rest.starts_with("&&") || rest.starts_with("||"))
      break;
    if (rest[0] == '\'' || rest[0] == '"')
      at = std::min(command.find(rest[0], at + 1), command.size() - 1);
    else if (rest[0] == '|')
      stages.push_back(command.slice(std::exchange(start, at + 1), at));
  }
  stages.push_back(command.slice(start, at));
  return stages;
}

bool isProgram(StringRef word) { return word.ends_with("-opt") && word[0] != '-'; }

bool hasOpenBracket(StringRef text) {
  return text.count('(') + text.count('{') > text.count(')') + text.count('}');
}

/// Undoes the splitting of a value that lost its quotes on the way.
std::vector<std::string> rejoin(llvm::ArrayRef<std::string> arguments) {
  std::vector<std::string> words;
  for (const StringRef word : arguments) {
    const StringRef last = words.empty() ? StringRef() : words.back();
    if (hasOpenBracket(last) || (last.starts_with("-") && last.contains('=') &&
                                 !word.starts_with("-") && word.contains('=')))
      words.back() += ' ' + word.str();
    else
      words.push_back(word.str());
  }
  return words;
}

} // namespace

bool isDriverFlag(StringRef name) {
  constexpr std::array prefixes = {
      "mlir-", "verify-",    "debug",           "load-",           "emit-bytecode", "remarks-",
      "log-",  "dump-pass-", "profile-actions", "elide-resource-", "disable-",      "no-implicit-"};
  constexpr std::array names = {"split-input-file",
                                "output-split-marker",
                                "o",
                                "irdl-file",
                                "allow-unregistered-dialect",
                                "run-reproducer",
                                "show-dialects",
                                "list-passes",
                                "help",
                                "version",
                                "stats",
                                "color",
                                "remark-format",
                                "remark-policy"};
  return llvm::is_contained(names, name) ||
         llvm::any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

std::string joinPipelines(std::vector<std::string> pipelines) {
  std::erase(pipelines, "");
  if (pipelines.size() > 1)
    for (std::string &pipeline : pipelines)
      if (StringRef inner = pipeline;
          inner.consume_front("builtin.module(") && inner.consume_back(")"))
        pipeline = inner.str();
  return llvm::join(pipelines, ",");
}

std::string pipelineOfFlags(llvm::ArrayRef<std::string> arguments) {
  const std::vector<std::string> words = rejoin(arguments);
  std::vector<std::string> passes;
  for (std::size_t i = 0; i < words.size(); ++i) {
    StringRef flag = words[i];
    if (!flag.consume_front("--") && !flag.consume_front("-"))
      continue;
    auto [name, value] = flag.split('=');
    if (name == "pass-pipeline" || name == "p") {
      if (!flag.contains('=') && i + 1 < words.size())
        value = words[++i];
      passes.push_back(value.trim().str());
    } else if (!name.empty() && !isDriverFlag(name)) {
      passes.push_back(value.empty() ? name.str() : (name + "{" + value + "}").str());
    }
  }
  return joinPipelines(std::move(passes));
}

std::string pipelineOfCommand(StringRef command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  std::vector<std::string> pipelines;
  for (const StringRef stage : stagesOf(command)) {
    llvm::SmallVector<const char *> tokens;
    llvm::cl::TokenizeGNUCommandLine(stage, saver, tokens);
    const std::vector<std::string> words(tokens.begin(), tokens.end());
    const auto program = llvm::ArrayRef(words).drop_until(isProgram);
    if (program.empty())
      break;
    pipelines.push_back(pipelineOfFlags(program.drop_front()));
  }
  return joinPipelines(std::move(pipelines));
}

std::string pipelineOfPasted(StringRef text) {
  std::string joined;
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.trim();
    if (StringRef rest = line.ltrim("/ "); rest.consume_front("RUN:") || rest.consume_front("$ "))
      line = rest;
    line.consume_back("\\");
    joined += line.str() + ' ';
  }
  text = StringRef(joined).trim();
  if (text.size() > 1 && StringRef("'\"").contains(text.front()) &&
      text.find(text.front(), 1) == text.size() - 1)
    text = text.drop_front().drop_back().trim();
  if (text.starts_with("-"))
    return pipelineOfCommand("mlir-opt " + text.str());
  const auto [first, rest] = llvm::getToken(text);
  // The name of a pass may end as that of a program does.
  const bool isCommand = isProgram(first) && first.find_first_of(",({") == StringRef::npos &&
                         (rest.contains(" -") || rest.contains("\t-"));
  return isCommand ? pipelineOfCommand(text) : text.str();
}

} // namespace irlens::passes::pipeline
