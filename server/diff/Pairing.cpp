/// The rows inside two paired rows are aligned in order, by a strict key first and by ever looser
/// ones in the gaps that it leaves. What is then left over may have moved.
#include "server/diff/Pairing.h"

#include "server/diff/Subsequence.h"

#include <algorithm>
#include <array>
#include <functional>
#include <list>

namespace irlens::diff {
namespace {

enum Level : std::uint8_t {
  /// How the op is computed, and how its users are.
  inContext,
  /// How it is computed, and whether it has users.
  byUse,
  /// Its shape, and how its operands are computed.
  byInputs,
  /// Its shape, and what becomes of its results.
  byOutputs,
  byShape,
  byName,
  levelCount
};
using Keys = std::array<Hash, levelCount>;

std::vector<Keys> keysOf(const OpTable &table) {
  const std::vector<Row> &rows = table.rows;
  std::vector<Keys> keys(rows.size());
  for (RowId id = 0; id < rows.size(); ++id) {
    const Row &row = rows[id];
    Hash inputs = row.scope == noRow ? 0 : keys[row.scope][byInputs];
    if (!row.symbol.empty() || row.scope == noRow) {
      // A symbol is known by its name, so a new signature leaves the keys of its body alone.
      inputs =
          row.scope == noRow ? hashOf(row.name) : mix(inputs, hashOf(text::unquote(row.symbol)));
    } else {
      inputs = mix(inputs, row.shape);
      if (row.name.empty())
        inputs = mix(inputs, keys[row.parent][byInputs]);
      for (const auto [from, slot] : row.operands)
        inputs = mix(mix(inputs, slot), from < id ? keys[from][byInputs] : rows[from].shape);
    }
    keys[id] = {0, 0, inputs, 0, row.shape, hashOf(row.name)};
  }
  // Sums, in which the order of users does not count.
  std::vector<Hash> contents(rows.size());
  for (RowId id = rows.size(); id-- > 0;) {
    const Row &row = rows[id];
    Keys &own = keys[id];
    own[byUse] = mix(own[byInputs], own[inContext] != 0 ? 1 : 0);
    own[inContext] = mix(mix(own[inContext], own[byInputs]), contents[id]);
    own[byOutputs] = mix(own[byOutputs], row.shape);
    // Chunks that differ are told apart by their first symbol.
    if (row.parent == noRow && row.end > id + 1)
      own[byUse] = hashOf(rows[id + 1].symbol);
    // Symbols with different names pair only if one is the other renamed.
    if (!row.symbol.empty() && row.scope != noRow)
      own[byName] = mix(own[byName], row.end > id + 1 ? contents[id] : hashOf(row.symbol));
    if (row.parent != noRow)
      contents[row.parent] += mix(row.shape, contents[id]);
    for (std::size_t index = 0; index < row.operands.size(); ++index)
      if (const RowId from = row.operands[index].row; from < id) {
        keys[from][inContext] += mix(own[byInputs], index);
        keys[from][byOutputs] += mix(own[byOutputs], index);
      }
  }
  return keys;
}

std::vector<RowId> rowsIn(const OpTable &table, RowId parent) {
  std::vector<RowId> children;
  const RowId end = parent == noRow ? table.rows.size() : table.rows[parent].end;
  for (RowId id = parent == noRow ? 0 : parent + 1; id < end; id = table.rows[id].end)
    children.push_back(id);
  return children;
}

class Pairer {
public:
  Pairer(Pairing &pairing, Level strictest)
      : pairing(pairing), strictest(strictest), before(pairing.before.rows),
        after(pairing.after.rows), beforeKeys(keysOf(pairing.before)),
        afterKeys(keysOf(pairing.after)) {}

  void run() {
    if (strictest == inContext)
      reserveTwins();
    alignInside(noRow, noRow);
    findMoves(byInputs);
    findMoves(byShape);
    pairOrphans();
  }

private:
  using Rows = std::span<const RowId>;

  /// Two rows that alone have their inputs belong together, even if one has moved.
  void reserveTwins() {
    std::unordered_map<Hash, std::array<std::uint32_t, 2>> counts;
    for (const Keys &keys : beforeKeys)
      ++counts[keys[byInputs]][0];
    for (const Keys &keys : afterKeys)
      ++counts[keys[byInputs]][1];
    for (std::vector<Keys> *side : {&beforeKeys, &afterKeys})
      for (Keys &keys : *side)
        if (const Hash inputs = keys[byInputs]; counts[inputs] == std::array{1U, 1U})
          keys.fill(inputs);
  }

  void pair(RowId first, RowId second, bool isMoved) {
    pairing.toAfter[first] = second;
    pairing.toBefore[second] = first;
    pairing.isMoved[second] = isMoved || before[first].region != after[second].region;
    if (before[first].end > first + 1 && after[second].end > second + 1)
      waiting.emplace_back(first, second);
  }

  void alignInside(RowId first, RowId second) {
    waiting.emplace_back(first, second);
    alignWaiting();
  }

  void alignWaiting() {
    while (!waiting.empty()) {
      std::vector<RowId> first = rowsIn(pairing.before, waiting.back().first);
      std::vector<RowId> second = rowsIn(pairing.after, waiting.back().second);
      // Chunks and symbols are told apart in the same way by each method.
      const bool holdsSymbols =
          waiting.back().first == noRow ||
          std::ranges::any_of(first, [&](RowId id) { return !before[id].symbol.empty(); });
      waiting.pop_back();
      std::erase_if(first, [&](RowId id) { return pairing.toAfter[id] != noRow; });
      std::erase_if(second, [&](RowId id) { return pairing.toBefore[id] != noRow; });
      align(first, second, holdsSymbols ? inContext : strictest);
    }
  }

  void align(Rows first, Rows second, int level) {
    if (first.empty() || second.empty() || level == levelCount)
      return;
    const auto pick = [level](Rows rows, const std::vector<Keys> &keys) {
      std::vector<Hash> picked;
      picked.reserve(rows.size());
      for (const RowId id : rows)
        picked.push_back(keys[id][level]);
      return picked;
    };
    std::size_t firstDone = 0;
    std::size_t secondDone = 0;
    for (const auto &[i, j] : commonSubsequence(pick(first, beforeKeys), pick(second, afterKeys))) {
      align(first.subspan(firstDone, i - firstDone), second.subspan(secondDone, j - secondDone),
            level + 1);
      pair(first[i], second[j], /*isMoved=*/false);
      firstDone = i + 1;
      secondDone = j + 1;
    }
    align(first.subspan(firstDone), second.subspan(secondDone), level + 1);
  }

  /// An op moves only within its symbol. By shape, it must also keep its operands.
  void findMoves(Level level) {
    std::unordered_map<Hash, std::list<RowId>> left;
    for (RowId id = 0; id < before.size(); ++id) {
      if (pairing.toAfter[id] != noRow)
        continue;
      Hash key = mix(beforeKeys[id][level], before[id].scope);
      for (const auto [from, slot] : before[id].operands)
        key = level == byShape ? mix(key, mix(from, slot)) : key;
      left[key].push_back(id);
    }
    for (RowId id = 0; id < after.size(); ++id) {
      const RowId scope = after[id].scope;
      if (pairing.toBefore[id] != noRow || scope == noRow)
        continue;
      Hash key = mix(afterKeys[id][level], pairing.toBefore[scope]);
      for (const auto [from, slot] : after[id].operands)
        key = level == byShape ? mix(key, mix(pairing.toBefore[from], slot)) : key;
      const auto found = left.find(key);
      if (found == left.end())
        continue;
      std::list<RowId> &candidates = found->second;
      while (!candidates.empty() && pairing.toAfter[candidates.front()] != noRow)
        candidates.pop_front();
      if (candidates.empty())
        continue;
      pair(candidates.front(), id, /*isMoved=*/true);
      alignWaiting();
    }
  }

  /// When a loop is lowered, the ops in it get another parent and other operands, but keep their
  /// order.
  void pairOrphans() {
    std::array<std::vector<RowId>, 2> left;
    std::array<std::vector<Hash>, 2> keys;
    for (RowId id = 0; id < before.size(); ++id)
      if (pairing.toAfter[id] == noRow && before[id].scope != noRow) {
        left[0].push_back(id);
        keys[0].push_back(mix(beforeKeys[id][byShape], before[id].scope));
      }
    for (RowId id = 0; id < after.size(); ++id)
      if (pairing.toBefore[id] == noRow && after[id].scope != noRow) {
        left[1].push_back(id);
        keys[1].push_back(mix(afterKeys[id][byShape], pairing.toBefore[after[id].scope]));
      }
    for (const auto &[i, j] : commonSubsequence(keys[0], keys[1])) {
      const RowId first = left[0][i];
      const RowId second = left[1][j];
      if (pairing.toAfter[first] != noRow || pairing.toBefore[second] != noRow ||
          (pairing.toAfter[before[first].parent] != noRow &&
           pairing.toBefore[after[second].parent] != noRow))
        continue;
      pair(first, second, /*isMoved=*/true);
      alignWaiting();
    }
  }

  Pairing &pairing;
  const Level strictest;
  const std::vector<Row> &before;
  const std::vector<Row> &after;
  std::vector<Keys> beforeKeys;
  std::vector<Keys> afterKeys;
  /// Pairs whose insides are still to be aligned.
  std::vector<std::pair<RowId, RowId>> waiting;
};

} // namespace

Pairing::Pairing(const OpTable &before, const OpTable &after, Method method)
    : before(before), after(after), toAfter(before.rows.size(), noRow),
      toBefore(after.rows.size(), noRow), isMoved(after.rows.size()) {
  Pairer(*this, method == Method::dataFlow ? inContext : byShape).run();
  heirs = Heirs(*this);
}

/// One edit changes the keys of all that is computed from it, which misleads the data flow where a
/// function computes something twice. So each function gets the method that finds less in it.
Pairing::Pairing(const OpTable &before, const OpTable &after)
    : Pairing(before, after, Method::dataFlow) {
  const Pairing other(before, after, Method::text);
  std::vector<bool> holdsSymbols(after.rows.size());
  for (const Row &row : after.rows)
    if (!row.symbol.empty() && row.scope != noRow)
      holdsSymbols[row.scope] = true;
  for (RowId id = 0; id < after.rows.size(); ++id) {
    const Row &row = after.rows[id];
    const RowId partner = toBefore[id];
    if ((row.symbol.empty() && row.parent != noRow) || holdsSymbols[id] || partner == noRow ||
        other.toBefore[id] != partner || other.costInside(id) >= costInside(id))
      continue;
    for (RowId inner = partner + 1; inner < before.rows[partner].end; ++inner)
      toAfter[inner] = other.toAfter[inner];
    for (RowId inner = id + 1; inner < row.end; ++inner) {
      toBefore[inner] = other.toBefore[inner];
      isMoved[inner] = other.isMoved[inner];
    }
  }
  heirs = Heirs(*this);
}

/// A changed row costs as much as one removed and one added, so pairing strangers gains nothing.
std::size_t Pairing::costInside(RowId afterRow) const {
  const RowId partner = toBefore[afterRow];
  std::size_t cost =
      std::count(toAfter.begin() + partner, toAfter.begin() + before.rows[partner].end, noRow);
  for (RowId id = afterRow + 1; id < after.rows[afterRow].end; ++id)
    if (toBefore[id] != noRow && !isSame(id))
      cost += 2;
    else if (toBefore[id] == noRow || isMoved[id])
      ++cost;
  return cost;
}

bool Pairing::hasSameOperands(RowId afterRow) const {
  const Row &old = before.rows[toBefore[afterRow]];
  const Row &now = after.rows[afterRow];
  const auto isSameValue = [&](Operand first, Operand second) {
    const bool keepsSlots = toAfter[first.row] == second.row &&
                            before.rows[first.row].slots == after.rows[second.row].slots;
    return keepsSlots ? first.slot == second.slot : heirs.ofValue(first, second);
  };
  return std::ranges::equal(old.operands, now.operands, isSameValue) &&
         std::ranges::equal(old.distincts, now.distincts,
                            std::bind_front(&Heirs::ofDistinct, &heirs));
}

bool Pairing::isSame(RowId afterRow) const {
  const Row &old = before.rows[toBefore[afterRow]];
  return old.shape == after.rows[afterRow].shape &&
         old.names.agreeWith(after.rows[afterRow].names) && hasSameOperands(afterRow);
}

} // namespace irlens::diff
