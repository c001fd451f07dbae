#include "server/diff/Diff.h"
#include "server/diff/Pairing.h"

#include <set>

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
      side.lines.push_back(table.rows[row.parent].line);
    }
    side.text.append(indent).append(textOf(id)).append("\n");
    side.lines.push_back(row.line);
  }
  return side;
}

std::pair<protocol::DiffSide, protocol::DiffSide> sidesOf(const OpTable &before,
                                                          const OpTable &after) {
  const Pairing pairing(before, after);
  // Each side has its own numbers for values and aliases, so different ops may read the same.
  std::set<std::pair<std::string, std::string>> newLines;
  protocol::DiffSide newSide = sideOf(after, [&](RowId id) {
    return newLines.emplace(after.functionOf(id), after.describe(id)).first->second;
  });
  const auto oldText = [&](RowId id) {
    const RowId partner = pairing.toAfter[id];
    const bool isWritten = partner != noRow && after.rows[partner].span.size() > 0;
    if (partner != noRow && pairing.isSame(partner))
      return isWritten ? after.describe(partner) : before.describe(id);
    std::string text = before.describe(id);
    if (isWritten && text == after.describe(partner))
      return text + " // with other values or aliases";
    if (!newLines.contains({before.functionOf(id), text}))
      return text;
    return text + (partner == noRow ? " // removed" : " // changed");
  };
  return {sideOf(before, oldText), std::move(newSide)};
}

} // namespace irlens::diff
