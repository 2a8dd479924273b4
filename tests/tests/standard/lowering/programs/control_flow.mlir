// Loops, conditionals, branches and calls.

func.func private @fibonacci(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %small = arith.cmpi slt, %n, %two : i64
  %r = scf.if %small -> i64 {
    scf.yield %n : i64
  } else {
    %a = arith.subi %n, %one : i64
    %b = arith.subi %n, %two : i64
    %fa = func.call @fibonacci(%a) : (i64) -> i64
    %fb = func.call @fibonacci(%b) : (i64) -> i64
    %sum = arith.addi %fa, %fb : i64
    scf.yield %sum : i64
  }
  return %r : i64
}

func.func private @divide(%a: index, %b: index) -> (index, index) attributes {llvm.emit_c_interface} {
  %q = index.divu %a, %b
  %r = index.remu %a, %b
  return %q, %r : index, index
}

func.func private @classify(%n: i32, %x: index) -> index {
  %c7 = arith.constant 7 : index
  cf.switch %n : i32, [
    default: ^done(%x : index),
    1: ^done(%c7 : index),
    -2: ^twice
  ]
^twice:
  %y = arith.addi %x, %x : index
  cf.br ^done(%y : index)
^done(%r: index):
  return %r : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %below = arith.constant -3 : index

  %a, %b = scf.for %i = %below to %c8 step %c3 iter_args(%x = %c0, %y = %c1) -> (index, index) {
    %inner = scf.for %j = %c0 to %i step %c1 iter_args(%z = %x) -> index {
      %s = arith.addi %z, %j : index
      scf.yield %s : index
    }
    scf.yield %y, %inner : index, index
  }
  call @show(%a) : (index) -> ()
  call @show(%b) : (index) -> ()

  %low = arith.constant 120 : i8
  %high = arith.constant 131 : i8
  %stride = arith.constant 4 : i8
  scf.for unsigned %i = %low to %high step %stride : i8 {
    %wide = arith.index_castui %i : i8 to index
    func.call @show(%wide) : (index) -> ()
  }

  %steps:2 = scf.while (%n = %c3, %count = %c0) : (index, index) -> (index, index) {
    %more = arith.cmpi ne, %n, %c1 : index
    scf.condition(%more) %count, %n : index, index
  } do {
  ^body(%count: index, %n: index):
    %odd = arith.index_cast %n : index to i1
    %next = scf.if %odd -> index {
      %triple = arith.muli %n, %c3 : index
      %r = arith.addi %triple, %c1 : index
      scf.yield %r : index
    } else {
      %r = arith.shrui %n, %c1 : index
      scf.yield %r : index
    }
    %counted = arith.addi %count, %c1 : index
    scf.yield %next, %counted : index, index
  }
  call @show(%steps#0) : (index) -> ()

  scf.for %i = %c0 to %c3 step %c1 {
    %picked = scf.index_switch %i -> index
    case 2 { scf.yield %c8 : index }
    case 0 { scf.yield %below : index }
    default { scf.yield %i : index }
    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.if %is_first {
      func.call @show(%c3) : (index) -> ()
    }
    %chosen = scf.execute_region -> index {
      cf.cond_br %is_first, ^first, ^later
    ^first:
      scf.yield %picked : index
    ^later:
      %less = arith.subi %c0, %i : index
      %key = arith.index_cast %less : index to i32
      %r = func.call @classify(%key, %picked) : (i32, index) -> index
      scf.yield %r : index
    }
    func.call @show(%chosen) : (index) -> ()
  }

  %total:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c8) step (%c1, %c3) init (%c0, %c1) -> (index, index) {
    %p = arith.muli %i, %j : index
    scf.reduce(%p, %j : index, index) {
    ^sum(%l: index, %r: index):
      %s = arith.addi %l, %r : index
      scf.reduce.return %s : index
    }, {
    ^product(%l: index, %r: index):
      %s = arith.muli %l, %r : index
      scf.reduce.return %s : index
    }
  }
  call @show(%total#0) : (index) -> ()
  call @show(%total#1) : (index) -> ()

  scf.forall (%i, %j) = (1, %c0) to (%c3, 4) step (1, 2) {
    %s = arith.subi %i, %j : index
    func.call @show(%s) : (index) -> ()
  }

  %q, %r = call @divide(%c8, %c3) : (index, index) -> (index, index)
  %holds = arith.cmpi eq, %q, %r : index
  cf.assert %holds, "eight is two threes and two"
  %is_less = arith.cmpi ult, %r, %c3 : index
  cf.assert %is_less, "a remainder is less than the divisor"
  %f = func.constant @fibonacci : (i64) -> i64
  %ten = arith.constant 10 : i64
  %fib = func.call_indirect %f(%ten) : (i64) -> i64
  %shown = index.casts %fib : i64 to index
  call @show(%shown) : (index) -> ()
  return
}
