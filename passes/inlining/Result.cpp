#include "passes/inlining/Result.h"

#include "llvm/ADT/SetVector.h"

#include "mlir/Interfaces/CallInterfaces.h"

namespace irlens::passes::inlining {

mlir::Region &bodyOf(const Function &function) {
  return *llvm::cast<mlir::CallableOpInterface>(function.op).getCallableRegion();
}

std::vector<const Node *> Function::growth() const {
  constexpr std::size_t longest = 32;
  llvm::SetVector<const Node *> chain;
  const Function *link = this;
  while (link != nullptr && chain.size() < longest && chain.insert(link->node))
    link = link->heaviest;
  return {chain.begin(), chain.end()};
}

void Result::dropBodies() {
  shells.clear();
  sites.reset();
  for (Function &function : functions)
    function.op = nullptr;
}

} // namespace irlens::passes::inlining
