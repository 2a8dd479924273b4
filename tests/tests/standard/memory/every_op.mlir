memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16 : i64}
memref.global @scratch : memref<3xf32> = uninitialized
memref.global "private" @elsewhere : memref<f32>

func.func @buffers(%i: index, %f: f32, %m: memref<4x6xf32>, %bytes: memref<64xi8>, %shape: memref<1xindex>) {
  %a = memref.alloc(%i)[%i] {alignment = 8} : memref<?xf32, strided<[1], offset: ?>>
  %line = memref.alloc() : memref<4xf32>
  %longer = memref.realloc %line(%i) : memref<4xf32> to memref<?xf32>
  memref.dealloc %longer : memref<?xf32>
  %scoped = memref.alloca_scope -> (f32) {
    %cell = memref.alloca() : memref<f32>
    memref.store %f, %cell[] {nontemporal = true} : memref<f32>
    %x = memref.load %cell[] {alignment = 4} : memref<f32>
    memref.alloca_scope.return %x : f32
  }
  memref.alloca_scope {
  }
  %aligned = memref.assume_alignment %m, 16 : memref<4x6xf32>
  %apart:2 = memref.distinct_objects %m, %bytes : memref<4x6xf32>, memref<64xi8>
  %old = memref.atomic_rmw maxnumf %f, %m[%i, %i] : (f32, memref<4x6xf32>) -> f32
  %older = memref.generic_atomic_rmw %m[%i, %i] : memref<4x6xf32> {
  ^bb0(%x: f32):
    memref.atomic_yield %x : f32
  } {note}
  %any = memref.cast %m : memref<4x6xf32> to memref<*xf32>
  %far = memref.memory_space_cast %m : memref<4x6xf32> to memref<4x6xf32, 1>
  memref.copy %m, %far : memref<4x6xf32> to memref<4x6xf32, 1>
  memref.prefetch %m[%i, %i], write, locality<2>, instr : memref<4x6xf32>
  memref.dma_start %m[%i, %i], %far[%i, %i], %i, %shape[%i], %i, %i : memref<4x6xf32>, memref<4x6xf32, 1>, memref<1xindex>
  memref.dma_wait %shape[%i], %i : memref<1xindex>
  %rank = memref.rank %any : memref<*xf32>
  %size = memref.dim %any, %i : memref<*xf32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<4x6xf32> -> index
  %table = memref.get_global @table : memref<2xi32>
  %row = memref.subview %m[%i, 1] [1, 2] [1, 2] : memref<4x6xf32> to memref<2xf32, strided<[2], offset: ?>>
  %parts:4 = memref.extract_strided_metadata %row : memref<2xf32, strided<[2], offset: ?>> -> memref<f32>, index, index, index
  %again = memref.reinterpret_cast %parts#0 to offset: [%i], sizes: [2], strides: [2] : memref<f32> to memref<2xf32, strided<[2], offset: ?>>
  %column = memref.expand_shape %row [[0, 1]] output_shape [2, 1] : memref<2xf32, strided<[2], offset: ?>> into memref<2x1xf32, strided<[2, 2], offset: ?>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %turned = memref.transpose %m (r, c) -> (c, r) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  %plain = memref.alloc() : memref<6xf32, strided<[1]>>
  %grid = memref.expand_shape %plain [[0, 1]] output_shape [2, 3] : memref<6xf32, strided<[1]>> into memref<2x3xf32>
  %unmoved = "memref.alloc"() : () -> memref<2xf32, affine_map<(d)[s] -> (d)>>
  %typed = memref.view %bytes[%i][%i] : memref<64xi8> to memref<?x2xf32>
  %reshaped = memref.reshape %m(%shape) : (memref<4x6xf32>, memref<1xindex>) -> memref<?xf32>
  return
}

func.func @tensors(%i: index, %f: f32, %t: tensor<4x6xf32>, %at: tensor<3x1xindex>) {
  %empty = tensor.empty(%i) : tensor<?x6xf32>
  %none = tensor.from_elements : tensor<0xf32>
  %shape = tensor.from_elements %i, %i : tensor<2xindex>
  %splat = tensor.splat %f[%i] : tensor<?x2xf32>
  %made = tensor.generate {
  ^bb0(%r: index):
    tensor.yield %r : index
  } : tensor<3xindex>
  %padded = tensor.pad %t nofold low[1, %i] high[0, 2] {
  ^bb0(%r: index, %c: index):
    tensor.yield %f : f32
  } : tensor<4x6xf32> to tensor<5x?xf32>
  %joined = tensor.concat dim(0) %t, %empty : (tensor<4x6xf32>, tensor<?x6xf32>) -> tensor<?x6xf32>
  %any = tensor.cast %t : tensor<4x6xf32> to tensor<*xf32>
  %bits = tensor.bitcast %t : tensor<4x6xf32> to tensor<4x6xui32>
  %rank = tensor.rank %any : tensor<*xf32>
  %size = tensor.dim %any, %i : tensor<*xf32>
  %x = tensor.extract %t[%i, %i] : tensor<4x6xf32>
  %changed = tensor.insert %x into %t[%i, %i] : tensor<4x6xf32>
  %row = tensor.extract_slice %t[%i, 0] [1, 6] [1, 1] : tensor<4x6xf32> to tensor<6xf32>
  %put = tensor.insert_slice %row into %t[0, 0] [1, 6] [1, 1] : tensor<6xf32> into tensor<4x6xf32>
  %filled = scf.forall (%r) in (4) shared_outs(%out = %t) -> (tensor<4x6xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%r, 0] [1, 6] [1, 1] : tensor<6xf32> into tensor<4x6xf32>
    }
  }
  %scalar = tensor.collapse_shape %splat [] : tensor<?x2xf32> into tensor<f32>
  %flat = tensor.collapse_shape %empty [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
  %split = tensor.expand_shape %flat [[0, 1]] output_shape [%i, 3] : tensor<?xf32> into tensor<?x3xf32>
  %reshaped = tensor.reshape %t(%shape) : (tensor<4x6xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %rows = tensor.gather %t[%at] gather_dims([0]) : (tensor<4x6xf32>, tensor<3x1xindex>) -> tensor<3x6xf32>
  %spread = tensor.scatter %rows into %t[%at] scatter_dims([0]) unique : (tensor<3x6xf32>, tensor<4x6xf32>, tensor<3x1xindex>) -> tensor<4x6xf32>
  return
}

func.func @loops(%n: index, %f: f32, %m: memref<4x6xf32>, %far: memref<24xf32, 1>, %tag: memref<1xi32>) {
  %sum = affine.for %i = max affine_map<()[s] -> (0, s - 4)>()[%n] to %n step 2 iter_args(%so_far = %f) -> (f32) {
    %next = affine.apply affine_map<(d)[s] -> (d + s floordiv 2)>(%i)[%n] {note}
    %least = affine.min affine_map<(d) -> (d, 3)>(%next)
    %most = affine.max affine_map<()[s] -> (s, 3)>()[%n]
    %digits:2 = affine.delinearize_index %next into (%n) : index, index
    %whole = affine.linearize_index disjoint [%digits#0, %digits#1] by (4, %n) : index
    %loose = affine.linearize_index [%i, %i] by (6) : index
    %x = affine.if affine_set<(d)[s] : (d - s >= 0, d mod 2 == 0)>(%i)[%n] -> f32 {
      %y = affine.load %m[%i mod 4, symbol(%n) - 1] : memref<4x6xf32>
      affine.yield %y : f32
    } else {
      affine.yield %so_far : f32
    }
    affine.store %x, %m[0, %whole] {note} : memref<4x6xf32>
    %v = affine.vector_load %m[%i, 0] : memref<4x6xf32>, vector<2xf32>
    affine.vector_store %v, %m[%i, 2] : memref<4x6xf32>, vector<2xf32>
    affine.prefetch %m[%i + 1, 0], read, locality<1>, data : memref<4x6xf32>
    affine.dma_start %m[%i, 0], %far[%i * 6], %tag[0], %n, %n, %n : memref<4x6xf32>, memref<24xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
    affine.parallel (%r, %c) = (max(%i, 1), symbol(%n)) to (4, min(6, %i + symbol(%n))) step (1, 2) {
    }
    affine.yield %x : f32
  } {note}
  %product = affine.parallel () = () to () reduce ("mulf") -> (f32) {
    affine.yield %f : f32
  }
  return
}
