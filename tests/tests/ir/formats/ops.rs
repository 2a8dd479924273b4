//! The declarative formats of ops.

use ttnn_ir::builtin::{
    DenseI64ArrayAttr, F32Attr, FlatSymbolRefAttr, I1Type, I32Attr, IndexType, StringAttr, SymbolNameAttr, TupleType,
    TypeAttr, UnitAttr,
};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{self, OpParser, OpPrinter, ParseOptions, PrintOptions};

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(storage = i64)]
enum Predicate {
    Eq,
    #[ttnn_attr(name = "not equal")]
    Ne,
}

#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "t.overflow", flags, separator = ", ", format = "`<` $value `>`")]
enum Overflow {
    None = 0,
    Nsw = 1,
    Nuw = 2,
}

#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "t.ptr", format = "`<` $pointee `>`")]
struct Ptr {
    pointee: Type,
}

#[derive(OpDef)]
#[ttnn_op(name = "t.constant", traits(AllTypesMatch(value, result)), format = "attr-dict $value")]
struct Constant {
    value: Attribute,
    result: OpResult<Type>,
}

#[derive(OpDef)]
#[ttnn_op(
    name = "t.add",
    traits(SameOperandsAndResultType),
    format = "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)"
)]
struct Add {
    lhs: Operand<Type>,
    rhs: Operand<Type>,
    #[ttnn_op(default = Overflow::None.into())]
    overflow: OverflowAttr,
    result: OpResult<Type>,
}

#[derive(OpDef)]
#[ttnn_op(name = "t.cmp", traits(SameTypeOperands), format = "$predicate `,` operands attr-dict `:` type($lhs)")]
struct Cmp {
    predicate: PredicateAttr,
    lhs: Operand<Type>,
    rhs: Operand<Type>,
    result: OpResult<I1Type>,
}

fn pointee(ctx: &Context, pointer: Type) -> Type {
    pointer.cast::<PtrType>(ctx).map_or(pointer, |pointer| pointer.value(ctx).pointee)
}

#[derive(OpDef)]
#[ttnn_op(
    name = "t.load",
    traits(TypesMatchWith(pointer, result, pointee)),
    format = "$pointer `[` $indices `]` attr-dict `:` type($pointer)"
)]
struct Load {
    pointer: Operand<PtrType>,
    indices: Vec<Operand<IndexType>>,
    result: OpResult<Type>,
}

#[derive(OpDef)]
#[ttnn_op(name = "t.unpack", infer, format = "$tuple attr-dict `:` qualified(type($tuple))")]
struct Unpack {
    tuple: Operand<TupleType>,
    elements: Vec<OpResult<Type>>,
}

impl InferTypes for UnpackOp {
    fn infer_types(ctx: &Context, op: Self::Adaptor<'_, Type>) -> Result<Vec<Type>, Diagnostic> {
        Ok(op.tuple().cast::<TupleType>(ctx).unwrap().types(ctx).to_vec())
    }
}

#[derive(OpDef)]
#[ttnn_op(name = "t.pack", format = "$elements attr-dict `:` custom<Packed>(type($elements), type($tuple))")]
struct Pack {
    elements: Vec<Operand<Type>>,
    tuple: OpResult<TupleType>,
}

fn parse_packed(parser: &mut OpParser<'_>) -> Result<(Vec<Type>, Type), Diagnostic> {
    let types = parser.delimited("(", ")", |parser| parser.ty())?;
    let tuple = TupleType::new(parser.ctx(), &types);
    Ok((types, tuple.into()))
}

fn print_packed(printer: &mut OpPrinter<'_>, types: &[Type], _: Type) {
    printer.write("(");
    printer.types(types.iter().copied());
    printer.write(")");
}

#[derive(OpDef)]
#[ttnn_op(
    name = "t.global",
    format = "$sym_name `:` $type custom<DimensionList>($shape) `at` $offsets ($base^):(`anywhere`)? attr-dict"
)]
struct Global {
    sym_name: SymbolNameAttr,
    r#type: TypeAttr,
    shape: DenseI64ArrayAttr,
    offsets: DenseI64ArrayAttr,
    base: Option<FlatSymbolRefAttr>,
}

#[derive(OpDef)]
#[ttnn_op(
    name = "t.branch",
    traits(Terminator),
    format = "$first (`(` $values^ `:` type($values) `)`)? `[` $others `]` attr-dict"
)]
struct Branch {
    values: Vec<Operand<Type>>,
    first: Successor,
    others: Vec<Successor>,
}

#[derive(OpDef)]
#[ttnn_op(
    name = "t.when",
    traits(NoTerminator, SingleBlock),
    format = "$condition attr-dict-with-keyword $then (`else` $otherwise^)?"
)]
struct When {
    condition: Operand<I1Type>,
    then: Region,
    otherwise: Region,
}

/// Declares an op with optional, defaulted and variadic fields of every kind.
macro_rules! mixed {
    ($def:ident, $name:literal, $format:literal) => {
        #[derive(OpDef)]
        #[ttnn_op(name = $name, format = $format)]
        struct $def {
            one: Option<Operand<IndexType>>,
            many: Vec<Operand<IndexType>>,
            flag: Option<UnitAttr>,
            optional: Option<I32Attr>,
            #[ttnn_op(default = "x")]
            defaulted: StringAttr,
            #[ttnn_op(default = 1.0)]
            both: Option<F32Attr>,
        }
    };
}

mixed!(
    Grouped,
    "t.grouped",
    "($one^)? `[` $many `]` (`flag` $flag^)? (`o` $optional^ `d` $defaulted)? (`b` $both^)? attr-dict"
);
mixed!(
    Listed,
    "t.listed",
    "oilist(`one` $one | `many` `(` $many `)` | `flag` $flag | `o` $optional | `d` $defaulted) attr-dict"
);
mixed!(Bare, "t.bare", "`(` operands `)` `[` $optional $defaulted $flag `,` $both `]` attr-dict");
mixed!(Propped, "t.propped", "`(` $many `,` `and` $one `)` prop-dict attr-dict `:` functional-type(operands, results)");

dialect! {
    pub(super) Ops {
        name: "t",
        ops: [ConstantOp, AddOp, CmpOp, LoadOp, UnpackOp, PackOp, GlobalOp, BranchOp, WhenOp, ListedOp],
        attrs: [OverflowAttr],
        types: [PtrType],
    }
}

dialect! {
    /// The formats of these are refused by `mlir-tblgen`, or lose attributes in C++.
    BeyondOds { name: "t", ops: [GroupedOp, BareOp, ProppedOp] }
}

const VALUES: &str =
    "%0 = \"u.values\"() : () -> index\n%1 = \"u.values\"() : () -> i1\n%2 = \"u.values\"() : () -> !t.ptr<f32>";

pub(super) fn program(body: &str) -> String {
    format!("\"u.scope\"() ({{\n{VALUES}\n{body}\n}}) : () -> ()")
}

pub(super) fn print(ctx: &mut Context, program: &str, generic: bool) -> Result<String, Diagnostic> {
    ctx.allow_unregistered_dialects(true);
    let module = text::parse(ctx, program, &ParseOptions::new("test.mlir"))?.module;
    let mut printed = Vec::new();
    text::print(ctx, module, &PrintOptions::new().generic(generic), &mut printed).unwrap();
    Ok(String::from_utf8(printed).unwrap())
}

/// The lines of `body`, as they print after [`VALUES`].
fn reprint(body: &str, generic: bool) -> Result<String, Diagnostic> {
    let mut ctx = Context::new();
    ctx.register::<Ops>();
    ctx.register::<BeyondOds>();
    let printed = print(&mut ctx, &program(body), generic)?;
    let lines: Vec<&str> = printed.trim_end().lines().map(str::trim_start).collect();
    Ok(lines[5..lines.len() - 2].join("\n"))
}

fn custom(body: &str) -> String {
    reprint(body, false).unwrap()
}

fn generic(body: &str) -> String {
    reprint(body, true).unwrap()
}

/// Ops in their own syntax, and in the generic one.
pub(super) const MEANINGS: &[(&str, &str)] = &[
    ("%3 = t.constant {note} 7 : i8", r#"%3 = "t.constant"() <{value = 7 : i8}> {note} : () -> i8"#),
    ("%3 = t.add %0, %0 : index", r#"%3 = "t.add"(%0, %0) <{overflow = #t.overflow<none>}> : (index, index) -> index"#),
    (
        "%3 = t.add %1, %1 overflow<nsw, nuw> : i1",
        r#"%3 = "t.add"(%1, %1) <{overflow = #t.overflow<nsw, nuw>}> : (i1, i1) -> i1"#,
    ),
    ("%3 = t.cmp eq, %0, %0 : index", r#"%3 = "t.cmp"(%0, %0) <{predicate = 0 : i64}> : (index, index) -> i1"#),
    (r#"%3 = t.cmp "not equal", %1, %1 : i1"#, r#"%3 = "t.cmp"(%1, %1) <{predicate = 1 : i64}> : (i1, i1) -> i1"#),
    ("%3 = t.load %2[%0, %0] : <f32>", r#"%3 = "t.load"(%2, %0, %0) : (!t.ptr<f32>, index, index) -> f32"#),
    (
        "%3 = t.pack %0, %1 : (index, i1)\n%4:2 = t.unpack %3 : tuple<index, i1>",
        "%3 = \"t.pack\"(%0, %1) : (index, i1) -> tuple<index, i1>\n\
             %4:2 = \"t.unpack\"(%3) : (tuple<index, i1>) -> (index, i1)",
    ),
    (
        "t.global @a : f32 2x? at [1, -1] @b",
        r#""t.global"() <{base = @b, offsets = array<i64: 1, -1>, shape = array<i64: 2, -9223372036854775808>, sym_name = "a", type = f32}> : () -> ()"#,
    ),
    (
        r#"t.global @"a b" : i1 [] at [] anywhere"#,
        r#""t.global"() <{offsets = array<i64>, shape = array<i64>, sym_name = "a b", type = i1}> : () -> ()"#,
    ),
    ("t.when %1 attributes {note} {\n}", "\"t.when\"(%1) ({\n^bb0:\n}, {\n}) {note} : (i1) -> ()"),
    ("t.when %1 {\n} else {\n}", "\"t.when\"(%1) ({\n^bb0:\n}, {\n^bb0:\n}) : (i1) -> ()"),
];

#[test]
fn text_means_what_the_format_says() {
    for &(text, meaning) in MEANINGS {
        assert_eq!(generic(text), meaning);
        assert_eq!(custom(meaning), text);
    }
}

#[test]
fn successors_are_read_and_written() {
    let printed = custom("t.branch ^a(%0, %1 : index, i1) [^b, ^a]\n^a:\nt.branch ^b []\n^b:\nt.branch ^b []");
    let branches: Vec<&str> = printed.lines().filter(|line| line.starts_with("t.")).collect();
    assert_eq!(branches, ["t.branch ^bb1(%0, %1 : index, i1) [^bb2, ^bb1]", "t.branch ^bb2 []", "t.branch ^bb2 []"]);
}

#[test]
fn clauses_come_in_any_order() {
    assert_eq!(custom(r#"t.listed d "y" flag many(%0, %0) o 3"#), r#"t.listed many(%0, %0) flag o 3 d "y""#);
}

/// The generic form of a `mixed!` op, with every mix of fields that are present, absent and at their default.
pub(super) fn every_mix(op: &str) -> Vec<String> {
    let choices: [&[&str]; 4] = [
        &["", "flag, "],
        &["", "optional = -2 : i32, "],
        &["", "defaulted = \"x\", ", "defaulted = \"y\", "],
        &["", "both = 1.0 : f32, ", "both = 2.5 : f32, "],
    ];
    let mixes = choices.iter().fold(vec![String::new()], |mixes, choice| {
        mixes.iter().flat_map(|mix| choice.iter().map(move |entry| format!("{mix}{entry}"))).collect()
    });
    let with_operands = |(one, many): (usize, usize)| {
        let operands = vec!["%0"; one + many].join(", ");
        let types = vec!["index"; one + many].join(", ");
        let sizes = format!("operandSegmentSizes = array<i32: {one}, {many}>");
        mixes.iter().map(move |mix| format!("\"{op}\"({operands}) <{{{mix}{sizes}}}> {{note}} : ({types}) -> ()"))
    };
    [(0, 0), (1, 0), (0, 1), (1, 2)].into_iter().flat_map(with_operands).collect()
}

#[test]
fn every_mix_of_present_absent_and_default_survives() {
    for op in ["t.grouped", "t.listed", "t.bare", "t.propped"] {
        for original in every_mix(op) {
            let printed = custom(&original);
            assert!(printed.starts_with(op), "{printed}");
            assert_eq!(custom(&printed), printed);
            // An optional attribute at its default reads the same when it is absent.
            let meaning = |text| generic(text).replace("both = 1.000000e+00 : f32, ", "");
            assert_eq!(meaning(&printed), meaning(&original), "{printed}");
        }
    }
}

#[test]
fn bad_text_is_refused_with_its_cause() {
    for (text, message) in [
        ("t.add %0 : index", "expected ','"),
        ("t.add %0, %1 : index", "different type"),
        ("t.cmp lt, %0, %0 : index", "expected one of eq, not equal"),
        ("t.cmp eq, %0 : index", "'t.cmp' op takes 2 operands (lhs, rhs), but has 1"),
        ("t.pack %0, %0 : (index)", "'t.pack' op has 2 operands in 'elements', but 1 type"),
        ("t.unpack %0 : index", "'tuple'"),
        ("t.propped(%0, and) : () -> ()", "has 1 operand, but 0 operand types"),
        ("t.propped(, and) <{optoinal = 1 : i32}> : () -> ()", "did you mean 'optional'?"),
        ("t.bare(%0) [\"x\",]", "requires attribute 'operandSegmentSizes'"),
        ("t.listed o 1 flag o 2", "the `o` clause may appear only once"),
        ("t.global @a : 3 [] at [] anywhere", "attribute 'type' must be a type"),
        ("t.constant unit", "nothing that the type of 'result' could follow from"),
    ] {
        let error = reprint(text, false).unwrap_err();
        assert!(error.message().contains(message), "{text}: {error}");
        assert_eq!(error.position().unwrap().line, 5, "{text}: {error}");
    }
}
