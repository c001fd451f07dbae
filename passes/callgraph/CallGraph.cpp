#include "passes/callgraph/CallGraph.h"

#include "passes/callgraph/Components.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"

#include "llvm/ADT/SetVector.h"

#include <algorithm>

namespace irlens::passes::callgraph {

using mlir::Operation;

/// Past this many searches of ancestors in one revision, searching the whole program is cheaper.
constexpr unsigned maxPartialRankings = 8;

struct CallGraph::UnitNodes {
  std::deque<Node> nodes;
  llvm::SmallDenseMap<Operation *, Node *, 2> byOp;
};

static bool isSymbolTable(Operation *op) { return op->hasTrait<mlir::OpTrait::SymbolTable>(); }

/// The numbers of the region and the block that hold `op`, in its parent.
static std::pair<unsigned, std::ptrdiff_t> placeOf(Operation *op) {
  mlir::Region *region = op->getParentRegion();
  return {region->getRegionNumber(), std::distance(region->begin(), op->getBlock()->getIterator())};
}

bool precedes(Operation *left, Operation *right) {
  if (left->isAncestor(right) || right->isAncestor(left))
    return left->isProperAncestor(right);
  while (!left->getParentOp()->isAncestor(right))
    left = left->getParentOp();
  while (right->getParentOp() != left->getParentOp())
    right = right->getParentOp();
  return left->getBlock() == right->getBlock() ? left->isBeforeInBlock(right)
                                               : placeOf(left) < placeOf(right);
}

CallGraph::CallGraph() {
  symbolFinder.addWalk([](mlir::SymbolRefAttr) { return mlir::WalkResult::interrupt(); });
}

CallGraph &CallGraph::of(Program &program) {
  auto &graph = program.caches().get<CallGraph>(DependsOn::owner());
  graph.program = &program;
  graph.answers = &program.caches().get<Answers>(DependsOn::program(program));
  return graph;
}

llvm::SmallVector<mlir::SymbolRefAttr, 1> CallGraph::symbolsNamedBy(Operation *op) {
  llvm::SmallSetVector<mlir::SymbolRefAttr, 1> names;
  const auto search = [&](llvm::ArrayRef<mlir::NamedAttribute> attributes) {
    for (const mlir::NamedAttribute &named : attributes) {
      const mlir::Attribute value = named.getValue();
      if (const auto name = llvm::dyn_cast<mlir::SymbolRefAttr>(value)) {
        names.insert(name);
      } else if (!llvm::isa<mlir::IntegerAttr, mlir::StringAttr, mlir::UnitAttr>(value) &&
                 symbolFinder.walk(value).wasInterrupted()) {
        mlir::Attribute(value).walk<mlir::WalkOrder::PreOrder>([&](mlir::SymbolRefAttr inner) {
          names.insert(inner);
          return mlir::WalkResult::skip();
        });
      }
    }
  };
  // `getAttrDictionary` would intern a dictionary for each op, which the context never frees.
  if (op->getPropertiesStorageSize() != 0) {
    mlir::NamedAttrList inherent;
    op->getName().populateInherentAttrs(op, inherent);
    search(inherent.getAttrs());
  }
  search(op->getRawDictionaryAttrs().getValue());
  return {names.begin(), names.end()};
}

static void describe(Node &node, mlir::CallableOpInterface callable) {
  node.op = callable;
  node.body = callable.getCallableRegion();
  auto symbol = llvm::dyn_cast<mlir::SymbolOpInterface>(node.op);
  node.isSymbol = static_cast<bool>(symbol);
  node.name = symbol ? symbol.getName() : node.op->getName().getStringRef();
  node.discardable =
      symbol && symbol.canDiscardOnUseEmpty() && node.op->getParentOp() == node.scope;
}

/// MLIR does not look inside the regions of a call, so what is there only refers to symbols.
void CallGraph::scan(Operation *op, UnitNodes &found, Node &outer, Operation *scope,
                     bool insideCall) {
  Node *owner = &outer;
  auto call = llvm::dyn_cast<mlir::CallOpInterface>(op);
  auto callable = llvm::dyn_cast<mlir::CallableOpInterface>(op);
  if (callable && !call && !insideCall) {
    owner = &found.nodes.emplace_back();
    owner->unit = outer.unit;
    owner->scope = scope;
    owner->index = found.nodes.size() - 1;
    describe(*owner, callable);
    found.byOp[op] = owner;
    if (outer.op != nullptr) {
      owner->parent = &outer;
      outer.children.push_back(owner);
      outer.edges.push_back({.kind = EdgeKind::child, .site = op, .target = owner});
    }
  }

  mlir::SymbolRefAttr callee;
  if (call)
    owner->calls.push_back(op);
  if (call && !insideCall) {
    callee = llvm::dyn_cast_if_present<mlir::SymbolRefAttr>(call.getCallableForCallee());
    owner->edges.push_back({.kind = EdgeKind::call, .site = op, .name = callee, .scope = scope});
  }
  for (const mlir::SymbolRefAttr name : symbolsNamedBy(op))
    if (name != callee)
      owner->edges.push_back(
          {.kind = EdgeKind::reference, .site = op, .name = name, .scope = scope});

  for (mlir::Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      scan(&inner, found, *owner, isSymbolTable(op) ? op : scope, insideCall || call);
}

void CallGraph::scan(ParsedUnit &unit, UnitNodes &found) {
  Node &outside = found.nodes.emplace_back();
  outside.unit = &unit;
  for (Operation *op : unit.ops)
    scan(op, found, outside, op->getParentWithTrait<mlir::OpTrait::SymbolTable>(), false);
  for (Node &node : found.nodes) {
    std::ranges::stable_partition(node.edges,
                                  [](const Edge &edge) { return edge.kind == EdgeKind::child; });
    for (Edge &edge : node.edges) {
      if (edge.kind != EdgeKind::call || edge.name)
        continue;
      const auto callee = llvm::cast<mlir::CallOpInterface>(edge.site).getCallableForCallee();
      if (const auto value = llvm::dyn_cast_if_present<mlir::Value>(callee))
        edge.target = found.byOp.lookup(value.getDefiningOp());
    }
  }
}

CallGraph::UnitNodes &CallGraph::scanned(ParsedUnit &unit) {
  return unit.caches.get<UnitNodes>(DependsOn::owner(),
                                    [&](UnitNodes &found) { scan(unit, found); });
}

std::deque<Node> &CallGraph::nodesOf(ParsedUnit &unit) { return scanned(unit).nodes; }

Node *CallGraph::nodeOf(Operation *op) {
  if (!llvm::isa_and_present<mlir::CallableOpInterface>(op))
    return nullptr;
  ParsedUnit *unit = program->unitOf(op);
  return unit != nullptr ? scanned(*unit).byOp.lookup(op) : nullptr;
}

Node *CallGraph::nodeAround(Operation *op) {
  for (; op != nullptr; op = op->getParentOp())
    if (Node *node = nodeOf(op))
      return node;
  return nullptr;
}

/// Points the edges at what their names mean now, and gives the signature.
std::uint64_t CallGraph::resolve(Node &node) {
  llvm::hash_code signature = llvm::hash_combine(node.unit->id, node.index);
  llvm::SmallDenseMap<std::pair<Operation *, mlir::Attribute>, const Edge *, 16> resolved;
  for (Edge &edge : node.edges) {
    if (!edge.name)
      continue;
    const auto [first, isNew] = resolved.try_emplace({edge.scope, edge.name}, &edge);
    if (!isNew) {
      edge.target = first->second->target;
      edge.notParsed = first->second->notParsed;
      continue;
    }
    const SymbolLookup found = program->lookup(edge.scope, edge.name);
    const ParsedUnit *unit = found.op != nullptr ? program->unitOf(found.op) : nullptr;
    edge.target = nodeOf(found.op);
    edge.notParsed = found.notParsed;
    signature = llvm::hash_combine(signature, unit != nullptr ? unit->id : 0, found.notParsed);
  }
  return signature;
}

std::uint64_t CallGraph::signature(Node &node) {
  return node.signature.get(DependsOn::program(*program),
                            [&](std::uint64_t &made) { made = resolve(node); });
}

llvm::ArrayRef<Edge> CallGraph::edges(Node &node) {
  (void)signature(node);
  return node.edges;
}

const Users &CallGraph::users(Node &node) {
  const auto [entry, isNew] = answers->users.try_emplace(&node);
  Users &found = entry->second;
  if (!isNew)
    return found;
  Mentions mentions = node.isSymbol ? program->mentions(node.op) : Mentions{{node.unit}};
  found.modules = std::move(mentions.modules);
  found.someNotParsed = mentions.someNotParsed;
  for (ParsedUnit *unit : mentions.units) {
    const auto [byTarget, isFirst] = answers->usesByUnit.try_emplace(unit);
    if (isFirst)
      for (Node &user : nodesOf(*unit))
        for (const Edge &edge : edges(user))
          if (edge.target != nullptr)
            byTarget->second[edge.target].push_back({&user, &edge});
    if (const auto uses = byTarget->second.find(&node); uses != byTarget->second.end())
      llvm::append_range(found.uses, uses->second);
  }
  return found;
}

const Component &CallGraph::component(Node &node) {
  const auto isOpen = [&](Node *other) { return !answers->componentOf.contains(other); };
  if (isOpen(&node)) {
    for (Component &found : findComponents(*this, {&node}, isOpen)) {
      std::ranges::sort(found, precedes, &Node::op);
      const Component &kept = answers->components.emplace_back(std::move(found));
      for (Node *member : kept)
        answers->componentOf[member] = &kept;
    }
  }
  return *answers->componentOf.lookup(&node);
}

bool CallGraph::shareComponent(Node &node, Node &other) {
  const Component &own = component(node);
  return answers->componentOf.lookup(&other) == &own;
}

bool CallGraph::isRecursive(const Component &component) {
  return component.size() > 1 || llvm::any_of(edges(*component.front()), [&](const Edge &edge) {
           return edge.ordersVisits() && edge.target == component.front();
         });
}

bool CallGraph::isRoot(Node &node) {
  if (node.op == nullptr)
    return true;
  if (!node.isSymbol)
    return node.parent == nullptr;
  if (llvm::cast<mlir::SymbolOpInterface>(node.op).isPublic())
    return node.parent == nullptr;
  const Users &found = users(node);
  return found.someNotParsed || !found.modules.empty();
}

bool CallGraph::isReachable(Node &node) {
  if (const auto known = answers->reachable.find(&node); known != answers->reachable.end())
    return known->second;
  // Searches upwards, and keeps the way back down so that all of it can be marked.
  llvm::DenseMap<Node *, Node *> below{{&node, nullptr}};
  std::vector<Node *> pending{&node};
  for (std::size_t i = 0; i < pending.size(); ++i) {
    Node *current = pending[i];
    const auto known = answers->reachable.find(current);
    const bool isKnown = known != answers->reachable.end();
    if (isKnown ? known->second : isRoot(*current)) {
      for (; current != nullptr; current = below.lookup(current))
        answers->reachable[current] = true;
      return true;
    }
    if (isKnown)
      continue;
    for (const Use &use : users(*current).uses)
      if (below.try_emplace(use.user, current).second)
        pending.push_back(use.user);
  }
  for (Node *unreached : pending)
    answers->reachable[unreached] = false;
  return false;
}

std::vector<Node *> CallGraph::withAncestors(llvm::ArrayRef<Node *> seeds) {
  llvm::SetVector<Node *> found(seeds.begin(), seeds.end());
  for (std::size_t i = 0; i < found.size(); ++i)
    for (const Use &use : users(*found[i]).uses)
      if (use.user->body != nullptr)
        found.insert(use.user);
  return {found.begin(), found.end()};
}

/// MLIR searches from each outermost callable in text order. The turn of a callable depends on
/// its ancestors alone, so a search of the ancestors gives the same order.
void CallGraph::sortByVisit(llvm::MutableArrayRef<Node *> nodes) {
  auto &rank = answers->visitRank;
  if (nodes.size() < 2)
    return;
  if (!llvm::all_of(nodes, [&](Node *node) { return rank.contains(node); })) {
    std::vector<Node *> known = nodes.vec();
    llvm::append_range(known, llvm::make_first_range(rank));
    if (++answers->rankings > maxPartialRankings)
      for (ParsedUnit *unit : program->units())
        for (Node &node : nodesOf(*unit))
          if (node.body != nullptr)
            known.push_back(&node);
    known = withAncestors(known);
    for (Node *node : known)
      rank[node] = 0;
    std::erase_if(known, [](Node *node) { return node->parent != nullptr; });
    std::ranges::sort(known, precedes, &Node::op);
    std::size_t next = 0;
    for (const Component &members :
         findComponents(*this, known, [&](Node *node) { return rank.contains(node); }))
      for (Node *member : members)
        rank[member] = next++;
  }
  std::ranges::sort(nodes, {}, [&](Node *node) { return rank.lookup(node); });
}

} // namespace irlens::passes::callgraph
