/// The tools `check`, `explain` and `memory`.

#include "passes/common/Names.h"
#include "server/cli/Memory.h"
#include "server/cli/OtherFiles.h"
#include "server/cli/SourceText.h"
#include "server/cli/Terminal.h"
#include "server/cli/check/BySource.h"
#include "server/cli/check/Functions.h"
#include "server/cli/explain/Question.h"
#include "server/cli/explain/Text.h"
#include "server/cli/mcp/Tool.h"
#include "server/features/Analysis.h"
#include "server/features/Wording.h"
#include "server/log/Latest.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace irlens::mcp {
namespace {

using protocol::Diagnostic;
using protocol::Finding;
using protocol::Importance;

std::string placeOf(const protocol::Range &range,
                    const std::optional<protocol::SourcePlace> &source) {
  return lineOf(range) + (source ? " (" + explain::lineName(*source) + ")" : "");
}

/// A note may be about the source that the op's location names.
std::string placeOf(const protocol::Location &location, const std::string &documentUri) {
  const std::optional<std::string> path = pathOfUri(location.uri);
  std::error_code ignored;
  if (!path || std::filesystem::equivalent(*path, pathOfUri(documentUri).value_or(""), ignored))
    return lineOf(location.range);
  return explain::lineName({*path, location.range.start.line + 1});
}

std::string describe(const Diagnostic &diagnostic, const std::string &uri) {
  std::string text = lineOf(diagnostic.range) + ": ";
  if (diagnostic.severity <= protocol::Severity::warning)
    text += diagnostic.severity == protocol::Severity::error ? "error: " : "warning: ";
  text += diagnostic.message;
  if (diagnostic.relatedInformation)
    for (const protocol::RelatedInformation &note : *diagnostic.relatedInformation)
      text += "\n  " + placeOf(note.location, uri) + ": " + note.message;
  return text;
}

std::string describe(const Finding &finding) {
  std::string text = placeOf(finding.range, finding.source) +
                     (finding.function.empty() ? "" : " in " + passes::mention(finding.function)) +
                     ": " + (finding.importance == Importance::warning ? "warning: " : "") +
                     finding.message + " [" + check::sortOf(finding) + "]";
  if (!finding.links.empty()) {
    const protocol::Link &link = finding.links.front();
    if (finding.message.find(link.message) == std::string::npos)
      text += "\n  " + placeOf(link.range, link.source) + ": " + link.message;
  }
  if (finding.links.size() > 1)
    text += " (explain has " + counted(finding.links.size() - 1, "more note") + ")";
  return text;
}

Answer answerOf(check::FileReport report, const protocol::CheckArguments &arguments) {
  Answer answer;
  const auto errors =
      std::ranges::count(report.diagnostics, protocol::Severity::error, &Diagnostic::severity);
  std::map<std::string, std::size_t> sorts;
  for (const Finding &finding : report.findings)
    ++sorts[check::sortOf(finding)];
  const bool wantsFindings = !arguments.kinds || !arguments.kinds->empty();
  const char *none = wantsFindings ? "no findings" : "findings were not asked for";
  answer.head.push_back(counted(errors, "error") + "; " +
                        std::to_string(report.functions.analysed) + " of " +
                        counted(report.functions.total, "function") + " analysed; " +
                        (sorts.empty() ? none : tally(sorts)) + ".");
  if (arguments.code)
    std::erase_if(report.findings, [&](const Finding &finding) {
      return finding.kind != arguments.code && finding.code != arguments.code &&
             check::sortOf(finding) != arguments.code;
    });
  if (arguments.code && report.findings.empty())
    answer.head.push_back("None of them has the code '" + *arguments.code + "'.");
  if (wantsFindings && arguments.atLeast != Importance::detail)
    answer.head.emplace_back("Lesser findings are left out; see atLeast.");
  if (arguments.source.value_or(false))
    check::mergeBySourceLine(report);

  std::ranges::stable_sort(report.diagnostics, {}, &Diagnostic::severity);
  std::ranges::stable_sort(report.findings, std::greater(), &Finding::importance);
  for (const Diagnostic &diagnostic : report.diagnostics)
    answer.entries.push_back(describe(diagnostic, report.uri));
  for (const Finding &finding : report.findings)
    answer.entries.push_back(describe(finding));
  answer.addUndecided(report.undecided);
  return answer;
}

void checkFile(ToolCall &call, const protocol::CheckArguments &arguments, OpenFile file,
               std::vector<Diagnostic> diagnostics) {
  if (arguments.function)
    std::erase_if(diagnostics, [&](const Diagnostic &diagnostic) {
      return std::ranges::none_of(file.ranges, [&](const auto &range) {
        return range->start <= diagnostic.range.start && diagnostic.range.start <= range->end;
      });
    });
  const bool isLog = logs::hasDumps(*file.source);
  if (isLog && !arguments.function) {
    file.ranges.clear();
    for (const text::Span span : logs::latestSpans(*file.source))
      file.ranges.emplace_back(check::rangeInBytes(*file.source, span));
  }
  protocol::FindingsParams params;
  params.kinds = arguments.kinds;
  params.atLeast = arguments.atLeast.value_or(Importance::remark);
  call.askEach<protocol::FindingsResult>(
      "irlens/findings", file, params, [=, &call](std::vector<protocol::FindingsResult> results) {
        check::FileReport report{file.path, file.uri, diagnostics};
        for (protocol::FindingsResult &result : results)
          report.add(std::move(result));
        check::findMovedSources(report, call.roots());
        const std::size_t inLibraries = arguments.source == true && !arguments.function
                                            ? check::leaveOutLibraries(report, *file.source)
                                            : 0;
        Answer answer = answerOf(std::move(report), arguments);
        if (inLibraries > 0)
          answer.head.push_back("source leaves out " + counted(inLibraries, "finding") +
                                " in the code of libraries.");
        if (isLog)
          answer.head.emplace_back("This is a log, so only the latest dumps are checked.");
        call.reply(answer);
      });
}

void runCheck(ToolCall &call, const protocol::CheckArguments &arguments) {
  call.settings() = {.inliner = arguments.inliner, .bufferization = arguments.bufferization};
  call.open(arguments.path, arguments.function, [&call, arguments](const OpenFile &file) {
    call.diagnose(file, [&call, arguments, file](std::vector<Diagnostic> diagnostics) {
      checkFile(call, arguments, file, std::move(diagnostics));
    });
  });
}

Answer answerOf(const protocol::ExplainResult &result, const std::string &irPath) {
  Answer answer;
  if (result.source)
    answer.head = {explain::quoted(*result.source),
                   counted(result.total, "op") + " of " +
                       documentName(shortPath(irPath), isLlvmPath(irPath)) + ", " +
                       std::to_string(result.remarkable) + " with a remark."};
  std::ranges::copy(explain::notesOn(result, irPath), std::back_inserter(answer.head));
  for (const protocol::ExplainedOp &op : result.ops)
    answer.entries.push_back("line " + llvm::join(explain::linesOf(op, result), "\n"));
  answer.addUndecided(result.undecided);
  return answer;
}

void explainOps(ToolCall &call, const OpenFile &file, protocol::ExplainParams params,
                const std::string &note) {
  params.textDocument.uri = file.uri;
  params.limit = UINT32_MAX;
  call.ask<protocol::ExplainResult>(
      "irlens/explain", params, [&call, file, note](const protocol::ExplainResult &result) {
        if (result.whyNone)
          return call.fail(shortPath(file.path) + ": " + result.whyNone->message +
                           (note.empty() ? "" : " " + note));
        Answer answer = answerOf(result, file.path);
        if (!note.empty())
          answer.head.push_back(note);
        call.reply(answer);
      });
}

void runExplain(ToolCall &call, const protocol::ExplainArguments &arguments) {
  // A path that is of no file here may be the end of one in the IR's locations.
  const std::string path = ToolCall::absolute(arguments.path);
  const bool isEnd = arguments.ir && !call.roots().find(uriOfPath(path));
  protocol::Expected<explain::Question> question = explain::makeQuestion(
      {isEnd ? arguments.path : path, arguments.line, arguments.column.value_or(0)},
      arguments.ir ? std::optional(ToolCall::absolute(*arguments.ir)) : std::nullopt,
      arguments.source.value_or(false), call.roots());
  if (!question)
    return call.fail(question.error().message);
  call.open(question->irPath, {}, [&call, arguments, question = *question](const OpenFile &file) {
    const std::string note = "Lines are those of the file as MLIR";
    const auto inLlvm = explain::asLineOfLlvmText(question, call.roots());
    if (!inLlvm || !arguments.ownLine.value_or(false))
      return explainOps(call, file, question.params,
                        inLlvm ? note + "; ownLine asks by one of its own." : "");
    call.ask<protocol::ImportedLineResult>(
        "irlens/importedLine", *inLlvm, [&call, file, note](const auto &imported) {
          if (imported.whyNone)
            return call.fail(shortPath(file.path) + ": " + imported.whyNone->message);
          protocol::ExplainParams params;
          params.line = imported.line;
          explainOps(call, file, params, note + ".");
        });
  });
}

void runMemory(ToolCall &call, const protocol::MemoryArguments &arguments) {
  static constexpr std::uint32_t defaultTop = 3;
  call.open(arguments.path, arguments.function, [&call, arguments](const OpenFile &file) {
    call.askEach<protocol::BuffersResult>(
        "irlens/buffers", file, protocol::QueryParams(),
        [&call, arguments, file](std::vector<protocol::BuffersResult> results) {
          protocol::BuffersResult all;
          for (protocol::BuffersResult &result : results) {
            std::ranges::move(result.functions, std::back_inserter(all.functions));
            std::ranges::move(result.undecided, std::back_inserter(all.undecided));
          }
          Answer answer{{counted(all.functions.size(), "function") + ", the largest peak first."}};
          std::ostringstream text;
          printMemory(text, file.name(), all, arguments.top.value_or(defaultTop));
          answer.addLines(text.str());
          answer.addUndecided(all.undecided);
          call.replyAbout(file, std::move(answer));
        });
  });
}

} // namespace

Tool checkTool() {
  return makeTool(
      "check",
      "Errors in a file of IR, and what the optimiser will do with it and why. Start here: the "
      "first line counts the findings of each sort.",
      {{"kinds", "All by default; [] for errors alone. Of: " + llvm::join(findingKinds(), ", ")},
       {"code", "Only findings of this sort, such as inlining.kept"},
       {"atLeast", "remark by default"},
       {"source", "Keep to the user's own source, and say each thing once for a line"},
       {"bufferization", "The options of mlir-opt --one-shot-bufferize"}},
      runCheck);
}

Tool explainTool() {
  return makeTool(
      "explain",
      "All that is known of the ops on one line of IR, or of those that came from one line of C, "
      "C++, Fortran, Rust or Python: each verdict, its reason, and the source line.",
      {{"path", "A file of IR, or a source file"},
       {"line", "From 1"},
       {"column", "In IR, picks one op. From 1"},
       {"ir", "The IR of the source file, unless that is beside it"},
       {"source", "The line is one of the source, even if path is the IR"},
       {"ownLine", "The line is one of a .ll file itself, and not one that a reply gave"}},
      runExplain);
}

Tool memoryTool() {
  return makeTool("memory",
                  "Each function's peak memory, with its largest buffers or tensors and how long "
                  "they live. Leaks and other misuse are findings of check.",
                  {{"top", "How many lines each list has; 3 by default"}}, runMemory);
}

} // namespace irlens::mcp
