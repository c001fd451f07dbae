#include "server/diff/Origins.h"

#include "server/diff/Subsequence.h"

#include <algorithm>

namespace irlens::diff {
namespace {

constexpr std::size_t mostOrigins = 3;

bool isRemovedOp(const Pairing &pairing, RowId id) {
  return pairing.toAfter[id] == noRow && !pairing.before.rows[id].name.empty();
}

/// The removed ops whose users now use the row instead.
std::vector<RowId> byUses(const Pairing &pairing, RowId added) {
  std::vector<RowId> found;
  for (RowId id = 0; id < pairing.after.rows.size(); ++id) {
    if (pairing.toBefore[id] == noRow)
      continue;
    const std::vector<Operand> &now = pairing.after.rows[id].operands;
    const std::vector<Operand> &old = pairing.before.rows[pairing.toBefore[id]].operands;
    for (std::size_t index = 0; index < now.size() && now.size() == old.size(); ++index)
      if (now[index].row == added && isRemovedOp(pairing, old[index].row) &&
          std::ranges::find(found, old[index].row) == found.end())
        found.push_back(old[index].row);
  }
  return found;
}

/// Passes give a new op the location of the one that it replaces.
std::vector<RowId> byLocation(const Pairing &pairing, RowId added) {
  const auto sourceOf = [](const Row &row) { return row.aliases->sourceOf(row.location); };
  const std::string source = sourceOf(pairing.after.rows[added]);
  std::vector<RowId> found;
  for (RowId id = 0; id < pairing.before.rows.size() && !source.empty(); ++id)
    if (isRemovedOp(pairing, id) && sourceOf(pairing.before.rows[id]) == source)
      found.push_back(id);
  return found;
}

/// Equal for `arith.addi` and `llvm.add`.
Hash stemOf(const Row &row) { return hashOf(row.name.substr(row.name.rfind('.') + 1, 3)); }

/// The ops that were removed between the row's nearest neighbours that stayed. Where many were, as
/// in a conversion, like names narrow that down.
std::vector<RowId> byPosition(const Pairing &pairing, RowId added) {
  const auto stayed = [&](RowId id) {
    return pairing.toBefore[id] != noRow && !pairing.isMoved[id];
  };
  RowId begin = added;
  RowId end = added;
  while (begin > 0 && !stayed(begin - 1))
    --begin;
  while (end < pairing.after.rows.size() && !stayed(end))
    ++end;
  std::vector<RowId> removed;
  std::vector<Hash> oldStems;
  std::vector<Hash> newStems;
  const RowId oldEnd =
      end < pairing.after.rows.size() ? pairing.toBefore[end] : pairing.before.rows.size();
  for (RowId id = begin > 0 ? pairing.toBefore[begin - 1] : 0; id < oldEnd; ++id)
    if (isRemovedOp(pairing, id)) {
      removed.push_back(id);
      oldStems.push_back(stemOf(pairing.before.rows[id]));
    }
  for (RowId id = begin; id < end; ++id)
    newStems.push_back(stemOf(pairing.after.rows[id]));
  std::size_t first = 0;
  std::size_t last = removed.size();
  for (const auto &[old, now] : commonSubsequence(oldStems, newStems)) {
    if (begin + now == added)
      return {removed[old]};
    if (begin + now < added)
      first = old + 1;
    else
      last = std::min<std::size_t>(last, old);
  }
  // The ops ahead of a like-named one usually prepare its operands.
  if (first == last && last < removed.size())
    ++last;
  return {removed.begin() + first, removed.begin() + last};
}

} // namespace

EarlierRows originsOf(const Pairing &pairing, RowId added) {
  using protocol::Evidence;
  for (const auto &[find, evidence] : {std::pair(&byUses, Evidence::uses),
                                       {&byLocation, Evidence::location},
                                       {&byPosition, Evidence::position}})
    if (std::vector<RowId> rows = find(pairing, added); !rows.empty() && rows.size() <= mostOrigins)
      return {std::move(rows), evidence};
  return {};
}

} // namespace irlens::diff
