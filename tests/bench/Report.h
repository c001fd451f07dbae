/// The Markdown table on standard output, printed a line at a time as figures come in.
#pragma once

#include <optional>
#include <string>

namespace irlens::bench {

/// Less is better for everything measured, so a goal bounds the ratio of two figures.
struct Goal {
  double factor;
  bool isSpeedUp;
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
  void addFailure(const std::string &row, const std::string &message);
  /// Prints the totals. False if anything could not be measured.
  bool finish() const;

  /// What the next lines are about.
  std::string workload;

private:
  int met = 0;
  int missed = 0;
  int failed = 0;
};

} // namespace irlens::bench
