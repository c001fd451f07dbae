#include "protocol/NextAccess.h"
#include "passes/common/Names.h"
#include "passes/misuse/Misuse.h"
#include "passes/nextaccess/DebugSpills.h"
#include "passes/nextaccess/NextAccess.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/calls/Verdicts.h"
#include "server/features/fixes/FixType.h"
#include "server/text/Functions.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace irlens {
namespace {

using passes::AccessEffect;

constexpr std::uint32_t highestLimit = 1024;

/// The analysis cannot tell a function that has errors from one that a dump leaves out.
std::string messageOf(Snapshot &snapshot, const passes::Reason &reason) {
  if (reason.code != passes::NoAnswer::notParsed || !reason.blamed)
    return reason.message;
  if (const std::optional<std::string> why = calls::whyCalleeIsUnread(snapshot, reason))
    return *why + ", and may reach it";
  return text::isCutOut(*snapshot.source.pieceAt(snapshot.span(reason.blamed).begin).unit)
             ? "the function's callers are not in this dump, and may reach it"
             : reason.message;
}

protocol::AccessEffect onTheWire(AccessEffect effect) {
  switch (effect) {
  case AccessEffect::read:
    return protocol::AccessEffect::read;
  case AccessEffect::write:
    return protocol::AccessEffect::write;
  case AccessEffect::readWrite:
    return protocol::AccessEffect::readWrite;
  case AccessEffect::free:
    break;
  }
  return protocol::AccessEffect::free;
}

/// A store that a warning about misuse involves may be dead only because of that fault.
bool isErasable(passes::Program &program, const passes::DeadStore &store) {
  return !passes::isInDebugSpill(store.written) &&
         !passes::misuse::writesMisusedMemory(program, store.op, store.written);
}

/// Fills in the result of one request.
class NextAccessAnswer {
public:
  NextAccessAnswer(Snapshot &snapshot, text::Span selection, passes::NextAccessOptions options)
      : snapshot(snapshot), selection(selection), options(options), result{snapshot.version} {}

  protocol::NextAccessResult take() && {
    snapshot.forEachUnit(
        selection,
        [&](passes::Program &program, passes::ParsedUnit &unit) { addUnit(program, unit); },
        passes::accessPreparation);
    result.undecided = coverage.undecided();
    // An op with regions ends after the ops inside it.
    if (!std::ranges::is_sorted(result.accesses, {}, &protocol::Access::range))
      std::ranges::stable_sort(result.accesses, {}, &protocol::Access::range);
    std::ranges::stable_sort(result.regionEntries, {}, &protocol::RegionEntry::range);
    return std::move(result);
  }

private:
  void addUnit(passes::Program &program, passes::ParsedUnit &unit) {
    mlir::Operation *deadStore = nullptr;
    const auto wants = [&](mlir::Operation *op) { return isWrittenIn(snapshot, op, selection); };
    const auto onDeadStore = [&](const passes::DeadStore &store) {
      deadStore = isErasable(program, store) ? store.op : nullptr;
    };
    const auto onAccess = [&](const passes::Access &access) {
      result.accesses.push_back({outlookOf(access.outlook), rangeOf(access.op),
                                 snapshot.name(access.value), onTheWire(access.effect),
                                 access.op == deadStore && access.effect != AccessEffect::read,
                                 ifTrue(access.unreachable)});
    };
    const auto onRegionEntry = [&](const passes::RegionEntry &entry) {
      result.regionEntries.push_back(
          {outlookOf(entry.outlook), rangeOf(entry.op), entry.region, snapshot.name(entry.value)});
    };
    coverage.giveUp(
        unit, passes::findNextAccesses(program, unit,
                                       {options, wants, onDeadStore, onAccess, onRegionEntry}));
  }

  static std::optional<bool> ifTrue(bool flag) { return flag ? std::optional(true) : std::nullopt; }

  /// Most ops are the next access of several others.
  protocol::Range rangeOf(mlir::Operation *op) {
    const auto [entry, isNew] = ranges.try_emplace(op);
    if (isNew)
      entry->second = snapshot.range(op);
    return entry->second;
  }

  protocol::Outlook outlookOf(const passes::Outlook &outlook) {
    protocol::Outlook wire{.mayEnd = outlook.mayEnd, .truncated = ifTrue(outlook.truncated)};
    wire.next.reserve(outlook.next.size());
    for (const passes::NextOp &next : outlook.next)
      wire.next.push_back({rangeOf(next.op), onTheWire(next.effect), next.certain});
    std::ranges::sort(wire.next, {}, &protocol::NextOp::range);
    if (const auto &reason = outlook.unknown)
      wire.unknown =
          protocol::Reason{reason->code.name(), messageOf(snapshot, *reason),
                           reason->blamed ? std::optional(rangeOf(reason->blamed)) : std::nullopt};
    return wire;
  }

  Snapshot &snapshot;
  text::Span selection;
  passes::NextAccessOptions options;
  protocol::NextAccessResult result;
  Coverage coverage{snapshot, selection};
  llvm::DenseMap<mlir::Operation *, protocol::Range> ranges;
};

protocol::Expected<protocol::NextAccessResult>
nextAccess(Snapshot &snapshot, const protocol::NextAccessParams &params) {
  const auto given = params.options.value_or(protocol::NextAccessOptions());
  passes::NextAccessOptions options;
  options.interprocedural = given.interprocedural.value_or(options.interprocedural);
  options.assumeFuncReads = given.assumeFuncReads.value_or(options.assumeFuncReads);
  if (given.limit) {
    if (*given.limit == 0 || *given.limit > highestLimit)
      return protocol::Error{protocol::ErrorCode::invalidParams,
                             "options.limit must be from 1 to " + std::to_string(highestLimit)};
    options.limit = options.limitOnceUnknown = *given.limit;
  }
  return NextAccessAnswer(snapshot, snapshot.selection(params.range), options).take();
}

const char *verbOf(AccessEffect effect) {
  static constexpr std::array verbs = {"read", "written", "updated", "freed"};
  return verbs[static_cast<std::size_t>(effect)];
}

/// The memory that a finding is about.
struct AccessedObject {
  AccessedObject(Snapshot &snapshot, mlir::Operation *op, mlir::Value value)
      : name(nameOf(snapshot, value)), function(enclosingSymbol(op)) {
    if (name.empty())
      name = "its memory";
  }

  std::string name;
  std::string function;
};

/// Such as `%cell may be read by %old`. Another function has values of the same names.
std::string describe(Snapshot &snapshot, const AccessedObject &subject,
                     const passes::NextOp &next) {
  const std::string function = enclosingSymbol(next.op);
  return subject.name + (next.certain ? " is " : " may be ") + verbOf(next.effect) + " by " +
         writtenNameOf(snapshot, next.op) +
         (function == subject.function || function.empty() ? ""
                                                           : " in " + passes::mention(function));
}

std::string describe(Snapshot &snapshot, const AccessedObject &subject,
                     const passes::Outlook &outlook) {
  const std::string &object = subject.name;
  llvm::SmallVector<std::string> sentences;
  if (outlook.next.size() == 1)
    sentences.push_back("Next, " + describe(snapshot, subject, outlook.next.front()) + " on " +
                        lineOf(snapshot, outlook.next.front().op) + ".");
  else if (!outlook.next.empty())
    sentences.push_back((outlook.truncated ? "At least " : "") +
                        std::to_string(outlook.next.size()) + " ops can touch " + object +
                        " next.");
  // The search goes on past what is opaque, so the path that ends may have crossed it.
  if (outlook.mayEnd && outlook.unknown)
    sentences.push_back("On some path no known op touches " + object + " again.");
  else if (outlook.mayEnd)
    sentences.push_back(
        (outlook.next.empty() ? "Nothing touches " : "On some path nothing touches ") + object +
        " again.");
  if (outlook.unknown)
    sentences.push_back((sentences.empty() ? "The" : "On some path the") +
                        (" next access to " + object) +
                        " is unknown: " + messageOf(snapshot, *outlook.unknown) + ".");
  return llvm::join(sentences, " ");
}

std::string labelOf(Snapshot &snapshot, const passes::Outlook &outlook) {
  llvm::SmallVector<std::string> parts;
  if (!outlook.next.empty()) {
    const passes::NextOp &first = outlook.next.front();
    parts.push_back(std::string(first.certain ? "" : "maybe ") + verbOf(first.effect) + " on " +
                    lineOf(snapshot, first.op));
  }
  if (outlook.next.size() > 1)
    parts.push_back(std::to_string(outlook.next.size() - 1) + " more");
  if (outlook.unknown)
    parts.emplace_back("unknown");
  else if (outlook.mayEnd)
    parts.emplace_back("none");
  return "next: " + llvm::join(parts, " or ");
}

void addLinks(Snapshot &snapshot, const std::string &prefix, const AccessedObject &subject,
              const passes::Outlook &outlook, protocol::Finding &finding) {
  for (const passes::NextOp &next : outlook.next)
    finding.links.push_back({snapshot.range(next.op), prefix + describe(snapshot, subject, next)});
  if (outlook.unknown && outlook.unknown->blamed)
    finding.links.push_back({snapshot.range(outlook.unknown->blamed),
                             prefix + subject.name + ": " + messageOf(snapshot, *outlook.unknown)});
}

protocol::Finding detail(const char *code) { return {code, protocol::Importance::detail}; }

protocol::Finding findingOf(Snapshot &snapshot, const passes::Access &access) {
  const AccessedObject subject(snapshot, access.op, access.value);
  protocol::Finding finding = detail(access.unreachable ? "unreachable" : "nextAccess");
  if (access.unreachable) {
    finding.label = "never runs";
    finding.message = "This access to " + subject.name + " is dead code: no execution gets here.";
    return finding;
  }
  finding.label = labelOf(snapshot, access.outlook);
  finding.message = describe(snapshot, subject, access.outlook);
  addLinks(snapshot, "", subject, access.outlook, finding);
  return finding;
}

protocol::Finding findingOf(Snapshot &snapshot, const passes::DeadStore &store) {
  protocol::Finding finding{.code = "deadStore", .label = "dead store", .unnecessary = true};
  finding.message = "Nothing reads what this " + kindOf(store.op) + " writes to " +
                    AccessedObject(snapshot, store.op, store.written).name +
                    (store.overwrittenBy.empty() ? "." : " before it is overwritten.");
  for (mlir::Operation *write : store.overwrittenBy)
    finding.links.push_back({snapshot.range(write), "overwritten here"});
  return finding;
}

void reportNextAccess(const FindingScope &scope) {
  Snapshot &snapshot = scope.snapshot;
  llvm::MapVector<mlir::Operation *, protocol::Finding> entries;
  const auto wants = [&](mlir::Operation *op) { return scope.wants(op); };
  const auto onDeadStore = [&](const passes::DeadStore &store) {
    if (isErasable(scope.program, store))
      scope.report(store.op, findingOf(snapshot, store));
  };
  const auto onAccess = [&](const passes::Access &access) {
    scope.report(access.op, findingOf(snapshot, access));
  };
  const auto onRegionEntry = [&](const passes::RegionEntry &entry) {
    protocol::Finding &finding = entries.try_emplace(entry.op, detail("regionEntry")).first->second;
    finding.message = "The first accesses on entry to the regions of " + kindOf(entry.op) + ".";
    addLinks(snapshot, "from region " + std::to_string(entry.region) + ", ",
             {snapshot, entry.op, entry.value}, entry.outlook, finding);
  };

  passes::NextAccessQuery query{.wants = wants, .onDeadStore = onDeadStore};
  if (scope.atLeast == protocol::Importance::detail) {
    query.onAccess = onAccess;
    query.onRegionEntry = onRegionEntry;
  }
  if (const auto stepFailure = passes::findNextAccesses(scope.program, scope.unit, query))
    reportStepFailure(scope, *stepFailure);
  for (auto &[op, finding] : entries)
    if (!finding.links.empty())
      scope.report(op, std::move(finding));
}

std::optional<passes::StepFailure> findDeadStores(const fixes::FixScope &scope) {
  const auto onDeadStore = [&](const passes::DeadStore &store) {
    if (isErasable(scope.program, store))
      scope.add(store.op, nullptr);
  };
  return passes::findNextAccesses(scope.program, scope.unit,
                                  {.wants = scope.wants, .onDeadStore = onDeadStore});
}

constexpr fixes::FixType removeDeadStore{"removeDeadStore", fixes::Rewrite::erase,
                                         [](Snapshot &snapshot, const fixes::Fix &fix) {
                                           return "Remove dead store (" + nameOf(snapshot, fix.op) +
                                                  ")";
                                         },
                                         "Remove all dead stores", findDeadStores};

} // namespace

Analysis nextAccessAnalysis() {
  return {
      .kind = "nextAccess",
      .title = "Next access",
      .summary =
          "Which ops can touch the same memory after each read and write, and which stores nothing "
          "reads.",
      .report = reportNextAccess,
      .addMethods =
          [](MethodTable &methods) {
            methods.add("irlens/nextAccess", Lane::analyser, nextAccess);
          },
      .preparation = &passes::accessPreparation,
      .hints = {{.setting = "deadStore", .code = "deadStore"},
                {"nextAccess", /*isOnByDefault=*/false, protocol::Importance::detail}},
      .fixes = {&removeDeadStore}};
}

} // namespace irlens
