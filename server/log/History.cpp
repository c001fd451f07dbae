#include "server/log/History.h"

#include <algorithm>
#include <set>

namespace irlens::logs {

using ChildKey = std::pair<std::string, Index>;

/// Only modules without a name can share one.
static std::vector<ChildKey> keysOf(const std::vector<Part> &parts) {
  std::vector<ChildKey> keys;
  keys.reserve(parts.size());
  std::unordered_map<Index, Index> nameless;
  for (const Part &part : parts)
    keys.emplace_back(part.name, part.name.empty() ? nameless[part.parent]++ : 0);
  return keys;
}

/// For each part, its symbol, or null if `top` has never had it.
static std::vector<const Symbol *> knownSymbols(const Symbol &top, const std::vector<Part> &parts,
                                                const std::vector<ChildKey> &keys) {
  std::vector<const Symbol *> found(parts.size());
  found[0] = &top;
  for (Index index = 1; index < parts.size(); ++index)
    if (const Symbol *parent = found[parts[index].parent])
      if (const auto child = parent->children.find(keys[index]); child != parent->children.end())
        found[index] = child->second;
  return found;
}

/// How many of the symbols directly in a part a module has too, less those that it lacks
/// and those that only it has. Nothing if both have symbols and share none.
static std::optional<std::int64_t> likeness(const Symbol &module, const std::vector<Part> &parts,
                                            Index index) {
  const auto own = std::ranges::count_if(module.children,
                                         [](const auto &child) { return child.second->isAlive(); });
  std::int64_t shared = 0;
  std::int64_t dumped = 0;
  for (const Part &part : std::span(parts).subspan(index + 1)) {
    if (part.line > parts[index].lastLine)
      break;
    if (part.parent != index)
      continue;
    ++dumped;
    const auto found = module.children.find({part.name, 0});
    shared += found != module.children.end() && found->second->isAlive() ? 1 : 0;
  }
  if (shared == 0 && own > 0 && dumped > 0)
    return std::nullopt;
  return (3 * shared) - own - dumped;
}

/// A folder is named after its op and then its symbol.
static bool isFolderOf(std::string_view folder, const Part &module) {
  return folder.ends_with("_" + (module.name.empty() ? "no-symbol-name" : module.name));
}

static bool isIn(const Symbol &symbol, const std::string &folder) {
  return symbol.parent != nullptr ? isFolderOf(folder, symbol.parent->latest->part)
                                  : symbol.folderAround == folder;
}

/// A function of the module is in the dump under another name.
bool History::hasRenamed(const Symbol &module, const std::vector<Part> &parts) {
  std::set<protocol::OpCounts> bodies;
  for (const auto &[key, child] : module.children)
    if (child->isAlive() && child->latest->summary->ops.size() > 1)
      bodies.insert(child->latest->summary->ops);
  return std::ranges::any_of(parts, [&](const Part &part) {
    return part.parent == 0 && bodies.contains(summaries.of(part).ops);
  });
}

/// A dump does not say where in the program its op is, and two modules may have the same names.
Symbol *History::identify(const std::vector<Part> &parts, const Occasion &occasion) {
  const Part &top = parts[0];
  std::vector<Symbol *> best;
  std::int64_t bestScore = INT64_MIN;
  for (Symbol *symbol : current[top.name]) {
    if (!symbol->isAlive() || symbol->latest->part.isModule != top.isModule)
      continue;
    if (symbol->parent == nullptr && symbol->folderAround != occasion.folderAround)
      continue;
    std::optional<std::int64_t> score = top.isModule ? likeness(*symbol, parts, 0) : 0;
    if (!score && !occasion.isFirstPass && hasRenamed(*symbol, parts))
      score = INT32_MIN;
    if (!score || *score < bestScore)
      continue;
    if (*score > std::exchange(bestScore, *score))
      best.clear();
    best.push_back(symbol);
  }
  const auto isThere = [&](const Symbol *symbol) { return isIn(*symbol, occasion.folderAround); };
  if (!occasion.folderAround.empty() && std::ranges::any_of(best, isThere))
    std::erase_if(best, std::not_fn(isThere));
  if (best.empty())
    best.emplace_back(&create(top))->folderAround = occasion.folderAround;
  if (best.size() == 1)
    return best[0];
  const PartSummary *summary = &summaries.of(top);
  const auto isEqual = [&](const Symbol *symbol) {
    return !symbol->isInDoubt && summaries.areSame(symbol->latest->summary, summary);
  };
  // Of those that are equal, each has its turn.
  std::ranges::stable_sort(best, {}, &Symbol::lastSeen);
  if (const auto equal = std::ranges::find_if(best, isEqual); equal != best.end() && !top.isModule)
    return *equal;
  for (Symbol *symbol : best) {
    symbol->isInDoubt = true;
    for (const auto &[key, child] : symbol->children)
      child->isInDoubt = true;
  }
  return nullptr;
}

Symbol &History::create(const Part &part) {
  Symbol &symbol = symbols.emplace_back();
  byName[part.name].push_back(&symbol);
  current[part.name].push_back(&symbol);
  if (part.parent == none)
    tops.push_back(&symbol);
  return symbol;
}

/// The symbol that was dumped by itself earlier, and that a module now turns out to hold.
Symbol *History::adopt(const std::vector<Part> &parts, Index index, std::size_t namesakes,
                       const Symbol &outermost) {
  const Part &part = parts[index];
  const auto found = current.find(part.name);
  if (found == current.end())
    return nullptr;
  std::vector<Symbol *> strays;
  for (Symbol *symbol : found->second)
    if (symbol->parent == nullptr && symbol->isAlive() && symbol != &outermost &&
        symbol->latest->part.isModule == part.isModule &&
        (!part.name.empty() || likeness(*symbol, parts, index).value_or(0) > 0))
      strays.push_back(symbol);
  if (strays.empty())
    return nullptr;
  const auto there = std::ranges::find_if(strays, [&](const Symbol *symbol) {
    return isFolderOf(symbol->folderAround, parts[part.parent]);
  });
  if (there != strays.end() && !parts[part.parent].name.empty())
    return *there;
  strays[0]->isInDoubt |= (part.name.empty() ? strays.size() : namesakes) > 1;
  for (const auto &[key, child] : strays[0]->children)
    child->isInDoubt |= strays[0]->isInDoubt;
  return strays[0];
}

/// A function that its module lacked, and that is now dumped by itself, can only have been made by
/// the pass that the module is waiting for.
Index History::creatorOfStray() const {
  return credited == none && lastModule != nullptr ? lastModule->awaited : none;
}

void History::settle(Symbol &symbol) {
  if (const Index step = std::exchange(symbol.awaited, none); step != none)
    effects[step].unknown.push_back(symbol.latest->part.name);
}

/// `creator` is the step to credit if the symbol is new.
void History::see(Symbol &symbol, const Part &part, const PartSummary *summary, Index creator) {
  if (credited != none && symbol.awaited != credited && symbol.isAlive() &&
      !summaries.areSame(symbol.latest->summary, summary))
    settle(symbol);
  Index step = credited != none ? credited : symbol.awaited;
  symbol.awaited = none;
  symbol.lastSeen = part.dump;
  // MLIR prints invalid IR in generic form, whose tokens cannot be compared with the custom ones.
  bool isKnown =
      !std::exchange(symbol.isInDoubt, false) &&
      (!symbol.isAlive() || symbol.latest->part.isGeneric == part.isGeneric || summary == nullptr);
  if (!symbol.isAlive()) {
    isKnown = creator != none;
    step = isKnown ? creator : step;
  }
  if (!isKnown && step != none)
    effects[step].unknown.push_back(part.name);
  if (symbol.latest != nullptr && summaries.areSame(symbol.latest->summary, summary))
    return;
  symbol.latest =
      &versions.emplace_back(Version{part, summary, isKnown ? step : none, symbol.latest});
  symbol.versions.push_back(symbol.latest);
  if (isKnown && step != none)
    effects[step].changes.push_back(symbol.latest);
}

/// With `isWhole` the symbol goes too, and not only the unseen ones in it.
void History::removeUnseen(Symbol &symbol, const Part &top, bool isWhole) {
  for (std::vector<Symbol *> left{&symbol}; !left.empty();) {
    Symbol &next = *left.back();
    left.pop_back();
    if (!next.isAlive())
      continue;
    for (const auto &[key, child] : next.children)
      left.push_back(child);
    if (next.lastSeen == top.dump || (&next == &symbol && !isWhole))
      continue;
    Part gone = next.latest->part;
    gone.dump = top.dump;
    see(next, gone, nullptr, none);
  }
}

Symbol *History::observe(const std::vector<Part> &parts, const Occasion &occasion) {
  const Index step = occasion.step;
  const bool isAfter = occasion.isAfter;
  credited = isAfter ? step : none;
  Symbol *top = parts.empty() ? nullptr : identify(parts, occasion);
  if (top == nullptr) {
    effects[step].unknown.emplace_back(parts.empty() ? "" : parts[0].name);
    return nullptr;
  }
  const Symbol *outermost = top;
  while (outermost->parent != nullptr)
    outermost = outermost->parent;
  const bool isNewModule = parts[0].isModule && top->latest == nullptr;
  const std::vector<ChildKey> keys = keysOf(parts);
  std::unordered_map<std::string_view, std::size_t> namesakes;
  for (const Part &part : parts)
    ++namesakes[part.name];
  std::vector<const PartSummary *> earlier;
  for (const Symbol *symbol : knownSymbols(*top, parts, keys))
    earlier.push_back(symbol != nullptr && symbol->isAlive() ? symbol->latest->summary : nullptr);
  const std::vector<const PartSummary *> seen = summaries.ofAll(parts, earlier);
  std::vector<Symbol *> found{top};
  /// For each part, the step that made the symbols that are new in it.
  std::vector<Index> creators;
  bool hasAdopted = false;
  for (Index index = 0; index < parts.size(); ++index) {
    const Part &part = parts[index];
    if (index > 0) {
      Symbol *&child = found[part.parent]->children[keys[index]];
      if (Symbol *stray = child == nullptr || !child->isAlive()
                              ? adopt(parts, index, namesakes[part.name], *outermost)
                              : nullptr) {
        child = stray;
        hasAdopted = true;
      } else if (child == nullptr) {
        child = &create(part);
      }
      child->parent = found[part.parent];
      found.push_back(child);
    }
    const Symbol &symbol = *found[index];
    const Index outer =
        index == 0 ? (part.isModule ? none : creatorOfStray()) : creators[part.parent];
    const Index own = credited != none ? credited : symbol.awaited;
    creators.push_back(symbol.isAlive() ? (symbol.isInDoubt ? none : own) : outer);
    found[index]->lastSeen = part.dump;
    if (index > 0)
      see(*found[index], part, seen[index], outer);
  }
  removeUnseen(*top, parts[0], /*isWhole=*/false);
  // The functions that were dumped by themselves were in the first module that has any of them.
  if (parts[0].op.ends_with("module") && top->parent == nullptr && (hasAdopted || !isNewModule) &&
      parts[0].op != "gpu.module" && parts[0].isModule) {
    for (Symbol *stray : tops)
      if (stray->parent == nullptr && stray != top && !stray->latest->part.isModule)
        removeUnseen(*stray, parts[0], /*isWhole=*/true);
    std::erase_if(tops, [&](Symbol *stray) {
      return stray != top && (stray->parent != nullptr || !stray->isAlive());
    });
  }
  see(*top, parts[0], seen[0], parts[0].isModule ? none : creatorOfStray());
  if (parts[0].isModule)
    lastModule = top;
  for (Symbol *symbol : found)
    symbol->awaited = isAfter ? none : step;
  return top;
}

void History::doubtModule() {
  if (lastModule != nullptr)
    lastModule->isInDoubt = true;
}

void History::forget() {
  for (const auto &[name, list] : std::exchange(current, {}))
    for (Symbol *symbol : list)
      settle(*symbol);
  tops.clear();
  lastModule = nullptr;
}

std::vector<const Symbol *> History::symbolsOf(const Symbol &top, const std::vector<Part> &parts) {
  return knownSymbols(top, parts, keysOf(parts));
}

std::span<Symbol *const> History::named(const std::string &name) const {
  const auto found = byName.find(name);
  return found == byName.end() ? std::span<Symbol *const>() : found->second;
}

} // namespace irlens::logs
