/// Follows an op back through the versions of its function, with the pairing of the diff.
#include "server/diff/Origins.h"
#include "server/log/Timeline.h"

#include <algorithm>

namespace irlens::logs {

using diff::noRow;
using diff::OpTable;
using diff::RowId;
using protocol::Error;
using protocol::ErrorCode;

static OpTable tableOf(const Dumps &dumps, const Part &part) {
  OpTable table(dumps.text);
  addPart(table, part, dumps.aliasesOf(dumps.dumps[part.dump]));
  return table;
}

static protocol::LoggedOp logged(const Dumps &dumps, Index dump, const OpTable &table, RowId row) {
  return {std::string(table.rows[row].name), table.describe(row), table.rows[row].line,
          dumps.fileOf(dumps.dumps[dump])};
}

/// The last dump whose banner is above the line.
static Index dumpAt(const Dumps &dumps, const protocol::LogBlameParams &params) {
  Index found = none;
  for (Index index = 0; index < dumps.dumps.size(); ++index) {
    const Dump &dump = dumps.dumps[index];
    const std::string &path = dumps.paths[dump.file];
    if (dump.line < params.line && (path.empty() || ("/" + *params.file).ends_with("/" + path)))
      found = index;
  }
  return found;
}

protocol::Expected<protocol::LogBlameResult>
Timeline::blame(const protocol::LogBlameParams &params) const {
  if (const std::optional<Error> error = check(std::nullopt))
    return *error;
  if (!params.file && !dumps.paths[0].empty())
    return Error{ErrorCode::invalidParams, "a line in a folder needs its file, as in FILE:LINE"};
  Index dump = dumpAt(dumps, params);
  const std::vector<Part> parts = dump == none ? std::vector<Part>() : partsOf(dumps, dump);
  Index part = none;
  for (Index index = 0; index < parts.size(); ++index)
    if (parts[index].line <= params.line && params.line <= parts[index].lastLine)
      part = index;
  OpTable table = part == none ? OpTable("") : tableOf(dumps, parts[part]);
  RowId row = table.rowAt(params.line);
  if (row == noRow)
    return Error{ErrorCode::invalidParams,
                 "there is no op of a dump on line " + std::to_string(params.line)};

  protocol::LogBlameResult result{.op = logged(dumps, dump, table, row)};
  if (std::string source = table.rows[row].aliases->sourceOf(table.rows[row].location);
      !source.empty())
    result.source = std::move(source);
  const Symbol *symbol = symbolsIn(parts)[part];
  const std::size_t count = symbol == nullptr ? 0 : versionsUpTo(*symbol, dump);
  const Version *older = count == 0 ? nullptr : symbol->versions[count - 1];
  // The step between `older` and `table`. At first they are equal, unless the inliner is at work.
  Index step = older == nullptr ? none : steps.all[steps.stepOf[dump]].within;
  bool isGeneric = parts[part].isGeneric;
  for (; older != nullptr && older->summary != nullptr; older = older->previous) {
    if (older->part.isGeneric != std::exchange(isGeneric, older->part.isGeneric))
      break;
    OpTable before = tableOf(dumps, older->part);
    const diff::Pairing pairing(before, table);
    const RowId partner = pairing.toBefore[row];
    if (partner == noRow) {
      const diff::EarlierRows origins = diff::originsOf(pairing, row);
      for (const RowId origin : origins.rows)
        result.from.push_back(logged(dumps, older->part.dump, before, origin));
      if (!origins.rows.empty())
        result.evidence = origins.evidence;
      break;
    }
    if (step != none && (!pairing.isSame(row) || pairing.isMoved[row]))
      result.changes.push_back({step + 1, passOf(step), logged(dumps, dump, table, row)});
    table = std::move(before);
    row = partner;
    dump = older->part.dump;
    step = older->step;
  }
  std::ranges::reverse(result.changes);
  result.first = logged(dumps, dump, table, row);
  if (step != none) {
    result.step = step + 1;
    result.pass = passOf(step);
  }
  return result;
}

} // namespace irlens::logs
