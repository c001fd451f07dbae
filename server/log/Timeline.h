/// What each pass in a log did. Works from the text alone, so no dialect is needed.
#pragma once

#include "server/log/History.h"
#include "server/log/Steps.h"

namespace irlens::logs {

class Timeline {
public:
  explicit Timeline(text::Files files);
  Timeline(const Timeline &) = delete;
  Timeline &operator=(const Timeline &) = delete;

  /// These fail if the text has no dump, or lacks what the params name.
  protocol::Expected<protocol::LogResult> list(const protocol::LogParams &params) const;
  protocol::Expected<protocol::LogStepResult> show(const protocol::LogStepParams &params) const;
  protocol::Expected<protocol::LogBlameResult> blame(const protocol::LogBlameParams &params) const;

  /// A function in a dump, and the steps that made it so and that change it next, or `none`.
  struct Neighbours {
    std::string function;
    std::uint32_t line = 0;
    Index previous = none;
    Index next = none;
  };
  std::vector<Neighbours> neighbours() const;
  const std::string &passOf(Index step) const;

private:
  bool follow(const std::vector<Index> &repeats, bool areOtherPrograms);
  void compareOwnDumps();
  bool startsAnew(const std::vector<Part> &parts, Index step) const;
  std::optional<protocol::Error> check(const std::optional<std::string> &function) const;
  std::vector<const Version *> changesOf(Index step,
                                         const std::optional<std::string> &function) const;
  protocol::LogStep describe(Index index, const std::optional<std::string> &function) const;
  /// For each part of a dump, its symbol if that is known.
  std::vector<const Symbol *> symbolsIn(const std::vector<Part> &parts) const;
  /// How many versions the symbol had by the end of a dump.
  static std::size_t versionsUpTo(const Symbol &symbol, Index dump);

  Dumps dumps;
  Summaries summaries{dumps};
  Steps steps{dumps};
  std::vector<StepChanges> effects;
  std::optional<History> history;
  /// For the steps that have both dumps, with others between them.
  std::deque<History> sideHistories;
  /// For each dump, the symbol of its first part, if that is known.
  std::vector<const Symbol *> tops;
};

} // namespace irlens::logs
