#include "server/features/fixes/InlineLocations.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/IR/Operation.h"

namespace irlens::fixes {
namespace {

using mlir::Location;
using mlir::Operation;
using text::Span;

bool hasSubprogram(Operation *function) {
  return function->getLoc()->findInstanceOf<mlir::FusedLocWith<mlir::LLVM::DISubprogramAttr>>() !=
         nullptr;
}

/// Whether the translation to LLVM IR makes a debug location of it. That takes a line and a scope,
/// and the function's scope does not reach into the callee of a `callsite`.
bool isTranslated(Location location, bool hasScope) {
  if (const auto name = llvm::dyn_cast<mlir::NameLoc>(location))
    return isTranslated(name.getChildLoc(), hasScope);
  if (const auto call = llvm::dyn_cast<mlir::CallSiteLoc>(location))
    return isTranslated(call.getCaller(), hasScope);
  const auto fused = llvm::dyn_cast<mlir::FusedLoc>(location);
  if (!fused)
    return hasScope && llvm::isa<mlir::FileLineColLoc>(location);
  hasScope |= llvm::isa_and_present<mlir::LLVM::DILocalScopeAttr>(fused.getMetadata());
  return !fused.getLocations().empty() && llvm::all_of(fused.getLocations(), [&](Location part) {
    return isTranslated(part, hasScope);
  });
}

bool isDebugRecord(Operation *op) {
  return op->getName().getStringRef().starts_with("llvm.intr.dbg.");
}

llvm::StringRef inside(llvm::StringRef location) {
  return location.split('(').second.drop_back().ltrim();
}

} // namespace

bool canRelocate(Operation *call, Operation *caller, Operation *callee) {
  if (!hasSubprogram(caller))
    return true;
  // A variable must keep its own scope, or LLVM takes it for one of the caller's.
  const auto check = [](Operation *op) {
    const bool losesScope = isDebugRecord(op) && isTranslated(op->getLoc(), /*hasScope=*/true) &&
                            !isTranslated(op->getLoc(), /*hasScope=*/false);
    return losesScope ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return (isTranslated(call->getLoc(), /*hasScope=*/false) ||
          isTranslated(caller->getLoc(), /*hasScope=*/false)) &&
         !callee->walk(check).wasInterrupted();
}

Relocation::Written Relocation::findLocations(const Excerpt &lines, Span span) {
  Written found;
  std::optional<text::Offset> begin;
  unsigned depth = 0;
  lines.forEachToken(span, [&](const text::Token &token) {
    if (depth == 0 && !token.is('(') && token.kind != text::TokenKind::comment)
      begin = token.isWord("loc") ? std::optional(token.offset) : std::nullopt;
    else if (begin && token.is('('))
      ++depth;
    else if (begin && token.is(')') && --depth == 0)
      found[token.span().end] = {*std::exchange(begin, std::nullopt), token.span().end};
  });
  return found;
}

Relocation::Relocation(Snapshot &snapshot, Operation *call, Operation *caller,
                       const Excerpt &callerText, Operation *callee, const Excerpt &calleeText)
    : snapshot(snapshot), calleeText(calleeText),
      callerUnit(*snapshot.source.pieceAt(snapshot.span(call).begin).unit),
      written(findLocations(calleeText, snapshot.span(callee))) {
  const auto locationOf = [&](Operation *op) {
    const Span span = snapshot.span(op);
    const Written all = findLocations(callerText, span);
    return all.contains(span.end) ? inside(callerText.text(all.at(span.end))).str() : "";
  };
  site = locationOf(call);
  // In a function with debug info, LLVM wants a location on each call that the copy makes.
  if (hasSubprogram(caller) && (site.empty() || !isTranslated(call->getLoc(), /*hasScope=*/true)))
    site = locationOf(caller);
  // Left as they are, the callee's scopes would pass for the caller's.
  if (site.empty() && hasSubprogram(callee))
    site = "unknown";
}

/// Only a whole `loc(#alias)` may name an alias that is defined below, as most of the printer's
/// are. A location that is made of such aliases therefore becomes one itself.
std::string Relocation::name(const std::string &location) {
  if (const auto known = aliases.find(location); known != aliases.end())
    return known->second;
  const auto definitionOf = [&](std::string_view alias) {
    return callerUnit.chunk->alias(text::nameKey('#', alias.substr(1)));
  };
  bool looksAhead = false;
  text::Lexer lexer(location);
  for (text::Token token = lexer.next(); token.kind != text::TokenKind::end; token = lexer.next()) {
    const text::AliasRef alias =
        token.kind == text::TokenKind::attribute ? definitionOf(token.text) : text::AliasRef();
    if (!alias || alias.piece->index < callerUnit.first().index)
      continue;
    if (token.text == location)
      return location;
    looksAhead = true;
    if (!lowest || lowest.rank() < alias.rank())
      lowest = alias;
  }
  if (!looksAhead)
    return location;
  std::string alias;
  do
    alias = "#inlined" + std::to_string(++lastNumber);
  while (definitionOf(alias));
  aliasLines += calleeText.lineEnd() + alias + " = loc(" + location + ")";
  return aliases[location] = alias;
}

text::Edit Relocation::atSite(Span old, Location location) {
  const llvm::StringRef text = calleeText.text(old);
  if (site.empty())
    return {old, text.str()};
  const bool isKnown = !text.empty() && !llvm::isa<mlir::UnknownLoc>(location);
  const std::string fresh =
      name(isKnown ? "callsite(" + inside(text).str() + " at " + site + ")" : site);
  return {old, (text.empty() ? " loc(" : "loc(") + fresh + ")"};
}

text::Edit Relocation::relocate(Operation *op) {
  const text::Offset end = snapshot.span(op).end;
  const Span old = written.contains(end) ? written.at(end) : Span{end, end};
  // Without a location a debug record is dropped, and must not get the caller's.
  if (isDebugRecord(op) && !isTranslated(op->getLoc(), /*hasScope=*/true))
    return {old, calleeText.text(old).str()};
  return atSite(old, op->getLoc());
}

std::optional<text::Edit> Relocation::relocate(mlir::BlockArgument argument) {
  const std::optional<Span> name = snapshot.span(argument);
  if (!name)
    return std::nullopt;
  text::Lexer lexer(
      calleeText.text({name->end, snapshot.span(argument.getOwner()->getParentOp()).end}));
  if (!lexer.nextCode().is(':'))
    return std::nullopt;
  // The type may have brackets and commas of its own.
  int depth = 0;
  for (text::Token token = lexer.nextCode(); token.kind != text::TokenKind::end;
       token = lexer.nextCode()) {
    depth += token.is('(') || token.is('<') || token.is('{') ? 1 : 0;
    depth -= token.is(')') || token.is('>') || token.is('}') ? 1 : 0;
    if (depth < 0 || (depth == 0 && token.is(',')) || token.kind == text::TokenKind::value)
      break;
    if (const auto old = written.find(name->end + token.span().end);
        depth == 0 && old != written.end())
      return atSite(old->second, argument.getLoc());
  }
  return std::nullopt;
}

std::optional<text::Edit> Relocation::definitions() const {
  if (aliasLines.empty())
    return std::nullopt;
  text::Offset end = lowest.isLast() ? snapshot.source.span(*lowest.piece->unit).end
                                     : snapshot.source.start(*lowest.piece) + lowest.span().end;
  const Excerpt line(snapshot.source, {end, end});
  if (const text::Offset next = line.skipBlanks(end); line.text({next, next + 2}) == "//")
    end = line.endOfLine(end);
  return text::Edit{{end, end}, aliasLines};
}

std::string detachedLoopAnnotation(Operation *op) {
  using mlir::LLVM::LoopAnnotationAttr;
  const auto annotation = op->getAttrOfType<LoopAnnotationAttr>("loop_annotation");
  if (!annotation)
    return "";
  // The annotations of the loops that a transformation makes are nested in it.
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](LoopAnnotationAttr loop) -> mlir::Attribute {
    return LoopAnnotationAttr::get(
        loop.getContext(), loop.getDisableNonforced(), loop.getVectorize(), loop.getInterleave(),
        loop.getUnroll(), loop.getUnrollAndJam(), loop.getLicm(), loop.getDistribute(),
        loop.getPipeline(), loop.getPeeled(), loop.getUnswitch(), loop.getMustProgress(),
        loop.getIsVectorized(), /*startLoc=*/{}, /*endLoc=*/{}, /*parallelAccesses=*/{});
  });
  std::string text;
  if (const mlir::Attribute detached = replacer.replace(annotation); detached != annotation)
    llvm::raw_string_ostream(text) << detached;
  return text;
}

} // namespace irlens::fixes
