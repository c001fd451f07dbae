#include "passes/inlining/Refusal.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/Operation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include "llvm/Support/FormatVariadic.h"

namespace irlens::passes::inlining {

using Code = Refusal::Code;

/// Empty if the cause is none of those that the LLVM dialect is known to object to.
static std::string llvmObjection(mlir::FunctionOpInterface function) {
  const auto type = llvm::dyn_cast<mlir::LLVM::LLVMFunctionType>(function.getFunctionType());
  if (!type)
    return {};
  if (type.isVarArg())
    return "is variadic";
  if (function->hasAttr("personality"))
    return "has a 'personality', to handle exceptions";
  for (unsigned index = 0; index < type.getNumParams(); ++index)
    if (function.getArgAttr(index, "llvm.inalloca"))
      return "has an 'llvm.inalloca' argument";
  if (const auto passed = function->getAttrOfType<mlir::ArrayAttr>("passthrough"))
    for (const char *name : {"noduplicate", "presplitcoroutine", "returns_twice", "strictfp"})
      if (llvm::is_contained(passed, mlir::StringAttr::get(passed.getContext(), name)))
        return llvm::formatv("has the '{0}' attribute", name);
  return {};
}

/// A dialect says only no, so this looks for the attribute that usually is why.
static std::string whyCallIsIllegal(const Refusal &refusal, const std::string &callee) {
  mlir::Operation *blamed = refusal.blamed;
  const std::string subject = llvm::isa<mlir::CallOpInterface>(blamed) ? "The call" : callee;
  for (const llvm::StringRef name : {"no_inline", "noinline"})
    if (blamed->hasAttr(name))
      return llvm::formatv("{0} has the '{1}' attribute. Remove it to allow inlining.", subject,
                           name);
  if (const auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(blamed))
    if (const std::string objection = llvmObjection(function); !objection.empty())
      return callee + " " + objection + ", and MLIR does not inline such functions.";
  return llvm::formatv("The '{0}' dialect does not let this '{1}' inline {2}. Look at the callee's "
                       "kind and attributes.",
                       refusal.obstacle->getDialectNamespace(), refusal.obstacle->getStringRef(),
                       callee);
}

static std::string whyNoInterface(mlir::OperationName op) {
  if (op.getDialect() == nullptr)
    return llvm::formatv("'{0}' is in the way: its dialect '{1}' is not registered, so it has no "
                         "inliner interface. Load the dialect with --load-dialect-plugin.",
                         op.getStringRef(), op.getDialectNamespace());
  return llvm::formatv("'{0}' is in the way: the '{1}' dialect has no inliner interface. Give it a "
                       "DialectInlinerInterface, or lower the op first.",
                       op.getStringRef(), op.getDialectNamespace());
}

Reason explain(const Refusal &refusal, llvm::StringRef callerName, llvm::StringRef calleeName) {
  const std::string caller = mention(callerName);
  const std::string callee = mention(calleeName);
  const llvm::StringRef obstacle = refusal.obstacle ? refusal.obstacle->getStringRef() : "";
  const auto say = [&](std::string message) {
    // To users, an op that never returns is one more that may not be inlined.
    return Reason{refusal.code == Code::neverReturns ? Code::opIllegal : refusal.code,
                  std::move(message), refusal.blamed};
  };
  using llvm::formatv;
  switch (refusal.code) {
  case Code::external:
    return say(callee + " has no body in this module.");
  case Code::nestedReference:
    return say(callee + " is in another symbol table, and MLIR inlines only "
                        "calls that name their callee with a single symbol.");
  case Code::terminator:
    return say(formatv("'{0}' ends its block, and MLIR never inlines a terminator.", obstacle));
  case Code::outsideCallable:
    return say("The inliner looks only at calls in the body of a function, and not inside another "
               "call. Move this one there.");
  case Code::selfRecursive:
    return say(callee + " calls itself, and such a function is never inlined.");
  case Code::callsBack:
    return say(formatv("{0} calls {1} back, and neither of two functions that call each other is "
                       "inlined into the other.",
                       callee, caller));
  case Code::ancestor:
    return say("The call is inside " + callee + ", which cannot be put into itself.");
  case Code::callIllegal:
    return say(whyCallIsIllegal(refusal, callee));
  case Code::opIllegal:
    return say(formatv("{0} holds '{1}', which the '{2}' dialect does not allow to be moved here.",
                       callee, obstacle, refusal.obstacle->getDialectNamespace()));
  case Code::neverReturns:
    return say(formatv("{0} never returns: it ends in '{1}', which gives no value for the call's "
                       "results. MLIR's inliner crashes on this; mark the callee no_inline.",
                       callee, obstacle));
  case Code::noInlinerInterface:
    return say(whyNoInterface(*refusal.obstacle));
  case Code::typeMismatch:
    return say("The call's operands or results do not match the signature of " + callee +
               ", and its dialect has no cast between them.");
  case Code::indirect:
    return say("The callee is a value that does not fold to one known function.");
  case Code::inHistory:
    return say(formatv("Inlining {0} brought this call here, so inlining it again "
                       "would go round the cycle for ever.",
                       callee));
  case Code::multiBlock:
    return say(formatv("{0} has several blocks, and the region of '{1}' may hold only one. Use "
                       "structured control flow in the callee, or lower '{1}' first.",
                       callee, obstacle));
  case Code::threshold:
    if (refusal.callerSize == 0)
      return say("A threshold of 0 lets nothing be inlined.");
    return say(formatv("{0} has {1} ops, which is {2}% of the {3} in {4}: too much for the "
                       "threshold. Raise the threshold to inline it.",
                       callee, refusal.calleeSize,
                       std::uint64_t{refusal.calleeSize} * 100 / refusal.callerSize,
                       refusal.callerSize, caller));
  case Code::regionIllegal:
    return say(formatv("The '{0}' dialect does not allow the body of {1} in the region of '{2}'.",
                       refusal.obstacle->getDialectNamespace(), callee, obstacle));
  case Code::iterationLimit:
    return say("One more simplification would make this call direct, but the "
               "iterations ran out. Raise max-iterations (--inline-max-iterations, or the setting "
               "inliner.maxIterations).");
  case Code::simplified:
    return say("Simplifying " + caller + " deletes this call.");
  case Code::callerMoved:
    return say("The body of " + caller +
               " is moved into its only caller before "
               "this call is looked at.");
  case Code::callerDead:
    return say("Nothing uses " + caller + ", so it is erased with its calls.");
  case Code::toolDecided:
  case Code::toolRemoved:
  case Code::undecided:
    break;
  }
  return *refusal.cause;
}

} // namespace irlens::passes::inlining
