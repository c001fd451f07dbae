#include "server/ir/UnknownDialects.h"

#include "passes/compat/Messages.h"
#include "server/text/NameSyntax.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

namespace irlens::ir {
namespace {

using compat::Message;
using llvm::StringRef;
using text::Token;
using text::TokenKind;

/// Where the foreign thing must be for an error to be excused.
enum class Place : std::uint8_t {
  /// In the text: the token at the error, the brackets that start there, the memref type that
  /// ends there, or the rest of the line.
  token,
  brackets,
  memref,
  line,
  message,
  /// In the op.
  type,
  attribute,
  layoutKey,
  child
};

/// MLIR asks for an interface, which a dialect that is not loaded has no way to declare.
struct Demand {
  Message message;
  Place place;
};

constexpr auto parserDemands = std::to_array<Demand>({
    {Message::badMemrefElement, Place::token},
    {Message::wrongKindForOpenDialect, Place::token},
    {Message::parameterLacksInterface, Place::token},
    {Message::badMemorySpace, Place::brackets},
    {Message::badVectorElement, Place::brackets},
    {Message::badGpuTarget, Place::brackets},
    {Message::badDeviceSpec, Place::brackets},
    {Message::severalMemorySpaces, Place::memref},
    {Message::memorySpaceNotLast, Place::memref},
    {Message::expectedElements, Place::line},
    {Message::expectedLocation, Place::message},
    {Message::badPoison, Place::message},
});

constexpr auto verifierDemands = std::to_array<Demand>({
    {Message::childLacksInterface, Place::child},
    {Message::attributeLacksInterface, Place::attribute},
    {Message::initialValueNotElements, Place::attribute},
    {Message::layoutOfBuiltinType, Place::layoutKey},
    {Message::typeLacksInterface, Place::type},
});

bool isUnknown(mlir::MLIRContext &context, StringRef dialect) {
  return !dialect.empty() && dialect != "builtin" && !context.getLoadedDialect(dialect) &&
         !context.getDialectRegistry().getDialectAllocator(dialect);
}

/// As `isAddedByProject`, for a type of `transform`.
bool isAddedTransformType(StringRef name) {
  return llvm::none_of(
      std::array<StringRef, 7>{"affine_map", "any_op", "any_param", "any_value", "op", "param",
                               "type"},
      [&](StringRef known) { return known.starts_with(name) || known.edit_distance(name) <= 2; });
}

void addWarning(const std::string &what, text::Span span, std::vector<Problem> &problems) {
  std::string message =
      what + " is not loaded, so what depends on its syntax is not checked or analysed";
  if (llvm::none_of(problems, [&](const Problem &known) { return known.message == message; }))
    problems.push_back(
        {Problem::Kind::unknownDialect, Problem::Level::warning, span, std::move(message)});
}

void warn(std::string_view dialect, text::Span span, std::vector<Problem> &problems) {
  addWarning("dialect '" + std::string(dialect) + "'", span, problems);
}

void warnOfExtension(StringRef name, text::Span span, std::vector<Problem> &problems) {
  addWarning("the extension of dialect '" + name.split('.').first.str() + "' that has '" +
                 name.str() + "'",
             span, problems);
}

/// The parser stops at the first op that it does not know, so the rest are found by their look.
void warnOfOpsFrom(const ParseSite &site, std::string_view text, text::Offset first,
                   std::vector<Problem> &problems) {
  text::Lexer lexer(text, first);
  Token beforePrevious;
  Token previous;
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode()) {
    const bool followsResults = previous.is('=') && (beforePrevious.kind == TokenKind::value ||
                                                     beforePrevious.kind == TokenKind::number);
    const bool startsStatement =
        token.startsLine && !previous.is(',') && !text::Lexer(lexer).nextCode().is('=');
    if (token.kind == TokenKind::word &&
        (token.offset == first || followsResults || startsStatement))
      if (const std::string_view dialect = text::dialectAt(token.text);
          isUnknown(site.context, dialect))
        warn(dialect, token.span(), problems);
    beforePrevious = std::exchange(previous, token);
  }
}

/// The first unknown dialect among the types and attributes in `text`, through aliases too.
std::string_view unknownDialectIn(const ParseSite &site, std::string_view text,
                                  llvm::DenseSet<text::NameKey> &seen) {
  constexpr std::size_t mostAliases = 64;
  text::Lexer lexer(text);
  for (Token token = lexer.nextCode(); token.kind != TokenKind::end; token = lexer.nextCode()) {
    if (!text::isAliasName(token))
      continue;
    std::string_view dialect = text::dialectAt(text.substr(token.offset));
    const text::NameKey name = text::nameKey(token.text[0], token.text.substr(1));
    if (dialect.empty() && seen.size() < mostAliases && seen.insert(name).second)
      if (const text::AliasRef alias = site.chunk.alias(name))
        dialect = unknownDialectIn(site, alias.tokens(), seen);
    if (isUnknown(site.context, dialect))
      return dialect;
  }
  return {};
}

std::string_view textAt(std::string_view text, text::Offset at, Place place) {
  at = std::min(at, text.size());
  if (place == Place::line)
    return text.substr(at, text.find('\n', at) - at);
  if (place == Place::memref)
    return text.substr(0, at).substr(std::min(text.rfind("memref", at), at));
  text::Lexer lexer(text, at);
  Token token = lexer.nextCode();
  // With the bracket that tells `!acme<...>` from an alias.
  if (place == Place::token)
    return text.substr(token.offset, token.text.size() + 1);
  for (int depth = 0; token.kind != TokenKind::end; token = lexer.nextCode()) {
    depth += static_cast<int>(token.is('<')) - static_cast<int>(token.is('>'));
    if (token.is('>') && depth <= 0)
      break;
  }
  return text.substr(at, token.offset - at);
}

/// The parser stops at its first error, and the rest follow from that.
std::vector<Problem> parserExcuses(const ParseSite &site, std::string_view text,
                                   const std::vector<Problem> &problems) {
  const Problem &first = *llvm::find_if(
      problems, [](const Problem &problem) { return problem.level == Problem::Level::error; });
  std::vector<Problem> warnings;
  if (first.kind != Problem::Kind::parse)
    return warnings;
  const auto subjectOf = [&](Message message) -> StringRef {
    return compat::subjectOf(first.message, message);
  };
  if (compat::says(first.message, Message::unknownDialect)) {
    if (isUnknown(site.context, subjectOf(Message::unknownDialect)))
      warnOfOpsFrom(site, text, first.span.begin, warnings);
    return warnings;
  }
  if (const StringRef name = subjectOf(Message::unknownTransformType);
      !name.empty() && isAddedTransformType(name))
    warnOfExtension("transform." + name.str(), first.span, warnings);
  if (const StringRef name = subjectOf(Message::unknownCustomOp);
      isAddedByProject(site.context, name)) {
    warnOfExtension(name, first.span, warnings);
    warnOfOpsFrom(site, text, first.span.begin, warnings);
  }
  for (const auto &[demand, place] : parserDemands) {
    const auto isSaid = [&, wanted = demand] {
      return llvm::any_of(
          problems, [&](const Problem &problem) { return compat::says(problem.message, wanted); });
    };
    // Finding the memref may take a search of the whole function.
    if (place == Place::memref && !isSaid())
      continue;
    llvm::DenseSet<text::NameKey> seen;
    const std::string_view dialect =
        unknownDialectIn(site,
                         place == Place::message ? std::string_view(first.message)
                                                 : textAt(text, first.span.begin, place),
                         seen);
    if (!dialect.empty() && isSaid())
      warn(dialect, first.span, warnings);
  }
  return warnings;
}

/// The dialect of the op's foreign type that the message is about.
StringRef foreignType(mlir::Operation *op, StringRef message) {
  llvm::SmallVector<mlir::Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (mlir::Region &region : op->getRegions())
    llvm::append_range(types, region.getArgumentTypes());
  const StringRef got = compat::subjectOf(message, Message::namesType);
  for (const mlir::Type type : types)
    if (const auto opaque = llvm::dyn_cast<mlir::OpaqueType>(type);
        opaque && (got.empty() || got.starts_with("!" + opaque.getDialectNamespace().str())))
      return opaque.getDialectNamespace();
  return {};
}

/// Likewise among its attributes.
StringRef foreignAttribute(mlir::Operation *op, StringRef message) {
  if (compat::says(message, Message::initialValueNotElements) &&
      !llvm::all_of(op->getResultTypes(), llvm::IsaPred<mlir::ShapedType>))
    return {};
  const StringRef name = compat::subjectOf(message, Message::namesAttribute);
  StringRef dialect;
  for (const mlir::NamedAttribute attribute : op->getAttrDictionary())
    if (name.empty() || attribute.getName() == name)
      attribute.getValue().walk(
          [&](mlir::OpaqueAttr found) { dialect = found.getDialectNamespace(); });
  return dialect;
}

/// Likewise among the keys of its data layout, which a walk of its attributes does not reach.
StringRef foreignLayoutKey(mlir::Operation *op) {
  for (const mlir::NamedAttribute attribute : op->getAttrs())
    if (const auto layout = llvm::dyn_cast<mlir::DataLayoutSpecInterface>(attribute.getValue()))
      for (const mlir::DataLayoutEntryInterface entry : layout.getEntries())
        if (const auto opaque = llvm::dyn_cast_if_present<mlir::OpaqueType>(
                llvm::dyn_cast<mlir::Type>(entry.getKey())))
          return opaque.getDialectNamespace();
  return {};
}

/// The first op directly inside `op` that is not a known one of the same dialect.
mlir::Operation *firstStranger(mlir::Operation *op) {
  for (mlir::Region &region : op->getRegions())
    for (mlir::Operation &child : region.getOps())
      if (!child.isRegistered() || child.getDialect() != op->getDialect())
        return &child;
  return nullptr;
}

void warnIfForeign(mlir::Operation *op, text::Span span, std::vector<Problem> &warnings) {
  if (!op || op->isRegistered())
    return;
  const mlir::OperationName name = op->getName();
  if (isUnknown(*op->getContext(), name.getDialectNamespace()))
    warn(name.getDialectNamespace(), span, warnings);
  else if (isAddedByProject(*op->getContext(), name.getStringRef()))
    warnOfExtension(name.getStringRef(), span, warnings);
}

} // namespace

bool isAddedByProject(mlir::MLIRContext &context, StringRef name) {
  const auto [dialect, rest] = name.split('.');
  const bool isOpen = dialect == "transform" || dialect == "test";
  if (rest.empty() || (!isOpen && !rest.contains('.')) || !context.getOrLoadDialect(dialect) ||
      context.isOperationRegistered(name))
    return false;
  constexpr unsigned slip = 2;
  const StringRef prefix = name.take_front(name.find('.', dialect.size() + 1));
  return llvm::none_of(context.getRegisteredOperations(), [&](const auto &op) {
    const StringRef known = op.getStringRef();
    return known.starts_with(isOpen ? name : prefix) ||
           known.edit_distance(name, /*AllowReplacements=*/true, slip) <= slip;
  });
}

void warnOfUnknownDialects(const ParseSite &site, const text::Unit &unit,
                           std::vector<Problem> &problems) {
  text::Offset start = 0;
  for (const text::Piece *piece : unit.pieces) {
    for (const text::Offset use : piece->dialectUses) {
      const std::string_view dialect = text::dialectAt(std::string_view(piece->text).substr(use));
      if (isUnknown(site.context, dialect))
        warn(dialect, text::Lexer(piece->text, use).next().span().shifted(start), problems);
    }
    start += piece->text.size();
  }
}

void excuseUnknownDialects(const ParseSite &site, const text::Unit &unit,
                           std::vector<Problem> &problems) {
  if (!hasError(problems))
    return;
  std::string joined;
  if (unit.pieces.size() > 1)
    for (const text::Piece *piece : unit.pieces)
      joined += piece->text;
  const std::string_view text = joined.empty() ? unit.first().text : joined;
  if (std::vector<Problem> warnings = parserExcuses(site, text, problems); !warnings.empty())
    problems = std::move(warnings);
}

void excuseUnknownDialects(mlir::Operation *op, std::vector<Problem> &problems) {
  const Problem &first = problems.front();
  std::vector<Problem> warnings;
  if (compat::says(first.message, Message::unknownGenericOp))
    warnIfForeign(op, first.span, warnings);
  for (const auto &[demand, place] : verifierDemands) {
    if (!compat::says(first.message, demand))
      continue;
    StringRef dialect;
    if (place == Place::child)
      warnIfForeign(firstStranger(op), first.span, warnings);
    else if (place == Place::type)
      dialect = foreignType(op, first.message);
    else
      dialect =
          place == Place::attribute ? foreignAttribute(op, first.message) : foreignLayoutKey(op);
    if (!dialect.empty())
      warn(dialect, first.span, warnings);
    break;
  }
  if (!warnings.empty())
    problems = std::move(warnings);
}

} // namespace irlens::ir
