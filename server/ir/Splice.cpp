/// The text before a run parsed, and has not changed, so the parser comes to the run in a state
/// that a stand-in can copy. The text behind it parsed too, and can only mind the run's names.

#include "server/ir/Splice.h"

#include "passes/compat/Messages.h"
#include "server/ir/Graft.h"
#include "server/platform/Search.h"
#include "server/text/HiddenCode.h"
#include "server/text/NameSyntax.h"

#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"

namespace irlens::ir {
namespace {

using mlir::Operation;
using text::Token;
using text::TokenKind;
using Result = std::variant<std::vector<Problem>, Fallback>;

/// The parsers of these dialects add no error of their own to one in a region.
bool passesErrorsOn(Operation *op) {
  return llvm::is_contained(
      {"func", "llvm", "scf", "affine", "linalg", "gpu", "omp", "acc", "fir", "hlfir"},
      op->getName().getDialectNamespace());
}

bool isTerminator(Operation *op) { return op->hasTrait<mlir::OpTrait::IsTerminator>(); }

bool isAboutLaterText(const Problem &problem) {
  return compat::says(problem.message, compat::Message::aboutLaterText);
}

/// The parser lets a use take a name that is defined later, even in another region.
bool usesValueEarly(const StandIn &parsed) {
  const auto check = [&](Operation *user) {
    const Positions::OpText *written = parsed.positions.find(user);
    for (mlir::Value operand : user->getOperands()) {
      const Positions::OpText *definer = parsed.positions.find(operand.getDefiningOp());
      if (written && definer && definer->end >= written->end)
        return mlir::WalkResult::interrupt();
    }
    return mlir::WalkResult::advance();
  };
  return llvm::any_of(parsed.ops, [&](Operation *op) {
    return !namesKeepToScopes(op) || op->walk(check).wasInterrupted();
  });
}

/// One try at one run. `Fallback::structure`, `nested` and `laterText` may not hold for a wider
/// one.
class Attempt {
public:
  Attempt(ParseSite &site, Aliases &aliases, const text::Unit &unit, EditableUnit &editable,
          const EditedRun &run)
      : site(site), aliases(aliases), unit(unit), editable(editable), positions(editable.positions),
        text(unit.first().text), run(run), span(run.newSpan()),
        oldText(editable.difference.oldText(text, run.oldSpan)) {}

  Result make() {
    if (!findAncestors())
      return Fallback::nested;
    // The stand-in's own names must not be the run's.
    if (text::mayHideCode(textOf(span)) || llvm::StringRef(textOf(span)).contains("irlens."))
      return Fallback::laterText;
    if (!findNeeded() || !findVisible(span))
      return Fallback::laterName;
    if (hasBrokenAlias())
      return Fallback::hadErrors;
    if (openBraces == 0) {
      StandIn parsed(site, scope, textOf(span), text::Lexer(text, span.end).next().kind);
      if (parsed.isWellFormed)
        return conclude(parsed);
    }
    return findSyntaxError();
  }

private:
  std::string_view textOf(text::Span part) const { return text.substr(part.begin, part.size()); }
  bool isGeneric(Operation *op) const { return text[positions.find(op)->nameBegin] == '"'; }
  bool hasBrokenAlias() const {
    return llvm::any_of(scope.aliases, [](const Aliases::Use &use) { return !use.alias->value; });
  }

  /// False where names may be hidden or shared in ways that only the op's own parser knows.
  bool findAncestors() {
    std::optional<llvm::StringRef> dialect;
    for (mlir::Block *block = run.block; block; block = block->getParentOp()->getBlock()) {
      Operation *op = block->getParentOp();
      const auto hasName = [&](mlir::BlockArgument argument) { return positions.find(argument); };
      if (!positions.find(op) || op->hasTrait<mlir::OpTrait::SymbolTable>() ||
          (op != editable.root && op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()) ||
          !llvm::all_of(block->getParent()->getArguments(), hasName))
        return false;
      regions.push_back(block->getParent());
      if (isGeneric(op))
        continue;
      trustsErrors = trustsErrors && passesErrorsOn(op);
      auto syntax = llvm::dyn_cast<mlir::OpAsmOpInterface>(op);
      dialect = dialect.value_or(syntax ? syntax.getDefaultDialect() : "");
    }
    scope.defaultDialect = dialect.value_or("builtin");
    return true;
  }

  /// An op's results get their names at its end.
  text::Offset definedAt(const Definitions::Entry &entry) const {
    Operation *op = entry.value().getDefiningOp();
    return op ? positions.endOf(op) : entry.offset;
  }

  /// Where the first op that uses the value ends.
  text::Offset firstUserEnd(mlir::Value value) const {
    return value.use_empty() ? SIZE_MAX : positions.endOf(firstUser(value));
  }
  static Operation *firstUser(mlir::Value value) {
    Operation *last = nullptr;
    for (Operation *user : value.getUsers())
      last = user;
    return last;
  }

  /// False if a result is used ahead of its definition.
  bool findNeeded() {
    for (Operation &op : run.ops()) {
      const Positions::OpText &written = *positions.find(&op);
      const std::string_view list = std::string_view(oldText).substr(
          written.begin - run.oldSpan.begin, written.nameBegin - written.begin);
      for (const auto &[name, values] : resultGroups(&op, list)) {
        oldNames.insert(name);
        for (const auto [number, value] : llvm::enumerate(values)) {
          if (firstUserEnd(value) <= written.end)
            return false;
          if (!value.use_empty() && positions.endOf(*value.user_begin()) > run.oldSpan.end)
            scope.needed.push_back({name, static_cast<unsigned>(number), value});
        }
      }
    }
    return true;
  }

  /// False if the value is defined behind the run, and used ahead of that.
  bool addValue(std::string_view name) {
    for (mlir::Region *region : regions) {
      const Definitions::Entry *entry = editable.definitions.find(name, region);
      if (!entry || run.oldSpan.contains(entry->offset))
        continue;
      const text::Offset at = definedAt(*entry);
      for (unsigned number = 0; number < entry->valueCount; ++number) {
        if (at <= span.begin)
          scope.visible.push_back({name, number, entry->value(number), entry->offset});
        else if (firstUserEnd(entry->value(number)) <= at)
          return false;
      }
    }
    return true;
  }

  /// Adds what the names in a part of the new text stand for.
  bool findVisible(text::Span part) {
    text::Lexer lexer(text.substr(0, part.end), part.begin);
    const std::size_t aliasCount = aliasNames.size();
    for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode()) {
      // A brace that closes too much stays counted.
      if (openBraces >= 0)
        openBraces += static_cast<int>(token.is('{')) - static_cast<int>(token.is('}'));
      const bool isName = token.kind == TokenKind::value || token.kind == TokenKind::block ||
                          text::isAliasName(token);
      if (!isName || !seen.insert(token.text).second)
        continue;
      if (text::isAliasName(token)) {
        aliasNames.push_back(text::nameKey(token.text[0], token.text.substr(1)));
      } else if (token.kind == TokenKind::value) {
        if (!addValue(token.text))
          return false;
      } else if (const auto *label = editable.definitions.find(token.text, regions.front())) {
        scope.labels.push_back(
            {token.text, llvm::cast<mlir::Block *>(label->target), label->offset < span.begin});
      }
    }
    if (aliasNames.size() > aliasCount)
      scope.aliases = aliases.named(aliasNames, unit);
    return true;
  }

  /// Whether the parser meets a definition of the name behind the run, inside `region`.
  bool isDefinedLater(std::string_view name, mlir::Region *region) const {
    return llvm::any_of(editable.definitions.all(name), [&](const Definitions::Entry &entry) {
      if (run.oldSpan.contains(entry.offset) || !region->isAncestor(entry.region))
        return false;
      // An op names its results, and perhaps the arguments of later regions, in its first line.
      Operation *definer = entry.value().getDefiningOp();
      return entry.offset >= run.oldSpan.end ||
             positions.endOf(definer ? definer : entry.region->getParentOp()) > run.oldSpan.end;
    });
  }
  bool isDefinedLater(std::string_view name) const {
    return llvm::any_of(editable.root->getRegions(),
                        [&](mlir::Region &region) { return isDefinedLater(name, &region); });
  }

  /// The next place in the new text where the value is named.
  std::optional<text::Offset> nextMention(const RunScope::Value &value, text::Span within) const {
    text::Lexer lexer(text.substr(0, within.end), within.begin);
    for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode()) {
      if (token.text != value.name)
        continue;
      unsigned number = 0;
      if (const Token suffix = text::Lexer(lexer).nextCode(); suffix.kind == TokenKind::attribute)
        llvm::StringRef(suffix.text).drop_front().getAsInteger(10, number);
      if (number == value.number)
        return token.offset;
    }
    return std::nullopt;
  }

  /// The use of a needed value that the parser resolves first, if that is beyond doubt. It does so
  /// in no set order within an op. With `isAlone`, no other needed value may be resolved before it.
  std::optional<text::Offset> firstUse(const RunScope::Value &value, bool isAlone) const {
    const auto later = [&](const RunScope::Value &of) {
      std::vector<text::Span> users;
      for (Operation *user : of.value.getUsers())
        if (const auto *written = positions.find(user); written && written->end > run.oldSpan.end)
          users.push_back(
              {editable.difference.toNew(written->begin), editable.difference.toNew(written->end)});
      return users;
    };
    const std::vector<text::Span> users = later(value);
    if (users.empty())
      return std::nullopt;
    const text::Span first = users.back();
    const auto startsBeforeItsEnd = [&](text::Span user) { return user.begin < first.end; };
    if (llvm::count_if(users, startsBeforeItsEnd) > 1 ||
        (isAlone && llvm::any_of(scope.needed, [&](const RunScope::Value &other) {
           return &other > &value && llvm::any_of(later(other), startsBeforeItsEnd);
         })))
      return std::nullopt;
    const std::optional<text::Offset> at = nextMention(value, first);
    return at && !nextMention(value, {*at + value.name.size(), first.end}) ? at : std::nullopt;
  }

  /// Moves the problems to the unit's text. Nothing if one has no place there.
  std::optional<std::vector<Problem>> locate(const StandIn &parsed) const {
    const text::Offset firstToken = text::Lexer(text, span.begin).nextCode().offset;
    const auto move = [&](text::Span &place) {
      std::optional<text::Offset> at = parsed.offsetInRun(place.begin);
      if (at)
        at = *at + span.begin >= firstToken ? std::optional(*at + span.begin) : std::nullopt;
      else if (const RunScope::Value *visible = parsed.visibleAt(place.begin))
        at = visible->definedAt;
      else if (const RunScope::Value *needed = parsed.neededAt(place.begin))
        at = firstUse(*needed, /*isAlone=*/!parsed.wasClosed);
      if (at)
        place = {*at, *at + place.size()};
      return at.has_value();
    };
    std::vector<Problem> problems = parsed.problems;
    for (Problem &problem : problems)
      if (problem.level != Problem::Level::error || !move(problem.span) ||
          !llvm::all_of(problem.notes, [&](Problem::Note &note) { return move(note.span); }))
        return std::nullopt;
    return problems;
  }

  Result findSyntaxError() {
    if (!trustsErrors)
      return Fallback::laterText;
    // An unfinished op takes tokens from the next, and fails within a line or two.
    constexpr int lines = 4;
    constexpr std::size_t maxBytes = 16 << 10;
    text::Offset end = text::Lexer(text, span.end).next().span().end;
    const std::string_view reach = text.substr(0, span.end + maxBytes);
    for (int line = 0; line < lines && reach.find('\n', end + 1) != std::string_view::npos; ++line)
      end = reach.find('\n', end + 1);
    if (!findVisible({span.end, end}))
      return Fallback::laterName;
    if (hasBrokenAlias())
      return Fallback::hadErrors;
    const auto problems = errorsUpTo(end);
    if (!problems)
      return Fallback::laterText;
    if (llvm::none_of(*problems, isAboutLaterText))
      return *problems;
    // The end of a dialect's `<...>` is looked for in all the rest, but none of that is parsed.
    const auto isOpenBody = [&](const std::vector<Problem> &found) {
      return found.size() == 1 && isAboutLaterText(found[0]) &&
             !textOf(found[0].span).starts_with('^');
    };
    if (unit.pieces.size() == 1 && isOpenBody(*problems))
      if (const auto whole = errorsUpTo(text.size()); whole && isOpenBody(*whole))
        return *whole;
    return Fallback::laterText;
  }

  /// Of a parse from the start of the run to `end`, unless it gets out of the run's region.
  std::optional<std::vector<Problem>> errorsUpTo(text::Offset end) const {
    const StandIn parsed(site, scope, textOf({span.begin, end}));
    return parsed.wasClosed ? std::nullopt : locate(parsed);
  }

  Result findNameErrors(const StandIn &parsed) const {
    const auto problems = trustsErrors ? locate(parsed) : std::nullopt;
    if (!problems || (parsed.lacksValue && !parsed.wasClosed))
      return Fallback::laterText;
    for (const Problem &problem : *problems) {
      const std::string_view name = textOf(problem.span);
      // Other errors, such as an undefined alias, may let the parser go on.
      if (!name.starts_with('%') && !name.starts_with('^'))
        return Fallback::laterText;
      if (parsed.wasClosed && isDefinedLater(name))
        return Fallback::laterName;
    }
    return *problems;
  }

  /// An op's parser may add a terminator, or derive something from the ops in its region.
  bool parentMayMind(const StandIn &parsed) const {
    mlir::Block &block = *run.block;
    Operation *parent = block.getParentOp();
    const bool isLast = run.end == block.end() || !positions.find(&*run.end);
    const bool isAll = isLast && run.first == block.begin();
    if (isGeneric(parent) || (parent == editable.root && unit.first().shape.isKnownFunction))
      return isAll && !parsed.hasOps;
    return isAll || (!positions.find(&block.back()) && block.back().getNumOperands() > 0) ||
           parsed.hasTerminator || llvm::any_of(llvm::make_pointer_range(run.ops()), isTerminator);
  }

  Result conclude(StandIn &parsed) {
    for (const std::string_view name : parsed.defined)
      if (!oldNames.contains(name) && isDefinedLater(name, regions.front()))
        return Fallback::laterName;
    // The stand-in of a unit that lacks a brace fails otherwise than the unit.
    if (unit.pieces.size() > 1 || text.size() != editable.difference.toNew(editable.textSize))
      return Fallback::structure;
    // The op's parser could fail before the names are missed.
    if (parentMayMind(parsed))
      return Fallback::structure;
    if (!parsed.problems.empty())
      return findNameErrors(parsed);
    if (usesValueEarly(parsed))
      return Fallback::laterName;
    graft(editable, run, parsed, text);
    std::erase_if(editable.distinctUses,
                  [&](const auto &use) { return run.oldSpan.contains(use.offset); });
    for (DistinctAttributes::Use &use : editable.distinctUses)
      if (use.offset >= run.oldSpan.end)
        use.offset = editable.difference.toNew(use.offset);
    for (const DistinctAttributes::Use &use : parsed.distinctUses)
      editable.distinctUses.emplace_back(use).offset += span.begin;
    for (const Aliases::Use &use : scope.aliases)
      llvm::append_range(editable.symbols, use.alias->symbols);
    if (platform::findBytes(textOf(span), "llvm.blocktag") != std::string_view::npos)
      editable.hasBlockTag = true;
    editable.textSize = text.size();
    editable.difference = {};
    return {};
  }

  ParseSite &site;
  Aliases &aliases;
  const text::Unit &unit;
  EditableUnit &editable;
  const Positions &positions;
  std::string_view text;
  const EditedRun &run;
  /// Of the run in `text`.
  text::Span span;
  std::string oldText;

  /// Around the run, innermost first.
  llvm::SmallVector<mlir::Region *> regions;
  bool trustsErrors = true;
  RunScope scope;
  /// The names of the old ops' results.
  llvm::SmallDenseSet<llvm::StringRef> oldNames;
  llvm::SmallDenseSet<llvm::StringRef, 16> seen;
  std::vector<text::NameKey> aliasNames;
  int openBraces = 0;
};

} // namespace

bool namesKeepToScopes(Operation *root) {
  const auto check = [](Operation *user) {
    for (mlir::Value operand : user->getOperands())
      if (!operand || !operand.getParentRegion()->isAncestor(user->getParentRegion()))
        return mlir::WalkResult::interrupt();
    return mlir::WalkResult::advance();
  };
  return !root->walk(check).wasInterrupted();
}

Result splice(ParseSite &site, Aliases &aliases, const text::Unit &unit, EditableUnit &editable) {
  const std::string_view text = unit.first().text;
  Difference &difference = editable.difference;
  difference.narrow(text);
  if (difference.empty())
    return unit.pieces.size() == 1 && text.size() == editable.textSize ? Result()
                                                                       : Fallback::structure;
  const auto isLarge = [&](std::size_t bytes) { return bytes > 2048 + (text.size() / 2); };
  if (isLarge(std::max(difference.removed.size(), difference.addedSize)))
    return Fallback::size;
  std::optional<EditedRun> run =
      EditedRun::find(editable.root, editable.positions, difference, text);
  if (!run)
    return editable.positions.opsNear(difference.begin).lastEnded ? Fallback::structure
                                                                  : Fallback::outsideBody;
  while (!isLarge(run->newSpan().size())) {
    Result result = Attempt(site, aliases, unit, editable, *run).make();
    const Fallback *cause = std::get_if<Fallback>(&result);
    if (!cause || *cause == Fallback::laterName || *cause == Fallback::hadErrors || !run->widen())
      return result;
  }
  return Fallback::size;
}

} // namespace irlens::ir
