#include "passes/nextaccess/Aliasing.h"

#include "passes/nextaccess/Overlap.h"
#include "passes/nextaccess/Target.h"

namespace irlens::passes {

using namespace access;

/// Null unless all that `op` does to memory is in the touches of one event.
static const Event *onlyEventOf(const Body &body, mlir::Operation *op) {
  const Accessor *accessor = body.accessorOf(op);
  if (!accessor || accessor->event == none || isPlainCall(op) || !hasPureRegions(op))
    return nullptr;
  const Event &event = body.events[accessor->event];
  return event.opaque || event.fence ? nullptr : &event;
}

bool touchDifferentMemory(Program &program, mlir::Operation *first, mlir::Operation *second) {
  ParsedUnit *unit = program.unitOf(first);
  const Body *body = unit ? UnitBodies::of(program, *unit).around(first) : nullptr;
  const Event *one = body ? onlyEventOf(*body, first) : nullptr;
  const Event *other = body ? onlyEventOf(*body, second) : nullptr;
  if (!one || !other)
    return false;

  Links &links = Links::of(program);
  const Namer namer(links, /*followCalls=*/true, Trust::everything);
  const bool sameRun = first->getBlock() == second->getBlock();
  const Overlap overlap(Places::of(program), *body, /*lapped=*/!sameRun);
  for (const Touch &a : body->touchesOf(*one)) {
    const Target target = namer.objectOf(*body, a.base, never - 1);
    for (const Touch &b : body->touchesOf(*other)) {
      if (!a.use.accesses() || !b.use.accesses() || namer.match(*body, target, b.base) == Match::no)
        continue;
      const bool isOneObject =
          a.base == b.base &&
          (sameRun || !body->graph.components.inCycle[body->bases[a.base].node]);
      if (!isOneObject || a.use.frees || b.use.frees || !overlap.areDisjoint(a, b))
        return false;
    }
  }
  return true;
}

} // namespace irlens::passes
