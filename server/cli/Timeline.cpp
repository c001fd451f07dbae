#include "server/cli/Timeline.h"

#include "passes/common/Names.h"
#include "server/cli/Terminal.h"
#include "server/diff/Diff.h"
#include "server/features/Wording.h"

#include <algorithm>
#include <array>

namespace irlens {
namespace {

using protocol::LogStep;
using Group = std::vector<const LogStep *>;

bool hasChanged(const LogStep &step) { return step.changed.value_or(false); }

std::string placeOf(const LogStep &step) {
  return step.file ? *step.file : "line " + std::to_string(step.line);
}

std::string renderErrors(const std::vector<protocol::LogError> &errors) {
  constexpr std::size_t most = 10;
  std::string text;
  for (std::size_t index = 0; index < std::min(errors.size(), most); ++index) {
    text += "  " + printable(errors[index].message) + '\n';
    for (const std::string &note : errors[index].notes)
      text += "  " + printable(note) + '\n';
  }
  return errors.size() > most ? text + "  and " + std::to_string(errors.size() - most) + " more\n"
                              : text;
}

/// A function pass has a step for each function, which may lie far apart.
std::vector<Group> groupByPass(const std::vector<LogStep> &steps) {
  std::vector<Group> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> runs;
  std::map<std::pair<std::string, std::size_t>, std::size_t> groupOf;
  for (const LogStep &step : steps) {
    if (step.within)
      continue;
    if (!step.on) {
      runs.clear();
      groupOf.clear();
      groups.push_back({&step});
      continue;
    }
    const auto [entry, isNew] =
        groupOf.try_emplace({step.pass, runs[{step.pass, *step.on}]++}, groups.size());
    if (isNew)
      groups.emplace_back();
    groups[entry->second].push_back(&step);
  }
  return groups;
}

std::string listFunctions(const Group &group) {
  constexpr std::size_t most = 3;
  std::string text;
  std::size_t count = 0;
  for (const LogStep *step : group)
    for (const std::string &function : step->functions)
      if (++count <= most)
        text += (count > 1 ? ", " : "") + passes::mention(function) +
                (step != group[0] ? " (step " + std::to_string(step->number) + ")" : "");
  if (count == 0)
    return "the module";
  return count > most ? text + " and " + std::to_string(count - most) + " more" : text;
}

std::string describeEffect(const Group &group, const std::optional<std::string> &op) {
  protocol::OpCounts ops;
  protocol::OpCount count;
  for (const LogStep *step : group) {
    diff::addCounts(ops, step->ops);
    count.before += step->count ? step->count->before : 0;
    count.after += step->count ? step->count->after : 0;
  }
  std::string text = listFunctions(group) + ": ";
  if (op)
    text += std::to_string(count.before) + " -> " + std::to_string(count.after) + " " + *op;
  else
    text += ops.empty() ? "no op came or went" : diff::describeCounts(ops, 4);
  return group[0]->partial ? text + " (as far as the log shows)" : text;
}

} // namespace

std::string summariseSteps(const protocol::LogResult &log) {
  std::array<std::size_t, 5> counts{};
  constexpr std::array words{" failed", " changed the IR", " changed nothing",
                             " not shown both before and after", " inside another pass"};
  for (const LogStep &step : log.steps) {
    if (step.failed || step.within)
      ++counts[step.failed ? 0 : 4];
    else if (!step.changed)
      ++counts[3];
    else
      ++counts[*step.changed ? 1 : 2];
  }
  std::string text = counted(log.steps.size(), "step");
  const char *separator = ": ";
  for (std::size_t index = 0; index < counts.size(); ++index)
    if (counts[index] > 0)
      text += std::exchange(separator, ", ") + std::to_string(counts[index]) + words[index];
  return text;
}

std::string renderStep(const LogStep &step) {
  std::string text = "Step " + std::to_string(step.number) + ", " + step.pass +
                     (step.on ? " on " + passes::mention(*step.on) : "") + " (" + placeOf(step) +
                     ")";
  if (step.failed)
    text += " failed";
  else if (hasChanged(step))
    text += " changed " + describeEffect({&step}, std::nullopt);
  else if (step.changed)
    text += " changed nothing";
  else if (step.within)
    text += " is a part of step " + std::to_string(*step.within) + ", which has its changes";
  else
    text += ": the log does not show the IR both before and after it";
  return printable(text) + '\n' + (step.errors ? renderErrors(*step.errors) : "");
}

std::string renderTimeline(const protocol::LogResult &log, const std::optional<std::string> &op) {
  std::string text = summariseSteps(log) + '\n';
  for (const LogStep &step : log.steps)
    if (step.failed)
      text += renderStep(step);
  if (!log.errors.empty())
    text += "Errors that the log ties to no step:\n" + renderErrors(log.errors);
  std::vector<std::array<std::string, 4>> rows{{"step", "pass", "at", "changes"}};
  for (Group &group : groupByPass(log.steps)) {
    std::erase_if(group,
                  [&](const LogStep *step) { return op ? !step->count : !hasChanged(*step); });
    if (!group.empty())
      rows.push_back({std::to_string(group[0]->number), group[0]->pass,
                      group[0]->file.value_or(std::to_string(group[0]->line)),
                      describeEffect(group, op)});
  }
  if (rows.size() == 1)
    return op ? text + "No step is seen to add or remove a " + printable(*op) + ".\n" : text;
  rows[0][2] = log.steps[0].file ? "file" : "line";
  std::array<std::size_t, 3> widths{};
  for (const auto &row : rows)
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  for (const auto &row : rows) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column)
      line += row[column] + std::string(widths[column] + 2 - row[column].size(), ' ');
    text += printable(line + row.back()) + '\n';
  }
  return text;
}

} // namespace irlens
