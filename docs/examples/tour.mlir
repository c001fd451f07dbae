// A tour of irlens: open this file in an editor, or run `irlens check` on it.

func.func private @log(i32)

// Inlining. @square goes into @sum_of_squares, and both go into @main.
func.func private @square(%x: i32) -> i32 {
  %product = arith.muli %x, %x : i32
  return %product : i32
}

func.func private @sum_of_squares(%a: i32, %b: i32) -> i32 {
  %aa = call @square(%a) : (i32) -> i32
  %bb = call @square(%b) : (i32) -> i32
  %sum = arith.addi %aa, %bb : i32
  return %sum : i32
}

// This one has two exits, so it does not fit into the single block of a loop's body.
func.func private @clamp(%x: i32, %limit: i32) -> i32 {
  %over = arith.cmpi sgt, %x, %limit : i32
  cf.cond_br %over, ^report, ^keep
^report:
  call @log(%x) : (i32) -> ()
  return %limit : i32
^keep:
  return %x : i32
}

// The call graph. @ping and @pong form a recursive SCC, and nothing reaches @forgotten.
func.func @ping(%n: i32) {
  call @pong(%n) : (i32) -> ()
  return
}

func.func @pong(%n: i32) {
  call @ping(%n) : (i32) -> ()
  return
}

func.func private @forgotten() {
  return
}

// CSE: a duplicate, a dead op, and two loads that a store keeps apart.
func.func @blend(%pixels: memref<64xi32>, %i: index, %weight: i32) -> (i32, i32) {
  %scratch = memref.alloc() : memref<i32>
  %first = memref.load %pixels[%i] : memref<64xi32>
  %scaled = arith.muli %first, %weight : i32
  %again = arith.muli %first, %weight : i32
  %unused = arith.subi %first, %weight : i32
  memref.store %scaled, %scratch[] : memref<i32>
  %second = memref.load %pixels[%i] : memref<64xi32>
  %saved = memref.load %scratch[] : memref<i32>
  memref.dealloc %scratch : memref<i32>
  %mixed = arith.addi %second, %saved : i32
  return %again, %mixed : i32, i32
}

// Memory: a store that nothing reads, an alloca to hoist, and one that grows the stack.
func.func @main(%a: i32, %b: i32, %count: index) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %total = memref.alloca() : memref<i32>
  memref.store %a, %total[] : memref<i32>
  %start = call @sum_of_squares(%a, %b) : (i32, i32) -> i32
  memref.store %start, %total[] : memref<i32>
  scf.for %i = %zero to %count step %one {
    %window = memref.alloca() : memref<16xi32>
    %history = memref.alloca(%count) : memref<?xi32>
    %current = memref.load %total[] : memref<i32>
    memref.store %current, %window[%zero] : memref<16xi32>
    %latest = memref.load %window[%zero] : memref<16xi32>
    memref.store %latest, %history[%i] : memref<?xi32>
    %recorded = memref.load %history[%i] : memref<?xi32>
    %clamped = func.call @clamp(%recorded, %b) : (i32, i32) -> i32
    memref.store %clamped, %total[] : memref<i32>
  }
  %result = memref.load %total[] : memref<i32>
  return %result : i32
}
