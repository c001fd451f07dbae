/// A Markdown table, printed a line at a time as figures come in, and then the tables of
/// docs/performance.md.
#pragma once

#include <map>
#include <optional>
#include <ostream>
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
  /// Prints the head of the first table, which goes to `progress`.
  explicit Report(std::ostream &progress);
  void add(const Figure &figure);
  /// How many edits of a kind were spliced, and how many fell back for each cause.
  void addEdits(const std::string &kind, int splices, const std::map<std::string, int> &fallbacks);
  void addFailure(const std::string &row, const std::string &message);
  /// Prints the main goals and the totals. False if anything could not be measured.
  bool finish() const;

  /// What the next lines are about.
  std::string workload;

private:
  struct Result {
    double ratio;
    std::string workload;
    /// With its unit.
    std::string value;
  };
  struct MainGoal {
    std::string measure;
    Comparison comparison;
    std::vector<Result> results;
  };
  struct Edits {
    int all = 0;
    std::map<std::string, int> fallbacks;
  };
  void printMainGoals() const;
  void printByWorkload() const;
  void printFallbacks() const;

  std::ostream &progress;
  std::vector<MainGoal> mainGoals;
  std::map<std::string, Edits> edits;
  int met = 0;
  int missed = 0;
  int failed = 0;
};

} // namespace irlens::bench
