#include "passes/escape/Links.h"

#include "passes/common/Attributes.h"
#include "passes/compat/Interfaces.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

namespace irlens::passes::access {
namespace {

using Cause = Obstacle::Cause;
using mlir::LLVM::linkage::Linkage;

bool hasLinkage(mlir::Operation *function, std::initializer_list<Linkage> linkages) {
  // A `func.func` has the attribute under its dialect's prefix.
  const auto attribute = function->getAttrOfType<mlir::LLVM::LinkageAttr>(
      function->hasAttr("linkage") ? "linkage" : "llvm.linkage");
  return attribute && llvm::is_contained(linkages, attribute.getLinkage());
}

void narrowByAttribute(mlir::Operation *op, Callee &callee) {
  if (const auto effects = op->getAttrOfType<mlir::LLVM::MemoryEffectsAttr>("memory_effects")) {
    callee.touchesArguments &= effects.getArgMem() != mlir::LLVM::ModRefInfo::NoModRef;
    callee.touchesOtherMemory &= compat::allowsOtherMemory(effects);
  }
  callee.mayUnwind &= !op->hasAttr("no_unwind");
}

/// The call reads such an argument to copy it, whatever the callee does.
bool hasByValArgument(mlir::Operation *op) {
  const auto arguments = op->getAttrOfType<mlir::ArrayAttr>("arg_attrs");
  return arguments && llvm::any_of(arguments.getAsRange<mlir::DictionaryAttr>(),
                                   [](auto marks) { return marks.contains("llvm.byval"); });
}

/// The calls of one unit, by the last part of the name that they call.
struct UnitCalls {
  static const UnitCalls &of(ParsedUnit &unit, const UnitBodies &bodies) {
    return unit.caches.get<UnitCalls>(DependsOn::owner(), [&](UnitCalls &calls) {
      for (const Body &body : bodies.all)
        for (const auto [index, event] : llvm::enumerate(body.events))
          if (event.kind == Event::Kind::call)
            if (const mlir::SymbolRefAttr name = calledSymbol(event.op))
              calls.byName[name.getLeafReference()].push_back({&body, static_cast<Index>(index)});
    });
  }

  llvm::DenseMap<mlir::StringAttr, llvm::SmallVector<CallSite, 1>> byName;
};

/// The last parts of the names that one unit uses other than to call them.
struct UnitReferences {
  static const UnitReferences &of(ParsedUnit &unit) {
    return unit.caches.get<UnitReferences>(DependsOn::owner(), [&](UnitReferences &references) {
      for (mlir::Operation *top : unit.ops)
        top->walk([&](mlir::Operation *op) { references.addFrom(op); });
    });
  }

  void addFrom(mlir::Operation *op) {
    mlir::SymbolRefAttr called = isPlainCall(op) ? calledSymbol(op) : nullptr;
    for (const mlir::NamedAttribute named : allAttributesOf(op)) {
      mlir::Attribute attribute = named.getValue();
      if (attribute == called)
        called = nullptr;
      else if (mayHoldSymbols(attribute) && seen.insert(attribute).second)
        attribute.walk([&](mlir::SymbolRefAttr name) { names.insert(name.getLeafReference()); });
    }
  }

  /// Debug information and alias scopes, which are large, name no function.
  static bool mayHoldSymbols(mlir::Attribute attribute) {
    if (const auto array = llvm::dyn_cast<mlir::ArrayAttr>(attribute))
      return llvm::any_of(array, mayHoldSymbols);
    return !llvm::isa<mlir::IntegerAttr, mlir::DenseArrayAttr, mlir::TypeAttr>(attribute) &&
           attribute.getDialect().getNamespace() != "llvm";
  }

  llvm::DenseSet<mlir::StringAttr> names;
  llvm::DenseSet<mlir::Attribute> seen;
};

} // namespace

bool isPrivate(mlir::Operation *function) {
  return llvm::isa_and_present<mlir::SymbolOpInterface>(function) &&
         (mlir::SymbolTable::getSymbolVisibility(function) ==
              mlir::SymbolTable::Visibility::Private ||
          hasLinkage(function, {Linkage::Internal, Linkage::Private}));
}

// The inline definition of a C function need not do what the external one does.
bool hasReplaceableLinkage(mlir::Operation *function) {
  return hasLinkage(function, {Linkage::Weak, Linkage::Linkonce, Linkage::ExternWeak,
                               Linkage::AvailableExternally});
}

Links &Links::of(Program &program) {
  return program.caches().get<Links>(DependsOn::program(program),
                                     [&](Links &links) { links.program = &program; });
}

Callee Links::resolve(mlir::Operation *call) {
  const mlir::SymbolRefAttr name = calledSymbol(call);
  if (!name)
    return {.cause = Cause::indirectCall};
  const SymbolLookup found = program->lookup(call, name);
  if (found.notParsed)
    return {.cause = Cause::calleeNotParsed};
  auto callable = llvm::dyn_cast_if_present<mlir::CallableOpInterface>(found.op);
  // A naked function takes its arguments from registers, whatever its body and attributes say.
  if (!callable || hasLlvmAttribute(callable, "naked"))
    return {};

  const Body *body = nullptr;
  if (ParsedUnit *unit = program->unitOf(callable); unit && callable.getCallableRegion()) {
    const UnitBodies &bodies = UnitBodies::of(*program, *unit);
    if (bodies.stepFailure)
      return {.cause = Cause::calleeNotParsed};
    body = bodies.byScope.lookup(callable);
  }
  if (body && !hasReplaceableLinkage(callable))
    return {.body = body};
  Callee callee{.declaration = callable, .defaultBody = body};
  narrowByAttribute(call, callee);
  narrowByAttribute(callable, callee);
  callee.touchesArguments |= hasByValArgument(call) || hasByValArgument(callable);
  return callee;
}

Callee Links::calleeOf(mlir::Operation *call) {
  const auto [entry, isNew] = callees.try_emplace(call);
  if (isNew)
    entry->second = resolve(call);
  return entry->second;
}

llvm::ArrayRef<CallSite> Links::callersOf(const Body &body) {
  const auto [entry, isNew] = callers.try_emplace(&body);
  auto symbol = llvm::dyn_cast_if_present<mlir::SymbolOpInterface>(body.function);
  if (!isNew || !symbol)
    return entry->second;
  for (ParsedUnit *unit : program->mentions(symbol).units) {
    const auto &byName = UnitCalls::of(*unit, UnitBodies::of(*program, *unit)).byName;
    if (const auto found = byName.find(symbol.getNameAttr()); found != byName.end())
      for (const CallSite &site : found->second)
        if (calleeOf(site.body->events[site.event].op).body == &body)
          entry->second.push_back(site);
  }
  return entry->second;
}

std::optional<Cause> Links::unknownCallersOf(const Body &body) {
  return isPrivate(body.function) ? hiddenCallersOf(body) : Cause::unknownCaller;
}

std::optional<Cause> Links::hiddenCallersOf(const Body &body) {
  const auto find = [&]() -> std::optional<Cause> {
    if (!llvm::isa_and_present<mlir::SymbolOpInterface>(body.function))
      return Cause::unknownCaller;
    const Mentions mentions = program->mentions(body.function);
    const mlir::StringAttr name = mlir::SymbolTable::getSymbolName(body.function);
    if (mentions.someNotParsed || llvm::any_of(mentions.units, [&](ParsedUnit *unit) {
          return UnitBodies::of(*program, *unit).stepFailure.has_value();
        }))
      return Cause::callerNotParsed;
    if (!mentions.modules.empty() || llvm::any_of(mentions.units, [&](ParsedUnit *unit) {
          return UnitReferences::of(*unit).names.contains(name);
        }))
      return Cause::unknownCaller;
    return std::nullopt;
  };
  const auto [entry, isNew] = hiddenCallers.try_emplace(&body);
  if (isNew)
    entry->second = find();
  return entry->second;
}

bool Links::callsReturningTwice(const Body &body) {
  const auto [entry, isNew] = returningTwice.try_emplace(&body);
  if (isNew)
    entry->second = llvm::any_of(body.events, [&](const Event &event) {
      const mlir::SymbolRefAttr name =
          event.kind == Event::Kind::call ? calledSymbol(event.op) : nullptr;
      mlir::Operation *callee = name ? program->lookup(event.op, name).op : nullptr;
      return callee && hasLlvmAttribute(callee, "returns_twice");
    });
  return entry->second;
}

const Links::Globals &Links::globalsOf(const Body &body) {
  const auto [entry, isNew] = globals.try_emplace(&body);
  if (!isNew)
    return entry->second;
  for (const auto [index, base] : llvm::enumerate(body.bases)) {
    if (base.kind != Base::Kind::global || body.uses[index].events.empty())
      continue;
    mlir::Operation *user = base.value.getDefiningOp();
    mlir::Operation *global = program->lookup(user, addressedSymbol(user)).op;
    if (global && global->getName().getStringRef() == "llvm.mlir.alias")
      global = nullptr;
    entry->second.definitions[index] = global;
    entry->second.bases[global].push_back(index);
  }
  return entry->second;
}

std::variant<Links::Root, Escape> Links::receiverOf(mlir::Operation *call, Index position) {
  const Callee callee = calleeOf(call);
  if (!callee.body) {
    auto function = llvm::dyn_cast_if_present<mlir::FunctionOpInterface>(callee.declaration);
    if (marksArgument(call, position, "llvm.nocapture") ||
        (function && position < function.getNumArguments() &&
         function.getArgAttr(position, "llvm.nocapture")))
      return Escape::none;
    return callee.cause == Cause::calleeNotParsed ? Escape::kept : Escape::unknown;
  }
  const Index parameter = callee.body->parameter(position);
  if (parameter == none)
    return Escape::kept;
  if (callee.body->copiesArgument(position))
    return Escape::none;
  return Root(callee.body, parameter);
}

bool Links::isCaptured(Root parameter, Escape atLeast) {
  llvm::DenseMap<Root, bool> &known = captured[static_cast<std::size_t>(atLeast)];
  // Each parameter that the address is passed on to, with the one that passed it.
  llvm::SmallMapVector<Root, Root, 8> reached;
  reached.try_emplace(parameter);
  const auto keepsIt = [&](Root root) {
    if (const auto found = known.find(root); found != known.end())
      return found->second;
    const RootUses &uses = root.first->uses[root.second];
    // What such an argument's function does with it, out of our sight, ends with the call.
    if (atLeast > Escape::borrowed &&
        isMarked(root.first->bases[root.second].value, "llvm.nocapture"))
      return false;
    if (uses.worstEscape >= atLeast || uses.isReturned)
      return true;
    for (const auto &[event, position] : uses.calls) {
      const auto receiver = receiverOf(root.first->events[event].op, position);
      if (const Root *next = std::get_if<Root>(&receiver))
        reached.try_emplace(*next, root);
      else if (std::get<Escape>(receiver) >= atLeast)
        return true;
    }
    return false;
  };
  for (std::size_t done = 0; done < reached.size(); ++done) {
    if (Root root = reached.begin()[done].first; keepsIt(root)) {
      for (; root.first; root = reached.lookup(root))
        known[root] = true;
      return true;
    }
  }
  for (const Root &root : llvm::make_first_range(reached))
    known[root] = false;
  return false;
}

bool Links::captures(mlir::Operation *call, Index position, Escape atLeast) {
  const std::variant<Root, Escape> receiver = receiverOf(call, position);
  const Root *parameter = std::get_if<Root>(&receiver);
  return parameter ? isCaptured(*parameter, atLeast) : std::get<Escape>(receiver) >= atLeast;
}

mlir::Operation *Links::escapeOf(const Body &body, Index root, Escape atLeast) {
  const RootUses &uses = body.uses[root];
  if (uses.worstEscape >= atLeast)
    return uses.escapesAt ? uses.escapesAt : body.bases[root].value.getDefiningOp();
  for (const auto &[event, position] : uses.calls)
    if (captures(body.events[event].op, position, atLeast))
      return body.events[event].op;
  return nullptr;
}

Moment Links::exposureOf(const Body &body, Index root, bool followCalls) {
  const RootUses &uses = body.uses[root];
  if (uses.calls.empty())
    return uses.escapes;
  const auto [entry, isNew] = exposures[followCalls].try_emplace({&body, root}, uses.escapes);
  if (isNew)
    for (const auto &[event, position] : uses.calls)
      if (body.momentOf(event) < entry->second &&
          (!followCalls || captures(body.events[event].op, position)))
        entry->second = body.momentOf(event);
  return entry->second;
}

} // namespace irlens::passes::access
