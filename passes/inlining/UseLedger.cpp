#include "passes/inlining/UseLedger.h"

#include "mlir/IR/Operation.h"

namespace irlens::passes::inlining {

using callgraph::CallGraph;
using callgraph::Edge;
using callgraph::EdgeKind;

/// An op other than a function with a body that names `node`. MLIR keeps such a callable for good.
static mlir::Operation *pinOf(Program &program, CallGraph &graph, Node &node) {
  const callgraph::Users &users = graph.users(node);
  for (const callgraph::Use &use : users.uses)
    if (use.user->body == nullptr)
      return use.edge->site;
  for (mlir::Operation *module : users.modules)
    if (module != program.root())
      for (const mlir::SymbolRefAttr name : graph.symbolsNamedBy(module))
        if (program.lookup(module->getParentOp(), name).op == node.op)
          return module;
  return nullptr;
}

/// What a nested callable names counts for each callable around it as well.
static void addWrittenUsage(CallGraph &graph, Node &top, Node &node, NamedCallables &usage) {
  for (const Edge &edge : graph.edges(node)) {
    if (edge.kind == EdgeKind::child)
      addWrittenUsage(graph, top, *edge.target, usage);
    else if (edge.name && edge.target != nullptr && edge.scope == top.scope)
      (edge.site == top.op ? usage.own : usage.inner).push_back(edge.target);
  }
}

UseLedger::UseLedger(Program &program, llvm::ArrayRef<Node *> nodes) {
  CallGraph &graph = CallGraph::of(program);
  for (Node *node : nodes) {
    Account &account = accounts[node];
    if (!node->discardable)
      account.fate = {CallableFate::Kind::visible};
    else if (mlir::Operation *pin = pinOf(program, graph, *node))
      account.fate = {.kind = CallableFate::Kind::pinned, .blamed = pin};
    else
      account.uses = 0;
  }
  for (Node *node : nodes) {
    NamedCallables usage;
    addWrittenUsage(graph, *node, *node, usage);
    setUsage(*find(node), usage);
  }
  // In text order, so that the blame does not depend on the order of `nodes`.
  std::vector<Node *> exposed;
  for (Node *node : nodes)
    if (find(node)->uses && graph.users(*node).someNotParsed)
      exposed.push_back(node);
  std::ranges::sort(exposed, callgraph::precedes, &Node::op);
  for (Node *node : exposed) {
    Account &account = *find(node);
    account.uses.reset();
    account.fate = {CallableFate::Kind::undecided, node};
    giveUp(*node, nullptr);
  }
}

UseLedger::Account *UseLedger::find(Node *node) {
  const auto found = accounts.find(node);
  return found == accounts.end() ? nullptr : &found->second;
}

void UseLedger::add(llvm::SmallDenseMap<Node *, std::int64_t, 2> &held, Node *used,
                    std::int64_t count) {
  Account *account = find(used);
  if (account == nullptr || !account->uses)
    return;
  held[used] += count;
  *account->uses += count;
}

void UseLedger::setUsage(Account &account, const NamedCallables &usage) {
  for (auto *held : {&account.own, &account.inner}) {
    for (const auto &[used, count] : *held)
      if (std::optional<std::int64_t> &uses = find(used)->uses)
        *uses -= count;
    held->clear();
  }
  for (Node *used : usage.own)
    if (!account.own.contains(used))
      add(account.own, used, 1);
  for (Node *used : usage.inner)
    add(account.inner, used, 1);
}

void UseLedger::release(Node &node) {
  for (Node *child : node.children)
    release(*child);
  if (Account *account = find(&node))
    setUsage(*account, {});
}

bool UseLedger::apply(const UseEvent &event) {
  Account *account = find(event.node);
  if (account == nullptr || isGone(*event.node))
    return false;
  if (event.kind == UseEvent::Kind::simplified) {
    setUsage(*account, event.usage);
    return false;
  }
  if (event.kind == UseEvent::Kind::visited) {
    if (account->uses != 0)
      return false;
    account->fate = {CallableFate::Kind::erased};
    return true;
  }

  Account *callee = find(event.callee);
  const bool moves = callee != nullptr && callee->uses == 1;
  for (Node *used : event.usage.inner)
    if (account->inner.contains(used))
      add(account->inner, used, -1);
  if (callee != nullptr)
    for (const auto &[used, count] : callee->inner)
      add(account->inner, used, count);
  if (moves) {
    release(*event.callee);
    callee->uses.reset();
    callee->fate = {CallableFate::Kind::moved, event.node};
  }
  return moves;
}

void UseLedger::giveUp(Node &node, const Reason *cause) {
  std::vector<Node *> pending{&node};
  while (!pending.empty()) {
    Account *account = find(pending.back());
    pending.pop_back();
    if (account == nullptr || std::exchange(account->givenUp, true))
      continue;
    for (const auto *held : {&account->own, &account->inner}) {
      for (const auto &[used, count] : *held) {
        Account &other = *find(used);
        if (count == 0)
          continue;
        if (!other.fate) {
          other.uses.reset();
          other.fate = {.kind = CallableFate::Kind::undecided, .other = &node, .cause = cause};
        }
        pending.push_back(used);
      }
    }
  }
}

bool UseLedger::isGone(Node &node) const {
  const CallableFate::Kind kind = fate(node).kind;
  return kind == CallableFate::Kind::moved || kind == CallableFate::Kind::erased;
}

CallableFate UseLedger::fate(Node &node) const {
  const auto found = accounts.find(&node);
  if (found == accounts.end())
    return {};
  const Account &account = found->second;
  return account.fate.value_or(CallableFate{account.uses == 0 ? CallableFate::Kind::leftOver
                                                              : CallableFate::Kind::stillUsed});
}

} // namespace irlens::passes::inlining
