#include "passes/nextaccess/DeadStores.h"

#include "passes/nextaccess/Overlap.h"
#include "passes/nextaccess/Search.h"

#include "mlir/IR/BuiltinTypes.h"

namespace irlens::passes::access {
namespace {

/// A store that is not settled in this many steps counts as live. Without a limit, filling an array
/// element by element would take quadratic time.
constexpr std::size_t mostSteps = 512;

/// Looks for anything that could read what one write stored.
class Liveness : public Observer {
public:
  Liveness(Places &places, const Body &body, const Touch &write, DeadStore &store)
      : places(places), body(body), write(write), store(store) {}

  bool meets(const Event &event, AddressUse /*use*/, llvm::ArrayRef<Hit> hits,
             const Target &target) override {
    const Overlap overlap(places, body, target.lapped);
    bool isGone = false;
    for (const auto [touch, certain] : hits) {
      const bool isComparable = certain && !target.inCallee && event.kind == Event::Kind::effects;
      if (touch->use.reads || event.kind == Event::Kind::call)
        isLive |= !isComparable || touch->use.frees || !overlap.areDisjoint(write, *touch);
      if (isLive || event.tentative)
        continue;
      isGone |= certain && touch->use.frees;
      if (isComparable && touch->use.writes && overlap.covers(*touch, write)) {
        isGone = true;
        if (!llvm::is_contained(store.overwrittenBy, event.op))
          store.overwrittenBy.push_back(event.op);
      }
    }
    hasEnd |= isGone;
    return !isGone;
  }

  void meets(const Obstacle & /*obstacle*/) override { isLive = true; }
  void meetsFence() override { isLive = true; }
  void meetsEnd(const Target &target) override {
    isLive |= target.exposed;
    hasEnd = true;
  }
  bool hasEnough(std::size_t steps) override { return isLive || steps > mostSteps; }

  bool isLive = false;
  /// Without an end the store leads into an endless loop, for another thread to see.
  bool hasEnd = false;

private:
  Places &places;
  const Body &body;
  const Touch &write;
  DeadStore &store;
};

bool otherThreadsCanSee(const Body &body, Index node, const Touch &write) {
  return llvm::any_of(body.bases[write.base].roots, [&](Index index) {
    const Base &root = body.bases[index];
    // All threads that allocate GPU workgroup memory get the same.
    const auto type = llvm::dyn_cast<mlir::BaseMemRefType>(root.value.getType());
    if (root.isAllocation() && type && type.getMemorySpace())
      return true;
    const Index team = body.graph[node].team;
    return team != 0 && (!root.isAllocation() || body.graph[root.node].team != team);
  });
}

bool isNeverRead(const Body &body, const Touch &write) {
  return llvm::all_of(body.bases[write.base].roots, [&](Index root) {
    const RootUses &uses = body.uses[root];
    return body.bases[root].isAllocation() && !uses.isRead && !uses.isLent() && !uses.isReturned;
  });
}

} // namespace

std::optional<DeadStore> asDeadStore(Program &program, const Body &body, const Accessor &accessor,
                                     bool followCalls) {
  if (accessor.event == none)
    return std::nullopt;
  const Event &event = body.events[accessor.event];
  const auto writes = llvm::make_filter_range(body.touchesOf(event),
                                              [](const Touch &touch) { return touch.use.writes; });
  if (writes.empty() || event.opaque || event.fence)
    return std::nullopt;

  Links &links = Links::of(program);
  // A `noalias` argument is not trusted: a call that unwinds or exits would let its owner see it.
  const SearchOptions options{
      .followCalls = followCalls, .followReturns = false, .countLaps = true};
  DeadStore store{accessor.op, writes.begin()->operand->get(), {}};
  for (const Touch &write : writes) {
    if (otherThreadsCanSee(body, event.node, write))
      return std::nullopt;
    Liveness liveness(Places::of(program), body, write, store);
    const Target target = Namer(links, followCalls, options.trust)
                              .objectOf(body, write.base, body.momentOf(accessor.event));
    if (!isNeverRead(body, write) &&
        (!search(links, options, body, {accessor.endNode, accessor.endEvent}, target, liveness) ||
         liveness.isLive || (target.exposed && !liveness.hasEnd)))
      return std::nullopt;
  }
  if (!onlyStores(accessor.op) || links.callsReturningTwice(body))
    return std::nullopt;
  return store;
}

} // namespace irlens::passes::access
