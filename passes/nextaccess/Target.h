#pragma once

#include "passes/escape/Links.h"

namespace irlens::passes::access {

enum class Match : std::uint8_t { no, maybe, surely };

/// One object, as one running function can name it.
struct Target {
  /// Bases that surely name it.
  llvm::SmallVector<Index, 2> sure;
  /// Roots that it may be. Ascending, as `sure` is.
  llvm::SmallVector<Index, 2> roots;
  /// The global that it may be, if there is just one.
  mlir::Operation *global = nullptr;
  /// An allocation that made it, but has since made another.
  Index outdated = none;
  bool isSurelyGlobal = false;
  bool mayBeAnyGlobal = false;
  /// The object may be heap memory that a callee allocated, and that no root here stands for.
  bool mayBeCalleesHeap = false;
  /// Untraced addresses and opaque ops can reach the object.
  bool exposed = false;
  /// The object came from an untraced address, so it may be any object that has escaped.
  bool untraced = false;
  /// The search came in through a call, so it knows which arguments may name the object.
  bool inCallee = false;
  /// A loop has begun another iteration, so values in loops may have changed.
  bool lapped = false;

  bool operator==(const Target &) const = default;
};

/// The addresses that an event has, and that may be in the object.
struct Hit {
  const Touch *touch;
  bool certain;
};

/// Which of the addresses that are marked `llvm.noalias` count as objects of their own.
enum class Trust : std::uint8_t {
  nothing,
  /// The addresses that calls give back.
  results,
  /// Arguments too. That holds only for bytes that are written: `f(x, x)` may read through both.
  everything,
};

/// Names objects, and carries their names across calls and returns.
class Namer {
public:
  Namer(Links &links, bool followCalls, Trust trust)
      : links(links), followCalls(followCalls), trust(trust) {}

  /// The object that `base` names at `moment`.
  Target objectOf(const Body &body, Index base, Moment moment) const;
  /// `arguments` are those of a call to `callee` that may name the object.
  Target inCallee(const Body &caller, const Target &target, const Body &callee,
                  llvm::ArrayRef<Hit> arguments) const;
  /// After a return to `site`, with `results` naming the object.
  Target inCaller(const Body &callee, const Target &target, const CallSite &site,
                  llvm::ArrayRef<Hit> results) const;

  Match match(const Body &body, const Target &target, Index base) const;
  /// The `Concern`s of the events that may matter to the object.
  std::uint8_t concernsOf(const Body &body, const Target &target) const;
  /// Whether a caller could still get at the object.
  bool outlives(const Body &body, const Target &target, llvm::ArrayRef<Hit> results) const;

private:
  /// A trusted root counts as heap memory that nothing else reaches until its address escapes.
  Base::Kind kindOf(const Body &body, Index root) const;
  bool hasRootOfKind(const Body &body, const Target &target, Base::Kind kind) const;
  bool matchesAllGlobals(const Body &body, const Target &target) const;
  bool matchesAllArguments(const Body &body, const Target &target) const;
  void addRootsOf(const Body &body, Index base, Moment moment, Target &target) const;
  void finish(const Body &body, Target &target) const;

  Links &links;
  bool followCalls;
  Trust trust;
};

} // namespace irlens::passes::access
