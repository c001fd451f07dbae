// A line that ends in a code has that warning, and no other line has any.
func.func @oops(%v: f32, %i: index) -> f32 {
  %leak = memref.alloc() : memref<1024xf32> // leak
  memref.store %v, %leak[%i] : memref<1024xf32>
  %w = memref.load %leak[%i] : memref<1024xf32>
  %buf = memref.alloc() : memref<8xf32>
  memref.store %w, %buf[%i] : memref<8xf32>
  memref.dealloc %buf : memref<8xf32>
  %r = memref.load %buf[%i] : memref<8xf32> // useAfterFree
  memref.dealloc %buf : memref<8xf32> // doubleFree
  return %r : f32
}

func.func @frees_nothing(%v: f32) -> f32 {
  %a = memref.alloc() : memref<f32>
  memref.store %v, %a[] : memref<f32>
  %r = memref.load %a[] : memref<f32>
  return %r : f32
}

func.func @on_one_path(%a: memref<f32>, %c: i1) -> f32 {
  scf.if %c {
    memref.dealloc %a : memref<f32>
  }
  %r = memref.load %a[] : memref<f32> // useAfterFree
  return %r : f32
}

// Its only caller never passes true.
func.func private @release_if(%a: memref<f32>, %c: i1) -> f32 {
  scf.if %c {
    memref.dealloc %a : memref<f32>
  }
  %r = memref.load %a[] : memref<f32>
  return %r : f32
}
func.func @keeps(%a: memref<f32>) -> f32 {
  %false = arith.constant false
  %r = call @release_if(%a, %false) : (memref<f32>, i1) -> f32
  return %r : f32
}

func.func private @fill_and_release(%a: memref<f32>, %v: f32) {
  memref.store %v, %a[] : memref<f32>
  memref.dealloc %a : memref<f32>
  return
}
func.func @freed_by_callee(%v: f32) -> f32 {
  %a = memref.alloc() : memref<f32>
  call @fill_and_release(%a, %v) : (memref<f32>, f32) -> ()
  %r = memref.load %a[] : memref<f32> // useAfterFree
  return %r : f32
}

func.func @second_iteration(%a: memref<f32>, %n: index) {
  affine.for %i = 0 to %n {
    memref.dealloc %a : memref<f32> // doubleFree
  }
  return
}

func.func @filled_by_a_loop(%n: index, %v: f32) -> f32 {
  %a = memref.alloca(%n) : memref<?xf32>
  affine.for %i = 0 to %n {
    affine.store %v, %a[%i] : memref<?xf32>
  }
  %r = affine.load %a[0] : memref<?xf32>
  return %r : f32
}

func.func @other_element(%v: f32) -> f32 {
  %a = memref.alloca() : memref<2x2xf32>
  affine.store %v, %a[0, 1] : memref<2x2xf32>
  %r = affine.load %a[1, 0] : memref<2x2xf32> // uninitialisedRead
  %s = affine.load %a[0, 1] : memref<2x2xf32>
  return %r : f32
}

func.func @structured(%a: memref<4x4xf32>, %in: memref<1x4x4x1xf32>, %out: memref<1x3x3x1xf32>) {
  %sum = memref.alloca() : memref<4x4xf32>
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%sum : memref<4x4xf32>) // uninitialisedRead
  %new = memref.alloca() : memref<4x4xf32>
  linalg.add ins(%a, %sum : memref<4x4xf32>, memref<4x4xf32>) outs(%new : memref<4x4xf32>)
  memref.copy %new, %a : memref<4x4xf32> to memref<4x4xf32>
  %window = memref.alloca() : memref<2x2xf32>
  linalg.pooling_nhwc_max ins(%in, %window : memref<1x4x4x1xf32>, memref<2x2xf32>) outs(%out : memref<1x3x3x1xf32>)
  return
}

// As deallocation leaves it: the second free runs only if the buffers differ.
func.func @compared(%a: memref<f32>) {
  %b = memref.cast %a : memref<f32> to memref<*xf32>
  %p = memref.extract_aligned_pointer_as_index %a : memref<f32> -> index
  %q = memref.extract_aligned_pointer_as_index %b : memref<*xf32> -> index
  %differ = arith.cmpi ne, %p, %q : index
  memref.dealloc %a : memref<f32>
  scf.if %differ {
    memref.dealloc %b : memref<*xf32>
  }
  return
}

func.func @reallocated(%v: f32, %i: index) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.realloc %a : memref<4xf32> to memref<8xf32>
  memref.store %v, %a[%i] : memref<4xf32> // useAfterFree
  memref.dealloc %b : memref<8xf32>
  return
}

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @touch(%a: memref<f32>, %idle: memref<f32>) kernel {
      %v = arith.constant 1.0 : f32
      memref.store %v, %a[] : memref<f32>
      gpu.return
    }
  }
  func.func @device(%host: memref<f32>) {
    %one = arith.constant 1 : index
    %a = gpu.alloc() : memref<f32>
    %b = gpu.alloc() : memref<f32> // leak
    gpu.memcpy %host, %a : memref<f32>, memref<f32> // uninitialisedRead
    gpu.dealloc %a : memref<f32>
    gpu.launch_func @kernels::@touch blocks in (%one, %one, %one) threads in (%one, %one, %one) args(%b : memref<f32>, %a : memref<f32>)
    gpu.memcpy %host, %b : memref<f32>, memref<f32>
    gpu.launch_func @kernels::@touch blocks in (%one, %one, %one) threads in (%one, %one, %one) args(%a : memref<f32>, %b : memref<f32>) // useAfterFree
    gpu.dealloc %a : memref<f32> // doubleFree
    return
  }
}
