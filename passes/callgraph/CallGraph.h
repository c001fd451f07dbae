#pragma once

#include "passes/callgraph/Node.h"

#include "mlir/IR/AttrTypeSubElements.h"

#include <deque>
#include <unordered_map>

namespace irlens::passes::callgraph {

/// An SCC over call and child edges.
using Component = std::vector<Node *>;

struct Use {
  Node *user = nullptr;
  const Edge *edge = nullptr;
};

struct Users {
  /// By unit, in text order.
  std::vector<Use> uses;
  /// The modules whose own attributes have the name.
  std::vector<mlir::Operation *> modules;
  /// A unit that has errors has the name, so there may be more uses.
  bool someNotParsed = false;
};

/// MLIR's call graph, plus declarations and address-taken edges. It is explored on demand: a
/// question parses only the units on which its answer depends. Answers last until the next edit.
class CallGraph {
public:
  static CallGraph &of(Program &program);
  CallGraph();

  /// The unit's callables in text order, after one node for what is outside them.
  std::deque<Node> &nodesOf(ParsedUnit &unit);
  /// Null unless the resident `op` is a callable.
  Node *nodeOf(mlir::Operation *op);
  /// The nearest callable that is or holds the resident `op`.
  Node *nodeAround(mlir::Operation *op);

  /// Child edges first, then the others in text order.
  llvm::ArrayRef<Edge> edges(Node &node);
  /// Changes whenever the node's unit, or that of a symbol that it names, is parsed again.
  std::uint64_t signature(Node &node);
  /// Parses the units that name the node.
  const Users &users(Node &node);
  /// In text order. Parses the node's callees, direct or not.
  const Component &component(Node &node);
  /// Parses the callees of `node` only.
  bool shareComponent(Node &node, Node &other);
  bool isRecursive(const Component &component);
  /// Whether calls and references lead to the node from a public symbol, or from outside any
  /// callable.
  bool isReachable(Node &node);

  /// `seeds` and the callables with a body that use them, directly or not. Parses them all.
  std::vector<Node *> withAncestors(llvm::ArrayRef<Node *> seeds);
  /// Sorts callables that have a body as a bottom-up pass over the whole program meets them. The
  /// members of an SCC end up together, with the one through which the search entered it last.
  void sortByVisit(llvm::MutableArrayRef<Node *> nodes);

  /// The symbols that an op names in its own attributes, each once. The op need not be resident.
  llvm::SmallVector<mlir::SymbolRefAttr, 1> symbolsNamedBy(mlir::Operation *op);

private:
  struct UnitNodes;
  UnitNodes &scanned(ParsedUnit &unit);
  void scan(ParsedUnit &unit, UnitNodes &found);
  void scan(mlir::Operation *op, UnitNodes &found, Node &outer, mlir::Operation *scope,
            bool insideCall);
  std::uint64_t resolve(Node &node);
  bool isRoot(Node &node);

  /// All that one revision has worked out.
  struct Answers {
    llvm::DenseMap<ParsedUnit *, llvm::DenseMap<Node *, llvm::SmallVector<Use, 1>>> usesByUnit;
    std::unordered_map<Node *, Users> users;
    std::deque<Component> components;
    llvm::DenseMap<Node *, const Component *> componentOf;
    llvm::DenseMap<Node *, bool> reachable;
    llvm::DenseMap<Node *, std::size_t> visitRank;
    unsigned rankings = 0;
  };
  Program *program = nullptr;
  Answers *answers = nullptr;
  /// A walk that stops at any symbol, and skips the attributes that it has already been through.
  mlir::AttrTypeWalker symbolFinder;
};

/// Whether the resident op `left` starts before `right`.
bool precedes(mlir::Operation *left, mlir::Operation *right);

} // namespace irlens::passes::callgraph
