//! Files that are broken, or made to exhaust the reader.

use ttnn_ir::bytecode::{self, WriteOptions};
use ttnn_ir::text::MAX_NESTING;

use super::{check_refused, check_round_trip, encode, lenient, print, read};
use crate::differential::{Random, module};

/// Numbers in the nine-byte form, which holds any.
fn numbers(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|value| [0].into_iter().chain(value.to_le_bytes())).collect()
}

/// A version 0 file in which op name 0 is `x.x`, attribute 0 is `loc(unknown)` and attribute 1 is `"x"`.
fn file(more_attributes: &[Vec<u64>], ir: &[u8]) -> Vec<u8> {
    let attributes: Vec<Vec<u8>> =
        [vec![15], vec![2, 1]].iter().chain(more_attributes).map(|parts| numbers(parts)).collect();
    let count = attributes.len() as u64;
    let sizes: Vec<u64> = attributes.iter().map(|bytes| bytes.len() as u64 * 2 + 1).collect();
    let sections = [
        [&numbers(&[2, 2, 8])[..], b"builtin\0x\0"].concat(),
        numbers(&[2, 0, 1, 1, 1, 1]),
        attributes.concat(),
        numbers(&[&[count, 0, 0, count], &sizes[..]].concat()),
        ir.to_vec(),
    ];
    let mut bytes = b"ML\xefR\x01\0".to_vec();
    for (id, section) in (0..).zip(sections) {
        bytes.extend([&[id], &numbers(&[section.len() as u64])[..], &section].concat());
    }
    bytes
}

/// A block that holds one `x.x` at an unknown location. `mask` says which parts `rest` has.
fn block(mask: u8, rest: &[u64]) -> Vec<u8> {
    [numbers(&[2, 0]), vec![mask], numbers(&[0]), numbers(rest)].concat()
}

/// A file whose op has the attribute `x`: the last of `attributes`, which are numbered from 2.
fn with_attribute(mut attributes: Vec<Vec<u64>>) -> Vec<u8> {
    let last = attributes.len() as u64 + 1;
    attributes.push(vec![1, 1, 1, last]);
    file(&attributes, &block(1, &[last + 1]))
}

/// `unit` inside `depth` arrays, each of which lists the one below `width` times.
fn arrays(depth: u64, width: u64) -> Vec<u8> {
    let levels = (2..depth + 2).map(|below| [vec![0, width], vec![below; width as usize]].concat());
    with_attribute([vec![7]].into_iter().chain(levels).collect())
}

/// `depth` ops, each in the one region of the one before.
fn regions(depth: usize, values: u64) -> Vec<u8> {
    file(&[], &[block(16, &[2, 1, values]).repeat(depth), block(0, &[])].concat())
}

#[test]
fn handmade_files_are_read() {
    let mut ctx = lenient();
    let module = read(&mut ctx, &arrays(2, 2)).unwrap();
    assert!(print(&ctx, module).contains("{x = [[unit, unit], [unit, unit]]}"));
    let module = read(&mut ctx, &regions(3, 0)).unwrap();
    assert_eq!(module.walk(&ctx).count(), 5);
}

#[test]
fn limits_are_enforced() {
    const HUGE: u64 = 1 << 60;
    let cases = [
        (with_attribute(vec![vec![0, 1, 2]]), "contains itself"),
        (with_attribute(vec![vec![0, 1, 3], vec![0, 1, 2]]), "contains itself"),
        (arrays(50_000, 1), "nested more than"),
        (arrays(100, 2), "expand to more than"),
        (regions(50_000, 0), "regions are nested more than"),
        (regions(150, 2_000), "more is announced than the file can hold"),
        (with_attribute(vec![vec![0, HUGE]]), "ends early"),
        (with_attribute(vec![vec![0, 1, HUGE]]), "there is no attribute number"),
        (file(&[], &block(2, &[HUGE])), "ends early"),
        (file(&[], &block(4, &[1, 0])), "there is no value number 0"),
        (file(&[], &block(8, &[1, 0])), "there is no block number 0"),
        (file(&[], &block(16, &[HUGE])), "ends early"),
        (file(&[], &block(16, &[2, HUGE, 0])), "ends early"),
        (file(&[], &block(16, &[2, 1, HUGE])), "ends early"),
        (file(&[], &[block(16, &[2, 1, 1]), block(4, &[1, 0])].concat()), "used but never defined"),
        (b"ML\xefR\x0f".to_vec(), "version 7 is not supported"),
        (b"module {}".to_vec(), "not MLIR bytecode"),
    ];
    for (bytes, expected) in cases {
        check_refused(lenient(), &bytes, &[expected]);
    }
}

#[test]
fn the_deepest_text_fits() {
    let depth = MAX_NESTING - 3;
    let attribute = format!(r#""x.a"() {{a = {}1{}}} : () -> ()"#, "[".repeat(depth), "]".repeat(depth));
    check_round_trip(lenient, &attribute, 6);
    check_round_trip(lenient, &("\"x.a\"() ({".repeat(depth) + &"}) : () -> ()".repeat(depth)), 6);
}

#[test]
fn a_truncated_file_is_refused() {
    let bytes =
        encode(lenient(), r#"func.func @f(%x: i32) -> i32 attributes {x.a = [1.0, "b"]} { return %x : i32 }"#, 6);
    for len in 4..bytes.len() {
        check_refused(lenient(), &bytes[..len], &["truncated"]);
    }
}

/// Whatever is still accepted must print, and must write as a file that is accepted too.
#[test]
fn mutated_files_never_panic() {
    let rounds = std::env::var("TTNN_MUTATIONS").map_or(40, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    let mut refused = 0;
    for seed in 0..14 {
        let version = seed as u32 % 7;
        let original = encode(lenient(), &module(seed, version >= 5), version);
        let mut random = Random::new(seed);
        for _ in 0..rounds {
            let mut bytes = original.clone();
            for _ in 0..=random.below(2) {
                let at = random.below(bytes.len());
                let from = random.below(bytes.len());
                let choices = [bytes[at] ^ 1 << random.below(8), bytes[at].wrapping_add(2), bytes[from], 0, 1, 0xff];
                bytes[at] = random.pick(&choices);
            }
            let mut ctx = lenient();
            let Ok(module) = read(&mut ctx, &bytes) else {
                refused += 1;
                continue;
            };
            accepted += 1;
            print(&ctx, module);
            read(&mut lenient(), &bytecode::write(&ctx, module, &WriteOptions::new()).unwrap()).unwrap();
        }
    }
    assert!(accepted > 0 && refused > 0, "{accepted} accepted, {refused} refused");
}
