//! Attributes and types that a dialect defines, and their formats.

use ttnn_ir::builtin::{DenseI32ArrayAttr, F32Attr, I64Attr, IndexType, IntegerType};
use ttnn_ir::text::{Parser, Printer, parse_attribute, parse_type};
use ttnn_ir::{
    AttrDef, AttrHandle, Attribute, Context, DefSyntax, Diagnostic, Enum, Flags, Parameter, Type, TypeDef, Verify,
    dialect, ensure,
};

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "d.color", format = "`<` $value `>`")]
enum Color {
    Red,
    DarkGreen = 5,
    #[ttnn_attr(name = "sky blue")]
    Blue,
}

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
enum Predicate {
    Eq,
    Slt = 2,
}

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "d.math", flags, separator = ",", format = "`<` $value `>`")]
enum Math {
    None = 0,
    Nnan = 1,
    Ninf = 2,
    Afn = 4,
    Finite = 3,
}

#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
enum Side {
    Left,
    Right,
}

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "d.record", format = "`<` struct(params) `>`")]
struct Record {
    count: u8,
    #[ttnn_attr(name = "fillColor")]
    color: Option<ColorAttr>,
    #[ttnn_attr(default = "none")]
    label: String,
    #[ttnn_attr(default = |ctx| IndexType::new(ctx).into())]
    r#type: Type,
    #[ttnn_attr(default)]
    math: Flags<Math>,
    side: Option<Side>,
}

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "d.list", format = "`<` params `>`")]
struct List {
    scale: F32Attr,
    sizes: DenseI32ArrayAttr,
    flag: Option<bool>,
}

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "d.groups",
    format = "`<` ($side^):(`center`)? (`,` `min` $min^)? (`,` `max` $max^)? `` `:` `[` (`]`):($rest^ `]`)? `>`"
)]
struct Groups {
    side: Option<Side>,
    min: Option<i32>,
    #[ttnn_attr(default = 9)]
    max: i32,
    #[ttnn_attr(default)]
    rest: Vec<ColorAttr>,
}

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "d.span",
    verify,
    format = "`<` $start custom<End>(ref($start), $end, \"1\") (custom<Step>($step)^)? `>`"
)]
struct Span {
    start: i32,
    end: i32,
    step: Option<u32>,
}

/// Writes the end as a number of units.
fn parse_end(parser: &mut Parser<'_>, start: &i32, unit: i32) -> Result<i32, Diagnostic> {
    parser.expect("+")?;
    Ok(start + unit * parser.integer::<i32>()?)
}

fn print_end(printer: &mut Printer<'_>, start: &i32, end: &i32, unit: i32) {
    write!(printer, "+{}", (end - start) / unit);
}

fn parse_step(parser: &mut Parser<'_>) -> Result<Option<Option<u32>>, Diagnostic> {
    parser.eat("s").then(|| Parameter::parse(parser)).transpose()
}

fn print_step(printer: &mut Printer<'_>, step: &Option<u32>) {
    printer.write("s ");
    step.print(printer);
}

impl Verify for SpanAttr {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        ensure!(self.value(ctx).step != Some(0), "`step` is 0");
        Ok(())
    }
}

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "d.tree", format = "`<` $children `>`")]
struct Tree {
    children: Vec<TreeAttr>,
}

#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "d.bound", custom_format)]
enum Bound {
    Open,
    At(i64),
}

impl DefSyntax for Bound {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        Ok(if parser.eat("open") { Self::Open } else { Self::At(parser.integer()?) })
    }

    fn print(&self, printer: &mut Printer<'_>) {
        match self {
            Self::Open => printer.write(" open"),
            Self::At(value) => write!(printer, " {value}"),
        }
    }
}

#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "d.token")]
struct Token;

#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "d.array", format = "`<` custom<DynamicDimensionList>($shape) `,` $element `>`")]
struct Array {
    shape: Vec<i64>,
    element: Type,
}

#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "d.pair", class = TwoType, format = "`<` $first `,` qualified($second) `,` $token `>`")]
struct Pair {
    first: ArrayType,
    second: ArrayType,
    token: TokenType,
}

dialect! {
    pub(super) Defs {
        name: "d",
        attrs: [ColorAttr, MathAttr, RecordAttr, ListAttr, GroupsAttr, SpanAttr, TreeAttr, BoundAttr],
        types: [TokenType, ArrayType, TwoType],
    }
}

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Defs>();
    ctx
}

fn reprint(ctx: &Context, text: &str) -> Result<String, Diagnostic> {
    Ok(match text.starts_with('!') {
        true => parse_type(ctx, text)?.display(ctx).to_string(),
        false => parse_attribute(ctx, text)?.display(ctx).to_string(),
    })
}

/// `text` prints as `printed`, which prints as itself.
#[track_caller]
fn check(text: &str, printed: &str) {
    let ctx = context();
    assert_eq!(reprint(&ctx, text).unwrap(), printed);
    assert_eq!(reprint(&ctx, printed).unwrap(), printed);
}

pub(super) const CANONICAL: &[&str] = &[
    "#d.color<dark_green>",
    "#d.math<none>",
    "#d.math<nnan,afn>",
    "#d.record<count = 1>",
    "#d.list<1.000000e+00 : f32, [1, -2]>",
    "#d.list<1.000000e+00 : f32, [], true>",
    "#d.groups<left: []>",
    "#d.groups<right, min -1: [<red>, <dark_green>]>",
    "#d.span<3 +4>",
    "#d.span<3 +4 s 2>",
    "!d.token",
    "!d.array<2x?, !d.token>",
    "!d.pair<<1, f32>, !d.array<, i8>, !d.token>",
];

/// What the parsers that `mlir-tblgen` generates cannot read back, or do not cover.
const BEYOND_ODS: &[&str] = &[
    "#d.color<\"sky blue\">",
    "#d.record<count = 1, fillColor = <red>, label = \"a\\0Ab\", type = f32, math = nnan,afn, side = left>",
    "#d.groups<center: []>",
    "#d.groups<center, max 3: []>",
    "#d.tree<<<>, <>>, <>>",
    "#d<bound open>",
    "#d<bound -7>",
];

#[test]
fn canonical_text_is_kept() {
    for text in CANONICAL.iter().chain(BEYOND_ODS) {
        check(text, text);
    }
}

#[test]
fn other_spellings_are_read() {
    check("#d<color <\"red\">>", "#d.color<red>");
    check("#d.math<afn, ninf, nnan>", "#d.math<finite,afn>");
    check("#d.math<\"ninf, afn\">", "#d.math<ninf,afn>");
    check("#d.record<fillColor = #d.color<red>, count = 0x10>", "#d.record<count = 16, fillColor = <red>>");
    check("#d.record<count = 1, label = \"none\", type = index, math = none>", "#d.record<count = 1>");
    check("#d.list<2.0 : f32, array<i32: 7>, 0>", "#d.list<2.000000e+00 : f32, [7], false>");
    check("#d.groups<center, max 9 : []>", "#d.groups<center: []>");
    check("!d.pair<!d.array<1, f32>, <2, i8>, !d.token>", "!d.pair<<1, f32>, !d.array<2, i8>, !d.token>");
}

#[test]
fn a_pair_that_refers_to_another_must_follow_it() {
    #[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
    #[ttnn_attr(name = "e.window", format = "`<` struct($start, custom<End>(ref($start), $end, \"1\")) `>`")]
    struct Window {
        start: i32,
        end: i32,
    }

    dialect! { Windows { name: "e", attrs: [WindowAttr] } }

    let mut ctx = Context::new();
    ctx.register::<Windows>();
    assert_eq!(reprint(&ctx, "#e.window<start = 3, end = +4>").unwrap(), "#e.window<start = 3, end = +4>");
    let error = reprint(&ctx, "#e.window<end = +4, start = 3>").unwrap_err();
    assert_eq!(error.message(), "`start` must be given before this");
}

#[test]
fn bad_text_is_refused_with_its_cause() {
    let ctx = context();
    for (text, column, message) in [
        ("#d.color<dark_gren>", 10, "did you mean 'dark_green'?"),
        ("#d.color<3>", 10, "expected one of red, dark_green, sky blue"),
        ("#d.record<cuont = 1>", 11, "did you mean 'count'?"),
        ("#d.record<count = 1, count = 2>", 22, "`count` is given twice"),
        ("#d.record<side = left>", 22, "#d.record needs `count = ...`"),
        ("#d.record<count = 256>", 19, "does not fit u8"),
        ("#d.record<count = 1, fillColor = #d.math<none>>", 34, "expected #d.color"),
        ("#d.list<1.0 : f32>", 18, "expected `,` and `sizes`"),
        ("#d.list<1.0 : f32, [\"a\"]>", 21, "expected a number of type i32"),
        ("#d.span<3 +4 s 0>", 8, "invalid #d.span: `step` is 0"),
    ] {
        let error = reprint(&ctx, text).unwrap_err();
        assert!(error.message().contains(message), "{text}: {error}");
        assert_eq!(error.position().unwrap().column, column, "{text}: {error}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let text = format!("#d.tree{}{}", "<".repeat(100_000), ">".repeat(100_000));
    assert!(reprint(&context(), &text).unwrap_err().message().contains("nest"));
}

#[test]
fn handles_intern_plain_values() {
    let ctx = context();
    let span = Span { start: 1, end: 2, step: None };
    assert_eq!(SpanAttr::get(&ctx, &span), SpanAttr::get(&ctx, &span.clone()));
    assert_eq!(*SpanAttr::get(&ctx, &span).value(&ctx), span);
    assert!(!Attribute::from(SpanAttr::get(&ctx, &span)).is::<TreeAttr>(&ctx));

    let array = Array { shape: vec![2], element: TokenType::new(&ctx).into() };
    assert_eq!(parse_type(&ctx, "!d.array<2, !d.token>").unwrap(), ArrayType::get(&ctx, &array).into());
    assert!(!Type::from(IntegerType::signless(&ctx, 1)).is::<TokenType>(&ctx));
}

#[test]
fn an_enum_can_be_stored_as_an_integer() {
    let ctx = context();
    let number = |number| Attribute::from(I64Attr::get(&ctx, number));
    assert_eq!(Attribute::from(PredicateAttr::get(&ctx, Predicate::Slt)), number(2));
    assert_eq!(number(0).cast::<PredicateAttr>(&ctx).unwrap().value(&ctx), Predicate::Eq);
    assert!(!number(1).is::<PredicateAttr>(&ctx));
    assert!(!parse_attribute(&ctx, "0 : i32").unwrap().is::<PredicateAttr>(&ctx));
}

#[test]
fn enums_and_flags_have_keywords_and_numbers() {
    assert_eq!(Color::ALL.iter().map(|color| color.number()).collect::<Vec<_>>(), [0, 5, 6]);
    assert_eq!(Color::from_keyword("dark_green"), Some(Color::DarkGreen));
    assert_eq!(Color::from_number(1), None);

    let flags = Math::Nnan | Math::Ninf | Math::Afn;
    assert!(flags.contains(Math::Finite) && !(flags & Math::Afn).contains(Math::Nnan));
    assert_eq!((flags.bits(), flags.to_string()), (7, "finite,afn".to_owned()));
    assert_eq!(Flags::<Math>::from_bits(8), None);
}
