func.func @fill(%out: memref<64xi32>, %a: i32, %b: i32) {
  affine.for %i = 0 to 64 {
    %p = arith.muli %a, %b : i32
    %q = arith.divsi %a, %b : i32
    %r = arith.addi %p, %q : i32
    affine.store %r, %out[%i] : memref<64xi32>
  }
  return
}
