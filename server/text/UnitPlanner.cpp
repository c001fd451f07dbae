#include "server/text/UnitPlanner.h"

#include <algorithm>
#include <map>

namespace irlens::text {
namespace {

/// Modules nested deeper than this are parsed whole.
constexpr std::size_t maxModuleDepth = 32;

class UnitPlanner {
public:
  UnitPlanner(std::span<const std::unique_ptr<Piece>> pieces, bool trustsIndent)
      : pieces(pieces), trustsIndent(trustsIndent) {}

  /// False if the braces cannot be right as they stand.
  bool run() {
    plan.units.reserve(pieces.size());
    for (at = 0; at < pieces.size(); ++at) {
      const Piece &piece = *pieces[at];
      if (depth > 0 && isCutOffBy(piece.shape)) {
        depth = 0;
        balanced = false;
      }
      if (depth > 0 || isLeftOver(piece.shape))
        extend(piece);
      else
        place(piece);
    }
    return balanced && depth == 0 && modules.empty();
  }

  ChunkPlan plan;

private:
  const PieceShape &shapeOf(std::size_t unit) const { return plan.units[unit].pieces[0]->shape; }

  /// A piece of this shape cannot be part of the op that is still open.
  bool isCutOffBy(const PieceShape &shape) const {
    const PieceShape &open = shapeOf(*current);
    if (shape.kind == PieceKind::blank)
      return true;
    if (depth == 1 && open.isKnownFunction && shape.isKnownFunction)
      return true;
    if (!trustsIndent || !shape.startsLine || shape.indent > open.indent)
      return false;
    if (shape.kind == PieceKind::close)
      return shape.indent < open.indent && looksLikeModuleEnd(shape);
    return shape.kind != PieceKind::op || (shape.defines != 0 && !shape.hasValues);
  }

  bool looksLikeModuleEnd(const PieceShape &shape) const {
    if (modules.empty() || shapeOf(modules.back()).indent != shape.indent)
      return false;
    if (at + 1 == pieces.size())
      return true;
    const PieceShape &next = pieces[at + 1]->shape;
    return next.kind == PieceKind::close ? next.indent < shape.indent : next.indent <= shape.indent;
  }

  /// A piece of this shape is the rest of an op that a stray brace closed too early.
  bool isLeftOver(const PieceShape &shape) const {
    if (!trustsIndent || !current)
      return false;
    const PieceShape &open = shapeOf(*current);
    if (!open.startsLine)
      return false;
    if (shape.kind == PieceKind::op)
      return plan.units[*current].kind == UnitKind::ops && shape.indent >= open.indent &&
             (shape.indent > open.indent || (shape.defines == 0 && shape.hasValues));
    return shape.kind == PieceKind::close && shape.indent >= open.indent &&
           (modules.empty() || shape.indent > shapeOf(modules.back()).indent);
  }

  void extend(const Piece &piece) {
    plan.units[*current].pieces.push_back(&piece);
    depth = std::max(depth + piece.shape.netBraces, 0);
    // In generic form the name may come after the regions.
    if (depth == 0 && piece.shape.kind == PieceKind::close)
      noteDefinition(piece);
  }

  void noteDefinition(const Piece &piece) {
    if (piece.shape.defines != 0)
      plan.definitions.emplace_back(piece.shape.defines, &piece);
  }

  UnitKind kindOfUnit(const PieceShape &shape) {
    switch (shape.kind) {
    case PieceKind::blank:
    case PieceKind::marker:
      return UnitKind::trivia;
    case PieceKind::moduleHeader:
      return modules.size() < maxModuleDepth ? UnitKind::module : UnitKind::ops;
    case PieceKind::alias:
    case PieceKind::metadata:
      // Such pieces belong at the top level, so modules that were never closed end here.
      while (trustsIndent && !modules.empty() && shape.indent <= shapeOf(modules.back()).indent)
        modules.pop_back();
      return shape.kind == PieceKind::alias ? UnitKind::alias : UnitKind::metadata;
    default:
      return UnitKind::ops;
    }
  }

  void place(const Piece &piece) {
    noteDefinition(piece);
    current.reset();
    if (piece.shape.kind == PieceKind::close) {
      const bool closesModule = !modules.empty() && piece.shape.netBraces == -1;
      balanced = balanced && closesModule;
      if (closesModule) {
        plan.units[modules.back()].pieces.push_back(&piece);
        modules.pop_back();
        return;
      }
    }
    const UnitKind kind = kindOfUnit(piece.shape);
    const auto parent = modules.empty() ? std::nullopt : std::optional(modules.back());
    plan.units.push_back({kind, {&piece}, parent});
    if (kind == UnitKind::module) {
      modules.push_back(plan.units.size() - 1);
    } else if (kind != UnitKind::trivia) {
      current = plan.units.size() - 1;
      depth = std::max(piece.shape.netBraces, 0);
    }
  }

  std::span<const std::unique_ptr<Piece>> pieces;
  bool trustsIndent;
  std::size_t at = 0;
  /// The modules that are open, outermost first.
  std::vector<std::size_t> modules;
  /// The last unit, and how many of its braces are open.
  std::optional<std::size_t> current;
  int depth = 0;
  bool balanced = true;
};

bool mayShareValues(const UnitPlan &unit) {
  const PieceShape &shape = unit.pieces[0]->shape;
  if (unit.kind != UnitKind::ops || shape.kind != PieceKind::op)
    return false;
  return shape.defines == 0 || std::ranges::any_of(unit.pieces, [](const Piece *piece) {
           return piece->shape.hasValues;
         });
}

/// In a module that has SSA values of its own, the ops that may use them become one unit.
void joinOpsThatShareValues(std::vector<UnitPlan> &units) {
  using Parent = std::optional<std::size_t>;
  std::map<Parent, std::optional<std::size_t>> groups;
  for (const UnitPlan &unit : units)
    if (unit.pieces[0]->shape.hasResults)
      groups[unit.parent];
  if (groups.empty())
    return;
  std::vector<UnitPlan> kept;
  std::vector<std::size_t> newIndex;
  for (UnitPlan &unit : units) {
    newIndex.push_back(kept.size());
    if (const auto group = groups.find(unit.parent);
        group != groups.end() && mayShareValues(unit)) {
      if (const auto leader = group->second) {
        kept[*leader].pieces.insert(kept[*leader].pieces.end(), unit.pieces.begin(),
                                    unit.pieces.end());
        continue;
      }
      group->second = kept.size();
    }
    if (unit.parent)
      unit.parent = newIndex[*unit.parent];
    kept.push_back(std::move(unit));
  }
  units = std::move(kept);
}

/// How many pieces are IR. In a log, diagnostics, reports or a tool's output may follow them.
std::size_t countIr(std::span<const std::unique_ptr<Piece>> pieces, bool precedesDump) {
  const bool hasMarker = !pieces.empty() && pieces[0]->shape.kind == PieceKind::marker;
  if (hasMarker ? !pieces[0]->shape.isBanner : !precedesDump)
    return pieces.size();
  int depth = 0;
  bool hasOp = false;
  for (std::size_t index = hasMarker ? 1 : 0; index < pieces.size(); ++index) {
    const PieceShape &shape = pieces[index]->shape;
    const bool isOther = hasOp ? shape.followsGap && shape.kind != PieceKind::function &&
                                     shape.kind != PieceKind::metadata
                               : !hasMarker && shape.kind == PieceKind::op;
    if (depth <= 0 && isOther)
      return index;
    depth += shape.netBraces;
    hasOp |= shape.kind != PieceKind::alias;
  }
  return pieces.size();
}

} // namespace

ChunkPlan planChunk(std::span<const std::unique_ptr<Piece>> all, bool precedesDump) {
  const auto pieces = all.first(countIr(all, precedesDump));
  UnitPlanner planner(pieces, /*trustsIndent=*/false);
  if (!planner.run()) {
    planner = UnitPlanner(pieces, /*trustsIndent=*/true);
    planner.run();
  }
  joinOpsThatShareValues(planner.plan.units);
  for (const std::unique_ptr<Piece> &piece : all.subspan(pieces.size()))
    planner.plan.units.push_back({UnitKind::trivia, {piece.get()}, std::nullopt});
  return std::move(planner.plan);
}

} // namespace irlens::text
