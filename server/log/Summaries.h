#pragma once

#include "server/log/Parts.h"

namespace irlens::logs {

/// All that a timeline needs of a part.
struct PartSummary {
  /// The first with this text.
  Part part;
  protocol::OpCounts ops;
  /// Of the symbols that its calls name; 0 if there are none.
  diff::Hash callees = 0;
  /// Of the names of its ops in order, if its lines show them plainly.
  std::optional<diff::Hash> order;
};

/// Most dumps repeat the one before, so each distinct text is read once. Most changes add, remove
/// or move an op, so the diff's table is made only where the lines leave that open.
class Summaries {
public:
  explicit Summaries(const Dumps &dumps) : dumps(dumps) {}
  /// Lasts as long as this does.
  const PartSummary &of(const Part &part);
  /// The diff finds no change between them. Null stands for a symbol that is gone.
  bool areSame(const PartSummary *first, const PartSummary *second);
  /// The same for their first ops alone, such as the signatures of two functions.
  bool haveSameHead(const PartSummary &first, const PartSummary &second);

private:
  struct Exact {
    diff::Fingerprint fingerprint;
    diff::Hash head = 0;
  };
  diff::OpTable readExactly(const PartSummary &summary);
  const Exact &exactOf(const PartSummary &summary);
  bool haveSameLines(const Part &first, const Part &second) const;

  const Dumps &dumps;
  std::unordered_map<diff::Hash, PartSummary> byText;
  std::unordered_map<const PartSummary *, Exact> exact;
  std::unordered_map<Index, std::shared_ptr<const diff::AliasDefinitions>> recentAliases;
};

} // namespace irlens::logs
