#include "server/features/lit/Script.h"

#include "server/features/lit/Condition.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <array>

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
      Invocation &stage = command.pipes.back().back();
      if (rest.consume_front("&&")) {
        command.pipes.emplace_back(1);
      } else if (rest.consume_front("2>&1")) {
        // After `>`, both go to that file; before it, standard error alone goes to the pipe.
        stage.errorsToOutput = true;
        stage.errors.reset();
      } else if (rest.starts_with("||") || rest.starts_with(";") || rest.starts_with("&") ||
                 rest.starts_with(">>") || rest.starts_with("<<") || rest.starts_with("<(") ||
                 rest.starts_with(">&") || rest.starts_with("1>&") || rest.starts_with("|&") ||
                 rest.starts_with("2>>") || rest.starts_with("2>&")) {
        refuse("'" + rest.take_front(2).trim().str() + "' takes a shell");
        rest = rest.drop_front();
        command.pipes.emplace_back(1);
      } else if (rest.consume_front("|")) {
        command.pipes.back().emplace_back();
      } else if (rest.consume_front("<")) {
        stage.input = word();
      } else if (rest.consume_front("2>")) {
        stage.errorsToOutput = false;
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

  void add(Invocation &stage, std::string next) {
    std::string name = programNamed(next);
    if (!stage.program.empty())
      stage.arguments.push_back(std::move(next));
    else if (name == "not")
      stage.isNegated = !stage.isNegated;
    else if (name == "--crash")
      refuse("what a program prints as it crashes is lost");
    else if (StringRef(next).contains('='))
      refuse("irlens does not set variables, as in " + next);
    else
      stage.program = std::move(name);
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
      if (quote != '\'' && next == '$' && rest.starts_with("{"))
        refuse("a variable takes a shell");
    }
    if (quote != 0)
      refuse("a quote is not closed");
    return text;
  }

  Command &command;
  StringRef rest;
};

/// Puts in `%(line)`, `%(line+1)` and `%(line-1)`. Lines count from 1.
std::string withLineNumbers(StringRef line, std::int64_t number) {
  static const llvm::Regex pattern(R"(%\(line( *([+-]) *([0-9]{1,9}))?\))");
  std::string result;
  for (llvm::SmallVector<StringRef> parts; line.contains("%(") && pattern.match(line, &parts);) {
    const std::int64_t distance = parts[3].empty() ? 0 : std::stoll((parts[2] + parts[3]).str());
    result += std::string(line.begin(), parts[0].begin()) + std::to_string(number + distance);
    line = line.drop_front(parts[0].end() - line.begin());
  }
  return result + line.str();
}

/// The substitutions of `DEFINE:` lines.
class Definitions {
public:
  /// False where lit would reject the line, or needs its configuration for it.
  bool add(StringRef line, bool isNew) {
    static const llvm::Regex wellFormed("^%[{][_a-zA-Z][-_:0-9a-zA-Z]*[}]$");
    const std::string name = line.split('=').first.trim().str();
    const auto found = std::ranges::find(all, name, &Definition::first);
    if (!line.contains('=') || !wellFormed.match(name) || isNew != (found == all.end()))
      return false;
    (isNew ? all.emplace_back() : *found) = {name, line.split('=').second.trim().str()};
    return true;
  }

  /// Each is applied once, the latest first, so it can name only those before it.
  std::string apply(std::string text) const {
    constexpr std::size_t longest = std::size_t{1} << 20;
    for (const auto &[name, value] : llvm::reverse(all))
      if (const std::size_t uses = StringRef(text).count(name);
          uses > 0 && text.size() + (uses * value.size()) < longest)
        text = llvm::join(llvm::split(text, name), value);
    return text;
  }

private:
  using Definition = std::pair<std::string, std::string>;
  std::vector<Definition> all;
};

/// A line with one of lit's keywords, and those that continue it.
struct Entry {
  StringRef keyword;
  LineSpan place;
  std::string text;

  bool isCondition() const { return keyword != "RUN:" && !keyword.ends_with("DEFINE:"); }
  bool continues() const { return text.ends_with('\\'); }
};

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

std::vector<Entry> entriesOf(const Lines &lines) {
  std::vector<Entry> entries;
  for (const auto [index, whole] : llvm::enumerate(lines)) {
    const auto [keyword, at] = keywordIn(whole);
    if (keyword.empty())
      continue;
    const StringRef line = StringRef(whole).substr(at + keyword.size()).rtrim();
    if (keyword == "END." && line.empty())
      break;
    if (keyword == "END.")
      continue;
    Entry entry{keyword, restOfLine(lines, index),
                withLineNumbers(line, static_cast<std::int64_t>(index) + 1)};
    // A condition may stand between the lines of a command.
    const auto last = llvm::find_if(llvm::reverse(entries), [&](const Entry &other) {
      return other.isCondition() == entry.isCondition();
    });
    if (last == entries.rend() || last->keyword != keyword || !last->continues()) {
      entries.push_back(std::move(entry));
      continue;
    }
    last->text.pop_back();
    last->text = keyword == "RUN:"
                     ? last->text + entry.text
                     : (StringRef(last->text).rtrim() + " " + StringRef(entry.text).ltrim()).str();
  }
  return entries;
}

/// Gives why the conditions of `entry` leave the test without a verdict, if they do.
std::optional<std::string> readConditions(const Entry &entry, bool isOwnBuild, Script &script) {
  std::optional<std::string> why;
  for (StringRef part : llvm::split(entry.text, ',')) {
    if ((part = part.trim()).empty())
      continue;
    const std::string quoted = "'" + entry.keyword.str() + ' ' + part.str() + "'";
    const std::optional<Truth> truth =
        part == "*" && entry.keyword != "REQUIRES:" ? Truth::yes : evaluate(part, isOwnBuild);
    if (!truth)
      return "lit cannot read " + quoted;
    if (truth == Truth::unknown)
      why = "only lit's configuration can tell whether " + quoted + " applies";
    else if (entry.keyword == "XFAIL:" && truth == Truth::yes)
      script.expectedFailure = entry.place;
    else if (entry.keyword != "XFAIL:" &&
             (truth == Truth::yes) == (entry.keyword == "UNSUPPORTED:"))
      return "lit skips it, for " + quoted;
  }
  return entry.keyword == "XFAIL:" && script.expectedFailure ? std::nullopt : why;
}

} // namespace

std::string programNamed(StringRef path) {
  const StringRef name = path.substr(path.rfind('/') + 1);
  StringRef stem = name.rtrim("0123456789");
  return (stem.consume_back("-") ? stem : name).str();
}

bool Invocation::isOpt() const { return program.ends_with("-opt") && !program.starts_with('-'); }

bool Invocation::isFileCheck() const {
  return StringRef(program).ltrim('%').equals_insensitive("FileCheck");
}

Flag::Flag(StringRef argument) {
  if (argument.size() < 2 || !(argument.consume_front("--") || argument.consume_front("-")))
    return;
  name = argument.split('=').first;
  if (argument.contains('='))
    value = argument.split('=').second;
}

Script::Script(const Lines &lines, bool isOwnBuild) {
  Definitions definitions;
  for (const Entry &entry : entriesOf(lines)) {
    const auto where = [&] {
      return "the " + entry.keyword.drop_back().str() + " on line " +
             std::to_string(entry.place.line + 1);
    };
    std::optional<std::string> why;
    if (entry.keyword == "RUN:")
      commands.push_back({entry.place, definitions.apply(StringRef(entry.text).trim().str())});
    if (entry.continues())
      why = where() + " ends in '\\', and nothing continues it";
    else if (entry.isCondition())
      why = readConditions(entry, isOwnBuild, *this);
    else if (entry.keyword != "RUN:" && !definitions.add(entry.text, entry.keyword == "DEFINE:"))
      why = where() + " does not give a value to a " +
            (entry.keyword == "DEFINE:" ? "new %{name}" : "%{name} that the test defines");
    if (!unsupported)
      unsupported = std::move(why);
  }
  std::erase_if(commands, [](const Command &command) { return command.text.empty(); });
  for (Command &command : commands)
    Splitter(command).split();
}

} // namespace irlens::lit
