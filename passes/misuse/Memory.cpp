#include "passes/misuse/Memory.h"

namespace irlens::passes::misuse {
namespace {

/// An object that is written in more places counts as written anywhere.
constexpr std::size_t mostCells = 32;

using Addresses = llvm::SmallVector<Datum, 4>;

/// True if `mine` changed.
bool joinData(Datum &mine, const Datum &other, Addresses &lost) {
  const std::uint64_t inputs = mine.inputs | other.inputs;
  const Datum before = mine;
  if (mine.isAddress() && other.isAddress() && mine.object == other.object) {
    mine.isStart &= other.isStart;
  } else if (!mine.isSameAs(other)) {
    for (const Datum &each : {mine, other})
      if (each.isAddress())
        lost.push_back(each);
    mine = {};
  }
  mine.inputs = inputs;
  return !mine.isSameAs(before);
}

/// A part that one side has not written may still have been. True if `mine` changed.
bool joinCells(llvm::SmallVectorImpl<Cell> &mine, llvm::ArrayRef<Cell> others, bool addsCells,
               Addresses &lost) {
  const auto partnerOf = [](llvm::ArrayRef<Cell> cells, const Cell &cell) {
    const Cell *found =
        llvm::find_if(cells, [&](const Cell &each) { return each.extent == cell.extent; });
    return found == cells.end() ? nullptr : found;
  };
  bool changed = false;
  for (Cell &cell : mine) {
    const Cell *partner = partnerOf(others, cell);
    changed |= joinData(cell.datum, partner ? partner->datum : Datum(), lost);
  }
  for (Cell cell : others) {
    if (partnerOf(mine, cell))
      continue;
    joinData(cell.datum, {}, lost);
    if (addsCells)
      mine.push_back(cell);
    changed |= addsCells;
  }
  return changed;
}

} // namespace

unsigned Memory::digitOf(ObjectId object, unsigned level) {
  return (object >> (level - 1) * bitsPerLevel) % std::tuple_size_v<Children>;
}

Memory::Node *Memory::find(ObjectId object) const {
  Node *node = (std::uint64_t{object} >> levels * bitsPerLevel) == 0 ? root.get() : nullptr;
  for (unsigned level = levels; node && level > 0; --level)
    node = std::get<Children>(node->contents)[digitOf(object, level)].get();
  return node;
}

const Object &Memory::operator[](ObjectId object) const {
  static const Object foreign;
  const Node *found = find(object);
  return found ? std::get<Object>(found->contents) : foreign;
}

void Memory::addLevel() {
  ++levels;
  if (!root)
    return;
  const Link below = std::exchange(root, llvm::makeIntrusiveRefCnt<Node>());
  std::get<Children>(root->contents).front() = below;
}

template <typename Contents>
Contents &Memory::own(Link &link) {
  if (!link) {
    link = llvm::makeIntrusiveRefCnt<Node>();
    return link->contents.emplace<Contents>();
  }
  if (link.useCount() != 1)
    link = llvm::makeIntrusiveRefCnt<Node>(*link);
  return std::get<Contents>(link->contents);
}

Memory::Link &Memory::leafOf(ObjectId object) {
  while ((std::uint64_t{object} >> levels * bitsPerLevel) != 0)
    addLevel();
  Link *link = &root;
  for (unsigned level = levels; level > 0; --level)
    link = &own<Children>(*link)[digitOf(object, level)];
  return *link;
}

Object &Memory::edit(ObjectId object) { return own<Object>(leafOf(object)); }

llvm::ArrayRef<Cell> Memory::cellsOf(const Object &object) const {
  const bool holds = !object.isShared || (epoch != 0 && object.epoch == epoch);
  return holds ? llvm::ArrayRef(object.cells) : llvm::ArrayRef<Cell>();
}

void Memory::allocate(ObjectId object, bool isWritten) {
  edit(object) = {.isShared = false, .isWrittenAnywhere = isWritten};
}

void Memory::free(ObjectId object, Visit site) {
  Object &freed = edit(object);
  freed.life = Object::Life::freed;
  freed.freedAt = site;
}

void Memory::doubt(ObjectId object) {
  if ((*this)[object].life == Object::Life::live)
    edit(object).life = Object::Life::unsure;
}

void Memory::share(const Datum &address) {
  if (!address.isAddress() || !isOwn(address.object))
    return;
  for (llvm::SmallVector<ObjectId> pending{address.object}; !pending.empty();) {
    const ObjectId next = pending.pop_back_val();
    if ((*this)[next].isShared)
      continue;
    Object &object = edit(next);
    object.isShared = object.isWrittenAnywhere = true;
    for (const Cell &cell : object.cells)
      if (cell.datum.isAddress())
        pending.push_back(cell.datum.object);
    object.cells.clear();
  }
}

void Memory::clobber() {
  isPristine = isIntact = false;
  epoch = 0;
}

std::optional<Datum> Memory::read(ObjectId object, const std::optional<Extent> &extent) {
  Addresses copied;
  for (const Cell &cell : cellsOf((*this)[object])) {
    if (extent && extent->type && cell.extent == *extent && cell.datum.kind != Datum::Kind::unknown)
      return cell.datum;
    if (cell.datum.isAddress() && (!extent || cell.extent.overlaps(*extent)))
      copied.push_back(cell.datum);
  }
  for (const Datum &address : copied)
    share(address);
  for (const Cell &cell : cellsOf((*this)[object]))
    if (extent && cell.extent == *extent && cell.datum.inputs != 0)
      return Datum::unknown(cell.datum.inputs);
  return std::nullopt;
}

void Memory::write(ObjectId object, const std::optional<Extent> &extent, const Datum &datum,
                   std::uint32_t &epochs) {
  const Object &before = (*this)[object];
  const bool isShared = before.isShared;
  const bool fits = extent && cellsOf(before).size() < mostCells;
  const bool isKept = fits && extent->type;
  // In a loop most variables are unknown already, and an object that stays the same needs no join.
  if (!isShared && isKept && datum.kind == Datum::Kind::unknown &&
      llvm::any_of(before.cells, [&](const Cell &cell) {
        return cell.extent == *extent && cell.datum.kind == Datum::Kind::unknown &&
               cell.datum.inputs == datum.inputs;
      }))
    return;
  Addresses lost;
  if (isShared || !isKept)
    lost.push_back(datum);
  llvm::SmallVector<Cell, 1> cells;
  for (const Cell &cell : cellsOf(before)) {
    if (isKept && cell.extent == *extent)
      continue;
    if (fits && !cell.extent.overlaps(*extent)) {
      cells.push_back(cell);
      continue;
    }
    lost.push_back(cell.datum);
    if (fits && cell.extent != *extent)
      cells.push_back({cell.extent});
  }
  if (fits && (!isShared || (isKept && datum.kind != Datum::Kind::unknown)))
    cells.push_back({*extent, isKept ? datum : Datum()});
  const bool changes = !cells.empty() || !before.cells.empty() || !before.isWrittenAnywhere;
  if (isShared) {
    clobber();
    epoch = cells.empty() ? 0 : ++epochs;
  }
  if (changes) {
    Object &after = edit(object);
    after.cells = std::move(cells);
    after.isWrittenAnywhere |= !fits;
    after.epoch = epoch;
  }
  for (const Datum &address : lost)
    share(address);
}

void Memory::remember(ObjectId object, const Cell &cell, std::uint32_t &epochs) {
  llvm::SmallVector<Cell, 1> cells(cellsOf((*this)[object]));
  llvm::erase_if(cells, [&](const Cell &each) { return each.extent.overlaps(cell.extent); });
  if (cells.size() >= mostCells)
    return;
  cells.push_back(cell);
  if (epoch == 0)
    epoch = ++epochs;
  Object &after = edit(object);
  after.cells = std::move(cells);
  after.epoch = epoch;
}

void Memory::differences(const Node *left, const Node *right, unsigned level, ObjectId prefix,
                         llvm::SmallVectorImpl<ObjectId> &found) {
  if (left == right)
    return;
  if (level == 0)
    return found.push_back(prefix);
  static const Children none;
  const Children &lefts = left ? std::get<Children>(left->contents) : none;
  const Children &rights = right ? std::get<Children>(right->contents) : none;
  for (unsigned digit = 0; digit < none.size(); ++digit)
    if (lefts[digit] != rights[digit])
      differences(lefts[digit].get(), rights[digit].get(), level - 1,
                  prefix << bitsPerLevel | digit, found);
}

void Memory::lose(const Datum &address, Loss &loss) {
  loss.addresses.insert(address.object);
  loss.ofUnwrittenObjects |= address.origin && (*this)[address.object].isUnwritten();
  share(address);
}

bool Memory::join(const Memory &other, const Memory &joined, ObjectId newest, Loss &loss) {
  llvm::SmallVector<ObjectId> objects;
  {
    Memory left = joined;
    Memory right = other;
    while (left.levels != right.levels)
      (left.levels < right.levels ? left : right).addLevel();
    differences(left.root.get(), right.root.get(), left.levels, 0, objects);
  }
  loss.work += objects.size();
  bool changed = (isPristine && !other.isPristine) || (isIntact && !other.isIntact) ||
                 (epoch != 0 && epoch != other.epoch);
  isIntact &= other.isIntact;
  isPristine &= other.isPristine;
  epoch = epoch == other.epoch ? epoch : 0;

  Addresses lost;
  for (const ObjectId id : objects) {
    // An object that one side has not allocated is of no concern there.
    if (isOwn(id) && !(find(id) && other.find(id))) {
      if (Node *theirs = other.find(id))
        leafOf(id) = theirs;
      continue;
    }
    const Object &theirs = other[id];
    Object mine = (*this)[id];
    mine.cells = llvm::SmallVector<Cell, 1>(cellsOf(mine));
    bool differs = mine.life != theirs.life && mine.life != Object::Life::unsure;
    loss.ofFrees |= mine.life != theirs.life;
    loss.ofWrites |= mine.isUnwritten() != theirs.isUnwritten();
    if (mine.life != theirs.life)
      mine.life = Object::Life::unsure;
    differs |= theirs.isWrittenAnywhere && !mine.isWrittenAnywhere;
    mine.isWrittenAnywhere |= theirs.isWrittenAnywhere || mine.cells.size() >= mostCells;
    differs |= joinCells(mine.cells, other.cellsOf(theirs), !mine.isWrittenAnywhere, lost);
    if (theirs.isShared && !mine.isShared)
      lost.push_back({.kind = Datum::Kind::address, .object = id});
    if (differs || mine.isWrittenAnywhere != (*this)[id].isWrittenAnywhere)
      edit(id) = std::move(mine);
    changed |= differs && id < newest;
  }
  for (const Datum &address : lost) {
    changed |= address.object < newest && !(*this)[address.object].isShared;
    lose(address, loss);
  }
  return changed;
}

bool Memory::join(Datum &mine, const Datum &other, Loss &loss) {
  Addresses lost;
  const bool changed = joinData(mine, other, lost);
  for (const Datum &address : lost)
    lose(address, loss);
  return changed;
}

} // namespace irlens::passes::misuse
