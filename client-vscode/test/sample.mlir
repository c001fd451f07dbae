// RUN: mlir-opt %s --symbol-dce --cse --sccp | FileCheck %s
func.func private @print(i32)
func.func private @leaf(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  func.call @print(%square) : (i32) -> ()
  return %square : i32
}
func.func private @mid(%x: i32) -> i32 {
  %r = func.call @leaf(%x) : (i32) -> i32
  return %r : i32
}
func.func @main(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  %again = arith.addi %a, %b : i32
  %r = func.call @mid(%sum) : (i32) -> i32
  %all = arith.subi %r, %again : i32
  return %all : i32
}
func.func @ping() {
  func.call @pong() : () -> ()
  return
}
func.func @pong() {
  func.call @ping() : () -> ()
  return
}
func.func @memory(%v: i32, %flag: i1) -> i32 {
  %cell = memref.alloca() : memref<i32>
  memref.store %v, %cell[] : memref<i32>
  scf.if %flag {
    %early = memref.load %cell[] : memref<i32>
    func.call @print(%early) : (i32) -> ()
  }
  %late = memref.load %cell[] : memref<i32>
  return %late : i32
}
