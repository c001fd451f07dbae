#include "passes/nextaccess/Overlap.h"

#include "mlir/IR/BuiltinTypes.h"

namespace irlens::passes::access {

bool Overlap::isSteady(mlir::Value value) const { return !lapped || !body.isInLoop(value); }

bool Overlap::isTheBase(mlir::Value anchor, Index base) const {
  // A function can take the address of one global many times.
  mlir::Operation *op = anchor.getDefiningOp();
  return anchor == body.bases[base].value ||
         (body.bases[base].kind == Base::Kind::global && op && addressedSymbol(op));
}

bool Overlap::haveSameAnchor(const Place &first, const Place &second, Index base) const {
  return first.anchor && second.anchor &&
         ((isTheBase(first.anchor, base) && isTheBase(second.anchor, base)) ||
          (first.anchor == second.anchor && isSteady(first.anchor)));
}

bool Overlap::areDisjoint(const Touch &first, const Touch &second) const {
  // Most loads of a local have the very pointer of its store, and then no place is needed.
  const mlir::Value address = first.operand->get();
  if (address == second.operand->get() && !llvm::isa<mlir::MemRefType>(address.getType()))
    return false;
  const Place &one = places.of(*first.operand);
  const Place &other = places.of(*second.operand);
  return access::areDisjoint(one, other,
                             {haveSameAnchor(one, other, first.base),
                              [this](mlir::Value value) { return isSteady(value); }});
}

bool Overlap::covers(const Touch &outer, const Touch &inner) const {
  // Whatever the layout is, a store sets all that one of the same type to the same address did.
  if (const mlir::Type type = Places::storedType(*outer.operand);
      type && type == Places::storedType(*inner.operand) &&
      outer.operand->get() == inner.operand->get() && isSteady(outer.operand->get()))
    return true;
  const Place &around = places.of(*outer.operand);
  const Place &within = places.of(*inner.operand);
  const Base &base = body.bases[outer.base];
  if (around.isWhole && around.isExact && isTheBase(around.anchor, outer.base) &&
      (base.isAllocation() || base.kind == Base::Kind::global) &&
      llvm::isa<mlir::MemRefType>(around.anchor.getType()) &&
      llvm::cast<mlir::MemRefType>(around.anchor.getType()).getLayout().isIdentity())
    return true;
  return access::covers(around, within,
                        {haveSameAnchor(around, within, outer.base),
                         [this](mlir::Value value) { return isSteady(value); }});
}

} // namespace irlens::passes::access
