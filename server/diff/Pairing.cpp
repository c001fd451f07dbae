/// The rows inside two paired rows are aligned in order, by a strict key first and by ever looser
/// ones in the gaps that it leaves. What is then left over may have moved.
#include "server/diff/Pairing.h"

#include "server/diff/Subsequence.h"

#include <algorithm>
#include <array>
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
  explicit Pairer(Pairing &pairing)
      : pairing(pairing), before(pairing.before.rows), after(pairing.after.rows),
        beforeKeys(keysOf(pairing.before)), afterKeys(keysOf(pairing.after)) {}

  void run() {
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
      waiting.pop_back();
      std::erase_if(first, [&](RowId id) { return pairing.toAfter[id] != noRow; });
      std::erase_if(second, [&](RowId id) { return pairing.toBefore[id] != noRow; });
      align(first, second, inContext);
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
  const std::vector<Row> &before;
  const std::vector<Row> &after;
  std::vector<Keys> beforeKeys;
  std::vector<Keys> afterKeys;
  /// Pairs whose insides are still to be aligned.
  std::vector<std::pair<RowId, RowId>> waiting;
};

} // namespace

Pairing::Pairing(const OpTable &before, const OpTable &after)
    : before(before), after(after), toAfter(before.rows.size(), noRow),
      toBefore(after.rows.size(), noRow), isMoved(after.rows.size()) {
  Pairer(*this).run();
}

bool Pairing::hasSameOperands(RowId afterRow) const {
  return std::ranges::equal(before.rows[toBefore[afterRow]].operands, after.rows[afterRow].operands,
                            [&](Operand first, Operand second) {
                              return toAfter[first.row] == second.row && first.slot == second.slot;
                            });
}

bool Pairing::isSame(RowId afterRow) const {
  return before.rows[toBefore[afterRow]].shape == after.rows[afterRow].shape &&
         hasSameOperands(afterRow);
}

} // namespace irlens::diff
