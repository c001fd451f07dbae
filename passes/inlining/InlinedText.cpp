#include "passes/inlining/InlinedText.h"

#include "passes/compat/Clone.h"
#include "passes/inlining/WorkingCopies.h"

#include "mlir/IR/AsmState.h"

namespace irlens::passes::inlining {

InlinedText printInlined(const Result &result, Node &node) {
  // Only an op with no parent is printed with aliases.
  const mlir::OwningOpRef<mlir::Operation *> copy =
      compat::clone(result.functionOf.lookup(&node)->op);
  constexpr std::int64_t longestResource = 1024;
  mlir::OpPrintingFlags flags;
  flags.assumeVerified().elideLargeResourceString(longestResource);
  mlir::AsmState::LocationMap positions;
  mlir::AsmState state(*copy, flags, &positions);
  InlinedText inlined;
  llvm::raw_string_ostream stream(inlined.text);
  copy.get()->print(stream, state);

  copy.get()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    const auto position = positions.find(op);
    if (position == positions.end())
      return;
    InlinedText::Op &listed = inlined.ops.emplace_back(InlinedText::Op{position->second.first - 1});
    if (const Site *site = siteOf(result, op)) {
      listed.written = site->written;
      listed.calls = callsBehind(*site);
    }
  });
  return inlined;
}

} // namespace irlens::passes::inlining
