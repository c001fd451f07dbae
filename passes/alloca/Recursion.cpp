#include "passes/alloca/Recursion.h"

#include "passes/common/Foreign.h"
#include "passes/escape/Links.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/TargetParser/Triple.h"

namespace irlens::passes {
namespace {

using namespace access;
using Kind = Recursion::Kind;

/// In each direction. Keeps a program with many such allocas linear.
constexpr std::size_t mostFunctions = 256;

/// The C and C++ libraries call a program only through the pointers that it gives them.
bool isLibraryFunction(mlir::Operation *declaration) {
  static const llvm::TargetLibraryInfoImpl known{llvm::Triple()};
  llvm::LibFunc function{};
  return declaration &&
         known.getLibFunc(mlir::SymbolTable::getSymbolName(declaration).getValue(), function);
}

/// Where the calls of a function lead. Each op is the one in that function at which the way starts.
struct Descent {
  mlir::Operation *toItself = nullptr;
  /// To code that can call whatever has its address taken, and to code that can call by name too.
  mlir::Operation *toPointers = nullptr;
  mlir::Operation *toNames = nullptr;
};

Descent descend(Links &links, const Body &start) {
  Descent descent;
  llvm::SmallMapVector<const Body *, mlir::Operation *, 8> reached;
  reached.try_emplace(&start);
  const auto leave = [&](mlir::Operation *first, bool knowsNames) {
    descent.toPointers = descent.toPointers ? descent.toPointers : first;
    descent.toNames = descent.toNames || !knowsNames ? descent.toNames : first;
  };
  for (std::size_t done = 0; done < reached.size(); ++done) {
    const auto [body, way] = reached.begin()[done];
    for (const Event &event : body->events) {
      mlir::Operation *first = way ? way : event.op;
      if (event.kind != Event::Kind::call) {
        if (event.opaque && !isDefined(event.op))
          leave(first, true);
        continue;
      }
      const Callee callee = links.calleeOf(event.op);
      const Body *next = callee.body ? callee.body : callee.defaultBody;
      if (next == &start)
        return {first};
      const bool hasRoom = reached.size() <= mostFunctions;
      if (!callee.body || !hasRoom)
        leave(first, !isLibraryFunction(callee.declaration));
      if (next && hasRoom)
        reached.try_emplace(next, first);
    }
  }
  return descent;
}

bool canBeCalledFromOutside(mlir::Operation *function) {
  return !isPrivate(function) && mlir::SymbolTable::getSymbolName(function) != "main";
}

} // namespace

Recursion recursionAround(Program &program, mlir::Operation *op) {
  const Body *body = UnitBodies::of(program, *program.unitOf(op)).around(op);
  if (!body || !llvm::isa_and_present<mlir::SymbolOpInterface>(body->function))
    return {Kind::throughOtherFile};
  if (hasLlvmAttribute(body->function, "norecurse"))
    return {};
  Links &links = Links::of(program);
  const Descent descent = descend(links, *body);
  if (descent.toItself)
    return {Kind::here, descent.toItself};
  if (!descent.toPointers)
    return {};

  Recursion recursion;
  llvm::SmallSetVector<const Body *, 8> callers;
  callers.insert(body);
  for (std::size_t done = 0; done < callers.size(); ++done) {
    const Body &caller = *callers[done];
    if (done > mostFunctions || links.hiddenCallersOf(caller))
      return {Kind::here, descent.toPointers};
    if (descent.toNames && canBeCalledFromOutside(caller.function))
      recursion = {Kind::throughOtherFile, descent.toNames};
    for (const CallSite &site : links.callersOf(caller)) {
      if (site.body == body)
        return {Kind::here, site.body->events[site.event].op};
      callers.insert(site.body);
    }
  }
  return recursion;
}

} // namespace irlens::passes
