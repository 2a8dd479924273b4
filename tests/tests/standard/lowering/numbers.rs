//! Every op of `arith`, `index` and `math`, on numbers of both signs.

use ttnn_tests::standard::mlir_runner;

use super::{PRELUDE, WAY_DOWN, check, lower};

/// A `main` that prints `%r` after each of `snippets`, for each pair `%a` and `%b` of constants of the type `T`.
struct Table {
    ty: &'static str,
    pairs: &'static [(&'static str, &'static str)],
    functions: Vec<String>,
}

impl Table {
    fn new(ty: &'static str, pairs: &'static [(&'static str, &'static str)]) -> Self {
        Self { ty, pairs, functions: Vec::new() }
    }

    /// Adds `template` once for each of `words`, which takes the place of `OP`. Its `%r` has the type `result`.
    fn add(mut self, words: &str, template: &str, result: &str) -> Self {
        let result = result.replace('T', self.ty);
        let show = match result.as_str() {
            "index" => "call @show(%r) : (index) -> ()".to_owned(),
            "f64" => "call @show_float(%r) : (f64) -> ()".to_owned(),
            "f32" => "%s = arith.extf %r : f32 to f64  call @show_float(%s) : (f64) -> ()".to_owned(),
            integer => format!("%s = arith.index_cast %r : {integer} to index  call @show(%s) : (index) -> ()"),
        };
        for word in words.split_whitespace() {
            let body = template.replace('T', self.ty).replace("OP", word);
            let number = self.functions.len();
            let ty = self.ty;
            self.functions.push(format!("func.func @f{number}(%a: {ty}, %b: {ty}) {{ {body}  {show}  return }}"));
        }
        self
    }

    #[track_caller]
    fn check(self) {
        let ty = self.ty;
        let mut main = String::new();
        for (pair, (a, b)) in self.pairs.iter().enumerate() {
            main += &format!("%a{pair} = arith.constant {a} : {ty}  %b{pair} = arith.constant {b} : {ty}\n");
            for number in 0..self.functions.len() {
                main += &format!("call @f{number}(%a{pair}, %b{pair}) : ({ty}, {ty}) -> ()\n");
            }
        }
        check(&format!("{}\nfunc.func @main() {{ {main} return }}", self.functions.join("\n")));
    }
}

const INTEGERS: &[(&str, &str)] = &[("7", "2"), ("-7", "2"), ("7", "-2"), ("-8", "-2"), ("0", "-5"), ("127", "127")];
const PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn integers() {
    let binary =
        "addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi andi ori xori maxsi maxui minsi minui";
    Table::new("i8", INTEGERS)
        .add(binary, "%r = arith.OP %a, %b : T", "T")
        .add("shli shrsi shrui", "%n = arith.constant 3 : T  %r = arith.OP %a, %n : T", "T")
        .add(PREDICATES, "%c = arith.cmpi OP, %a, %b : T  %r = arith.select %c, %a, %b : T", "T")
        .add("mulsi_extended mului_extended", "%l, %h = arith.OP %a, %b : T  %r = arith.subi %l, %h : T", "T")
        .add("addui_extended", "%sum, %r = arith.OP %a, %b : T, i1", "i1")
        .add("extsi extui", "%r = arith.OP %a : T to i32", "i32")
        .add("trunci", "%r = arith.OP %a : T to i3", "i3")
        .add("sitofp uitofp", "%r = arith.OP %a : T to f32", "f32")
        .add("arith.index_castui index.casts index.castu", "%r = OP %a : T to index", "index")
        .add("absi ctlz cttz ctpop", "%r = math.OP %a : T", "T")
        .check();
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn indices() {
    let binary = "add sub mul divs divu rems remu ceildivs ceildivu floordivs and or xor maxs maxu mins minu";
    Table::new("index", INTEGERS)
        .add(binary, "%r = index.OP %a, %b", "T")
        .add("shl shrs shru", "%n = index.constant 3  %r = index.OP %a, %n", "T")
        .add(PREDICATES, "%r = index.cmp OP(%a, %b)", "i1")
        .add("sizeof", "%r = index.OP", "T")
        .add("true false", "%r = index.bool.constant OP", "i1")
        .check();
}

#[test]
#[ignore = "needs mlir-opt and mlir-runner"]
fn floats() {
    const PAIRS: &[(&str, &str)] = &[("0.75", "2.5"), ("-2.5", "0.5"), ("1.5", "1.5"), ("3.0", "0x7F800000")];
    let anywhere =
        "absf ceil floor trunc round roundeven exp exp2 expm1 sin cos tan atan sinh cosh tanh asinh cbrt erf erfc";
    let above_one = "%x = math.absf %a : T  %one = arith.constant 1.0 : T  %y = arith.addf %x, %one : T";
    Table::new("f32", PAIRS)
        .add("addf subf mulf divf remf maximumf minimumf maxnumf minnumf", "%r = arith.OP %a, %b : T", "T")
        .add("negf", "%r = arith.OP %a fastmath<nsz> : T", "T")
        .add(
            "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
            "%r = arith.cmpf OP, %a, %b : T",
            "i1",
        )
        .add("oeq ord ueq une uno", "%nan = arith.subf %b, %b : T  %r = arith.cmpf OP, %a, %nan : T", "i1")
        .add("fptosi bitcast", "%r = arith.OP %a : T to i32", "i32")
        .add("fptoui", "%x = math.absf %a : T  %r = arith.OP %x : T to i32", "i32")
        .add("truncf", "%x = arith.extf %a : T to f64  %r = arith.OP %x : f64 to T", "T")
        .add(anywhere, "%r = math.OP %a : T", "T")
        .add("sqrt rsqrt log log2 log10 log1p acosh", &format!("{above_one}  %r = math.OP %y : T"), "T")
        .add("asin acos atanh", "%x = math.sin %a : T  %r = math.OP %x : T", "T")
        .add("atan2 copysign", "%r = math.OP %b, %a : T", "T")
        .add("powf", "%r = math.OP %b, %a : T", "T")
        .add("fma", "%r = math.OP %a, %b, %a : T", "T")
        .add("fpowi", "%n = arith.constant -3 : i32  %r = math.OP %a, %n : T, i32", "T")
        .add("sincos", "%x, %y = math.OP %a : T  %r = arith.subf %x, %y : T", "T")
        .add("isnan isfinite", "%r = math.OP %b : T", "i1")
        .check();
}

/// `mlir-opt` cannot lower these.
#[test]
#[ignore = "needs mlir-runner"]
fn classes_of_floats() {
    let mut main = String::new();
    for (index, number) in ["0xFF800000", "0x7FC00000", "0x00000001", "-1.5"].into_iter().enumerate() {
        main += &format!("%x{index} = arith.constant {number} : f32\n");
        for class in ["isinf", "isnormal"] {
            main += &format!(
                "%{class}{index} = math.{class} %x{index} : f32
                %shown_{class}{index} = arith.index_castui %{class}{index} : i1 to index
                call @show(%shown_{class}{index}) : (index) -> ()\n"
            );
        }
    }
    let lowered = lower(WAY_DOWN, &format!("func.func @main() {{ {main} return }} {PRELUDE}")).unwrap();
    assert_eq!(mlir_runner(&lowered).replace('\n', ""), "10000001");
}
