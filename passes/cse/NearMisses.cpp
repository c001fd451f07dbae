#include "passes/cse/NearMisses.h"

#include "passes/common/Functions.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <algorithm>

namespace irlens::passes {
namespace {

using mlir::Operation;
using Equivalence = mlir::OperationEquivalence;

/// These limits keep the search linear. Past them a near miss goes unreported, or unproven.
constexpr std::size_t maxLookalikes = 16;
constexpr std::size_t maxWrites = 64;

constexpr auto exactly = Equivalence::IgnoreLocations;

/// MLIR's hash leaves regions out, so all the loops over one range would collide.
llvm::hash_code hashBodies(Operation *op) {
  llvm::hash_code hash(0);
  for (mlir::Region &region : op->getRegions()) {
    const auto hashIfOutside = [&](mlir::Value value) {
      return value.getParentRegion() == &region ? llvm::hash_code(0) : hash_value(value);
    };
    for (Operation &nested : region.getOps())
      hash =
          llvm::hash_combine(hash, Equivalence::computeHash(&nested, hashIfOutside,
                                                            Equivalence::ignoreHashValue, exactly));
  }
  return hash;
}

bool haveEqualRegions(Operation *a, Operation *b) {
  return llvm::all_of_zip(a->getRegions(), b->getRegions(), [](mlir::Region &x, mlir::Region &y) {
    return Equivalence::isRegionEquivalentTo(&x, &y, exactly);
  });
}

/// Whether two ops differ in nothing but attributes. An op without operands, such as a constant, is
/// nothing but its inherent attributes, so there those must be equal too.
bool areAlike(Operation *a, Operation *b) {
  if (a->getName() != b->getName() || a->getResultTypes() != b->getResultTypes() ||
      a->getNumOperands() != b->getNumOperands() || !haveEqualRegions(a, b))
    return false;
  if (a->getNumOperands() == 0)
    return a->getName().compareOpProperties(a->getPropertiesStorage(), b->getPropertiesStorage());
  return a->hasTrait<mlir::OpTrait::IsCommutative>()
             ? std::is_permutation(a->operand_begin(), a->operand_end(), b->operand_begin())
             : a->getOperands() == b->getOperands();
}

/// Equal for ops that are alike.
llvm::hash_code hashLikeness(Operation *op) {
  const bool commutes = op->hasTrait<mlir::OpTrait::IsCommutative>();
  std::size_t hash = op->getNumOperands() == 0 ? op->hashProperties() : llvm::hash_code(0);
  for (mlir::OpOperand &operand : op->getOpOperands())
    hash += llvm::hash_combine(operand.get(), commutes ? 0 : operand.getOperandNumber());
  return llvm::hash_combine(op->getName(), mlir::TypeRange(op->getResultTypes()), hash,
                            hashBodies(op));
}

/// Stands for all the ops that CSE takes for equal to `op`, or else for all that are alike.
struct OpClass {
  Operation *op;
  unsigned hash = 0;
  bool isExact = true;
};

struct OpClassInfo {
  using Pointers = llvm::DenseMapInfo<Operation *>;
  static OpClass getEmptyKey() { return {Pointers::getEmptyKey()}; }
  static OpClass getTombstoneKey() { return {Pointers::getTombstoneKey()}; }
  static unsigned getHashValue(const OpClass &key) { return key.hash; }
  static bool isOp(const OpClass &key) {
    return key.op != Pointers::getEmptyKey() && key.op != Pointers::getTombstoneKey();
  }
  static bool isEqual(const OpClass &a, const OpClass &b) {
    return a.op == b.op ||
           (a.hash == b.hash && isOp(a) && isOp(b) &&
            (a.isExact ? Equivalence::isEquivalentTo(a.op, b.op, exactly) : areAlike(a.op, b.op)));
  }
};

struct Seen {
  Operation *op = nullptr;
  /// The innermost op around it that CSE does not look out of.
  Operation *boundary = nullptr;
};

/// Each dominates the next.
using Chain = llvm::SmallVector<Seen, 1>;

struct Twins {
  Chain dominating;
  Seen latest;
};

bool isFreshMemory(Operation *op) {
  return mlir::hasEffect<mlir::MemoryEffects::Allocate>(op) ||
         op->getName().stripDialect() == "alloca";
}

struct Write {
  Operation *op;
  /// The write, or the op around it that is in the block of the reads.
  Operation *inBlock;
};

/// An op that declares no effects counts as a write.
void collectWrites(Operation *root, std::vector<Write> &writes) {
  root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    const bool isRecursive = op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>();
    if (llvm::isa<mlir::MemoryEffectOpInterface>(op)
            ? mlir::hasEffect<mlir::MemoryEffects::Write>(op)
            : !isRecursive)
      writes.push_back({op, root});
    return isRecursive ? mlir::WalkResult::advance() : mlir::WalkResult::skip();
  });
}

bool hasSeveralBlocks(Operation *op) {
  return llvm::any_of(op->getRegions(), [](mlir::Region &region) {
    return !region.empty() && !region.hasOneBlock();
  });
}

/// Inherent attributes and properties first, then the discardable ones.
std::array<mlir::DictionaryAttr, 2> attributesOf(Operation *op) {
  const auto inherent =
      llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  return {inherent ? inherent : mlir::DictionaryAttr::get(op->getContext()),
          op->getRawDictionaryAttrs()};
}

struct Difference {
  mlir::NamedAttribute attribute;
  bool discardable;
};

std::optional<Difference> onlyDifference(const std::array<mlir::DictionaryAttr, 2> &ours,
                                         const std::array<mlir::DictionaryAttr, 2> &theirs) {
  llvm::SmallVector<Difference, 2> differences;
  for (const bool discardable : {false, true}) {
    for (const mlir::NamedAttribute attribute : ours[discardable])
      if (theirs[discardable].get(attribute.getName()) != attribute.getValue())
        differences.push_back({attribute, discardable});
    for (const mlir::NamedAttribute attribute : theirs[discardable])
      if (!ours[discardable].contains(attribute.getName()))
        differences.push_back({attribute, discardable});
  }
  return differences.size() == 1 ? std::optional(differences.front()) : std::nullopt;
}

/// Ops that pick different fields or elements are plainly different, and very common.
bool picksAnotherPart(const Difference &difference) {
  return !difference.discardable &&
         llvm::isa<mlir::DenseArrayAttr, mlir::AffineMapAttr>(difference.attribute.getValue());
}

/// Visits one function as CSE does: blocks in dominance order, and an op after its regions.
class NearMissFinder {
public:
  NearMissFinder(const MergedIr &ir, std::vector<CseCandidate> &candidates)
      : ir(ir), candidates(candidates) {}

  void visitRegions(Operation *owner, Operation *boundary) {
    for (mlir::Region &region : owner->getRegions())
      for (mlir::Block *block : inDominanceOrder(region))
        for (Operation &op : *block)
          visit(&op, boundary);
  }

private:
  /// Siblings keep their order in the text. CSE never looks at a block that cannot be reached.
  llvm::SmallVector<mlir::Block *, 1> inDominanceOrder(mlir::Region &region) const {
    if (region.empty())
      return {};
    if (region.hasOneBlock())
      return {&region.front()};
    llvm::DenseMap<mlir::Block *, llvm::SmallVector<mlir::Block *, 2>> children;
    for (mlir::Block &block : llvm::reverse(region))
      if (const auto *node = ir.dominance.getNode(&block); node && node->getIDom())
        children[node->getIDom()->getBlock()].push_back(&block);
    llvm::SmallVector<mlir::Block *, 1> order;
    llvm::SmallVector<mlir::Block *> pending = {&region.front()};
    while (!pending.empty()) {
      order.push_back(pending.pop_back_val());
      if (const auto found = children.find(order.back()); found != children.end())
        pending.append(found->second);
    }
    return order;
  }

  void visit(Operation *op, Operation *boundary) {
    if (ir.erased.contains(op))
      return;
    if (op->getNumRegions() != 0) {
      if (isFunctionLike(op))
        NearMissFinder(ir, candidates).visitRegions(op, op);
      else
        visitRegions(op, op->mightHaveTrait<mlir::OpTrait::IsIsolatedFromAbove>() ? op : boundary);
    }
    if (op->getNumResults() != 0 && !op->hasTrait<mlir::OpTrait::IsTerminator>() &&
        !isFreshMemory(op))
      compare({op, boundary});
  }

  void compare(Seen seen) {
    Operation *op = seen.op;
    const llvm::hash_code looseHash = hashLikeness(op);
    const llvm::hash_code exactHash =
        llvm::hash_combine(looseHash, op->getRawDictionaryAttrs(), op->hashProperties());
    Twins &equal = twins[{op, static_cast<unsigned>(exactHash)}];
    Chain &alike = lookalikes[{op, static_cast<unsigned>(looseHash), /*isExact=*/false}];
    keepDominating(equal.dominating, op);
    keepDominating(alike, op);

    std::optional<CseCandidate> miss = equal.dominating.empty()
                                           ? explainAlike(seen, alike)
                                           : explainEqual(seen, equal.dominating.back());
    if (!miss && equal.dominating.empty() && equal.latest.op)
      miss = explainUndominated(seen, equal.latest);
    if (miss)
      candidates.push_back(*miss);
    // Nothing is ever merged into a partial duplicate.
    if (miss && miss->kind == CseKind::partial)
      return;
    equal.dominating.push_back(seen);
    equal.latest = seen;
    alike.push_back(seen);
  }

  /// In dominance order, what does not dominate one op dominates no later one.
  void keepDominating(Chain &chain, Operation *op) const {
    while (!chain.empty() &&
           !ir.dominance.properlyDominates(chain.back().op, op, /*enclosingOpOk=*/false))
      chain.pop_back();
  }

  std::optional<CseCandidate> explainEqual(Seen seen, Seen twin) {
    Operation *op = seen.op;
    const auto blocked = [&](CseCause cause, Operation *blocker) {
      return CseCandidate{op, CseKind::blocked, cause, twin.op, blocker};
    };
    const bool isPure = mlir::isMemoryEffectFree(op);
    if (!isPure && !isRead(op))
      return blocked(CseCause::sideEffects, op);
    if (seen.boundary != twin.boundary)
      return blocked(seen.boundary->isRegistered() ? CseCause::isolatedRegion
                                                   : CseCause::unregisteredParent,
                     seen.boundary);
    if (hasSeveralBlocks(op))
      return blocked(CseCause::multiBlock, op);
    if (!isPure) {
      if (op->getBlock() != twin.op->getBlock())
        return blocked(CseCause::differentBlock, twin.op);
      if (const auto writes = writesBetween(twin.op, op); !writes.empty()) {
        CseCandidate miss = blocked(CseCause::interveningWrite, writes.front().op);
        for (const Write &write : writes.take_front(maxWrites))
          miss.writes.push_back(write.op);
        if (writes.size() > maxWrites)
          miss.writes.push_back(nullptr);
        return miss;
      }
    }
    // Only a graph region is left. In one, a use can keep a value, or change after its visit.
    if (ir.dominance.hasSSADominance(op->getBlock()))
      return blocked(CseCause::usedBeforeDef, nullptr);
    return CseCandidate{op, CseKind::partial, CseCause::usedBeforeDef, twin.op, firstUser(op)};
  }

  std::optional<CseCandidate> explainAlike(Seen seen, llvm::ArrayRef<Seen> alike) {
    Operation *op = seen.op;
    if (alike.empty())
      return std::nullopt;
    const bool isPure = mlir::isMemoryEffectFree(op);
    if ((!isPure && !isRead(op)) || hasSeveralBlocks(op))
      return std::nullopt;
    const auto ours = cachedAttributes(op);
    for (const Seen &other : llvm::reverse(alike.take_back(maxLookalikes))) {
      if (other.boundary != seen.boundary)
        break;
      if (!isPure &&
          (other.op->getBlock() != op->getBlock() || !writesBetween(other.op, op).empty()))
        break;
      const auto difference = onlyDifference(ours, cachedAttributes(other.op));
      if (difference && !picksAnotherPart(*difference))
        return CseCandidate{op,
                            CseKind::blocked,
                            CseCause::attributeDiffers,
                            other.op,
                            other.op,
                            difference->attribute.getName().getValue(),
                            difference->discardable};
    }
    return std::nullopt;
  }

  static std::optional<CseCandidate> explainUndominated(Seen seen, Seen twin) {
    if (seen.boundary != twin.boundary || (!mlir::isMemoryEffectFree(seen.op) && !isRead(seen.op)))
      return std::nullopt;
    return CseCandidate{seen.op, CseKind::blocked, CseCause::notDominated, twin.op, twin.op};
  }

  static Operation *firstUser(Operation *op) {
    const auto inBlock = [&](Operation *user) {
      return op->getBlock()->findAncestorOpInBlock(*user);
    };
    const auto users = op->getUsers();
    const auto first =
        std::min_element(users.begin(), users.end(), [&](Operation *a, Operation *b) {
          return inBlock(a) != inBlock(b) && inBlock(a)->isBeforeInBlock(inBlock(b));
        });
    return first == users.end() ? nullptr : *first;
  }

  std::array<mlir::DictionaryAttr, 2> cachedAttributes(Operation *op) {
    const auto [entry, isNew] = attributes.try_emplace(op);
    if (isNew)
      entry->second = attributesOf(op);
    return entry->second;
  }

  llvm::ArrayRef<Write> writesBetween(Operation *from, Operation *to) {
    const auto [entry, isNew] = writesByBlock.try_emplace(from->getBlock());
    if (isNew)
      for (Operation &op : *from->getBlock())
        collectWrites(&op, entry->second);
    const llvm::ArrayRef<Write> all = entry->second;
    const auto firstAfter = [&](Operation *op) {
      return llvm::partition_point(
          all, [&](const Write &write) { return write.inBlock->isBeforeInBlock(op); });
    };
    return {firstAfter(from), firstAfter(to)};
  }

  const MergedIr &ir;
  std::vector<CseCandidate> &candidates;
  llvm::DenseMap<OpClass, Twins, OpClassInfo> twins;
  llvm::DenseMap<OpClass, Chain, OpClassInfo> lookalikes;
  llvm::DenseMap<Operation *, std::array<mlir::DictionaryAttr, 2>> attributes;
  llvm::DenseMap<mlir::Block *, std::vector<Write>> writesByBlock;
};

} // namespace

bool isRead(Operation *op) { return mlir::hasSingleEffect<mlir::MemoryEffects::Read>(op); }

void findNearMisses(const MergedIr &ir, std::vector<CseCandidate> &candidates) {
  NearMissFinder(ir, candidates).visitRegions(ir.root, ir.root);
}

} // namespace irlens::passes
