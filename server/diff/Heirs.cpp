#include "server/diff/Heirs.h"

#include "server/diff/Pairing.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_set>

namespace irlens::diff {
namespace {

std::uint64_t keyOf(Operand value) { return (std::uint64_t{value.row} << 32) | value.slot; }

struct Claim {
  std::uint64_t old = 0;
  std::uint64_t now = 0;
  /// The claims of one group must keep their order, or a swap would go unseen.
  std::optional<Hash> group;
  auto operator<=>(const Claim &) const = default;
};

class Election {
public:
  explicit Election(const Pairing &pairing)
      : pairing(pairing), before(pairing.before.rows), after(pairing.after.rows) {
    RowId last = noRow;
    for (const RowId partner : pairing.toAfter)
      oldGaps.push_back(last = partner == noRow || pairing.isMoved[partner] ? last : partner);
    last = noRow;
    for (RowId id = 0; id < after.size(); ++id)
      newGaps.push_back(last = pairing.toBefore[id] == noRow || pairing.isMoved[id] ? last : id);
    for (RowId id = 0; id < after.size(); ++id)
      if (pairing.toBefore[id] != noRow)
        takeVotes(before[pairing.toBefore[id]], after[id]);
  }

  /// In order. No value is in two of them.
  std::vector<Claim> winners() const {
    std::vector<std::pair<Claim, std::int64_t>> ranked(votes.begin(), votes.end());
    std::ranges::stable_sort(ranked, {}, [](const auto &entry) { return -entry.second; });
    std::unordered_set<std::uint64_t> oldTaken;
    std::unordered_set<std::uint64_t> newTaken;
    std::vector<Claim> claims;
    for (const auto &[claim, count] : ranked)
      if (!oldTaken.contains(claim.old) && newTaken.insert(claim.now).second) {
        oldTaken.insert(claim.old);
        claims.push_back(claim);
      }
    std::ranges::sort(claims);
    return claims;
  }

private:
  void takeVotes(const Row &old, const Row &now) {
    if (old.operands.size() == now.operands.size())
      for (std::size_t index = 0; index < now.operands.size(); ++index)
        if (const std::optional<Hash> group = groupOf(old.operands[index], now.operands[index]))
          ++votes[{keyOf(old.operands[index]), keyOf(now.operands[index]), group}];
    if (old.distincts.size() == now.distincts.size())
      for (std::size_t index = 0; index < now.distincts.size(); ++index)
        ++votes[{keyOf({noRow, old.distincts[index]}), keyOf({noRow, now.distincts[index]}), {}}];
  }

  /// Nothing if one value cannot stand for the other.
  std::optional<Hash> groupOf(Operand old, Operand now) const {
    if (pairing.toAfter[old.row] == noRow && pairing.toBefore[now.row] == noRow &&
        oldGaps[old.row] == newGaps[now.row])
      return mix(0, newGaps[now.row]);
    const std::int64_t gained = std::int64_t{after[now.row].slots} - before[old.row].slots;
    const std::int64_t shift = std::int64_t{now.slot} - old.slot;
    if (pairing.toAfter[old.row] == now.row && gained != 0 && shift * gained >= 0 &&
        std::abs(shift) <= std::abs(gained))
      return mix(1, now.row);
    return std::nullopt;
  }

  const Pairing &pairing;
  const std::vector<Row> &before;
  const std::vector<Row> &after;
  /// For each row, the last one up to it that kept its place, as a row of `after`.
  std::vector<RowId> oldGaps;
  std::vector<RowId> newGaps;
  std::map<Claim, std::int64_t> votes;
};

} // namespace

Heirs::Heirs(const Pairing &pairing) {
  std::unordered_map<Hash, std::uint64_t> lastOfGroup;
  for (const Claim &claim : Election(pairing).winners()) {
    if (claim.group) {
      std::uint64_t &last = lastOfGroup[*claim.group];
      if (claim.now < last)
        continue;
      last = claim.now;
    }
    heirs.emplace(claim.old, claim.now);
  }
}

bool Heirs::ofValue(Operand old, Operand now) const {
  const auto found = heirs.find(keyOf(old));
  return found != heirs.end() && found->second == keyOf(now);
}

bool Heirs::ofDistinct(std::uint32_t old, std::uint32_t now) const {
  return ofValue({noRow, old}, {noRow, now});
}

} // namespace irlens::diff
