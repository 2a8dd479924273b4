// Each function simplifies to at most one constant, so the place where constants go does not matter.
func.func @wraps() -> i8 {
  %a = arith.constant 100 : i8
  %b = arith.addi %a, %a : i8
  return %b : i8
}
func.func @zero_on_the_left(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %zero, %x : i32
  return %sum : i32
}
func.func @sign_matters(%x: i32, %y: i32) -> (i32, i32) {
  %minus = arith.constant -1 : i32
  %one = arith.constant 1 : i32
  %signed = arith.cmpi slt, %minus, %one : i32
  %unsigned = arith.cmpi ult, %minus, %one : i32
  %first = arith.select %signed, %x, %y : i32
  %second = arith.select %unsigned, %x, %y : i32
  return %first, %second : i32, i32
}
func.func @against_itself(%x: index) -> i1 {
  %same = arith.cmpi ule, %x, %x : index
  return %same : i1
}
func.func @repeated(%x: i32, %y: i32) -> (i32, i32) {
  %a = arith.addi %x, %y : i32
  %b = arith.addi %y, %x : i32
  %unused = arith.addi %a, %b : i32
  return %a, %b : i32, i32
}
