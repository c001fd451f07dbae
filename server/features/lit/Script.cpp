#include "server/features/lit/Script.h"

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <map>

namespace irlens::lit {
namespace {

using llvm::StringRef;

/// Splits a command into words and operators, with a shell's quoting.
class Splitter {
public:
  explicit Splitter(Command &command) : command(command), rest(command.text) {}

  void split() {
    command.pipes.emplace_back(1);
    while (!(rest = rest.ltrim()).empty()) {
      Stage &stage = command.pipes.back().back();
      if (rest.consume_front("&&")) {
        command.pipes.emplace_back(1);
      } else if (rest.consume_front("2>&1")) {
        // After `>`, both go to that file; before it, standard error alone goes to the pipe.
        stage.errorsToOutput = true;
      } else if (rest.starts_with("||") || rest.starts_with(";") || rest.starts_with("&") ||
                 rest.starts_with(">>") || rest.starts_with("<<") || rest.starts_with("<(") ||
                 rest.starts_with(">&") || rest.starts_with("1>&")) {
        refuse("'" + rest.take_front(2).trim().str() + "' takes a shell");
        rest = rest.drop_front();
        command.pipes.emplace_back(1);
      } else if (rest.consume_front("|")) {
        stage.errorsToOutput |= rest.consume_front("&");
        command.pipes.back().emplace_back();
      } else if (rest.consume_front("<")) {
        stage.input = word();
      } else if (rest.consume_front("2>")) {
        stage.errors = word();
      } else if (rest.consume_front(">") || rest.consume_front("1>")) {
        if (std::exchange(stage.errorsToOutput, false))
          stage.errors = "/dev/stdout";
        stage.output = word();
      } else {
        add(stage, word());
      }
    }
  }

private:
  void refuse(std::string why) {
    if (!command.obstacle)
      command.obstacle = std::move(why);
  }

  void add(Stage &stage, std::string next) {
    const StringRef name = StringRef(next).substr(StringRef(next).rfind('/') + 1);
    if (!stage.program.empty())
      stage.arguments.push_back(std::move(next));
    else if (name == "not")
      stage.isNegated = !stage.isNegated;
    else if (name == "--crash")
      refuse("what a program prints as it crashes is lost");
    else
      stage.program = name;
  }

  char take() {
    const char next = rest.front();
    rest = rest.drop_front();
    return next;
  }

  std::string word() {
    std::string text;
    char quote = 0;
    for (rest = rest.ltrim();
         !rest.empty() && (quote != 0 || !StringRef(" \t|&;<>").contains(rest[0]));) {
      const char next = take();
      if (next == quote)
        quote = 0;
      else if (quote == 0 && (next == '\'' || next == '"'))
        quote = next;
      else if (next == '\\' && !rest.empty() &&
               (quote == 0 || (quote == '"' && StringRef("\"\\$`").contains(rest[0]))))
        text += take();
      else
        text += next;
      if (quote != '\'' && (next == '`' || (next == '$' && rest.starts_with("("))))
        refuse("a command inside a command takes a shell");
    }
    if (quote != 0)
      refuse("a quote is not closed");
    return text;
  }

  Command &command;
  StringRef rest;
};

/// A condition on lit's features, of which irlens knows only the system.
class Condition {
public:
  explicit Condition(StringRef text) : rest(text) {}

  /// Whether any, or all, of a list of them hold.
  bool holds(bool all) {
    bool result = either();
    while (take(",") && !rest.trim().empty()) {
      const bool next = either();
      result = all ? result && next : result || next;
    }
    return result;
  }

private:
  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }
  bool either() {
    bool result = both();
    while (take("||"))
      result |= both();
    return result;
  }
  bool both() {
    bool result = single();
    while (take("&&"))
      result &= single();
    return result;
  }
  bool single() {
    constexpr int deepest = 64;
    bool isNegated = false;
    while (take("!"))
      isNegated = !isNegated;
    if (depth < deepest && take("(")) {
      ++depth;
      const bool result = either();
      --depth;
      take(")");
      return result != isNegated;
    }
    const StringRef start = rest;
    while (!rest.empty() && !StringRef(" \t,&|()").contains(rest[0]))
      rest = rest.starts_with("{{") ? rest.split("}}").second : rest.drop_front();
    const StringRef feature = start.take_front(start.size() - rest.size());
    return (feature == "*" || feature == "true" || feature == "system-linux") != isNegated;
  }

  StringRef rest;
  int depth = 0;
};

using Definitions = std::map<std::string, std::string, std::less<>>;

std::string substitute(std::string text, const Definitions &definitions) {
  // Definitions may name each other, or themselves.
  constexpr std::size_t longest = std::size_t{1} << 20;
  constexpr int mostUses = 1000;
  int uses = 0;
  for (std::size_t at = 0; (at = text.find("%{", at)) != std::string::npos;) {
    const std::size_t size = text.find('}', at) - at + 1;
    const auto found = definitions.find(std::string_view(text).substr(at, size));
    if (found == definitions.end() || text.size() > longest || ++uses > mostUses)
      ++at;
    else
      text.replace(at, size, found->second);
  }
  return text;
}

/// The first of lit's keywords on a line, and where it starts.
std::pair<StringRef, std::size_t> keywordIn(StringRef line) {
  constexpr std::array keywords = {
      "RUN:", "DEFINE:", "REDEFINE:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "END."};
  std::pair<StringRef, std::size_t> first{"", StringRef::npos};
  for (const StringRef keyword : keywords)
    if (const std::size_t at = line.find(keyword); at < first.second)
      first = {keyword, at};
  return first;
}

} // namespace

bool Stage::isFileCheck() const {
  return StringRef(program).rtrim("0123456789").rtrim('-').equals_insensitive("FileCheck");
}

Flag::Flag(StringRef argument) {
  if (argument.size() < 2 || !(argument.consume_front("--") || argument.consume_front("-")))
    return;
  name = argument.split('=').first;
  if (argument.contains('='))
    value = argument.split('=').second;
}

Script::Script(const Lines &lines) {
  Definitions definitions;
  std::string text;
  std::optional<Place> start;
  for (const auto [index, whole] : llvm::enumerate(lines)) {
    const auto [keyword, at] = keywordIn(whole);
    if (keyword.empty())
      continue;
    StringRef line = StringRef(whole).substr(at + keyword.size()).trim();
    if (keyword == "END." && line.empty())
      break;
    if (keyword == "END.")
      continue;
    start = start.value_or(restOfLine(lines, index));
    const bool continues = line.consume_back("\\");
    text += line.str() + ' ';
    if (continues)
      continue;
    line = StringRef(text).trim();
    if (keyword == "RUN:")
      commands.push_back({*start, substitute(line.str(), definitions)});
    else if (keyword.ends_with("DEFINE:"))
      definitions[line.split('=').first.trim().str()] = line.split('=').second.trim();
    else if (keyword == "XFAIL:" && Condition(line).holds(/*all=*/false))
      expectedFailure = start;
    else if (keyword == "REQUIRES:" && !Condition(line).holds(/*all=*/true))
      unsupported = "it requires " + line.str() + ", which only lit's configuration can tell";
    else if (keyword == "UNSUPPORTED:" && Condition(line).holds(/*all=*/false))
      unsupported = "it is marked as unsupported";
    text.clear();
    start.reset();
  }
  if (start)
    commands.push_back({*start, text, {}, "its last line ends in '\\'"});
  std::erase_if(commands, [](const Command &command) { return command.text.empty(); });
  for (Command &command : commands)
    Splitter(command).split();
}

} // namespace irlens::lit
