use half::bf16;

use super::*;
use crate::compute::gemm::{Matrix, Packed, Values};
use crate::compute::matrix_unit::round_sum;
use crate::compute::samples::{assert_close, random, tensor, values};
use crate::tensor::{DType, Tensor};

const FIDELITIES: [Fidelity; 4] = [Fidelity::LoFi, Fidelity::HiFi2, Fidelity::HiFi3, Fidelity::HiFi4];

fn product(level: Level, unit: MatrixUnit, a: &Tensor, right: Right<'_>, columns: usize) -> Vec<f32> {
    let &[rows, depth] = a.shape() else { panic!("not a matrix") };
    let mut sums = vec![f32::NAN; rows * sums_stride(columns)];
    multiply(level, unit, &Matrix::new(Values::of(a), 0, depth), right, [0..rows, 0..depth, 0..columns], &mut sums);
    sums.chunks(sums_stride(columns)).flat_map(|row| &row[..columns]).copied().collect()
}

fn dot(fidelity: Fidelity, accumulator: Accumulator, left: &[f32], right: &[f32]) -> f32 {
    let right = Right::Matrix(Matrix::new(Values::F32(right), 0, 1));
    product(Level::best(), MatrixUnit { fidelity, accumulator }, &tensor(&[1, left.len()], left), right, 1)[0]
}

/// One sum with an f32 accumulator, term by term.
fn aligned_sum(fidelity: Fidelity, terms: &[(f32, f32)]) -> f32 {
    let unit = MatrixUnit { fidelity, accumulator: Accumulator::F32 };
    let power = |value: f32| f64::from(value).abs().log2().floor().exp2();
    let mut sum = 0.0;
    for group in terms.chunks(8) {
        let last_bit = group.iter().map(|&(a, b)| power(a) * power(b) / 1024.0).fold(f64::MIN_POSITIVE, f64::max);
        for &(a, b) in group {
            let a = [Part::LEFT_HIGH, unit.left_low()].map(|part| f64::from(part.of(a)));
            let b = [Part::RIGHT_HIGH, unit.right_low()].map(|part| f64::from(part.of(b)));
            let phases = [(a[0] * b[0] / last_bit).round() * last_bit, a[0] * b[1], a[1] * b[0], a[1] * b[1]];
            sum += phases[..=fidelity as usize].iter().sum::<f64>();
        }
    }
    sum as f32
}

/// One sum with a bf16 accumulator, step by step.
fn rounded_sum(unit: MatrixUnit, terms: &[(f32, f32)]) -> f32 {
    let mut phases = vec![(unit.meets_high(), Part::RIGHT_HIGH)];
    phases.extend(unit.meets_low().map(|left| (left, unit.right_low())));
    let mut sum = 0.0;
    for step in terms.chunks(STEP) {
        for (left, right) in &phases {
            sum = round_sum(sum + step.iter().map(|&(a, b)| left.of(a) * right.of(b)).sum::<f32>());
        }
    }
    sum
}

fn plain_sum(unit: MatrixUnit, terms: &[(f32, f32)]) -> f32 {
    match unit.accumulator {
        Accumulator::F32 => aligned_sum(unit.fidelity, terms),
        Accumulator::Bf16 => rounded_sum(unit, terms),
        Accumulator::Bf16InBlocks(size) => {
            terms.chunks(size).fold(0.0, |sum, block| bf16::from_f32(sum + rounded_sum(unit, block)).to_f32())
        }
    }
}

#[test]
fn every_instruction_set_and_storage_gives_the_same_bits_as_plain_loops_nearly_do() {
    for (dtype, rows, depth, columns) in [(DType::F32, 5, 139, 35), (DType::Bf16, 3, 70, 64), (DType::Bfp8, 6, 9, 17)] {
        let a = random(dtype, &[rows, depth], 1);
        let b = random(dtype, &[depth, columns], 2);
        let x = values(&a);
        let y = values(&b);
        let terms = |at: usize| -> Vec<_> {
            (0..depth).map(|k| (x[at / columns * depth + k], y[k * columns + at % columns])).collect()
        };
        let matrix = Matrix::new(Values::of(&b), 0, columns);
        let packed = match b.blocks() {
            Some(blocks) => Packed::of_blocks(blocks, depth).unwrap().unwrap(),
            None => Packed::new(dtype, [1, depth, columns], |_| matrix).unwrap(),
        };
        for accumulator in [Accumulator::F32, Accumulator::Bf16, Accumulator::Bf16InBlocks(96)] {
            for fidelity in FIDELITIES {
                let unit = MatrixUnit { fidelity, accumulator };
                let expected: Vec<f32> = (0..rows * columns).map(|at| plain_sum(unit, &terms(at))).collect();
                let found = product(Level::Plain, unit, &a, Right::Matrix(matrix), columns);
                assert_close(&found, &expected, 2e-6);
                let first_row = tensor(&[1, depth], &x[..depth]);
                for level in Level::available() {
                    assert_eq!(product(level, unit, &first_row, Right::Packed(&packed, 0), columns), found[..columns]);
                    assert_eq!(
                        product(level, unit, &a, Right::Packed(&packed, 0), columns),
                        found,
                        "{level:?}, {unit:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn each_fidelity_takes_in_more_bits() {
    let found = FIDELITIES.map(|fidelity| dot(fidelity, Accumulator::F32, &[129.0], &[33.0]));
    assert_eq!(found, [128.0 * 32.0, 128.0 * 33.0, 129.0 * 33.0 - 1.0, 129.0 * 33.0]);
}

#[test]
fn f32_operands_are_cut() {
    let all_ones = 2f32.next_down();
    assert_eq!(dot(Fidelity::HiFi4, Accumulator::F32, &[all_ones], &[1.0]), 2.0 - 1.0 / 1024.0);
    assert_eq!(dot(Fidelity::HiFi4, Accumulator::F32, &[1.0], &[all_ones]), 2.0 - 1.0 / 512.0);
    assert_eq!(dot(Fidelity::HiFi4, Accumulator::Bf16, &[all_ones], &[1.0]), 2.0 - 1.0 / 128.0);
}

#[test]
fn a_small_product_is_lost_only_within_the_group_of_a_large_one() {
    let mut left = [0.0; 9];
    left[0] = 4096.0;
    left[7] = 1.0;
    left[8] = 0.5;
    assert_eq!(dot(Fidelity::HiFi4, Accumulator::F32, &left, &[1.0; 9]), 4096.5);
}

#[test]
fn a_product_with_zero_is_zero_and_costs_its_neighbours_nothing() {
    let tiny = 2f32.powi(-40);
    for large in [f32::MAX, f32::INFINITY] {
        assert_eq!(dot(Fidelity::HiFi4, Accumulator::F32, &[large, tiny], &[0.0, 3.0]), 3.0 * tiny);
    }
}
