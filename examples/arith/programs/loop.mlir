// Every op and every optional part of their formats.
func.func @count_to(%limit: i32, %start: index) -> (i32, index, f32) {
  %zero = arith.constant 0 : i32
  %minus = arith.constant -1 : i32
  %step = arith.constant {note = "kept"} 4 : index
  %half = arith.constant 0.5 : f32
  %yes = arith.constant true
  cf.br ^head(%zero, %start : i32, index)
^head(%i: i32, %at: index):
  %more = arith.cmpi slt, %i, %limit : i32
  cf.cond_br %more weights([90, 10]), ^body, ^done(%i : i32)
^body:
  %next = arith.addi %i, %minus overflow<nsw, nuw> : i32
  %moved = arith.addi %at, %step overflow<nuw> : index
  %plain = arith.addi %next, %next : i32
  %far = arith.cmpi uge, %moved, %start : index
  %picked = arith.select %far, %next, %plain : i32
  cf.cond_br %yes, ^head(%picked, %moved : i32, index), ^again
^again:
  cf.br ^body
^done(%total: i32):
  return %total, %at, %half : i32, index, f32
}
