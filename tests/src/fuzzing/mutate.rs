//! Edits of MLIR text by words and lines, which leave far more programs well-formed than edits of bytes do.

use rand::Rng;
use rand::seq::IndexedRandom;
use ttnn_ir::Dialect;
use ttnn_ops::ttnn::Ttnn;

const NUMBERS: &str = "0 0 1 1 2 3 4 5 7 8 31 32 33 64 -1 -2 255 65536 2147483647 -2147483648 4294967295 4294967296 \
                       4611686018427387904 9223372036854775807 -9223372036854775808";

/// Words that can stand for one another.
const KINDS: [&str; 5] = [
    "f32 bf16 f16 f64 i1 i8 i32 si32 ui8 ui16 ui32 i64 si64 index",
    "true false",
    "dram l1 system_memory l1_small",
    "interleaved height_sharded width_sharded block_sharded",
    "sum max min mean prod invalid",
];

/// `source` with one random edit.
pub fn mutate(rng: &mut impl Rng, source: &str) -> String {
    if rng.random_ratio(1, 8) { edit_lines(rng, source) } else { edit_words(rng, source) }
}

fn edit_lines(rng: &mut impl Rng, source: &str) -> String {
    let mut lines: Vec<_> = source.split('\n').collect();
    let [here, there] = [(); 2].map(|()| rng.random_range(0..lines.len()));
    match rng.random_range(0..3) {
        0 => _ = lines.remove(here),
        1 => lines.insert(there, lines[here]),
        _ => lines.swap(here, there),
    }
    lines.join("\n")
}

fn edit_words(rng: &mut impl Rng, source: &str) -> String {
    let mut words = words(source);
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let wants_number = rng.random_bool(0.6);
    let mut places: Vec<_> = (0..words.len())
        .filter(|&at| if wants_number { is_number(words[at]) } else { words[at].len() > 1 && !is_number(words[at]) })
        .collect();
    // Layouts hold most of a program's numbers, and few of its faults.
    let spares_layouts = rng.random_bool(0.8);
    let in_layout = in_layouts(&words);
    places.retain(|&at| !(spares_layouts && in_layout[at]));
    let Some(&at) = places.choose(rng) else { return source.to_owned() };
    let old = words[at];
    if wants_number && rng.random_ratio(1, 6) {
        // One more or one fewer entry of a list, or axis of a shape.
        let entry = [old, words.get(at + 1).copied().unwrap_or_default()].concat();
        let new = if rng.random() { String::new() } else { entry.repeat(2) };
        let after = words.get(at + 2..).unwrap_or_default().concat();
        return [words[..at].concat(), new, after].concat();
    }
    let kind =
        if wants_number { Some(NUMBERS) } else { KINDS.into_iter().find(|kind| kind.split(' ').any(|it| it == old)) };
    let choices: Vec<_> = match kind {
        Some(kind) => kind.split(' ').collect(),
        None if old.starts_with("ttnn.") => Ttnn::INFO.ops().iter().map(|op| op.name()).collect(),
        None => {
            words.iter().copied().filter(|word| word.len() > 1 && word.chars().next() == old.chars().next()).collect()
        }
    };
    let new = *choices.choose(rng).unwrap_or(&old);
    // A type is spelled at its definition and at each use, and only an edit of them all keeps those the same.
    if kind.is_some() && rng.random_bool(0.6) {
        for word in words.iter_mut().filter(|word| **word == old) {
            *word = new;
        }
    }
    words[at] = new;
    words.concat()
}

/// For each word, whether it lies between the start of a layout and its memory space.
fn in_layouts(words: &[&str]) -> Vec<bool> {
    let mut inside = false;
    let step = |&word: &&str| {
        inside = word == "#ttnn.ttnn_layout" || (inside && word != "#ttnn.buffer_type" && word != "\n");
        inside
    };
    words.iter().map(step).collect()
}

/// Names, runs of digits, and single other characters. The `x` of a shape stands alone.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::<&str>::new();
    while let Some(first) = text.chars().next() {
        let is_cross = first == 'x' && words.last().is_some_and(|last| last.bytes().all(|byte| byte.is_ascii_digit()));
        let goes_on = |c: char| match first {
            '0'..='9' => c.is_ascii_digit(),
            'a'..='z' | 'A'..='Z' | '%' | '@' | '#' if !is_cross => c.is_ascii_alphanumeric() || "_.".contains(c),
            _ => false,
        };
        let rest = text[first.len_utf8()..].trim_start_matches(goes_on);
        words.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    words
}
