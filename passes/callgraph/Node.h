#pragma once

#include "passes/common/Program.h"

#include "mlir/IR/BuiltinAttributes.h"

namespace irlens::passes::callgraph {

struct Node;

enum class EdgeKind : std::uint8_t { call, child, reference };

/// One op's use of one callable or symbol.
struct Edge {
  EdgeKind kind = EdgeKind::call;
  /// The symbol is in a unit that has errors.
  bool notParsed = false;
  mlir::Operation *site = nullptr;
  /// Null where the target is not reached by name.
  mlir::SymbolRefAttr name;
  /// The symbol table in which `name` is looked up.
  mlir::Operation *scope = nullptr;
  /// Null unless the edge leads to a callable.
  Node *target = nullptr;

  /// Whether MLIR's call graph has this edge, so that it counts towards SCCs.
  bool ordersVisits() const;
};

/// A callable op. It lives and dies with its unit.
struct Node {
  /// Null for the node that stands for all of a unit that is outside its callables.
  mlir::Operation *op = nullptr;
  /// Null for a declaration.
  mlir::Region *body = nullptr;
  ParsedUnit *unit = nullptr;
  /// The callable around this one.
  Node *parent = nullptr;
  /// The symbol table around the callable.
  mlir::Operation *scope = nullptr;
  /// The node's place among its unit's nodes.
  std::uint32_t index = 0;
  /// The symbol's name, or else the op's.
  llvm::StringRef name;
  bool isSymbol = false;
  /// Nothing outside the program can use the callable, so it may go once nothing inside does.
  bool discardable = false;
  /// The callables directly inside this one, declarations included.
  std::vector<Node *> children;
  /// Every call op of which this is the nearest callable, in text order.
  std::vector<mlir::Operation *> calls;
  Caches caches;

  Node &outermost() { return parent ? parent->outermost() : *this; }

private:
  friend class CallGraph;
  std::vector<Edge> edges;
  /// While this holds, so do the targets of the edges.
  Cached<std::uint64_t> signature;
};

inline bool Edge::ordersVisits() const {
  return kind != EdgeKind::reference && target != nullptr && target->body != nullptr;
}

} // namespace irlens::passes::callgraph
