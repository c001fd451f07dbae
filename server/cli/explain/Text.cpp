#include "server/cli/explain/Text.h"

#include "server/cli/SourceText.h"
#include "server/cli/Terminal.h"
#include "server/cli/check/Report.h"
#include "server/features/Wording.h"

#include "llvm/ADT/StringExtras.h"

namespace irlens::explain {
namespace {

using protocol::ExplainedOp;
using protocol::ExplainResult;

void addFinding(std::vector<std::string> &lines, const protocol::ExplainedFinding &finding,
                bool isBrief) {
  const bool isDetail = finding.importance == protocol::Importance::detail;
  lines.push_back("  " + std::string(isDetail ? "info" : protocol::nameOf(finding.importance)) +
                  ": " + finding.message + " [" + check::sortOf(finding) + "]");
  const bool namesOps = finding.message.find('%') != std::string::npos;
  if (isDetail && isBrief && namesOps)
    return;
  for (const protocol::ExplainedLink &link : finding.links)
    lines.push_back("    line " + std::to_string(link.line) +
                    (link.source ? " (" + lineName(*link.source) + ")" : "") + ": " + link.message);
  if (finding.moreLinks)
    lines.push_back("    and " + std::to_string(*finding.moreLinks) + " more");
}

std::string factsOf(const ExplainedOp &op) {
  std::vector<std::string> facts;
  if (op.variable)
    facts.push_back("variable '" + *op.variable + "'");
  if (op.type)
    facts.push_back(*op.type);
  if (op.uses)
    facts.push_back(counted(*op.uses, "use"));
  if (op.function)
    facts.push_back(op.displayName ? "in '" + *op.displayName + "'" : "in @" + *op.function);
  return llvm::join(facts, ", ");
}

} // namespace

std::string lineName(const protocol::SourcePlace &place) {
  return shortPath(place.path) + ":" + std::to_string(place.line);
}

std::string quoted(const protocol::QuotedPlace &place) {
  return lineName(place) + (place.text ? ": " + *place.text : "");
}

std::vector<std::string> linesOf(const ExplainedOp &op, const ExplainResult &result) {
  std::vector<std::string> lines{std::to_string(op.line) + ": " + op.text};
  const bool isFromThere = result.source && op.source && op.source->line == result.source->line &&
                           op.source->path == result.source->path;
  if (op.source && !isFromThere)
    lines.push_back("  from " + quoted(*op.source));
  if (op.via && !result.source)
    lines.push_back("  via " + llvm::join(llvm::map_range(*op.via, lineName), ", "));
  for (const protocol::ExplainedFinding &finding : op.findings)
    addFinding(lines, finding, /*isBrief=*/result.source.has_value());
  if (const std::string facts = factsOf(op); !result.source && !facts.empty())
    lines.push_back("  " + facts);
  return lines;
}

std::vector<std::string> notesOn(const ExplainResult &result, const std::string &irPath) {
  std::vector<std::string> notes;
  if (result.total > result.examined)
    notes.push_back("Only the first " + std::to_string(result.examined) + " of " +
                    counted(result.total, "op") + " were looked at.");
  // Ops with findings come first, so one page tells.
  if (result.undecided.empty() &&
      llvm::all_of(result.ops, [](const ExplainedOp &op) { return op.findings.empty(); }))
    notes.emplace_back("No analysis has anything to say.");
  const auto &source = result.ops.empty() || result.source ? result.source : result.ops[0].source;
  // A source that is not quoted may be one that must not be looked at.
  if (const std::string note = source && source->text ? noteIfNewer(source->path, irPath) : "";
      !note.empty())
    notes.push_back(llvm::StringRef(note).rtrim().str());
  return notes;
}

} // namespace irlens::explain
