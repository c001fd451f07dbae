#pragma once

#include "passes/common/Program.h"
#include "tests/support/Test.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/Extensions/InlinerExtension.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/Transforms/InlinerInterfaceImpl.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <list>
#include <map>

namespace irlens::test {

/// One valid module that is parsed whole, with a unit for each op directly in it. A test names an
/// op by giving it `loc("name")`.
class InMemoryProgram : public passes::Program {
public:
  explicit InMemoryProgram(llvm::StringRef text) {
    mlir::DialectRegistry registry;
    registry.insert<mlir::arith::ArithDialect, mlir::func::FuncDialect, mlir::LLVM::LLVMDialect,
                    mlir::memref::MemRefDialect, mlir::scf::SCFDialect>();
    mlir::func::registerInlinerExtension(registry);
    mlir::LLVM::registerInlinerInterface(registry);
    ownContext.appendDialectRegistry(registry);
    module = mlir::parseSourceString<mlir::ModuleOp>(text, &ownContext);
    REQUIRE(module);
    for (mlir::Operation &top : *module->getBody())
      parsed.push_back(newUnit(&top));
  }

  /// An edit: the one symbol in `text` takes the place of its namesake, whose unit is destroyed.
  void replace(llvm::StringRef text) {
    mlir::Block block;
    const mlir::ParserConfig config(&ownContext, /*verifyAfterParse=*/false);
    REQUIRE(succeeded(mlir::parseSourceString(text, &block, config)));
    mlir::Operation *fresh = &block.front();
    mlir::Operation *old = symbol(mlir::SymbolTable::getSymbolName(fresh));
    fresh->moveBefore(old);
    *unitOf(old) = newUnit(fresh);
    old->erase();
    ++currentRevision;
    REQUIRE(succeeded(mlir::verify(*module)));
  }

  mlir::Operation *symbol(llvm::StringRef name) {
    mlir::Operation *found = module->lookupSymbol(name);
    REQUIRE(found);
    return found;
  }
  passes::ParsedUnit &unit(llvm::StringRef name) { return *unitOf(symbol(name)); }
  mlir::Operation *op(llvm::StringRef name) {
    mlir::Operation *found = nullptr;
    module->walk([&](mlir::Operation *each) { found = nameOf(each) == name ? each : found; });
    REQUIRE(found);
    return found;
  }
  /// Empty for null, and for an op that has no name.
  static std::string nameOf(mlir::Operation *named) {
    const auto location = named ? llvm::dyn_cast<mlir::NameLoc>(named->getLoc()) : nullptr;
    return location ? location.getName().str() : "";
  }

  mlir::MLIRContext &context() override { return ownContext; }
  mlir::Operation *root() override { return *module; }
  std::uint64_t revision() const override { return currentRevision; }
  passes::Caches &caches() override { return ownCaches; }

  std::vector<passes::ParsedUnit *> units() override {
    std::vector<passes::ParsedUnit *> all;
    for (passes::ParsedUnit &unit : parsed)
      all.push_back(&unit);
    return all;
  }
  passes::ParsedUnit *unitOf(mlir::Operation *inner) override {
    for (passes::ParsedUnit &each : parsed)
      if (each.ops.front()->isAncestor(inner))
        return &each;
    return nullptr;
  }
  passes::SymbolLookup lookup(mlir::Operation *from, mlir::SymbolRefAttr name) override {
    return {mlir::SymbolTable::lookupNearestSymbolFrom(from, name)};
  }
  /// Any superset of the uses will do.
  passes::Mentions mentions(mlir::Operation *) override { return {units()}; }
  std::optional<passes::StepFailure> guard(const passes::Step &step,
                                           llvm::function_ref<void()> work) override {
    ++steps[step.name];
    work();
    return std::nullopt;
  }

  /// How often each step has run.
  std::map<std::string, int> steps;

private:
  passes::ParsedUnit newUnit(mlir::Operation *top) { return {{top}, ++lastId, lastId}; }

  mlir::MLIRContext ownContext{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  passes::Caches ownCaches;
  std::list<passes::ParsedUnit> parsed;
  std::uint64_t currentRevision = 1;
  std::uint64_t lastId = 0;
};

} // namespace irlens::test
