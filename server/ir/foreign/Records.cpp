#include "server/ir/foreign/Records.h"

#include "server/td/Catalog.h"

#include "mlir/IR/BuiltinAttributes.h"

#include "llvm/ADT/StringSwitch.h"

namespace irlens::ir {
namespace {

using Effect = OpTraits::Effect;
using Effects = std::vector<Effect>;

/// How many values each part has.
std::optional<std::vector<unsigned>> sizesOf(llvm::ArrayRef<td::OpPart> parts, unsigned count,
                                             mlir::Attribute segments) {
  if (const auto given = llvm::dyn_cast_if_present<mlir::DenseI32ArrayAttr>(segments))
    return given.asArrayRef().size() == parts.size()
               ? std::optional(
                     std::vector<unsigned>(given.asArrayRef().begin(), given.asArrayRef().end()))
               : std::nullopt;
  const auto varies = [](const td::OpPart &part) { return part.isOptional || part.isVariadic; };
  const std::size_t varying = llvm::count_if(parts, varies);
  const std::size_t fixed = parts.size() - varying;
  if (count < fixed || (varying != 1 && count != fixed))
    return std::nullopt;
  std::vector<unsigned> sizes;
  for (const td::OpPart &part : parts)
    sizes.push_back(varies(part) ? count - fixed : 1);
  return sizes;
}

Effect effectOf(const td::DeclaredEffect &effect, Effect::Target target = {}, unsigned number = 0) {
  using Kind = Effect::Kind;
  using Resource = Effect::Resource;
  return {llvm::StringSwitch<Kind>(effect.kind)
              .Case("Read", Kind::read)
              .Case("Allocate", Kind::allocate)
              .Case("Free", Kind::free)
              .Default(Kind::write),
          target, number,
          // A resource of the dialect's own, such as Triton's global memory, may be any memory.
          llvm::StringSwitch<Resource>(effect.resource)
              .EndsWith("AutomaticAllocationScopeResource", Resource::stack)
              .EndsWith("DebuggingResource", Resource::other)
              .Default(Resource::memory)};
}

std::optional<Effects> effectsIn(const td::OpRecord &record, mlir::Operation *op) {
  if (!record.effects)
    return std::nullopt;
  Effects effects;
  for (const td::DeclaredEffect &effect : *record.effects)
    effects.push_back(effectOf(effect));
  for (const td::OpPart &attribute : record.attributes)
    for (const td::DeclaredEffect &effect : attribute.effects)
      effects.push_back(effectOf(effect));
  const auto addParts = [&](llvm::ArrayRef<td::OpPart> parts, Effect::Target target, unsigned count,
                            const char *segments) {
    if (llvm::all_of(parts, [](const td::OpPart &part) { return part.effects.empty(); }))
      return true;
    const auto sizes = sizesOf(parts, count, op->getAttr(segments));
    unsigned number = 0;
    for (std::size_t part = 0; sizes && part < parts.size(); ++part)
      for (unsigned left = (*sizes)[part]; left > 0; --left, ++number)
        for (const td::DeclaredEffect &effect : parts[part].effects)
          effects.push_back(effectOf(effect, target, number));
    return sizes.has_value();
  };
  if (!addParts(record.operands, Effect::Target::operand, op->getNumOperands(),
                "operandSegmentSizes") ||
      !addParts(record.results, Effect::Target::result, op->getNumResults(), "resultSegmentSizes"))
    return std::nullopt;
  return effects;
}

/// All that CSE can tell: whether there are none, whether the op must stay, and whether it is
/// merged.
std::array<bool, 3> asCseSees(const Effects &effects) {
  const auto isRead = [](const Effect &effect) { return effect.kind == Effect::Kind::read; };
  const auto mayGo = [&](const Effect &effect) {
    return isRead(effect) ||
           (effect.kind == Effect::Kind::allocate && effect.target == Effect::Target::result);
  };
  return {effects.empty(), llvm::all_of(effects, mayGo), llvm::all_of(effects, isRead)};
}

} // namespace

void addFromRecord(mlir::Operation *op, llvm::StringRef name, OpTraits &traits) {
  const std::shared_ptr<const td::OpRecord> record = td::findOp(name);
  if (!record)
    return;
  const auto has = [&](const char *trait) { return llvm::is_contained(record->traits, trait); };
  const auto implements = [&](const char *interface) {
    return llvm::is_contained(record->interfaces, interface);
  };
  traits.isTerminator = has("IsTerminator");
  traits.isIsolated = traits.isIsolated || has("IsIsolatedFromAbove");
  traits.isSymbolTable = has("SymbolTable") && op->getNumRegions() == 1;
  traits.isCall = implements("CallOpInterface") && !traits.isSymbol &&
                  (calleeAttribute(op) || op->getNumOperands() != 0);
  traits.loopRegions = implements("LoopLikeOpInterface") && op->getNumRegions() == 1 ? 1 : 0;
  std::optional<Effects> effects = effectsIn(*record, op);
  if (has("HasRecursiveMemoryEffects") && (effects || !implements("MemoryEffectOpInterface"))) {
    traits.hasEffectsOfRegions = true;
    traits.effects = implements("MemoryEffectOpInterface") ? std::move(effects) : std::nullopt;
  } else if (effects && (!traits.effects || (op->getNumResults() == 0 && asCseSees(*effects)[1]) ||
                         asCseSees(*effects) == asCseSees(*traits.effects))) {
    traits.effects = std::move(effects);
  }
}

} // namespace irlens::ir
