//! Random attributes, types and locations, as text.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttnn_ir::builtin::FloatKind;

/// The names of the resources that a module may refer to. The last never has data.
pub const RESOURCES: [&str; 4] = ["blob0", "blob1", "needs quotes", "elided"];

pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.0).expect("there is a choice").clone()
    }

    /// `count` items with commas between them.
    pub fn repeat(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        (0..count).map(|_| item(self)).collect::<Vec<_>>().join(", ")
    }

    /// Up to `most` items with commas between them.
    pub fn list(&mut self, most: usize, item: impl FnMut(&mut Self) -> String) -> String {
        let count = self.below(most + 1);
        self.repeat(count, item)
    }

    pub fn maybe(&mut self, odds: usize, item: impl FnOnce(&mut Self) -> String) -> String {
        if self.one_in(odds) { item(self) } else { String::new() }
    }

    pub fn hex(&mut self, bytes: usize) -> String {
        (0..bytes).map(|_| format!("{:02X}", self.below(256))).collect()
    }

    /// Up to `width` bits, often far fewer.
    fn bits(&mut self, width: u32) -> u128 {
        let width = if self.one_in(2) { width } else { self.0.random_range(0..=width) };
        self.0.random::<u128>().checked_shr(128 - width.min(128)).unwrap_or(0)
    }

    pub fn string(&mut self) -> String {
        let pieces =
            ["a", "name", "x.y", " ", "\\\"", "\\\\", "\\n", "\\00", "\\FF", "é", "名", "7", "$", "-", "<", "//"];
        format!("\"{}\"", (0..self.below(4)).map(|_| self.pick(&pieces)).collect::<String>())
    }

    fn symbol(&mut self) -> String {
        self.pick(&["@a", "@main", "@x.y$z", "@\"two words\"", "@\"7\""]).to_owned()
    }

    fn scalar(&mut self) -> Scalar {
        match self.below(6) {
            0 => Scalar::Index,
            1 => Scalar::Float(self.pick(&[FloatKind::F32, FloatKind::F64, FloatKind::BF16])),
            2 => Scalar::Float(self.pick(FloatKind::ALL)),
            _ => Scalar::Integer(
                self.pick(&["i", "i", "si", "ui"]),
                self.pick(&[1, 1, 3, 8, 9, 16, 32, 32, 63, 64, 65, 128, 200]),
            ),
        }
    }

    fn number(&mut self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Integer("i", 1) => self.one_in(2).to_string(),
            Scalar::Integer("ui", width) => self.bits(width).to_string(),
            Scalar::Integer(_, width) if self.one_in(2) => self.bits(width - 1).to_string(),
            Scalar::Integer(_, width) => format!("-{}", self.bits((width - 1).min(127)) + 1),
            Scalar::Index => self.number(Scalar::Integer("i", 64)),
            // The far exponents of these take seconds to print in a debug build, so they are kept rare.
            Scalar::Float(kind) if kind.width() > 64 && self.one_in(2) => {
                let high_exponent = kind.width() - 9;
                let near_one = self.bits(high_exponent) | self.pick(&[0x7f, 0x80, 0x17f, 0x180]) << high_exponent;
                format!("{:#X}", if self.one_in(64) { self.bits(kind.width()) } else { near_one })
            }
            Scalar::Float(kind) if kind.width() <= 64 && self.one_in(2) => format!("{:#X}", self.bits(kind.width())),
            // This format has no sign and no zero.
            Scalar::Float(FloatKind::F8E8M0FNU) => self.pick(&["1.0", "0.25", "64.0"]).to_owned(),
            Scalar::Float(_) if self.one_in(2) => {
                self.pick(&["0.0", "-0.0", "1.0", "0.1", "-2.5", "3.14159265358979"]).to_owned()
            }
            Scalar::Float(_) => format!("{}.{}e{}", self.below(10), self.bits(30), self.below(12) as i32 - 8),
        }
    }

    fn static_shape(&mut self) -> Vec<usize> {
        (0..self.below(4)).map(|_| self.pick(&[1, 2, 2, 3, 5])).collect()
    }

    fn dims(&mut self, rank: usize, sizes: &[&str]) -> String {
        (0..rank).map(|_| format!("{}x", self.pick(sizes))).collect()
    }

    fn element_type(&mut self) -> String {
        match self.below(8) {
            0 => format!("complex<{}>", self.pick(&["f32", "f64", "i16"])),
            1 => format!("vector<4x{}>", self.scalar()),
            _ => self.scalar().to_string(),
        }
    }

    fn memory_space(&mut self) -> String {
        self.maybe(2, |r| format!(", {}", r.pick(&["0", "1", "3 : i32", "\"shared\"", "{a}"])))
    }

    pub fn ty(&mut self, depth: usize) -> String {
        let rank = self.below(4);
        let sizes = ["?", "0", "1", "4", "300", "5000000000"];
        let types = |r: &mut Self| r.list(2, |r| r.ty(depth - 1));
        match self.below(if depth == 0 { 4 } else { 15 }) {
            0 => "i32".to_owned(),
            1 | 2 => self.element_type(),
            3 => self.pick(&["none", "!x.t", "!y.pair<i32, [1, \"]\"]>", "!x<\"odd text\">", "!y<a -> b>"]).to_owned(),
            4 => format!("tuple<{}>", types(self)),
            5 => format!("tuple<({}) -> ({})>", types(self), types(self)),
            6 | 7 => format!("tensor<{}{}>", self.dims(rank, &sizes), self.element_type()),
            8 => format!("tensor<{}{}, [{}]>", self.dims(rank, &sizes), self.scalar(), self.attribute(depth - 1)),
            9 => format!("tensor<*x{}>", self.element_type()),
            10 => format!("memref<*x{}{}>", self.element_type(), self.memory_space()),
            11 => {
                let layout = match self.below(3) {
                    0 => format!(", {}", self.affine_map(rank)),
                    1 => format!(", {}", self.strided(rank)),
                    _ => String::new(),
                };
                format!("memref<{}{}{layout}{}>", self.dims(rank, &sizes), self.element_type(), self.memory_space())
            }
            12 => format!("vector<{}{}>", self.dims(rank, &["1", "4", "[8]"]), self.scalar()),
            13 => format!("tensor<2x{}>", self.quantized()),
            _ => self.quantized(),
        }
    }

    fn quantized(&mut self) -> String {
        let storage = self.pick(&["i8", "u8", "i32", "u4", "si16", "i8<-127:127>", "u16<1:1000>"]);
        let expressed = self.pick(&["f32", "f16", "bf16", "f64"]);
        let scale = |r: &mut Self| format!("0.{}1{}", r.below(100), r.maybe(2, |r| format!(":{}", r.below(8))));
        match self.below(5) {
            0 => format!("!quant.any<{storage}{}>", self.maybe(2, |_| format!(":{expressed}"))),
            1 => format!("!quant.calibrated<{expressed}<-0.{}:1.5>>", self.below(1000)),
            2 => format!("!quant.uniform<{storage}:{expressed}, {}>", scale(self)),
            3 => format!("!quant.uniform<{storage}:{expressed}:{}, {{{}}}>", self.below(3), self.repeat(3, scale)),
            _ => {
                let rows = self.repeat(2, |r| format!("{{{}}}", r.repeat(3, scale)));
                format!("!quant.uniform<{storage}:{expressed}:{{0:1, 1:32}}, {{{rows}}}>")
            }
        }
    }

    fn affine_expr(&mut self, dims: usize, depth: usize) -> String {
        let factor = self.pick(&["1", "2", "4", "6", "32", "s0"]);
        match self.below(if depth == 0 { 3 } else { 8 }) {
            0 | 1 if dims > 0 => format!("d{}", self.below(dims)),
            0..=2 => self.pick(&["0", "1", "-3", "8", "s0"]).to_owned(),
            3..=5 => format!(
                "({} {} {})",
                self.affine_expr(dims, depth - 1),
                self.pick(&["+", "-"]),
                self.affine_expr(dims, depth - 1)
            ),
            _ => format!(
                "({} {} {factor})",
                self.affine_expr(dims, depth - 1),
                self.pick(&["*", "*", "floordiv", "ceildiv", "mod"])
            ),
        }
    }

    fn affine_head(dims: usize) -> String {
        format!("({})[s0]", (0..dims).map(|dim| format!("d{dim}")).collect::<Vec<_>>().join(", "))
    }

    fn affine_map(&mut self, dims: usize) -> String {
        format!("affine_map<{} -> ({})>", Self::affine_head(dims), self.list(3, |r| r.affine_expr(dims, 2)))
    }

    fn strided(&mut self, rank: usize) -> String {
        let number = |r: &mut Self| r.pick(&["?", "1", "16", "-4"]).to_owned();
        format!("strided<[{}]{}>", self.repeat(rank, number), self.maybe(2, |r| format!(", offset: {}", number(r))))
    }

    fn nested(&mut self, shape: &[usize], element: &dyn Fn(&mut Self) -> String) -> String {
        match shape {
            [] => element(self),
            [size, inner @ ..] => format!("[{}]", self.repeat(*size, |r| r.nested(inner, element))),
        }
    }

    fn dense(&mut self) -> String {
        let mut shape = self.static_shape();
        let scalar = self.scalar();
        if self.one_in(12) {
            // Long enough to be printed in hexadecimal.
            shape = vec![101 + self.below(20)];
        }
        let dims: String = shape.iter().map(|size| format!("{size}x")).collect();
        let listed = if self.one_in(4) { &[][..] } else { &shape };
        match self.below(10) {
            0 => format!("dense<> : tensor<0x{dims}{scalar}>"),
            1 => format!(
                "dense<{}> : tensor<{dims}!x.string>",
                self.nested(listed, &|r| r.pick(&["\"a\"", "\"b c\""]).to_owned())
            ),
            2 => {
                let part = self.pick(&[Scalar::Float(FloatKind::F32), Scalar::Integer("i", 16)]);
                let pairs = self.nested(listed, &|r| format!("({})", r.repeat(2, |r| r.number(part))));
                format!("dense<{pairs}> : tensor<{dims}complex<{part}>>")
            }
            3 => format!("dense<\"0x{}\"> : tensor<{dims}i16>", self.hex(2 * listed.iter().product::<usize>())),
            _ => format!(
                "dense<{}> : {}<{dims}{scalar}>",
                self.nested(listed, &|r| r.number(scalar)),
                self.pick(&["tensor", "tensor", "vector"])
            ),
        }
    }

    fn dense_array(&mut self) -> String {
        let element = match self.below(3) {
            0 => Scalar::Float(self.pick(&[FloatKind::F32, FloatKind::F64, FloatKind::BF16])),
            _ => Scalar::Integer("i", self.pick(&[1, 8, 16, 32, 64])),
        };
        let elements = self.list(4, |r| r.number(element));
        format!("array<{element}{}{elements}>", if elements.is_empty() { "" } else { ": " })
    }

    /// The entries of a dictionary, with distinct keys.
    pub fn entries(&mut self, depth: usize) -> String {
        let keys = ["z", "a", "x.y", "\"two words\"", "B", "_0", "\"é\""];
        let first = self.below(keys.len());
        let mut keys = keys.iter().cycle().skip(first);
        self.list(3, |r| format!("{} = {}", keys.next().expect("the keys cycle"), r.attribute(depth)))
    }

    pub fn attribute(&mut self, depth: usize) -> String {
        let scalar = self.scalar();
        let rank = self.below(4);
        match self.below(if depth == 0 { 15 } else { 22 }) {
            0 => self.pick(&["unit", "true", "false", "1", "2.5", "-7"]).to_owned(),
            1..=3 => match self.number(scalar) {
                word if word == "true" || word == "false" => word,
                number => format!("{number} : {scalar}"),
            },
            4 => self.string() + &self.maybe(4, |_| format!(" : {scalar}")),
            5 => (0..=rank).map(|_| self.symbol()).collect::<Vec<_>>().join("::"),
            6..=8 => self.dense(),
            9 => self.dense_array(),
            10 => self.affine_map(rank),
            11 => {
                let constraint = |r: &mut Self| format!("{} {} 0", r.affine_expr(rank, 2), r.pick(&[">=", "=="]));
                format!("affine_set<{} : ({})>", Self::affine_head(rank), self.list(2, constraint))
            }
            12 => self
                .pick(&[
                    "#x.a",
                    "#y.b<1, [2]>",
                    "#x<\"odd text\">",
                    "#y.c<\"}\"> : i32",
                    "distinct[0]<>",
                    "distinct[1]<7>",
                ])
                .to_owned(),
            13 => format!("dense_resource<\"{}\"> : tensor<4xi8>", self.pick(&RESOURCES)),
            14 => format!(
                "sparse<[[0, {}], [1, 2]], [{}]> : tensor<2x4x{scalar}>",
                rank,
                self.repeat(2, |r| r.number(scalar))
            ),
            15 => self.strided(rank),
            16 | 17 => format!("[{}]", self.list(3, |r| r.attribute(depth - 1))),
            18 => format!("{{{}}}", self.entries(depth - 1)),
            19 => format!("loc({})", self.location(depth - 1)),
            20 => format!("({}) -> {scalar}", self.list(2, |r| r.ty(depth - 1))),
            _ => self.ty(depth - 1),
        }
    }

    pub fn location(&mut self, depth: usize) -> String {
        let file = self.pick(&["\"a.py\"", "\"dir/b c.mlir\""]);
        let line = self.below(300);
        let column = self.below(9);
        match self.below(if depth == 0 { 7 } else { 11 }) {
            0 => "unknown".to_owned(),
            1 => self.string(),
            2 => format!("{file}:{line}"),
            3 => format!("{file}:{line}:{} to :{}", column + 1, self.below(12)),
            4 => format!("{file}:{line}:{} to {}:{}", column + 1, line + self.below(2), self.below(12)),
            5 | 6 => format!("{file}:{line}:{column}"),
            7 => format!("{}({})", self.string(), self.location(depth - 1)),
            8 => format!("callsite({} at {})", self.location(depth - 1), self.location(depth - 1)),
            _ => {
                let metadata = self.maybe(3, |r| format!("<{}>", r.attribute(0)));
                format!("fused{metadata}[{}]", self.list(3, |r| r.location(depth - 1)))
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Scalar {
    Integer(&'static str, u32),
    Index,
    Float(FloatKind),
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Integer(prefix, width) => write!(f, "{prefix}{width}"),
            Self::Index => f.write_str("index"),
            Self::Float(kind) => f.write_str(kind.name()),
        }
    }
}
