#include "protocol/Diagnostics.h"
#include "server/features/ExpectedErrors.h"
#include "server/features/Features.h"
#include "server/front/Files.h"
#include "server/ir/Snapshot.h"

#include "llvm/ADT/StringSet.h"

#include <filesystem>

namespace irlens {
namespace {

using ir::Problem;
using protocol::Severity;

Severity severityOf(const View &view, const Problem &problem) {
  if (problem.level == Problem::Level::remark || isAnnounced(view.source, problem))
    return Severity::information;
  return problem.level == Problem::Level::error ? Severity::error : Severity::warning;
}

protocol::Location locationOf(const View &view, const Problem::Note &note) {
  if (!note.file)
    return {view.client.uri, view.range(note.span)};
  const std::filesystem::path document = pathOfUri(view.client.uri).value_or("/");
  const protocol::Position position{std::max(note.file->line, 1U) - 1,
                                    std::max(note.file->column, 1U) - 1};
  return {uriOfPath(document.parent_path() / note.file->file), {position, position}};
}

protocol::DiagnosticsResult diagnostics(Snapshot &snapshot, const protocol::DocumentParams &) {
  protocol::DiagnosticsResult result{snapshot.client.uri, snapshot.version, {}};
  llvm::StringSet<> dialectWarnings;
  for (Problem &problem : snapshot.problems()) {
    if (problem.kind == Problem::Kind::unknownDialect &&
        !dialectWarnings.insert(problem.message).second)
      continue;
    protocol::Diagnostic diagnostic{.range = snapshot.range(problem.span),
                                    .severity = severityOf(snapshot, problem),
                                    .code = std::string(protocol::nameOf(problem.kind)),
                                    .message = std::move(problem.message)};
    if (!problem.notes.empty())
      diagnostic.relatedInformation.emplace();
    for (const Problem::Note &note : problem.notes)
      diagnostic.relatedInformation->push_back({locationOf(snapshot, note), note.message});
    result.diagnostics.push_back(std::move(diagnostic));
  }
  return result;
}

} // namespace

void addDiagnostics(MethodTable &methods) {
  methods.add("irlens/diagnostics", Lane::checker, diagnostics);
}

} // namespace irlens
