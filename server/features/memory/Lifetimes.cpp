/// `irlens/buffers`, and the findings on sizes and lifetimes.

#include "passes/common/Effects.h"
#include "passes/memory/Usage.h"
#include "passes/nextaccess/NextAccess.h"
#include "protocol/Buffers.h"
#include "server/features/Features.h"
#include "server/features/Reporting.h"
#include "server/features/Wording.h"
#include "server/features/memory/Sizes.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace irlens {
namespace {

namespace memory = passes::memory;
using memory::Buffer;
using memory::Usage;

mlir::Operation *opAround(mlir::Value value) { return value.getParentBlock()->getParentOp(); }

std::string nameOf(Snapshot &snapshot, mlir::Value value, mlir::Operation *op) {
  if (!value)
    return "what the call on " + lineOf(snapshot, op) + " leaves";
  if (std::string name = irlens::nameOf(snapshot, value); !name.empty())
    return name;
  // A short form, such as that of stablehlo.reduce, leaves out its region.
  mlir::Operation *owner = value.getDefiningOp();
  if (!owner || !snapshot.isWritten(owner))
    owner = opAround(value);
  return "a value of " + owner->getName().getStringRef().str();
}

std::string whyUnknown(Snapshot &snapshot, const memory::Unknown &unknown) {
  using Cause = memory::Unknown::Cause;
  switch (unknown.cause) {
  case Cause::dynamicSize:
  case Cause::unknownSize:
    if (!unknown.value)
      return "the total is over " + byteCount(memory::largestSize);
    return nameOf(snapshot, unknown.value, unknown.op) + " has " +
           sizeInWords(snapshot,
                       memory::sizeOf(snapshot.program(opAround(unknown.value)), unknown.value));
  case Cause::unknownCount:
    return (unknown.value ? nameOf(snapshot, unknown.value, unknown.op)
                          : "the memory of the call on " + lineOf(snapshot, unknown.op)) +
           " may be live once for each of an unknown number of iterations or threads";
  case Cause::recursion:
    return "the call on " + lineOf(snapshot, unknown.op) + " is recursive";
  case Cause::indirectCall:
    return "the call on " + lineOf(snapshot, unknown.op) + " is indirect";
  case Cause::calleeNotAnalysed:
    break;
  }
  return "the callee on " + lineOf(snapshot, unknown.op) + " could not be analysed";
}

protocol::Range rangeOf(Snapshot &snapshot, mlir::Value value, mlir::Operation *op) {
  if (op)
    return snapshot.range(op);
  const std::optional<text::Span> name = snapshot.span(value);
  return name ? snapshot.range(*name) : snapshot.range(opAround(value));
}

protocol::Reason reasonOf(Snapshot &snapshot, const memory::Unknown &unknown) {
  std::string message = whyUnknown(snapshot, unknown);
  if (unknown.call)
    message += ", in " +
               passes::mention(enclosingSymbol(unknown.op ? unknown.op : opAround(unknown.value)));
  return {passes::ReasonCode(unknown.cause).name(), message,
          rangeOf(snapshot, unknown.value, unknown.call ? unknown.call : unknown.op)};
}

/// Puts the usage of one function on the wire.
class FunctionWriter {
public:
  FunctionWriter(Snapshot &snapshot, const Usage &usage) : snapshot(snapshot), usage(usage) {}

  protocol::FunctionBuffers write(mlir::Operation *function) const {
    protocol::FunctionBuffers wire{peakOf(memory::allSpaces)};
    const auto name = function->getAttrOfType<mlir::StringAttr>("sym_name");
    wire.name = name ? name.str() : "";
    wire.range = snapshot.range(function);
    for (const auto &[space, levels] : usage.levels)
      if (space != memory::allSpaces)
        wire.spaces.push_back({peakOf(space), space});
    for (const memory::Unknown &unknown : usage.unknown)
      wire.unknown.push_back(reasonOf(snapshot, unknown));
    wire.notCounted.assign(usage.notCounted.begin(), usage.notCounted.end());
    const memory::Level peak = usage.peakOf(memory::allSpaces);
    std::uint64_t own = 0;
    for (const Buffer &buffer : usage.buffers) {
      const bool isLive = peak.bytes != 0 && buffer.life.contains(peak.time);
      wire.buffers.emplace_back(bufferOf(buffer)).liveAtPeak = isLive;
      if (isLive)
        own = llvm::SaturatingMultiplyAdd(buffer.size.bytes().value_or(0),
                                          buffer.copies.value_or(1), own);
    }
    wire.calleeBytes = peak.bytes - std::min(own, peak.bytes);
    wire.live = liveBytes();
    for (const auto &[copy, loop] : usage.copiesInLoops)
      wire.copiesInLoops.push_back(snapshot.range(copy));
    return wire;
  }

private:
  std::uint32_t lineAt(memory::Time time) const {
    const memory::Point &point = usage.points[time];
    const protocol::Range range = snapshot.range(point.op);
    // An implicit terminator has the range of its parent, and stands at the end of that.
    return (point.isEnd || !snapshot.isWritten(point.op) ? range.end : range.start).line + 1;
  }

  protocol::Peak peakOf(const std::string &space) const {
    const memory::Level level = usage.peakOf(space);
    protocol::Peak peak{.knownBytes = static_cast<std::int64_t>(level.bytes)};
    if (usage.isKnown(space))
      peak.peakBytes = peak.knownBytes;
    if (level.bytes != 0)
      peak.peakAt = snapshot.range(usage.points[level.time].op);
    return peak;
  }

  protocol::Buffer bufferOf(const Buffer &buffer) const {
    static constexpr std::array kinds = {protocol::BufferKind::heap, protocol::BufferKind::stack,
                                         protocol::BufferKind::tensor};
    static constexpr std::array ends = {protocol::BufferEnd::freed, protocol::BufferEnd::lastUse,
                                        protocol::BufferEnd::scope, protocol::BufferEnd::returned,
                                        protocol::BufferEnd::outlives};
    protocol::Buffer wire{.name = nameOf(snapshot, buffer.value, buffer.op),
                          .range = rangeOf(snapshot, buffer.value, buffer.op),
                          .kind = kinds[static_cast<std::size_t>(buffer.kind)],
                          .space = buffer.space,
                          .size = sizeInWords(snapshot, buffer.size),
                          .end = snapshot.range(buffer.end),
                          .endsBy = ends[static_cast<std::size_t>(buffer.endsBy)],
                          .lastLine = lineAt(buffer.life.end),
                          .inLoop = buffer.loop != nullptr,
                          .freedLate = buffer.isFreedLate};
    wire.firstLine = std::min(lineAt(buffer.life.begin), wire.lastLine);
    if (const std::optional<std::uint64_t> bytes = buffer.size.bytes())
      wire.bytes = std::min(*bytes, memory::largestSize);
    if (buffer.copies)
      wire.copies = std::min(*buffer.copies, memory::largestSize);
    if (buffer.lastUse)
      wire.lastUse = snapshot.range(buffer.lastUse);
    return wire;
  }

  std::vector<protocol::LiveBytes> liveBytes() const {
    std::vector<protocol::LiveBytes> live;
    const auto found = usage.levels.find(memory::allSpaces);
    if (found == usage.levels.end())
      return live;
    const auto add = [&](std::uint32_t line, std::int64_t bytes) {
      if (!live.empty() && live.back().line >= line)
        live.back().bytes = std::max(live.back().bytes, bytes);
      else
        live.push_back({line, bytes});
    };
    const std::vector<memory::Level> &levels = found->second;
    for (std::size_t at = 0; at < levels.size() && levels[at].time < usage.points.size(); ++at) {
      const std::uint32_t first = lineAt(levels[at].time);
      // A level shares its line with the one before if that lasts up to there.
      if (at > 0 && lineAt(levels[at].time - 1) >= first)
        add(first, levels[at - 1].bytes);
      add(first, levels[at].bytes);
      const memory::Time next = at + 1 < levels.size() ? levels[at + 1].time : usage.points.size();
      if (lineAt(std::min<memory::Time>(next, usage.points.size()) - 1) > live.back().line)
        add(live.back().line + 1, levels[at].bytes);
    }
    const auto repeated = std::ranges::unique(live, {}, &protocol::LiveBytes::bytes);
    live.erase(repeated.begin(), repeated.end());
    return live;
  }

  Snapshot &snapshot;
  const Usage &usage;
};

protocol::BuffersResult buffers(Snapshot &snapshot, const protocol::QueryParams &params) {
  protocol::BuffersResult result{snapshot.version};
  const text::Span selection = snapshot.selection(params.range);
  Coverage coverage(snapshot, selection);
  const auto addUnit = [&](passes::Program &program, passes::ParsedUnit &unit) {
    for (mlir::Operation *function : memory::functionsOf(unit)) {
      if (const text::Span span = snapshot.span(function);
          span.end < selection.begin || selection.end < span.begin)
        continue;
      const Usage &usage = memory::usageOf(program, function);
      coverage.giveUp(unit, usage.stepFailure);
      if (!usage.stepFailure)
        result.functions.push_back(FunctionWriter(snapshot, usage).write(function));
    }
  };
  snapshot.forEachUnit(selection, addUnit, passes::accessPreparation);
  result.undecided = coverage.undecided();
  return result;
}

protocol::Finding peakFinding(Snapshot &snapshot, mlir::Operation *function, const Usage &usage) {
  const memory::Level peak = usage.peakOf(memory::allSpaces);
  mlir::Operation *at = usage.points[peak.time].op;
  protocol::Finding finding{.code = "peak", .importance = protocol::Importance::detail};
  finding.message = "The peak of " + mentionOf(function) + " is " + byteCount(peak.bytes);
  if (peak.bytes != 0) {
    finding.message += ", on " + lineOf(snapshot, at);
    finding.links.push_back({snapshot.range(at), "the peak"});
  }
  if (!usage.unknown.empty())
    finding.message +=
        ", plus what is not known: " + reasonOf(snapshot, usage.unknown.front()).message;
  finding.message += '.';
  return finding;
}

protocol::Finding lifeFinding(Snapshot &snapshot, const Buffer &buffer) {
  protocol::Finding finding{.code = "lifetime", .importance = protocol::Importance::detail};
  finding.message =
      nameOf(snapshot, buffer.value, buffer.op) + " takes " + sizeInWords(snapshot, buffer.size);
  if (buffer.endsBy == Buffer::End::freed)
    finding.message += " until it is freed on " + lineOf(snapshot, buffer.end) + ".";
  else if (buffer.endsBy == Buffer::End::returned)
    finding.message += ", and is returned.";
  else
    finding.message += ", and may outlive the function.";
  if (buffer.lastUse)
    finding.links.push_back({snapshot.range(buffer.lastUse), "its memory is last used here"});
  return finding;
}

void reportMarks(const FindingScope &scope, const Usage &usage) {
  Snapshot &snapshot = scope.snapshot;
  for (const Buffer &buffer : usage.buffers) {
    if (buffer.kind != Buffer::Kind::heap)
      continue;
    const auto size = [&] { return sizeInWords(snapshot, buffer.size); };
    const auto name = [&] { return nameOf(snapshot, buffer.value, buffer.op); };
    if (buffer.loop && scope.wants(buffer.op))
      scope.report(buffer.op, {.code = "allocationInLoop",
                               .label = "allocates " + size() + " in a loop",
                               .message = name() + " allocates " + size() + " in a loop.",
                               .links = {{snapshot.range(buffer.loop), "the loop"}}});
    if (buffer.isFreedLate && scope.wants(buffer.end))
      scope.report(buffer.end,
                   {.code = "freedLate",
                    .label = "unused since " + lineOf(snapshot, buffer.lastUse),
                    .message = name() + " (" + size() + ") is freed long after its last use, on " +
                               lineOf(snapshot, buffer.lastUse) + ".",
                    .links = {{snapshot.range(buffer.lastUse), "its last use"},
                              {snapshot.range(buffer.op), "allocated here"}}});
  }
  for (const auto &[copy, loop] : usage.copiesInLoops) {
    if (!scope.wants(copy))
      continue;
    const std::string size =
        sizeInWords(snapshot, memory::sizeOf(scope.program, copy->getOperands().back()));
    scope.report(copy, {.code = "copyInLoop",
                        .label = "copies " + size + " in a loop",
                        .message = kindOf(copy) + " copies " + size + " in a loop.",
                        .links = {{snapshot.range(loop), "the loop"}}});
  }
}

/// What takes the callees to tell, and so is said only of one op.
void reportDetails(const FindingScope &scope, mlir::Operation *function) {
  mlir::Operation *op = scope.snapshot.opAt(scope.selection.begin);
  const auto givesAddress = [](mlir::Operation *each) {
    return llvm::any_of(each->getResultTypes(), passes::isAddress) && !passes::isAlloca(each) &&
           !mlir::isMemoryEffectFree(each);
  };
  if (!op || (op != function && !(function->isAncestor(op) && givesAddress(op))))
    return;
  const Usage &usage = memory::usageOf(scope.program, function);
  if (usage.stepFailure)
    return reportStepFailure(scope, *usage.stepFailure);
  if (op == function && !usage.levels.empty())
    scope.report(op, peakFinding(scope.snapshot, function, usage));
  for (const Buffer &buffer : usage.buffers)
    if (buffer.op == op && buffer.kind == Buffer::Kind::heap)
      scope.report(op, lifeFinding(scope.snapshot, buffer));
}

void reportLifetimes(const FindingScope &scope) {
  const bool hasMarks = memory::mayAllocateOrCopy(scope.program, scope.unit);
  if (!hasMarks && scope.purpose != Purpose::explainOp)
    return;
  for (mlir::Operation *function : memory::functionsOf(scope.unit)) {
    if (scope.purpose == Purpose::explainOp)
      reportDetails(scope, function);
    if (!hasMarks)
      continue;
    const Usage &usage = memory::ownUsageOf(scope.program, function);
    if (usage.stepFailure)
      return reportStepFailure(scope, *usage.stepFailure);
    reportMarks(scope, usage);
  }
}

} // namespace

Analysis lifetimeAnalysis() {
  return {.kind = "lifetime",
          .title = "Lifetime",
          .summary = "Buffers that are freed long after their last use, and allocations and copies "
                     "inside loops.",
          .report = reportLifetimes,
          .addMethods =
              [](MethodTable &methods) { methods.add("irlens/buffers", Lane::analyser, buffers); },
          .preparation = &passes::accessPreparation,
          .hints = {{"lifetime", /*isOnByDefault=*/false}}};
}

} // namespace irlens
