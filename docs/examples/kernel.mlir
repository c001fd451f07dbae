func.func @f(%m: memref<i8>) {
  %v = memref.load %m[] : memref<i8>
  call @f(%m) : (memref<i8>) -> ()
  return
}
