#include "server/features/logs/InEditors.h"

#include "server/ir/Snapshot.h"
#include "server/log/Decoration.h"
#include "server/log/Latest.h"
#include "server/log/Lines.h"
#include "server/log/Timeline.h"

#include <algorithm>

namespace irlens::logs {
namespace {

using protocol::Diagnostic;
using protocol::Severity;

text::Files filesOf(const View &view) {
  text::Files files(1);
  files[0].text = view.source.text();
  return files;
}

/// `line` counts from 1.
protocol::Range rangeOfLine(const View &view, std::uint32_t line) {
  return view.range(view.source.line(line - 1));
}

const Timeline &timelineOf(Snapshot &snapshot) {
  // A client may send two texts under one version.
  text::Files files = filesOf(snapshot);
  const auto key = passes::DependsOn::inputs(diff::hashOf(files[0].text));
  return *snapshot.caches().get<std::unique_ptr<Timeline>>(
      key, [&](auto &made) { made = std::make_unique<Timeline>(std::move(files)); });
}

/// The first error that is on a line with a timestamp, reworded.
std::optional<Diagnostic> blameTimestamps(const View &view, const std::vector<Diagnostic> &parsed) {
  constexpr std::size_t longestTimestamp = 40;
  for (const Diagnostic &diagnostic : parsed) {
    const text::Offset begin = view.source.line(diagnostic.range.start.line).begin;
    if (diagnostic.severity == Severity::error &&
        startsWithTimestamp(view.source.text({begin, begin + longestTimestamp})))
      return Diagnostic{.range = diagnostic.range,
                        .code = "timestamps",
                        .message = "the lines start with timestamps, as in a CI log; strip them, "
                                   "for example with: sed -E 's/^\\[?[0-9-]+T[^ ]* ?//'"};
  }
  return std::nullopt;
}

/// Drops the errors that MLIR finds in what is no IR: colour codes, and other text that follows a
/// dump with no empty line between, or cuts it short.
std::vector<Diagnostic> withoutNoise(const View &view, const Dumps &dumps,
                                     std::vector<Diagnostic> parsed) {
  std::unordered_map<const Dump *, std::uint32_t> firstOtherLines;
  const auto followsOtherText = [&](std::uint32_t line) {
    const auto next = std::ranges::upper_bound(dumps.dumps, line, {}, &Dump::line);
    if (next == dumps.dumps.begin())
      return false;
    const Dump &dump = next[-1];
    const auto [entry, isNew] = firstOtherLines.try_emplace(&dump, UINT32_MAX);
    const text::Offset end = next == dumps.dumps.end() ? dumps.text.size() : next->all.begin;
    for (Lines lines(dumps.text, {dump.op.begin, end}, dump.opLine); isNew && !lines.atEnd();
         lines.advance())
      if (isPlainlyNoIr(lines.line))
        entry->second = std::min(entry->second, lines.number);
    return line >= entry->second;
  };
  std::optional<protocol::Range> coloured;
  std::erase_if(parsed, [&](const Diagnostic &diagnostic) {
    const std::uint32_t line = diagnostic.range.start.line;
    if (diagnostic.severity != Severity::error)
      return false;
    if (view.source.text(view.source.line(line)).find("\033[") == std::string::npos)
      return followsOtherText(line + 1);
    coloured = coloured.value_or(diagnostic.range);
    return true;
  });
  if (coloured)
    parsed.push_back({.range = *coloured,
                      .severity = Severity::information,
                      .code = "log",
                      .message = "this log has colour codes; its passes can be followed, but "
                                 "strip them to have its IR analysed"});
  return parsed;
}

std::string placeOf(const protocol::LoggedOp &op) {
  return (op.file ? *op.file + ":" : "line ") + std::to_string(op.line);
}

} // namespace

std::vector<Diagnostic> diagnosticsWithLog(const View &view,
                                           const std::function<std::vector<Diagnostic>()> &parse) {
  if (!hasDumps(view.source)) {
    std::vector<Diagnostic> parsed = parse();
    const std::optional<Diagnostic> timestamps = blameTimestamps(view, parsed);
    return timestamps ? std::vector{*timestamps} : std::move(parsed);
  }
  const Dumps dumps(filesOf(view));
  const Steps steps(dumps);
  std::vector<Diagnostic> found;
  if (!dumps.hadPrefix)
    found = withoutNoise(view, dumps, parse());
  else
    found.push_back({.range = rangeOfLine(view, dumps.dumps[0].line),
                     .severity = Severity::information,
                     .code = "timestamps",
                     .message = "the lines of this log have a prefix, such as a timestamp; its "
                                "passes can be followed, but strip that to have its IR analysed"});
  for (const LoggedStep &step : steps.all) {
    if (!step.hasFailed)
      continue;
    const Dump &dump = dumps.dumps[step.after != none ? step.after : step.before];
    Diagnostic failure{.range = rangeOfLine(view, dump.line),
                       .code = "passFailed",
                       .message = dump.banner.pass + " failed"};
    for (const protocol::LogError &error : step.errors)
      failure.message += (&error == step.errors.data() ? ": " : "\n") + error.message;
    found.push_back(std::move(failure));
  }
  for (const protocol::LogError &error : steps.otherErrors)
    found.push_back({.range = rangeOfLine(view, error.line),
                     .severity = Severity::warning,
                     .code = "log",
                     .message = error.message});
  std::ranges::stable_sort(found, {}, [](const Diagnostic &each) { return each.range.start; });
  return found;
}

std::vector<protocol::CodeLens> changeLenses(Snapshot &snapshot) {
  std::vector<protocol::CodeLens> lenses;
  if (!hasDumps(snapshot.source))
    return lenses;
  const Timeline &timeline = timelineOf(snapshot);
  for (const Timeline::Neighbours &function : timeline.neighbours())
    for (const auto &[step, which] :
         {std::pair(function.previous, "previous change: "), {function.next, "next change: "}}) {
      if (step == none)
        continue;
      const protocol::LogStepParams params{{snapshot.client.uri}, step + 1, function.function};
      lenses.push_back({rangeOfLine(snapshot, function.line),
                        {which + timeline.passOf(step), std::string(protocol::showLogStepCommand),
                         std::vector{protocol::encode(params)}}});
    }
  return lenses;
}

std::string blameText(Snapshot &snapshot, const protocol::PositionParams &params) {
  const auto blame = timelineOf(snapshot).blame({.line = params.position.line + 1});
  return blame ? describeBlame(*blame) : "";
}

std::string describeBlame(const protocol::LogBlameResult &blame) {
  std::string text = blame.op.name.empty() ? "The block" : blame.op.name;
  if (blame.step)
    text += " was brought in by " + *blame.pass + " (step " + std::to_string(*blame.step) + ")";
  else
    text += " is older than any step that the log shows for it";
  text += "\nfirst seen at " + placeOf(blame.first) + ": " + blame.first.text;
  const bool isLikely = blame.evidence == protocol::Evidence::position;
  for (const protocol::LoggedOp &origin : blame.from)
    text += (isLikely ? "\nprobably from " : "\nfrom ") + placeOf(origin) + ": " + origin.text;
  for (const protocol::OpStep &change : blame.changes)
    text += "\nchanged or moved by " + change.pass + " (step " + std::to_string(change.step) +
            ") at " + placeOf(change.op);
  return blame.source ? text + "\nsource: " + *blame.source : text;
}

} // namespace irlens::logs
