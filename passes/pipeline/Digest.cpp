#include "passes/pipeline/Digest.h"

#include "passes/common/Attributes.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Threading.h"

namespace irlens::passes::pipeline {

llvm::hash_code shallowHash(mlir::Operation *op) {
  return llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(), op->hashProperties(),
                            mlir::TypeRange(op->getResultTypes()));
}

static llvm::hash_code digestAsOne(mlir::Operation *root) {
  llvm::hash_code hash = 0;
  const auto mix = [&](const auto &...parts) { hash = llvm::hash_combine(hash, parts...); };
  // Values and blocks are numbered as they are first met.
  llvm::DenseMap<const void *, unsigned> numbers;
  const auto mixName = [&](const void *thing) {
    mix(numbers.try_emplace(thing, numbers.size()).first->second);
  };
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    mix(shallowHash(op), op->getNumOperands());
    if (op != root)
      mixName(op->getBlock());
    for (const mlir::Value value : op->getOperands())
      mixName(value.getAsOpaquePointer());
    for (const mlir::Value value : op->getResults())
      mixName(value.getAsOpaquePointer());
    for (const mlir::Block *successor : op->getSuccessors())
      mixName(successor);
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region) {
        mixName(&block);
        mix(region.getRegionNumber(), mlir::TypeRange(block.getArguments()));
        for (const mlir::Value argument : block.getArguments())
          mixName(argument.getAsOpaquePointer());
      }
  });
  return hash;
}

llvm::hash_code digest(mlir::Operation *root) {
  auto module = llvm::dyn_cast<mlir::ModuleOp>(root);
  if (!module || llvm::any_of(module, [](mlir::Operation &op) { return op.getNumResults() > 0; }))
    return digestAsOne(root);
  // Its ops share no value, so each has numbers of its own.
  const auto ops = llvm::to_vector(llvm::make_pointer_range(module));
  std::vector<llvm::hash_code> hashes(ops.size());
  mlir::parallelFor(root->getContext(), 0, ops.size(),
                    [&](std::size_t index) { hashes[index] = digest(ops[index]); });
  return llvm::hash_combine(shallowHash(root),
                            llvm::hash_combine_range(hashes.begin(), hashes.end()));
}

void forEachAttribute(mlir::Operation *root, llvm::function_ref<void(mlir::Attribute)> visit) {
  root->walk([&](mlir::Operation *op) {
    for (const mlir::NamedAttribute &attribute : allAttributesOf(op)) {
      if (const auto array = llvm::dyn_cast<mlir::ArrayAttr>(attribute.getValue()))
        llvm::for_each(array, visit);
      else
        visit(attribute.getValue());
    }
  });
}

} // namespace irlens::passes::pipeline
