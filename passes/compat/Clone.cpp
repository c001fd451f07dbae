#include "passes/compat/Clone.h"

#include "passes/compat/Version.h"

namespace irlens::compat {

using mlir::Operation;

constexpr bool losesProperties = mlirVersion < 21;

static void restoreProperties(Operation *original, Operation *copy) {
  if (!original->isRegistered())
    (void)copy->setPropertiesFromAttribute(original->getPropertiesAsAttribute(), nullptr);
}

Operation *clone(Operation *op, mlir::IRMapping &mapping) {
  Operation *copy = op->clone(mapping);
  if (losesProperties)
    op->walk([&](Operation *inner) { restoreProperties(inner, mapping.lookup(inner)); });
  return copy;
}

Operation *clone(Operation *op) {
  mlir::IRMapping mapping;
  return clone(op, mapping);
}

Operation *cloneWithoutRegions(Operation *op, mlir::IRMapping &mapping) {
  Operation *copy = op->cloneWithoutRegions(mapping);
  if (losesProperties)
    restoreProperties(op, copy);
  return copy;
}

} // namespace irlens::compat
