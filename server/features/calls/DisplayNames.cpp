#include "server/features/calls/DisplayNames.h"

#include "passes/common/Names.h"

#include <unordered_map>

namespace irlens::calls {
namespace {

class Demangler {
public:
  void add(const std::string &symbol) {
    if (names.contains(symbol))
      return;
    if (std::optional<std::string> name = passes::demangledName(symbol)) {
      ++symbolsNamed[*name];
      names.emplace(symbol, std::move(*name));
    }
  }

  void add(const protocol::InlineCall &call) {
    add(call.caller);
    add(call.callee);
    add(call.exposed);
  }

  template <typename T>
  void add(const std::vector<T> &elements) {
    for (const T &element : elements)
      add(element);
  }

  template <typename T>
  void add(const std::optional<T> &element) {
    if (element)
      add(*element);
  }

  protocol::DisplayNames finish() && {
    for (auto &[symbol, name] : names)
      if (symbolsNamed[name] > 1)
        name = *passes::fullDemangledName(symbol);
    return names.empty() ? protocol::DisplayNames() : std::move(names);
  }

private:
  std::map<std::string, std::string> names;
  std::unordered_map<std::string, std::size_t> symbolsNamed;
};

template <typename Named>
void assign(const protocol::DisplayNames &names, std::vector<Named> &all) {
  for (Named &named : all)
    if (names && names->contains(named.name))
      named.displayName = names->at(named.name);
}

} // namespace

void addDisplayNames(protocol::CallGraphResult &graph) {
  Demangler demangler;
  for (const protocol::CallGraphNode &node : graph.nodes)
    demangler.add(node.name);
  assign(std::move(demangler).finish(), graph.nodes);
}

void addDisplayNames(protocol::InlineHistoryResult &history) {
  Demangler demangler;
  demangler.add(history.calls);
  for (const protocol::InlineFunction &function : history.functions) {
    demangler.add(function.scc);
    demangler.add(function.name);
    demangler.add(function.callers);
    demangler.add(function.callees);
    demangler.add(function.growth);
    demangler.add(function.movedInto);
  }
  history.displayNames = std::move(demangler).finish();
  assign(history.displayNames, history.functions);
}

void addDisplayNames(protocol::AfterInliningResult &after) {
  Demangler demangler;
  demangler.add(after.name);
  for (const protocol::InlinedOp &op : after.ops)
    demangler.add(op.chain);
  after.displayNames = std::move(demangler).finish();
}

} // namespace irlens::calls
