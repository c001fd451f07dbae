// Each chunk provokes one of the messages of passes/compat/Messages.cpp.
func.func @f() {
  acme.op
  return
}
// -----
func.func @f() {
  arith.frobnicate
  return
}
// -----
func.func @f() {
  "arith.frobnicate"() : () -> ()
  return
}
// -----
func.func @f() {
  %r = llvm.mlir.undef : !transform.acme
  return
}
// -----
func.func @f() {
  %r = llvm.mlir.undef : !llvm.frob
  return
}
// -----
func.func @f() {
  %r = llvm.mlir.undef : !llvm.struct<"s", (i8)>
  %s = llvm.mlir.undef : !llvm.struct<"s", (i1)>
  return
}
// -----
func.func @f() {
  %r = llvm.mlir.undef : !llvm.struct<"s", (i8)>
  %s = llvm.mlir.undef : !llvm.struct<"s", opaque>
  return
}
// -----
func.func @f() {
  %r = llvm.mlir.undef : !llvm.ptr<i8>
  return
}
// -----
func.func @f() {
  "a.b"() {k = #sparse_tensor.encoding<{dimLevelType = ["dense"]}>} : () -> ()
  return
}
// -----
func.func @f() {
  "a.b"() {k = #sparse_tensor.encoding<{lvlTypes = ["dense"]}>} : () -> ()
  return
}
// -----
func.func @f(%m: memref<8xf32>) {
  %r = bufferization.to_tensor %m : memref<8xf32>
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  %r = vector.extract %v[0] : vector<4xf32>
  return
}
// -----
func.func @f(%i: i32, %p: !llvm.ptr) {
  llvm.store %i, %p : !llvm.ptr
  return
}
// -----
func.func @f(%p: !llvm.ptr) {
  %r = llvm.load %p : !llvm.ptr
  return
}
// -----
func.func @f(%t: tensor<8xf32>) {
  %r = tensor.expand_shape %t [[0, 1]] : tensor<8xf32> into tensor<2x4xf32>
  return
}
// -----
func.func @f() {
  %r = arith.constant dense<1> : tensor<1x!llvm.ptr>
  return
}
// -----
func.func @f(%m: memref<8xf32>) {
  %r = memref.load %m[] : i32
  return
}
// -----
func.func @f(%x: f32) {
  linalg.fill ins(%x : f32)
  return
}
// -----
func.func @f(%k: tensor<8xi16>) {
  %r = linalg.exp ins(%k : tensor<8xi16>) outs(%k : tensor<8xi16>) -> tensor<8xi16>
  return
}
// -----
func.func @f() {
  %r = memref.alloc() : memref<4x!acme.t>
  return
}
// -----
func.func @f() {
  %r = ub.poison <#acme.p> : i32
  return
}
// -----
func.func @f() {
  %r = ub.poison : !ptr.ptr<#acme.space>
  return
}
// -----
func.func @f() {
  %r = ub.poison : memref<f32, #acme.bank>
  return
}
// -----
func.func @f() {
  %r = ub.poison : vector<4x!acme.t>
  return
}
// -----
func.func @f() {
  "a.b"() {k = #dlti.target_system_spec<"CPU" = #acme.d>} : () -> ()
  return
}
// -----
func.func @f() {
  %r = ub.poison : memref<4xf32, 1, 2>
  return
}
// -----
func.func @f() {
  %r = ub.poison : memref<4xf32, 1, strided<[1]>>
  return
}
// -----
func.func @f() {
  memref.global @g : memref<4xf32> = #acme.weights<1>
  return
}
// -----
func.func @f() {
  "a.b"() : () -> () loc(#acme.place<1>)
  return
}
// -----
func.func @f() {
  %r = "ub.poison"() <{value = #acme.p}> : () -> i32
  return
}
// -----
func.func @f() {
  scf.yield
  return
}
// -----
func.func @f(%i: i32) {
  %r = "arith.addi"(%i) : (i32) -> i32
  return
}
// -----
func.func @f(%x: f32, %m: memref<8xf32>) {
  linalg.copy ins(%m : memref<8xf32>) outs(%x : f32)
  return
}
// -----
func.func @f() {
  %r = "gpu.thread_id"() {dimension = "y"} : () -> index
  return
}
// -----
func.func @f() {
  %r = "tosa.const"() {value = dense<1> : tensor<i8>} : () -> tensor<i8>
  return
}
// -----
func.func @f() {
  scf.forall (%j) in (4) {} {mapping = [#acme.core]}
  return
}
// -----
func.func @f() {
  %r = arith.constant #acme.weights<1> : tensor<4xf32>
  return
}
// -----
func.func @f() {
  gpu.module @m [#acme.target] {}
  return
}
// -----
func.func @f() {
  %r = "tosa.const"() {values = #acme.w, value = #acme.w} : () -> tensor<i8>
  return
}
// -----
func.func @f() {
  builtin.module attributes {dlti.dl_spec = #dlti.dl_spec<!acme.t = 8>} {}
  return
}
// -----
func.func @f(%a: !acme.t) {
  %r = "acc.copyin"(%a) {operandSegmentSizes = array<i32: 1, 0, 0, 0>, varType = i8} : (!acme.t) -> !acme.t
  return
}
// -----
func.func @f(%i: i32, %a: !acme.t) {
  "acc.atomic.write"(%a, %i) : (!acme.t, i32) -> ()
  return
}
// -----
func.func @f(%a: !acme.t) {
  "transform.print"(%a) : (!acme.t) -> ()
  return
}
// -----
func.func @f(%a: !acme.t) {
  %r = "transform.num_associations"(%a) : (!acme.t) -> !transform.param<i64>
  return
}
// -----
func.func @f(%a: !acme.t, %h: !transform.any_op) {
  %r = "transform.structured.split"(%h, %a) {dimension = 0, static_chunk_sizes = 1} : (!transform.any_op, !acme.t) -> !transform.any_op
  return
}
// -----
func.func @f(%h: !transform.any_op) {
  transform.apply_patterns to %h { "acme.fold"() : () -> () } : !transform.any_op
  return
}
// -----
func.func @f() {
  "a.b"() {k = #gpu.object<#acme.target, "">} : () -> ()
  return
}
// -----
func.func @f(%h: !transform.any_op) {
  transform.apply_conversion_patterns to %h {} with type_converter { "acme.c"() : () -> () } : !transform.any_op
  return
}
// -----
func.func @f() {
  "gpu.module"() ({^bb0:}) {sym_name = "m", offloadingHandler = #acme.h} : () -> ()
  return
}
// -----
func.func @f(%i: i32) {
  %r = "omp.threadprivate"(%i) : (i32) -> i32
  return
}
// -----
func.func @f() {
  %s = "arith.constant"() {value = unit} : () -> i8
  return
}
// -----
func.func @f() {
  %r = ub.poison {value = 1} : i8
  return
}
// -----
func.func @f(%a: !acme.t) {
  transform.include @g failures(propagate) (%a) : (!acme.t) -> ()
  return
}
// -----
func.func @f(%h: !transform.any_op) {
  %r = "transform.match.structured.input"(%h) {is_all, raw_position_list = array<i64>} : (!transform.any_op) -> !acme.t
  return
}
// -----
func.func @f(%a: !acme.t) {
  %r = "bufferization.to_tensor"(%a) : (!acme.t) -> tensor<f32>
  return
}
// -----
func.func @f(%m: memref<f32>, %a: !acme.t) {
  %r = "acc.copyin"(%m, %a) {operandSegmentSizes = array<i32: 1, 1, 0, 0>, varType = f32}
      : (memref<f32>, !acme.t) -> memref<f32>
  return
}
// -----
func.func @clamp(%t: tensor<8xf32>) {
  %r = "tosa.clamp"(%t) : (tensor<8xf32>) -> tensor<8xf32>
  return
}
// -----
func.func @negf(%x: f32) {
  %r = "arith.negf"(%x, %x) : (f32, f32) -> f32
  return
}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi32>>} {}
// -----
func.func @f() {
  cf.br ^nowhere
}
// -----
"acme.op"() {a = #acme.t<(]>} : () -> ()
