/// The parser is given this, where the comments give the names a place for errors to point at:
///
///     irlens.splice { irlens.splice // %visible
///     ^earlier: ^irlens.run:
///       ...the run...
///     irlens.splice // %needed
///     ^later: }

#include "server/ir/StandIn.h"

#include "server/ir/Definitions.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"

namespace irlens::ir {
namespace {

thread_local StandIn *current = nullptr;

class SpliceOp : public mlir::Op<SpliceOp, mlir::OpAsmOpInterface::Trait> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SpliceOp)
  using Op::Op;
  static constexpr llvm::StringLiteral getOperationName() { return "irlens.splice"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
  static llvm::StringRef getDefaultDialect() {
    return current ? current->scope.defaultDialect : "";
  }
  static mlir::ParseResult parse(mlir::OpAsmParser &parser, mlir::OperationState &op) {
    return current ? current->parseOwnOp(parser, op) : refuse(parser);
  }
  static mlir::ParseResult refuse(mlir::OpAsmParser &parser) {
    return parser.emitError(parser.getNameLoc(), "the dialect name 'irlens' is reserved");
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): how an op overrides.
  mlir::LogicalResult verify() { return emitError("the dialect name 'irlens' is reserved"); }
};

constexpr std::string_view opening = "irlens.splice { ";

const RunScope::Value *valueAt(llvm::ArrayRef<RunScope::Value> values,
                               llvm::ArrayRef<text::Offset> names, text::Offset at) {
  const auto *found = llvm::find(names, at);
  return found == names.end() ? nullptr : &values[found - names.begin()];
}

} // namespace

StandIn::StandIn(ParseSite &site, const RunScope &scope)
    : scope(scope), input(site.context, site.distinct), labelNames(scope.labels.size()) {
  if (!site.context.isOperationRegistered(SpliceOp::getOperationName()))
    mlir::RegisteredOperationName::insert<SpliceOp>(*site.context.getLoadedDialect("irlens"));
  defineAliases(input, scope.aliases, /*later=*/false);
  text = &input.startBody();
  bodyStart = text->size();
  (*text += opening) += SpliceOp::getOperationName();
  visibleNames = spell(scope.visible);
  spellLabels(/*earlier=*/true);
  runLabelAt = here();
  *text += "^irlens.run:\n";
}

StandIn::StandIn(ParseSite &site, const RunScope &scope, std::string_view run, text::TokenKind next)
    : StandIn(site, scope) {
  appendRun(run);
  // The last op of the run must see the kind of token that follows it in the document.
  if (next == text::TokenKind::value)
    *text += "%irlens.next = ";
  else if (next == text::TokenKind::string)
    *text += "\"irlens.splice\"() : () -> () ";
  else if (next == text::TokenKind::block)
    *text += "^irlens.next: ";
  lastOpAt = here();
  *text += SpliceOp::getOperationName();
  neededNames = spell(scope.needed);
  spellLabels(/*earlier=*/false);
  *text += '}';
  parse();
  if (!isWellFormed || !problems.empty())
    return;
  for (const text::Offset at : labelNames)
    labels.push_back(blockAt(at));
  llvm::append_range(visible, parsed.front().getRegion(0).getArguments());
  distinctUses = input.distinctUses();
  for (DistinctAttributes::Use &use : distinctUses)
    use.offset -= runSpan.begin;
}

StandIn::StandIn(ParseSite &site, const RunScope &scope, std::string_view run)
    : StandIn(site, scope) {
  appendRun(run);
  *text += '`';
  parse();
}

llvm::SMLoc StandIn::locationOf(text::Offset at) const {
  return llvm::SMLoc::getFromPointer(input.body() + at);
}

std::vector<text::Offset> StandIn::spell(llvm::ArrayRef<RunScope::Value> values) {
  std::vector<text::Offset> offsets;
  *text += " // ";
  for (const RunScope::Value &value : values) {
    offsets.push_back(here());
    (*text += value.name) += ' ';
  }
  *text += '\n';
  return offsets;
}

void StandIn::spellLabels(bool earlier) {
  for (const auto [label, at] : llvm::zip(scope.labels, labelNames)) {
    if (label.isEarlier != earlier)
      continue;
    at = here();
    (*text += label.name) += ": ";
  }
}

void StandIn::appendRun(std::string_view run) {
  runSpan = {here(), here() + run.size()};
  *text += run;
  CarryOver::respell(*text, bodyStart + runSpan.begin);
  *text += '\n';
}

void StandIn::parse() {
  input.endBody();
  defineAliases(input, scope.aliases, /*later=*/true);
  current = this;
  problems = input.parse(parsed, &state);
  current = nullptr;
  if (!problems.empty())
    ops.clear();
}

mlir::Block *StandIn::blockAt(text::Offset at) const {
  for (const mlir::AsmParserState::BlockDefinition &block : state.getBlockDefs())
    if (block.definition.loc.Start == locationOf(at))
      return block.block;
  return nullptr;
}

/// Runs during the parse, since the ops do not outlive one that fails.
void StandIn::gather() {
  const char *start = locationOf(runSpan.begin).getPointer();
  const std::string_view run(start, runSpan.size());
  for (mlir::Operation &op : *blockAt(runLabelAt))
    if (!llvm::isa<SpliceOp>(op))
      ops.push_back(&op);
  positions = Positions(ops, ops, state, start);
  text::Offset end = 0;
  for (mlir::Operation *op : ops) {
    const Positions::OpText *written = positions.find(op);
    if (!written || written->end > run.size())
      return;
    end = written->end;
    hasOps = true;
    hasTerminator |= op->hasTrait<mlir::OpTrait::IsTerminator>();
    for (const ResultGroup &group :
         resultGroups(op, run.substr(written->begin, written->nameBegin - written->begin)))
      defined.push_back(group.name);
  }
  isWellFormed = text::Lexer(run, end).nextCode().kind == text::TokenKind::end;
  // The parser makes up an op in no block for a name that it has not seen defined.
  for (mlir::Operation *op : ops)
    op->walk([&](mlir::Operation *user) {
      for (mlir::Value operand : user->getOperands())
        lacksValue |= !operand || operand.getParentBlock() == nullptr;
    });
  const llvm::SmallDenseSet<llvm::StringRef> names(defined.begin(), defined.end());
  for (const RunScope::Value &value : scope.needed)
    lacksValue |= !names.contains(value.name);
}

mlir::ParseResult StandIn::parseOwnOp(mlir::OpAsmParser &parser, mlir::OperationState &op) {
  const auto at = static_cast<text::Offset>(parser.getNameLoc().getPointer() - input.body());
  if (at == 0) {
    llvm::SmallVector<mlir::OpAsmParser::Argument> arguments;
    for (const auto [value, name] : llvm::zip(scope.visible, visibleNames))
      arguments.push_back({{locationOf(name), value.name, value.number},
                           value.value.getType(),
                           {},
                           mlir::UnknownLoc::get(parser.getContext())});
    wasClosed = mlir::succeeded(parser.parseRegion(*op.addRegion(), arguments));
    return mlir::success(wasClosed);
  }
  if (at == opening.size())
    return mlir::success();
  if (at != lastOpAt)
    return SpliceOp::refuse(parser);
  gather();
  if (!isWellFormed)
    return mlir::failure();
  op.types.append(parser.getNumResults(), parser.getBuilder().getNoneType());
  for (const auto [value, name] : llvm::zip(scope.needed, neededNames))
    if (parser.resolveOperand({locationOf(name), value.name, value.number}, value.value.getType(),
                              needed))
      return mlir::failure();
  return mlir::success();
}

std::optional<text::Offset> StandIn::offsetInRun(text::Offset at) const {
  return runSpan.touches(at) ? std::optional(at - runSpan.begin) : std::nullopt;
}

const RunScope::Value *StandIn::visibleAt(text::Offset at) const {
  return valueAt(scope.visible, visibleNames, at);
}

const RunScope::Value *StandIn::neededAt(text::Offset at) const {
  return valueAt(scope.needed, neededNames, at);
}

} // namespace irlens::ir
