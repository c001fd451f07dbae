#include "server/features/errors/Clarifier.h"

#include "passes/compat/OpNames.h"
#include "server/features/errors/Tables.h"
#include "server/platform/Search.h"
#include "server/text/Scanner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Regex.h"

#include <map>

namespace irlens::errors {
namespace {

using ir::Problem;
using llvm::StringRef;

/// How much text a rule may look at.
constexpr std::size_t reach = 2000;
constexpr std::string_view crashed = "MLIR crashed during parsing";
constexpr std::string_view quoteOfMlir = " (MLIR: ";

std::string fromOlderMlir(const std::string &what, const std::string &spelling) {
  return what + " is from an older MLIR; write " + spelling;
}

/// The rule's advice, if its pattern matches at least `least` bytes at the start of `text`.
std::optional<std::string> adviceOf(const Rule &rule, StringRef text, std::size_t least) {
  static std::map<std::string_view, llvm::Regex> compiled;
  if (!compiled.contains(rule.pattern))
    compiled.emplace(rule.pattern, llvm::Regex("^" + std::string(rule.pattern)));
  const llvm::Regex &pattern = compiled.at(rule.pattern);
  llvm::SmallVector<StringRef> groups;
  if (!pattern.match(text, &groups) || groups[0].size() < least)
    return std::nullopt;
  return pattern.sub(rule.advice, groups[0]);
}

bool mayStartIn(std::string_view text, const Rule &rule) {
  for (std::size_t at = 0; (at = platform::findBytes(text, rule.start)) != std::string_view::npos;
       text.remove_prefix(at + 1))
    if (rule.scope == RuleScope::text || at == 0 || text[at - 1] != '.')
      return true;
  return false;
}

/// The error is on the line of the text, or at the end of the last line before it.
bool isBeside(const text::Source &source, text::Span error, text::Span text) {
  const auto lineOf = [&](text::Span span) {
    return source.position(span.begin, protocol::Encoding::utf8).line;
  };
  return lineOf(error) == lineOf(text) ||
         (error.end <= text.begin && text.begin - error.end < reach &&
          StringRef(source.text({error.end, text.begin})).trim().empty());
}

/// Each placeholder has one of a few parts, and a huge function is searched for just their rarest
/// characters.
bool mayHavePlaceholder(std::string_view text) {
  static constexpr std::array<std::string_view, 4> parts{"<<NULL", "<<UN", "INVALID", "{...}"};
  static_assert(std::ranges::all_of(placeholders, [](const Placeholder &each) {
    return std::ranges::any_of(parts, [&](auto part) { return each.text.find(part) < 3; });
  }));
  for (const char wanted : {'N', '{'}) {
    for (std::size_t at = text.find(wanted); at != std::string_view::npos;
         at = text.find(wanted, at + 1)) {
      const auto isHere = [&](std::string_view part) {
        const std::size_t before = part.find(wanted);
        return before <= at && text.substr(at - before).starts_with(part);
      };
      if (llvm::any_of(parts, isHere))
        return true;
    }
  }
  return false;
}

/// Keeps MLIR's words, which are what people search for and what `expected-error` has to match.
void reword(Problem &problem, text::Span span, const std::string &explanation) {
  std::string message = explanation;
  if (problem.kind == Problem::Kind::crashed)
    message += " (MLIR's parser crashed on this)";
  else if (problem.kind == Problem::Kind::unknownDialect)
    problem.kind = Problem::Kind::parse;
  else
    message.append(quoteOfMlir).append(problem.message).append(")");
  problem.level = Problem::Level::error;
  problem.span = span;
  problem.message = std::move(message);
}

} // namespace

std::string_view wordsOfMlir(std::string_view message) {
  message = message.substr(0, message.find_first_of("\r\n"));
  const std::size_t at = message.find(quoteOfMlir);
  if (at == std::string_view::npos)
    return message;
  message.remove_prefix(at + quoteOfMlir.size());
  return message.substr(0, message.size() - (message.ends_with(')') ? 1 : 0));
}

/// An error about what is missing stands just behind the text before it.
const text::Unit &Clarifier::unitOf(const Problem &problem) const {
  const bool isBehind = problem.span.size() == 0 && problem.span.begin > 0;
  return *source.pieceAt(problem.span.begin - (isBehind ? 1 : 0)).unit;
}

std::vector<Clarifier::Explanation> Clarifier::findPlaceholders(const text::Unit &unit) const {
  std::vector<Explanation> found;
  for (const text::Piece *piece : unit.pieces) {
    const StringRef text = piece->text;
    if (!mayHavePlaceholder(text))
      continue;
    text::Lexer lexer(text);
    for (text::Token token = lexer.nextCode(); !token.text.empty(); token = lexer.nextCode())
      for (const auto &[spelling, meaning] : placeholders)
        if (token.text.size() <= spelling.size() && text.substr(token.offset).starts_with(spelling))
          found.push_back(
              {text::Span{0, spelling.size()}.shifted(source.start(*piece) + token.offset),
               std::string(spelling) + " is what MLIR prints for " + std::string(meaning)});
  }
  return found;
}

/// MLIR blames the character, the sigil before it, or the quoted name of an op that has it.
std::optional<Clarifier::Explanation> Clarifier::clarifyCharacter(const Problem &problem) const {
  const std::string blamed = source.text(problem.span);
  const bool isOpName = compat::says(problem.message, Message::unknownGenericOp);
  if (!isOpName && problem.kind != Problem::Kind::parse)
    return std::nullopt;
  const text::Offset plain = isOpName ? StringRef(blamed).take_while(llvm::isPrint).size() : 0;
  for (const text::Offset at : {problem.span.begin + plain, problem.span.end}) {
    const std::string bytes = source.text({at, at + UNI_MAX_UTF8_BYTES_PER_CODE_POINT});
    if (bytes.empty() || llvm::isPrint(bytes[0]) || StringRef("\t\n\r").contains(bytes[0]))
      continue;
    const auto *begin = reinterpret_cast<const llvm::UTF8 *>(bytes.data());
    const llvm::UTF8 *end = begin;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&end, begin + bytes.size(), &code, llvm::strictConversion) !=
        llvm::conversionOK)
      continue;
    const Characters &kind = *llvm::find_if(characters, [&](const Characters &each) {
      return each.first <= code && code <= each.last;
    });
    const std::string digits = llvm::utohexstr(code);
    const std::string zeros(4 - std::min<std::size_t>(digits.size(), 4), '0');
    return Explanation{{at, at + static_cast<text::Offset>(end - begin)},
                       "this is " + std::string(kind.name) + ", U+" + zeros + digits + "; " +
                           std::string(kind.advice)};
  }
  return std::nullopt;
}

std::optional<Clarifier::Explanation> Clarifier::clarifyOpName(const Problem &problem) const {
  const auto says = [&](Message message) { return compat::says(problem.message, message); };
  if (problem.kind != Problem::Kind::unknownDialect && !says(Message::unknownCustomOp) &&
      !says(Message::unknownDialect) && !says(Message::unknownGenericOp))
    return std::nullopt;
  const std::string name = StringRef(source.text(problem.span)).trim('"').str();
  const std::optional<std::string> now = compat::newNameOf(name);
  if (!now)
    return std::nullopt;
  return Explanation{problem.span, fromOlderMlir("'" + name + "'", "'" + *now + "'")};
}

/// The op at fault, or after a crash, which has no place, all that are known to cause one.
std::vector<Clarifier::Op> Clarifier::suspects(const Problem &problem) {
  const text::Unit &unit = unitOf(problem);
  if (const text::Span all = source.span(unit);
      all.size() > 8 * reach && problem.kind != Problem::Kind::crashed) {
    // Scanning a huge function would cost far more than finding its error did.
    const auto lineAt = [&](text::Offset at) {
      return source.line(source.position(at, protocol::Encoding::utf8).line);
    };
    const text::Offset at = problem.span.begin;
    scopes = std::make_shared<text::Scopes>(text::scanExcerpt(
        source, unit, {lineAt(at - std::min(at, reach)).begin, lineAt(at + reach).end}));
    scannedUnit = nullptr;
  } else if (std::exchange(scannedUnit, &unit) != &unit) {
    scopes = text::scopesOf(source, unit);
  }
  const text::Offset base = source.start(unit.first());
  std::vector<Op> found;
  const auto add = [&](const text::WrittenOp &op) {
    const text::Offset begin = op.nameOffset + (op.isGeneric ? 1 : 0);
    const text::Span all{begin, std::min<text::Offset>(op.end, begin + reach)};
    found.push_back({op.nameSpan().shifted(base), source.text(all.shifted(base))});
  };
  if (problem.kind == Problem::Kind::crashed) {
    for (const text::WrittenOp &op : scopes->ops)
      if (llvm::any_of(mistakes,
                       [&](const Rule &rule) { return rule.isForCrash && op.name == rule.start; }))
        add(op);
    return found;
  }
  const text::Offset at = problem.span.begin - base;
  // An op that stops short is blamed at the next token, which may be on a later line.
  if (const StringRef name = compat::subjectOf(problem.message, Message::fromCustomParser);
      !name.empty()) {
    // That token may be the name of another op of the same kind, so both are suspects.
    for (const text::WrittenOp &op : llvm::reverse(scopes->ops)) {
      if (op.nameOffset > at || op.name.empty() || !name.ends_with(op.name))
        continue;
      add(op);
      if (op.nameOffset < at)
        break;
    }
    std::ranges::reverse(found);
  } else if (const text::Id op = scopes->opAt(at); op != text::noId) {
    add(scopes->ops[op]);
  }
  return found;
}

std::optional<Clarifier::Explanation> Clarifier::clarifyByRule(const Problem &problem) {
  // Finding the op takes longer than finding the error did, and few errors have a rule.
  std::optional<std::vector<Op>> ops;
  const text::Offset begin = problem.span.begin - std::min(problem.span.begin, reach);
  const std::string around = source.text({begin, problem.span.begin + reach});
  const std::size_t at = around.find_first_not_of(" \t\r\n", problem.span.begin - begin);
  const auto apply = [&](const Rule &rule) -> std::optional<Explanation> {
    if ((problem.kind == Problem::Kind::crashed
             ? !rule.isForCrash || !StringRef(problem.message).contains(crashed)
             : rule.isForCrash) ||
        (rule.message ? !compat::says(problem.message, *rule.message)
                      : !rule.isForCrash && !mayStartIn(around, rule)))
      return std::nullopt;
    if (rule.scope == RuleScope::op) {
      if (!ops)
        ops = suspects(problem);
      for (const Op &op : *ops)
        if (op.text.starts_with(rule.start))
          if (std::optional<std::string> advice = adviceOf(rule, op.text, 0))
            return Explanation{op.name, std::move(*advice)};
    } else if (const std::size_t start = around.rfind(rule.start, at);
               start != std::string::npos && problem.kind == Problem::Kind::parse) {
      // One character starts an escape code, which is short, but may stand anywhere.
      const std::size_t longest = rule.start.size() == 1 ? 64 : StringRef::npos;
      if (auto advice = adviceOf(rule, StringRef(around).substr(start, longest), at - start))
        return Explanation{problem.span, std::move(*advice)};
    }
    return std::nullopt;
  };
  for (const Rule &rule : olderSyntax)
    if (const std::optional<Explanation> found = apply(rule))
      return Explanation{found->span, fromOlderMlir("this syntax", found->text)};
  for (const Rule &rule : mistakes)
    if (std::optional<Explanation> found = apply(rule))
      return found;
  return std::nullopt;
}

std::vector<Problem> Clarifier::clarify(Problem problem) {
  const bool isError = problem.level == Problem::Level::error;
  const bool isParseError = isError && problem.kind == Problem::Kind::parse;
  // A warning at a type or an attribute does not mean that the parser stopped.
  const bool isForeignOp =
      problem.kind == Problem::Kind::unknownDialect &&
      source.text({problem.span.begin, problem.span.begin + 1}).find_first_of("#!") != 0;

  std::vector<Problem> shown;
  std::optional<Explanation> explanation;
  if ((isParseError || isForeignOp) && searchedForPlaceholders.insert(&unitOf(problem)).second) {
    for (Explanation &found : findPlaceholders(unitOf(problem))) {
      if (isParseError && !explanation && isBeside(source, problem.span, found.span))
        explanation = std::move(found);
      else
        shown.push_back({.span = found.span, .message = std::move(found.text)});
    }
  }
  if (!explanation && isError)
    explanation = clarifyCharacter(problem);
  if (!explanation && (isError || isForeignOp))
    explanation = clarifyOpName(problem);
  if (!explanation && isError &&
      (isParseError || problem.kind == Problem::Kind::verify ||
       problem.kind == Problem::Kind::crashed))
    explanation = clarifyByRule(problem);

  if (explanation) {
    // The parser of a type adds an error of its own to that of its parameter.
    if (std::exchange(last, *explanation) == *explanation)
      return shown;
    reword(problem, explanation->span, explanation->text);
  }
  shown.push_back(std::move(problem));
  return shown;
}

} // namespace irlens::errors
