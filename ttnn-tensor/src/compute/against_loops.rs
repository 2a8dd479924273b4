//! Holds the strided and chunked code against one loop per element, on seeded random shapes.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::binary::{Binary, binary};
use super::indexing::{gather, scatter};
use super::lanes::Combine;
use super::movement::{Span, broadcast, concat, pad, permute, repeat, repeat_interleave, reverse, slice};
use super::reduce::{Over, argmax, reduce, scan};
use super::sort::{Order, first_sorted};
use crate::tensor::{DType, Tensor};

/// A tensor of small whole numbers, which every type holds exactly.
struct Sample {
    tensor: Tensor,
    values: Vec<f32>,
}

impl Sample {
    fn new(rng: &mut ChaCha8Rng, dtype: DType, shape: &[usize], limit: usize) -> Self {
        let values: Vec<f32> = coordinates(shape).map(|_| rng.random_range(0..limit) as f32).collect();
        Self { tensor: Tensor::from_f32(dtype, shape, &values).unwrap(), values }
    }

    fn at(&self, index: &[usize]) -> f32 {
        self.values[position(self.tensor.shape(), index)]
    }

    /// The elements along `axis` through `index`.
    fn line(&self, index: &[usize], axis: usize) -> Vec<f32> {
        (0..self.tensor.shape()[axis]).map(|i| self.at(&with(index, axis, i))).collect()
    }
}

fn position(shape: &[usize], index: &[usize]) -> usize {
    shape.iter().zip(index).fold(0, |position, (extent, i)| position * extent + i)
}

fn with(index: &[usize], axis: usize, value: usize) -> Vec<usize> {
    [&index[..axis], &[value], &index[axis + 1..]].concat()
}

fn coordinates(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>();
    (0..shape.iter().product()).map(move |i: usize| (0..shape.len()).map(|a| i / stride(a) % shape[a]).collect())
}

/// Runs `test` on tensors of several types and shapes, each with one of its axes.
fn for_samples(test: impl Fn(&mut ChaCha8Rng, &Sample, &[usize], usize)) {
    let rng = &mut ChaCha8Rng::seed_from_u64(7);
    for _ in 0..80 {
        let mut shape = vec![usize::MAX];
        while shape.iter().product::<usize>() > 5000 {
            shape =
                (0..rng.random_range(1..5)).map(|_| *[1, 1, 2, 3, 8, 17, 33, 70, 2100].choose(rng).unwrap()).collect();
        }
        let dtype = *[
            DType::F32,
            DType::Bf16,
            DType::U8,
            DType::I32,
            DType::Bfp8,
            DType::I8,
            DType::I16,
            DType::I64,
            DType::U64,
            DType::F64,
        ]
        .choose(rng)
        .unwrap();
        let sample = Sample::new(rng, dtype, &shape, 100);
        let axis = rng.random_range(0..shape.len());
        test(rng, &sample, &shape, axis);
    }
}

#[track_caller]
fn check(found: crate::Result<Tensor>, shape: &[usize], element: impl Fn(&[usize]) -> f32) {
    let found = found.unwrap();
    assert_eq!(found.shape(), shape);
    let expected: Vec<f32> = coordinates(shape).map(|index| element(&index)).collect();
    assert!(found.to_f32_vec().unwrap() == expected, "{found:?}");
}

#[test]
fn permutations() {
    for_samples(|rng, x, shape, _| {
        let mut order: Vec<usize> = (0..shape.len()).collect();
        order.shuffle(rng);
        let result: Vec<usize> = order.iter().map(|&axis| shape[axis]).collect();
        check(permute(&x.tensor, &order), &result, |index| {
            x.at(&order.iter().zip(index).fold(index.to_vec(), |source, (&axis, &i)| with(&source, axis, i)))
        });
    });
}

#[test]
fn slices() {
    for_samples(|rng, x, shape, _| {
        let mut span = |&extent: &usize| {
            let begin = rng.random_range(0..extent as i64);
            let end = rng.random_range(0..=extent as i64);
            Span { begin, end, step: *[1, 1, 3].choose(rng).unwrap() * if end < begin { -1 } else { 1 } }
        };
        let spans: Vec<Span> = shape.iter().map(&mut span).collect();
        let count = |span: &Span| span.begin.abs_diff(span.end).div_ceil(span.step.unsigned_abs()) as usize;
        check(slice(&x.tensor, &spans), &spans.iter().map(count).collect::<Vec<_>>(), |index| {
            x.at(&spans.iter().zip(index).map(|(s, &i)| (s.begin + s.step * i as i64) as usize).collect::<Vec<_>>())
        });
    });
}

#[test]
fn repeats_joins_and_padding() {
    for_samples(|rng, x, shape, axis| {
        let extent = shape[axis];
        let ones = vec![1; shape.len()];
        let doubled = with(shape, axis, 2 * extent);
        check(repeat(&x.tensor, &with(&ones, axis, 2)), &doubled, |i| x.at(&with(i, axis, i[axis] % extent)));
        check(repeat_interleave(&x.tensor, axis, 2), &doubled, |i| x.at(&with(i, axis, i[axis] / 2)));

        check(reverse(&x.tensor, &[axis]), shape, |i| x.at(&with(i, axis, extent - 1 - i[axis])));

        let y = Sample::new(rng, x.tensor.dtype(), &with(shape, axis, 1), 100);
        check(broadcast(&y.tensor, shape), shape, |i| y.at(&with(i, axis, 0)));
        let joined = |i: &[usize]| if i[axis] == 0 { y.at(i) } else { x.at(&with(i, axis, i[axis] - 1)) };
        check(concat(&[&y.tensor, &x.tensor], axis), &with(shape, axis, extent + 1), joined);

        let mut padding = vec![(0, 0); shape.len()];
        padding[axis] = (1, 2);
        let padded = |i: &[usize]| if (1..=extent).contains(&i[axis]) { joined(i) } else { 9.0 };
        check(pad(&x.tensor, &padding, 9.0), &with(shape, axis, extent + 3), padded);
    });
}

#[test]
fn broadcasting() {
    for_samples(|rng, x, shape, axis| {
        let small: Vec<usize> = shape[axis..].iter().map(|&extent| if rng.random() { extent } else { 1 }).collect();
        let y = Sample::new(rng, x.tensor.dtype(), &small, 100);
        let other = |index: &[usize]| y.at(&index[axis..].iter().zip(&small).map(|(i, n)| i % n).collect::<Vec<_>>());
        check(binary(Binary::Maximum, &y.tensor, &x.tensor, x.tensor.dtype()), shape, |i| other(i).max(x.at(i)));
        check(binary(Binary::Subtract, &x.tensor, &y.tensor, DType::F32), shape, |i| x.at(i) - other(i));
    });
}

#[test]
fn reductions() {
    for_samples(|rng, x, shape, axis| {
        let axes = [axis, rng.random_range(0..shape.len())];
        let collapse = |index: &[usize], value| with(&with(index, axes[0], value), axes[1], value);
        let result = collapse(shape, 1);
        let mut groups = vec![Vec::new(); result.iter().product()];
        for index in coordinates(shape) {
            groups[position(&result, &collapse(&index, 0))].push(x.at(&index));
        }
        let group = |index: &[usize]| groups[position(&result, index)].iter().copied();
        let largest = |index: &[usize]| group(index).fold(0.0, f32::max);

        let over = Over::new(axes.map(|axis| axis as i64), shape.len(), true).unwrap();
        check(reduce(&x.tensor, Combine::Sum, &over, DType::F32), &result, |index| group(index).sum());
        check(reduce(&x.tensor, Combine::Max, &over, DType::F32), &result, largest);
        check(argmax(&x.tensor, &over), &result, |index| {
            let top = largest(index);
            group(index).position(|value| value == top).unwrap() as f32
        });
    });
}

#[test]
fn scans_and_top_k() {
    for_samples(|_, x, shape, axis| {
        if shape[axis] <= 70 {
            let total = |index: &[usize]| x.line(index, axis)[..=index[axis]].iter().sum();
            check(scan(&x.tensor, Combine::Sum, axis, DType::F32), shape, total);
        }
        let result = with(shape, axis, shape[axis].min(3));
        let ranked = |index: &[usize]| {
            let mut line: Vec<_> = x.line(index, axis).into_iter().enumerate().collect();
            line.sort_by(|a, b| b.1.total_cmp(&a.1));
            line[index[axis]]
        };
        let [values, positions] = first_sorted(&x.tensor, axis, Order::Descending, result[axis]).unwrap();
        check(Ok(values), &result, |index| ranked(index).1);
        check(Ok(positions), &result, |index| ranked(index).0 as f32);
    });
}

#[test]
fn gathers_and_scatters() {
    for_samples(|rng, x, shape, axis| {
        let part: Vec<usize> = shape.iter().map(|&extent| rng.random_range(1..=extent)).collect();
        let indices = Sample::new(rng, DType::U32, &part, shape[axis]);
        let target = |index: &[usize]| with(index, axis, indices.at(index) as usize);
        check(gather(&x.tensor, axis, &indices.tensor), &part, |index| x.at(&target(index)));

        for combine in [None, Some(Combine::Min)] {
            let mut expected = x.values.clone();
            for index in coordinates(&part) {
                let slot = &mut expected[position(shape, &target(&index))];
                *slot = if combine.is_some() { slot.min(x.at(&index)) } else { x.at(&index) };
            }
            let found = scatter(&x.tensor, axis, &indices.tensor, &x.tensor, combine);
            check(found, shape, |index| expected[position(shape, index)]);
        }
    });
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let values: Vec<f32> = (0..300 * 700).map(|i| (i as f32).sin()).collect();
    let x = Tensor::from_slice(&[300, 700], &values).unwrap();
    let results = |threads| {
        let sum = |dim| reduce(&x, Combine::Sum, &Over::new([dim], 2, false).unwrap(), DType::F32);
        let all = || [sum(0), sum(1), permute(&x, &[1, 0]), x.cast(DType::Bfp4), concat(&[&x, &x], 1)];
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(all).map(Result::unwrap)
    };
    let alone = results(1);
    assert_eq!(alone, results(3));
    check(Ok(alone[2].clone()), &[700, 300], |index| values[index[1] * 700 + index[0]]);
    check(Ok(alone[4].clone()), &[300, 1400], |index| values[index[0] * 700 + index[1] % 700]);
}
