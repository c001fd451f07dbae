#include "passes/escape/Bases.h"

#include "passes/common/Effects.h"
#include "passes/compat/Support.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/MemorySlotInterfaces.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

namespace irlens::passes::access {
namespace {

using Kind = Base::Kind;

/// A chain of selects would otherwise have quadratically many roots.
constexpr std::size_t mostRoots = 32;

/// An address, and those that it is copied or computed from.
struct Derivation {
  enum class Form : std::uint8_t {
    root,
    view,
    merge,
    /// What a local variable holds: any value that was stored to it, in any earlier iteration.
    content,
  };
  mlir::Value value;
  Index node = 0;
  Form form = Form::root;
  Index base = none;
  llvm::SmallVector<Index, 2> inputs;
};
using Form = Derivation::Form;

/// An address that goes into a merge, or into a variable whose loads may give any that it has held.
struct PassedAddress {
  mlir::OpOperand *from;
  Index to;
  mlir::Operation *variable = nullptr;
};

/// The only uses of an allocation that serves as a pointer variable.
struct Variable {
  llvm::SmallVector<mlir::OpOperand *> stored;
  llvm::SmallVector<mlir::Value> loaded;
};

/// Has room for one address, which it does not take over from other memory, as a clone would. The
/// elements of an array that a pointer names are reached through offsets, which no variable has.
bool startsAsOneEmptySlot(mlir::Value allocation) {
  const auto memref = llvm::dyn_cast<mlir::ShapedType>(allocation.getType());
  return (!memref || (memref.hasStaticShape() && memref.getNumElements() == 1)) &&
         llvm::none_of(allocation.getDefiningOp()->getOperandTypes(), isAddress);
}

std::optional<Variable> asVariable(mlir::Value allocation) {
  if (!startsAsOneEmptySlot(allocation))
    return std::nullopt;
  Variable variable;
  mlir::Type held;
  for (mlir::OpOperand &use : allocation.getUses()) {
    mlir::Operation *user = use.getOwner();
    auto promotable = llvm::dyn_cast<mlir::PromotableMemOpInterface>(user);
    const mlir::MemorySlot slot{allocation, held};
    mlir::Value value;
    if (promotable && user->getNumResults() == 1 && promotable.loadsFrom(slot)) {
      value = variable.loaded.emplace_back(user->getResult(0));
    } else if (promotable && use.getOperandNumber() == 1 && promotable.storesTo(slot)) {
      value = variable.stored.emplace_back(&user->getOpOperand(0))->get();
    } else if (onlyInspects(user)) {
      continue;
    }
    if (!value || !isAddress(value.getType()) || (held && held != value.getType()))
      return std::nullopt;
    held = value.getType();
  }
  return variable.stored.empty() ? std::nullopt : std::optional(std::move(variable));
}

/// Whether a view may lie beyond the first page if its source is null.
bool mayLeadFarFromNull(mlir::Value view) {
  mlir::Operation *op = view.getDefiningOp();
  const auto isFar = [](mlir::Value offset) {
    llvm::APInt number;
    return !mlir::matchPattern(offset, mlir::m_ConstantInt(&number)) || number.uge(4096);
  };
  return llvm::isa<mlir::LLVM::LLVMPointerType>(view.getType()) &&
         llvm::any_of(op->getOperands().drop_front(), isFar);
}

class Tracer {
public:
  Tracer(Bases &bases, const FlowGraph &graph, const FlowGraph::Contents &contents,
         mlir::Region *body)
      : bases(bases), graph(graph), contents(contents), body(body) {}

  void run() {
    declareAll();
    for (const auto &[node, from, to] : contents.forwards)
      if (graph.isReachable(node) && !contents.produced.contains(to) && bases.byValue.contains(to))
        derive(find(to), Form::merge, *from);
      else if (graph.isReachable(node) && contents.produced.contains(to))
        untraceable.push_back(from);
      else
        bases.traced.insert(from);
    // One operand can go to two places, and escapes if either is not traced.
    for (mlir::OpOperand *operand : untraceable)
      bases.traced.erase(operand);
    for (Index at = 0; at < derivations.size(); ++at)
      if (derivations[at].form == Form::root)
        classify(at);
    for (const mlir::Value allocation : allocations)
      if (const std::optional<Variable> variable = asVariable(allocation))
        traceThrough(allocation, *variable);
    untraceOffsetNulls();
    resolveAll();
    findCarried();
    for (auto &[value, index] : bases.byValue)
      index = derivations[index].base;
  }

private:
  /// Until `resolveAll`, `byValue` gives derivations.
  Index find(mlir::Value value, Index node = 0) {
    const auto [entry, isNew] = bases.byValue.try_emplace(value, derivations.size());
    if (isNew)
      derivations.push_back({value, node});
    return entry->second;
  }

  void declareAll() {
    const auto declare = [&](mlir::ValueRange values, Index node) {
      for (const mlir::Value value : values)
        if (isAddress(value.getType()))
          find(value, node);
    };
    bases.byValue.reserve(contents.items.size() / 3);
    if (body)
      declare(body->getArguments(), 0);
    for (Index node = 0; node < graph.size(); ++node) {
      if (!graph.isReachable(node))
        continue;
      if (mlir::Block *block = contents.blocks[node])
        declare(block->getArguments(), node);
      for (const auto [op, phase] : contents.itemsOf(node))
        if (phase != FlowGraph::Phase::around && op->getNumResults() != 0)
          declare(op->getResults(), node);
    }
  }

  void derive(Index at, Form form, mlir::OpOperand &from) {
    const Index input = find(from.get());
    derivations[at].form = form;
    derivations[at].inputs.push_back(input);
    bases.traced.insert(&from);
    if (form == Form::merge)
      copies.push_back({&from, at});
  }

  Index addBase(Kind kind, const Derivation &derivation) {
    const Index index = bases.all.size();
    bases.all.push_back({kind, derivation.node, derivation.value, {index}});
    return index;
  }

  Kind kindOf(mlir::BlockArgument argument) const {
    if (!body || argument.getOwner() != &body->front())
      return Kind::untraced;
    return isMarked(argument, "llvm.byval") ? Kind::stack : Kind::argument;
  }

  /// Null is an address like any other outside of LLVM's first address space, and in a function
  /// that says so.
  bool namesNoMemory(mlir::OpResult result) const {
    const auto pointer = llvm::dyn_cast<mlir::LLVM::LLVMPointerType>(result.getType());
    return has(result.getOwner(), Fact::noAddress) &&
           (!pointer || pointer.getAddressSpace() == 0) &&
           !(body && hasLlvmAttribute(body->getParentOp(), "null_pointer_is_valid"));
  }

  void classify(Index at) {
    const auto result = llvm::dyn_cast<mlir::OpResult>(derivations[at].value);
    const auto setRoot = [&](Kind kind) {
      derivations[at].base = addBase(kind, derivations[at]);
      bases.all.back().isNoAlias = isMarked(derivations[at].value, "llvm.noalias");
    };
    if (!result)
      return setRoot(kindOf(llvm::cast<mlir::BlockArgument>(derivations[at].value)));

    mlir::Operation *op = result.getOwner();
    if (mlir::OpOperand *source = viewedOperand(result)) {
      derive(at, Form::view, *source);
    } else if (auto select = llvm::dyn_cast<mlir::SelectLikeOpInterface>(op)) {
      for (mlir::OpOperand &operand : op->getOpOperands())
        if (operand.get() == select.getTrueValue() || operand.get() == select.getFalseValue())
          derive(at, Form::merge, operand);
    } else if (const std::optional<Storage> storage = allocatedStorage(result)) {
      setRoot(*storage == Storage::stack ? Kind::stack : Kind::heap);
      allocations.push_back(result);
    } else if (const mlir::SymbolRefAttr symbol = addressedSymbol(op)) {
      const auto [entry, isNew] = globals.try_emplace(symbol, bases.all.size());
      if (isNew)
        addBase(Kind::global, {result, 0});
      derivations[at].base = entry->second;
    } else {
      setRoot(namesNoMemory(result) ? Kind::null : Kind::untraced);
    }
  }

  void traceThrough(mlir::Value allocation, const Variable &variable) {
    const Index content = derivations.size();
    derivations.emplace_back();
    for (mlir::OpOperand *stored : variable.stored)
      derive(content, Form::content, *stored);
    mlir::OpOperand &first = *variable.stored.front();
    const Index firstBase = find(first.get());
    const bool repeats = graph.components.inCycle[derivations[firstBase].node];
    bool isContentRead = false;
    for (const mlir::Value loaded : variable.loaded) {
      if (!bases.byValue.contains(loaded))
        continue;
      // After the only store, in the same iteration, a load gives just what was stored.
      const bool isCopy = variable.stored.size() == 1 && repeats &&
                          dominance.hasSSADominance(first.getOwner()->getBlock()) &&
                          dominance.properlyDominates(first.getOwner(), loaded.getDefiningOp(),
                                                      /*enclosingOpOk=*/false);
      Derivation &load = derivations[find(loaded)];
      load.form = isCopy ? Form::view : Form::merge;
      load.base = none;
      load.inputs = {isCopy ? firstBase : content};
      isContentRead |= !isCopy;
    }
    if (isContentRead)
      for (mlir::OpOperand *stored : variable.stored)
        copies.push_back({stored, content, allocation.getDefiningOp()});
  }

  /// A merge leaves null out, which is wrong if an offset then makes an address of it.
  void untraceOffsetNulls() {
    llvm::SmallVector<Index> pending;
    for (const Derivation &derivation : derivations)
      if (derivation.form == Form::view && mayLeadFarFromNull(derivation.value))
        pending.push_back(derivation.inputs.front());
    llvm::BitVector seen(derivations.size());
    while (!pending.empty()) {
      const Index at = pending.pop_back_val();
      if (seen[at])
        continue;
      seen.set(at);
      pending.append(derivations[at].inputs);
      if (const Index base = derivations[at].base;
          base != none && bases.all[base].kind == Kind::null)
        bases.all[base].kind = Kind::untraced;
    }
  }

  void resolveAll() {
    const Components components(derivations.size(), derivations.size(),
                                [&](Index at) { return llvm::ArrayRef(derivations[at].inputs); });
    for (llvm::ArrayRef<Index> rest = components.order; !rest.empty();) {
      const llvm::ArrayRef<Index> members = rest.take_while(
          [&](Index at) { return components.numbers[at] == components.numbers[rest.front()]; });
      rest = rest.drop_front(members.size());
      Derivation &first = derivations[members.front()];
      if (first.form == Form::view && !components.inCycle[members.front()]) {
        first.base = derivations[first.inputs.front()].base;
        // An offset from null is how some programs turn a number into an address.
        if (first.base != none && bases.all[first.base].kind == Kind::null)
          first.base = addBase(Kind::untraced, first);
      } else if (first.form != Form::root) {
        resolve(members);
      }
    }
  }

  /// A value can hold the address from an earlier run of an alloca only if it is there before the
  /// alloca runs. A variable keeps its contents, unless it is allocated anew as often.
  bool outlivesRun(mlir::Operation *alloca, const PassedAddress &copy) {
    if (!copy.variable)
      return dominance.properlyDominates(derivations[copy.to].value, alloca);
    return copy.variable->getBlock() != alloca->getBlock() &&
           !dominance.properlyDominates(alloca, copy.variable);
  }

  void findCarried() {
    for (const PassedAddress &copy : copies) {
      // A store that never runs may store a value that has no base.
      const Index source = derivations[find(copy.from->get())].base;
      if (source == none)
        continue;
      for (const Index root : bases.all[source].roots) {
        const Base &base = bases.all[root];
        mlir::Operation *alloca = base.kind == Kind::stack ? base.value.getDefiningOp() : nullptr;
        if (alloca && graph.components.inCycle[base.node] && outlivesRun(alloca, copy))
          bases.carried.try_emplace(root, copy.from->getOwner());
      }
    }
  }

  /// Its definition runs at most once in a call, so every copy of it is of that one run.
  bool isDefinedOnce(Index base) const {
    return bases.all[base].value && !graph.components.inCycle[bases.all[base].node];
  }

  /// The one base that all of `sources` come to, or `none`.
  Index commonBase(llvm::ArrayRef<Index> sources, bool throughMemory) const {
    if (sources.size() == 1 && !throughMemory && bases.all[sources.front()].value &&
        bases.all[sources.front()].kind != Kind::null)
      return sources.front();
    Index common = none;
    for (const Index source : sources) {
      if (bases.all[source].kind == Kind::null)
        continue;
      if (common != none || !isDefinedOnce(source))
        return none;
      common = source;
    }
    return common;
  }

  /// `members` are derived from each other, and from addresses whose bases are known.
  void resolve(llvm::ArrayRef<Index> members) {
    llvm::SmallSetVector<Index, 8> sources;
    bool throughMemory = false;
    for (const Index at : members) {
      throughMemory |= derivations[at].form == Form::content;
      for (const Index input : derivations[at].inputs)
        if (derivations[input].base != none)
          sources.insert(derivations[input].base);
    }
    if (const Index common = commonBase(sources.getArrayRef(), throughMemory); common != none) {
      for (const Index at : members)
        derivations[at].base = common;
      return;
    }

    llvm::SmallSetVector<Index, 8> roots;
    for (const Index source : sources)
      if (bases.all[source].kind != Kind::null)
        compat::insertAll(roots, bases.all[source].roots);
    const bool isKept = !roots.empty() && roots.size() <= mostRoots;
    if (!isKept)
      llvm::append_range(bases.lost, roots);
    const auto addChoice = [&](Index at) {
      derivations[at].base = addBase(isKept ? Kind::choice : Kind::untraced, derivations[at]);
      if (isKept)
        bases.all.back().roots.assign(roots.begin(), roots.end());
    };
    for (const Index at : members)
      if (derivations[at].form != Form::view)
        addChoice(at);
    for (const Index at : members) {
      llvm::SmallSetVector<Index, 8> views;
      Index source = at;
      while (derivations[source].base == none && views.insert(source))
        source = derivations[source].inputs.front();
      // A graph region allows a ring of views.
      if (derivations[source].base == none)
        addChoice(source);
      for (const Index view : views)
        derivations[view].base = derivations[source].base;
    }
  }

  Bases &bases;
  const FlowGraph &graph;
  const FlowGraph::Contents &contents;
  mlir::Region *body;
  std::vector<Derivation> derivations;
  std::vector<PassedAddress> copies;
  llvm::SmallVector<mlir::Value> allocations;
  llvm::SmallVector<mlir::OpOperand *> untraceable;
  llvm::SmallDenseMap<mlir::SymbolRefAttr, Index> globals;
  mlir::DominanceInfo dominance;
};

} // namespace

Bases::Bases(const FlowGraph &graph, const FlowGraph::Contents &contents, mlir::Region *body) {
  Tracer(*this, graph, contents, body).run();
}

} // namespace irlens::passes::access
