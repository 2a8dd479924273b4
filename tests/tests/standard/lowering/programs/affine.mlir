// Affine maps, loops and accesses.

#band = affine_set<(i, j)[n] : (i - j + 1 >= 0, n - i - j >= 0, (i + j) mod 2 == 0)>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  affine.for %i = -7 to 8 step 2 {
    %a = affine.apply affine_map<(i)[n] -> ((i floordiv 3) * 100 + (i ceildiv 4) * 10 + i mod 3 + n)>(%i)[%c5]
    %b = affine.min affine_map<(i)[n] -> (i, n - i, 2)>(%i)[%c5]
    %c = affine.max affine_map<(i)[n] -> (i floordiv n, -i)>(%i)[%c5]
    %d:3 = affine.delinearize_index %i into (2, %c5) : index, index, index
    %e = affine.linearize_index [%d#2, %d#1, %d#0] by (%c5, 3, 7) : index
    func.call @show(%a) : (index) -> ()
    func.call @show(%b) : (index) -> ()
    func.call @show(%c) : (index) -> ()
    func.call @show(%e) : (index) -> ()
  }

  %table = memref.alloc() : memref<4x6xindex>
  affine.parallel (%i, %j) = (0, 0) to (4, 6) {
    %v = affine.if #band(%i, %j)[%c5] -> index {
      affine.yield %i : index
    } else {
      %w = affine.apply affine_map<(i, j) -> (j - i * 3)>(%i, %j)
      affine.yield %w : index
    }
    affine.store %v, %table[3 - %i, %j] : memref<4x6xindex>
  }
  affine.for %i = 0 to 4 {
    %sum = affine.for %j = max affine_map<(i) -> (i - 1, 0)>(%i) to min affine_map<(i)[n] -> (i * 2, n)>(%i)[%c5]
        iter_args(%s = %c0) -> index {
      affine.prefetch %table[%i, %j], read, locality<3>, data : memref<4x6xindex>
      %v = affine.load %table[%i, (%j + 1) mod 6] : memref<4x6xindex>
      %t = arith.addi %s, %v : index
      affine.yield %t : index
    }
    affine.if affine_set<(i) : (i - 1 >= 0)>(%i) {
      func.call @show(%sum) : (index) -> ()
    }
  }

  %r:4 = affine.parallel (%i, %j) = (1, max(0, 1)) to (4, min(6, 5)) step (2, 1) reduce ("addi", "muli", "ori", "maximumf")
      -> (i32, i32, i32, f64) {
    %v = affine.load %table[%i, %j] : memref<4x6xindex>
    %n = arith.index_cast %v : index to i32
    %f = arith.sitofp %n : i32 to f64
    affine.yield %n, %n, %n, %f : i32, i32, i32, f64
  }
  %both = arith.muli %r#0, %r#1 : i32
  %all = arith.subi %both, %r#2 : i32
  %shown = arith.index_cast %all : i32 to index
  call @show(%shown) : (index) -> ()
  call @show_float(%r#3) : (f64) -> ()
  memref.dealloc %table : memref<4x6xindex>
  return
}
