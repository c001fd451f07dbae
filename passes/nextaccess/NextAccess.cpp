#include "passes/nextaccess/NextAccess.h"

#include "passes/common/Names.h"
#include "passes/nextaccess/Search.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/SetVector.h"

namespace irlens::passes {
namespace {

using namespace access;

/// Steps that list nothing new, such as calls to one harmless function, must have a limit too.
constexpr std::size_t stepsPerListedOp = 32;

/// The codes of `Outlook::unknown`, beside `notParsed`.
enum class Unknown : std::uint8_t {
  externalCall,
  indirectCall,
  unknownEffects,
  returnsToUnknownCaller,
  tooMany
};
BOOST_DESCRIBE_ENUM(Unknown, externalCall, indirectCall, unknownEffects, returnsToUnknownCaller,
                    tooMany)

AccessEffect effectOf(AddressUse use) {
  if (use.frees)
    return AccessEffect::free;
  if (use.reads && use.writes)
    return AccessEffect::readWrite;
  return use.writes ? AccessEffect::write : AccessEffect::read;
}

std::string symbolName(mlir::StringAttr name) { return name ? mention(name) : "this code"; }

Reason explain(const Obstacle &obstacle) {
  using Cause = Obstacle::Cause;
  mlir::Operation *op = obstacle.op;
  const auto callee = [op] { return symbolName(calledSymbol(op).getLeafReference()); };
  const auto function = [op] {
    return symbolName(op ? op->getAttrOfType<mlir::StringAttr>("sym_name") : nullptr);
  };
  switch (obstacle.cause) {
  case Cause::externalCall:
    return {Unknown::externalCall, callee() + " is defined elsewhere, and can reach it", op};
  case Cause::unfollowedCall:
    return {Unknown::externalCall, "the call to " + callee() + " is not followed, and can reach it",
            op};
  case Cause::indirectCall:
    return {Unknown::indirectCall, "an indirect call can reach it", op};
  case Cause::unknownEffects:
    return {Unknown::unknownEffects,
            op->getName().getStringRef().str() + " does not say which memory it touches", op};
  case Cause::unknownCaller:
    return {Unknown::returnsToUnknownCaller,
            function() + " returns to an unknown caller that can reach it", op};
  case Cause::calleeNotParsed:
    return {NoAnswer::notParsed, callee() + " could not be read, and may reach it", op};
  case Cause::callerNotParsed:
    return {NoAnswer::notParsed,
            "a caller of " + function() + " could not be read, and may reach it", op};
  }
  llvm_unreachable("every cause is handled");
}

class Lister : public Observer {
public:
  explicit Lister(const NextAccessOptions &options) : options(options) {}

  bool meets(const Event &event, AddressUse use, llvm::ArrayRef<Hit> hits,
             const Target & /*target*/) override {
    const bool certain = llvm::any_of(hits, [](const Hit &hit) { return hit.certain; });
    const NextOp found{event.op, effectOf(use), certain};
    const auto [entry, isNew] = positions.try_emplace(event.op, outlook.next.size());
    if (isNew) {
      outlook.next.push_back(found);
    } else {
      NextOp &listed = outlook.next[entry->second];
      listed.certain &= certain;
      if (listed.effect != found.effect && listed.effect != AccessEffect::free)
        listed.effect = use.frees ? AccessEffect::free : AccessEffect::readWrite;
    }
    return !certain || event.tentative;
  }

  void meets(const Obstacle &obstacle) override {
    if (!outlook.unknown)
      outlook.unknown = explain(obstacle);
  }

  void meetsEnd(const Target & /*target*/) override { outlook.mayEnd = true; }

  bool hasEnough(std::size_t steps) override {
    return outlook.next.size() > limit() ||
           steps > std::max<std::size_t>(limit(), 16) * stepsPerListedOp;
  }

  Outlook finish(bool isComplete) && {
    if (isComplete && outlook.next.size() <= options.limit) {
      // A path may also loop for ever, or end in a callee that does.
      outlook.mayEnd |= outlook.next.empty() && !outlook.unknown;
      return std::move(outlook);
    }
    outlook.truncated = true;
    outlook.next.truncate(std::min(outlook.next.size(), limit()));
    if (!outlook.unknown)
      outlook.unknown = {Unknown::tooMany, "too many ops may touch it to follow them all", nullptr};
    return std::move(outlook);
  }

private:
  std::size_t limit() const { return outlook.unknown ? options.limitOnceUnknown : options.limit; }

  const NextAccessOptions &options;
  Outlook outlook;
  llvm::SmallDenseMap<mlir::Operation *, Index, 8> positions;
};

class BodyQuery {
public:
  BodyQuery(Program &program, const Body &body, const NextAccessQuery &query)
      : program(program), links(Links::of(program)), body(body), query(query) {}

  void run() {
    for (const Accessor &accessor : body.accessors)
      if (query.wants(accessor.op))
        answer(accessor);
    if (query.onRegionEntry)
      for (const FlowGraph::Branching &branching : body.graph.branchings)
        if (query.wants(branching.op))
          answer(branching);
  }

private:
  Outlook outlookFrom(FlowPosition start, Index base, Moment moment, Trust trust) {
    const bool follows = query.options.interprocedural;
    Lister lister(query.options);
    const bool isComplete =
        search(links, {follows, follows, query.options.assumeFuncReads, trust}, body, start,
               Namer(links, follows, trust).objectOf(body, base, moment), lister);
    return std::move(lister).finish(isComplete);
  }

  void answer(const Accessor &accessor) {
    if (query.onDeadStore)
      if (const auto store = asDeadStore(program, body, accessor, query.options.interprocedural))
        query.onDeadStore(*store);
    if (!query.onAccess)
      return;
    if (accessor.event == none) {
      for (const auto &[operand, use] : effectsOf(accessor.op).operands)
        if (use.reads || use.writes)
          query.onAccess({accessor.op,
                          operand->get(),
                          effectOf({use.reads, use.writes}),
                          /*unreachable=*/true,
                          {.mayEnd = true}});
      return;
    }
    const Moment moment = body.momentOf(accessor.endNode, accessor.endEvent - 1);
    for (const Touch &touch : body.touchesOf(body.events[accessor.event]))
      if (touch.use.reads || touch.use.writes)
        query.onAccess({accessor.op, touch.operand->get(),
                        effectOf({touch.use.reads, touch.use.writes}), /*unreachable=*/false,
                        outlookFrom({accessor.endNode, accessor.endEvent}, touch.base, moment,
                                    touch.use.reads ? Trust::results : Trust::everything)});
  }

  /// The objects from outside that the op or its regions access or pass to a call.
  llvm::SmallSetVector<Index, 8> basesUsedBy(const FlowGraph::Branching &branching) const {
    llvm::SmallSetVector<Index, 8> used;
    const auto addFrom = [&](const Event &event) {
      for (const Touch &touch : body.touchesOf(event))
        if (const Index node = body.bases[touch.base].node;
            (touch.use.accesses() || event.kind == Event::Kind::call) &&
            (node <= branching.before || node > branching.after))
          used.insert(touch.base);
    };
    if (const Accessor *own = body.accessorOf(branching.op); own && own->event != none)
      addFrom(body.events[own->event]);
    for (Index event = body.firstEvents[branching.before + 1];
         event < body.firstEvents[branching.after]; ++event)
      addFrom(body.events[event]);
    return used;
  }

  void answer(const FlowGraph::Branching &branching) {
    for (const Index base : basesUsedBy(branching))
      for (const auto [region, node] : llvm::enumerate(branching.entries))
        if (node != none && body.graph.isReachable(node)) {
          const Index first = body.firstEvents[node];
          query.onRegionEntry(
              {branching.op, static_cast<unsigned>(region), body.bases[base].value,
               outlookFrom({node, first}, base, body.momentOf(node, std::max<Index>(first, 1) - 1),
                           Trust::results)});
        }
  }

  Program &program;
  Links &links;
  const Body &body;
  const NextAccessQuery &query;
};

bool lacksBodies(ParsedUnit &unit) {
  return unit.ops.size() == 1 && isOwnScope(unit.ops.front()) &&
         !unit.caches.find<UnitBodies>(DependsOn::owner());
}

} // namespace

const Preparation accessPreparation{"tracing memory in several functions", lacksBodies,
                                    UnitBodies::build};

std::optional<StepFailure> findNextAccesses(Program &program, ParsedUnit &unit,
                                            const NextAccessQuery &query) {
  const UnitBodies &bodies = UnitBodies::of(program, unit);
  if (bodies.stepFailure)
    return bodies.stepFailure;
  return program.guard({"the search for next accesses", unit.fingerprint, unit.textBytes}, [&] {
    for (const Body &body : bodies.all)
      BodyQuery(program, body, query).run();
  });
}

} // namespace irlens::passes
