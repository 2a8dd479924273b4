//! The core of `ttnn-ir`, and rewriting.

use std::ops::Range;

use ttnn_ir::builtin::*;
use ttnn_ir::export::*;
use ttnn_ir::func::{CallOp, Func, FuncOp};
use ttnn_ir::quant::Storage;
use ttnn_ir::rewrite::*;
use ttnn_ir::traits::Pure;
use ttnn_ir::*;

use crate::traits::Bits;

#[rustfmt::skip]
fn signatures<'a>() {
    let _: fn(&AttrInfo) -> &'static str = AttrInfo::type_summary;
    let _: fn(&AttrInfo, &Context) -> Option<Attribute> = AttrInfo::default;

    let _: fn(Attribute, &Context) -> bool = Attribute::is::<I32Attr>;
    let _: fn(Attribute, &Context) -> Option<I32Attr> = Attribute::cast::<I32Attr>;

    let _: fn(&mut Context) -> Block = Block::new;
    let _: fn(Block, &Context) -> Option<Region> = Block::region;
    let _: fn(Block, &Context) -> Option<Operation> = Block::parent_op;
    let _: fn(Block, &Context) -> &[Value] = Block::arguments;
    let _: fn(Block, &mut Context, Type, Location) -> Value = Block::add_argument;
    let _: fn(Block, &mut Context, usize) = Block::erase_argument;
    let _: fn(Block, &mut Context, usize, Location) = Block::set_argument_location;
    let _: fn(Block, &Context) -> Option<Operation> = Block::first_op;
    let _: fn(Block, &Context) -> Option<Operation> = Block::last_op;
    let _: fn(Block, &Context) -> Vec<Operation> = |a, b| Block::ops(a, b).collect();
    let _: fn(Block, &Context) -> &[Block] = Block::successors;
    let _: fn(Block, &mut Context) = Block::detach;
    let _: fn(Block, &mut Context) = Block::erase;

    let _: fn(&'a mut Context) -> Builder<'a> = Builder::detached;
    let _: fn(&'a mut Context, Block) -> Builder<'a> = Builder::at_end;
    let _: fn(&'a mut Context, Operation) -> Builder<'a> = Builder::before;
    let _: fn(&'a mut Context, Operation) -> Builder<'a> = Builder::after;
    let _: fn(&'a mut Builder<'a>, Block) -> Builder<'a> = Builder::inside;
    let _: fn(&'a Builder<'a>) -> &'a Context = Builder::ctx;
    let _: fn(&'a mut Builder<'a>) -> &'a mut Context = Builder::ctx_mut;
    let _: fn(&Builder<'a>) -> Location = Builder::location;
    let _: fn(&mut Builder<'a>, Location) = Builder::set_location;
    let _: fn(&mut Builder<'a>, Operation) -> Operation = Builder::insert;

    let _: fn() -> Canonicalizer = Canonicalizer::new;
    let _: fn(Canonicalizer, fn(CallOp, &mut Rewriter<'_>) -> bool) -> Canonicalizer = Canonicalizer::pattern::<CallOp>;
    let _: fn(Canonicalizer, usize) -> Canonicalizer = Canonicalizer::rewrites_per_op;

    let _: fn() -> Context = Context::new;
    let _: fn(&mut Context) = Context::register::<Func>;
    let _: fn(&mut Context, bool) = Context::allow_unregistered_dialects;
    let _: fn(&Context) -> bool = Context::allows_unregistered_dialects;
    let _: fn(&Context) -> &[&'static DialectInfo] = Context::dialects;
    let _: fn(&Context, &str) -> bool = Context::has_dialect;
    let _: fn(&Context, &str) -> Option<&'static OpInfo> = Context::op_info;

    let _: fn() -> Cse = Cse::new;

    let _: fn(&DefInfo) -> &'static str = DefInfo::name;
    let _: fn(&DefInfo) -> &'static str = DefInfo::doc;

    let _: fn(&Destinations<'a>) -> Vec<Value> = |a| Destinations::values(a).collect();
    let _: fn(&mut Destinations<'a>, usize, Value) = Destinations::set;

    let _: fn(String) -> Diagnostic = Diagnostic::error;
    let _: fn(String) -> Diagnostic = Diagnostic::warning;
    let _: fn(String) -> Diagnostic = Diagnostic::note;
    let _: fn(Diagnostic, &Context, Location) -> Diagnostic = Diagnostic::at;
    let _: fn(Diagnostic, String, u32, u32) -> Diagnostic = Diagnostic::at_position;
    let _: fn(Diagnostic, &Context, Operation) -> Diagnostic = Diagnostic::for_op;
    let _: fn(Diagnostic, Diagnostic) -> Diagnostic = Diagnostic::with_note;
    let _: fn(Diagnostic, &str, &[u8]) -> Diagnostic = Diagnostic::with_source;
    let _: fn(&Diagnostic) -> Severity = Diagnostic::severity;
    let _: fn(&Diagnostic) -> &str = Diagnostic::message;
    let _: fn(&Diagnostic) -> Option<&Position> = Diagnostic::position;
    let _: fn(&Diagnostic) -> &[Diagnostic] = Diagnostic::notes;

    let _: fn(&DialectInfo) -> &'static str = DialectInfo::name;
    let _: fn(&DialectInfo) -> &'static str = DialectInfo::doc;
    let _: fn(&DialectInfo) -> &'static [&'static OpInfo] = DialectInfo::ops;
    let _: fn(&DialectInfo) -> &'static [&'static DefInfo] = DialectInfo::attrs;
    let _: fn(&DialectInfo) -> &'static [&'static DefInfo] = DialectInfo::types;

    let _: fn(Effect, Value) -> EffectOn = Effect::on;
    let _: fn(Effect) -> EffectOn = Effect::anywhere;

    let _: fn(u64) -> Option<Flags<Bits>> = Flags::<Bits>::from_bits;
    let _: fn(Flags<Bits>) -> u64 = Flags::<Bits>::bits;
    let _: fn(Flags<Bits>) -> bool = Flags::<Bits>::is_empty;
    let _: fn(Flags<Bits>, Flags<Bits>) -> bool = Flags::<Bits>::contains;

    let _: fn(&mut Builder<'_>, &str, &[Type], &[Type]) -> (FuncOp, Block) = FuncOp::build_with_entry;
    let _: fn(FuncOp, &Context, usize) -> &[NamedAttribute] = FuncOp::argument_attrs;
    let _: fn(FuncOp, &Context, usize) -> &[NamedAttribute] = FuncOp::result_attrs;

    let _: fn() -> IrMapping = IrMapping::new;
    let _: fn(&mut IrMapping, Value, Value) = IrMapping::map;
    let _: fn(&IrMapping, Value) -> Value = IrMapping::value;
    let _: fn(&IrMapping, Block) -> Block = IrMapping::block;

    let _: fn(&OpInfo) -> &'static str = OpInfo::dialect;
    let _: fn(&OpInfo) -> Option<&'static str> = OpInfo::format;
    let _: fn(&OpInfo) -> bool = OpInfo::has_verifier;
    let _: fn(&OpInfo) -> bool = OpInfo::has_folder;
    let _: fn(&OpInfo) -> bool = OpInfo::infers_types;
    let _: fn(&OpInfo, Field) -> &'static str = OpInfo::field_name;
    let _: fn(&OpInfo) -> bool = OpInfo::has_trait::<Pure>;

    let _: fn(&'a OperandsMut<'a>) -> &'a [Value] = OperandsMut::values;
    let _: fn(&mut OperandsMut<'a>, Value) = OperandsMut::push;
    let _: fn(&mut OperandsMut<'a>, usize, Value) = OperandsMut::insert;
    let _: fn(&mut OperandsMut<'a>, usize, Value) = OperandsMut::set;
    let _: fn(&mut OperandsMut<'a>, usize) -> Value = OperandsMut::remove;
    let _: fn(&mut OperandsMut<'a>, Vec<Value>) = OperandsMut::assign;
    let _: fn(&mut OperandsMut<'a>) = OperandsMut::clear;

    let _: fn(Operation, &mut Context, &mut IrMapping) -> Operation = Operation::duplicate;
    let _: fn(Operation, &Context) -> Option<Block> = Operation::block;
    let _: fn(Operation, &Context) -> Option<Operation> = Operation::parent_op;
    let _: fn(Operation, &Context) -> Vec<Operation> = |a, b| Operation::ancestors(a, b).collect();
    let _: fn(Operation, &Context) -> Option<Operation> = Operation::next;
    let _: fn(Operation, &Context) -> Option<Operation> = Operation::previous;
    let _: fn(Operation, &Context, Operation) -> bool = Operation::is_before;
    let _: fn(Operation, &mut Context) = Operation::detach;
    let _: fn(Operation, &mut Context, Block) = Operation::move_to_end;
    let _: fn(Operation, &mut Context, Operation) = Operation::move_before;
    let _: fn(Operation, &mut Context, Operation) = Operation::move_after;
    let _: fn(Operation, &mut Context) = Operation::erase;
    let _: fn(Operation, &Context) -> bool = Operation::is_erased;
    let _: fn(Operation, &Context) -> &str = Operation::name;
    let _: fn(Operation, &Context) -> OperationName = Operation::operation_name;
    let _: fn(Operation, &Context) -> Option<&'static OpInfo> = Operation::info;
    let _: fn(Operation, &Context) -> bool = Operation::is::<CallOp>;
    let _: fn(Operation, &Context) -> Option<CallOp> = Operation::cast::<CallOp>;
    let _: fn(Operation, &Context) -> Location = Operation::location;
    let _: fn(Operation, &mut Context, Location) = Operation::set_location;
    let _: fn(Operation, &Context) -> Location = Operation::origin;
    let _: fn(Operation, &mut Context, Location) = Operation::set_origin;
    let _: fn(Operation, &Context, String) -> Diagnostic = Operation::error;
    let _: fn(Operation, &Context) -> &[Value] = Operation::operands;
    let _: fn(Operation, usize) -> Use = Operation::operand_use;
    let _: fn(Operation, &mut Context, &[Value]) = Operation::set_operands;
    let _: fn(Operation, &Context) -> &[Value] = Operation::results;
    let _: fn(Operation, &Context) -> &[Region] = Operation::regions;
    let _: fn(Operation, &Context) -> &[Block] = Operation::successors;
    let _: fn(Operation, &mut Context, usize, Block) = Operation::set_successor;
    let _: fn(Operation, &Context) -> Option<Attribute> = Operation::properties_attr;
    let _: fn(Operation, &mut Context, Option<Attribute>) -> Result<(), Diagnostic> = Operation::set_properties_attr;
    let _: fn(Operation, &Context) -> &[NamedAttribute] = Operation::discardable_attrs;
    let _: fn(Operation, &Context, &str) -> Option<Attribute> = Operation::attr;
    let _: fn(Operation, &mut Context, &str, Attribute) = Operation::set_attr;
    let _: fn(Operation, &mut Context, &str) -> Option<Attribute> = Operation::remove_attr;
    let _: fn(Operation, &Context) -> Option<StringAttr> = Operation::symbol_name;
    let _: fn(Operation, &Context) -> &str = Operation::symbol_visibility;
    let _: fn(Operation, &Context) -> Option<Operation> = Operation::nearest_symbol_table;
    let _: fn(Operation, &Context) -> Vec<Operation> = |a, b| Operation::walk(a, b).collect();
    let _: fn(Operation, &Context) -> Vec<CallOp> = |a, b| Operation::walk_ops::<CallOp>(a, b).collect();
    let _: fn(Operation, &Context, usize) -> Range<usize> = Operation::operand_span;
    let _: fn(Operation, &Context) -> Option<Vec<EffectOn>> = Operation::effects;
    let _: fn(Operation, &Context) -> Option<Box<dyn MemoryEffects>> = Operation::interface::<dyn MemoryEffects>;
    let _: fn(Operation, &Context) -> Vec<Use> = Operation::dps_inits;
    let _: fn(Operation, &mut Context) -> Destinations<'_> = Operation::dps_inits_mut;
    let _: fn(Operation, &Context) -> bool = Operation::has_trait::<Pure>;
    let _: fn(Operation, &Context) -> Result<(), Diagnostic> = Operation::verify;

    let _: fn(&Context, &str) -> OperationName = OperationName::get;
    let _: fn(OperationName, &Context) -> &str = OperationName::as_str;
    let _: fn(OperationName, &Context) -> &str = OperationName::dialect;
    let _: fn(OperationName, &Context) -> Option<&'static OpInfo> = OperationName::info;

    let _: fn(OperationName, Location) -> OperationState = OperationState::new;
    let _: fn(&mut OperationState, &Context, &str, Attribute) = OperationState::set_attr;
    let _: fn(&OperationState, &mut Context) -> Operation = OperationState::create;

    let _: fn(&OptionalOperandMut<'a>) -> Option<Value> = OptionalOperandMut::get;
    let _: fn(&mut OptionalOperandMut<'a>, Value) = OptionalOperandMut::set;
    let _: fn(&mut OptionalOperandMut<'a>) -> Option<Value> = OptionalOperandMut::take;

    let _: fn() -> Pipeline = Pipeline::new;
    let _: fn(Pipeline, Cse) -> Pipeline = Pipeline::then;
    let _: fn(&Pipeline, &mut Context, Operation) -> Result<(), Diagnostic> = Pipeline::run;

    let _: fn(Region, &mut Context, &mut IrMapping) -> Region = Region::duplicate;
    let _: fn(&mut Context) -> Region = Region::new;
    let _: fn(Region, &Context) -> Option<Operation> = Region::parent_op;
    let _: fn(Region, &Context) -> &[Block] = Region::blocks;
    let _: fn(Region, &Context) -> Option<Block> = Region::entry_block;
    let _: fn(Region, &Context) -> Vec<Operation> = |a, b| Region::ops(a, b).collect();
    let _: fn(Region, &mut Context, Block) = Region::push_block;
    let _: fn(Region, &mut Context) -> Block = Region::add_block;

    let _: fn() -> RemoveDeadCode = RemoveDeadCode::new;

    let _: fn(&Rewriter<'a>, Value) -> bool = Rewriter::is_mutable;
    let _: fn(&Rewriter<'a>, Value) -> bool = Rewriter::has_one_reader;
    let _: fn(&mut Rewriter<'a>, Operation, Vec<Value>) -> bool = Rewriter::replace;
    let _: fn(&mut Rewriter<'a>, Operation) = Rewriter::erase;

    let _: fn(&Context, IntegerType, bool) -> Storage = Storage::new;

    let _: fn() -> SymbolTables = SymbolTables::new;
    let _: fn(&mut SymbolTables, &Context, Operation, &str) -> Option<Operation> = SymbolTables::lookup_in;
    let _: fn(&mut SymbolTables, &Context, Operation, Attribute) -> Option<Operation> = SymbolTables::lookup;

    let _: fn(&TraitInfo) -> &'static str = TraitInfo::name;

    let _: fn(Type, &Context) -> bool = Type::is::<IndexType>;
    let _: fn(Type, &Context) -> Option<IndexType> = Type::cast::<IndexType>;

    let _: fn(TypedValue<IndexType>, &Context) -> IndexType = TypedValue::<IndexType>::ty;

    let _: fn(Use) -> Operation = Use::owner;
    let _: fn(Use) -> usize = Use::index;
    let _: fn(Use, &Context) -> Value = Use::get;
    let _: fn(Use, &mut Context, Value) = Use::set;

    let _: fn(Value, &Context) -> Vec<Use> = |a, b| Value::uses(a, b).collect();
    let _: fn(Value, &Context) -> bool = Value::is_used;
    let _: fn(Value, &Context) -> bool = Value::has_one_use;
    let _: fn(Value, &mut Context, Value) = Value::replace_all_uses_with;
    let _: fn(Value, &Context) -> Type = Value::ty;
    let _: fn(Value, &mut Context, Type) = Value::set_type;
    let _: fn(Value, &Context) -> Option<TypedValue<IndexType>> = Value::cast::<IndexType>;
    let _: fn(Value, &Context) -> Option<Operation> = Value::defining_op;
    let _: fn(Value, &Context) -> Option<Block> = Value::block;
    let _: fn(Value, &Context) -> usize = Value::index;
    let _: fn(Value, &Context) -> Location = Value::location;
    let _: fn(Value, &Context) -> Option<Attribute> = Value::constant;

    let _: fn(&ValueInfo) -> &'static str = ValueInfo::type_summary;

    let _: fn(&Context, &[&str]) -> Result<String, Diagnostic> = markdown;
    let _: fn(&Context, &[&str]) -> Result<String, Diagnostic> = tablegen;
}
