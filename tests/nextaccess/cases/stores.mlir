// The dead stores are exactly the ops that are marked so.

func.func @indices(%v: i32, %i: index, %j: index) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<8xi32>
  memref.store %v, %m[%c0] : memref<8xi32>
  memref.store %v, %m[%c1] : memref<8xi32> // dead
  %x = memref.load %m[%c0] : memref<8xi32>
  memref.store %v, %m[%c1] : memref<8xi32>
  memref.store %v, %m[%i] : memref<8xi32> // dead
  memref.store %v, %m[%j] : memref<8xi32>
  memref.store %v, %m[%i] : memref<8xi32>
  %y = memref.load %m[%j] : memref<8xi32>
  memref.store %v, %m[%j] : memref<8xi32> // dead
  return %x, %y : i32, i32
}

func.func @next_iteration_reads(%v: i32) {
  %m = memref.alloca() : memref<9xi32>
  affine.for %i = 1 to 9 {
    affine.store %v, %m[%i] : memref<9xi32>
    %x = affine.load %m[%i - 1] : memref<9xi32>
  }
  return
}

func.func @views(%v: i32, %i: index) -> i32 {
  %m = memref.alloca() : memref<8xi32>
  %low = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
  %high = memref.subview %m[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  memref.store %v, %low[%i] : memref<4xi32, strided<[1]>>
  memref.store %v, %high[%i] : memref<4xi32, strided<[1], offset: 4>> // dead
  %x = memref.load %low[%i] : memref<4xi32, strided<[1]>>
  return %x : i32
}

func.func @byte_views(%v: i32, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %m = memref.alloca() : memref<32xi8>
  %a = memref.view %m[%c0][] : memref<32xi8> to memref<4xi32>
  %b = memref.view %m[%c8][] : memref<32xi8> to memref<4xi32>
  %c = memref.view %m[%c16][] : memref<32xi8> to memref<4xi32>
  memref.store %v, %b[%i] : memref<4xi32>
  memref.store %v, %c[%i] : memref<4xi32> // dead
  %x = memref.load %a[%i] : memref<4xi32>
  return %x : i32
}

func.func @broadcast(%v: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2xi32>
  %all = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [0] : memref<2xi32> to memref<2xi32, strided<[0]>>
  memref.store %v, %all[%c0] : memref<2xi32, strided<[0]>>
  %x = memref.load %all[%c1] : memref<2xi32, strided<[0]>>
  return %x : i32
}

func.func @vectors(%v: vector<4xi32>, %s: i32, %mask: vector<4xi1>, %m: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  memref.store %s, %m[%c3] : memref<8xi32> // dead
  memref.store %s, %m[%c4] : memref<8xi32>
  vector.store %v, %m[%c0] : memref<8xi32>, vector<4xi32>
  memref.store %s, %m[%c0] : memref<8xi32>
  vector.transfer_write %v, %m[%c4], %mask {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  return
}

func.func @runs_into_next_row(%s: i32) -> vector<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2x4xi32>
  memref.store %s, %m[%c1, %c0] : memref<2x4xi32>
  %x = vector.load %m[%c0, %c0] : memref<2x4xi32>, vector<8xi32>
  return %x : vector<8xi32>
}

func.func @structured(%v: f32, %a: memref<4x4xf32>, %b: memref<4x4xf32>, %row: memref<4xf32>) {
  %m = memref.alloc() : memref<4x4xf32>
  linalg.fill ins(%v : f32) outs(%m : memref<4x4xf32>) // dead
  memref.copy %a, %m : memref<4x4xf32> to memref<4x4xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%row : memref<4xf32>) outs(%m : memref<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  linalg.matmul ins(%m, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%b : memref<4x4xf32>)
  linalg.fill ins(%v : f32) outs(%m : memref<4x4xf32>) // dead
  memref.dealloc %m : memref<4x4xf32>
  return
}

func.func @reallocated(%v: i32, %i: index) -> memref<8xi32> {
  %m = memref.alloc() : memref<4xi32>
  memref.store %v, %m[%i] : memref<4xi32>
  %larger = memref.realloc %m : memref<4xi32> to memref<8xi32>
  memref.store %v, %larger[%i] : memref<8xi32>
  return %larger : memref<8xi32>
}

func.func private @unknown()
func.func private @ignores(%m: memref<i32>) {
  return
}
func.func private @reads(%m: memref<i32>) {
  %x = memref.load %m[] : memref<i32>
  return
}

func.func @calls(%v: i32, %seen: memref<i32>, %alias: memref<i32>) {
  %m = memref.alloca() : memref<i32>
  memref.store %v, %m[] : memref<i32> // dead
  call @ignores(%m) : (memref<i32>) -> ()
  call @unknown() : () -> ()
  memref.store %v, %m[] : memref<i32>
  call @reads(%m) : (memref<i32>) -> ()
  memref.store %v, %seen[] : memref<i32>
  call @unknown() : () -> ()
  memref.store %v, %seen[] : memref<i32>
  %x = memref.load %alias[] : memref<i32>
  memref.store %v, %seen[] : memref<i32>
  return
}

func.func @address_as_number(%v: i32) -> index {
  %m = memref.alloc() : memref<i32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<i32> -> index
  memref.store %v, %m[] : memref<i32>
  return %address : index
}

func.func @threads(%v: i32, %n: index, %data: memref<i32>, %t: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %outer = memref.alloca() : memref<i32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %own = memref.alloca() : memref<i32>
    memref.store %v, %own[] : memref<i32> // dead
    memref.store %v, %outer[] : memref<i32>
    memref.store %v, %outer[] : memref<i32>
    %x = memref.load %outer[] : memref<i32>
  }
  %later = memref.alloca() : memref<i32>
  %token = async.execute {
    %x = memref.load %later[] : memref<i32>
    async.yield
  }
  memref.store %v, %later[] : memref<i32>
  async.await %token : !async.token

  %shared = memref.alloc() : memref<64xi32, #gpu.address_space<workgroup>>
  %neighbour = arith.addi %t, %c1 : index
  memref.store %v, %shared[%t] : memref<64xi32, #gpu.address_space<workgroup>>
  gpu.barrier
  %y = memref.load %shared[%neighbour] : memref<64xi32, #gpu.address_space<workgroup>>
  return
}

llvm.func @sizes(%wide: i64, %narrow: i32, %byte: i8, %p: !llvm.ptr, %q: !llvm.ptr) {
  %c16 = llvm.mlir.constant(16 : i64) : i64
  llvm.store %narrow, %p : i32, !llvm.ptr // dead
  llvm.store %wide, %p : i64, !llvm.ptr
  llvm.store %narrow, %p : i32, !llvm.ptr
  %inside = llvm.getelementptr %q[0, 1, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i32>)>
  %beyond = llvm.getelementptr %q[0, 1, 3] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i32>)>
  llvm.store %narrow, %inside : i32, !llvm.ptr // dead
  llvm.store %narrow, %beyond : i32, !llvm.ptr
  "llvm.intr.memset"(%q, %byte, %c16) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.return
}

llvm.func @observable(%v: i32, %byte: i8, %data: !llvm.ptr, %flag: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store volatile %v, %p : i32, !llvm.ptr
  llvm.store %v, %p atomic unordered {alignment = 4} : i32, !llvm.ptr
  llvm.store %v, %p atomic seq_cst {alignment = 4} : i32, !llvm.ptr
  "llvm.intr.memset"(%p, %byte, %one) <{isVolatile = true}> : (!llvm.ptr, i8, i32) -> ()
  llvm.store %v, %p : i32, !llvm.ptr // dead
  llvm.store %v, %data : i32, !llvm.ptr
  llvm.store %v, %flag atomic release {alignment = 4} : i32, !llvm.ptr
  llvm.store %v, %data : i32, !llvm.ptr
  llvm.return
}

// -----

llvm.func @mayThrow()
llvm.func @seenOnUnwinding(%own: !llvm.ptr {llvm.noalias}, %v: i8) {
  llvm.store %v, %own : i8, !llvm.ptr
  llvm.call @mayThrow() : () -> ()
  llvm.store %v, %own : i8, !llvm.ptr
  llvm.return
}
