#include "server/features/lit/Directives.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/StringSaver.h"

#include <array>

namespace irlens::lit {

using llvm::StringRef;

/// lit hands this variable on to FileCheck.
static std::vector<std::string> argumentsOf(const Invocation &stage) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(llvm::sys::Process::GetEnv("FILECHECK_OPTS").value_or(""), saver,
                                   words);
  std::vector<std::string> arguments(words.begin(), words.end());
  llvm::append_range(arguments, stage.arguments);
  return arguments;
}

/// Whether FileCheck takes this for one of the flags that shape its report.
static bool isDumpFlag(StringRef name, StringRef value) {
  if (name == "dump-input")
    return llvm::is_contained({"always", "fail", "never"}, value);
  if (name == "dump-input-filter")
    return llvm::is_contained({"all", "annotation-full", "annotation", "error"}, value);
  return name == "dump-input-context" && !value.empty() && llvm::all_of(value, llvm::isDigit);
}

CheckOptions::CheckOptions(const Invocation &stage) {
  constexpr std::array knownSwitches = {"strict-whitespace",
                                        "allow-empty",
                                        "allow-unused-prefixes",
                                        "match-full-lines",
                                        "ignore-case",
                                        "enable-var-scope",
                                        "allow-deprecated-dag-overlap",
                                        "v",
                                        "vv",
                                        "color"};
  const std::vector<std::string> arguments = argumentsOf(stage);
  std::vector<StringRef> files;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Flag flag(arguments[i]);
    const auto value = [&]() -> StringRef {
      return flag.value ? *flag.value : i + 1 < arguments.size() ? StringRef(arguments[++i]) : "";
    };
    const auto addList = [&](std::vector<std::string> &list) {
      for (const StringRef each : llvm::split(value(), ','))
        list.push_back(each.str());
    };
    if (flag.name.empty())
      files.emplace_back(arguments[i]);
    else if (flag.name == "check-prefix" || flag.name == "check-prefixes")
      addList(prefixes);
    else if (flag.name == "comment-prefixes")
      addList(commentPrefixes);
    else if (flag.name == "implicit-check-not")
      implicitNots.push_back(value().str());
    else if (flag.name == "input-file")
      inputFile = value().str();
    else if (flag.name.starts_with("D") && flag.name != "D" && flag.value)
      defines.push_back(StringRef(arguments[i]).ltrim('-').drop_front().str());
    else if (flag.name.starts_with("dump-input") && isDumpFlag(flag.name, value()))
      continue;
    else if (!llvm::is_contained(knownSwitches, flag.name) ||
             !llvm::is_contained({"1", "0", "true", "false"}, flag.value.value_or("1").lower()))
      obstacle = "FileCheck does not take " + arguments[i];
    else if (flag.isOn())
      switches.push_back(flag.name.str());
    else
      std::erase(switches, flag.name.str());
  }
  if (files.size() != 1 || files.front() != "%s")
    obstacle = "FileCheck does not take its checks from this file";
}

bool CheckOptions::has(StringRef name) const { return llvm::is_contained(switches, name); }

std::vector<std::string> CheckOptions::activePrefixes() const {
  return prefixes.empty() ? std::vector<std::string>{"CHECK"} : prefixes;
}

std::vector<CheckOptions> checksOf(const Script &script) {
  std::vector<CheckOptions> checks;
  for (const Command &command : script.commands)
    for (const Pipe &pipe : command.pipes)
      for (const Invocation &stage : pipe)
        if (stage.isFileCheck() && llvm::is_contained(stage.arguments, "%s"))
          checks.emplace_back(stage);
  return checks;
}

static bool isInWord(char c) { return llvm::isAlnum(c) || c == '-' || c == '_'; }

/// Takes a suffix such as `-NEXT` or `-COUNT-3` from the end of `word`.
static StringRef takeSuffix(StringRef &word) {
  const StringRef whole = word;
  if (StringRef counted = word.rtrim("0123456789"); counted.consume_back("-COUNT-"))
    word = counted;
  for (const StringRef suffix : {"-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-EMPTY"})
    if (word == whole)
      word.consume_back(suffix);
  return whole.drop_front(word.size());
}

std::vector<Directive> directivesOf(const Lines &lines, const std::vector<CheckOptions> &checks) {
  llvm::StringSet<> prefixes;
  llvm::StringSet<> comments = {"COM", "RUN"};
  for (const CheckOptions &check : checks) {
    for (const std::string &prefix : check.activePrefixes())
      prefixes.insert(prefix);
    for (const std::string &prefix : check.commentPrefixes)
      comments.insert(prefix);
  }
  std::vector<Directive> directives;
  for (const auto [index, whole] : llvm::enumerate(lines)) {
    const StringRef line = whole;
    for (std::size_t colon = line.find(':'); colon != StringRef::npos;
         colon = line.find(':', colon + 1)) {
      StringRef before = line.take_front(colon);
      const bool isLiteral = before.consume_back("{LITERAL}");
      std::size_t begin = before.size();
      while (begin > 0 && isInWord(before[begin - 1]))
        --begin;
      StringRef prefix = before.substr(begin);
      if (comments.contains(prefix))
        break;
      const StringRef suffix = prefixes.contains(prefix) ? "" : takeSuffix(prefix);
      if (!prefixes.contains(prefix))
        continue;
      const LineSpan pattern = restOfLine(lines, index, colon + 1);
      directives.push_back({restOfLine(lines, index, begin), prefix.str(), suffix.str(), isLiteral,
                            line.slice(pattern.begin, pattern.end), pattern.begin});
      break;
    }
  }
  return directives;
}

std::vector<LineSpan> mentionsOf(const Directive &directive, StringRef symbol) {
  const auto isInName = [](char c) { return llvm::isAlnum(c) || StringRef("_$.").contains(c); };
  std::vector<LineSpan> places;
  const StringRef pattern = directive.pattern;
  for (std::size_t at = pattern.find(symbol); !symbol.empty() && at != StringRef::npos;
       at = pattern.find(symbol, at + 1)) {
    const StringRef before = pattern.take_front(at);
    const StringRef after = pattern.substr(at + symbol.size());
    const bool isBare = directive.isLabel() && !pattern.contains('@') &&
                        (before.empty() || before.back() == ' ') &&
                        (after.empty() || after.front() == '(');
    const auto column = static_cast<std::uint32_t>(directive.patternColumn + at);
    const auto end = static_cast<std::uint32_t>(column + symbol.size());
    if (after.starts_with("\"") && (before.ends_with("@\"") || before.ends_with("sym_name = \"")))
      places.push_back({directive.place.line, column - 1, end + 1});
    else if ((isBare || before.ends_with("@")) && (after.empty() || !isInName(after.front())))
      places.push_back({directive.place.line, column, end});
  }
  return places;
}

const FunctionLines *functionOpenedBy(const Directive &directive, const ChunkLines &chunk) {
  const StringRef head = directive.pattern.split('@').first;
  const bool isHead = head.contains("func") && !head.contains("call") && !head.contains("launch") &&
                      !head.contains('=');
  if (!directive.isLabel() && !isHead)
    return nullptr;
  // Of several with the name, the one that the directive stands in or above.
  const FunctionLines *found = nullptr;
  for (const FunctionLines &function : chunk.functions)
    if ((!found || (found->name == function.name && found->lastLine < directive.place.line)) &&
        !mentionsOf(directive, function.name).empty())
      found = &function;
  return found;
}

} // namespace irlens::lit
