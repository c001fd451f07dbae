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

func.func private @ext(memref<4xf32>)

func.func @freed_by_a_condition(%i: index) -> f32 {
  %t = arith.constant true
  %a = memref.alloc() : memref<4xf32>
  call @ext(%a) : (memref<4xf32>) -> ()
  bufferization.dealloc (%a : memref<4xf32>) if (%t)
  %r = memref.load %a[%i] : memref<4xf32> // useAfterFree
  return %r : f32
}

func.func @realloc_unwritten(%i: index) -> f32 {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.realloc %a : memref<4xf32> to memref<8xf32>
  %r = memref.load %b[%i] : memref<8xf32> // uninitialisedRead
  memref.dealloc %b : memref<8xf32>
  return %r : f32
}

func.func @float_branch(%x: f32, %y: f32, %i: index) {
  %a = memref.alloc() : memref<4xf32>
  %c = arith.cmpf olt, %x, %y : f32
  scf.if %c {
    memref.dealloc %a : memref<4xf32>
    memref.store %x, %a[%i] : memref<4xf32> // useAfterFree
  } else {
    memref.dealloc %a : memref<4xf32>
    memref.store %y, %a[%i] : memref<4xf32> // useAfterFree
  }
  return
}

func.func @loaded_branch(%m: memref<?xi1>, %x: f32, %i: index) {
  %a = memref.alloc() : memref<4xf32>
  %c = memref.load %m[%i] : memref<?xi1>
  memref.dealloc %a : memref<4xf32>
  scf.if %c {
    memref.store %x, %a[%i] : memref<4xf32> // useAfterFree
  }
  return
}

func.func @select_both(%x: f32, %y: f32, %i: index) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %c = arith.cmpf olt, %x, %y : f32
  %s = arith.select %c, %a, %b : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  memref.dealloc %b : memref<4xf32>
  memref.store %x, %s[%i] : memref<4xf32> // useAfterFree
  return
}

func.func @leak_in_loop(%n: index, %x: f32, %o: memref<f32>) {
  affine.for %i = 0 to %n {
    %a = memref.alloc() : memref<f32> // leak
    memref.store %x, %a[] : memref<f32>
  }
  memref.dealloc %o : memref<f32>
  return
}

func.func @late_iteration(%a: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c1 {
    %y = memref.load %a[] : memref<f32>
    %l = arith.cmpi eq, %i, %c99 : index
    scf.if %l {
      memref.dealloc %a : memref<f32>
    }
  }
  return
}

func.func @gpu_async(%h: memref<4xf32>) {
  %t0 = gpu.wait async
  %a, %t1 = gpu.alloc async [%t0] () : memref<4xf32>
  %t2 = gpu.memcpy async [%t1] %a, %h : memref<4xf32>, memref<4xf32>
  %t3 = gpu.dealloc async [%t2] %a : memref<4xf32>
  %t4 = gpu.memcpy async [%t3] %h, %a : memref<4xf32>, memref<4xf32> // useAfterFree
  gpu.wait [%t4]
  return
}

func.func @views(%v: f32, %i: index) -> vector<2xf32> {
  %a = memref.alloc() : memref<4x4xf32>
  %b = memref.collapse_shape %a [[0, 1]] : memref<4x4xf32> into memref<16xf32>
  %c = memref.expand_shape %b [[0, 1]] output_shape [2, 8] : memref<16xf32> into memref<2x8xf32>
  %d = memref.transpose %c (i, j) -> (j, i) : memref<2x8xf32> to memref<8x2xf32, strided<[1, 8]>>
  %e = memref.reinterpret_cast %d to offset: [0], sizes: [16], strides: [1] : memref<8x2xf32, strided<[1, 8]>> to memref<16xf32>
  %f = memref.memory_space_cast %e : memref<16xf32> to memref<16xf32, 1>
  %q = vector.transfer_read %f[%i], %v : memref<16xf32, 1>, vector<2xf32> // uninitialisedRead
  memref.dealloc %a : memref<4x4xf32>
  %r = vector.load %f[%i] : memref<16xf32, 1>, vector<2xf32> // useAfterFree
  %x = memref.atomic_rmw addf %v, %b[%i] : (f32, memref<16xf32>) -> f32 // useAfterFree
  linalg.fill ins(%v : f32) outs(%c : memref<2x8xf32>) // useAfterFree
  %k = bufferization.clone %a : memref<4x4xf32> to memref<4x4xf32> // useAfterFree
  memref.dealloc %k : memref<4x4xf32>
  return %r : vector<2xf32>
}

func.func @only_padding(%v: f32) -> vector<2xf32> {
  %c4 = arith.constant 4 : index
  %a = memref.alloca() : memref<4xf32>
  %q = vector.transfer_read %a[%c4], %v : memref<4xf32>, vector<2xf32>
  return %q : vector<2xf32>
}

func.func @zero_size(%o: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %a = memref.alloca(%c0) : memref<?xf32>
  memref.copy %a, %o : memref<?xf32> to memref<?xf32>
  return
}

func.func @atomic_update(%v: f32) -> f32 {
  %a = memref.alloca() : memref<f32>
  %x = memref.atomic_rmw addf %v, %a[] : (f32, memref<f32>) -> f32 // uninitialisedRead
  return %x : f32
}

func.func @workgroup_memory(%v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloc() : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %sh = memref.alloc() : memref<4xf32, #gpu.address_space<workgroup>>
    memref.store %v, %sh[%tx] : memref<4xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %x = memref.load %sh[%c1] : memref<4xf32, #gpu.address_space<workgroup>>
    memref.store %x, %a[%tx] : memref<4xf32>
    gpu.terminator
  }
  memref.dealloc %a : memref<4xf32>
  return
}

func.func @after_long_loop(%v: f32, %o: memref<100xf32>) {
  %a = memref.alloc() : memref<100xf32>
  %l = memref.alloc() : memref<100xf32> // leak
  affine.for %i = 0 to 100 {
    affine.store %v, %a[%i] : memref<100xf32>
  }
  memref.dealloc %a : memref<100xf32>
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      %x = affine.load %a[%i] : memref<100xf32> // useAfterFree
      affine.store %x, %l[%j] : memref<100xf32>
    }
  }
  affine.parallel (%i) = (0) to (100) {
    affine.store %v, %a[%i] : memref<100xf32> // useAfterFree
  }
  scf.forall (%i) in (100) {
    memref.store %v, %a[%i] : memref<100xf32> // useAfterFree
  }
  affine.for %i = 0 to 100 {
    affine.if affine_set<(d0) : (d0 >= 0)>(%i) {
      affine.store %v, %a[%i] : memref<100xf32> // useAfterFree
    }
  }
  scf.execute_region {
    affine.store %v, %a[0] : memref<100xf32> // useAfterFree
    scf.yield
  }
  memref.alloca_scope {
    affine.store %v, %a[0] : memref<100xf32> // useAfterFree
  }
  return
}

func.func @index_cmp(%n: index, %v: f32, %a: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c = index.cmp eq(%n, %c0)
  scf.if %c {
    memref.dealloc %a : memref<f32>
  }
  memref.store %v, %a[] : memref<f32> // useAfterFree
  return
}

func.func private @printMemrefF32(memref<*xf32>)

func.func @printed(%v: f32, %o: memref<f32>) {
  %a = memref.alloc() : memref<4xf32> // leak
  linalg.fill ins(%v : f32) outs(%a : memref<4xf32>)
  %u = memref.cast %a : memref<4xf32> to memref<*xf32>
  call @printMemrefF32(%u) : (memref<*xf32>) -> ()
  memref.dealloc %o : memref<f32>
  return
}

func.func @retained(%v: f32) {
  %true = arith.constant true
  %a = memref.alloc() : memref<f32>
  %owned = bufferization.dealloc (%a : memref<f32>) if (%true) retain (%a : memref<f32>)
  memref.store %v, %a[] : memref<f32>
  bufferization.dealloc (%a, %a : memref<f32>, memref<f32>) if (%owned, %owned)
  memref.store %v, %a[] : memref<f32> // useAfterFree
  return
}

func.func private @same(%a: memref<f32>) -> memref<f32> {
  return %a : memref<f32>
}
func.func @other_name(%a: memref<f32>) -> f32 {
  %b = call @same(%a) : (memref<f32>) -> memref<f32>
  memref.dealloc %b : memref<f32>
  %r = memref.load %a[] : memref<f32> // useAfterFree
  return %r : f32
}

// The first store is overwritten, but the warning links it.
func.func private @set_twice(%a: memref<f32>, %v: f32) {
  memref.store %v, %a[] : memref<f32>
  memref.store %v, %a[] : memref<f32>
  return
}
func.func @sets_freed(%a: memref<f32>, %v: f32) {
  memref.dealloc %a : memref<f32>
  call @set_twice(%a, %v) : (memref<f32>, f32) -> () // useAfterFree
  return
}

func.func private @reads_late(%v: f32, %c: i1, %out: memref<f32>) {
  %a = memref.alloc() : memref<f32>
  memref.store %v, %a[] : memref<f32>
  memref.dealloc %a : memref<f32>
  scf.if %c {
    memref.copy %a, %out : memref<f32> to memref<f32>
  }
  return
}
func.func @asks_to_read_late(%v: f32, %out: memref<f32>) {
  %true = arith.constant true
  call @reads_late(%v, %true, %out) : (f32, i1, memref<f32>) -> () // useAfterFree
  return
}

// The last store to each variable is read by nothing, but the warning is about its memory.
llvm.func @sets_too_late(%v: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %x = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %r = llvm.load %x : !llvm.ptr -> i32 // uninitialisedRead
  llvm.store %v, %x : i32, !llvm.ptr
  llvm.return %r : i32
}
llvm.func @sets_on_one_arm(%v: i32, %c: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %x = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.cond_br %c, ^set, ^skip
^set:
  llvm.store %v, %x : i32, !llvm.ptr
  llvm.br ^read
^skip:
  llvm.br ^read
^read:
  %r = llvm.load %x : !llvm.ptr -> i32 // uninitialisedRead
  llvm.store %v, %x : i32, !llvm.ptr
  llvm.return %r : i32
}
llvm.func @sets_the_other_half(%v: i32) -> i32 {
  %two = llvm.mlir.constant(2 : i32) : i32
  %x = llvm.alloca %two x i32 : (i32) -> !llvm.ptr
  llvm.store %v, %x : i32, !llvm.ptr
  %second = llvm.getelementptr %x[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %r = llvm.load %second : !llvm.ptr -> i32 // uninitialisedRead
  %sum = llvm.add %r, %v : i32
  llvm.return %sum : i32
}
