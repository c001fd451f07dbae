/// A project's `.td` files, for the tests to vary.
#pragma once

#include <string>

namespace irlens::test {

inline const std::string toyBase = R"(#ifndef TOY_BASE
#define TOY_BASE
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/CallInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Playground : Dialect { let name = "toy"; }
class Toy_Op<string mnemonic, list<Trait> traits = []> : Op<Playground, mnemonic, traits>;
#endif
)";

inline const std::string toyOps = R"(include "toy/Base.td"
def AddOp : Toy_Op<"add", [Pure, Commutative]> {
  let summary = "Adds two <numbers>";
  let description = [{
    The *sum*, as in:

        %c = toy.add %a, %b
  }];
  let arguments = (ins I32:$lhs, I32:$rhs, OptionalAttr<StrAttr>:$mode);
  let results = (outs I32:$sum);
}
def LoadOp : Toy_Op<"load"> {
  let arguments = (ins Arg<AnyMemRef, "where from", [MemRead]>:$from, Variadic<Index>:$at);
  let results = (outs AnyType);
}
def CallOp : Toy_Op<"call", [DeclareOpInterfaceMethods<CallOpInterface>,
                             DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]>;
def LogOp : Toy_Op<"log", [MemoryEffects<[MemWrite]>]>;
)";

} // namespace irlens::test
