#include "server/features/format/Formatter.h"

#include "server/features/format/Spacing.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace irlens::format {
namespace {

using text::Lexer;
using text::Offset;
using text::Span;
using text::Token;
using Kind = text::TokenKind;

constexpr int level = 2;
/// Indentation stops growing here, so that the output stays in proportion to the input.
constexpr int deepest = 1000 * level;
/// The most that a printer leaves, where two parts in a row are absent.
constexpr std::size_t mostStraySpaces = 3;

constexpr std::string_view unmatched = "this bracket has no partner";
constexpr std::string_view foreign = "this is not MLIR";

/// The op that is being read in a region.
struct Op {
  int writtenIndent = 0;
  int indent = 0;
  bool isRegular = true;
  bool isFunction = false;
  bool isLabel = false;
  /// XeGPU's printers leave out spaces that all others put in.
  bool isTight = false;
};

struct Bracket {
  Nest nest = Nest::region;
  char closer = 0;
  Offset offset = 0;
  /// Of a region: the indentation of its labels and its closing brace.
  int indent = -level;
  /// The innermost op. A region has none until a line in it starts one.
  std::optional<Op> op;
  bool isInAngle = false;
  bool isInDense = false;
  /// Where the brackets around it that are not angle brackets end, in the stack.
  std::size_t solid = 0;
};

char closerOf(const Token &token) {
  if (token.kind == Kind::metadataBegin)
    return '#';
  return token.is('(') ? ')' : token.is('[') ? ']' : token.is('{') ? '}' : token.is('<') ? '>' : 0;
}

bool closes(const Token &token) {
  return token.is(')') || token.is(']') || token.is('}') || token.kind == Kind::metadataEnd;
}

class Formatter {
public:
  explicit Formatter(std::string_view text) : text(text) {}

  Formatting run() {
    Lexer lexer(text);
    Offset end = text.starts_with(text::byteOrderMark) ? text::byteOrderMark.size() : 0;
    for (Token token = lexer.next(); token.kind != Kind::end;) {
      line.clear();
      do
        line.push_back(token);
      while ((token = lexer.next()).kind != Kind::end && !token.startsLine);
      const Span lead = trimEmptyLines({end, line.front().offset});
      end = line.front().kind == Kind::comment ? takeComment(lead) : takeCode(lead);
    }
    const Span last = trimEmptyLines({end, text.size()});
    if (top().nest != Nest::verbatim)
      respace(last, 0);
    endChunk();
    std::ranges::sort(result.changes, {},
                      [](const Respacing &change) { return change.span.begin; });
    return std::move(result);
  }

private:
  Bracket &top() { return brackets.back(); }
  Token at(std::size_t index) const { return index < line.size() ? line[index] : Token(); }
  Lexer after(const Token &token) const { return Lexer(text, token.span().end); }
  std::string_view spelling(Span span) const { return text.substr(span.begin, span.size()); }

  int widthOf(Span blanks) const {
    const std::size_t tabs = std::ranges::count(spelling(blanks), '\t');
    return static_cast<int>(std::min<std::size_t>(blanks.size() + tabs * (level - 1), deepest));
  }

  bool differs(Span blanks, std::size_t spaces) const {
    return blanks.size() != spaces || spelling(blanks).find('\t') != std::string_view::npos;
  }

  void respace(Span blanks, std::size_t spaces) {
    if (differs(blanks, spaces))
      result.changes.push_back({blanks, spaces});
  }

  /// Empties the lines of `blanks`, and gives what follows the last line end.
  Span trimEmptyLines(Span blanks) {
    for (Offset end = 0; (end = spelling(blanks).find_first_of("\r\n")) != std::string_view::npos;
         blanks.begin += end + 1)
      if (top().nest != Nest::verbatim)
        respace({blanks.begin, blanks.begin + end}, 0);
    return blanks;
  }

  void giveUp(Offset offset, std::string_view why) {
    if (!obstacle)
      obstacle = {offset, why};
  }

  /// Whether a line outside all brackets is prose or another language, as between a log's dumps.
  bool isForeignLine() const {
    for (std::size_t index = 1; index + 1 < line.size(); ++index)
      if (line[index - 1].is(':') && line[index + 1].is(':') &&
          isAmong(line[index].text, "error warning remark note"))
        return true;
    if (previous.kind != Kind::end && !previous.is('}'))
      return false;
    const Token &first = line.front();
    const bool startsItem =
        first.kind == Kind::word
            ? first.text.find('.') != std::string_view::npos || isRegularOp(first) ||
                  at(1).kind == Kind::symbol
            : first.kind == Kind::value || first.kind == Kind::block ||
                  first.kind == Kind::metadataBegin ||
                  (first.kind == Kind::string && at(1).is('(')) ||
                  ((first.kind == Kind::attribute || first.kind == Kind::type) && at(1).is('='));
    const bool continuesOp =
        previous.is('}') && (isAmong(first.text, ": -> , ( { loc ins outs") || line.back().is('{'));
    return !startsItem && !continuesOp;
  }

  void endChunk() {
    indentComments(0);
    if (brackets.size() > 1)
      giveUp(top().offset, unmatched);
    if (obstacle) {
      result.changes.resize(firstOfChunk);
      result.obstacles.push_back(*std::exchange(obstacle, std::nullopt));
    }
    firstOfChunk = result.changes.size();
    brackets.assign(1, {});
    previous = {};
  }

  Offset takeComment(Span lead) {
    if (line.front().text.starts_with("// -----")) {
      endChunk();
      respace(lead, 0);
    } else if (top().nest != Nest::verbatim) {
      comments.push_back(lead);
    }
    return line.front().span().end;
  }

  /// The comments move as one, since CHECK lines are often aligned on their colons.
  void indentComments(int indent) {
    int least = deepest;
    for (const Span lead : comments)
      least = std::min(least, widthOf(lead));
    for (const Span lead : comments)
      respace(lead, std::min(indent + widthOf(lead) - least, deepest));
    comments.clear();
  }

  /// Gives where the line's trailing blanks end.
  Offset takeCode(Span lead) {
    if (brackets.size() == 1 && isForeignLine())
      giveUp(line.front().offset, foreign);
    isLabel = startsLabel();
    if (top().nest != Nest::verbatim) {
      const int indent = indentOfLine(widthOf(lead));
      const bool endsRegion = top().nest == Nest::region && line.front().is('}');
      indentComments(endsRegion ? indent + level : indent);
      respace(lead, indent);
    }
    return spaceLine();
  }

  bool startsLabel() {
    if (line.front().kind != Kind::block || top().nest != Nest::region || previous.is(','))
      return false;
    Lexer lexer = after(line.front());
    Token token = lexer.nextCode();
    for (int depth = 0;
         (depth > 0 || token.is('(')) && token.kind != Kind::end && token.kind != Kind::block;
         token = lexer.nextCode())
      depth += token.is('(') ? 1 : token.is(')') ? -1 : 0;
    return token.is(':');
  }

  /// The op's name, if the line starts with results and an equals sign, or else its first token.
  Token nameOfOp() const {
    Lexer lexer(text, line.front().offset);
    Token token = lexer.next();
    if (token.kind != Kind::value)
      return token;
    while (!token.startsLine || token.offset == line.front().offset) {
      if (token.is('='))
        return lexer.nextCode();
      if (token.kind != Kind::value && token.kind != Kind::number && !token.is(',') &&
          !token.is(':'))
        break;
      token = lexer.next();
    }
    return line.front();
  }

  bool startsOp(int written, const Token &name) {
    if (top().nest != Nest::region)
      return false;
    const Token &first = line.front();
    if (!top().op || top().op->isLabel || first.kind == Kind::metadataBegin ||
        name.offset != first.offset)
      return true;
    if (previous.is(',') || previous.is('=') || previous.is(':') || previous.text == "->")
      return false;
    if (first.kind == Kind::attribute || first.kind == Kind::type)
      return at(1).is('=');
    if (first.kind == Kind::string)
      return at(1).is('(');
    // Some regions let ops leave out their dialect, and only the indentation tells those from a
    // keyword of the op before.
    return first.kind == Kind::word &&
           (first.text.find('.') != std::string_view::npos || isRegularOp(first) ||
            (written <= top().op->writtenIndent &&
             !isAmong(first.text, "attributes ins iter_args loc outs")));
  }

  int indentOfLine(int written) {
    Bracket &around = top();
    regionIndent.reset();
    if (around.nest == Nest::region && line.front().is('}'))
      return std::max(around.indent, 0);
    if (isLabel) {
      around.op = {.writtenIndent = written, .indent = std::max(around.indent, 0), .isLabel = true};
      return around.op->indent;
    }
    if (const Token name = nameOfOp(); startsOp(written, name)) {
      around.op = {written,
                   std::min(around.indent + level, deepest),
                   isRegularOp(name),
                   name.text.ends_with("func"),
                   false,
                   name.text.starts_with("xegpu.")};
      return around.op->indent;
    }
    // A line that continues an op moves with it.
    const Op op = around.op.value_or(Op());
    int offset = written - op.writtenIndent;
    // Some printers do not indent such lines, so under an op that is in place they stay.
    const bool stays = !op.isRegular && op.writtenIndent == op.indent && offset == 0;
    if (offset <= 0 && !stays)
      offset = closes(line.front()) || line.front().is('{') || line.front().is('>') ? 0 : level;
    // `linalg.reduce` and `linalg.map` start a line with their region's arguments.
    if (around.nest == Nest::region && line.front().is('(') && at(1).kind == Kind::value &&
        at(2).is(':') && !op.isRegular)
      regionIndent = op.indent + level;
    return std::min(op.indent + offset, deepest);
  }

  Nest nestOfBrace(const Token &brace) const {
    Lexer lexer = after(brace);
    const Token key = lexer.nextCode();
    const Token next = lexer.nextCode();
    const bool isKey = key.kind == Kind::word || key.kind == Kind::string;
    return isKey && (next.is('=') || next.is(',')) ? Nest::dictionary : Nest::region;
  }

  Nest nestOf(const Token &opener) {
    if (top().nest == Nest::verbatim || opener.kind == Kind::metadataBegin)
      return Nest::verbatim;
    if (opener.is('{'))
      return nestOfBrace(opener);
    if (opener.is('<')) {
      const bool isProperties =
          (previous.is(')') || previous.is(']')) && after(opener).nextCode().is('{');
      return opensBuiltinAngle(previous) || isProperties ? Nest::angle : Nest::verbatim;
    }
    const bool declares = previous.kind == Kind::symbol ? top().op && top().op->isFunction
                                                        : previous.kind == Kind::block && isLabel;
    return opener.is('(') && declares ? Nest::parameters : Nest::list;
  }

  bool endsAngle(const Token &token) { return token.is('>') && top().closer == '>'; }

  /// `<=`, or the `<-` of `omp.tile`. In a dialect's type or attribute, MLIR counts every `<`.
  bool isOperator(const Token &token) {
    return top().nest != Nest::verbatim &&
           (text.substr(token.offset, 2) == "<=" ||
            (text.substr(token.offset, 2) == "<-" && previous.is(')')));
  }

  void trackBrackets(const Token &token) {
    if (closes(token)) {
      // A `<` that is still open was a comparison.
      brackets.resize(top().solid + 1);
      if (top().closer == token.text[0])
        brackets.pop_back();
      else
        giveUp(brackets.size() > 1 ? top().offset : token.offset, unmatched);
    } else if (endsAngle(token)) {
      brackets.pop_back();
    } else if (top().nest != Nest::verbatim && isAmong(token.text, "; ' ` \\ & ~")) {
      giveUp(token.offset, foreign);
    } else if (const char closer = closerOf(token); closer != 0 && !isOperator(token)) {
      Bracket opened = top();
      opened.nest = nestOf(token);
      opened.closer = closer;
      opened.offset = token.offset;
      opened.isInAngle |= closer == '>';
      opened.isInDense |= previous.isWord("dense") || previous.isWord("sparse");
      opened.solid = closer == '>' ? opened.solid : brackets.size();
      if (opened.nest == Nest::region) {
        opened.indent = regionIndent.value_or(opened.op.value_or(Op()).indent);
        opened.op.reset();
      }
      brackets.push_back(opened);
    }
  }

  /// Whether the left token would still end where it does with no space after it.
  bool canJoin(const Token &left, const Token &right) const {
    const std::string joined = std::string(left.text) + std::string(text.substr(right.offset, 2));
    return Lexer(joined).next().text.size() == left.text.size();
  }

  Offset spaceLine() {
    const bool isRegular = isLabel || top().op.value_or(Op{.isRegular = false}).isRegular;
    const bool isTight = top().op && top().op->isTight;
    const std::size_t firstChange = result.changes.size();
    // Changes that no printer would need. Without one, an irregular op keeps its stray spaces.
    bool isHandWritten = isRegular;
    bool isAmongResults = line.front().kind == Kind::value;
    bool leftEndsAngle = false;
    const bool opensRegion = at(line.size() - (line.back().kind == Kind::comment ? 2 : 1)).is('{');
    for (std::size_t index = 0; index < line.size(); ++index) {
      const Token &token = line[index];
      const Span blanks = {index == 0 ? 0 : line[index - 1].span().end, token.offset};
      if (token.kind == Kind::comment)
        break;
      if (index > 0 && top().nest != Nest::verbatim) {
        const Spacing gap =
            gapBetween({at(index - 2), line[index - 1], token, at(index + 1), top().nest, isRegular,
                        isLabel, opensRegion, top().isInAngle,
                        top().isInDense && top().closer == ')', leftEndsAngle, endsAngle(token)});
        const bool isWide = blanks.size() > 0;
        const bool wantsSpace =
            gap == Spacing::one ||
            (isWide && (gap == Spacing::either || !canJoin(line[index - 1], token)));
        if (differs(blanks, wantsSpace ? 1 : 0))
          isHandWritten |= isAmongResults || !wantsSpace || (isWide ? !isStray(blanks) : !isTight);
        respace(blanks, wantsSpace ? 1 : 0);
        isAmongResults &= !line[index - 1].is('=');
      }
      leftEndsAngle = endsAngle(token);
      trackBrackets(token);
      previous = token;
    }
    const Offset lastEnd = line.back().span().end;
    const Span tail = {lastEnd, std::min(text.find_first_not_of(" \t", lastEnd), text.size())};
    if (top().nest != Nest::verbatim && tail.size() > 0) {
      isHandWritten |= tail.size() > 1 || !isStray(tail) || previous.is('{');
      respace(tail, 0);
    }
    if (!isHandWritten)
      result.changes.resize(firstChange);
    return tail.end;
  }

  bool isStray(Span blanks) const {
    return blanks.size() > 0 && blanks.size() <= mostStraySpaces && !differs(blanks, blanks.size());
  }

  std::string_view text;
  Formatting result;
  std::size_t firstOfChunk = 0;
  std::optional<Unformatted> obstacle;
  std::vector<Bracket> brackets = {{}};
  /// The indentation of comment lines that wait for the next line of code.
  std::vector<Span> comments;
  /// The last token that is not a comment.
  Token previous;

  std::vector<Token> line;
  bool isLabel = false;
  /// Set where a region that opens on this line is not indented from its op.
  std::optional<int> regionIndent;
};

} // namespace

Formatting formatText(std::string_view text) { return Formatter(text).run(); }

std::string applyChanges(std::string_view text, const std::vector<Respacing> &changes) {
  std::string result;
  Offset copied = 0;
  for (const auto &[span, spaces] : changes) {
    result.append(text, copied, span.begin - copied).append(spaces, ' ');
    copied = span.end;
  }
  return result.append(text, copied);
}

} // namespace irlens::format
