#include "passes/inlining/WorkingCopies.h"

#include "passes/alloca/Sizes.h"
#include "passes/common/InputPlaces.h"
#include "passes/compat/Clone.h"
#include "passes/compat/Support.h"
#include "passes/compat/Transforms.h"
#include "passes/inlining/Legality.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/InliningUtils.h"

namespace irlens::passes::inlining {
namespace {

using mlir::Operation;
using Blocks = llvm::iterator_range<mlir::Region::iterator>;
constexpr auto preOrder = mlir::WalkOrder::PreOrder;

/// Results share their locations, since a context never frees one.
struct Tags {
  std::vector<mlir::Location> locations;
};

/// For a call that `Legality` has passed.
struct Splicer : mlir::InlinerInterface {
  Splicer(mlir::MLIRContext *context, llvm::function_ref<void(Blocks)> onCopied,
          llvm::function_ref<void(Blocks)> onBlocks)
      : InlinerInterface(context), onCopied(onCopied), onBlocks(onBlocks) {}

  bool isLegalToInline(Operation *, Operation *, bool) const override { return true; }
  bool isLegalToInline(mlir::Region *, mlir::Region *, bool, mlir::IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(Operation *, mlir::Region *, bool, mlir::IRMapping &) const override {
    return true;
  }
  bool shouldAnalyzeRecursively(Operation *) const override { return false; }
  void processInlinedCallBlocks(Operation *call, Blocks blocks) const override {
    onCopied(blocks);
    InlinerInterface::processInlinedCallBlocks(call, blocks);
  }
  void processInlinedBlocks(Blocks blocks) override { onBlocks(blocks); }

  /// Before the dialect's own hook sees the blocks, and after.
  llvm::function_ref<void(Blocks)> onCopied;
  llvm::function_ref<void(Blocks)> onBlocks;
};

bool isSymbolTable(Operation *op) { return op->hasTrait<mlir::OpTrait::SymbolTable>(); }

/// A copy with no operands and no body, but with room for symbols if it is a table.
Operation *hollowCopy(Operation *op) {
  Operation *copy = op->clone(Operation::CloneOptions(false, false));
  if (isSymbolTable(op))
    copy->getRegion(0).emplaceBlock();
  return copy;
}

void copyRegions(Operation *from, Operation *to, mlir::IRMapping &mapping) {
  for (auto [region, copy] : llvm::zip_equal(from->getRegions(), to->getRegions())) {
    for (mlir::Block &block : region) {
      mlir::Block &added = copy.emplaceBlock();
      mapping.map(&block, &added);
      for (const mlir::BlockArgument argument : block.getArguments())
        mapping.map(argument, added.addArgument(argument.getType(), argument.getLoc()));
    }
    for (auto [block, added] : llvm::zip(region, copy)) {
      for (Operation &op : block) {
        added.push_back(compat::cloneWithoutRegions(&op, mapping));
        copyRegions(&op, &added.back(), mapping);
      }
    }
  }
}

/// `Operation::clone` puts operands in allocations of their own, where the canonicalizer's walks of
/// long use lists take about twice as long as in parsed IR. This keeps them inside their ops.
Operation *compactCopy(Operation *op, mlir::IRMapping &mapping) {
  Operation *copy = compat::cloneWithoutRegions(op, mapping);
  copyRegions(op, copy, mapping);
  // A use can come before its definition.
  copy->walk([&](Operation *user) {
    for (mlir::OpOperand &operand : user->getOpOperands())
      if (const mlir::Value copied = mapping.lookupOrNull(operand.get()))
        operand.set(copied);
  });
  return copy;
}

/// Patterns give the location of an argument to ops, where it must not pass for a site.
void forgetArgumentLocations(mlir::Block &block, mlir::Location unknown) {
  for (mlir::BlockArgument argument : block.getArguments())
    argument.setLoc(unknown);
}

void forgetArgumentLocations(Operation *op, mlir::Location unknown) {
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      forgetArgumentLocations(block, unknown);
}

mlir::Attribute metadataOf(mlir::Location location) {
  auto fused = llvm::dyn_cast<mlir::FusedLoc>(location);
  return fused ? fused.getMetadata() : nullptr;
}

/// The location that MLIR would have given an op.
mlir::Location userLocationOf(const Site &site) {
  std::vector<Operation *> frames = callsBehind(site);
  frames.push_back(site.written);
  const auto written = [](Operation *op) -> mlir::Location {
    return isPlaceInInput(op->getLoc()) ? mlir::UnknownLoc::get(op->getContext()) : op->getLoc();
  };
  mlir::Location location = written(frames.front());
  for (Operation *frame : llvm::drop_begin(frames))
    location = mlir::CallSiteLoc::get(written(frame), location);
  return location;
}

std::uint64_t sizeOf(mlir::Region &region) {
  std::uint64_t size = 0;
  region.walk([&](Operation *) { ++size; });
  return size;
}

} // namespace

const Site *siteOf(const Result &result, Operation *op) {
  const mlir::LocationAttr location = op->getLoc();
  auto tag = llvm::dyn_cast<mlir::OpaqueLoc>(location);
  if (!tag && !llvm::isa<mlir::UnknownLoc>(location))
    tag = mlir::LocationAttr(location).findInstanceOf<mlir::OpaqueLoc>();
  if (!tag || tag.getUnderlyingLocation() >= result.sites->byNumber.size())
    return nullptr;
  return &result.sites->byNumber[tag.getUnderlyingLocation()];
}

std::vector<Operation *> callsBehind(const Site &site) {
  // In order: the calls behind the site's `via`, that call itself, and the calls behind `inner`.
  struct Step {
    const Site *site;
    bool isCall;
  };
  std::vector<Operation *> calls;
  for (std::vector<Step> pending{{&site, false}}; !pending.empty();) {
    const Step step = pending.back();
    pending.pop_back();
    if (step.isCall && step.site->written != nullptr)
      calls.push_back(step.site->written);
    if (step.isCall || step.site->via == nullptr)
      continue;
    if (step.site->inner != nullptr)
      pending.push_back({step.site->inner, false});
    pending.push_back({step.site->via, true});
    pending.push_back({step.site->via, false});
  }
  return calls;
}

WorkingCopies::WorkingCopies(Program &program, llvm::ArrayRef<Node *> members, Result &result)
    : program(program), graph(callgraph::CallGraph::of(program)), result(result),
      tags(program.caches().get<Tags>(DependsOn::owner()).locations) {
  result.sites = std::make_shared<Sites>();
  for (Node *member : members)
    declared.insert(member->op);
  for (Node *member : members)
    copyIn(*member);
  result.writtenOps = result.sites->byNumber.size();
}

WorkingCopies::~WorkingCopies() {
  for (Operation *declaration : declarations)
    declaration->erase();
  if (result.trouble != nullptr)
    result.dropBodies();
}

/// Patterns and inliner hooks read the data layout from the modules around an op.
mlir::Block *WorkingCopies::shellFor(Operation *scope) {
  if (mlir::Block *known = shells.lookup(scope))
    return known;
  Operation *shell = hollowCopy(scope);
  Operation *outer = scope->getParentWithTrait<mlir::OpTrait::SymbolTable>();
  if (scope == program.root() || outer == nullptr)
    result.shells.emplace_back(shell);
  else
    shellFor(outer)->push_back(shell);
  return shells[scope] = &shell->getRegion(0).front();
}

void WorkingCopies::copyIn(Node &member) {
  mlir::Block *shell = shellFor(member.scope);
  const mlir::Location unknown = mlir::UnknownLoc::get(&program.context());
  mlir::IRMapping mapping;
  std::vector<Operation *> written;
  const bool isolated = member.op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>();
  member.op->walk<preOrder>([&](Operation *op) {
    written.push_back(op);
    if (isolated && op != member.op)
      return;
    // A copy must not become a user of a resident value.
    for (mlir::Value operand : op->getOperands())
      if (!member.op->isAncestor(operand.getParentRegion()->getParentOp()))
        mapping.map(operand, shell->addArgument(operand.getType(), unknown));
  });
  Operation *copy = compactCopy(member.op, mapping);
  shell->push_back(copy);

  llvm::DenseSet<Operation *> naming;
  llvm::SmallDenseMap<Operation *, Node *, 2> callables;
  llvm::DenseMap<Operation *, Node *> callers;
  for (std::vector<Node *> pending{&member}; !pending.empty();) {
    Node *node = pending.back();
    pending.pop_back();
    llvm::append_range(pending, node->children);
    callables[node->op] = node;
    for (const callgraph::Edge &edge : graph.edges(*node))
      naming.insert(edge.site);
    for (Operation *call : node->calls)
      callers[call] = node;
  }

  auto next = written.begin();
  copy->walk<preOrder>([&](Operation *op) {
    Operation *original = *next++;
    if (Node *node = callables.lookup(original)) {
      nodes[op] = node;
      if (node->body != nullptr) {
        const std::uint64_t size = sizeOf(*node->body);
        result.functionOf[node] = &result.functions.emplace_back(Function{node, op, size, size});
      }
    }
    forgetArgumentLocations(op, unknown);
    const Site site{.written = original,
                    .namesSymbols = naming.contains(original),
                    .isAlloca = isAlloca(original)};
    if (CallRecord *call = tag(op, site, *compat::lookupOr(callers, original, &member)).call)
      result.writtenCalls[original] = call;
  });
  if (result.options.showsLocations)
    copy->setLoc(
        mlir::FusedLoc::get({copy->getLoc()}, metadataOf(member.op->getLoc()), &program.context()));
}

Site &WorkingCopies::tag(Operation *op, const Site &site, Node &owner) {
  const std::size_t number = result.sites->byNumber.size();
  if (number == tags.size())
    tags.emplace_back(mlir::OpaqueLoc::get(number, mlir::TypeID::get<Site>(),
                                           mlir::UnknownLoc::get(op->getContext())));
  op->setLoc(tags[number]);
  Site &added = result.sites->byNumber.emplace_back(site);
  if (llvm::isa<mlir::CallOpInterface>(op)) {
    added.namesSymbols = true;
    added.call = &result.calls.emplace_back(CallRecord{site.written, &owner});
    if (const mlir::SymbolRefAttr name = calleeNameOf(op))
      added.call->callee = name.getLeafReference();
    if (site.via != nullptr && site.written != nullptr) {
      added.call->parent = site.via->call;
      site.via->call->exposed.push_back(added.call);
    }
  }
  // Resolving a name also declares it in the shell, where patterns may look for it.
  if (added.namesSymbols)
    for (const mlir::SymbolRefAttr name : graph.symbolsNamedBy(op))
      resolve(op, name);
  return added;
}

CallRecord &WorkingCopies::recordOf(Operation *call, Node &caller) {
  const Site *site = siteOf(result, call);
  return site != nullptr && site->call != nullptr ? *site->call : *tag(call, {}, caller).call;
}

WorkingCopies::Target WorkingCopies::resolve(Operation *op, mlir::SymbolRefAttr name) {
  Operation *around = op;
  Node *node = nodes.lookup(op);
  while (node == nullptr || node->parent != nullptr) {
    around = around->getParentOp();
    if (isSymbolTable(around))
      return {nodes.lookup(mlir::SymbolTable::lookupSymbolIn(around, name))};
    node = nodes.lookup(around);
  }
  const auto [target, isNew] = targets.try_emplace({node->scope, name});
  if (!isNew)
    return target->second;
  const SymbolLookup found = program.lookup(node->scope, name);
  if (found.op != nullptr && llvm::isa<mlir::FlatSymbolRefAttr>(name) &&
      declared.insert(found.op).second) {
    declarations.push_back(hollowCopy(found.op));
    shellFor(node->scope)->push_back(declarations.back());
  }
  return target->second = {graph.nodeOf(found.op), found.notParsed};
}

/// Reading the attributes of every op would cost as much as simplifying it.
bool WorkingCopies::mayNameSymbols(Operation *op) const {
  const Site *site = siteOf(result, op);
  return site == nullptr || site->namesSymbols || op->hasTrait<mlir::OpTrait::ConstantLike>();
}

void WorkingCopies::addUsage(Operation *op, std::vector<Node *> &used) {
  for (const mlir::SymbolRefAttr name : graph.symbolsNamedBy(op))
    if (Node *node = resolve(op, name).node;
        node != nullptr && node->discardable && node->body != nullptr)
      used.push_back(node);
}

NamedCallables WorkingCopies::survey(Function &function) {
  NamedCallables usage;
  addUsage(function.op, usage.own);
  function.size = 0;
  for (mlir::Region &region : function.op->getRegions()) {
    region.walk<preOrder>([&](Operation *op) {
      ++function.size;
      if (mayNameSymbols(op))
        addUsage(op, usage.inner);
      if (!isSymbolTable(op))
        return mlir::WalkResult::advance();
      function.size += sizeOf(op->getRegion(0));
      return mlir::WalkResult::skip();
    });
  }
  return usage;
}

bool WorkingCopies::splice(mlir::CallOpInterface call, const Result &source, const Function &callee,
                           bool dynamic, llvm::function_ref<void(Blocks)> onBlocks) {
  const Site *via = siteOf(result, call);
  const mlir::Location location = call.getLoc();
  const mlir::Location unknown = mlir::UnknownLoc::get(call.getContext());
  const auto adopt = [&](Operation *op) {
    forgetArgumentLocations(op, unknown);
    const Site *inner = siteOf(source, op);
    if (inner == nullptr && !llvm::isa<mlir::CallOpInterface>(op))
      return op->setLoc(unknown);
    Site site = inner != nullptr ? *inner : Site{};
    site.via = via;
    site.inner = result.options.keepsOrigins ? inner : nullptr;
    site.call = nullptr;
    site.dynamic |= dynamic;
    tag(op, site, *via->call->caller);
  };
  const auto adoptBody = [&](Blocks blocks) {
    call->setLoc(result.options.showsLocations && via->written != nullptr ? userLocationOf(*via)
                                                                          : location);
    for (mlir::Block &block : blocks) {
      forgetArgumentLocations(block, unknown);
      block.walk<preOrder>(adopt);
    }
  };

  // With no location to start from, MLIR does not intern a `callsite` location for every op.
  call->setLoc(unknown);
  Splicer splicer(call.getContext(), adoptBody, onBlocks);
  auto callable = llvm::cast<mlir::CallableOpInterface>(callee.op);
  if (mlir::failed(compat::inlineCopy(splicer, call, callable))) {
    call->setLoc(location);
    return false;
  }
  call->erase();
  result.copiedOps += callee.size;
  if (result.options.keepsOrigins && &source != &result)
    result.sites->ofCallees.try_emplace(source.sites.get(), source.sites);
  return true;
}

} // namespace irlens::passes::inlining
