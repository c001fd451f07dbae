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
