#include "server/ir/Verifier.h"

#include "passes/compat/Symbols.h"
#include "server/ir/Parse.h"
#include "server/ir/UnknownDialects.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Verifier.h"

namespace irlens::ir {
namespace {

using Stage = UnitIr::Stage;

std::vector<mlir::Operation *> symbolUsersIn(llvm::ArrayRef<mlir::Operation *> roots) {
  std::vector<mlir::Operation *> users;
  for (mlir::Operation *root : roots) {
    // A nested symbol table has checked what is inside it.
    root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      if (compat::usesSymbols(op))
        users.push_back(op);
      return op->hasTrait<mlir::OpTrait::SymbolTable>() ? mlir::WalkResult::skip()
                                                        : mlir::WalkResult::advance();
    });
  }
  return users;
}

const std::vector<mlir::Operation *> &symbolUsersOf(UnitIr &unit) {
  return unit.symbolUsers ? *unit.symbolUsers : unit.symbolUsers.emplace(symbolUsersIn(unit.ops));
}

/// The module attributes of these dialects are verified by themselves, but for the one that
/// `verifyLaunches` sees to.
bool mayInspectContents(mlir::NamedAttribute attribute) {
  const mlir::Dialect *dialect = attribute.getNameDialect();
  return dialect && !llvm::is_contained({"llvm", "dlti", "spirv", "gpu"}, dialect->getNamespace());
}

std::vector<mlir::Diagnostic> complaintsOf(mlir::Operation *op,
                                           llvm::function_ref<mlir::LogicalResult()> check) {
  bool failed = false;
  std::vector<mlir::Diagnostic> diagnostics =
      diagnosticsOf(*op->getContext(), [&] { failed = mlir::failed(check()); });
  if (failed && diagnostics.empty())
    diagnostics.emplace_back(op->getLoc(), mlir::DiagnosticSeverity::Error)
        << "MLIR's verifier rejected this without giving a reason";
  return diagnostics;
}

/// Many ops can carry one `loc`, so to tell which a diagnostic is about, each gets a location
/// of its own for a while.
class UniqueLocations {
public:
  UniqueLocations(llvm::ArrayRef<mlir::Operation *> roots,
                  const llvm::DenseSet<mlir::Location> &wanted) {
    for (mlir::Operation *root : roots)
      root->walk([&](mlir::Operation *op) {
        if (wanted.contains(op->getLoc()))
          ops[op->getLoc()].push_back(op);
      });
  }

  /// Does nothing if no ops share a location.
  void during(llvm::function_ref<void()> work) const {
    if (llvm::none_of(ops, [](const auto &entry) { return entry.second.size() > 1; }))
      return;
    for (const auto &[location, sharing] : ops)
      for (mlir::Operation *op : sharing)
        op->setLoc(mlir::OpaqueLoc::get(op, location));
    work();
    for (const auto &[location, sharing] : ops)
      for (mlir::Operation *op : sharing)
        op->setLoc(location);
  }

  mlir::Operation *opAt(mlir::Location location) const {
    if (auto *op = mlir::OpaqueLoc::getUnderlyingLocationOrNull<mlir::Operation *>(location))
      return op;
    const auto found = ops.find(location);
    return found == ops.end() ? nullptr : found->second.front();
  }

private:
  llvm::DenseMap<mlir::Location, llvm::SmallVector<mlir::Operation *, 1>> ops;
};

} // namespace

passes::SymbolLookup UnitLookup::findFrom(mlir::Operation *from, mlir::SymbolRefAttr name,
                                          Stage stage) {
  mlir::Operation *table = mlir::SymbolTable::getNearestSymbolTable(from);
  if (!table)
    return {};
  passes::SymbolLookup found = find(table, name.getRootReference(), stage);
  for (const mlir::FlatSymbolRefAttr nested : name.getNestedReferences()) {
    if (!found.op)
      break;
    if (!found.op->hasTrait<mlir::OpTrait::SymbolTable>())
      return {};
    found = find(found.op, nested.getAttr(), stage);
  }
  return found;
}

text::Span Verifier::spanOf(mlir::Operation *op) {
  UnitIr &unit = *tree.unitOf(op);
  for (; tree.unitOf(op) == &unit; op = op->getParentOp())
    if (const Positions::OpText *written = otherUnits.positions(unit).find(op))
      return {written->nameBegin, written->nameEnd};
  return unit.text.head();
}

/// Each problem's spans are in the text of the unit that has `Failure::op`.
Verifier::Failure Verifier::run(llvm::ArrayRef<mlir::Operation *> roots,
                                llvm::function_ref<mlir::LogicalResult()> check) {
  std::vector<mlir::Diagnostic> diagnostics = complaintsOf(roots[0], check);
  if (diagnostics.empty())
    return {};
  llvm::DenseSet<mlir::Location> wanted;
  for (const mlir::Diagnostic &diagnostic : diagnostics) {
    wanted.insert(diagnostic.getLocation());
    for (const mlir::Diagnostic &note : diagnostic.getNotes())
      wanted.insert(note.getLocation());
  }
  const UniqueLocations locations(roots, wanted);
  locations.during([&] {
    // A verifier that looks at locations may now say something else.
    std::vector<mlir::Diagnostic> again = complaintsOf(roots[0], check);
    if (again.size() == diagnostics.size() && again[0].str() == diagnostics[0].str())
      diagnostics = std::move(again);
  });

  Failure failure{{}, locations.opAt(diagnostics[0].getLocation())};
  if (!failure.op)
    failure.op = roots[0];
  const auto locate = [&](mlir::Location location) -> std::optional<text::Span> {
    mlir::Operation *op = locations.opAt(location);
    if (!op || tree.unitOf(op) != tree.unitOf(failure.op))
      return std::nullopt;
    return spanOf(op);
  };
  for (const mlir::Diagnostic &diagnostic : diagnostics)
    failure.problems.push_back(
        toProblem(Problem::Kind::verify, diagnostic, locate, spanOf(failure.op)));
  excuseUnknownDialects(failure.op, failure.problems);
  return failure;
}

bool Verifier::namesBrokenSymbol(mlir::Operation *op, Stage stage) {
  return op->getAttrDictionary()
      .walk<mlir::WalkOrder::PreOrder>([&](mlir::SymbolRefAttr name) {
        return otherUnits.findFrom(op, name, stage).notParsed ? mlir::WalkResult::interrupt()
                                                              : mlir::WalkResult::skip();
      })
      .wasInterrupted();
}

bool Verifier::isFlawless(UnitIr &unit) {
  // Here the walk shares the cores, and finds the ops in the cache.
  symbolUsersOf(unit);
  return complaintsOf(unit.ops[0], [&] { return mlir::verify(unit.ops[0]); }).empty();
}

void Verifier::anticipate(const UnitIr &unit, TemporaryMoves &moves) {
  if (unit.symbols.empty() || unit.unit.kind != text::UnitKind::ops)
    return;
  for (mlir::Operation *op : unit.ops) {
    for (const mlir::NamedAttribute attribute : op->getAttrDictionary()) {
      const auto name = llvm::dyn_cast<mlir::SymbolRefAttr>(attribute.getValue());
      if (!name)
        continue;
      mlir::Operation *symbol = otherUnits.findFrom(op->getParentOp(), name, Stage::parsed).op;
      for (; symbol && !symbol->isAncestor(op); symbol = symbol->getParentOp())
        moves.moveToFront(symbol, *symbol->getBlock());
    }
  }
}

std::optional<Verifier::Failure> Verifier::verifySuspects(UnitIr &unit, const Suspects &suspects,
                                                          const mlir::DominanceInfo &dominance) {
  const std::vector<Suspects::Check> checks = suspects.checks(unit.ops[0], *unit.positions);
  auto failed = checks.end();
  Failure failure = run(unit.ops, [&] {
    failed = llvm::find_if(checks, [](const auto &check) { return mlir::failed(check.run()); });
    return mlir::success(failed == checks.end());
  });
  // MLIR leaves dominance and isolated ops for last, so an op with regions may not fail first.
  const bool isSure = failed == checks.end() ? !failure.op && suspects.areDominated(dominance)
                                             : failed->op->getNumRegions() == 0;
  return isSure ? std::optional(std::move(failure)) : std::nullopt;
}

std::vector<Problem> Verifier::verifyOps(UnitIr &unit, const Suspects *suspects,
                                         const mlir::DominanceInfo *dominance) {
  TemporaryMoves moves;
  anticipate(unit, moves);
  std::vector<Problem> problems;
  for (mlir::Operation *op : unit.ops) {
    std::optional<Failure> failure;
    if (!suspects || !(failure = verifySuspects(unit, *suspects, *dominance)))
      failure = run(op, [&] { return mlir::verify(op); });
    if (failure->op && namesBrokenSymbol(failure->op, Stage::parsed))
      hasExcused = true;
    else
      llvm::append_range(problems, failure->problems);
  }
  return problems;
}

std::vector<Problem> Verifier::verifySymbols(UnitIr &unit, const Suspects *suspects) {
  std::vector<Problem> problems;
  for (mlir::Operation *root : unit.ops) {
    const mlir::StringAttr name = symbolName(root);
    if (mlir::Operation *first = name ? tree.symbol(unit.scope, name) : root; first != root) {
      problems.push_back({Problem::Kind::verify,
                          Problem::Level::error,
                          spanOf(root),
                          "redefinition of symbol named '" + name.str() + "'",
                          {{.message = "the first definition", .unit = tree.unitOf(first)->id}}});
    }
  }
  bool sawBroken = false;
  const auto find = [&](mlir::Operation *table, mlir::StringAttr name) {
    const passes::SymbolLookup found = otherUnits.find(table, name, Stage::verified);
    sawBroken |= found.notParsed;
    return found.op;
  };
  for (mlir::Operation *op : suspects ? symbolUsersIn(suspects->newOps()) : symbolUsersOf(unit)) {
    sawBroken = false;
    Failure failure = run(op, [&] { return compat::verifySymbolUses(op, find); });
    if (failure.op && !sawBroken && !namesBrokenSymbol(op, Stage::verified))
      llvm::append_range(problems, failure.problems);
  }
  llvm::append_range(problems, verifyLaunches(unit));
  return problems;
}

/// `gpu.container_module` checks every launch in its module against its kernel. Here it is shown
/// a module of just this unit and the kernel modules that it names.
std::vector<Problem> Verifier::verifyLaunches(UnitIr &unit) {
  mlir::Operation *parent = unit.ops[0]->getParentOp();
  const auto container = parent->getDiscardableAttrDictionary().getNamed("gpu.container_module");
  if (!container || !container->getNameDialect() || unit.unit.kind != text::UnitKind::ops)
    return {};
  std::vector<mlir::Operation *> cast;
  for (mlir::Operation *root : unit.ops) {
    root->walk([&](mlir::Operation *op) {
      if (op->getName().getStringRef() != "gpu.launch_func")
        return;
      cast.push_back(root);
      if (const auto kernel = op->getAttrOfType<mlir::SymbolRefAttr>("kernel"))
        if (mlir::Operation *kernels =
                otherUnits.find(parent, kernel.getRootReference(), Stage::verified).op)
          cast.push_back(kernels);
    });
  }
  if (cast.empty())
    return {};
  Failure failure = run(unit.ops, [&] {
    mlir::OwningOpRef<mlir::ModuleOp> stage = mlir::ModuleOp::create(parent->getLoc());
    TemporaryMoves moves;
    for (mlir::Operation *op : cast)
      moves.moveToFront(op, *stage->getBody());
    return container->getNameDialect()->verifyOperationAttribute(*stage, *container);
  });
  if (!failure.op || namesBrokenSymbol(failure.op, Stage::verified))
    return {};
  return std::move(failure.problems);
}

bool Verifier::inspectsContents(mlir::Operation *module) {
  return llvm::any_of(module->getDiscardableAttrs(), mayInspectContents);
}

std::vector<Problem> Verifier::verifyContents(UnitIr &module) {
  mlir::Operation *op = module.ops[0];
  Failure failure = run(op, [&] {
    for (const mlir::NamedAttribute attribute : op->getDiscardableAttrs())
      if (mayInspectContents(attribute) &&
          mlir::failed(attribute.getNameDialect()->verifyOperationAttribute(op, attribute)))
        return mlir::failure();
    return mlir::success();
  });
  if (!failure.op || namesBrokenSymbol(failure.op, Stage::linked))
    return {};
  for (Problem &problem : failure.problems)
    problem = tree.unitOf(failure.op)->text.toDocument(std::move(problem));
  return failure.problems;
}

} // namespace irlens::ir
