#include "tests/bench/Report.h"

#include <algorithm>
#include <iomanip>
#include <iostream>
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

void printLine(std::vector<std::string> cells) {
  cells.resize(7);
  for (const std::string &cell : cells)
    std::cout << "| " << cell << ' ';
  std::cout << "|\n" << std::flush;
}

} // namespace

Report::Report() {
  printLine({"Measure", "Workload", "irlens", "Against", "Ratio", "Goal", "Met"});
  printLine({"---", "---", "--:", "---", "--:", "--:", "---"});
}

void Report::add(const Figure &figure) {
  const auto withUnit = [&](double value) { return rounded(value) + " " + figure.unit; };
  if (!figure.comparison) {
    printLine({figure.measure, workload, withUnit(figure.value)});
    return;
  }
  const auto &[against, reference, goal] = *figure.comparison;
  const double ratio = goal.isSpeedUp ? reference / figure.value : figure.value / reference;
  const bool isMet = goal.isMetBy(ratio);
  if (goal.aim) {
    auto known = std::ranges::find(mainGoals, figure.measure, &MainGoal::measure);
    if (known == mainGoals.end())
      known = mainGoals.insert(known, {figure.measure, *figure.comparison});
    known->ratios.emplace_back(ratio, workload);
  }
  ++(isMet ? met : missed);
  printLine({figure.measure, workload, withUnit(figure.value), against + ": " + withUnit(reference),
             rounded(ratio) + (goal.isSpeedUp ? "× faster" : "× of it"),
             (goal.isSpeedUp ? "≥ " : "≤ ") + rounded(goal.factor), isMet ? "yes" : "**no**"});
}

void Report::addRemark(const std::string &measure, const std::string &remark) const {
  printLine({measure, workload, remark});
}

void Report::printMainGoals() const {
  std::cout << '\n';
  printLine({"Measure", "Against", "Worst", "Best", "Must reach", "Aim for", "Short on"});
  printLine({"---", "---", "--:", "--:", "--:", "--:", "---"});
  for (auto [measure, comparison, ratios] : mainGoals) {
    const Goal goal = comparison.goal;
    std::ranges::sort(ratios);
    if (!goal.isSpeedUp)
      std::ranges::reverse(ratios);
    std::string misses;
    for (const auto &[ratio, name] : ratios)
      if (!goal.isMetBy(ratio))
        misses += (misses.empty() ? "`" : ", `") + name + "` " + rounded(ratio) + "×";
    const std::string sign = goal.isSpeedUp ? "≥ " : "≤ ";
    printLine({measure, comparison.against, rounded(ratios.front().first) + "×",
               rounded(ratios.back().first) + "×", sign + rounded(goal.factor),
               sign + rounded(*goal.aim), misses});
  }
}

void Report::addFailure(const std::string &row, const std::string &message) {
  ++failed;
  printLine({row, workload, "**failed**"});
  std::cerr << row << " on " << workload << ": " << message << '\n';
}

bool Report::finish() const {
  if (!mainGoals.empty())
    printMainGoals();
  std::cout << '\n' << met << " goals met, " << missed << " missed, " << failed << " rows failed\n";
  return failed == 0;
}

} // namespace irlens::bench
