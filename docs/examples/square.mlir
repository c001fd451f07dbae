func.func @square(%a: i32, %b: i32) -> i32 {
  %left = arith.addi %a, %b : i32
  %right = arith.addi %a, %b : i32
  %area = arith.muli %left, %right : i32
  return %area : i32
}
