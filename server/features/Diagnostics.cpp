#include "protocol/Diagnostics.h"
#include "server/features/Advice.h"
#include "server/features/ExpectedErrors.h"
#include "server/features/Features.h"
#include "server/features/Uri.h"
#include "server/features/errors/Clarifier.h"
#include "server/features/lit/Lit.h"
#include "server/features/logs/InEditors.h"
#include "server/features/source/Columns.h"
#include "server/ir/Snapshot.h"
#include "server/ir/foreign/Answers.h"

#include "llvm/ADT/StringSet.h"

namespace irlens {
namespace {

using ir::Problem;
using protocol::Severity;

Severity severityOf(const Problem &problem) {
  if (problem.level == Problem::Level::remark)
    return Severity::information;
  return problem.level == Problem::Level::error ? Severity::error : Severity::warning;
}

/// An announced problem stays as MLIR has it, but is no fault.
std::vector<Problem> problemsToShow(Snapshot &snapshot) {
  std::vector<Problem> shown;
  errors::Clarifier clarifier(snapshot.source);
  for (Problem &problem : snapshot.problems()) {
    if (problem.kind != Problem::Kind::unknownDialect && isAnnounced(snapshot.source, problem))
      shown.emplace_back(std::move(problem)).level = Problem::Level::remark;
    else
      std::ranges::move(clarifier.clarify(std::move(problem)), std::back_inserter(shown));
  }
  std::ranges::stable_sort(shown, {}, &Problem::span);
  return shown;
}

/// A note about a file that cannot be named stays with its diagnostic.
protocol::Location locationOf(const View &view, const Problem::Note &note,
                              const protocol::Diagnostic &diagnostic) {
  if (!note.file)
    return {view.client.uri, view.range(note.span)};
  if (const std::optional<std::string> uri = uriOfSource(view.client.uri, note.file->file))
    return {*uri, rangeInSource(
                      note.file->line,
                      columnFromOne(note.file->column, countsColumnsFromZero(view.source, *uri)))};
  return {view.client.uri, diagnostic.range};
}

void addNote(const View &view, const Problem::Note &note, protocol::Diagnostic &diagnostic) {
  protocol::Location location = locationOf(view, note, diagnostic);
  if (view.client.abilities.diagnosticNotes) {
    if (!diagnostic.relatedInformation)
      diagnostic.relatedInformation.emplace();
    diagnostic.relatedInformation->push_back({std::move(location), note.message});
    return;
  }
  diagnostic.message +=
      '\n' + (note.file ? note.file->file + ':' : "line ") +
      std::to_string(note.file ? note.file->line : location.range.start.line + 1) + ": " +
      note.message;
}

std::vector<protocol::Diagnostic> diagnosticsOfIr(Snapshot &snapshot) {
  std::vector<protocol::Diagnostic> result;
  llvm::StringSet<> dialectWarnings;
  for (Problem &problem : problemsToShow(snapshot)) {
    if ((problem.kind == Problem::Kind::unknownDialect ||
         problem.kind == Problem::Kind::optToolFailed) &&
        !dialectWarnings.insert(problem.message).second)
      continue;
    if (problem.kind == Problem::Kind::unknownDialect)
      problem.message += adviceAfter(snapshot, problem.message);
    protocol::Diagnostic diagnostic{.range = snapshot.range(problem.span),
                                    .severity = severityOf(problem),
                                    .code = std::string(protocol::nameOf(problem.kind)),
                                    .message = std::move(problem.message)};
    if (!problem.source.empty())
      diagnostic.source = problem.source;
    for (const Problem::Note &note : problem.notes)
      addNote(snapshot, note, diagnostic);
    result.push_back(std::move(diagnostic));
  }
  for (protocol::Diagnostic &warning : lit::warningsOf(snapshot, result))
    result.insert(
        std::ranges::upper_bound(result, warning.range.start.line, {},
                                 [](const auto &other) { return other.range.start.line; }),
        std::move(warning));
  return result;
}

protocol::DiagnosticsResult diagnostics(Snapshot &snapshot, const protocol::DocumentParams &) {
  protocol::DiagnosticsResult result{
      snapshot.client.uri, snapshot.version,
      logs::diagnosticsWithLog(snapshot, [&] { return diagnosticsOfIr(snapshot); })};
  if (std::string names = ir::compilersThatAnswered(snapshot); !names.empty())
    result.compiler = std::move(names);
  return result;
}

} // namespace

void addDiagnostics(MethodTable &methods) {
  methods.add("irlens/diagnostics", Lane::checker, diagnostics);
}

} // namespace irlens
