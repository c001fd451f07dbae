func.func @poke(%grid: tensor<8192xf32>, %v: f32, %i: index, %j: index) -> (tensor<8192xf32>, f32) {
  %new = tensor.insert %v into %grid[%i] : tensor<8192xf32>
  %old = tensor.extract %grid[%j] : tensor<8192xf32>
  return %new, %old : tensor<8192xf32>, f32
}
