#include "passes/escape/Body.h"

#include "passes/common/Assert.h"
#include "passes/compat/Support.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/CallInterfaces.h"

namespace irlens::passes::access {

using Phase = FlowGraph::Phase;

static mlir::Region *bodyRegion(mlir::Operation *op) {
  auto callable = llvm::dyn_cast_if_present<mlir::CallableOpInterface>(op);
  return callable ? callable.getCallableRegion() : nullptr;
}

static bool readsOrWrites(const OpEffects &effects) {
  return llvm::any_of(effects.operands,
                      [](const auto &entry) { return entry.second.reads || entry.second.writes; });
}

static bool hasTensor(mlir::TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<mlir::TensorType>);
}

/// Empty unless the op calls a function or an intrinsic by name.
static llvm::StringRef calledName(mlir::Operation *op, bool isCall) {
  const mlir::SymbolRefAttr symbol = isCall ? calledSymbol(op) : nullptr;
  const auto name =
      symbol ? symbol.getLeafReference() : op->getAttrOfType<mlir::StringAttr>("intrin");
  return name ? name.getValue() : "";
}

class Body::Builder {
public:
  Builder(Body &body, const FlowGraph::Contents &contents)
      : body(body), graph(body.graph), contents(contents),
        bases(graph, contents, bodyRegion(body.function)) {}

  void run() {
    body.events.reserve(contents.items.size() / 2);
    body.touches.reserve(contents.items.size() / 2);
    for (node = 0; node < graph.size(); ++node) {
      body.firstEvents.push_back(body.events.size());
      if (node >= graph.exitNode())
        add({.kind = node == graph.exitNode() ? Event::Kind::exit : Event::Kind::halt,
             .concerns = Concern::any});
      else if (graph.isReachable(node))
        addNode();
      else
        addUnreachableNode();
    }
    body.firstEvents.push_back(body.events.size());
    if (mlir::Region *region = bodyRegion(body.function))
      for (const mlir::Value argument : region->getArguments())
        body.parameters.push_back(bases.of(argument));
    body.bases = std::move(bases.all);
    IRLENS_ASSERT(llvm::none_of(body.bases, [](const Base &base) { return base.roots.empty(); }));
    indexByRoot();
    addConcerns();
  }

private:
  /// The event takes the touches that were added since the last one.
  Index add(Event event) {
    IRLENS_ASSERT(body.events.empty() || body.events.back().node <= node);
    event.node = node;
    event.firstTouch = body.events.empty() ? 0 : body.events.back().endTouch;
    event.endTouch = body.touches.size();
    body.events.push_back(event);
    return body.events.size() - 1;
  }

  void addTouch(mlir::OpOperand &operand, AddressUse use, Index position = none) {
    Index base = bases.of(operand.get());
    // The value is defined outside of these ops, as one at module level can be, or it is a null
    // that this function or another may take for an address.
    const bool mayBeAccessed = use.accesses() || position != none;
    if (base == none || (mayBeAccessed && bases.all[base].kind == Base::Kind::null)) {
      base = bases.byValue[operand.get()] = bases.all.size();
      bases.all.push_back({Base::Kind::untraced, 0, operand.get(), {base}});
    }
    // What may run later can use the address at any time.
    for (const Index root : bases.all[base].roots) {
      const FlowGraph::Node &origin = graph[bases.all[root].node];
      if (origin.job != graph[node].job)
        use.escape = Escape::kept;
      else if (origin.task != graph[node].task && !use.escapes())
        use.escape = Escape::borrowed;
    }
    body.touches.push_back({&operand, base, position, use});
  }

  void addDefinitions(mlir::ValueRange values) {
    if (!graph.components.inCycle[node])
      return;
    for (const mlir::Value value : values)
      if (const Index base = bases.of(value); base != none && bases.all[base].value == value &&
                                              bases.all[base].kind != Base::Kind::global) {
        body.touches.push_back({.base = base});
        add({.kind = Event::Kind::definition});
      }
  }

  void addNode() {
    if (graph.components.isHeader[node])
      add({.kind = Event::Kind::lap, .concerns = Concern::laps});
    if (mlir::Block *block = contents.blocks[node]) {
      if (graph.components.inCycle[node])
        body.loopBlocks.insert(block);
      addDefinitions(block->getArguments());
    }
    for (const auto [op, phase] : contents.itemsOf(node)) {
      if (phase == Phase::returning)
        addReturn(op);
      else
        addOp(op, phase);
    }
  }

  void addUnreachableNode() {
    for (const auto [op, phase] : contents.itemsOf(node))
      if (phase != Phase::around && readsOrWrites(effectsOf(op)))
        body.accessors.push_back({op, none, none, none});
  }

  void addReturn(mlir::Operation *op) {
    const std::size_t before = body.touches.size();
    for (mlir::OpOperand &operand : op->getOpOperands())
      if (isAddress(operand.get().getType()))
        addTouch(operand, {}, operand.getOperandNumber());
    if (body.touches.size() != before)
      add({.op = op, .kind = Event::Kind::returning});
  }

  void addOp(mlir::Operation *op, Phase phase) {
    OpEffects effects = effectsOf(op);
    // Once bufferized, a tensor that was made of a buffer is read where it is used.
    effects.fence |= hasTensorOfBuffer && hasTensor(op->getOperandTypes());
    hasTensorOfBuffer |= readsOrWrites(effects) && hasTensor(op->getResultTypes());
    const bool isCall = phase != Phase::after && isPlainCall(op);
    if ((isCall || effects.opaque) && returnsTwiceByName(calledName(op, isCall)))
      secondReturn = op;
    const bool isSplit = isCall || phase != Phase::whole;
    const Timing timing = isSplit && readsOrWrites(effects) ? timingOf(op) : Timing::unknown;
    const mlir::OperandRange arguments =
        isPlainCall(op) ? llvm::cast<mlir::CallOpInterface>(op).getArgOperands()
                        : op->getOperands().take_front(0);

    Index event = none;
    if (isSplit && phase != Phase::after && timing != Timing::after)
      event = addEffects(op, effects, arguments, timing == Timing::unknown);
    // A call's results are defined first, so that they keep the names that a return gives them.
    if (isCall)
      addDefinitions(op->getResults());
    const Index call = isCall ? addCall(op, arguments) : none;
    if (phase == Phase::around) {
      if (timing == Timing::before)
        earlyEvents[op] = event;
      return;
    }
    if (timing != Timing::before)
      event = addEffects(op, effects, arguments, false);
    else if (phase == Phase::after)
      event = compat::lookupOr(earlyEvents, op, none);

    if (readsOrWrites(effects))
      body.accessors.push_back({op, event, node, static_cast<Index>(body.events.size())});
    if (call != none)
      for (const mlir::OpResult result : op->getOpResults())
        if (const Index base = bases.of(result); base != none)
          body.callResults[{call, result.getResultNumber()}] = base;
    if (!isCall)
      addDefinitions(op->getResults());
  }

  Index addEffects(mlir::Operation *op, const OpEffects &effects, mlir::OperandRange arguments,
                   bool tentative) {
    const std::size_t before = body.touches.size();
    for (auto [operand, use] : effects.operands) {
      const bool isArgument =
          !arguments.empty() &&
          operand->getOperandNumber() - arguments.getBeginOperandIndex() < arguments.size();
      if (isArgument || bases.traced.contains(operand))
        use.escape = Escape::none;
      if (use.accesses() || use.escapes())
        addTouch(*operand, use);
    }
    const bool isShared = effects.opaque || effects.fence;
    if (body.touches.size() == before && !isShared)
      return none;
    return add({.op = op,
                .opaque = effects.opaque,
                .fence = effects.fence,
                .tentative = tentative,
                .concerns = isShared ? Concern::exposed : std::uint8_t{0}});
  }

  Index addCall(mlir::Operation *op, mlir::OperandRange arguments) {
    for (const auto [position, argument] : llvm::enumerate(arguments))
      if (isAddress(argument.getType()))
        addTouch(op->getOpOperand(arguments.getBeginOperandIndex() + position), {}, position);
    return add({.op = op, .kind = Event::Kind::call, .concerns = Concern::exposed});
  }

  void addEscape(Index root, Escape escape, mlir::Operation *op, Moment moment) {
    RootUses &ofRoot = body.uses[root];
    ofRoot.escapes = std::min(ofRoot.escapes, moment);
    if (escape > ofRoot.worstEscape) {
      ofRoot.worstEscape = escape;
      ofRoot.escapesAt = op;
    }
  }

  void indexByRoot() {
    body.uses.resize(body.bases.size());
    for (const Index root : bases.lost)
      addEscape(root, Escape::kept, nullptr, 0);
    for (const auto &[root, op] : bases.carried)
      body.uses[root].carriedBy = op;
    for (const Base &base : body.bases)
      if (base.kind == Base::Kind::choice)
        for (const Index root : base.roots)
          body.uses[root].isChosen = true;
    for (const auto [index, event] : llvm::enumerate(body.events))
      for (const Touch &touch : body.touchesOf(event))
        for (const Index root : body.bases[touch.base].roots) {
          RootUses &ofRoot = body.uses[root];
          if (ofRoot.events.empty() || ofRoot.events.back() != index)
            ofRoot.events.push_back(index);
          if (touch.use.escapes())
            addEscape(root, touch.use.escape, event.op, body.momentOf(index));
          if (event.kind == Event::Kind::call)
            ofRoot.calls.emplace_back(index, touch.position);
          ofRoot.isReturned |= event.kind == Event::Kind::returning;
          ofRoot.isRead |= touch.use.reads;
        }
    // Whatever is called after `setjmp` may jump back there, and go on to touch any local.
    if (secondReturn)
      for (const auto [root, base] : llvm::enumerate(body.bases))
        if (base.kind != Base::Kind::choice)
          addEscape(root, Escape::kept, secondReturn, 0);
  }

  std::uint8_t concernOf(Index root) const {
    switch (body.bases[root].kind) {
    case Base::Kind::argument:
      return Concern::arguments;
    case Base::Kind::global:
      return Concern::globals;
    case Base::Kind::untraced:
      return Concern::exposed;
    default:
      return body.uses[root].isLent() ? Concern::lentLocals : 0;
    }
  }

  void addConcerns() {
    for (Event &event : body.events)
      for (const Touch &touch : body.touchesOf(event))
        if (touch.use.accesses() || event.kind == Event::Kind::call)
          for (const Index root : body.bases[touch.base].roots)
            event.concerns |= concernOf(root);
  }

  Body &body;
  const FlowGraph &graph;
  const FlowGraph::Contents &contents;
  Bases bases;
  Index node = 0;
  mlir::Operation *secondReturn = nullptr;
  bool hasTensorOfBuffer = false;
  llvm::SmallDenseMap<mlir::Operation *, Index> earlyEvents;
};

Body::Body(mlir::Operation *function, FlowGraph flow, const FlowGraph::Contents &contents)
    : function(function), graph(std::move(flow)) {
  Builder(*this, contents).run();
}

Moment Body::momentOf(Index node, Index event) const {
  const Moment component = graph.size() - graph.components.numbers[node];
  return component << 32 | (graph.components.inCycle[node] ? 0 : event);
}

llvm::ArrayRef<Index> Body::eventsWith(std::uint8_t concerns) const {
  for (const auto &[known, indices] : eventsByConcern)
    if (known == concerns)
      return indices;
  std::vector<Index> indices;
  for (const auto [index, event] : llvm::enumerate(events))
    if ((event.concerns & concerns) != 0)
      indices.push_back(index);
  return eventsByConcern.emplace_back(concerns, std::move(indices)).second;
}

const Accessor *Body::accessorOf(mlir::Operation *op) const {
  if (accessorsByOp.empty())
    for (const Accessor &accessor : accessors)
      accessorsByOp[accessor.op] = &accessor;
  return accessorsByOp.lookup(op);
}

static void addScope(UnitBodies &bodies, mlir::Operation *scope);

static void addBody(UnitBodies &bodies, mlir::Operation *scope, mlir::Operation *function,
                    auto &&source) {
  FlowGraph::Contents contents;
  FlowGraph graph(source, contents);
  if (!contents.items.empty())
    bodies.byScope[scope] = &bodies.all.emplace_back(function, std::move(graph), contents);
  for (mlir::Operation *inner : contents.ownScopes)
    addScope(bodies, inner);
}

static void addScope(UnitBodies &bodies, mlir::Operation *scope) {
  if (mlir::Region *region = bodyRegion(scope); region && !region->empty())
    return addBody(bodies, scope, scope, *region);
  llvm::SmallVector<mlir::Operation *> ops;
  for (mlir::Region &region : scope->getRegions())
    llvm::append_range(ops, llvm::make_pointer_range(region.getOps()));
  addBody(bodies, scope, nullptr, llvm::ArrayRef(ops));
}

static mlir::Operation *scopeAround(mlir::Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isOwnScope(op));
  return op;
}

static void addUnit(UnitBodies &bodies, const ParsedUnit &unit) {
  if (unit.ops.size() == 1 && isOwnScope(unit.ops.front()))
    addScope(bodies, unit.ops.front());
  else if (!unit.ops.empty())
    addBody(bodies, scopeAround(unit.ops.front()), nullptr, llvm::ArrayRef(unit.ops));
}

void UnitBodies::build(ParsedUnit &unit) {
  unit.caches.get<UnitBodies>(DependsOn::owner(),
                              [&](UnitBodies &bodies) { addUnit(bodies, unit); });
}

const UnitBodies &UnitBodies::of(Program &program, ParsedUnit &unit) {
  return unit.caches.get<UnitBodies>(DependsOn::owner(), [&](UnitBodies &bodies) {
    bodies.stepFailure = program.guard({"tracing memory", unit.fingerprint, unit.textBytes},
                                       [&] { addUnit(bodies, unit); });
  });
}

const Body *UnitBodies::around(mlir::Operation *op) const {
  return byScope.lookup(scopeAround(op));
}

} // namespace irlens::passes::access
