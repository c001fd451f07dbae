#include "server/diff/Diff.h"
#include "server/diff/Pairing.h"

namespace irlens::diff {

/// `textOf` gives the text of a row.
template <typename TextOf>
static protocol::DiffSide sideOf(const OpTable &table, TextOf textOf) {
  protocol::DiffSide side;
  constexpr std::uint32_t deepest = 40;
  std::vector<std::uint32_t> depths;
  std::vector<std::uint32_t> regions(table.rows.size());
  for (RowId id = 0; id < table.rows.size(); ++id) {
    const Row &row = table.rows[id];
    const bool isOutermost = row.parent == noRow || table.rows[row.parent].span.size() == 0;
    depths.push_back(isOutermost ? 0 : depths[row.parent] + 1);
    if (row.span.size() == 0)
      continue;
    const std::string indent(2 * std::min(depths[id], deepest), ' ');
    if (row.parent != noRow && std::exchange(regions[row.parent], row.region) != row.region) {
      side.text.append(indent).append("// next region\n");
      side.lines.push_back(row.line);
    }
    side.text.append(indent).append(textOf(id)).append("\n");
    side.lines.push_back(row.line);
  }
  return side;
}

std::pair<protocol::DiffSide, protocol::DiffSide> sidesOf(const OpTable &before,
                                                          const OpTable &after) {
  const Pairing pairing(before, after);
  const auto oldText = [&](RowId id) {
    const RowId partner = pairing.toAfter[id];
    if (partner != noRow && pairing.isSame(partner))
      return after.describe(partner);
    const std::string text = before.describe(id);
    return partner != noRow && text == after.describe(partner)
               ? text + " // with other values or aliases"
               : text;
  };
  return {sideOf(before, oldText), sideOf(after, [&](RowId id) { return after.describe(id); })};
}

} // namespace irlens::diff
