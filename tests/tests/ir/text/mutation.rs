//! Damaged text is refused with a place, or else prints as text that reads back the same.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttnn_ir::text::PrintOptions;

use super::programs::{FUNCTIONS, LOCATED, RESOURCES};
use super::{open_context, reprint_in};

const ATTRIBUTES: &str = r#"!t = tuple<vector<2x[3]xf16>, memref<?xi8, strided<[1], offset: ?>, 3>>
"a.b"() {
  a = [-1 : i130, 0x7F : f8E4M3FN, 1.5e3 : bf16, "s\0A" : !t, @a::@b, array<i1: true>, distinct[1]<unit>],
  b = dense<[[(1, 2)], [(3, 4)]]> : tensor<2x1xcomplex<i7>>, c = dense<"0x0102"> : tensor<2xi8>,
  d = sparse<[[0, 1], [1, 1]], [1.0, 2.0]> : tensor<2x2xf32>, e = #a.b<"x" -> [1]> : index,
  f = affine_set<(i)[n] : (i * 4 - (i floordiv 2) * 2 + n mod 3 >= 1)>, g = !quant.uniform<i8:f32, 0.5:1>
} : () -> () loc(fused<"m">["a":1:2 to :3, "n"(unknown)])"#;

const INSERTIONS: &[&str] = &[
    "<",
    ">",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "\"",
    "\\",
    "-",
    "0",
    "x",
    "?",
    ",",
    "#",
    "%",
    "é",
    "\n",
    "9223372036854775807",
];

fn mutate(rng: &mut ChaCha8Rng, source: &str) -> String {
    let mut text: Vec<char> = source.chars().collect();
    for _ in 0..rng.random_range(1..3) {
        let start = rng.random_range(0..text.len());
        let end = text.len().min(start + rng.random_range(0..4));
        let from = rng.random_range(0..text.len());
        let replacement: Vec<char> = match rng.random_range(0..3) {
            0 => Vec::new(),
            1 => INSERTIONS.choose(rng).unwrap().chars().collect(),
            _ => text[from..].iter().take(rng.random_range(1..12)).copied().collect(),
        };
        text.splice(start..end, replacement);
    }
    text.into_iter().collect()
}

#[test]
fn damaged_text_never_panics() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let options = PrintOptions::new();
    let mut accepted = 0;
    for original in [FUNCTIONS, LOCATED, RESOURCES, ATTRIBUTES].into_iter().cycle().take(6000) {
        let source = mutate(&mut rng, original);
        match reprint_in(&mut open_context(), &source, options) {
            Ok(printed) => {
                accepted += 1;
                assert_eq!(reprint_in(&mut open_context(), &printed, options).as_ref(), Ok(&printed), "from {source}");
            }
            Err(error) => assert!(error.position().is_some(), "{error} for {source}"),
        }
    }
    assert!((300..3000).contains(&accepted), "{accepted} were accepted, so the test says little about one outcome");
}
