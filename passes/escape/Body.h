#pragma once

#include "passes/common/Effects.h"
#include "passes/common/Program.h"
#include "passes/escape/Bases.h"
#include "passes/escape/Shortcuts.h"

#include <deque>

namespace irlens::passes::access {

/// One address that an event deals with.
struct Touch {
  /// Null in a definition.
  mlir::OpOperand *operand = nullptr;
  Index base = none;
  /// Which argument of a call, or which result of a return.
  Index position = none;
  AddressUse use;
};

/// A step of a function that matters to some object.
struct Event {
  enum class Kind : std::uint8_t {
    effects,
    call,
    /// A return that gives addresses back. `exit` follows.
    returning,
    /// A base in a loop gets a new value.
    definition,
    /// A loop starts an iteration.
    lap,
    exit,
    halt,
  };

  mlir::Operation *op = nullptr;
  Index node = 0;
  Index firstTouch = 0;
  Index endTouch = 0;
  Kind kind = Kind::effects;
  /// As in `OpEffects`.
  bool opaque = false;
  bool fence = false;
  /// The op may touch its operands here, or only at its later event.
  bool tentative = false;
  /// Which `Concern`s it has.
  std::uint8_t concerns = 0;
};

/// Bits that say which objects an event may matter to, beside those that its bases have as roots.
struct Concern {
  static constexpr std::uint8_t any = 1;
  static constexpr std::uint8_t exposed = 2;
  static constexpr std::uint8_t globals = 4;
  static constexpr std::uint8_t arguments = 8;
  static constexpr std::uint8_t lentLocals = 16;
  static constexpr std::uint8_t laps = 32;
};

/// Orders events so that none can run before one with a lower moment.
using Moment = std::uint64_t;
constexpr Moment never = UINT64_MAX;

/// What a function does with one root, through any base.
struct RootUses {
  /// Ascending.
  llvm::SmallVector<Index, 4> events;
  /// The calls that are given it: their events, and the argument's position.
  llvm::SmallVector<std::pair<Index, Index>, 0> calls;
  /// When it first escapes, other than through a call or a return.
  Moment escapes = never;
  /// The worst of those escapes, and the first op that is as bad.
  Escape worstEscape = Escape::none;
  mlir::Operation *escapesAt = nullptr;
  /// For an alloca in a loop: the op that passes its address on to a later iteration, if any does.
  mlir::Operation *carriedBy = nullptr;
  bool isReturned = false;
  bool isRead = false;
  /// Some choice has this root.
  bool isChosen = false;

  bool isLent() const { return escapes != never || !calls.empty(); }
};

/// An op that reads or writes an operand.
struct Accessor {
  mlir::Operation *op;
  /// `none` if the op can never run.
  Index event;
  /// The op ends in this node, just before this event.
  Index endNode;
  Index endEvent;
};

/// All that the searches need of one function, or of the loose ops of a module. It depends on no
/// other unit.
class Body {
public:
  Body(mlir::Operation *function, FlowGraph flow, const FlowGraph::Contents &contents);
  Body(const Body &) = delete;
  Body &operator=(const Body &) = delete;

  llvm::ArrayRef<Touch> touchesOf(const Event &event) const {
    return llvm::ArrayRef(touches).slice(event.firstTouch, event.endTouch - event.firstTouch);
  }
  Moment momentOf(Index node, Index event) const;
  Moment momentOf(Index event) const { return momentOf(events[event].node, event); }
  /// The events that have any of these concerns, ascending.
  llvm::ArrayRef<Index> eventsWith(std::uint8_t concerns) const;
  /// Whether `value` may be defined more than once in one call.
  bool isInLoop(mlir::Value value) const { return loopBlocks.contains(value.getParentBlock()); }
  const Accessor *accessorOf(mlir::Operation *op) const;
  /// The base of an argument; `none` if it is no address, or one of a variable number.
  Index parameter(Index position) const {
    return position < parameters.size() ? parameters[position] : none;
  }
  /// The function gets a copy of the memory that is passed at `position`.
  bool copiesArgument(Index position) const {
    return parameter(position) != none && bases[parameter(position)].kind == Base::Kind::stack;
  }

  /// Null for loose ops.
  mlir::Operation *function;
  FlowGraph graph;
  mutable Shortcuts shortcuts{graph};
  std::vector<Base> bases;
  /// Parallel to `bases`; empty for a choice.
  std::vector<RootUses> uses;
  /// The bases of the addresses that each call gives back, by event and position.
  llvm::DenseMap<std::pair<Index, Index>, Index> callResults;
  std::vector<Event> events;
  /// For each node, and one past the last.
  std::vector<Index> firstEvents;
  std::vector<Touch> touches;
  /// In the order in which the ops end.
  std::vector<Accessor> accessors;

private:
  class Builder;
  llvm::SmallVector<Index> parameters;
  llvm::DenseSet<mlir::Block *> loopBlocks;
  mutable llvm::SmallVector<std::pair<std::uint8_t, std::vector<Index>>, 2> eventsByConcern;
  mutable llvm::DenseMap<mlir::Operation *, const Accessor *> accessorsByOp;
};

/// The bodies of one unit.
struct UnitBodies {
  /// Builds them on first use.
  static const UnitBodies &of(Program &program, ParsedUnit &unit);
  /// The same, unguarded and on any thread.
  static void build(ParsedUnit &unit);
  /// The body that `op` is part of, or null.
  const Body *around(mlir::Operation *op) const;

  std::deque<Body> all;
  /// By function, or by the module around loose ops.
  llvm::SmallDenseMap<mlir::Operation *, const Body *, 2> byScope;
  /// If set, there are no bodies.
  std::optional<StepFailure> stepFailure;
};

} // namespace irlens::passes::access
