#include "server/features/tool/Symbols.h"

#include "passes/callgraph/Components.h"

#include "llvm/ADT/StringRef.h"

namespace irlens::tool {
namespace {

class Resolver {
public:
  explicit Resolver(const std::vector<ListedOp> &ops) : ops(ops) {
    for (const auto [index, op] : llvm::enumerate(ops))
      if (op.symbol && op.parent)
        children.try_emplace({*op.parent, *op.symbol}, index);
  }

  std::optional<std::size_t> resolve(std::size_t user, const SymbolUse &use) const {
    std::optional<std::size_t> found;
    for (auto scope = ops[user].parent; scope && !found; scope = ops[*scope].parent)
      found = child(*scope, use.path.front());
    for (std::size_t i = 1; found && i < use.path.size(); ++i)
      found = child(*found, use.path[i]);
    return found;
  }

private:
  std::optional<std::size_t> child(std::size_t parent, std::string_view name) const {
    const auto found = children.find({parent, name});
    return found == children.end() ? std::nullopt : std::optional(found->second);
  }

  const std::vector<ListedOp> &ops;
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> children;
};

} // namespace

bool isCall(const ListedOp &op) {
  const llvm::StringRef mnemonic = llvm::StringRef(op.name).rsplit('.').second;
  return llvm::is_contained({"call", "call_indirect", "invoke"}, mnemonic) ||
         llvm::any_of(op.uses, [](const SymbolUse &use) { return use.isCallee; });
}

std::string calleeName(const ListedOp &call) {
  const auto callee = std::ranges::find(call.uses, true, &SymbolUse::isCallee);
  return callee == call.uses.end() ? "" : callee->path.back();
}

Symbols::Symbols(const std::vector<ListedOp> &ops) : owners(ops.size()) {
  // What must be kept if an op is: the symbols that it names, and all in it but private symbols.
  std::vector<std::vector<std::size_t>> keeps(ops.size());
  for (const auto [index, op] : llvm::enumerate(ops)) {
    if (op.symbol && op.hasFunctionType)
      functions[index];
    if (!op.parent)
      continue;
    owners[index] = functions.contains(*op.parent) ? op.parent : owners[*op.parent];
    if (owners[index])
      ++functions[*owners[index]].size;
    if (!op.symbol || op.isPublic)
      keeps[*op.parent].push_back(index);
  }

  const Resolver resolver(ops);
  for (const auto [index, op] : llvm::enumerate(ops))
    for (const SymbolUse &use : op.uses) {
      const std::optional<std::size_t> target = resolver.resolve(index, use);
      if (!target)
        continue;
      keeps[index].push_back(*target);
      const auto user = functions.contains(index) ? std::optional(index) : owners[index];
      if (user && functions.contains(*target))
        (use.isCallee ? functions[*user].calls : functions[*user].references)[*target].push_back(
            index);
    }

  std::vector<bool> kept(ops.size());
  for (std::vector<std::size_t> pending{0}; !pending.empty();) {
    const std::size_t op = pending.back();
    pending.pop_back();
    if (!kept[op])
      llvm::append_range(pending, keeps[op]);
    kept[op] = true;
  }
  for (auto &[op, function] : functions) {
    function.reachable = kept[op];
    for (const auto &call : function.calls)
      functions[call.first].callers.push_back(op);
  }
  findSccs();
}

void Symbols::findSccs() {
  using Entry = decltype(functions)::value_type;
  const auto calleesOf = [&](const Entry &caller) {
    std::vector<Entry *> callees;
    callees.reserve(caller.second.calls.size());
    for (const auto &call : caller.second.calls)
      callees.push_back(&*functions.find(call.first));
    return callees;
  };
  const auto all = llvm::to_vector(llvm::make_pointer_range(functions));
  for (const auto &members : passes::callgraph::findComponents<Entry>(all, calleesOf)) {
    Scc &scc = sccs.emplace_back();
    for (Entry *member : members) {
      scc.members.push_back(member->first);
      scc.recursive = members.size() > 1 || member->second.calls.contains(member->first);
      member->second.scc = sccs.size() - 1;
    }
    llvm::sort(scc.members);
  }
}

} // namespace irlens::tool
