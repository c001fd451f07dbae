// An access is named by the comment after it. After `->` come its next accesses in text order, with
// `?` before one that is not certain, then `end`, the code of `unknown`, and `unreachable`.

func.func @through_view(%cell: memref<4xi8>, %v: i8, %i: index) {
  %view = memref.cast %cell : memref<4xi8> to memref<?xi8>
  memref.store %v, %cell[%i] : memref<4xi8> // put -> viaView
  %q = memref.load %view[%i] : memref<?xi8> // viaView -> get
  %r = memref.load %cell[%i] : memref<4xi8> // get -> returnsToUnknownCaller
  return
}

func.func private @uncalled(%cell: memref<i64>, %v: i64) {
  memref.store %v, %cell[] : memref<i64> // draftPut -> draftGet
  %r = memref.load %cell[] : memref<i64> // draftGet -> end
  return
}

func.func private @arguments_may_alias(%a: memref<i8>, %b: memref<i8>, %v: i8) {
  %own = memref.alloca() : memref<i8>
  memref.store %v, %a[] : memref<i8> // toA -> ?fromB fromA
  memref.store %v, %own[] : memref<i8> // toOwn -> end
  %x = memref.load %b[] : memref<i8> // fromB -> ?fromA end
  %y = memref.load %a[] : memref<i8> // fromA -> end
  return
}

func.func @select(%c: i1, %v: i8) {
  %a = memref.alloc() : memref<i8>
  %b = memref.alloc() : memref<i8>
  %other = memref.alloc() : memref<i8>
  %either = arith.select %c, %a, %b : memref<i8>
  memref.store %v, %a[] : memref<i8> // setA -> ?getEither freeA
  memref.store %v, %other[] : memref<i8> // setOther -> copy
  %x = memref.load %either[] : memref<i8> // getEither -> ?copy ?freeA end
  memref.copy %other, %b : memref<i8> to memref<i8> // copy -> end ; end
  memref.dealloc %a : memref<i8> // freeA
  return
}

func.func private @unknown()
func.func private @keep(memref<i8>)

func.func @escapes_later(%v: i8) {
  %m = memref.alloca() : memref<i8>
  memref.store %v, %m[] : memref<i8> // hidden -> stillHidden
  call @unknown() : () -> ()
  %x = memref.load %m[] : memref<i8> // stillHidden -> seen externalCall
  call @keep(%m) : (memref<i8>) -> ()
  %y = memref.load %m[] : memref<i8> // seen -> last unknownEffects
  "other.op"() : () -> ()
  %z = memref.load %m[] : memref<i8> // last -> end
  return
}

func.func @indirect(%m: memref<i8>, %f: () -> (), %v: i8) {
  memref.store %v, %m[] : memref<i8> // beforePrint -> afterPrint
  vector.print %v : i8
  memref.store %v, %m[] : memref<i8> // afterPrint -> afterCall indirectCall
  call_indirect %f() : () -> ()
  memref.store %v, %m[] : memref<i8> // afterCall -> returnsToUnknownCaller
  return
}

// A pointer is followed through a local variable, as compilers spill it without optimisation.
llvm.func @spilled(%p: !llvm.ptr, %v: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.store %p, %slot : !llvm.ptr, !llvm.ptr // spill -> reload
  %a = llvm.load %slot : !llvm.ptr -> !llvm.ptr // reload -> reloadAgain
  llvm.store %v, %a : i32, !llvm.ptr // first -> second
  %b = llvm.load %slot : !llvm.ptr -> !llvm.ptr // reloadAgain -> scopeEnd
  %field = llvm.getelementptr %b[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %v, %field : i32, !llvm.ptr // second -> returnsToUnknownCaller
  llvm.intr.lifetime.end %slot : !llvm.ptr // scopeEnd
  llvm.return
}

// -----

llvm.func @log()
llvm.func @keep(!llvm.ptr)

llvm.func @restricted(%own: !llvm.ptr {llvm.noalias}, %other: !llvm.ptr, %v: i8) {
  llvm.store %v, %own : i8, !llvm.ptr // r1 -> r3
  %a = llvm.load %other : !llvm.ptr -> i8 // r2 -> ?r3 externalCall
  llvm.call @log() : () -> ()
  llvm.store %v, %own : i8, !llvm.ptr // r3 -> externalCall
  llvm.call @keep(%own) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @restrictedResult(%own: !llvm.ptr {llvm.noalias}, %v: i8) {
  llvm.store %v, %own : i8, !llvm.ptr // r4 -> returnsToUnknownCaller
  llvm.return
}

// Bytes that nobody writes may have two names.
llvm.func internal @product(%a: !llvm.ptr {llvm.noalias}, %b: !llvm.ptr {llvm.noalias}) {
  %x = llvm.load %a : !llvm.ptr -> i8 // p1 -> ?p2 p3 externalCall
  %y = llvm.load %b : !llvm.ptr -> i8 // p2 -> p3 externalCall
  llvm.call @log() : () -> ()
  llvm.return
}

llvm.func @square(%size: i64, %v: i8) {
  %cell = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  llvm.call @product(%cell, %cell) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.store %v, %cell : i8, !llvm.ptr // p3 -> end
  llvm.return
}
