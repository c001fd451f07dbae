#include "server/log/Repeats.h"

#include <algorithm>
#include <set>

namespace irlens::logs {
namespace {

/// A pass on a module, or all the function passes between two of those.
struct Stage {
  diff::Hash passes = 0;
  Index firstStep = 0;
};

/// Finds the shortest period from the longest border, as Knuth, Morris and Pratt do.
void markPeriods(const std::vector<Stage> &stages, std::vector<Index> &repeats) {
  std::vector<std::size_t> borders(stages.size());
  for (std::size_t at = 1; at < stages.size(); ++at) {
    std::size_t border = borders[at - 1];
    while (border > 0 && stages[at].passes != stages[border].passes)
      border = borders[border - 1];
    borders[at] = stages[at].passes == stages[border].passes ? border + 1 : 0;
  }
  const std::size_t period = stages.size() - borders.back();
  for (std::size_t at = period; stages.size() % period == 0 && at < stages.size(); at += period)
    repeats[stages[at].firstStep] = at / period;
}

bool hasKindBeyond(const PartSummary &summary, const PartSummary &other) {
  return std::ranges::any_of(summary.ops,
                             [&](const auto &entry) { return !other.ops.contains(entry.first); });
}

/// It has a kind of op again that it started with and had lost.
bool isBackAtStart(const Symbol &symbol, const PartSummary &now) {
  return std::ranges::any_of(symbol.versions[0]->summary->ops, [&](const auto &entry) {
    return now.ops.contains(entry.first) && !symbol.latest->summary->ops.contains(entry.first);
  });
}

} // namespace

std::vector<Index> findRepeats(const Dumps &dumps, const Steps &steps) {
  const bool hasModuleSteps = std::ranges::any_of(steps.all, &LoggedStep::isOnModule);
  // Without passes on modules, each function has a sequence of its own.
  std::unordered_map<std::string, std::vector<Stage>> sequences;
  std::set<diff::Hash> functionPasses;
  for (Index index = 0; index < steps.all.size(); ++index) {
    const LoggedStep &step = steps.all[index];
    if (step.within != none)
      continue;
    const diff::Hash pass = diff::hashOf(dumps.dumps[step.firstDump()].banner.pass);
    std::vector<Stage> &stages = sequences[hasModuleSteps ? "" : step.target];
    if (step.isOnModule || !hasModuleSteps) {
      functionPasses.clear();
      stages.push_back({pass, index});
      continue;
    }
    if (functionPasses.empty())
      stages.push_back({1, index});
    stages.back().passes += functionPasses.insert(pass).second ? pass : 0;
  }
  std::vector<Index> repeats(steps.all.size());
  for (const auto &[target, stages] : sequences)
    markPeriods(stages, repeats);
  return repeats;
}

bool isOtherProgram(const std::vector<Part> &parts, const History &history, Summaries &summaries,
                    bool isRerun) {
  return std::ranges::any_of(parts, [&](const Part &part) {
    const std::span<Symbol *const> named = history.named(part.name);
    if (part.isModule || part.lastLine == part.line || named.size() > 1)
      return false;
    if (named.empty() || !named[0]->isAlive())
      return isRerun;
    const PartSummary &old = *named[0]->latest->summary;
    const PartSummary &now = summaries.of(part);
    if (summaries.areSame(&old, &now) || named[0]->latest->part.isGeneric != part.isGeneric)
      return false;
    return isBackAtStart(*named[0], now) ||
           (isRerun && (!summaries.haveSameHead(old, now) ||
                        (hasKindBeyond(old, now) && hasKindBeyond(now, old))));
  });
}

} // namespace irlens::logs
