#include "server/ir/foreign/Traits.h"

#include "server/ir/ModuleTree.h"
#include "server/ir/foreign/KnownAccesses.h"
#include "server/ir/foreign/Records.h"

#include "mlir/IR/BuiltinTypes.h"

#include "llvm/ADT/StringMap.h"

#include <map>

namespace irlens::ir {
namespace {

using mlir::Operation;
using Effect = OpTraits::Effect;

bool hasFunctionType(Operation *op) {
  const auto type = op->getAttrOfType<mlir::TypeAttr>("function_type");
  return type && llvm::isa<mlir::FunctionType>(type.getValue());
}

bool holdsSymbols(Operation *op) {
  return op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock() && op->getNumResults() == 0 &&
         op->getRegion(0).getNumArguments() == 0 && !hasFunctionType(op) &&
         llvm::any_of(llvm::make_pointer_range(op->getRegion(0).getOps()), symbolName);
}

bool usesValuesBeforeTheirDefinition(mlir::Region &region) {
  return region.hasOneBlock() && llvm::any_of(region.front(), [&](Operation &op) {
           return llvm::any_of(op.getUsers(), [&](Operation *user) {
             Operation *inBlock = region.front().findAncestorOpInBlock(*user);
             return inBlock != nullptr && !op.isBeforeInBlock(inBlock);
           });
         });
}

OpTraits traitsByForm(Operation *op, llvm::StringRef name) {
  const llvm::StringRef verb = name.rsplit('.').second;
  OpTraits traits;
  traits.isSymbol = symbolName(op) && op->getNumResults() == 0;
  traits.isFunction = traits.isSymbol && op->getNumRegions() == 1 && hasFunctionType(op);
  traits.isSymbolTable = holdsSymbols(op);
  traits.isIsolated = traits.isSymbol && op->getNumRegions() != 0 &&
                      op->getParentOp()->mightHaveTrait<mlir::OpTrait::SymbolTable>();
  traits.hasGraphRegions = llvm::any_of(op->getRegions(), usesValuesBeforeTheirDefinition);
  const std::optional<mlir::NamedAttribute> callee = calleeAttribute(op);
  traits.isCall =
      !traits.isSymbol && ((callee && callee->getName() == "callee") ||
                           (llvm::is_contained({"call", "call_indirect", "invoke"}, verb) &&
                            (callee || op->getNumOperands() != 0)));
  const bool passesOn =
      verb.ends_with("return") || verb.ends_with("yield") ||
      llvm::is_contained({"condition", "end", "output", "result", "terminator"}, verb);
  traits.isTerminator =
      op->getNumSuccessors() != 0 || (op == &op->getBlock()->back() && op->getNumResults() == 0 &&
                                      !traits.isSymbol && (passesOn || verb == "unreachable"));
  traits.returns = traits.isTerminator && passesOn && hasFunctionType(op->getParentOp());
  if (traits.isTerminator && passesOn)
    traits.effects.emplace();
  return traits;
}

std::optional<std::vector<Effect>> effectsFrom(const Probe &probe, Operation *op) {
  using Kind = Effect::Kind;
  switch (probe.effects) {
  case Probe::Effects::none:
    return std::vector<Effect>();
  case Probe::Effects::reads:
    return {{{Kind::read}}};
  case Probe::Effects::allocates: {
    // CSE also leaves alone the equal ops that have a region of several blocks.
    std::vector<Effect> effects{{Kind::read}};
    if (op->getNumRegions() == 0 && op->getNumResults() == 1)
      effects.push_back({Kind::allocate, Effect::Target::result});
    return effects;
  }
  case Probe::Effects::doesNotWrite:
  case Probe::Effects::mayWrite:
    // To declare effects is to say that they cover the regions.
    if (op->getNumRegions() != 0)
      break;
    return {{{Kind::read}, {probe.effects == Probe::Effects::mayWrite ? Kind::write : Kind::free}}};
  case Probe::Effects::unknown:
    break;
  }
  return std::nullopt;
}

bool canSwap(Operation *op) {
  return op->getNumOperands() == 2 && op->getOperand(0).getType() == op->getOperand(1).getType();
}

/// Equal for ops that a compiler cannot tell apart but by their operands.
std::vector<const void *> kindOf(Operation *op) {
  std::vector<const void *> kind{
      op->getName().getAsOpaquePointer(), op->getPropertiesAsAttribute().getAsOpaquePointer(),
      op->getRawDictionaryAttrs().getAsOpaquePointer(), op->getNumRegions() == 0 ? nullptr : op};
  for (const mlir::Type type : op->getOperandTypes())
    kind.push_back(type.getAsOpaquePointer());
  kind.push_back(nullptr);
  for (const mlir::Type type : op->getResultTypes())
    kind.push_back(type.getAsOpaquePointer());
  return kind;
}

} // namespace

std::vector<OpTraits> learnTraits(const compiler::Listing &listing, llvm::ArrayRef<Operation *> ops,
                                  llvm::ArrayRef<std::size_t> wanted, RunPass cse) {
  std::vector<OpTraits> all;
  std::vector<Probe> probes;
  std::map<std::vector<const void *>, std::size_t> ofKind;
  llvm::StringMap<std::size_t> ofRegion;
  std::vector<std::optional<std::size_t>> probeOf;
  for (const std::size_t index : wanted) {
    Operation *op = ops[index];
    const std::string_view name = listing.ops[index].name;
    const OpTraits &traits = all.emplace_back(traitsByForm(op, name));
    probeOf.emplace_back();
    const bool mayEndBlock = op == &op->getBlock()->back() && op->getNumResults() == 0;
    if (!cse || traits.isSymbol || traits.isSymbolTable)
      continue;
    if (index + 1 < ops.size() && ops[index + 1]->getParentOp() == op &&
        ofRegion.try_emplace(name, probes.size()).second)
      probes.push_back({.op = index, .isOfRegion = true});
    if (mayEndBlock || traits.isTerminator)
      continue;
    const auto [entry, isNew] = ofKind.try_emplace(kindOf(op), probes.size());
    if (isNew)
      probes.push_back({index, op->getNumResults(), canSwap(op)});
    probeOf.back() = entry->second;
  }
  if (!cse)
    return all;

  runProbes(listing, probes, cse);
  for (const auto [index, traits, number] : llvm::zip(wanted, all, probeOf)) {
    if (const auto region = ofRegion.find(listing.ops[index].name); region != ofRegion.end())
      traits.isIsolated = probes[region->second].isIsolated;
    if (!number)
      continue;
    const Probe &probe = probes[*number];
    traits.isCommutative = probe.isCommutative;
    // A call's effects are those of its callee.
    if (!traits.isCall || probe.effects != Probe::Effects::mayWrite)
      traits.effects = effectsFrom(probe, ops[index]);
  }
  for (const auto [index, traits] : llvm::zip(wanted, all)) {
    addFromRecord(ops[index], listing.ops[index].name, traits);
    addKnownAccess(ops[index], listing.ops[index].name, traits);
  }
  return all;
}

} // namespace irlens::ir
