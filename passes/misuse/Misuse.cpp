#include "passes/misuse/Misuse.h"

#include "passes/escape/Links.h"
#include "passes/misuse/Run.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SetVector.h"

#include <random>
#include <set>

namespace irlens::passes::misuse {
namespace {

using Source = Input::Source;

/// What the runs of one function have shown.
struct Verdict {
  mlir::Operation *op = nullptr;
  std::vector<Sighting> faults;
  /// The ops that write to the memory that those are about.
  llvm::DenseSet<mlir::Operation *> writes;
  bool isOverBudget = false;
  bool dependsOnCallers = false;
  /// The arguments of some call might be the witness of one more fault.
  bool isSuspicious = false;
};

/// Looks for inputs that make the faults of one function certain. The less free an input is to
/// choose, the more a fault must show without it: an external function may never give some value,
/// and a caller may know that a loop runs.
class WitnessSearch {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must give the same answer.
  WitnessSearch(Program &program, const access::Body &body) : program(program), body(body) {}

  Verdict run() && {
    verdict.op = body.function;
    const Observations quick = Run(program, inputs, /*thorough=*/false, /*open=*/true).of(body);
    verdict.isOverBudget = quick.isOverBudget;
    if (quick.isOverBudget || !isSuspicious(quick))
      return std::move(verdict);

    // The callers decide the arguments of a private function, and their runs follow it.
    access::Links &links = access::Links::of(program);
    open = links.unknownCallersOf(body) || links.callersOf(body).empty();
    verdict.dependsOnCallers = access::isPrivate(body.function);
    inputs = Inputs();
    plain = Run(program, inputs, /*thorough=*/true, open).of(body);
    verdict.isOverBudget = plain.isOverBudget;
    for (const Sighting &sighting : plain.sightings)
      seen.insert(sighting.key);
    take(plain, std::nullopt, /*needsEveryVisit=*/false);
    if (isSuspicious(plain))
      search();
    verdict.isSuspicious = isSuspicious(plain) || !open;
    return std::move(verdict);
  }

private:
  std::vector<Input *> deciding(Source atMost) {
    std::vector<Input *> found;
    for (Input &input : inputs.all)
      if (input.decides && input.source <= atMost)
        found.push_back(&input);
    return found;
  }

  bool isSuspicious(const Observations &outcome) {
    const auto isOpen = [&](const Sighting &each) { return !reported.contains(each.key); };
    return llvm::any_of(outcome.sightings, isOpen) || outcome.hasDoubts ||
           (outcome.loss.ofUnwrittenObjects && !deciding(Source::argument).empty()) ||
           (outcome.loss.ofWrites && !deciding(Source::flag).empty());
  }

  void search() {
    const std::size_t ops = FunctionFacts::of(program, body).ops;
    budget = 32'768 + 16 * ops;
    // Later runs meet more inputs, and must not move these.
    inputs.all.reserve(Inputs::most);
    const std::vector<Input *> flags = deciding(Source::flag);
    const std::vector<Input *> arguments = deciding(Source::argument);
    const bool hasDoubts = plain.hasDoubts;
    const auto hasSightings = [&] {
      return llvm::any_of(seen, [&](std::size_t key) { return !reported.contains(key); });
    };
    tryValues(flags, Source::flag, 32, false);
    if (arguments.size() > flags.size() &&
        (hasDoubts || plain.loss.ofUnwrittenObjects || hasSightings()))
      tryValues(arguments, Source::argument, 32, false);
    budget = std::min(budget, 4096 + 8 * ops);
    const std::vector<Input *> all = deciding(Source::outside);
    if (all.size() > deciding(Source::argument).size() && hasSightings())
      tryValues(all, Source::outside, 16, /*needsEveryVisit=*/true);
    for (Input *input : all)
      if (input->source == Source::outside && hasDoubts && budget >= plain.steps) {
        std::vector<Input *> chosen{input};
        llvm::append_range(chosen, arguments);
        tryValues(chosen, Source::outside, 6, false);
      }
  }

  /// Tries each combination of candidates if there are few, and otherwise a fixed sample. One group
  /// of inputs gets half of what is left of the budget.
  void tryValues(llvm::ArrayRef<Input *> chosen, Source source, std::uint64_t mostRuns,
                 bool needsEveryVisit) {
    std::uint64_t combinations = chosen.empty() ? 0 : 1;
    for (const Input *input : chosen)
      combinations =
          llvm::SaturatingMultiply<std::uint64_t>(combinations, input->candidates.size());
    const std::size_t floor = budget / 2;
    const std::uint64_t runs = std::min(combinations, mostRuns);
    std::map<std::size_t, std::uint64_t> counts;
    for (std::uint64_t run = 0; run < runs && budget > floor; ++run) {
      std::uint64_t rest = run;
      for (Input *input : chosen) {
        const std::size_t count = input->candidates.size();
        // A sample starts with all true, and all false.
        const std::uint64_t pick = combinations <= mostRuns ? rest : run < 2 ? run : random() >> 8;
        input->value = input->candidates[pick % count];
        rest /= count;
      }
      const Observations outcome = Run(program, inputs, /*thorough=*/true, open).of(body);
      budget -= std::min(budget, outcome.steps);
      // A fault that every choice of the arguments leads to does not depend on them.
      for (const Sighting &sighting : outcome.sightings)
        if (sighting.isCertain && source == Source::argument && ++counts[sighting.key] == runs)
          seen.insert(sighting.key);
      take(outcome, source, needsEveryVisit);
    }
    for (Input *input : chosen)
      input->value.reset();
  }

  /// `source` is the least free among the inputs that were chosen.
  void take(const Observations &outcome, std::optional<Source> source, bool needsEveryVisit) {
    llvm::DenseSet<mlir::Value> misused;
    for (const Sighting &sighting : outcome.sightings) {
      const bool isRead = sighting.fault == Fault::uninitialisedRead;
      const bool wasSeen = seen.contains(sighting.key);
      const bool isAlways = wasSeen && !plain.soundAccesses.contains(sighting.use);
      if (!sighting.isCertain || (isRead && source == Source::argument && !wasSeen) ||
          (!isAlways && source &&
           (needsEveryVisit || sighting.isAssumed || (isRead && source == Source::outside))) ||
          !reported.insert(sighting.key).second)
        continue;
      verdict.faults.push_back(sighting);
      verdict.faults.back().dependsOnInputs = !wasSeen;
      misused.insert(sighting.origin);
    }
    if (misused.empty())
      return;
    for (const Observations *each : {&outcome, &std::as_const(plain)})
      for (const auto &[op, origin] : each->writes)
        if (misused.contains(origin))
          verdict.writes.insert(op);
  }

  Program &program;
  const access::Body &body;
  Inputs inputs;
  bool open = true;
  /// The thorough run with no input chosen, and the faults that it saw.
  Observations plain;
  std::set<std::size_t> seen;
  std::set<std::size_t> reported;
  std::size_t budget = 0;
  std::minstd_rand random;
  Verdict verdict;
};

/// Compiled C has an alloca for each variable. One whose first use in the text writes it whole is
/// read unwritten only on some paths, and it takes a flag to be a witness of those.
bool mayBeReadUnwritten(const access::Body &body, access::Index root, bool hasFlags) {
  const access::Base &base = body.bases[root];
  const access::RootUses &uses = body.uses[root];
  if (base.kind != access::Base::Kind::stack || !isFollowed(base.value.getType()) ||
      (!uses.isRead && uses.calls.empty()))
    return false;
  auto alloca = base.value.getDefiningOp<mlir::LLVM::AllocaOp>();
  if (!alloca)
    return true;
  for (const access::Index index : uses.events) {
    const access::Event &event = body.events[index];
    if (event.kind == access::Event::Kind::call)
      return hasFlags || !isAggregate(alloca.getElemType());
    if (event.op) {
      auto store = llvm::dyn_cast<mlir::LLVM::StoreOp>(event.op);
      return hasFlags || !store || store.getValue().getType() != alloca.getElemType() ||
             !mlir::matchPattern(alloca.getArraySize(), mlir::m_One());
    }
  }
  return false;
}

/// Decided without a run. The only fault that the stack can have is a read of unwritten memory.
bool cannotBeMisused(Program &program, const access::Body &body, access::Index root) {
  const access::Base &base = body.bases[root];
  const access::RootUses &uses = body.uses[root];
  if (base.kind != access::Base::Kind::stack ||
      !llvm::isa_and_present<mlir::LLVM::AllocaOp, mlir::memref::AllocaOp>(
          base.value.getDefiningOp()))
    return false;
  return (!uses.isRead && !uses.isLent() && !uses.isReturned) ||
         FunctionFacts::of(program, body).isWrittenFirst(base.value);
}

bool mayMisuse(Program &program, const access::Body &body) {
  const bool hasFlags = llvm::any_of(body.function->getRegion(0).getArgumentTypes(),
                                     [](mlir::Type type) { return type.isInteger(1); });
  for (access::Index root = 0; root < body.bases.size(); ++root)
    if (mayBeReadUnwritten(body, root, hasFlags))
      return true;
  return usesHeap(program, body, allocatesOrFrees) ||
         llvm::any_of(FunctionFacts::of(program, body).calls[allocatesOrFrees],
                      [&](mlir::Operation *call) {
                        const access::Body *callee = access::Links::of(program).calleeOf(call).body;
                        return callee && (usesHeap(program, *callee, freesArgument) ||
                                          usesHeap(program, *callee, returnsAllocation));
                      });
}

const UnitReport<Verdict> &verdictsOf(Program &program, ParsedUnit &unit) {
  return cachedReport<Verdict>(program, unit, "looking for misused memory", [&](bool &readOthers) {
    std::vector<Verdict> verdicts;
    for (const access::Body &body : access::UnitBodies::of(program, unit).all) {
      if (!body.function || body.function->getNumRegions() == 0 ||
          body.function->getRegion(0).empty())
        continue;
      const FunctionFacts &facts = FunctionFacts::of(program, body);
      readOthers |= !facts.calls[allocatesOrFrees].empty() || facts.launches;
      if (!mayMisuse(program, body))
        continue;
      Verdict verdict = WitnessSearch(program, body).run();
      readOthers |= verdict.dependsOnCallers;
      if (!verdict.faults.empty() || verdict.isOverBudget || verdict.isSuspicious)
        verdicts.push_back(std::move(verdict));
    }
    return verdicts;
  });
}

/// Whether the function around `op` has the same fault there when it is run on its own.
bool isReportedAt(Program &program, mlir::Operation *op, const Sighting &sighting) {
  for (const Verdict &verdict : verdictsOf(program, *program.unitOf(op)).items)
    for (const Sighting &own : verdict.faults)
      if (own.op == op && own.fault == sighting.fault &&
          (own.fault == Fault::leak || own.use == sighting.use))
        return true;
  return false;
}

} // namespace

UnitMisuse findMisuse(Program &program, ParsedUnit &unit) {
  if (const auto &failure = access::UnitBodies::of(program, unit).stepFailure)
    return {.stepFailure = failure};
  const UnitReport<Verdict> &report = verdictsOf(program, unit);
  UnitMisuse misuse{.stepFailure = report.stepFailure};
  std::set<std::pair<mlir::Operation *, Fault>> warned;
  for (const Verdict &verdict : report.items) {
    if (verdict.isOverBudget)
      misuse.overBudget.push_back(verdict.op);
    for (const Sighting &sighting : verdict.faults) {
      const auto isReported = [&](mlir::Operation *op) {
        return isReportedAt(program, op, sighting);
      };
      if (llvm::none_of(sighting.within, isReported) &&
          warned.emplace(sighting.op, sighting.fault).second)
        misuse.found.push_back(static_cast<const Misuse &>(sighting));
    }
  }
  return misuse;
}

std::vector<access::Index> firstNamesOf(Program &program, const access::Body &body) {
  Inputs inputs;
  const std::vector<ObjectId> objects =
      Run(program, inputs, /*thorough=*/true, /*open=*/false).objectsOf(body);
  // A root is preferred to a choice, and bases are numbered in the order of their definitions.
  llvm::DenseMap<ObjectId, access::Index> firsts;
  for (const auto [base, object] : llvm::enumerate(objects))
    if (object != 0 && body.bases[base].kind != access::Base::Kind::choice)
      firsts.try_emplace(object, base);
  std::vector<access::Index> names;
  names.reserve(objects.size());
  for (const ObjectId object : objects)
    names.push_back(compat::lookupOr(firsts, object, access::none));
  return names;
}

bool writesMisusedMemory(Program &program, mlir::Operation *op, mlir::Value address) {
  constexpr std::size_t mostCallers = 32;
  const access::Body *own = access::UnitBodies::of(program, *program.unitOf(op)).around(op);
  const access::Accessor *accessor = own && own->function ? own->accessorOf(op) : nullptr;
  if (!accessor || accessor->event == access::none)
    return false;
  // Callers are concerned with memory that they pass in or get back, and with faults that take
  // their arguments.
  bool isLocal = true;
  bool isSafe = true;
  for (const access::Touch &touch : own->touchesOf(own->events[accessor->event]))
    for (const access::Index root : own->bases[touch.base].roots) {
      isLocal &= touch.operand->get() != address ||
                 (own->bases[root].isAllocation() && !own->uses[root].isReturned);
      isSafe &= !touch.use.writes || cannotBeMisused(program, *own, root);
    }
  if (isSafe)
    return false;
  llvm::SetVector<const access::Body *> bodies;
  bodies.insert(own);
  for (std::size_t done = 0; done < bodies.size() && done < mostCallers; ++done) {
    const access::Body &body = *bodies[done];
    for (const Verdict &verdict : verdictsOf(program, *program.unitOf(body.function)).items) {
      if (verdict.writes.contains(op))
        return true;
      isLocal &= verdict.op != own->function || !verdict.isSuspicious;
    }
    if (isLocal)
      break;
    for (const access::CallSite &site : access::Links::of(program).callersOf(body))
      if (site.body->function)
        bodies.insert(site.body);
  }
  return false;
}

} // namespace irlens::passes::misuse
