#include "tests/bench/Report.h"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <set>
#include <sstream>
#include <vector>

namespace irlens::bench {
namespace {

/// About three digits, and never an exponent.
std::string rounded(double value) {
  std::ostringstream text;
  if (value >= 100)
    text << std::fixed;
  text << std::setprecision(value >= 100 ? 0 : 3) << value;
  return text.str();
}

using Cells = std::vector<std::string>;

void printLine(std::ostream &out, Cells cells, std::size_t width = 7) {
  cells.resize(width);
  for (const std::string &cell : cells)
    out << "| " << cell << ' ';
  out << "|\n" << std::flush;
}

/// The first line is the head, and the first column is text.
void printTable(const std::vector<Cells> &lines) {
  const std::size_t width = lines[0].size();
  Cells rule(width, "--:");
  rule[0] = "---";
  std::cout << '\n';
  for (const Cells &line : lines) {
    printLine(std::cout, line, width);
    if (&line == lines.data())
      printLine(std::cout, rule, width);
  }
}

std::string ratioAgainst(Goal goal, double ratio) {
  return goal.isMetBy(ratio) ? rounded(ratio) + "×" : "**" + rounded(ratio) + "×**";
}

} // namespace

Report::Report(std::ostream &progress) : progress(progress) {
  printLine(progress, {"Measure", "Workload", "irlens", "Against", "Ratio", "Goal", "Met"});
  printLine(progress, {"---", "---", "--:", "---", "--:", "--:", "---"});
}

void Report::add(const Figure &figure) {
  const auto withUnit = [&](double value) { return rounded(value) + " " + figure.unit; };
  if (!figure.comparison) {
    printLine(progress, {figure.measure, workload, withUnit(figure.value)});
    return;
  }
  const auto &[against, reference, goal] = *figure.comparison;
  const double ratio = goal.isSpeedUp ? reference / figure.value : figure.value / reference;
  const bool isMet = goal.isMetBy(ratio);
  if (goal.aim) {
    auto known = std::ranges::find(mainGoals, figure.measure, &MainGoal::measure);
    if (known == mainGoals.end())
      known = mainGoals.insert(known, {figure.measure, *figure.comparison});
    known->results.push_back({ratio, workload, withUnit(figure.value)});
  }
  ++(isMet ? met : missed);
  printLine(progress,
            {figure.measure, workload, withUnit(figure.value), against + ": " + withUnit(reference),
             rounded(ratio) + (goal.isSpeedUp ? "× faster" : "× of it"),
             (goal.isSpeedUp ? "≥ " : "≤ ") + rounded(goal.factor), isMet ? "yes" : "**no**"});
}

void Report::addEdits(const std::string &kind, int splices,
                      const std::map<std::string, int> &fallbacks) {
  int all = splices;
  std::string causes;
  for (const auto &[cause, count] : fallbacks) {
    all += count;
    edits[kind].fallbacks[cause] += count;
    causes += ", " + cause + " " + std::to_string(count);
  }
  edits[kind].all += all;
  printLine(progress, {kind + " that fall back", workload,
                       std::to_string(all - splices) + " of " + std::to_string(all) + causes});
}

void Report::printMainGoals() const {
  std::vector<Cells> lines{{"Measure", "Against", "Goal", "Aim", "Worst", "Best", "Met on"}};
  for (auto [measure, comparison, results] : mainGoals) {
    const Goal goal = comparison.goal;
    std::ranges::sort(results, {}, &Result::ratio);
    if (!goal.isSpeedUp)
      std::ranges::reverse(results);
    const auto metOn = std::ranges::count_if(
        results, [&](const Result &each) { return goal.isMetBy(each.ratio); });
    const std::string sign = goal.isSpeedUp ? "≥ " : "≤ ";
    lines.push_back({measure, comparison.against, sign + rounded(goal.factor),
                     sign + rounded(goal.aim.value_or(0)),
                     ratioAgainst(goal, results.front().ratio),
                     ratioAgainst(goal, results.back().ratio),
                     std::to_string(metOn) + " of " + std::to_string(results.size())});
  }
  printTable(lines);
}

/// One table for the measures that share a list of workloads.
void Report::printByWorkload() const {
  std::vector<std::vector<Cells>> tables;
  for (const auto &[measure, comparison, results] : mainGoals) {
    Cells head{"Measure"};
    Cells line{measure};
    for (const Result &result : results) {
      head.push_back("`" + result.workload + "`");
      line.push_back(ratioAgainst(comparison.goal, result.ratio) + " (" + result.value + ")");
    }
    auto table = std::ranges::find_if(tables, [&](const auto &lines) { return lines[0] == head; });
    if (table == tables.end())
      table = tables.insert(table, std::vector<Cells>{head});
    table->push_back(line);
  }
  std::ranges::for_each(tables, printTable);
}

void Report::printFallbacks() const {
  std::set<std::string> causes;
  for (const auto &[kind, counts] : edits)
    for (const auto &[cause, count] : counts.fallbacks)
      causes.insert(cause);
  std::vector<Cells> lines{{"Share that falls back", "Of"}};
  for (const std::string &cause : causes)
    lines[0].push_back("`" + cause + "`");
  for (auto [kind, counts] : edits) {
    Cells &line = lines.emplace_back(Cells{kind, std::to_string(counts.all)});
    for (const std::string &cause : causes)
      line.push_back(rounded(100.0 * counts.fallbacks[cause] / counts.all) + "%");
  }
  printTable(lines);
}

void Report::addFailure(const std::string &row, const std::string &message) {
  ++failed;
  printLine(progress, {row, workload, "**failed**"});
  std::cerr << row << " on " << workload << ": " << message << '\n';
}

bool Report::finish() const {
  if (!mainGoals.empty()) {
    printMainGoals();
    printByWorkload();
  }
  if (!edits.empty())
    printFallbacks();
  progress << '\n' << met << " goals met, " << missed << " missed, " << failed << " rows failed\n";
  return failed == 0;
}

} // namespace irlens::bench
