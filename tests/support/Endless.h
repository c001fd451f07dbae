#pragma once

#include <string_view>

namespace irlens::test {

/// Inlining hangs in `@endless`, as MLIR 22's canonicalizer never finishes with a value that feeds
/// itself. It has no trouble with `@other`.
constexpr std::string_view endlessInlining = R"(func.func private @leaf() { return }
func.func @endless() {
  call @leaf() : () -> ()
  "some.graph"() ({
    %ones = arith.constant 255 : i8
    %latch = arith.andi %latch, %ones : i8
    vector.print %latch : i8
  }) : () -> ()
  return
}
func.func @other() {
  call @leaf() : () -> ()
  return
}
)";

} // namespace irlens::test
