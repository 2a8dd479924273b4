// Allocations, globals and views.

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>

memref.global "private" constant @primes : memref<2x3xi32> = dense<[[2, 3, 5], [7, 11, 13]]> {alignment = 64}
memref.global "private" @counter : memref<i32> = dense<40>
memref.global @scratch : memref<2xindex> = uninitialized

func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}

func.func private @print(%m: !any) {
  %unranked = memref.cast %m : !any to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  return
}

func.func private @counting(%rows: index, %columns: index) -> (memref<?x?xi32>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc(%rows, %columns) {alignment = 128} : memref<?x?xi32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %count = memref.dim %flat, %c0 : memref<?xi32>
  scf.for %i = %c0 to %count step %c1 {
    %n = arith.index_cast %i : index to i32
    memref.store %n, %flat[%i] : memref<?xi32>
  }
  return %m, %count : memref<?x?xi32>, index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c128 = arith.constant 128 : index
  %m, %count = call @counting(%c4, %c6) : (index, index) -> (memref<?x?xi32>, index)
  call @show(%count) : (index) -> ()
  %address = memref.extract_aligned_pointer_as_index %m : memref<?x?xi32> -> index
  %misalignment = arith.remui %address, %c128 : index
  call @show(%misalignment) : (index) -> ()

  %window = memref.subview %m[1, %c1] [2, 3] [%c2, 2] : memref<?x?xi32> to memref<2x3xi32, strided<[?, 2], offset: ?>>
  %w = memref.cast %window : memref<2x3xi32, strided<[?, 2], offset: ?>> to !any
  call @print(%w) : (!any) -> ()
  %turned = memref.transpose %w (i, j) -> (j, i) : !any to !any
  call @print(%turned) : (!any) -> ()
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %turned
      : !any -> memref<i32>, index, index, index, index, index
  %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#1, %c2], strides: [%strides#0, %c1]
      : memref<i32> to !any
  call @print(%again) : (!any) -> ()

  %column = memref.subview %m[0, 2] [%c4, 1] [1, 1] : memref<?x?xi32> to memref<?xi32, strided<[?], offset: 2>>
  %square = memref.expand_shape %column [[0, 1]] output_shape [%c2, 2]
      : memref<?xi32, strided<[?], offset: 2>> into memref<?x2xi32, strided<[?, ?], offset: 2>>
  %s = memref.cast %square : memref<?x2xi32, strided<[?, ?], offset: 2>> to !any
  call @print(%s) : (!any) -> ()

  %primes = memref.get_global @primes : memref<2x3xi32>
  %local = memref.alloca() : memref<2x3xi32>
  memref.copy %primes, %local : memref<2x3xi32> to memref<2x3xi32>
  memref.copy %local, %window : memref<2x3xi32> to memref<2x3xi32, strided<[?, 2], offset: ?>>
  %shape = memref.get_global @scratch : memref<2xindex>
  memref.store %c6, %shape[%c0] : memref<2xindex>
  memref.store %c4, %shape[%c1] : memref<2xindex>
  %tall = memref.reshape %m(%shape) : (memref<?x?xi32>, memref<2xindex>) -> memref<?x?xi32>
  %t = memref.cast %tall : memref<?x?xi32> to !any
  call @print(%t) : (!any) -> ()

  %unranked = memref.cast %tall : memref<?x?xi32> to memref<*xi32>
  %rank = memref.rank %unranked : memref<*xi32>
  call @show(%rank) : (index) -> ()
  %ranked = memref.cast %unranked : memref<*xi32> to memref<?x?xi32>
  scf.for %i = %c0 to %rank step %c1 {
    %a = memref.dim %unranked, %i : memref<*xi32>
    %b = memref.dim %ranked, %i : memref<?x?xi32>
    %both = arith.muli %a, %b : index
    func.call @show(%both) : (index) -> ()
  }

  %counter = memref.get_global @counter : memref<i32>
  %two = arith.constant 2 : i32
  %old = memref.atomic_rmw addi %two, %counter[] : (i32, memref<i32>) -> i32
  %new = memref.alloca_scope -> i32 {
    %bytes = memref.alloca() : memref<32xi8>
    %words = memref.view %bytes[%c4][%c2] : memref<32xi8> to memref<?x3xi32>
    %value = memref.load %counter[] : memref<i32>
    memref.store %value, %words[%c1, %c0] : memref<?x3xi32>
    %c16 = arith.constant 16 : index
    %byte = memref.load %bytes[%c16] : memref<32xi8>
    %wide = arith.extui %byte : i8 to i32
    memref.alloca_scope.return %wide : i32
  }
  %sum = arith.addi %old, %new : i32
  %shown = arith.index_cast %sum : i32 to index
  call @show(%shown) : (index) -> ()

  %lanes = memref.alloc() : memref<3xvector<8xindex>>
  %ramp = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : vector<8xindex>
  %minus = arith.constant dense<-3> : vector<8xindex>
  %quotients = arith.floordivsi %ramp, %minus : vector<8xindex>
  memref.store %quotients, %lanes[%c2] : memref<3xvector<8xindex>>
  memref.dealloc %lanes : memref<3xvector<8xindex>>
  memref.dealloc %m : memref<?x?xi32>
  return
}
