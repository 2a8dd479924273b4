//! The dialect's types, other than structs.

use ttnn_ir::analysis::BufferType;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{Parser, Printer};
use ttnn_ir::{DefSyntax, Parameter};

use super::StructType;

/// An address: `!llvm.ptr`, or `!llvm.ptr<3>` in another address space.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.ptr", format = "(`<` $address_space^ `>`)?")]
pub struct Pointer {
    /// Which memory it points into. Ordinary memory is 0.
    #[ttnn_type(default)]
    pub address_space: u32,
}

/// Each op that reads through a pointer declares that, so equal pointers may always be merged.
impl BufferType for PointerType {
    fn is_buffer(&self, _: &Context) -> bool {
        false
    }
}

impl PointerType {
    /// A pointer to ordinary memory.
    pub fn new(ctx: &Context) -> Self {
        Self::get(ctx, &Pointer { address_space: 0 })
    }

    /// Which memory it points into.
    pub fn address_space(self, ctx: &Context) -> u32 {
        self.value(ctx).address_space
    }
}

/// A fixed number of values of one type, side by side in memory: `!llvm.array<4 x f32>`.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.array", custom_format, verify)]
pub struct Array {
    /// The type of each.
    pub element: Type,
    /// How many there are.
    pub len: u64,
}

impl ArrayType {
    /// The array of `len` values of the type `element`.
    pub fn new(ctx: &Context, element: impl Into<Type>, len: u64) -> Self {
        Self::get(ctx, &Array { element: element.into(), len })
    }
}

impl DefSyntax for Array {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("<")?;
        let len = parser.integer()?;
        parser.expect("x")?;
        let element = parse_member(parser)?;
        parser.expect(">")?;
        Ok(Self { element, len })
    }

    fn print(&self, printer: &mut Printer<'_>) {
        write!(printer, "<{} x ", self.len);
        print_member(printer, self.element);
        printer.write(">");
    }
}

impl Verify for ArrayType {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        check_member(ctx, self.value(ctx).element)
    }
}

/// Refuses the types that have no place in memory.
pub(super) fn check_member(ctx: &Context, ty: Type) -> Result<(), Diagnostic> {
    let is_abstract = ty.is::<LabelType>(ctx) || ty.is::<MetadataType>(ctx) || ty.is::<TokenType>(ctx);
    let is_no_value = ty.is::<VoidType>(ctx) || ty.is::<FuncType>(ctx);
    ensure!(!is_abstract && !is_no_value, "'{}' cannot be stored in memory", ty.display(ctx));
    Ok(())
}

/// The type of a function: `!llvm.func<i32 (ptr, ...)>`.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.func", custom_format, verify)]
pub struct Func {
    /// What it returns, which is [`VoidType`] for nothing.
    pub result: Type,
    /// The arguments that every call has.
    pub params: Vec<Type>,
    /// Whether a call may have more.
    pub is_variadic: bool,
}

impl FuncType {
    /// The type of a function that takes just `params`, and returns `result` if there is one.
    pub fn new(ctx: &Context, params: &[Type], result: Option<Type>) -> Self {
        let result = result.unwrap_or_else(|| VoidType::new(ctx).into());
        Self::get(ctx, &Func { result, params: params.to_vec(), is_variadic: false })
    }

    /// What it returns, unless that is `void`.
    pub fn result(self, ctx: &Context) -> Option<Type> {
        Some(self.value(ctx).result).filter(|result| !result.is::<VoidType>(ctx))
    }
}

impl DefSyntax for Func {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("<")?;
        let mut func = Self { result: parse_member(parser)?, params: Vec::new(), is_variadic: false };
        parser.delimited("(", ")", |parser| {
            if func.is_variadic {
                return Err(parser.error("nothing may follow '...'"));
            } else if parser.eat("...") {
                func.is_variadic = true;
            } else {
                func.params.push(parse_member(parser)?);
            }
            Ok(())
        })?;
        parser.expect(">")?;
        Ok(func)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write("<");
        print_member(printer, self.result);
        printer.write(" (");
        printer.separated(self.params.iter().copied(), print_member);
        if self.is_variadic {
            printer.write(if self.params.is_empty() { "..." } else { ", ..." });
        }
        printer.write(")>");
    }
}

impl Verify for FuncType {
    fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
        let Func { result, params, .. } = self.value(ctx);
        let is_abstract = result.is::<Self>(ctx) || result.is::<MetadataType>(ctx) || result.is::<LabelType>(ctx);
        ensure!(!is_abstract, "a function cannot return '{}'", result.display(ctx));
        for param in params {
            let is_no_value = param.is::<VoidType>(ctx) || param.is::<Self>(ctx);
            ensure!(!is_no_value, "a function cannot take '{}'", param.display(ctx));
        }
        Ok(())
    }
}

/// A type that only one target understands: `!llvm.target<"spirv.Image", i32, 1>`.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.target", custom_format)]
pub struct TargetExtension {
    /// What the target calls it.
    pub name: String,
    /// Its type parameters.
    pub types: Vec<Type>,
    /// Its integer parameters.
    pub integers: Vec<u32>,
}

impl TargetExtensionType {
    /// Whether its target lets it be loaded, stored and set to zero.
    pub(super) fn is_storable(self, ctx: &Context) -> bool {
        let name = &self.value(ctx).name;
        name.starts_with("spirv.") || name == "aarch64.svcount"
    }
}

impl DefSyntax for TargetExtension {
    fn parse(parser: &mut Parser<'_>) -> Result<Self, Diagnostic> {
        parser.expect("<")?;
        let mut extension = Self { name: parser.string()?.into_owned(), types: Vec::new(), integers: Vec::new() };
        while parser.eat(",") {
            if u32::is_next(parser) || !extension.integers.is_empty() {
                extension.integers.push(parser.integer()?);
            } else {
                extension.types.push(parse_member(parser)?);
            }
        }
        parser.expect(">")?;
        Ok(extension)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.write("<");
        printer.string(&self.name);
        for &ty in &self.types {
            printer.write(", ");
            printer.ty(ty);
        }
        for integer in &self.integers {
            write!(printer, ", {integer}");
        }
        printer.write(">");
    }
}

/// What a function returns that returns nothing.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.void")]
pub struct Void;

/// A value whose origin must stay visible, so that it cannot be stored or selected.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.token")]
pub struct Token;

/// The type of a block.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.label")]
pub struct Label;

/// The type of metadata that is passed to an intrinsic.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.metadata")]
pub struct Metadata;

/// A tile register of Intel's matrix extension.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.x86_amx")]
pub struct X86Amx;

/// PowerPC's float of 128 bits, which is the sum of two `f64`s.
#[derive(TypeDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_type(name = "llvm.ppc_fp128")]
pub struct PpcFp128;

/// Reads a type inside another, where those of this dialect may leave out `!llvm.`.
pub(super) fn parse_member(parser: &mut Parser<'_>) -> Result<Type, Diagnostic> {
    if let Some(ty) = parser.optional_type()? {
        return Ok(ty);
    }
    let start = parser.position();
    let Some(keyword) = parser.optional_keyword() else { return Err(parser.expected("a type")) };
    Ok(match keyword {
        "ptr" => PointerType::parse(parser)?.into(),
        "array" => ArrayType::parse(parser)?.into(),
        "struct" => StructType::parse(parser)?.into(),
        "func" => FuncType::parse(parser)?.into(),
        "target" => TargetExtensionType::parse(parser)?.into(),
        "void" => VoidType::new(parser.ctx()).into(),
        "token" => TokenType::new(parser.ctx()).into(),
        "label" => LabelType::new(parser.ctx()).into(),
        "metadata" => MetadataType::new(parser.ctx()).into(),
        "x86_amx" => X86AmxType::new(parser.ctx()).into(),
        "ppc_fp128" => PpcFp128Type::new(parser.ctx()).into(),
        _ => return Err(parser.error_at(start, format!("unknown LLVM type '{keyword}'"))),
    })
}

/// Prints what [`parse_member`] reads. As in MLIR, `ppc_fp128` keeps its prefix.
pub(super) fn print_member(printer: &mut Printer<'_>, ty: Type) {
    fn short(printer: &mut Printer<'_>, keyword: &str, ty: impl Parameter) {
        printer.write(keyword);
        ty.print(printer);
    }

    let ctx = printer.ctx();
    let bare = [
        (ty.is::<VoidType>(ctx), "void"),
        (ty.is::<TokenType>(ctx), "token"),
        (ty.is::<LabelType>(ctx), "label"),
        (ty.is::<MetadataType>(ctx), "metadata"),
        (ty.is::<X86AmxType>(ctx), "x86_amx"),
    ];
    if let Some(pointer) = ty.cast::<PointerType>(ctx) {
        short(printer, "ptr", pointer);
    } else if let Some(array) = ty.cast::<ArrayType>(ctx) {
        short(printer, "array", array);
    } else if let Some(record) = ty.cast::<StructType>(ctx) {
        short(printer, "struct", record);
    } else if let Some(func) = ty.cast::<FuncType>(ctx) {
        short(printer, "func", func);
    } else if let Some(extension) = ty.cast::<TargetExtensionType>(ctx) {
        short(printer, "target", extension);
    } else if let Some(&(_, keyword)) = bare.iter().find(|(matches, _)| *matches) {
        printer.write(keyword);
    } else {
        printer.ty(ty);
    }
}
