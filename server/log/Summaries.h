#pragma once

#include "server/log/Parts.h"

#include <future>
#include <mutex>

namespace irlens::logs {

/// All that a timeline needs of a part.
struct PartSummary {
  /// One that has this text.
  Part part;
  protocol::OpCounts ops;
  /// Of the symbols that its calls name; 0 if there are none.
  diff::Hash callees = 0;
  /// Of the names of its ops in order, if its lines show them plainly.
  std::optional<diff::Hash> order;

private:
  friend class Summaries;
  std::once_flag read;
  /// What only the diff's table tells, from the first time that it is needed.
  mutable std::once_flag readExactly;
  mutable std::atomic<bool> isExact = false;
  mutable diff::Fingerprint fingerprint;
  mutable diff::Hash head = 0;
};

/// Most dumps repeat the one before, so each distinct text is read once. Most changes add, remove
/// or move an op, so the diff's table is made only where the lines leave that open. Any thread.
class Summaries {
public:
  explicit Summaries(const Dumps &dumps) : dumps(dumps) {}
  /// Lasts as long as this does.
  const PartSummary &of(const Part &part);
  /// The same for the parts of one dump, on all cores if it is large. Each is also readied for a
  /// comparison with the one of `earlier` that has its index.
  std::vector<const PartSummary *> ofAll(const std::vector<Part> &parts,
                                         const std::vector<const PartSummary *> &earlier);
  /// The diff finds no change between them. Null stands for a symbol that is gone.
  bool areSame(const PartSummary *first, const PartSummary *second);
  /// The same for their first ops alone, such as the signatures of two functions.
  bool haveSameHead(const PartSummary &first, const PartSummary &second);

private:
  using Aliases = std::shared_ptr<const diff::AliasDefinitions>;
  Aliases aliasesOf(Index dump);
  diff::OpTable tableOf(const PartSummary &summary);
  const PartSummary *exact(const PartSummary *summary);
  bool haveSameLines(const Part &first, const Part &second) const;

  const Dumps &dumps;
  /// Guards the two maps, and not what they hold.
  std::mutex mutex;
  std::unordered_map<diff::Hash, PartSummary> byText;
  std::unordered_map<Index, std::shared_future<Aliases>> recentAliases;
};

} // namespace irlens::logs
