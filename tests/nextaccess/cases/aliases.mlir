llvm.mlir.global internal @x(0 : i32) : i32
llvm.mlir.global internal @y(0 : i32) : i32
llvm.mlir.alias internal @alsoX : i32 {
  %x = llvm.mlir.addressof @x : !llvm.ptr
  llvm.return %x : !llvm.ptr
}

llvm.func internal @globals(%v: i32) {
  %x = llvm.mlir.addressof @x : !llvm.ptr
  %y = llvm.mlir.addressof @y : !llvm.ptr
  %alias = llvm.mlir.addressof @alsoX : !llvm.ptr
  %again = llvm.mlir.addressof @x : !llvm.ptr
  llvm.store %v, %x : i32, !llvm.ptr // setX -> ?setAlias resetX
  llvm.store %v, %y : i32, !llvm.ptr // setY -> ?setAlias end
  llvm.store %v, %alias : i32, !llvm.ptr // setAlias -> ?resetX end
  llvm.store %v, %again : i32, !llvm.ptr // resetX -> end
  llvm.return
}

llvm.func @malloc(i64) -> !llvm.ptr

llvm.func @allocating(%other: !llvm.ptr, %size: i64, %v: i8) {
  %p = llvm.call @malloc(%size) : (i64) -> (!llvm.ptr {llvm.noalias})
  %q = llvm.call @malloc(%size) : (i64) -> (!llvm.ptr {llvm.noalias})
  llvm.store %v, %p : i8, !llvm.ptr // m1 -> m4
  llvm.store %v, %q : i8, !llvm.ptr // m2 -> returnsToUnknownCaller
  llvm.store %q, %other : !llvm.ptr, !llvm.ptr // m3 -> returnsToUnknownCaller
  %a = llvm.load %p : !llvm.ptr -> i8 // m4 -> end
  llvm.return
}
