#pragma once

#include "passes/common/Names.h"
#include "passes/common/Reason.h"

#include "mlir/IR/OperationSupport.h"

namespace irlens::passes::inlining {

/// Why a call was not inlined. Most are never shown, so the words are left to `explain`.
struct Refusal {
  enum class Code : std::uint8_t {
    // Kept, whatever becomes of the code around the call.
    external,
    nestedReference,
    terminator,
    outsideCallable,
    selfRecursive,
    callsBack,
    ancestor,
    callIllegal,
    opIllegal,
    neverReturns,
    noInlinerInterface,
    typeMismatch,
    /// By the user's compiler, as is `toolRemoved`. The reason is `cause`.
    toolDecided,
    // Kept, though a later round might have decided otherwise.
    indirect,
    inHistory,
    multiBlock,
    threshold,
    regionIllegal,
    iterationLimit,
    // Removed.
    simplified,
    callerMoved,
    callerDead,
    toolRemoved,
    // The reason is `cause`.
    undecided,
  };
  BOOST_DESCRIBE_NESTED_ENUM(Code, external, nestedReference, terminator, outsideCallable,
                             selfRecursive, callsBack, ancestor, callIllegal, opIllegal,
                             neverReturns, noInlinerInterface, typeMismatch, toolDecided, indirect,
                             inHistory, multiBlock, threshold, regionIllegal, iterationLimit,
                             simplified, callerMoved, callerDead, toolRemoved, undecided)

  Code code = Code::outsideCallable;
  /// Resident, once the refusal is recorded.
  mlir::Operation *blamed = nullptr;
  /// The op that is in the way. Simplification may have made it from `blamed`.
  std::optional<mlir::OperationName> obstacle;
  /// The sizes that the threshold compared.
  std::uint32_t calleeSize = 0;
  std::uint32_t callerSize = 0;
  const Reason *cause = nullptr;

  bool isFinal() const { return code < Code::indirect; }
};

/// `callee` is empty for an indirect call.
Reason explain(const Refusal &refusal, llvm::StringRef caller, llvm::StringRef callee);

} // namespace irlens::passes::inlining
