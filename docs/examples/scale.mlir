func.func private @twice(%x: f32) -> f32 {
  %sum = arith.addf %x, %x : f32
  return %sum : f32
}

func.func @scale(%data: memref<8xf32>, %factor: f32) {
  affine.for %i = 0 to 8 {
    %by = func.call @twice(%factor) : (f32) -> f32
    %old = affine.load %data[%i] : memref<8xf32>
    %new = arith.mulf %old, %by : f32
    affine.store %new, %data[%i] : memref<8xf32>
  }
  return
}
