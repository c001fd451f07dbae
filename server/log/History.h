/// The program as a log shows it over time: each symbol with its versions. A dump shows a module
/// or one function, so the state at any time is each symbol's latest text.
#pragma once

#include "server/log/Summaries.h"

#include <deque>
#include <map>

namespace irlens::logs {

struct Version {
  /// Where it was first seen.
  Part part;
  /// Null once the symbol is gone.
  const PartSummary *summary = nullptr;
  /// The step that made it, or `none` if the log does not show that.
  Index step = none;
  const Version *previous = nullptr;
};

/// A function, a global or a module.
struct Symbol {
  const Version *latest = nullptr;
  /// In order.
  std::vector<const Version *> versions;
  /// Null if no dump has shown what is around it.
  Symbol *parent = nullptr;
  /// By name, and by which of that name. Those that are gone stay.
  std::map<std::pair<std::string, Index>, Symbol *> children;
  /// The step whose result the next sight of it will show.
  Index awaited = none;
  /// A dump may or may not have been of this symbol, so `latest` cannot be trusted.
  bool isInDoubt = false;
  Index lastSeen = none;
  /// As the `Occasion` of its first dump has it.
  std::string folderAround;

  bool isAlive() const { return latest != nullptr && latest->summary != nullptr; }
};

/// What a step did, as far as the log shows.
struct StepChanges {
  /// Each is the new version of a symbol.
  std::vector<const Version *> changes;
  /// The names of the symbols of which the log lacks one side.
  std::vector<std::string> unknown;
};

/// What is known of a dump beside its text.
struct Occasion {
  Index step = none;
  bool isAfter = false;
  /// The log starts with this pass, so the dump may be the first of another program.
  bool isFirstPass = false;
  std::string folderAround;
};

class History {
public:
  /// `effects` has one entry for each step.
  History(Summaries &summaries, std::vector<StepChanges> &effects)
      : summaries(summaries), effects(effects) {}

  /// Takes the parts of a dump that a step printed before or after it ran. Gives the symbol of the
  /// first, if it can be told.
  Symbol *observe(const std::vector<Part> &parts, const Occasion &occasion);
  /// A pass ran on one of a module's ops that are not symbols, and may have changed it.
  void doubtModule();
  /// What comes next is no continuation of what came before. Call at the end of the log too.
  void forget();

  /// The symbol of each part of a dump that `observe` gave `top` for.
  static std::vector<const Symbol *> symbolsOf(const Symbol &top, const std::vector<Part> &parts);
  /// The symbols that have had a name.
  std::span<Symbol *const> named(const std::string &name) const;

private:
  Symbol *identify(const std::vector<Part> &parts, const Occasion &occasion);
  bool hasRenamed(const Symbol &module, const std::vector<Part> &parts);
  Symbol *adopt(const std::vector<Part> &parts, Index index, std::size_t namesakes,
                const Symbol &outermost);
  Symbol &create(const Part &part);
  void see(Symbol &symbol, const Part &part, const PartSummary *summary, Index creator);
  void removeUnseen(Symbol &symbol, const Part &top, bool isWhole);
  void settle(Symbol &symbol);
  Index creatorOfStray() const;

  Summaries &summaries;
  std::vector<StepChanges> &effects;
  std::deque<Symbol> symbols;
  std::deque<Version> versions;
  std::unordered_map<std::string, std::vector<Symbol *>> byName;
  std::unordered_map<std::string, std::vector<Symbol *>> current;
  /// The current symbols that had no parent when they were first seen.
  std::vector<Symbol *> tops;
  /// The module that was last dumped.
  Symbol *lastModule = nullptr;
  /// The step whose result the dump in hand shows, if it is an `After`.
  Index credited = none;
};

} // namespace irlens::logs
