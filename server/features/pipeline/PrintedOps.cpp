#include "server/features/pipeline/PrintedOps.h"

#include "server/diff/OpTable.h"

namespace irlens::pipeline {

std::vector<PrintedOp> printedOps(std::string_view printed) {
  const diff::OpTable table = diff::OpTable::read(printed);
  std::vector<PrintedOp> ops;
  // For each row its op, and for a label the op around it.
  std::vector<std::optional<std::size_t>> opOf;
  for (const diff::Row &row : table.rows) {
    const auto parent = row.parent == diff::noRow ? std::nullopt : opOf[row.parent];
    const bool isOp = !row.name.empty() && row.span.size() > 0;
    opOf.push_back(isOp ? ops.size() : parent);
    if (!isOp)
      continue;
    const text::Span lines{printed.rfind('\n', row.span.begin) + 1,
                           std::min(printed.find('\n', row.span.end), printed.size() - 1) + 1};
    ops.push_back({std::string(row.name), row.line - 1, lines, row.isGeneric, parent, {}, {}});
  }
  for (diff::RowId id = 0; id < table.rows.size(); ++id)
    for (const diff::Operand operand : table.rows[id].operands) {
      if (!opOf[id] || !opOf[operand.row])
        continue;
      ops[*opOf[id]].definers.push_back(*opOf[operand.row]);
      const diff::Row &definer = table.rows[operand.row];
      if (!definer.name.empty() && !(operand.row <= id && id < definer.end))
        ops[*opOf[operand.row]].users.push_back(*opOf[id]);
    }
  return ops;
}

OpCounts countOps(const std::vector<PrintedOp> &ops) {
  OpCounts counts;
  for (const PrintedOp &op : ops)
    ++counts[op.name];
  return counts;
}

void addCounts(protocol::PipelineStep &step, const OpCounts &before, const OpCounts &after) {
  OpCounts changes = std::move(step.ops).value_or(OpCounts());
  step.opCount = step.opCount.value_or(0);
  for (const auto &[name, count] : before)
    changes[name] -= count;
  for (const auto &[name, count] : after) {
    changes[name] += count;
    *step.opCount += count;
  }
  std::erase_if(changes, [](const auto &entry) { return entry.second == 0; });
  step.ops = std::move(changes);
}

} // namespace irlens::pipeline
