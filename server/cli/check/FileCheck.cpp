#include "server/cli/check/FileCheck.h"

#include "passes/common/Names.h"
#include "protocol/Fixes.h"
#include "server/cli/OtherFiles.h"
#include "server/cli/Timeline.h"
#include "server/cli/check/Replace.h"
#include "server/log/Latest.h"
#include "server/text/Functions.h"

#include <algorithm>

namespace irlens::check {
namespace {

using protocol::Expected;
using protocol::Range;

constexpr protocol::Encoding bytes = protocol::Encoding::utf8;

} // namespace

template <typename Result, typename Params, typename Take>
void FileCheck::request(const std::string &method, const Params &params, Take take,
                        std::function<void(const std::string &)> onFailure) {
  ++pending;
  client.ask<Result>(
      method, params,
      [this, take = std::move(take), onFailure = std::move(onFailure)](Expected<Result> result) {
        if (result)
          take(std::move(*result));
        else if (std::string failure = report.path + ": " + result.error().message;
                 std::ranges::find(failures, failure) == failures.end())
          failures.push_back(std::move(failure));
        if (!result && onFailure)
          onFailure(result.error().message);
        --pending;
        changed();
      },
      [this](std::size_t done, std::size_t total) {
        const bool isLast = pending == 1;
        if (isLast && total > 0)
          progress = static_cast<double>(done) / static_cast<double>(total);
        changed();
      });
}

void FileCheck::start(std::function<void()> onChange) {
  changed = std::move(onChange);
  client.open(report.path, [this](Expected<std::string> uri) {
    if (uri) {
      report.uri = *uri;
      report.isImported = client.isImported(*uri);
      report.isBySource = scope.bySource || report.isImported;
    }
    if (!uri)
      refusal = uri.error().message;
    else if (scope.fixes)
      fix();
    else
      ask();
    --pending;
    changed();
  });
}

std::vector<Range> FileCheck::functionRanges() {
  const text::Source &source = client.source(report.uri);
  std::vector<Range> ranges;
  for (const std::string &name : scope.functions) {
    const FunctionMatch &match = functionMatches[name] = matchFunction(source, name);
    for (const auto &[range, symbol] : match.definitions)
      ranges.push_back(range);
  }
  std::ranges::sort(ranges);
  ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
  return ranges;
}

void FileCheck::onDiagnostics(std::vector<protocol::Diagnostic> diagnostics,
                              const std::vector<Range> &ranges) {
  complaint = complaintIfOtherText(report.path, client.source(report.uri), diagnostics);
  if (complaint)
    return;
  if (!scope.functions.empty())
    std::erase_if(diagnostics, [&](const protocol::Diagnostic &diagnostic) {
      return std::ranges::none_of(ranges, [&](Range range) {
        return range.start <= diagnostic.range.start && diagnostic.range.start <= range.end;
      });
    });
  report.diagnostics.insert(report.diagnostics.begin(), diagnostics.begin(), diagnostics.end());
}

/// One round of fixes, each of which can bring about another.
void FileCheck::fix() {
  std::vector<std::optional<Range>> ranges(scope.functions.empty() ? 1 : 0);
  std::ranges::copy(functionRanges(), std::back_inserter(ranges));
  const auto edits = std::make_shared<std::vector<text::Edit>>();
  for (const std::optional<Range> &range : ranges) {
    const protocol::FixAllParams params{{{{report.uri}}, range}, scope.kinds};
    request<protocol::FixAllResult>("irlens/fixAll", params, [this, edits](auto result) {
      const text::Source &source = client.source(report.uri);
      for (protocol::TextEdit &edit : result.edits)
        edits->push_back(
            {{source.offset(edit.range.start, bytes), source.offset(edit.range.end, bytes)},
             std::move(edit.newText)});
      fixed += result.fixed;
      if (pending == 1 && failures.empty())
        applyFixes(std::move(*edits));
    });
  }
}

void FileCheck::applyFixes(std::vector<text::Edit> edits) {
  const std::string text = client.source(report.uri).text();
  std::ranges::sort(edits, {}, &text::Edit::span);
  if (const std::string edited = text::applyEdits(text, 0, edits); edited != text) {
    if (!unfixed)
      unfixed = text;
    client.replaceText(report.uri, edited);
    return fix();
  }
  if (const auto problem = unfixed ? replaceFile(report.path, *unfixed, text) : std::nullopt)
    refusal = "cannot fix " + report.path + ": " + *problem;
  else
    ask();
}

void FileCheck::ask() {
  const std::vector<Range> ranges = functionRanges();
  if (ranges.empty() && !scope.functions.empty())
    return;
  const protocol::DocumentParams document{{report.uri}};
  request<protocol::DiagnosticsResult>("irlens/diagnostics", document, [this, ranges](auto result) {
    report.compiler = std::move(result.compiler);
    onDiagnostics(std::move(result.diagnostics), ranges);
  });

  // With no kinds, this still counts the functions that could not be checked.
  const bool isShort =
      client.source(report.uri).lineCount() <= scope.maxDetailedLines && !report.isBySource;
  report.lacksDetails = !scope.kinds.empty() && scope.maxDetailedLines != UINT32_MAX &&
                        !(ranges.empty() ? isShort : scope.detailsFunctions);
  protocol::FindingsParams params{{document},
                                  scope.kinds,
                                  report.lacksDetails ? protocol::Importance::remark
                                                      : protocol::Importance::detail};
  if (ranges.empty() && logs::hasDumps(client.source(report.uri)))
    askAboutLog(params);
  else if (ranges.empty())
    askFindings(params);
  for (const Range range : ranges) {
    params.range = range;
    askFindings(params);
  }
}

/// The earlier dumps of a log would only repeat the findings of the latest.
void FileCheck::askAboutLog(protocol::FindingsParams params) {
  const text::Source &source = client.source(report.uri);
  for (const text::Span span : logs::latestSpans(source)) {
    params.range = rangeInBytes(source, span);
    askFindings(params);
  }
  ++pending;
  client.ask<protocol::LogResult>(
      "irlens/log", protocol::LogParams{{report.uri}}, [this](const auto &log) {
        // A comment that only looks like a banner makes no log.
        if (log && log->steps.size() > 1) {
          const protocol::Position start{log->steps[0].line - 1, 0};
          report.diagnostics.push_back(
              {.range = {start, start},
               .severity = protocol::Severity::information,
               .code = "log",
               .message = "a log of " + summariseSteps(*log) +
                          ". Only the latest dump of each function is checked; `irlens log` "
                          "shows what each pass did"});
        }
        --pending;
        changed();
      });
}

void FileCheck::askFindings(const protocol::FindingsParams &params) {
  request<protocol::FindingsResult>(
      "irlens/findings", params,
      [this](auto result) {
        // JAX gives every op a chain of calls, which would bury the rest even of a short file.
        const auto isChain = [](const protocol::Finding &finding) {
          return finding.kind == "inlining" && finding.code == "location";
        };
        if (scope.maxDetailedLines != UINT32_MAX && !scope.detailsFunctions)
          report.lacksDetails |= std::erase_if(result.findings, isChain) > 0;
        report.add(std::move(result));
      },
      [this, range = params.range](const std::string &why) { giveUp(range, why); });
}

/// With no answer at all, the text must tell which functions there are.
void FileCheck::giveUp(const std::optional<Range> &range, const std::string &why) {
  const ClientContext context{.encoding = bytes};
  const View view{client.source(report.uri), 0, context};
  const text::Span selection = view.selection(range);
  for (const text::Unit *unit : view.source.unitsIn(selection))
    for (const text::WrittenFunction &function : text::functionsIn(view.source, *unit)) {
      if (!function.name || !selection.contains(function.span.begin))
        continue;
      ++report.functions.total;
      report.undecided.push_back(
          {{"requestFailed", passes::mention(*function.name) + " was not analysed: " + why + ".",
            view.range(function.span)},
           function.name});
    }
}

} // namespace irlens::check
