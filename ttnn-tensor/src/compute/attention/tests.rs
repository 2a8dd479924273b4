use super::*;
use crate::compute::samples::{assert_close, random, values};

const HEADS: usize = 4;
const WIDTH: usize = 24;
/// More than one block of queries, and more than one step of the product.
const KEYS: usize = 150;

/// Two users with two heads of keys each. `sees(position, key)` says what a query attends to.
fn naive(attention: Attention<'_>, sees: impl Fn(usize, usize) -> bool) -> Vec<f32> {
    let [query, key, value, mask, sinks] =
        [attention.query, attention.key, attention.value, attention.mask.unwrap(), attention.sinks.unwrap()]
            .map(values);
    let queries = attention.query.shape()[2];
    let mut result = Vec::new();
    for (row, query) in query.chunks(WIDTH).enumerate() {
        let user = row / queries / HEADS;
        let head = row / queries % HEADS;
        let index = row % queries;
        let position = attention.positions.unwrap()[user] as usize + index;
        let stored = |k: usize| ((user * 2 + head / 2) * KEYS + k) * WIDTH;
        let weight = |k: usize| {
            let dot: f32 = query.iter().zip(&key[stored(k)..]).map(|(q, k)| q * k).sum();
            if sees(position, k) { (dot * 0.5 + mask[(user * queries + index) * KEYS + k]).exp() } else { 0.0 }
        };
        let weights: Vec<f32> = (0..KEYS).map(weight).collect();
        let total = weights.iter().sum::<f32>() + (0.5 * sinks[head]).exp();
        result.extend((0..WIDTH).map(|d| (0..KEYS).map(|k| weights[k] * value[stored(k) + d]).sum::<f32>() / total));
    }
    result
}

#[test]
fn every_reach_gives_the_naive_result() {
    let [key, value] = [1, 2].map(|seed| random(DType::Bf16, &[2, 2, KEYS, WIDTH], seed));
    let sinks = random(DType::F32, &[HEADS], 3);
    for (queries, positions) in [(1, [149, 3]), (55, [0, 90])] {
        let query = random(DType::F32, &[2, HEADS, queries, WIDTH], 4);
        let mask = random(DType::F32, &[2, 1, queries, KEYS], 5);
        let check = |reach, sees: fn(usize, usize) -> bool| {
            let attention = Attention {
                scale: Some(0.5),
                mask: Some(&mask),
                sinks: Some(&sinks),
                positions: Some(&positions),
                ..Attention::new(&query, &key, &value, reach)
            };
            assert_close(&values(&attention.run(DType::F32).unwrap()), &naive(attention, sees), 1e-5);
        };
        check(Reach::All, |_, _| true);
        check(Reach::Causal, |position, key| key <= position);
        check(Reach::Trailing(10), |position, key| key <= position && position - key < 10);
        check(Reach::Around(5), |position, key| position.abs_diff(key) <= 5);
    }
}

#[test]
fn an_idle_user_gets_zeros_and_a_position_past_the_cache_is_refused() {
    let query = random(DType::F32, &[1, 1, 1, 4], 1);
    let cache = random(DType::F32, &[1, 1, 8, 4], 2);
    let at = |position| {
        Attention { positions: Some(&[position]), ..Attention::new(&query, &cache, &cache, Reach::Causal) }
            .run(DType::F32)
    };
    assert_eq!(values(&at(-1).unwrap()), [0.0; 4]);
    assert_eq!(at(8).unwrap_err().to_string(), "cache position 8 is out of range: there are 8");
}
