use super::*;
use crate::compute::samples::{assert_close, random, values};
use crate::tensor::{DType, Tensor};

fn product(level: Level, a: &Tensor, right: Right<'_>, columns: usize) -> Vec<f32> {
    let &[rows, depth] = a.shape() else { panic!("not a matrix") };
    let mut sums = vec![f32::NAN; rows * sums_stride(columns)];
    multiply_at(level, &Matrix::new(Values::of(a), 0, depth), right, [0..rows, 0..depth, 0..columns], &mut sums);
    sums.chunks(sums_stride(columns)).flat_map(|row| &row[..columns]).copied().collect()
}

#[test]
fn every_instruction_set_and_storage_gives_the_naive_product() {
    for dtype in [DType::F32, DType::Bf16, DType::F16, DType::Bfp8, DType::Bfp4] {
        for (rows, depth, columns) in
            [(1, 130, 70), (1, 9, 150), (1, 3, 128), (3, 5, 32), (4, 17, 9), (27, 260, 48), (21, 33, 89)]
        {
            let a = random(DType::Bf16, &[rows, depth], 1);
            let b = random(dtype, &[depth, columns], 2);
            let x = values(&a);
            let y = values(&b);
            let naive: Vec<f32> = (0..rows * columns)
                .map(|at| (0..depth).map(|k| x[at / columns * depth + k] * y[k * columns + at % columns]).sum())
                .collect();

            let matrix = Matrix::new(Values::of(&b), 0, columns);
            let turned: Vec<f32> = (0..depth * columns).map(|at| y[at % depth * columns + at / depth]).collect();
            let packed = Packed::new(dtype, [1, depth, columns], |_| matrix).unwrap();
            let blocks = b.blocks().map(|blocks| Packed::of_blocks(blocks, depth).unwrap().unwrap());
            let mut forms = vec![
                Right::Matrix(Matrix::new(Values::F32(&turned), 0, depth).transposed_if(true)),
                Right::Packed(&packed, 0),
            ];
            forms.extend(blocks.as_ref().map(|blocks| Right::Packed(blocks, 0)));

            for level in Level::available() {
                let found = product(level, &a, Right::Matrix(matrix), columns);
                assert_close(&found, &naive, 1e-5);
                for &form in &forms {
                    assert_eq!(product(level, &a, form, columns), found, "{level:?}, {dtype}, {rows} rows");
                }
            }
        }
    }
}

#[test]
fn vector_instructions_give_the_bits_of_fused_sums_whatever_the_values() {
    let rows = 13;
    let depth = 135;
    let columns = 40;
    let [a, b] = [[rows, depth], [depth, columns]].map(|shape| values(&random(DType::Bf16, &shape, 3)));
    let scaled = |values: &[f32], power: i32| values.iter().map(|x| x * 2f32.powi(power)).collect::<Vec<_>>();
    let ending_in = |values: &[f32], last: f32| [&values[1..], &[last]].concat();
    let cases = [
        ("bf16 values", a.clone(), b.clone()),
        ("subnormal products", scaled(&a, -64), scaled(&b, -64)),
        ("a tiny left operand", scaled(&a, -100), scaled(&b, -30)),
        ("a tiny right operand", scaled(&a, -30), scaled(&b, -100)),
        ("one f32 value on the left", ending_in(&a, 0.1), b.clone()),
        ("one f32 value on the right", a.clone(), ending_in(&b, 0.1)),
        ("overflow", scaled(&a, 63), scaled(&b, 64)),
    ];
    let types = [[DType::F32; 2], [DType::Bf16; 2], [DType::Bf16, DType::F32], [DType::Bfp8; 2]];
    for (case, a, b) in &cases {
        for [left_type, right_type] in types {
            let a = Tensor::from_f32(left_type, &[rows, depth], a).unwrap();
            let b = Tensor::from_f32(right_type, &[depth, columns], b).unwrap();
            let x = values(&a);
            let y = values(&b);
            let fused = |at: usize| {
                let term = |sum: f32, k: usize| x[at / columns * depth + k].mul_add(y[k * columns + at % columns], sum);
                pieces(0..depth, DEPTH).map(|terms| terms.fold(0.0, term)).sum::<f32>()
            };
            let expected: Vec<f32> = (0..rows * columns).map(fused).collect();

            let matrix = Matrix::new(Values::of(&b), 0, columns);
            let packed = match b.blocks() {
                Some(blocks) => Packed::of_blocks(blocks, depth).unwrap().unwrap(),
                None => Packed::new(right_type, [1, depth, columns], |_| matrix).unwrap(),
            };
            for level in Level::available().filter(|&level| level >= Level::Avx2) {
                for right in [Right::Matrix(matrix), Right::Packed(&packed, 0)] {
                    let found = product(level, &a, right, columns);
                    let same = found.iter().zip(&expected).all(|(x, y)| x == y || x.is_nan() && y.is_nan());
                    assert!(same, "{case}, {left_type} by {right_type}, {level:?}");
                }
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let rows = 100;
    let depth = 140;
    let columns = 200;
    let a = random(DType::F32, &[rows, depth], 1);
    let b = random(DType::F32, &[depth, columns], 2);
    let left = Matrix::new(Values::of(&a), 0, depth);
    let right = Matrix::new(Values::of(&b), 0, columns);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let product = Product { batches: 1, rows, depth, columns, groups: 1, epilogue: Epilogue::default() };
        let sum = |block: &Block, sums: &mut [f32]| {
            multiply(&left, Right::Matrix(right), [block.rows.clone(), 0..depth, block.columns.clone()], sums);
        };
        pool.install(|| product.compute(DType::F32, &[rows, columns], &sum).unwrap())
    };
    assert_eq!(on(1), on(5));
}

#[test]
#[should_panic(expected = "holds_rows")]
fn a_stride_that_wraps_around_is_out_of_bounds() {
    // Two strides add up to 0.
    let stride = usize::MAX / 2 + 1;
    row::multiply(Level::best(), &[1.0], &[0f32; PANEL], stride, &mut [0.0; 3 * PANEL]);
}

#[test]
#[should_panic(expected = "holds_rows")]
fn a_panel_whose_rows_wrap_around_is_out_of_bounds() {
    let source = Matrix::new(Values::F32(&[0.0; 3]), 0, 3);
    let mut space = vec![0.0; Left::space(1)];
    let left = &mut Left::new(&source, 0..1, 0..3, &mut space);
    let panel = Panel { items: &[0f32; PANEL], stride: usize::MAX / 2 + 1, ahead: 0, is_pairable: false };
    Step { left, columns: PANEL, sums: &mut [0.0; PANEL], sums_stride: PANEL, first: true }.run(
        Level::best(),
        panel,
        None,
    );
}
