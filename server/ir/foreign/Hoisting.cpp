#include "server/ir/foreign/Hoisting.h"

#include "passes/invariants/Invariants.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

#include <map>
#include <set>

namespace irlens::ir {
namespace {

using compiler::ListedOp;
using compiler::Listing;
using mlir::Operation;

/// Each region of each kind of op is probed once.
void markLoops(const Listing &listing, llvm::ArrayRef<Operation *> ops,
               llvm::ArrayRef<std::size_t> foreign, llvm::MutableArrayRef<OpTraits> traits,
               RunPass hoist) {
  constexpr unsigned mostRegions = 32;
  llvm::DenseMap<std::size_t, OpTraits *> hosts;
  for (const auto [index, learnt] : llvm::zip(foreign, traits))
    if (ops[index]->getNumRegions() != 0 && ops[index]->getNumRegions() <= mostRegions &&
        !learnt.isSymbol && !learnt.isSymbolTable)
      hosts[index] = &learnt;

  std::map<std::pair<std::string_view, unsigned>, std::size_t> probeOf;
  std::vector<std::size_t> firstOps;
  for (const auto [index, op, listed] : llvm::enumerate(ops, listing.ops))
    if (listed.parent && hosts.contains(*listed.parent) &&
        probeOf
            .try_emplace(
                {listing.ops[*listed.parent].name, op->getParentRegion()->getRegionNumber()},
                firstOps.size())
            .second)
      firstOps.push_back(index);

  const std::vector<std::optional<bool>> answers = areInLoops(listing, firstOps, hoist);
  for (const auto &[index, learnt] : hosts) {
    const bool isLikely = learnt->loopRegions != 0 || passes::isLoopByName(ops[index]);
    learnt->loopRegions = 0;
    for (unsigned region = 0; region < ops[index]->getNumRegions(); ++region)
      if (const auto probe = probeOf.find({listing.ops[index].name, region});
          probe != probeOf.end() && answers[probe->second].value_or(isLikely))
        learnt->loopRegions |= 1U << region;
  }
}

/// An op is known by its name and its place in the compiler's input.
std::vector<unsigned> loopsLeft(const Listing &before, const Listing &after) {
  using Identity = std::pair<std::string_view, std::vector<compiler::PrintedLocation>>;
  const auto identityOf = [](const ListedOp &op) { return Identity(op.name, op.places); };
  std::set<std::pair<Identity, Identity>> children;
  for (const ListedOp &op : after.ops)
    if (op.parent)
      children.emplace(identityOf(op), identityOf(after.ops[*op.parent]));

  std::vector<unsigned> counts;
  for (const ListedOp &op : before.ops) {
    unsigned count = 0;
    std::optional<std::size_t> host = op.parent;
    for (; host && !children.contains({identityOf(op), identityOf(before.ops[*host])}); ++count)
      host = before.ops[*host].parent;
    counts.push_back(host ? count : 0);
  }
  return counts;
}

/// Goes by kind, since CSE would tell apart two equal ops that have different traits.
void markSpeculatable(llvm::ArrayRef<Operation *> ops, llvm::ArrayRef<std::size_t> foreign,
                      llvm::ArrayRef<unsigned> left, llvm::MutableArrayRef<OpTraits> traits) {
  const auto kindOf = [&](std::size_t index) {
    return std::pair(ops[index]->getName(), ops[index]->getPropertiesAsAttribute());
  };
  llvm::DenseSet<std::pair<mlir::OperationName, mlir::Attribute>> kinds;
  for (const std::size_t index : foreign)
    if (left[index] != 0)
      kinds.insert(kindOf(index));
  for (const auto [index, learnt] : llvm::zip(foreign, traits))
    learnt.isSpeculatable = kinds.contains(kindOf(index));
}

} // namespace

Hoisting learnHoisting(std::string_view text, const Listing &listing,
                       llvm::ArrayRef<Operation *> ops, llvm::ArrayRef<std::size_t> foreign,
                       llvm::MutableArrayRef<OpTraits> traits, RunPass hoist) {
  markLoops(listing, ops, foreign, traits, hoist);
  if (llvm::none_of(traits, std::mem_fn(&OpTraits::loopRegions)) &&
      llvm::none_of(ops, llvm::IsaPred<mlir::LoopLikeOpInterface>))
    return {};
  compiler::Output moved = hoist(text);
  if (!moved.succeeded())
    return {.failed = std::move(moved)};
  Hoisting hoisting{loopsLeft(listing, Listing(moved.ir))};
  markSpeculatable(ops, foreign, hoisting.loopsLeft, traits);
  return hoisting;
}

} // namespace irlens::ir
