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

// -----

// With no layout, a field may start anywhere from its packed offset to its most aligned one.
llvm.func @noLayout(%p: !llvm.ptr, %q: !llvm.ptr, %wide: i64, %v: i32) -> i64 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %s = llvm.alloca %one x !llvm.struct<(i32, i64)> : (i64) -> !llvm.ptr
  %field = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  %high = llvm.getelementptr %s[12] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %v, %s : i32, !llvm.ptr // dead
  llvm.store %v, %high : i32, !llvm.ptr
  %x = llvm.load %field : !llvm.ptr -> i64
  llvm.store %wide, %p : i64, !llvm.ptr
  llvm.store %q, %p : !llvm.ptr, !llvm.ptr // dead
  llvm.store %p, %p : !llvm.ptr, !llvm.ptr
  llvm.return %x : i64
}

module attributes {llvm.data_layout = "e-i64:64-f80:128"} {
  llvm.func @padded(%v: i32, %long: f80, %p: !llvm.ptr, %q: !llvm.ptr) {
    %n = llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, f80, i32)>
    %at32 = llvm.getelementptr %p[32] : (!llvm.ptr) -> !llvm.ptr, i8
    %padding = llvm.getelementptr %q[12] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.store %v, %n : i32, !llvm.ptr // dead
    llvm.store %v, %at32 : i32, !llvm.ptr
    llvm.store %v, %padding : i32, !llvm.ptr
    llvm.store %v, %q : i32, !llvm.ptr // dead
    llvm.store %long, %q : f80, !llvm.ptr
    llvm.return
  }
}

func.func @packedBits(%bit: i1, %bits: vector<8xi1>, %m: memref<8xi1>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  memref.store %bit, %m[%c5] : memref<8xi1>
  vector.store %bits, %m[%c0] : memref<8xi1>, vector<8xi1>
  return
}

func.func @clonedTable(%v: i32, %given: memref<memref<i32>>) {
  %own = memref.alloc() : memref<i32>
  %table = bufferization.clone %given : memref<memref<i32>> to memref<memref<i32>>
  %theirs = memref.load %table[] : memref<memref<i32>>
  memref.store %own, %table[] : memref<memref<i32>> // dead
  memref.store %v, %theirs[] : memref<i32>
  return
}

func.func @overflowingBounds(%v: i32) {
  %lo = arith.constant -100 : i8
  %hi = arith.constant 100 : i8
  %near = arith.constant 90 : i8
  %twice = memref.alloca() : memref<i32>
  %wraps = memref.alloca() : memref<i32>
  %once = memref.alloca() : memref<i32>
  memref.store %v, %twice[] : memref<i32>
  memref.store %v, %wraps[] : memref<i32>
  memref.store %v, %once[] : memref<i32>
  scf.for %i = %lo to %hi step %hi : i8 {
    %x = memref.load %twice[] : memref<i32>
    memref.store %v, %twice[] : memref<i32>
  }
  scf.for %i = %near to %hi step %hi : i8 {
    %x = memref.load %wraps[] : memref<i32>
    memref.store %v, %wraps[] : memref<i32>
  }
  affine.for %i = 0 to 4 step 4 {
    %x = memref.load %once[] : memref<i32>
    memref.store %v, %once[] : memref<i32> // dead
  }
  return
}

func.func @aborts(%ok: i1, %v: i32, %m: memref<i32>) {
  memref.store %v, %m[] : memref<i32>
  cf.assert %ok, "a handler may look"
  memref.store %v, %m[] : memref<i32>
  return
}

llvm.func @naked(%p: !llvm.ptr {llvm.nocapture}) attributes {passthrough = ["naked"]} {
  llvm.inline_asm has_side_effects "movl (%rdi), %eax; ret", "" : () -> ()
  llvm.unreachable
}
llvm.func @assembly(%v: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %b = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %v, %a : i32, !llvm.ptr
  %r = llvm.inline_asm operand_attrs = [{elementtype = i32}] "movl $1, $0", "=r,*m" %a : (!llvm.ptr) -> i32
  llvm.store %v, %a : i32, !llvm.ptr
  llvm.store %v, %b : i32, !llvm.ptr
  llvm.call @naked(%b) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @nullAsBase(%v: i32, %at: i64, %c: i1) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.store %v, %null : i32, !llvm.ptr
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %made = llvm.getelementptr %null[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %either = llvm.select %c, %made, %own : i1, !llvm.ptr
  llvm.store %v, %either : i32, !llvm.ptr
  %low = llvm.mlir.zero : !llvm.ptr<3>
  %far = llvm.alloca %one x i32 : (i32) -> !llvm.ptr<3>
  %any = llvm.select %c, %low, %far : i1, !llvm.ptr<3>
  llvm.store %v, %any : i32, !llvm.ptr<3>
  llvm.return
}

llvm.func @_setjmp(!llvm.ptr) -> i32
llvm.func @checkpoint() attributes {passthrough = ["returns_twice"]}
llvm.func @jumpBack()
llvm.func @seenAfterLongjmp(%buffer: !llvm.ptr, %v: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %again = llvm.call @_setjmp(%buffer) : (!llvm.ptr) -> i32
  %x = llvm.load %own : !llvm.ptr -> i32
  llvm.store %v, %own : i32, !llvm.ptr
  llvm.call @jumpBack() : () -> ()
  llvm.return
}
llvm.func @seenAfterCheckpoint(%v: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %own = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.call @checkpoint() : () -> ()
  %x = llvm.load %own : !llvm.ptr -> i32
  llvm.store %v, %own : i32, !llvm.ptr
  llvm.call @jumpBack() : () -> ()
  llvm.return
}

func.func @weakIgnores(%m: memref<i32>) attributes {llvm.linkage = #llvm.linkage<weak>} {
  return
}
llvm.func available_externally @inlineIgnores(%p: !llvm.ptr) {
  llvm.return
}
llvm.func @copies(!llvm.ptr {llvm.byval = i32}) attributes {no_unwind, memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>}
func.func @seenByAnotherBody(%v: i32) {
  %m = memref.alloca() : memref<i32>
  memref.store %v, %m[] : memref<i32>
  call @weakIgnores(%m) : (memref<i32>) -> ()
  %p = llvm.alloca %v x i32 : (i32) -> !llvm.ptr
  llvm.store %v, %p : i32, !llvm.ptr
  llvm.call @inlineIgnores(%p) : (!llvm.ptr) -> ()
  llvm.store %v, %p : i32, !llvm.ptr
  llvm.call @copies(%p) : (!llvm.ptr {llvm.byval = i32}) -> ()
  llvm.store %v, %p : i32, !llvm.ptr
  return
}

func.func @seenThroughTensor(%v: i32, %w: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  %t = bufferization.to_tensor %m restrict writable : memref<i32> to tensor<i32>
  memref.store %w, %m[] : memref<i32> // dead
  memref.store %v, %m[] : memref<i32>
  %x = tensor.extract %t[] : tensor<i32>
  memref.store %w, %m[] : memref<i32>
  return %x : i32
}

llvm.func @seenAtBarrier(%p: !llvm.ptr, %v: i32) {
  llvm.store %v, %p : i32, !llvm.ptr
  omp.wsloop {
    omp.loop_nest (%i) : i32 = (%v) to (%v) step (%v) {
      omp.yield
    }
  }
  llvm.store %v, %p : i32, !llvm.ptr
  llvm.return
}

func.func @switchOnWideIndex(%v: i32) {
  %wide = arith.constant 4294967296 : index
  %m = memref.alloca() : memref<i32>
  memref.store %v, %m[] : memref<i32>
  scf.index_switch %wide
  case 0 {
    %x = memref.load %m[] : memref<i32>
    scf.yield
  }
  default {
  }
  return
}

func.func @vectorRunsOutOfRow(%v: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<2x2xi32>
  memref.store %v, %m[%c1, %c0] : memref<2x2xi32>
  %row = memref.subview %m[0, 0] [1, 2] [1, 1] : memref<2x2xi32> to memref<2xi32, strided<[1]>>
  %x = vector.load %row[%c1] : memref<2xi32, strided<[1]>>, vector<2xi32>
  return %x : vector<2xi32>
}

llvm.func @lifetime_of_a_part(%one: i32) -> i32 {
  %whole = llvm.alloca %one x !llvm.array<4 x i32> : (i32) -> !llvm.ptr
  %part = llvm.getelementptr %whole[2] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %one, %whole : i32, !llvm.ptr
  llvm.intr.lifetime.end %part : !llvm.ptr
  %read = llvm.load %whole : !llvm.ptr -> i32
  llvm.store %one, %whole : i32, !llvm.ptr // dead
  llvm.intr.lifetime.end %whole : !llvm.ptr
  llvm.return %read : i32
}
