#include "passes/inlining/Listing.h"

#include "passes/inlining/Workspace.h"

#include "mlir/IR/AsmState.h"

namespace irlens::passes::inlining {

Listing list(const Result &result, Node &node) {
  // Only an op with no parent is printed with aliases.
  const mlir::OwningOpRef<mlir::Operation *> copy = result.functionOf.lookup(&node)->op->clone();
  constexpr std::int64_t longestResource = 1024;
  mlir::OpPrintingFlags flags;
  flags.assumeVerified().elideLargeResourceString(longestResource);
  mlir::AsmState::LocationMap positions;
  mlir::AsmState state(*copy, flags, &positions);
  Listing listing;
  llvm::raw_string_ostream stream(listing.text);
  copy.get()->print(stream, state);

  copy.get()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    const auto position = positions.find(op);
    if (position == positions.end())
      return;
    Listing::Op &listed = listing.ops.emplace_back(Listing::Op{position->second.first - 1});
    if (const Site *site = siteOf(result, op)) {
      listed.written = site->written;
      listed.calls = callsBehind(*site);
    }
  });
  return listing;
}

} // namespace irlens::passes::inlining
