#include "server/text/Scopes.h"

#include "server/text/Scanner.h"

#include <algorithm>

namespace irlens::text {

NameKey Name::key() const {
  return kind == TokenKind::symbol ? nameKey('@', unquote(text)) : nameKey(text[0], text.substr(1));
}

bool WrittenOp::isFunction() const {
  if (name.ends_with("func") || name.ends_with("function"))
    return true;
  return hasRegions && hasSignature && name.find("global") == std::string_view::npos;
}

Id Scopes::nameAt(Offset offset) const {
  const auto after = std::ranges::upper_bound(names, offset, {}, &Name::offset);
  if (after == names.begin() || offset > after[-1].span().end + after[-1].suffixSize)
    return noId;
  return after - names.begin() - 1;
}

Id Scopes::opAt(Offset offset) const {
  Id op = std::ranges::upper_bound(ops, offset, {}, &WrittenOp::begin) - ops.begin() - 1;
  while (op != noId && offset > ops[op].end)
    op = parent(op);
  return op;
}

Id Scopes::regionAt(Offset offset) const {
  const auto begin = [](const WrittenRegion &region) { return region.span.begin; };
  Id region = std::ranges::lower_bound(regions.begin() + 1, regions.end(), offset, {}, begin) -
              regions.begin() - 1;
  while (region != 0 && offset >= regions[region].span.end)
    region = ops[regions[region].op].region;
  return region;
}

Id Scopes::isolatedRegion(Id region) const {
  while (region != 0) {
    const WrittenOp &owner = ops[regions[region].op];
    if (owner.isFunction() || owner.isModule())
      break;
    region = owner.region;
  }
  return region;
}

std::shared_ptr<const Scopes> scopesOf(const Source &source, const Unit &unit) {
  // An edit replaces the pieces that it touches, and with them what is kept here.
  if (unit.pieces.size() > 1 || unit.kind != UnitKind::ops)
    return std::make_shared<Scopes>(scanUnit(source, unit));
  if (!unit.first().scopes)
    unit.first().scopes = std::make_shared<Scopes>(scanUnit(source, unit));
  return unit.first().scopes;
}

} // namespace irlens::text
