#include "server/ir/Snapshot.h"

#include "passes/common/Assert.h"
#include "server/ir/DocumentIr.h"
#include "server/ir/Jobs.h"
#include "server/text/Lexer.h"

namespace irlens {
namespace {

text::Lexer lexerAt(const text::Source &source, text::Offset offset, text::Offset &pieceStart) {
  const text::Piece &piece = source.pieceAt(offset);
  pieceStart = source.start(piece);
  return text::Lexer(piece.text, offset - pieceStart);
}

text::Span tokenAt(const text::Source &source, text::Offset offset) {
  text::Offset pieceStart = 0;
  const text::Token token = lexerAt(source, offset, pieceStart).next();
  return token.span().shifted(pieceStart);
}

/// The name that defines a result, and the result's number in it if it names a group.
struct ResultName {
  text::Span span;
  std::optional<unsigned> number;
};

std::optional<ResultName> findResultName(Snapshot &snapshot, mlir::OpResult result) {
  if (!snapshot.isWritten(result.getOwner()))
    return std::nullopt;
  text::Offset pieceStart = 0;
  text::Lexer lexer = lexerAt(snapshot.source, snapshot.span(result.getOwner()).begin, pieceStart);
  unsigned number = result.getResultNumber();
  for (text::Token name = lexer.nextCode(); name.kind == text::TokenKind::value;
       name = lexer.nextCode()) {
    unsigned count = 1;
    if (lexer.nextCode().is(':')) {
      llvm::StringRef(lexer.nextCode().text).getAsInteger(10, count);
      lexer.nextCode();
    }
    if (number < count)
      return ResultName{name.span().shifted(pieceStart),
                        count > 1 ? std::optional(number) : std::nullopt};
    number -= count;
  }
  return std::nullopt;
}

std::optional<text::Span> findName(Snapshot &snapshot, const auto &owner, const auto &named) {
  const auto offset = owner.unit ? owner.positions->find(named) : std::nullopt;
  if (!offset)
    return std::nullopt;
  return tokenAt(snapshot.source, owner.unit->text.toDocument(*offset));
}

/// Prepares the first batch of `units`, and gives its size.
std::size_t prepare(ir::DocumentIr &document, llvm::ArrayRef<const text::Unit *> units,
                    llvm::ArrayRef<passes::Preparation> preparations) {
  ir::ChunkIr &chunk = document.chunk(*units.front()->chunk);
  const auto batch = ir::firstBatch(units);
  IRLENS_ASSERT(!batch.empty() && batch.back()->chunk == batch.front()->chunk);
  for (const passes::Preparation &preparation : preparations) {
    std::vector<passes::ParsedUnit *> due;
    ir::Jobs jobs{{preparation.name}};
    for (const text::Unit *unit : batch) {
      if (passes::ParsedUnit *sound = chunk.sound(*unit); sound && preparation.isDue(*sound)) {
        due.push_back(sound);
        jobs.add(sound->fingerprint, sound->textBytes);
      }
    }
    if (jobs.areWorthSharing())
      ir::attemptAll(chunk.context(), document.guard, jobs, [&](std::size_t index) {
        preparation.run(*due[index]);
        return true;
      });
  }
  return batch.size();
}

} // namespace

/// A resident op, or its nearest ancestor that has text of its own.
struct Snapshot::Written {
  ir::UnitIr *unit = nullptr;
  const ir::Positions *positions = nullptr;
  const ir::Positions::OpText *text = nullptr;
  mlir::Operation *op = nullptr;
};

Snapshot::Written Snapshot::findWritten(mlir::Operation *op) {
  if (const ir::Positions::OpText *text = recent ? recent->positions->find(op) : nullptr)
    return {recent, &*recent->positions, text, op};
  ir::Units &units = document.chunkOf(op).resident;
  for (; op; op = op->getParentOp()) {
    ir::UnitIr *unit = units.tree.unitOf(op);
    if (!unit)
      break;
    const ir::Positions &positions = units.positions(*unit);
    if (const ir::Positions::OpText *text = positions.find(op))
      return {recent = unit, &positions, text, op};
  }
  return {};
}

passes::Program &Snapshot::program(const text::Chunk &chunk) { return document.chunk(chunk); }
passes::Program &Snapshot::program(mlir::Operation *op) { return document.chunkOf(op); }

passes::ParsedUnit *Snapshot::parsed(const text::Unit &unit) {
  return document.chunk(*unit.chunk).sound(unit);
}

void Snapshot::forEachUnit(text::Span selection,
                           llvm::function_ref<void(passes::Program &, passes::ParsedUnit &)> visit,
                           llvm::ArrayRef<passes::Preparation> preparations) {
  std::vector<const text::Unit *> units = source.unitsIn(selection);
  // Loading counts as the first half of the work.
  constexpr std::size_t half = 1000;
  for (llvm::ArrayRef<const text::Unit *> rest = units; !rest.empty();) {
    const text::Chunk *chunk = rest.front()->chunk;
    const auto batch =
        rest.take_while([&](const text::Unit *unit) { return unit->chunk == chunk; });
    const std::size_t before = units.size() - rest.size();
    if (!document.chunk(*chunk).load(batch, [&](std::size_t done, std::size_t of) {
          return checkpoint(half * (before + (batch.size() * done / of)) / units.size(), 2 * half);
        }))
      return;
    rest = rest.drop_front(batch.size());
  }
  std::erase_if(units, [](const text::Unit *unit) { return unit->kind != text::UnitKind::ops; });
  std::size_t prepared = 0;
  for (const auto [done, unit] : llvm::enumerate(units)) {
    if (!checkpoint(half + (half * done / units.size()), 2 * half))
      return;
    if (done == prepared)
      prepared += prepare(document, llvm::ArrayRef(units).drop_front(done), preparations);
    if (passes::ParsedUnit *sound = parsed(*unit))
      visit(program(*unit->chunk), *sound);
  }
}

mlir::Operation *Snapshot::opAt(text::Offset offset) {
  const text::Unit &unit = *source.pieceAt(offset).unit;
  if (unit.kind != text::UnitKind::ops && unit.kind != text::UnitKind::module)
    return nullptr;
  ir::Units &units = document.chunk(*unit.chunk).resident;
  ir::UnitIr &parsed = units.advance(unit, ir::UnitIr::Stage::linked);
  if (!parsed.passed(ir::UnitIr::Stage::linked))
    return nullptr;
  return units.positions(parsed).opAt(parsed.text.fromDocument(offset));
}

text::Span Snapshot::span(mlir::Operation *op) {
  const Written written = findWritten(op);
  return written.unit ? written.unit->text.toDocument({written.text->begin, written.text->end})
                      : text::Span();
}

bool Snapshot::isWritten(mlir::Operation *op) { return findWritten(op).op == op; }

text::Span Snapshot::nameSpan(mlir::Operation *op) {
  const Written written = findWritten(op);
  return written.unit
             ? written.unit->text.toDocument({written.text->nameBegin, written.text->nameEnd})
             : text::Span();
}

std::optional<text::Span> Snapshot::span(mlir::Value value) {
  if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value))
    return findName(*this, findWritten(argument.getOwner()->getParentOp()), argument);
  const auto name = findResultName(*this, llvm::cast<mlir::OpResult>(value));
  return name ? std::optional(name->span) : std::nullopt;
}

std::optional<text::Span> Snapshot::span(mlir::Block *block) {
  return findName(*this, findWritten(block->getParentOp()), block);
}

std::string Snapshot::name(mlir::Value value) {
  const auto result = llvm::dyn_cast<mlir::OpResult>(value);
  if (!result)
    return source.text(span(value).value_or(text::Span()));
  const auto name = findResultName(*this, result);
  if (!name)
    return {};
  return source.text(name->span) + (name->number ? "#" + std::to_string(*name->number) : "");
}

protocol::Reason Snapshot::reason(const passes::Reason &reason) {
  return {reason.code.name(), reason.message,
          reason.blamed ? std::optional(range(reason.blamed)) : std::nullopt};
}

std::vector<ir::Problem> Snapshot::problems() { return document.problems(checkpoint); }

void Snapshot::complete(text::Offset offset, ir::UnitParser::MakeCompletion makeContext) {
  // A cursor right after a token is typing that token.
  const text::Unit &unit = *source.pieceAt(offset > 0 ? offset - 1 : 0).unit;
  ir::ChunkIr &chunk = document.chunk(*unit.chunk);
  const text::Offset inUnit = ir::UnitText(source, unit).fromDocument(offset > 0 ? offset - 1 : 0);
  chunk.resident.parser.complete(unit, inUnit + (offset > 0 ? 1 : 0), makeContext);
}

bool Snapshot::verifiesAfter(std::span<const text::Edit> edits, mlir::Operation *op,
                             mlir::Operation *donor) {
  ir::Units &units = document.chunkOf(op).resident;
  const ir::UnitIr &unit = *units.tree.unitOf(op);
  if (unit.foreign)
    return units.foreign.accepts(unit, edits);
  ir::TemporaryMoves moves;
  ir::Verifier(units.tree, units).anticipate(unit, moves);
  return units.parser.verifiesAfter(unit, edits, donor ? units.tree.unitOf(donor) : nullptr);
}

const mlir::DialectRegistry &Snapshot::registry() const { return document.registry; }

std::optional<passes::StepFailure> Snapshot::guard(const passes::Step &step,
                                                   llvm::function_ref<void()> work) {
  return document.guard.runMetered(step, work);
}

passes::Caches &Snapshot::caches() { return document.caches; }

} // namespace irlens
