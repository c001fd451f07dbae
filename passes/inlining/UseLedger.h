#pragma once

#include "passes/callgraph/CallGraph.h"
#include "passes/common/Reason.h"

namespace irlens::passes::inlining {

using callgraph::Node;

/// The discardable callables that a callable names.
struct NamedCallables {
  /// Named in the callable's own attributes, which inlining does not copy. Each once.
  std::vector<Node *> own;
  /// Named in the body, once for each use.
  std::vector<Node *> inner;
};

/// Something that the inliner does that bears on which callables go.
struct UseEvent {
  enum class Kind : std::uint8_t {
    /// `node` was simplified, and now has `usage`.
    simplified,
    /// `node` is about to have its calls looked at, unless nothing uses it.
    visited,
    /// A call in `node` that had `usage` was replaced with the body of `callee`.
    inlined,
  };
  Kind kind = Kind::visited;
  Node *node = nullptr;
  Node *callee = nullptr;
  NamedCallables usage;
  /// What `UseLedger::apply` said, if the SCC was inlined under a ledger.
  bool dropped = false;
};

struct CallableFate {
  enum class Kind : std::uint8_t {
    visible,
    /// Something other than a function names the callable.
    pinned,
    stillUsed,
    /// The callable's last use went after the inliner had visited it.
    leftOver,
    moved,
    erased,
    undecided,
  };
  Kind kind = Kind::visible;
  /// Where the callable was moved, or the function that is undecided.
  Node *other = nullptr;
  mlir::Operation *blamed = nullptr;
  /// Why the fate is undecided; null if a unit with errors names the callable.
  const Reason *cause = nullptr;
};

/// Counts the uses of discardable callables just as MLIR's inliner does, which is not quite as
/// they stand in the IR: a dead function still holds on to what it names. These counts are the
/// inliner's only state that is not bottom-up, so they are replayed from each SCC's events.
class UseLedger {
public:
  /// A callable's count is right only while `nodes` has every callable that has affected it.
  UseLedger(Program &program, llvm::ArrayRef<Node *> nodes);

  /// Whether a callable was dropped: erased when visited, or moved when inlined.
  bool apply(const UseEvent &event);
  /// From here on, nothing is known of what `node` uses.
  void giveUp(Node &node, const Reason *cause);
  bool isGone(Node &node) const;
  /// As things stand.
  CallableFate fate(Node &node) const;

private:
  struct Account {
    /// Only for a callable that may be dropped.
    std::optional<std::int64_t> uses;
    std::optional<CallableFate> fate;
    llvm::SmallDenseMap<Node *, std::int64_t, 2> own;
    llvm::SmallDenseMap<Node *, std::int64_t, 2> inner;
    bool givenUp = false;
  };
  Account *find(Node *node);
  void add(llvm::SmallDenseMap<Node *, std::int64_t, 2> &held, Node *used, std::int64_t count);
  void setUsage(Account &account, const NamedCallables &usage);
  void release(Node &node);

  /// No entry is added after construction.
  llvm::DenseMap<Node *, Account> accounts;
};

} // namespace irlens::passes::inlining
