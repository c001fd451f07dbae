/// An LLVM struct that holds addresses, such as a lowered memref, is an object that never changes,
/// with a cell for each of them.
#include "passes/misuse/Run.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace irlens::passes::misuse {

/// Only a member at the first level has a cell of its own.
static Extent memberAt(llvm::ArrayRef<std::int64_t> position, mlir::Type type) {
  if (position.empty())
    return {0, INT64_MAX};
  return {position.front(), position.front() + 1, position.size() == 1 ? type : mlir::Type()};
}

void Run::insertMember(mlir::Operation *op, Memory &memory) {
  auto insert = llvm::cast<mlir::LLVM::InsertValueOp>(op);
  const Datum before = datumOf(insert.getContainer());
  const Datum member = datumOf(insert.getValue());
  const Extent extent = memberAt(insert.getPosition(), insert.getValue().getType());
  auto cells = memory[before.object].cells;
  const auto isReplaced = [&](const Cell &cell) { return cell.extent.overlaps(extent); };
  if (!member.isAddress() && llvm::none_of(cells, isReplaced))
    return bind(insert.getResult(), before);
  const Datum after = allocate(insert.getResult(), /*isHeap=*/false, /*isWritten=*/true, memory);
  for (const Cell &cell : cells)
    memory.write(after.object, cell.extent, cell.datum, epochs);
  memory.write(after.object, extent, member.isAddress() ? member : Datum(), epochs);
  outcome.steps += cells.size();
  bind(insert.getResult(), after);
}

void Run::extractMember(mlir::Operation *op, Memory &memory) {
  auto extract = llvm::cast<mlir::LLVM::ExtractValueOp>(op);
  const Datum whole = datumOf(extract.getContainer());
  const std::optional<Datum> member =
      whole.isAddress() && mayHoldAddress(extract.getType())
          ? memory.read(whole.object, memberAt(extract.getPosition(), extract.getType()))
          : std::nullopt;
  bind(extract.getResult(), member.value_or(Datum()));
}

} // namespace irlens::passes::misuse
