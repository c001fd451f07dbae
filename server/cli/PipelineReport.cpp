#include "server/cli/PipelineReport.h"

#include "server/cli/Terminal.h"
#include "server/diff/Diff.h"
#include "server/features/Wording.h"
#include "server/features/pipeline/Leftovers.h"
#include "server/features/pipeline/PrintedOps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>

namespace irlens {
namespace {

using llvm::StringRef;

constexpr std::size_t mostOpsInRow = 3;
constexpr std::size_t mostLeftOps = 12;
constexpr std::size_t mostInputLines = 60;

std::string_view nameOf(protocol::Severity severity) {
  if (severity == protocol::Severity::error)
    return "error";
  return severity == protocol::Severity::warning ? "warning" : "remark";
}

void printLines(std::ostream &out, StringRef text) {
  for (const StringRef line : llvm::split(text.rtrim(), '\n'))
    out << printable(line) << '\n';
}

} // namespace

std::string_view verdictOf(const protocol::PipelineStep &step) {
  if (step.status != protocol::StepStatus::ran)
    return protocol::nameOf(step.status);
  return step.changed ? "changed" : "unchanged";
}

void printSummary(std::ostream &out, const std::vector<protocol::PipelineStep> &steps) {
  constexpr std::size_t widestPass = 40;
  std::size_t width = 4;
  for (const protocol::PipelineStep &step : steps)
    width = std::clamp(step.pass.size(), width, widestPass);
  const auto row = [&](StringRef number, std::string pass, StringRef time, StringRef ops,
                       StringRef what) {
    pass.resize(std::max(pass.size(), width), ' ');
    const std::string line =
        llvm::formatv("{0,3}  {1} {2,9} {3,7}  {4}", number, pass, time, ops, what);
    out << printable(StringRef(line).rtrim()) << '\n';
  };
  row("#", "pass", "ms", "ops", "");
  if (!steps.empty() && steps.front().opCount && steps.front().ops) {
    auto before = static_cast<std::int64_t>(*steps.front().opCount);
    for (const auto &[name, count] : *steps.front().ops)
      before -= count;
    row("", "(input)", "", std::to_string(before), "");
  }
  for (const auto [index, step] : llvm::enumerate(steps)) {
    const std::string changes = step.ops ? diff::describeCounts(*step.ops, mostOpsInRow) : "";
    row(std::to_string(index + 1), step.pass,
        step.seconds ? llvm::formatv("{0:f1}", *step.seconds * 1000).str() : "",
        step.opCount ? std::to_string(*step.opCount) : "",
        std::string(verdictOf(step)) + (changes.empty() ? "" : ": " + changes));
  }
}

void printDiagnostic(std::ostream &out, const std::string &path,
                     const protocol::Diagnostic &diagnostic) {
  out << placeOf(path, diagnostic.range.start) << nameOf(diagnostic.severity) << ": "
      << printable(diagnostic.message) << " [" << printable(diagnostic.code) << "]\n";
  if (diagnostic.relatedInformation)
    for (const protocol::RelatedInformation &note : *diagnostic.relatedInformation)
      out << placeOf(path, note.location.range.start) << "note: " << printable(note.message)
          << '\n';
}

void printLowering(std::ostream &out, const std::string &path,
                   const protocol::LoweringResult &lowering, bool listsAll) {
  if (lowering.left.empty() && lowering.casts.empty())
    return;
  std::size_t count = 0;
  for (const protocol::LeftOps &left : lowering.left)
    count += left.count;
  std::vector<std::string> totals;
  if (count > 0)
    totals.push_back(counted(count, "op"));
  if (!lowering.casts.empty())
    totals.push_back(counted(lowering.casts.size(), "unrealized_conversion_cast"));
  out << "\nLowering " << (lowering.target ? "to " + printable(*lowering.target) + ' ' : "")
      << "did not finish. It left " << llvm::join(totals, " and ") << ".\n";
  const std::size_t most = listsAll ? SIZE_MAX : mostLeftOps;
  for (const protocol::LeftOps &left : llvm::ArrayRef(lowering.left).take_front(most)) {
    out << (left.range ? placeOf(path, left.range->start) : printable(path) + ": ") << left.count
        << ' ' << printable(left.name);
    if (left.casts > 0)
      out << ", holding " << counted(left.casts, "cast");
    if (left.removedBy)
      out << "; removed by " << printable(*left.removedBy) << '\n';
    else
      out << (lowering.triedAll ? "; no one conversion removes it\n"
                                : "; too large to try every conversion\n");
  }
  if (lowering.left.size() > most)
    out << "and " << counted(lowering.left.size() - most, "more kind")
        << " of op, which --format json lists\n";
  if (!lowering.remedy.empty())
    out << (lowering.finishes ? "To finish it, add: " : "To get further, add: ")
        << printable(llvm::join(lowering.remedy, ",")) << '\n';
}

void printFailingInput(std::ostream &out, const protocol::PassFailure &failure,
                       const std::vector<protocol::LineOrigin> &origins) {
  StringRef shown = failure.input;
  const auto origin = std::ranges::find(origins, failure.error.range.start,
                                        [](const auto &each) { return each.range.start; });
  if (shown.count('\n') > mostInputLines && origin != origins.end()) {
    const std::vector<pipeline::PrintedOp> ops = pipeline::printedOps(failure.input);
    // The largest op around the error that is short enough, or else the op's own line.
    auto at = std::ranges::find(ops, origin->line, &pipeline::PrintedOp::line);
    const auto textOf = [&](const pipeline::PrintedOp &op) {
      return StringRef(failure.input).slice(op.span.begin, op.span.end);
    };
    while (at != ops.end() && at->parent && textOf(ops[*at->parent]).count('\n') <= mostInputLines)
      at = ops.begin() + static_cast<std::ptrdiff_t>(*at->parent);
    if (at != ops.end())
      shown =
          textOf(*at).count('\n') <= mostInputLines ? textOf(*at) : textOf(*at).split('\n').first;
  }
  const bool isShort = shown.count('\n') <= mostInputLines;
  if (isShort) {
    out << '\n'
        << (shown.size() == failure.input.size() ? "The IR that " : "At the error, the IR that ")
        << printable(failure.pass) << " got:\n";
    printLines(out, shown);
  }
  if (!isShort || shown.size() != failure.input.size())
    out << "\n--before " << failure.step + 1 << " prints all the IR that it got.";
  out << "\n--reproducer FILE writes the least of it that fails in this way.\n";
}

void printTrace(std::ostream &out, const std::string &path, const protocol::TraceOpResult &trace) {
  out << placeOf(path, trace.range.start) << printable(trace.name) << '\n';
  for (const protocol::OpEvent &event : trace.events) {
    out << llvm::formatv("{0,3}  ", event.step + 1).str() << printable(event.pass) << ": "
        << protocol::nameOf(event.fate);
    if (event.fate == protocol::OpFate::replaced)
      out << " by " << printable(llvm::join(event.ops, ", "));
    if (event.into)
      out << " into the op on line " << event.into->start.line + 1;
    out << '\n';
  }
  if (!trace.complete)
    out << "A pass did not succeed, so the rest is unknown.\n";
  else if (trace.events.empty())
    out << "No pass touches it.\n";
}

} // namespace irlens
