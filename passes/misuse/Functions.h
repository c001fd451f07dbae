/// What a run needs to know of a function before it enters it. It depends on no other unit.
#pragma once

#include "passes/escape/Body.h"

#include "mlir/Analysis/CFGLoopInfo.h"

#include <array>
#include <map>

namespace irlens::passes::misuse {

/// The blocks of one region, in an order in which only loops go back.
struct BlockOrder {
  explicit BlockOrder(mlir::Region &region);

  /// Reverse post-order.
  llvm::DenseMap<mlir::Block *, unsigned> ranks;
  /// Null if no branch goes back.
  std::unique_ptr<mlir::CFGLoopInfo> loops;
};

enum HeapUse : std::uint8_t { allocatesOrFrees, freesArgument, returnsAllocation };

struct FunctionFacts {
  static FunctionFacts &of(Program &program, const access::Body &body);

  const BlockOrder &orderOf(mlir::Region &region);
  /// The addresses that a loop defines and the code after it uses.
  llvm::ArrayRef<mlir::Value> addressesOutOf(const mlir::CFGLoop *loop);
  /// Whether `address` is an LLVM variable that is only loaded and stored whole, with a store on
  /// every path to a load.
  bool isWrittenFirst(mlir::Value address);

  std::size_t ops = 0;
  /// It frees memory by an op of its own, or by a call to the library. Reallocation is not counted.
  bool frees = false;
  /// It launches a kernel by name.
  bool launches = false;
  /// For each `HeapUse`: whether it does so itself, and the calls through which it might.
  std::array<bool, 3> usesHeap{};
  std::array<llvm::SmallVector<mlir::Operation *, 2>, 3> calls;

private:
  std::map<mlir::Region *, BlockOrder> orders;
  std::map<const mlir::CFGLoop *, llvm::SmallVector<mlir::Value>> leaving;
  llvm::DenseMap<mlir::Value, bool> writtenFirst;
};

/// Whether a function, or one that is a few calls away, uses the heap in this way.
bool usesHeap(Program &program, const access::Body &body, HeapUse use);

/// A memref or an LLVM pointer. Other addresses are not followed.
bool isFollowed(mlir::Type type);
/// An LLVM struct or array.
bool isAggregate(mlir::Type type);
inline bool mayHoldAddress(mlir::Type type) { return isFollowed(type) || isAggregate(type); }

} // namespace irlens::passes::misuse
