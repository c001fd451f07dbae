#include "tests/bench/Measure.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

namespace irlens::bench {

using namespace std::chrono_literals;

double millisecondsBetween(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double, std::milli>(end - start).count();
}

Samples::Samples(int count, std::chrono::seconds budget, const std::function<double()> &take) {
  const auto deadline = Clock::now() + budget;
  do
    values.push_back(take());
  while (std::ssize(values) < count && Clock::now() < deadline);
  std::ranges::sort(values);
}

double Samples::median() const {
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double Samples::percentile(double percent) const {
  const double rank = std::ceil(percent / 100 * static_cast<double>(values.size()));
  return values[static_cast<std::size_t>(rank) - 1];
}

double medianOfFew(const std::function<double()> &take) { return Samples(5, 2s, take).median(); }

double timeOf(const CommandLine &command) {
  const auto start = Clock::now();
  outputOf(command);
  return millisecondsBetween(start, Clock::now());
}

double memoryOf(const Process &process) {
  std::vector<pid_t> family = process.descendants();
  family.push_back(process.pid());
  double kibibytes = 0;
  for (const pid_t member : family) {
    std::ifstream rollup("/proc/" + std::to_string(member) + "/smaps_rollup");
    for (std::string word; rollup >> word;)
      if (word == "Pss:" && rollup >> word)
        kibibytes += std::stod(word);
  }
  return kibibytes * 1024 / 1e6;
}

double peakMemoryOf(const Process &process, const std::function<void()> &work) {
  double peak = 0;
  {
    const std::jthread sampler([&](const std::stop_token &stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(10ms))
        peak = std::max(peak, memoryOf(process));
    });
    work();
  }
  return std::max(peak, memoryOf(process));
}

double peakMemoryOf(const CommandLine &command) {
  Process process(command);
  return peakMemoryOf(process, [&] { process.stream().readToEnd(); });
}

} // namespace irlens::bench
