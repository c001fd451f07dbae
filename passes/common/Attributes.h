#pragma once

#include "mlir/IR/Operation.h"

namespace irlens::passes {

/// Discardable and inherent alike. `getAttrDictionary` would intern a dictionary for each op, which
/// the context never frees.
inline mlir::NamedAttrList allAttributesOf(mlir::Operation *op) {
  mlir::NamedAttrList attributes(op->getRawDictionaryAttrs());
  if (op->getPropertiesStorageSize() != 0)
    op->getName().populateInherentAttrs(op, attributes);
  return attributes;
}

} // namespace irlens::passes
