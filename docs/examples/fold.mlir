// RUN: mlir-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @add_zero
// CHECK: %[[SQUARE:.*]] = arith.muli
// CHECK: arith.addi %[[SQUARE]]
func.func @add_zero(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %square = arith.muli %x, %x : i32
  %sum = arith.addi %square, %zero : i32
  return %sum : i32
}
