#include "protocol/Allocas.h"
#include "passes/alloca/Hoists.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/Wording.h"
#include "server/features/fixes/FixType.h"

namespace irlens {
namespace {

using passes::AllocaHoist;
using passes::AllocaObstacle;
using passes::AllocaVerdict;

struct ObstacleWording {
  /// Completes "It stays, because".
  std::string why;
  /// What the blamed op is to the alloca.
  const char *role = "";
};

ObstacleWording obstacleOf(const AllocaHoist &alloca) {
  switch (alloca.obstacle) {
  case AllocaObstacle::dynamicSize:
    return {"its size is not a constant", "the size comes from here"};
  case AllocaObstacle::parallelRegion:
    return {"it is inside " + kindOf(alloca.blamed) +
                ", whose region may run in parallel and needs its own memory each time",
            "the parallel region"};
  case AllocaObstacle::outlivesIteration:
    return {"its address may outlive the iteration through " + kindOf(alloca.blamed) +
                ", so iterations cannot share the memory",
            "the address leaves here"};
  case AllocaObstacle::lifetimeEnds:
    return {"its lifetime ends in the loop, and nothing would start it again", "it ends here"};
  case AllocaObstacle::recursion:
    return {"the function may be called again before it returns, and every level would then take "
            "the stack of its hoisted allocas",
            "this may lead back to the function"};
  case AllocaObstacle::tooLarge:
    return {"the paths that do not need it would take too much stack"};
  case AllocaObstacle::unregisteredParent:
    return {"it is inside " + kindOf(alloca.blamed) +
                (alloca.blamed->isRegistered() ? ", which does not say how its regions run"
                                               : ", which is not registered") +
                " and so may be isolated or parallel",
            "the op around it"};
  case AllocaObstacle::pinned:
    return {"it is marked to stay where it is"};
  case AllocaObstacle::noFunction:
    return {"no function is around it"};
  case AllocaObstacle::none:
    break;
  }
  llvm_unreachable("only an alloca that stays has an obstacle");
}

bool growsTheStack(const AllocaHoist &alloca) {
  return alloca.loop && !alloca.releasedBy && alloca.obstacle == AllocaObstacle::dynamicSize;
}

std::string sizeOf(const AllocaHoist &alloca) {
  return alloca.bytes ? counted(*alloca.bytes, "byte") : "";
}

std::string describe(Snapshot &snapshot, const AllocaHoist &alloca) {
  const std::string start = nameOf(snapshot, alloca.op) + " takes " +
                            (alloca.bytes ? sizeOf(alloca) + " of stack" : "stack space") +
                            (alloca.loop ? " in a loop" : "");
  if (alloca.verdict == AllocaVerdict::inPlace)
    return start + ", and is already in the entry block.";
  if (alloca.verdict == AllocaVerdict::hoistable)
    return start + ", and can move " +
           (alloca.op->getBlock() == alloca.target->getBlock() ? "to the top of" : "to") +
           " the entry block.";
  std::string message = start + ". It stays, because " + obstacleOf(alloca).why + ".";
  if (alloca.releasedBy)
    message += " " + kindOf(alloca.releasedBy) + " gives the space back.";
  if (growsTheStack(alloca))
    message += " The stack can grow with every iteration: give it a scope of its own (" +
               std::string(kindOf(alloca.op) == "memref.alloca" ? "memref.alloca_scope"
                                                                : "a stack save and restore") +
               "), or allocate the largest size once.";
  return message;
}

protocol::AllocaVerdict verdictOf(const AllocaHoist &alloca) {
  if (alloca.verdict == AllocaVerdict::inPlace)
    return protocol::AllocaVerdict::inPlace;
  return alloca.verdict == AllocaVerdict::hoistable ? protocol::AllocaVerdict::hoistable
                                                    : protocol::AllocaVerdict::stays;
}

protocol::Alloca onTheWire(Snapshot &snapshot, const AllocaHoist &alloca) {
  protocol::Alloca wire{snapshot.range(alloca.op), verdictOf(alloca), alloca.loop != nullptr};
  if (alloca.bytes && std::in_range<std::int64_t>(*alloca.bytes))
    wire.bytes = *alloca.bytes;
  if (alloca.target)
    wire.target = snapshot.range(alloca.target);
  if (alloca.verdict == AllocaVerdict::stays)
    wire.reason = snapshot.reason({alloca.obstacle, describe(snapshot, alloca), alloca.blamed});
  return wire;
}

const passes::UnitReport<AllocaHoist> &allocaReport(Snapshot &snapshot, passes::ParsedUnit &unit) {
  return passes::allocaReport(snapshot.program(unit.ops.front()), unit);
}

protocol::AllocasResult allocaHoists(Snapshot &snapshot, const protocol::QueryParams &params) {
  protocol::AllocasResult result{snapshot.version};
  result.allocas = listItems(snapshot, params.range, allocaReport, onTheWire, result.undecided);
  return result;
}

protocol::Importance importanceOf(const AllocaHoist &alloca) {
  if (growsTheStack(alloca))
    return protocol::Importance::warning;
  return alloca.verdict == AllocaVerdict::inPlace ? protocol::Importance::detail
                                                  : protocol::Importance::remark;
}

std::string labelOf(const AllocaHoist &alloca) {
  if (growsTheStack(alloca))
    return "dynamic alloca in a loop";
  std::string label = alloca.verdict == AllocaVerdict::inPlace
                          ? "in place"
                          : std::string(protocol::nameOf(verdictOf(alloca)));
  if (alloca.bytes)
    label += ", " + sizeOf(alloca);
  return alloca.loop ? label + ", in a loop" : label;
}

void reportAllocas(const FindingScope &scope) {
  Snapshot &snapshot = scope.snapshot;
  for (const AllocaHoist &alloca : itemsOf(scope, allocaReport)) {
    if (importanceOf(alloca) < scope.atLeast || !scope.wants(alloca.op))
      continue;
    protocol::Finding finding{.code = std::string(protocol::nameOf(verdictOf(alloca))),
                              .importance = importanceOf(alloca),
                              .label = labelOf(alloca),
                              .message = describe(snapshot, alloca)};
    if (alloca.target)
      finding.links.push_back({snapshot.range(alloca.target), "it would go before this"});
    if (alloca.blamed)
      finding.links.push_back({snapshot.range(alloca.blamed), obstacleOf(alloca).role});
    if (alloca.loop && alloca.loop != alloca.blamed)
      finding.links.push_back({snapshot.range(alloca.loop), "the loop"});
    scope.report(alloca.op, std::move(finding));
  }
}

std::optional<passes::StepFailure> findHoists(const fixes::FixScope &scope) {
  const auto &report = allocaReport(scope.snapshot, scope.unit);
  for (const AllocaHoist &alloca : report.items)
    if (alloca.verdict == AllocaVerdict::hoistable)
      scope.add(alloca.op, alloca.target);
  return report.stepFailure;
}

constexpr fixes::FixType hoist{"hoist", fixes::Rewrite::moveBefore,
                               [](Snapshot &snapshot, const fixes::Fix &fix) {
                                 return "Hoist alloca " + nameOf(snapshot, fix.op) +
                                        " to the entry block";
                               },
                               "Hoist all allocas", findHoists};

} // namespace

Analysis allocaAnalysis() {
  return {
      .kind = "alloca",
      .title = "Alloca",
      .summary =
          "How much stack an alloca takes, whether it is in a loop, and whether it can move to the "
          "entry block.",
      .report = reportAllocas,
      .addMethods =
          [](MethodTable &methods) {
            methods.add("irlens/allocaHoists", Lane::analyser, allocaHoists);
          },
      .hints = {{"alloca"}},
      .fixes = {&hoist}};
}

} // namespace irlens
