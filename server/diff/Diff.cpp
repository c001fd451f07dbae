#include "server/diff/Diff.h"

#include "server/diff/Exchanges.h"
#include "server/diff/Pairing.h"

#include <algorithm>

namespace irlens::diff {
namespace {

using protocol::ChangeKind;
using protocol::DiffChange;
using protocol::OpCounts;

/// An exchange on fewer lines is shown on each.
constexpr std::size_t leastLinesToFold = 5;

class ChangeList {
public:
  explicit ChangeList(const Pairing &pairing)
      : pairing(pairing), before(pairing.before), after(pairing.after) {}

  std::vector<DiffChange> make() {
    foldExchanges();
    RowId nextOld = 0;
    const auto addRemovedUpTo = [&](RowId end) {
      for (; nextOld < end; ++nextOld)
        if (pairing.toAfter[nextOld] == noRow)
          add(ChangeKind::removed, nextOld, noRow);
    };
    for (RowId id = 0; id < after.rows.size(); ++id) {
      // What was removed comes ahead of what was added in its place.
      while (nextOld < before.rows.size() &&
             (pairing.toAfter[nextOld] == noRow || pairing.isMoved[pairing.toAfter[nextOld]]))
        addRemovedUpTo(nextOld + 1);
      const RowId partner = pairing.toBefore[id];
      if (partner == noRow) {
        add(ChangeKind::added, noRow, id);
        continue;
      }
      if (partner == nextOld || !isInMoved(id))
        addRemovedUpTo(partner + 1);
      const bool isSame = isFolded[id] || pairing.isSame(id);
      if (!isSame || pairing.isMoved[id])
        add(ChangeKind::changed, partner, id);
      if (isSame && pairing.isMoved[id])
        changes.back().moved = true;
    }
    addRemovedUpTo(before.rows.size());
    return std::move(changes);
  }

private:
  /// Asked in text order.
  bool isInMoved(RowId id) {
    if (pairing.isMoved[id])
      movedEnd = std::max(movedEnd, after.rows[id].end);
    return id < movedEnd;
  }

  void add(ChangeKind kind, RowId first, RowId second) {
    // The module that a chunk does not write comes and goes with its ops.
    if (kind != ChangeKind::changed &&
        (first != noRow ? before.rows[first] : after.rows[second]).span.size() == 0)
      return;
    DiffChange change{kind};
    if (first != noRow) {
      change.before = before.rows[first].line;
      change.beforeText = before.describe(first);
    }
    if (second != noRow) {
      change.after = after.rows[second].line;
      change.afterText = after.describe(second);
    }
    change.op = (second != noRow ? after.rows[second] : before.rows[first]).name;
    change.function = second != noRow ? after.functionOf(second) : before.functionOf(first);
    changes.push_back(std::move(change));
  }

  void foldExchanges() {
    std::vector<std::pair<RowId, std::vector<Exchange>>> exchanged;
    std::unordered_map<Hash, std::size_t> counts;
    for (RowId id = 0; id < after.rows.size(); ++id) {
      const RowId partner = pairing.toBefore[id];
      if (partner == noRow || pairing.isSame(id) || !pairing.hasSameOperands(id))
        continue;
      exchanged.emplace_back(id, exchangesBetween(before, partner, after, id));
      for (const Exchange &exchange : exchanged.back().second)
        ++counts[exchange.key];
    }
    isFolded.resize(after.rows.size());
    std::unordered_map<Hash, std::size_t> changeOf;
    for (auto &[id, exchanges] : exchanged) {
      isFolded[id] = !exchanges.empty();
      for (Exchange &exchange : exchanges) {
        if (counts[exchange.key] < leastLinesToFold) {
          isFolded[id] = false;
          continue;
        }
        const auto [place, isNew] = changeOf.try_emplace(exchange.key, changes.size());
        if (isNew)
          changes.push_back({.before = before.rows[pairing.toBefore[id]].line,
                             .after = after.rows[id].line,
                             .beforeText = std::move(exchange.from),
                             .afterText = std::move(exchange.to),
                             .lines = std::vector<std::uint32_t>()});
        changes[place->second].lines->push_back(after.rows[id].line);
      }
    }
  }

  const Pairing &pairing;
  const OpTable &before;
  const OpTable &after;
  std::vector<DiffChange> changes;
  /// For each row of `after`: the exchanges that are said once are all that changed in it.
  std::vector<bool> isFolded;
  RowId movedEnd = 0;
};

} // namespace

protocol::DiffResult compare(std::string_view before, std::string_view after) {
  return compare(OpTable::read(before), OpTable::read(after));
}

protocol::DiffResult compare(const OpTable &before, const OpTable &after) {
  if (before.fingerprint().matches(after.fingerprint()))
    return {};
  const Pairing pairing(before, after);
  protocol::DiffResult result{ChangeList(pairing).make(), countOps(after)};
  addCounts(result.ops, countOps(before), -1);
  return result;
}

OpCounts countOps(std::string_view text) { return countOps(OpTable::read(text)); }

OpCounts countOps(const OpTable &table) {
  std::unordered_map<std::string_view, std::int64_t> counts;
  for (const Row &row : table.rows)
    if (!row.name.empty() && row.parent != noRow)
      ++counts[row.name];
  OpCounts result;
  for (const auto &[name, count] : counts)
    result.emplace(name, count);
  return result;
}

void addCounts(OpCounts &total, const OpCounts &counts, std::int64_t times) {
  for (const auto &[name, count] : counts)
    if (const auto entry = total.try_emplace(name).first; (entry->second += count * times) == 0)
      total.erase(entry);
}

std::string describeCounts(const OpCounts &counts, std::size_t most) {
  std::vector<std::pair<std::string, std::int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, {}, [](const auto &entry) { return -std::abs(entry.second); });
  std::string text;
  for (std::size_t index = 0; index < sorted.size(); ++index) {
    if (index == most)
      return text + " and " + std::to_string(sorted.size() - most) + " more";
    const auto &[name, count] = sorted[index];
    text.append(index == 0 ? "" : ", ").append(count > 0 ? "+" : "");
    text.append(std::to_string(count)).append(" ").append(name);
  }
  return text;
}

} // namespace irlens::diff
