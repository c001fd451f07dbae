#pragma once

#include "passes/common/Program.h"
#include "passes/nextaccess/Place.h"

#include <unordered_map>

namespace irlens::passes::access {

/// The places of accesses. They depend on the data layout of the module, so an edit ends this.
class Places {
public:
  static Places &of(Program &program);
  /// The type that an `llvm.store` writes through `operand`; null for any other op.
  static mlir::Type storedType(mlir::OpOperand &operand);

  /// What the owner of `operand` touches through it. The reference lasts as long as this object.
  const Place &of(mlir::OpOperand &operand);

private:
  Program *program = nullptr;
  std::unordered_map<mlir::OpOperand *, Place> places;
};

} // namespace irlens::passes::access
