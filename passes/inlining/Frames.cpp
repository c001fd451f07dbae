#include "passes/inlining/Frames.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace irlens::passes::inlining {

/// Locations share their parts, so a short text can stand for a huge tree.
constexpr std::size_t maxFrames = 64;
constexpr std::size_t maxChains = 8;

/// The function around the debug scope that the LLVM importer fuses with a position.
static std::string functionOfScope(mlir::Attribute scope) {
  while (scope) {
    if (auto function = llvm::dyn_cast<mlir::LLVM::DISubprogramAttr>(scope))
      return function.getName() ? function.getName().str() : "";
    if (auto block = llvm::dyn_cast<mlir::LLVM::DILexicalBlockAttr>(scope))
      scope = block.getScope();
    else if (auto file = llvm::dyn_cast<mlir::LLVM::DILexicalBlockFileAttr>(scope))
      scope = file.getScope();
    else
      break;
  }
  return {};
}

namespace {
/// What the locations around a place say of its function.
struct Around {
  /// From debug information, which outranks any name.
  std::string scope;
  std::string name;
  bool areNamesVariables = false;
};
} // namespace

static void addFrames(mlir::Location location, Around around, std::vector<InlineFrame> &chain) {
  if (chain.size() >= maxFrames)
    return;
  if (auto call = llvm::dyn_cast<mlir::CallSiteLoc>(location)) {
    addFrames(call.getCaller(), {.areNamesVariables = around.areNamesVariables}, chain);
    addFrames(call.getCallee(), std::move(around), chain);
  } else if (auto named = llvm::dyn_cast<mlir::NameLoc>(location)) {
    // JAX wraps a name for the op around frames that are named after their functions.
    const bool isOfFrame =
        !around.areNamesVariables && !llvm::isa<mlir::CallSiteLoc>(named.getChildLoc());
    around.name = isOfFrame ? named.getName().str() : "";
    addFrames(named.getChildLoc(), std::move(around), chain);
  } else if (auto fused = llvm::dyn_cast<mlir::FusedLoc>(location);
             fused && !fused.getLocations().empty()) {
    if (std::string scope = functionOfScope(fused.getMetadata()); !scope.empty())
      around.scope = std::move(scope);
    addFrames(fused.getLocations().front(), std::move(around), chain);
  } else {
    InlineFrame &frame =
        chain.emplace_back(InlineFrame{around.scope.empty() ? around.name : around.scope});
    if (auto place = llvm::dyn_cast<mlir::FileLineColRange>(location)) {
      frame.file = place.getFilename().str();
      frame.line = place.getStartLine();
      frame.column = place.getStartColumn();
    }
  }
}

bool namesVariables(llvm::StringRef op) { return op == "tt.func"; }

std::vector<std::vector<InlineFrame>> decodeLocation(mlir::Location location,
                                                     bool areNamesVariables) {
  llvm::ArrayRef<mlir::Location> parts = location;
  if (auto fused = llvm::dyn_cast<mlir::FusedLoc>(location);
      fused && fused.getLocations().size() > 1)
    parts = fused.getLocations().take_front(maxChains);
  std::vector<std::vector<InlineFrame>> chains;
  for (const mlir::Location part : parts)
    addFrames(part, {.areNamesVariables = areNamesVariables}, chains.emplace_back());
  if (chains.size() == 1 && chains.front().size() == 1)
    chains.clear();
  return chains;
}

std::vector<std::vector<InlineFrame>> decodeLocationOf(mlir::Operation *op) {
  bool areNamesVariables = false;
  // Once its functions are LLVM's, only the module shows that it is Triton's.
  for (mlir::Operation *around = op; around && !areNamesVariables; around = around->getParentOp())
    areNamesVariables = namesVariables(around->getName().getStringRef()) ||
                        around->getDiscardableAttr("ttg.num-warps");
  return decodeLocation(op->getLoc(), areNamesVariables);
}

static bool isAt(mlir::Location location, const InlineFrame &frame) {
  std::vector<InlineFrame> chain;
  addFrames(location, {}, chain);
  return chain.front().file == frame.file && chain.front().line == frame.line &&
         chain.front().column == frame.column;
}

static std::string functionAt(Program &program, const InlineFrame &frame) {
  for (const ParsedUnit *unit : program.units()) {
    for (mlir::Operation *top : unit->ops) {
      auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(top);
      auto start = llvm::dyn_cast<mlir::FileLineColRange>(top->getLoc());
      if (function && start && start.getFilename() == frame.file &&
          start.getStartLine() <= frame.line &&
          top->walk([&](mlir::Operation *op) {
               return isAt(op->getLoc(), frame) ? mlir::WalkResult::interrupt()
                                                : mlir::WalkResult::advance();
             })
              .wasInterrupted())
        return function.getName().str();
    }
  }
  return {};
}

void nameFrames(Program &program, mlir::Operation *op,
                std::vector<std::vector<InlineFrame>> &chains) {
  auto around = op->getParentOfType<mlir::FunctionOpInterface>();
  for (std::vector<InlineFrame> &chain : chains) {
    if (chain.size() > 1 && chain.front().function.empty() && around)
      chain.front().function = around.getName().str();
    for (InlineFrame &frame : llvm::drop_begin(chain))
      if (frame.function.empty() && !frame.file.empty())
        frame.function = functionAt(program, frame);
  }
}

} // namespace irlens::passes::inlining
