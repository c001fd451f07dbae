func.func @smooth(%in: memref<8192xf32>, %out: memref<8192xf32>) {
  %first = memref.alloc() : memref<8192xf32>
  memref.copy %in, %first : memref<8192xf32> to memref<8192xf32>
  %second = memref.alloc() : memref<8192xf32>
  memref.copy %first, %second : memref<8192xf32> to memref<8192xf32>
  %third = memref.alloc() : memref<8192xf32>
  memref.copy %second, %third : memref<8192xf32> to memref<8192xf32>
  memref.dealloc %first : memref<8192xf32>
  memref.dealloc %second : memref<8192xf32>
  memref.dealloc %third : memref<8192xf32>
  memref.copy %third, %out : memref<8192xf32> to memref<8192xf32>
  return
}
