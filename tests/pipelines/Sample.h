#pragma once

#include "tests/pipelines/Helpers.h"

namespace irlens::test {

inline const std::string perFunction = "builtin.module(func.func(cse,canonicalize))";

inline const Marked sample(R"(func.func @first(%a: i32) -> i32 {
  %one = arith.constant 1 : i32
  «%x = arith.addi %a, %one : i32»
  «%y = arith.addi %a, %one : i32»
  «%z = arith.muli %x, %y : i32»
  return %z : i32
}
«func.func @second(%a: i32) -> i32 {
  %r = call @first(%a) : (i32) -> i32
  %zero = arith.constant 0 : i32
  %s = arith.addi %r, %zero : i32
  return %s : i32
}»
)");

} // namespace irlens::test
