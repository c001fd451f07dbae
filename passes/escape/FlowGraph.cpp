#include "passes/escape/FlowGraph.h"

#include "passes/common/Effects.h"
#include "passes/common/Loops.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/Support/SaveAndRestore.h"

namespace irlens::passes::access {

static llvm::SmallVector<mlir::Attribute> constantOperands(mlir::Operation *op) {
  llvm::SmallVector<mlir::Attribute> constants(op->getNumOperands());
  for (auto [operand, constant] : llvm::zip(op->getOperands(), constants)) {
    if (operand.getType().isIntOrIndex())
      mlir::matchPattern(operand, mlir::m_Constant(&constant));
    // A lowering may cut an index to 32 bits, as that of `scf.index_switch` does.
    if (const auto number = llvm::dyn_cast_if_present<mlir::IntegerAttr>(constant);
        number && operand.getType().isIndex() && !number.getValue().isSignedIntN(32))
      constant = {};
  }
  return constants;
}

class FlowGraph::Builder {
public:
  Builder(FlowGraph &graph, Contents &contents) : graph(graph), contents(contents) { open(); }

  void addFunction(mlir::Region &body) {
    team = runsInParallel(body.getParentOp()) ? ++regionCount : 0;
    link(0, graph.size());
    llvm::SmallVector<Index> returns;
    for (const Exit &exit : addRegion(body)) {
      returns.push_back(exit.node);
      if (exit.terminator && exit.terminator->hasTrait<mlir::OpTrait::ReturnLike>())
        contents.items[exit.endItem - 1].phase = Phase::returning;
    }
    finish(returns);
  }

  void addLooseOps(llvm::ArrayRef<mlir::Operation *> ops) {
    for (mlir::Operation *op : ops)
      addOp(op);
    finish({current()});
  }

private:
  /// Where control leaves a region.
  struct Exit {
    Index node;
    mlir::Operation *terminator;
    std::size_t endItem;
  };
  using Exits = llvm::SmallVector<Exit, 2>;

  Index current() const { return graph.size() - 1; }

  Index open(mlir::Block *block = nullptr) {
    graph.nodes.push_back({{}, team, task, job});
    contents.firstItems.push_back(contents.items.size());
    contents.blocks.push_back(block);
    return current();
  }

  void link(Index from, Index to) { graph.nodes[from].successors.push_back(to); }

  /// Continues in a new node, and returns the one before.
  Index split() {
    const Index before = current();
    link(before, open());
    return before;
  }

  void finish(llvm::ArrayRef<Index> returns) {
    const Index exit = open();
    const Index halt = open();
    contents.firstItems.push_back(contents.items.size());
    for (const Index node : returns)
      link(node, exit);
    for (const Index node : halting)
      link(node, halt);
    for (Node &node : graph.nodes) {
      llvm::sort(node.successors);
      node.successors.erase(llvm::unique(node.successors), node.successors.end());
    }
    graph.components = Components(
        graph.size(), 1, [&](Index node) { return llvm::ArrayRef(graph[node].successors); });
  }

  Exits addRegion(mlir::Region &region) {
    // In a graph region the ops have no order, as if they ran at once.
    const llvm::SaveAndRestore inTeam(team,
                                      mlir::mayHaveSSADominance(region) ? team : ++regionCount);
    Exits exits;
    llvm::SmallVector<std::pair<Index, mlir::Block *>> jumps;
    llvm::SmallDenseMap<mlir::Block *, Index> starts;
    for (mlir::Block &block : region) {
      starts[&block] = open(&block);
      for (mlir::Operation &op : block) {
        // A call can unwind before its callee has done anything.
        if (op.getNumSuccessors() > 1 && isPlainCall(&op)) {
          const Index before = split();
          for (mlir::Block *handler : op.getSuccessors().drop_front())
            jumps.emplace_back(before, handler);
        }
        addOp(&op);
      }
      mlir::Operation *last = block.empty() ? nullptr : &block.back();
      if (last && last->getNumSuccessors() != 0)
        addJumps(last, jumps);
      else if (last && has(last, Fact::halts))
        halting.push_back(current());
      else
        exits.push_back({current(), last, contents.items.size()});
    }
    for (const auto &[node, block] : jumps)
      link(node, starts[block]);
    return exits;
  }

  void addJumps(mlir::Operation *op,
                llvm::SmallVectorImpl<std::pair<Index, mlir::Block *>> &jumps) {
    auto branch = llvm::dyn_cast<mlir::BranchOpInterface>(op);
    mlir::Block *taken = branch && op->getNumSuccessors() > 1
                             ? branch.getSuccessorForOperands(constantOperands(op))
                             : nullptr;
    for (const auto [number, block] : llvm::enumerate(op->getSuccessors())) {
      if (!taken || block == taken)
        jumps.emplace_back(current(), block);
      if (block->getNumArguments() == 0)
        continue;
      if (branch)
        forward(current(), op, branch.getSuccessorOperands(number).getForwardedOperands(),
                block->getArguments().drop_front(
                    branch.getSuccessorOperands(number).getProducedOperandCount()),
                block->getArguments());
      else
        produce(block->getArguments());
    }
  }

  void produce(mlir::ValueRange values) {
    for (const mlir::Value value : values)
      if (isAddress(value.getType()))
        contents.produced.insert(value);
  }

  /// An edge copies `operands` to `inputs`, and sets the rest of `all` by itself.
  void forward(Index node, mlir::Operation *op, mlir::OperandRange operands,
               mlir::ValueRange inputs, mlir::ValueRange all) {
    if (operands.size() != inputs.size() || operands.empty()) {
      produce(all);
      return;
    }
    for (const auto [number, input] : llvm::enumerate(inputs))
      if (isAddress(input.getType()))
        contents.forwards.push_back(
            {node, &op->getOpOperand(operands.getBeginOperandIndex() + number), input});
    if (inputs.size() == all.size())
      return;
    const llvm::SmallDenseSet<mlir::Value, 8> copied(inputs.begin(), inputs.end());
    for (const mlir::Value value : all)
      if (!copied.contains(value))
        produce(value);
  }

  void addOp(mlir::Operation *op) {
    if (llvm::all_of(op->getRegions(), [](mlir::Region &region) { return region.empty(); }))
      contents.items.push_back({op, Phase::whole});
    else if (isOwnScope(op))
      contents.ownScopes.push_back(op);
    else
      addOpWithRegions(op);
  }

  void addOpWithRegions(mlir::Operation *op) {
    const bool later = runsLater(op);
    const bool concurrent = later || runsInParallel(op);
    const bool isFollowed = !concurrent && statesItsFlow(op);
    if (!isFollowed)
      split();
    contents.items.push_back({op, Phase::around});

    Branching branching{op, current(), none, {}};
    Exits exits;
    {
      const llvm::SaveAndRestore inTeam(team, concurrent ? ++regionCount : team);
      const llvm::SaveAndRestore inTask(task, later ? regionCount : task);
      const llvm::SaveAndRestore inJob(job, mayOutlastOp(op) ? regionCount : job);
      for (mlir::Region &region : op->getRegions()) {
        branching.entries.push_back(region.empty() ? none : graph.size());
        exits.append(addRegion(region));
      }
    }
    branching.after = open();
    contents.items.push_back({op, Phase::after});

    if (isFollowed && has(op, Fact::countedLoop))
      linkCountedLoop(branching, exits.front());
    else if (isFollowed)
      linkAsStated(branching, exits);
    else
      linkInAnyOrder(branching, exits);
    if (llvm::isa<mlir::RegionBranchOpInterface>(op))
      graph.branchings.push_back(std::move(branching));
  }

  static bool statesItsFlow(mlir::Operation *op) {
    const auto isStated = [](mlir::Block &block) {
      return !block.empty() && (block.getNumSuccessors() != 0 || has(&block.back(), Fact::halts) ||
                                llvm::isa<mlir::RegionBranchTerminatorOpInterface>(block.back()));
    };
    return llvm::isa<mlir::RegionBranchOpInterface>(op) &&
           llvm::all_of(op->getRegions(),
                        [&](mlir::Region &region) { return llvm::all_of(region, isStated); });
  }

  void linkInAnyOrder(const Branching &branching, const Exits &exits) {
    for (const Index entry : branching.entries)
      if (entry != none) {
        link(branching.before, entry);
        produce(contents.blocks[entry]->getArguments());
      }
    for (const Exit &exit : exits)
      link(exit.node, branching.before);
    link(branching.before, branching.after);
    produce(branching.op->getResults());
  }

  /// The loop's own interface would go by MLIR's trip count.
  void linkCountedLoop(const Branching &branching, const Exit &exit) {
    mlir::Operation *op = branching.op;
    const Index body = branching.entries.front();
    const Trips trips = tripsOf(op);
    const mlir::ValueRange arguments = op->getRegion(0).getArguments();
    const auto follow = [&](Index node, mlir::Operation *from, bool enters, bool leaves) {
      const mlir::OperandRange carried = from->getOperands().take_back(op->getNumResults());
      if (enters)
        link(node, body);
      if (leaves)
        link(node, branching.after);
      forward(node, from, carried, arguments.drop_front(), arguments);
      forward(node, from, carried, op->getResults(), op->getResults());
    };
    follow(branching.before, op, trips != Trips::none,
           trips == Trips::none || trips == Trips::unknown);
    follow(exit.node, exit.terminator, trips != Trips::one, true);
  }

  void linkAsStated(const Branching &branching, const Exits &exits) {
    auto op = llvm::cast<mlir::RegionBranchOpInterface>(branching.op);
    const auto follow = [&](Index node, mlir::Operation *from, mlir::RegionSuccessor successor,
                            mlir::OperandRange operands) {
      mlir::Region *region = successor.isParent() ? nullptr : successor.getSuccessor();
      const bool entersRegion = region && !region->empty();
      link(node, entersRegion ? branching.entries[region->getRegionNumber()] : branching.after);
      forward(node, from, operands, successor.getSuccessorInputs(),
              entersRegion ? mlir::ValueRange(region->getArguments()) : op->getResults());
    };

    llvm::SmallVector<mlir::RegionSuccessor> successors;
    op.getEntrySuccessorRegions(constantOperands(op), successors);
    for (const mlir::RegionSuccessor &successor : successors)
      follow(branching.before, op, successor, op.getEntrySuccessorOperands(successor));
    for (const Exit &exit : exits) {
      auto terminator = llvm::cast<mlir::RegionBranchTerminatorOpInterface>(exit.terminator);
      successors.clear();
      terminator.getSuccessorRegions(constantOperands(terminator), successors);
      for (const mlir::RegionSuccessor &successor : successors)
        follow(exit.node, terminator, successor, terminator.getSuccessorOperands(successor));
      if (successors.empty())
        halting.push_back(exit.node);
    }
  }

  FlowGraph &graph;
  Contents &contents;
  llvm::SmallVector<Index> halting;
  Index team = 0;
  Index task = 0;
  Index job = 0;
  Index regionCount = 0;
};

FlowGraph::FlowGraph(mlir::Region &body, Contents &contents) {
  Builder(*this, contents).addFunction(body);
}

FlowGraph::FlowGraph(llvm::ArrayRef<mlir::Operation *> ops, Contents &contents) {
  Builder(*this, contents).addLooseOps(ops);
}

} // namespace irlens::passes::access
