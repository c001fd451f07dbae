#include "server/features/memory/Sizes.h"

#include "passes/common/Effects.h"
#include "passes/memory/Size.h"
#include "server/features/Reporting.h"
#include "server/features/Wording.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SetVector.h"

namespace irlens {
namespace {

bool onlyFrees(mlir::Operation *op) {
  return llvm::any_of(passes::effectsOf(op).operands,
                      [](const auto &entry) { return entry.second.frees && !entry.second.reads; });
}

/// The last op in the text that is given the value or a view of it, other than to free it.
mlir::Operation *lastUserOf(Snapshot &snapshot, mlir::Value value) {
  mlir::Operation *last = nullptr;
  llvm::SetVector<mlir::Value> names;
  names.insert(value);
  for (std::size_t done = 0; done < names.size(); ++done)
    for (mlir::OpOperand &use : names[done].getUses()) {
      mlir::Operation *user = use.getOwner();
      for (const mlir::OpResult result : user->getOpResults())
        if (llvm::isa<mlir::BaseMemRefType>(result.getType()) &&
            passes::viewedOperand(result) == &use)
          names.insert(result);
      if (!onlyFrees(user) && (!last || snapshot.span(user).begin > snapshot.span(last).begin))
        last = user;
    }
  return last;
}

} // namespace

std::string sizeInWords(Snapshot &snapshot, const passes::memory::Size &size) {
  if (!size.unit)
    return "an unknown size";
  std::string words;
  for (const auto &[value, dimension] : size.factors)
    words += (value ? nameOf(snapshot, value) : "dim " + std::to_string(dimension)) + " × ";
  return words + byteCount(*size.unit);
}

std::string describeSizeAndLastUse(Snapshot &snapshot, mlir::Value value) {
  if (!passes::memory::isTensor(value.getType()) &&
      !llvm::isa<mlir::BaseMemRefType>(value.getType()))
    return {};
  mlir::Operation *op =
      value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp();
  const passes::memory::Size size = passes::memory::sizeOf(snapshot.program(op), value);
  std::string sentence = snapshot.name(value) + " has " + sizeInWords(snapshot, size);
  if (size.bytes() >= 1024U)
    sentence += " (" + counted(*size.bytes(), "byte") + ")";
  mlir::Operation *last = lastUserOf(snapshot, value);
  if (!last)
    return sentence + ", and is never used.";
  return sentence + ". Its last use is " + kindOf(last) + " on " + lineOf(snapshot, last) + ".";
}

} // namespace irlens
