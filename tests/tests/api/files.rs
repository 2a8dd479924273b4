//! Text, bytecode and the commands.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use ttnn_ir::builtin::*;
use ttnn_ir::bytecode::*;
use ttnn_ir::cli::*;
use ttnn_ir::text::*;
use ttnn_ir::*;

#[rustfmt::skip]
fn signatures<'a>() {
    let _: fn(OperandName, Type) -> Argument = Argument::new;

    let _: fn(Attribute, &Context) -> String = |a, b| Attribute::display(a, b).to_string();

    let _: fn(&Export, &dyn Tool) -> ExitCode = Export::run;

    let _: fn(&Context, u32, fn(&mut Writer<'_>)) -> Result<Fragment, Diagnostic> = Fragment::write;
    let _: fn(&Fragment, &Context, fn(&mut Reader<'_>) -> Result<u32, Diagnostic>) -> Result<u32, Diagnostic> = Fragment::read::<u32>;
    let _: fn(&Fragment) -> &[u8] = Fragment::bytes;
    let _: fn(&Fragment) -> &[Attribute] = Fragment::attributes;

    let _: fn(&'a mut OpParser<'a>) -> &'a mut Context = OpParser::ctx_mut;
    let _: fn(&mut OpParser<'a>, fn(&mut OpParser<'a>) -> Result<u32, Diagnostic>) -> Result<Vec<u32>, Diagnostic> = OpParser::separated::<u32>;
    let _: fn(&mut OpParser<'a>, &str, &str, fn(&mut OpParser<'a>) -> Result<u32, Diagnostic>) -> Result<Vec<u32>, Diagnostic> = OpParser::delimited::<u32>;
    let _: fn(&mut OpParser<'a>) -> Result<Vec<NamedAttribute>, Diagnostic> = OpParser::attr_dict;
    let _: fn(&mut OpParser<'a>) -> Result<Vec<NamedAttribute>, Diagnostic> = OpParser::attr_dict_with_keyword;
    let _: fn(&mut OpParser<'a>) -> Result<Argument, Diagnostic> = OpParser::argument;
    let _: fn(&mut OpParser<'a>, &[Argument]) -> Result<Region, Diagnostic> = OpParser::region;
    let _: fn(&mut OpParser<'a>, &[Argument]) -> Result<Option<Region>, Diagnostic> = OpParser::optional_region;
    let _: fn(&mut OpParser<'a>) -> Result<Block, Diagnostic> = OpParser::successor;
    let _: fn(&mut OpParser<'a>) -> Result<Option<Block>, Diagnostic> = OpParser::optional_successor;
    let _: fn(&mut OpParser<'a>) -> Result<OperandName, Diagnostic> = OpParser::operand;
    let _: fn(&mut OpParser<'a>) -> Result<Option<OperandName>, Diagnostic> = OpParser::optional_operand;
    let _: fn(&mut OpParser<'a>) -> Result<Vec<OperandName>, Diagnostic> = OpParser::operands;
    let _: fn(&mut OpParser<'a>, OperandName, Type) -> Result<Value, Diagnostic> = OpParser::resolve;
    let _: fn(&mut OpParser<'a>, &[OperandName], &[Type], Offset) -> Result<Vec<Value>, Diagnostic> = OpParser::resolve_all;

    let _: fn(&mut OpPrinter<'a>) = OpPrinter::newline;
    let _: fn(&mut OpPrinter<'a>, Value) = OpPrinter::operand;
    let _: fn(&mut OpPrinter<'a>, Vec<Value>) = OpPrinter::operands;
    let _: fn(&mut OpPrinter<'a>, Vec<u32>, fn(&mut OpPrinter<'a>, u32)) = OpPrinter::separated::<u32>;
    let _: fn(&mut OpPrinter<'a>, Operation, &[&str]) = OpPrinter::attr_dict;
    let _: fn(&mut OpPrinter<'a>, Operation, &[&str]) = OpPrinter::attr_dict_with_keyword;
    let _: fn(&mut OpPrinter<'a>, Region) = OpPrinter::region;
    let _: fn(&mut OpPrinter<'a>, Region) = OpPrinter::region_without_arguments;
    let _: fn(&mut OpPrinter<'a>, Block) = OpPrinter::successor;
    let _: fn(&mut OpPrinter<'a>, Value, &[NamedAttribute]) = OpPrinter::argument;

    let _: fn(OperandName) -> Offset = OperandName::position;

    let _: fn(Operation, &Context) -> String = |a, b| Operation::display(a, b).to_string();

    let _: fn(&Ops, &dyn Tool) -> ExitCode = Ops::run;

    let _: fn(&Opt, &dyn Tool) -> ExitCode = Opt::run;

    let _: fn(String) -> ParseOptions = ParseOptions::new;
    let _: fn(ParseOptions, u32) -> ParseOptions = ParseOptions::first_line;
    let _: fn(ParseOptions, bool) -> ParseOptions = ParseOptions::verify;

    let _: fn(&mut Parser<'a>) -> Result<AffineMap, Diagnostic> = Parser::affine_map;
    let _: fn(&mut Parser<'a>) -> Result<Attribute, Diagnostic> = Parser::attribute;
    let _: fn(&mut Parser<'a>, Type) -> Result<Attribute, Diagnostic> = Parser::attribute_of_type;
    let _: fn(&mut Parser<'a>, Option<Type>) -> Result<Option<Attribute>, Diagnostic> = Parser::optional_attribute;
    let _: fn(&mut Parser<'a>, fn(&mut Parser<'a>) -> Result<u32, Diagnostic>) -> Result<u32, Diagnostic> = Parser::nested::<u32>;
    let _: fn(&mut Parser<'a>) -> Result<f64, Diagnostic> = Parser::float;
    let _: fn(&'a Parser<'a>) -> &'a Context = Parser::ctx;
    let _: fn(&Parser<'a>) -> Offset = Parser::position;
    let _: fn(&Parser<'a>, String) -> Diagnostic = Parser::error;
    let _: fn(&Parser<'a>, Offset, String) -> Diagnostic = Parser::error_at;
    let _: fn(&Parser<'a>, String) -> Diagnostic = Parser::expected;
    let _: fn(&Parser<'a>) -> Option<u8> = Parser::peek;
    let _: fn(&Parser<'a>, &str) -> bool = Parser::at;
    let _: fn(&mut Parser<'a>, &str) -> bool = Parser::eat;
    let _: fn(&mut Parser<'a>, &str) -> Result<(), Diagnostic> = Parser::expect;
    let _: fn(&Parser<'a>) -> Option<&'a str> = Parser::peek_keyword;
    let _: fn(&mut Parser<'a>) -> Option<&'a str> = Parser::optional_keyword;
    let _: fn(&mut Parser<'a>) -> Result<&'a str, Diagnostic> = Parser::keyword;
    let _: fn(&mut Parser<'a>) -> Result<Cow<'a, str>, Diagnostic> = Parser::string;
    let _: fn(&mut Parser<'a>) -> Result<Option<Cow<'a, str>>, Diagnostic> = Parser::optional_string;
    let _: fn(&mut Parser<'a>) -> Result<Cow<'a, str>, Diagnostic> = Parser::keyword_or_string;
    let _: fn(&mut Parser<'a>) -> Result<StringAttr, Diagnostic> = Parser::symbol_name;
    let _: fn(&mut Parser<'a>) -> Result<Option<StringAttr>, Diagnostic> = Parser::optional_symbol_name;
    let _: fn(&mut Parser<'a>) -> Result<u32, Diagnostic> = Parser::integer::<u32>;
    let _: fn(&mut Parser<'a>) -> Result<Option<u32>, Diagnostic> = Parser::optional_integer::<u32>;
    let _: fn(&mut Parser<'a>) -> Result<Vec<i64>, Diagnostic> = Parser::dimension_list;
    let _: fn(&mut Parser<'a>, fn(&mut Parser<'a>) -> Result<u32, Diagnostic>) -> Result<Vec<u32>, Diagnostic> = Parser::separated::<u32>;
    let _: fn(&mut Parser<'a>, &str, &str, fn(&mut Parser<'a>) -> Result<u32, Diagnostic>) -> Result<Vec<u32>, Diagnostic> = Parser::delimited::<u32>;
    let _: fn(&mut Parser<'a>) -> Result<Type, Diagnostic> = Parser::ty;
    let _: fn(&mut Parser<'a>) -> Result<Option<Type>, Diagnostic> = Parser::optional_type;
    let _: fn(&mut Parser<'a>) -> Result<Vec<Type>, Diagnostic> = Parser::types;
    let _: fn(&mut Parser<'a>) -> Result<FunctionType, Diagnostic> = Parser::function_type;

    let _: fn() -> PrintOptions = PrintOptions::new;
    let _: fn(PrintOptions, bool) -> PrintOptions = PrintOptions::generic;
    let _: fn(PrintOptions, bool) -> PrintOptions = PrintOptions::debug_info;
    let _: fn(PrintOptions, bool) -> PrintOptions = PrintOptions::local_scope;

    let _: fn(&mut Printer<'a>, &AffineMap) = Printer::affine_map;
    let _: fn(&mut Printer<'a>, Attribute) = Printer::attribute;
    let _: fn(&mut Printer<'a>, Attribute) = Printer::attribute_without_type;
    let _: fn(&mut Printer<'a>, Attribute) -> bool = Printer::attribute_alias;
    let _: fn(&mut Printer<'a>, &[NamedAttribute]) = Printer::dictionary;
    let _: fn(&Printer<'a>) -> &'a Context = Printer::ctx;
    let _: fn(&mut Printer<'a>, &str) = Printer::write;
    let _: fn(&mut Printer<'a>, fmt::Arguments<'_>) = Printer::write_fmt;
    let _: fn(&mut Printer<'a>, i128) = Printer::integer;
    let _: fn(&mut Printer<'a>, f64) = Printer::float;
    let _: fn(&mut Printer<'a>, f32) = Printer::float32;
    let _: fn(&mut Printer<'a>, Vec<u8>) = Printer::string;
    let _: fn(&mut Printer<'a>, Vec<u8>) = Printer::keyword_or_string;
    let _: fn(&mut Printer<'a>, Vec<u8>) = Printer::symbol_name;
    let _: fn(&mut Printer<'a>, &[i64]) = Printer::dimension_list;
    let _: fn(&mut Printer<'a>, Vec<u32>, fn(&mut Printer<'a>, u32)) = Printer::separated::<u32>;
    let _: fn(&mut Printer<'a>, Type) = Printer::ty;
    let _: fn(&mut Printer<'a>, Type) -> bool = Printer::type_alias;
    let _: fn(&mut Printer<'a>, Vec<Type>) = Printer::types;
    let _: fn(&mut Printer<'a>, Vec<Type>, Vec<Type>) = Printer::function_type;

    let _: fn(String) -> ReadOptions = ReadOptions::new;
    let _: fn(ReadOptions, bool) -> ReadOptions = ReadOptions::verify;

    let _: fn(&Reader<'a>) -> &'a Context = Reader::ctx;
    let _: fn(&Reader<'a>) -> u32 = Reader::version;
    let _: fn(&Reader<'a>, String) -> Diagnostic = Reader::error;
    let _: fn(&mut Reader<'a>) -> Result<u8, Diagnostic> = Reader::byte;
    let _: fn(&mut Reader<'a>) -> Result<u32, Diagnostic> = Reader::varint::<u32>;
    let _: fn(&mut Reader<'a>) -> Result<i64, Diagnostic> = Reader::signed_varint;
    let _: fn(&mut Reader<'a>) -> Result<&'a [u8], Diagnostic> = Reader::blob;
    let _: fn(&mut Reader<'a>) -> Result<&'a [u8], Diagnostic> = Reader::string;
    let _: fn(&mut Reader<'a>, fn(&mut Reader<'a>) -> Result<u32, Diagnostic>) -> Result<Vec<u32>, Diagnostic> = Reader::list::<u32>;
    let _: fn(&mut Reader<'a>) -> Result<I32Attr, Diagnostic> = Reader::attribute::<I32Attr>;
    let _: fn(&mut Reader<'a>) -> Result<Option<I32Attr>, Diagnostic> = Reader::optional_attribute::<I32Attr>;
    let _: fn(&mut Reader<'a>) -> Result<IndexType, Diagnostic> = Reader::ty::<IndexType>;

    let _: fn(&'a Path) -> Result<Source<'a>, Diagnostic> = Source::open;
    let _: fn(&'a Source<'a>) -> &'a str = Source::name;
    let _: fn(&'a Source<'a>) -> &'a [u8] = Source::bytes;
    let _: fn(&'a Source<'a>) -> Result<&'a str, Diagnostic> = Source::text;
    let _: fn(&Source<'a>) -> ParseOptions = Source::parse_options;
    let _: fn(&Source<'a>, &mut Context) -> Result<Parsed, Diagnostic> = Source::read;
    let _: fn(&Source<'a>, Diagnostic) -> Diagnostic = Source::with_excerpt;

    let _: fn(Type, &Context) -> String = |a, b| Type::display(a, b).to_string();

    let _: fn() -> WriteOptions = WriteOptions::new;
    let _: fn(WriteOptions, u32) -> WriteOptions = WriteOptions::version;
    let _: fn(WriteOptions, String) -> WriteOptions = WriteOptions::producer;

    let _: fn(&Writer<'a>) -> &'a Context = Writer::ctx;
    let _: fn(&Writer<'a>) -> u32 = Writer::version;
    let _: fn(&mut Writer<'a>, u8) = Writer::byte;
    let _: fn(&mut Writer<'a>, u64) = Writer::varint;
    let _: fn(&mut Writer<'a>, i64) = Writer::signed_varint;
    let _: fn(&mut Writer<'a>, &[u8]) = Writer::blob;
    let _: fn(&mut Writer<'a>, &[u8]) = Writer::string;
    let _: fn(&mut Writer<'a>, &[u32], fn(&mut Writer<'a>, u32)) = Writer::list::<u32>;
    let _: fn(&mut Writer<'a>, Attribute) = Writer::attribute;
    let _: fn(&mut Writer<'a>, Option<Attribute>) = Writer::optional_attribute;
    let _: fn(&mut Writer<'a>, Type) = Writer::ty;

    let _: fn(&[u8]) -> bool = is_bytecode;
    let _: fn(&mut Context, &[u8], &ReadOptions) -> Result<Operation, Diagnostic> = read;
    let _: fn(&Context, Operation, &WriteOptions) -> Result<Vec<u8>, Diagnostic> = write;
    let _: fn(&Diagnostic) = report;
    let _: fn(Result<(), Diagnostic>) -> ExitCode = finish;
    let _: fn(&Path, fn(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> = write_output;
    let _: fn(&mut Context, &str, &ParseOptions) -> Result<Parsed, Diagnostic> = parse;
    let _: fn(&Context, &str) -> Result<Attribute, Diagnostic> = parse_attribute;
    let _: fn(&Context, &str) -> Result<Type, Diagnostic> = parse_type;
    let _: fn(&Context, Operation, &PrintOptions, &mut dyn io::Write) -> io::Result<()> = print;
}
