#include "server/features/lit/Variables.h"

#include "server/features/lit/Directives.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace irlens::lit {
namespace {

using llvm::StringRef;

bool isInName(char c) { return llvm::isAlnum(c) || c == '_'; }

/// The name at the start of `text`, if there is one.
StringRef nameAt(StringRef text) {
  const std::size_t sigil = text.starts_with("$") ? 1 : 0;
  const StringRef rest = text.drop_front(sigil).take_while(isInName);
  return rest.empty() || llvm::isDigit(rest[0]) ? "" : text.take_front(sigil + rest.size());
}

/// Where the `]]` is that ends a variable, whose expression may have brackets too.
std::size_t endOfVariable(StringRef body) {
  int depth = 0;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (depth <= 0 && body.substr(at).starts_with("]]"))
      return at;
    depth += static_cast<int>(body[at] == '[') - static_cast<int>(body[at] == ']');
    at += body[at] == '\\' ? 1 : 0;
  }
  return StringRef::npos;
}

class Variables {
public:
  explicit Variables(const text::Source &source)
      : lines(looksLikeTest(source) ? linesOf(source) : Lines()), checks(checksOf(Script(lines))),
        directives(directivesOf(lines, checks)) {
    for (const Directive &directive : directives) {
      firstMention.push_back(mentions.size());
      if (!directive.isLiteral)
        read(directive);
    }
    firstMention.push_back(mentions.size());
  }

  struct Mention {
    std::string name;
    LineSpan place;
    bool isDefinition = false;
  };

  struct Binding {
    /// The same number for the mentions of one variable.
    std::vector<unsigned> variable;
    std::vector<bool> isUndefined;
    std::vector<bool> isFromRunLine;
    bool operator==(const Binding &) const = default;
  };

  /// A use takes the last definition before it, in each FileCheck that reads its line.
  Binding bind() const {
    llvm::IntEqClasses same(mentions.size());
    Binding binding{{}, std::vector<bool>(mentions.size()), std::vector<bool>(mentions.size())};
    for (const CheckOptions &check : checks) {
      const std::vector<std::string> prefixes = check.activePrefixes();
      llvm::StringMap<std::optional<std::size_t>> defined;
      for (const StringRef define : check.defines) {
        const StringRef name = define.split('=').first.ltrim('#');
        defined[name.substr(name.rfind(',') + 1)] = std::nullopt;
      }
      for (const auto [index, directive] : llvm::enumerate(directives)) {
        if (!llvm::is_contained(prefixes, directive.prefix))
          continue;
        if (directive.isLabel() && check.has("enable-var-scope"))
          for (auto &entry : llvm::make_early_inc_range(defined))
            if (entry.second && !entry.first().starts_with("$"))
              defined.erase(entry.first());
        for (std::size_t at = firstMention[index]; at < firstMention[index + 1]; ++at) {
          const auto found = defined.find(mentions[at].name);
          if (mentions[at].isDefinition)
            defined[mentions[at].name] = at;
          else if (found == defined.end())
            binding.isUndefined[at] = true;
          else if (found->second)
            same.join(at, *found->second);
          else
            binding.isFromRunLine[at] = true;
        }
      }
    }
    for (std::size_t at = 0; at < mentions.size(); ++at)
      binding.variable.push_back(same.findLeader(at));
    return binding;
  }

  /// The mentions of the variable at `offset`.
  std::vector<std::size_t> at(const text::Source &source, text::Offset offset) const {
    const std::uint32_t line = lineOf(source, offset);
    const auto found = llvm::find_if(mentions, [&](const Mention &mention) {
      return mention.place.line == line && spanOf(source, mention.place).touches(offset);
    });
    if (found == mentions.end())
      return {};
    const std::vector<unsigned> variable = bind().variable;
    std::vector<std::size_t> all;
    for (std::size_t index = 0; index < mentions.size(); ++index)
      if (variable[index] == variable[found - mentions.begin()])
        all.push_back(index);
    return all;
  }

  const Lines lines;
  const std::vector<CheckOptions> checks;
  const std::vector<Directive> directives;
  std::vector<Mention> mentions;

private:
  void read(const Directive &directive) {
    const auto add = [&](StringRef name, bool isDefinition) {
      const auto column =
          static_cast<std::uint32_t>(name.data() - lines[directive.place.line].data());
      if (!name.empty())
        mentions.push_back(
            {name.str(),
             {directive.place.line, column, static_cast<std::uint32_t>(column + name.size())},
             isDefinition});
    };
    for (StringRef rest = directive.pattern; !rest.empty();) {
      if (rest.starts_with("{{")) {
        rest = rest.split("}}").second;
      } else if (rest.starts_with("[[[") || !rest.consume_front("[[")) {
        rest = rest.drop_front();
      } else if (const std::size_t end = endOfVariable(rest); end == StringRef::npos) {
        return;
      } else {
        const StringRef body = rest.take_front(end);
        const StringRef name = nameAt(body);
        if (body.starts_with("#"))
          readNumeric(body.drop_front(), add);
        else if (name == body || body[name.size()] == ':')
          add(name, name != body);
        rest = rest.drop_front(end + 2);
      }
    }
  }

  /// Such as `%x,NEXT:add(FIRST,1)`. The expression is read before the definition holds.
  static void readNumeric(StringRef body, llvm::function_ref<void(StringRef, bool)> add) {
    if (body.ltrim().starts_with("%"))
      body = body.split(',').second;
    for (StringRef rest = body.substr(body.find(':') + 1); !rest.empty();) {
      const StringRef name = nameAt(rest);
      if (!rest.drop_front(name.size()).ltrim().starts_with("("))
        add(name, false);
      rest = name.empty() && !isInName(rest[0]) && rest[0] != '@'
                 ? rest.drop_front()
                 : rest.drop_front().drop_while(isInName);
    }
    if (body.contains(':'))
      add(nameAt(body.ltrim()), true);
  }

  /// For each directive, and then the end.
  std::vector<std::size_t> firstMention;
};

} // namespace

std::vector<Occurrence> variableAt(const text::Source &source, text::Offset offset) {
  if (!looksLikeTest(source) ||
      source.text(source.line(lineOf(source, offset))).find("[[") == std::string::npos)
    return {};
  const Variables variables(source);
  std::vector<Occurrence> found;
  for (const std::size_t index : variables.at(source, offset))
    found.push_back(
        {spanOf(source, variables.mentions[index].place), variables.mentions[index].isDefinition});
  std::ranges::sort(found, {}, &Occurrence::span);
  return found;
}

protocol::Expected<std::vector<protocol::TextEdit>>
renameVariable(const View &view, text::Offset offset, std::string_view newName) {
  const std::string name(newName);
  if (name.empty() || nameAt(name) != name)
    return protocol::Error{.message = "'" + name + "' is not a name that FileCheck takes"};
  Variables variables(view.source);
  const Variables::Binding before = variables.bind();
  std::vector<protocol::TextEdit> edits;
  bool isDefined = false;
  for (const std::size_t index : variables.at(view.source, offset)) {
    Variables::Mention &mention = variables.mentions[index];
    if (before.isFromRunLine[index])
      return protocol::Error{.message = mention.name + " is defined on a RUN line"};
    isDefined = isDefined || mention.isDefinition;
    mention.name = name;
    edits.push_back({view.range(spanOf(view.source, mention.place)), name});
  }
  if (isDefined && variables.bind() != before)
    return protocol::Error{.message =
                               "With the name " + name + ", a use would get another definition"};
  return edits;
}

std::vector<protocol::TextEdit> renameInChecks(const View &view, text::Offset offset,
                                               std::string_view name, std::string_view newName) {
  if (!looksLikeTest(view.source))
    return {};
  const Variables variables(view.source);
  const std::vector<ChunkLines> chunks = chunksOf(view.source);
  const ChunkLines &own = chunkAt(chunks, lineOf(view.source, offset));
  const auto defines = [&](const ChunkLines &chunk) {
    return llvm::any_of(chunk.functions,
                        [&](const FunctionLines &each) { return each.name == name; });
  };
  // Checks may stand far from their function, but other chunks may have one of the same name.
  const bool isUnique = defines(own) && llvm::count_if(chunks, defines) == 1;
  // So may other modules of the chunk. Then the lines up to a function's end are its own.
  const std::uint32_t line = lineOf(view.source, offset);
  ChunkLines scope{own.firstLine, own.endLine};
  for (const FunctionLines &function : own.functions)
    if (function.name == name && function.lastLine < line)
      scope.firstLine = function.lastLine + 1;
  const auto isTwin = [&](const FunctionLines &each) {
    return each.name == name && each.firstLine > line;
  };
  if (llvm::any_of(own.functions, isTwin))
    scope.endLine = llvm::find_if(own.functions,
                                  [&](const FunctionLines &each) { return each.lastLine >= line; })
                        ->lastLine +
                    1;
  std::vector<protocol::TextEdit> edits;
  for (const Directive &directive : variables.directives)
    if (scope.contains(directive.place.line) ||
        (isUnique && directive.isLabel() && !own.contains(directive.place.line)))
      for (const LineSpan place : mentionsOf(directive, name)) {
        const bool isString =
            StringRef(variables.lines[place.line]).take_front(place.begin).ends_with("= ");
        const bool addsQuotes = isString && !newName.starts_with('"');
        edits.push_back({view.range(spanOf(view.source, place)),
                         addsQuotes ? '"' + std::string(newName) + '"' : std::string(newName)});
      }
  return edits;
}

std::vector<protocol::Diagnostic> undefinedVariables(const View &view) {
  const Variables variables(view.source);
  const std::vector<bool> isUndefined = variables.bind().isUndefined;
  std::vector<protocol::Diagnostic> warnings;
  for (const auto [index, mention] : llvm::enumerate(variables.mentions))
    if (isUndefined[index])
      warnings.push_back({.range = view.range(spanOf(view.source, mention.place)),
                          .severity = protocol::Severity::warning,
                          .code = "undefinedVariable",
                          .message = "No CHECK line before this defines " + mention.name});
  return warnings;
}

} // namespace irlens::lit
