#include "server/log/Timeline.h"

#include "server/diff/Diff.h"
#include "server/log/Repeats.h"

#include <algorithm>

namespace irlens::logs {

using protocol::Error;
using protocol::ErrorCode;
using protocol::Expected;

static const PartSummary *summaryBefore(const Version &version) {
  return version.previous == nullptr ? nullptr : version.previous->summary;
}

Timeline::Timeline(text::Files files) : dumps(std::move(files)) {
  steps.findInnerRuns(dumps, summaries);
  const std::vector<Index> repeats = findRepeats(dumps, steps);
  if (!follow(repeats, /*areOtherPrograms=*/false))
    follow(repeats, /*areOtherPrograms=*/true);
  compareOwnDumps();
}

const std::string &Timeline::passOf(Index step) const {
  return dumps.dumps[steps.all[step].firstDump()].banner.pass;
}

/// A compiler that builds one kernel twice starts over with the log's first pass, on a function
/// that is back in the dialect that it began in.
bool Timeline::startsAnew(const std::vector<Part> &parts, Index step) const {
  return passOf(step) == passOf(0) && std::ranges::any_of(parts, [&](const Part &part) {
           const std::span<Symbol *const> named = history->named(part.name);
           return !part.isModule && !named.empty() && named.back()->isAlive() &&
                  named.back()->latest->part.op != part.op &&
                  named.back()->versions[0]->part.op == part.op;
         });
}

/// False if the `repeats` turn out to be on other programs after all.
bool Timeline::follow(const std::vector<Index> &repeats, bool areOtherPrograms) {
  history.emplace(summaries, effects);
  effects.assign(steps.all.size(), {});
  tops.assign(dumps.dumps.size(), nullptr);
  for (Index dump = 0; dump < dumps.dumps.size(); ++dump) {
    const Index index = steps.stepOf[dump];
    if (steps.all[index].within != none)
      continue;
    const std::vector<Part> parts = partsOf(dumps, dump);
    // Ops without a name, such as initializers, cannot be told apart.
    if (!parts.empty() && parts[0].name.empty() && !parts[0].isModule) {
      history->doubtModule();
      effects[index].unknown.emplace_back();
      continue;
    }
    const bool isAfter = dumps.dumps[dump].banner.isAfter;
    if (dump == steps.all[index].firstDump()) {
      const Index round = repeats[index];
      if (round > 0 && !areOtherPrograms &&
          isOtherProgram(parts, *history, summaries, /*isRerun=*/isAfter || round > 1))
        return false;
      if ((round > 0 && areOtherPrograms) || startsAnew(parts, index))
        history->forget();
    }
    tops[dump] = history->observe(
        parts, {index, isAfter, passOf(index) == passOf(0), dumps.folderAround(dumps.dumps[dump])});
  }
  history->forget();
  return true;
}

/// Two dumps of one step say what it did, whatever ran inside it or beside it.
void Timeline::compareOwnDumps() {
  for (Index index = 0; index < steps.all.size(); ++index) {
    const LoggedStep &step = steps.all[index];
    if (step.before == none || step.after == none) {
      if (step.within != none)
        effects[index].unknown.push_back(step.target);
    } else if (step.after != step.before + 1 || step.within != none ||
               !effects[index].unknown.empty()) {
      effects[index] = {};
      History &own = sideHistories.emplace_back(summaries, effects);
      own.observe(partsOf(dumps, step.before), {.step = index});
      own.observe(partsOf(dumps, step.after), {.step = index, .isAfter = true});
      if (effects[index].changes.empty())
        sideHistories.pop_back();
    }
  }
}

std::optional<Error> Timeline::check(const std::optional<std::string> &function) const {
  if (dumps.dumps.empty())
    return Error{ErrorCode::requestFailed,
                 "there is no IR dump in it; a log is what --mlir-print-ir-after-all prints"};
  if (function && history->named(*function).empty())
    return Error{ErrorCode::invalidParams, "no dump has a function @" + *function};
  return std::nullopt;
}

std::vector<const Version *> Timeline::changesOf(Index step,
                                                 const std::optional<std::string> &function) const {
  std::vector<const Version *> changes = effects[step].changes;
  if (function)
    std::erase_if(changes, [&](const Version *version) { return version->part.name != *function; });
  std::ranges::stable_sort(changes, {}, [](const Version *version) {
    return std::pair(version->summary == nullptr, version->part.code[0].begin);
  });
  return changes;
}

protocol::LogStep Timeline::describe(Index index,
                                     const std::optional<std::string> &function) const {
  const LoggedStep &step = steps.all[index];
  const Dump &dump = dumps.dumps[step.firstDump()];
  protocol::LogStep result{index + 1, dump.banner.pass, dump.line, dumps.fileOf(dump)};
  if (!step.isOnModule)
    result.on = step.target;
  result.failed = step.hasFailed;
  if (step.within != none)
    result.within = step.within + 1;
  if (!step.errors.empty())
    result.errors = step.errors;
  const std::vector<const Version *> changes = changesOf(index, function);
  for (const Version *version : changes) {
    if (const PartSummary *before = summaryBefore(*version))
      diff::addCounts(result.ops, before->ops, -1);
    if (version->summary != nullptr)
      diff::addCounts(result.ops, version->summary->ops);
    const Part &part = version->part;
    // A summary leaves out the module around its ops.
    if (part.op == "module" || part.op == "builtin.module")
      diff::addCounts(result.ops, {{"builtin.module", 1}},
                      (version->summary != nullptr ? 1 : 0) -
                          (summaryBefore(*version) != nullptr ? 1 : 0));
    if (!part.isModule && !part.name.empty() && part.op.find("global") == std::string_view::npos)
      result.functions.push_back(part.name);
  }
  const bool isKnown = std::ranges::none_of(effects[index].unknown, [&](const std::string &name) {
    return !function || name == *function || (name.empty() && effects[index].unknown.size() == 1);
  });
  if (isKnown || !changes.empty())
    result.changed.emplace(!changes.empty());
  if (!isKnown && !changes.empty())
    result.partial = true;
  return result;
}

Expected<protocol::LogResult> Timeline::list(const protocol::LogParams &params) const {
  if (const std::optional<Error> error = check(params.function))
    return *error;
  const auto countIn = [&](const PartSummary *summary) {
    return summary != nullptr && summary->ops.contains(*params.op) ? summary->ops.at(*params.op)
                                                                   : 0;
  };
  protocol::LogResult result{.errors = steps.otherErrors};
  for (Index index = 0; index < steps.all.size(); ++index) {
    const LoggedStep &step = steps.all[index];
    if (params.function && !step.isOnModule && step.target != *params.function)
      continue;
    protocol::LogStep &described = result.steps.emplace_back(describe(index, params.function));
    if (!params.op || !described.ops.contains(*params.op))
      continue;
    described.count.emplace();
    for (const Version *version : changesOf(index, params.function)) {
      described.count->before += countIn(summaryBefore(*version));
      described.count->after += countIn(version->summary);
    }
  }
  return result;
}

Expected<protocol::LogStepResult> Timeline::show(const protocol::LogStepParams &params) const {
  if (const std::optional<Error> error = check(params.function))
    return *error;
  if (params.step == 0 || params.step > steps.all.size())
    return Error{ErrorCode::invalidParams, "there is no step " + std::to_string(params.step) +
                                               "; they go from 1 to " +
                                               std::to_string(steps.all.size())};
  diff::OpTable before(dumps.text);
  diff::OpTable after(dumps.text);
  std::unordered_map<Index, std::shared_ptr<const diff::AliasDefinitions>> aliases;
  const auto add = [&](diff::OpTable &table, const Part &part) {
    auto &known = aliases[part.dump];
    if (!known)
      known = dumps.aliasesOf(dumps.dumps[part.dump]);
    addPart(table, part, known);
  };
  for (const Version *version : changesOf(params.step - 1, params.function)) {
    if (summaryBefore(*version) != nullptr)
      add(before, version->previous->part);
    if (version->summary != nullptr)
      add(after, version->part);
  }
  protocol::LogStepResult result{diff::compare(before, after),
                                 describe(params.step - 1, params.function)};
  if (params.sides.value_or(false))
    std::tie(result.before, result.after) = diff::sidesOf(before, after);
  return result;
}

std::vector<const Symbol *> Timeline::symbolsIn(const std::vector<Part> &parts) const {
  if (!parts.empty() && tops[parts[0].dump] != nullptr)
    return History::symbolsOf(*tops[parts[0].dump], parts);
  // The dumps inside another pass are no part of the history.
  std::vector<const Symbol *> found;
  for (const Part &part : parts) {
    const Symbol *latest = nullptr;
    if (steps.all[steps.stepOf[part.dump]].within != none)
      for (const Symbol *symbol : history->named(part.name))
        latest = versionsUpTo(*symbol, part.dump) > 0 ? symbol : latest;
    found.push_back(latest);
  }
  return found;
}

std::size_t Timeline::versionsUpTo(const Symbol &symbol, Index dump) {
  return std::ranges::upper_bound(symbol.versions, dump, {},
                                  [](const Version *version) { return version->part.dump; }) -
         symbol.versions.begin();
}

std::vector<Timeline::Neighbours> Timeline::neighbours() const {
  std::vector<Neighbours> result;
  for (Index dump = 0; dump < dumps.dumps.size(); ++dump) {
    const std::vector<Part> parts = partsOf(dumps, dump);
    const std::vector<const Symbol *> symbols = symbolsIn(parts);
    for (Index index = 0; index < parts.size(); ++index) {
      if (parts[index].isModule || symbols[index] == nullptr)
        continue;
      const std::vector<const Version *> &versions = symbols[index]->versions;
      const std::size_t count = versionsUpTo(*symbols[index], dump);
      result.push_back({parts[index].name, parts[index].line,
                        count > 0 ? versions[count - 1]->step : none,
                        count < versions.size() ? versions[count]->step : none});
    }
  }
  return result;
}

} // namespace irlens::logs
