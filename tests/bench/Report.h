/// The Markdown table on standard output, printed a line at a time as figures come in.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace irlens::bench {

/// Less is better for everything measured, so a goal bounds the ratio of two figures.
struct Goal {
  double factor;
  bool isSpeedUp;
  /// The main goals have a further factor to aim for, and are summed up over the workloads.
  std::optional<double> aim;

  Goal aimingFor(double further) const { return {factor, isSpeedUp, further}; }
  bool isMetBy(double ratio) const { return isSpeedUp ? ratio >= factor : ratio <= factor; }
};
inline Goal timesLess(double factor) { return {factor, true}; }
inline Goal atMostTimes(double factor) { return {factor, false}; }

struct Comparison {
  std::string against;
  double reference;
  Goal goal;
};

struct Figure {
  std::string measure;
  double value;
  std::optional<Comparison> comparison;
  std::string unit = "ms";
};

class Report {
public:
  /// Prints the table's head.
  Report();
  void add(const Figure &figure);
  /// A line without a figure.
  void addRemark(const std::string &measure, const std::string &remark) const;
  void addFailure(const std::string &row, const std::string &message);
  /// Prints the main goals and the totals. False if anything could not be measured.
  bool finish() const;

  /// What the next lines are about.
  std::string workload;

private:
  struct MainGoal {
    std::string measure;
    Comparison comparison;
    /// The ratio on each workload.
    std::vector<std::pair<double, std::string>> ratios;
  };
  void printMainGoals() const;

  std::vector<MainGoal> mainGoals;
  int met = 0;
  int missed = 0;
  int failed = 0;
};

} // namespace irlens::bench
