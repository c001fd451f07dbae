// The notation is that of objects.mlir.

func.func private @never(%cell: memref<f16>, %v: f16) {
  memref.store %v, %cell[] : memref<f16> // put -> get
  affine.for %k = 7 to 7 {
    %seen = memref.load %cell[] : memref<f16> // body -> end unreachable
  }
  %r = memref.load %cell[] : memref<f16> // get -> end
  return
}

func.func @trips(%n: index, %v: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloca() : memref<i8>
  memref.store %v, %m[] : memref<i8> // start -> maybeRuns between
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %m[] : memref<i8> // maybeRuns -> maybeRuns between
  }
  memref.store %v, %m[] : memref<i8> // between -> surelyRuns
  scf.for %i = %c0 to %c4 step %c1 {
    %x = memref.load %m[] : memref<i8> // surelyRuns -> surelyRuns end
  }
  return
}

// Each iteration has its own allocation, and sees the one before only as %previous.
func.func @fresh_each_time(%n: index, %v: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloc() : memref<i8>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%previous = %first) -> memref<i8> {
    %private = memref.alloc() : memref<i8>
    memref.store %v, %private[] : memref<i8> // private -> end
    %passed = memref.alloc() : memref<i8>
    memref.store %v, %passed[] : memref<i8> // passed -> ?old end
    %x = memref.load %previous[] : memref<i8> // old
    scf.yield %passed : memref<i8>
  }
  return
}

// -----

func.func private @read(%m: memref<i8>) {
  %x = memref.load %m[] : memref<i8> // inCallee -> afterA afterB
  return
}

func.func private @unknown()

func.func @callers(%v: i8) {
  %a = memref.alloca() : memref<i8>
  %b = memref.alloca() : memref<i8>
  memref.store %v, %a[] : memref<i8> // setA -> inCallee
  call @read(%a) : (memref<i8>) -> ()
  call @unknown() : () -> ()
  memref.store %v, %a[] : memref<i8> // afterA -> end
  call @read(%b) : (memref<i8>) -> ()
  memref.store %v, %b[] : memref<i8> // afterB -> end
  return
}

func.func private @make(%v: i8) -> memref<i8> {
  %m = memref.alloc() : memref<i8>
  memref.store %v, %m[] : memref<i8> // made -> used
  return %m : memref<i8>
}

func.func @use(%v: i8) {
  %m = call @make(%v) : (i8) -> memref<i8>
  call @unknown() : () -> ()
  %x = memref.load %m[] : memref<i8> // used
  return
}

func.func private @taken(%m: memref<i8>) {
  %x = memref.load %m[] : memref<i8> // addressTaken -> returnsToUnknownCaller
  return
}

func.func @takes() -> ((memref<i8>) -> ()) {
  %f = constant @taken : (memref<i8>) -> ()
  return %f : (memref<i8>) -> ()
}

// The arguments change places at each level.
func.func private @swap(%a: memref<i8>, %b: memref<i8>, %c: i1) {
  scf.if %c {
    func.call @swap(%b, %a, %c) : (memref<i8>, memref<i8>, i1) -> ()
  } else {
    %x = memref.load %a[] : memref<i8> // bottom
  }
  return
}

func.func @recursion(%v: i8, %c: i1) {
  %a = memref.alloca() : memref<i8>
  %b = memref.alloca() : memref<i8>
  memref.store %v, %b[] : memref<i8> // second -> bottom end
  call @swap(%a, %b, %c) : (memref<i8>, memref<i8>, i1) -> ()
  return
}

// -----

llvm.func @personality(...) -> i32
llvm.func @throws()

llvm.func internal @reads_late(%p: !llvm.ptr) {
  llvm.call @throws() : () -> ()
  %x = llvm.load %p : !llvm.ptr -> i32 // late
  llvm.return
}

llvm.func internal @by_value(%p: !llvm.ptr {llvm.byval = i32}, %v: i32) {
  llvm.store %v, %p : i32, !llvm.ptr // toCopy -> end
  llvm.return
}

llvm.func @unwinds(%v: i32) attributes {personality = @personality} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %v, %p : i32, !llvm.ptr // forCopy -> copies
  llvm.call @by_value(%p, %v) : (!llvm.ptr, i32) -> () // copies
  llvm.store %v, %p : i32, !llvm.ptr // beforeInvoke -> late handler
  llvm.invoke @reads_late(%p) to ^done unwind ^pad : (!llvm.ptr) -> ()
^done:
  llvm.return
^pad:
  %e = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %x = llvm.load %p : !llvm.ptr -> i32 // handler -> end
  llvm.resume %e : !llvm.struct<(ptr, i32)>
}

// -----

func.func private @same(%m: memref<i8>) -> memref<i8> {
  return %m : memref<i8>
}

func.func @comes_back(%v: i8) {
  %m = memref.alloca() : memref<i8>
  memref.store %v, %m[] : memref<i8> // beforeCall -> ?throughResult end
  %back = call @same(%m) : (memref<i8>) -> memref<i8>
  %x = memref.load %back[] : memref<i8> // throughResult
  return
}

func.func private @touch_and_return(%m: memref<i8>) -> memref<i8> {
  %x = memref.load %m[] : memref<i8> // onCallersStack -> end
  return %m : memref<i8>
}

func.func @lends_its_stack() {
  %m = memref.alloca() : memref<i8>
  %back = call @touch_and_return(%m) : (memref<i8>) -> memref<i8>
  return
}
