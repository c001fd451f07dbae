#pragma once

#include "passes/escape/Body.h"

#include <array>
#include <map>
#include <variant>

namespace irlens::passes::access {

/// Whether only this module can call the function by name.
bool isPrivate(mlir::Operation *function);
/// Whether its linkage lets a body from another file run in the place of this one.
bool hasReplaceableLinkage(mlir::Operation *function);

/// Why a search cannot see what happens to an object.
struct Obstacle {
  enum class Cause : std::uint8_t {
    externalCall,
    /// A call to a function with a body, when the analysis is not interprocedural.
    unfollowedCall,
    indirectCall,
    unknownEffects,
    unknownCaller,
    calleeNotParsed,
    callerNotParsed,
  };
  Cause cause = Cause::externalCall;
  mlir::Operation *op = nullptr;
};

struct Callee {
  /// Null if the call cannot be followed, for `cause`.
  const Body *body = nullptr;
  Obstacle::Cause cause = Obstacle::Cause::externalCall;
  /// The declaration of an external function.
  mlir::Operation *declaration = nullptr;
  /// The body that runs unless the linker finds another.
  const Body *defaultBody = nullptr;
  /// What an external function is declared to be able to touch.
  bool touchesArguments = true;
  bool touchesOtherMemory = true;
  bool mayUnwind = true;
};

struct CallSite {
  const Body *body;
  Index event;
};

/// How the bodies of a program refer to each other. Everything is looked up when first asked for,
/// and forgotten at the next edit, so no answer can depend on what was asked before.
class Links {
public:
  static Links &of(Program &program);

  Callee calleeOf(mlir::Operation *call);
  /// In text order.
  llvm::ArrayRef<CallSite> callersOf(const Body &body);
  /// Why there may be callers beside those.
  std::optional<Obstacle::Cause> unknownCallersOf(const Body &body);
  /// The same, within this program: its address is taken, or a function with errors names it.
  std::optional<Obstacle::Cause> hiddenCallersOf(const Body &body);
  /// Whether it calls a function that is declared to return more than once.
  bool callsReturningTwice(const Body &body);

  /// The globals that a body takes the address of. The definition is null for a symbol that could
  /// be another name for any global.
  struct Globals {
    llvm::DenseMap<Index, mlir::Operation *> definitions;
    llvm::DenseMap<mlir::Operation *, llvm::SmallVector<Index, 1>> bases;
  };
  const Globals &globalsOf(const Body &body);

  /// Whether the address that a call is given at `position` may escape, `atLeast` in that way. One
  /// that is returned counts as kept.
  bool captures(mlir::Operation *call, Index position, Escape atLeast = Escape::borrowed);
  /// An op through which an allocation escapes in that way, calls included, or null.
  mlir::Operation *escapeOf(const Body &body, Index root, Escape atLeast);
  /// When the address of a root first escapes. Unless `followCalls`, every call makes it escape.
  Moment exposureOf(const Body &body, Index root, bool followCalls);

private:
  using Root = std::pair<const Body *, Index>;
  Callee resolve(mlir::Operation *call);
  bool isCaptured(Root parameter, Escape atLeast);
  /// The parameter that takes an argument, or else how that escapes.
  std::variant<Root, Escape> receiverOf(mlir::Operation *call, Index position);

  Program *program = nullptr;
  llvm::DenseMap<mlir::Operation *, Callee> callees;
  llvm::DenseMap<const Body *, std::vector<CallSite>> callers;
  llvm::DenseMap<const Body *, std::optional<Obstacle::Cause>> hiddenCallers;
  std::map<const Body *, Globals> globals;
  llvm::DenseMap<const Body *, bool> returningTwice;
  /// For each `Escape`.
  std::array<llvm::DenseMap<Root, bool>, 4> captured;
  /// Without and with following calls.
  std::array<llvm::DenseMap<Root, Moment>, 2> exposures;
};

} // namespace irlens::passes::access
