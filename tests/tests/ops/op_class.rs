//! Every member of a generated op class, on the early op that has it.

use std::hash::{BuildHasher, RandomState};

use ttnn_ir::Effect;
use ttnn_ir::builtin::*;
use ttnn_ir::bytecode::Fragment;
use ttnn_ir::prelude::*;
use ttnn_ir::text::{parse_attribute, parse_type};
use ttnn_ops::ttcore::{DataType, DataTypeAttr, ReduceType, ReduceTypeAttr};
use ttnn_ops::ttnn::DeviceType;
use ttnn_ops::v2025::*;

/// A block with two tensors and a device as its arguments.
struct Scene {
    ctx: Context,
    block: Block,
    ty: RankedTensorType,
    x: TypedValue<RankedTensorType>,
    y: TypedValue<RankedTensorType>,
    device: TypedValue<DeviceType>,
}

fn scene() -> Scene {
    let mut ctx = Context::new();
    ctx.register::<V2025>();
    let block = Block::new(&mut ctx);
    let location = Location::unknown(&ctx);
    let ty: RankedTensorType = parse_type(&ctx, "tensor<32x32xf32>").unwrap().cast(&ctx).unwrap();
    let types: [Type; 3] = [ty.into(), ty.into(), DeviceType::new(&ctx).into()];
    let [x, y, device] = types.map(|ty| block.add_argument(&mut ctx, ty, location));
    let x = x.cast(&ctx).unwrap();
    let y = y.cast(&ctx).unwrap();
    let device = device.cast(&ctx).unwrap();
    Scene { ctx, block, ty, x, y, device }
}

impl Scene {
    fn all_reduce(&mut self) -> AllReduceOp {
        let b = &mut Builder::at_end(&mut self.ctx, self.block);
        AllReduceOp::build(b, self.ty, self.x, self.device, 1, 4, ReduceType::Sum)
    }

    fn leaky_relu(&mut self, parameter: f32) -> LeakyReluOp {
        LeakyReluOp::build_unary(&mut Builder::at_end(&mut self.ctx, self.block), self.x, self.y, parameter)
    }

    fn arange(&mut self) -> ArangeOp {
        let ty = parse_type(&self.ctx, "tensor<4xf32>").unwrap();
        ArangeOp::build(&mut Builder::at_end(&mut self.ctx, self.block), ty, 4, 0, -1)
    }

    fn embedding_bw(&mut self) -> EmbeddingBackwardOp {
        EmbeddingBackwardOp::build(
            &mut Builder::at_end(&mut self.ctx, self.block),
            self.ty,
            self.x,
            self.x,
            self.x,
            self.y,
        )
    }

    fn named(&self, dictionary: &str) -> Vec<NamedAttribute> {
        let attr: DictionaryAttr = parse_attribute(&self.ctx, dictionary).unwrap().cast(&self.ctx).unwrap();
        attr.value(&self.ctx).to_vec()
    }
}

fn panic_message(action: impl FnOnce()) -> String {
    *std::panic::catch_unwind(std::panic::AssertUnwindSafe(action)).unwrap_err().downcast().unwrap()
}

#[test]
fn names() {
    assert_eq!(AllReduceOp::NAME, "ttnn.all_reduce");
    assert_eq!(AllReduceOp::ATTRIBUTE_NAMES, ["math_op", "num_links", "scatter_dim", "scatter_num"]);
    assert_eq!(LeakyReluOp::ATTRIBUTE_NAMES, ["parameter", "operandSegmentSizes"]);
    assert_eq!(ArangeOp::MEMORY_CONFIG_ATTR_NAME, "memory_config");
    assert_eq!(LeakyReluOp::OPERAND_SEGMENT_SIZES_ATTR_NAME, "operandSegmentSizes");
}

#[test]
fn single_operands_and_results() {
    let mut s = scene();
    let op = s.all_reduce();
    assert_eq!((op.input(&s.ctx), op.device(&s.ctx), op.result(&s.ctx).ty(&s.ctx)), (s.x, s.device, s.ty));
    op.set_input(&mut s.ctx, s.y);
    assert!(!s.x.is_used(&s.ctx));
    assert_eq!(s.y.uses(&s.ctx).collect::<Vec<_>>(), [op.input_use(&s.ctx)]);
    op.input_use(&s.ctx).set(&mut s.ctx, s.x);
    assert_eq!(op.input(&s.ctx), s.x);
}

#[test]
fn an_optional_operand_comes_and_goes() {
    let mut s = scene();
    let op = s.arange();
    assert_eq!((op.device(&s.ctx), op.operand_span(&s.ctx, 0)), (None, 0..0));
    op.device_mut(&mut s.ctx).set(s.device);
    op.device_mut(&mut s.ctx).set(s.device);
    assert_eq!((op.device(&s.ctx), op.operation().operands(&s.ctx).len()), (Some(s.device), 1));
    assert_eq!(op.device_mut(&mut s.ctx).take(), Some(*s.device));
    assert!(!s.device.is_used(&s.ctx));
    op.verify_invariants(&s.ctx).unwrap();
}

#[test]
fn variadic_groups_keep_segments_and_uses_right() {
    let mut s = scene();
    let op = s.leaky_relu(0.5);
    op.inputs_mut(&mut s.ctx).push(s.y);
    op.inputs_mut(&mut s.ctx).insert(0, s.y);
    assert_eq!((op.inputs(&s.ctx), op.outputs(&s.ctx)), (&[*s.y, *s.x, *s.y][..], &[*s.y][..]));
    assert_eq!((op.operand_span(&s.ctx, 1), op.operand_group(&s.ctx, 1)), (3..4, &[*s.y][..]));
    assert_eq!((op.result_span(&s.ctx, 0), op.result_group(&s.ctx, 0)), (0..1, op.results(&s.ctx)));
    assert_eq!(op.inputs_mut(&mut s.ctx).remove(1), *s.x);
    assert_eq!(op.properties(&s.ctx).operand_segment_sizes().unwrap().value(&s.ctx), [2, 1]);
    let mut positions: Vec<_> = s.y.uses(&s.ctx).map(|operand| operand.index()).collect();
    positions.sort();
    assert_eq!((positions, s.x.is_used(&s.ctx)), (vec![0, 1, 2], false));
    op.verify_structure(&s.ctx).unwrap();
}

#[test]
fn attributes_as_plain_values_and_as_stored() {
    let mut s = scene();
    let op = s.all_reduce();
    assert_eq!((op.math_op(&s.ctx), op.num_links(&s.ctx)), (ReduceType::Sum, 1));
    op.set_scatter_dim(&mut s.ctx, -1);
    assert_eq!(op.scatter_dim_attr(&s.ctx), Si32Attr::get(&s.ctx, -1));
    let max = ReduceTypeAttr::get(&s.ctx, ReduceType::Max);
    op.set_math_op_attr(&mut s.ctx, max);
    assert_eq!(op.math_op(&s.ctx), ReduceType::Max);

    let op = s.arange();
    assert_eq!((op.step(&s.ctx), op.dtype(&s.ctx)), (-1, None));
    op.set_dtype(&mut s.ctx, DataType::F32);
    assert_eq!(op.remove_dtype_attr(&mut s.ctx), Some(DataTypeAttr::get(&s.ctx, DataType::F32)));
    assert_eq!((op.remove_dtype_attr(&mut s.ctx), op.dtype_attr(&s.ctx)), (None, None));
}

#[test]
fn properties_to_and_from_attributes() {
    let mut s = scene();
    let properties = s.all_reduce().properties(&s.ctx);
    let ctx = &s.ctx;
    assert_eq!(properties.scatter_num(), Some(Si32Attr::get(ctx, 4)));
    assert_eq!(AllReduceOpProperties::from_attr(ctx, properties.to_attr(ctx)).unwrap(), properties);
    assert_eq!(properties.iter().map(|(name, _)| name).collect::<Vec<_>>(), AllReduceOp::ATTRIBUTE_NAMES);

    let mut fresh = AllReduceOpProperties::default();
    assert_eq!(fresh.get("num_links"), None);
    fresh.populate_defaults(ctx);
    assert_eq!(fresh.get("num_links"), Some(Si32Attr::get(ctx, 1).into()));
    fresh.set(ctx, "num_links", Si32Attr::get(ctx, 2)).unwrap();
    assert_eq!(fresh.num_links(), Some(Si32Attr::get(ctx, 2)));
    let misspelt = fresh.set(ctx, "num_link", Si32Attr::get(ctx, 2)).unwrap_err();
    assert_eq!(misspelt.message(), "'ttnn.all_reduce' op has no attribute 'num_link'; did you mean 'num_links'?");
    assert!(fresh.set(ctx, "num_links", I32Attr::get(ctx, 2)).unwrap_err().message().contains("but is 2 : i32"));
    assert!(AllReduceOpProperties::from_attr(ctx, I32Attr::get(ctx, 2)).is_err());
    AllReduceOpProperties::verify_attrs(ctx, &s.named("{num_links = 2 : si32, other}")).unwrap();
    AllReduceOpProperties::verify_attrs(ctx, &s.named("{num_links = 2 : ui32}")).unwrap_err();
}

#[test]
fn hashes_go_by_bits_and_the_fingerprint_is_stable() {
    let mut s = scene();
    let state = RandomState::new();
    let [zero, minus_zero, nan, same_nan] = [0.0, -0.0, f32::NAN, f32::NAN].map(|p| s.leaky_relu(p).properties(&s.ctx));
    assert_ne!(zero, minus_zero);
    assert_ne!(zero.fingerprint(&s.ctx), minus_zero.fingerprint(&s.ctx));
    assert_eq!((&nan, state.hash_one(&nan)), (&same_nan, state.hash_one(&same_nan)));
    let documented = b"parameter=0.000000e+00 : f32\noperandSegmentSizes=array<i32: 1, 1>\n";
    assert_eq!(zero.fingerprint(&s.ctx), xxhash_rust::xxh64::xxh64(documented, 0));
}

#[test]
fn properties_in_bytecode() {
    let mut s = scene();
    // Varints are 2n + 1. An optional attribute is 0, or 2 * number + 1.
    let properties = s.arange().properties(&s.ctx);
    let fragment = Fragment::write(&s.ctx, 6, |writer| properties.write(writer)).unwrap();
    assert_eq!(fragment.bytes(), [1, 1, 1, 3, 5], "no dtype, end, no memory_config, start, step");
    assert_eq!(fragment.read(&s.ctx, ArangeOpProperties::read).unwrap(), properties);

    let properties = s.leaky_relu(0.5).properties(&s.ctx);
    for version in [5, 6] {
        let fragment = Fragment::write(&s.ctx, version, |writer| properties.write(writer)).unwrap();
        assert_eq!(fragment.attributes().len(), if version == 5 { 2 } else { 1 });
        assert_eq!(fragment.read(&s.ctx, LeakyReluOpProperties::read).unwrap(), properties);
    }
}

#[test]
fn every_way_to_build_gives_the_same_op() {
    let mut s = scene();
    let positional = s.all_reduce();
    let attributes = s.named("{math_op = #ttcore.reduce_type<sum>, scatter_dim = 1 : si32, scatter_num = 4 : si32}");
    let b = &mut Builder::at_end(&mut s.ctx, s.block);
    let named = AllReduceOp::builder().math_op(ReduceType::Sum).scatter_num(4).scatter_dim(1).maybe_num_links(None);
    let named = named.device(s.device).input(s.x).result_types([s.ty]).build(b);
    let from_def = positional.to_def(b.ctx()).build(b);
    let generic = AllReduceOp::build_generic(b, &[s.ty.into()], &[*s.x, *s.device], &attributes).unwrap();
    let changed = AllReduce { input: s.y, ..positional.to_def(b.ctx()) }.build(b);
    for op in [named, from_def, generic] {
        assert_eq!(op.properties(&s.ctx), positional.properties(&s.ctx));
        assert_eq!((op.input(&s.ctx), op.device(&s.ctx), op.result(&s.ctx).ty(&s.ctx)), (s.x, s.device, s.ty));
    }
    assert_eq!(changed.input(&s.ctx), s.y);
    assert!(s.block.ops(&s.ctx).eq([positional, named, from_def, generic, changed].map(Operation::from)));
}

#[test]
fn a_failed_generic_build_leaves_nothing() {
    let mut s = scene();
    for (attributes, expected) in [
        ("{parameter = 1.0 : f32}", "requires attribute 'operandSegmentSizes'"),
        ("{paramter = 1.0 : f32}", "did you mean 'parameter'?"),
        ("{operandSegmentSizes = array<i32: 1, 1>}", "requires attribute 'parameter'"),
        ("{operandSegmentSizes = array<i32: 2, 1>}", "has 2 operands, but 'operandSegmentSizes' adds up to 3"),
    ] {
        let attributes = s.named(attributes);
        let b = &mut Builder::at_end(&mut s.ctx, s.block);
        let error = LeakyReluOp::build_generic(b, &[s.ty.into()], &[*s.x, *s.y], &attributes).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
        assert_eq!((s.block.first_op(&s.ctx), s.x.is_used(&s.ctx)), (None, false));
    }
}

#[test]
fn verification_in_stages() {
    let mut s = scene();
    let op = s.all_reduce();
    op.set_scatter_dim(&mut s.ctx, 2);
    op.verify_structure(&s.ctx).unwrap();
    assert!(op.verify(&s.ctx).unwrap_err().message().contains("scatter_dim"));
    assert!(op.verify_invariants(&s.ctx).unwrap_err().message().starts_with("'ttnn.all_reduce' op "));
    op.set_input(&mut s.ctx, s.device);
    assert!(op.verify_invariants(&s.ctx).unwrap_err().message().contains("operand #0 ('input') must be"));
}

#[test]
fn effects_and_destinations() {
    let mut s = scene();
    let pure = s.all_reduce();
    let unknown = s.leaky_relu(0.5);
    let embedding = s.embedding_bw();
    assert_eq!((pure.effects(&s.ctx), unknown.effects(&s.ctx), s.arange().effects(&s.ctx)), (Some(vec![]), None, None));
    assert_eq!(embedding.operation().dps_inits(&s.ctx), [embedding.output_use(&s.ctx)]);
    assert!(unknown.dps_inits_mut(&mut s.ctx).values().eq([*s.y]));
    unknown.dps_inits_mut(&mut s.ctx).set(0, s.x);
    assert_eq!(unknown.outputs(&s.ctx), [*s.x]);

    let copy = ttnn_ops::ttnn::CopyOp::build(&mut Builder::at_end(&mut s.ctx, s.block), s.x, s.y);
    assert!(copy.operation().effects(&s.ctx).unwrap().contains(&Effect::Write.on(s.y)));
}

#[test]
fn an_adaptor_base_needs_no_operands() {
    let mut s = scene();
    let pairs = I64ElementsAttr::new(&s.ctx, &[1, 2], &[0, 1]);
    let op = CollectivePermuteOp::build(&mut Builder::at_end(&mut s.ctx, s.block), s.ty, s.x, s.device, pairs);
    let properties = op.properties(&s.ctx);
    let attributes = s.named("{my.note}");
    let from_op = CollectivePermuteOpAdaptorBase::from_op(&s.ctx, op);
    let from_parts = CollectivePermuteOpAdaptorBase::new(&s.ctx, &attributes, &properties, &[]);
    for base in [from_op, from_parts] {
        assert_eq!((base.source_target_pairs(), base.source_target_pairs_attr()), (pairs, pairs));
        assert_eq!((base.properties(), base.operand_span(1, 2), base.regions()), (properties.clone(), 1..2, &[][..]));
    }
    assert_eq!((from_op.attributes(), from_parts.attributes()), (&[][..], &attributes[..]));
    assert_eq!(from_parts.with_operands(&["a", "b"]).device(), "b");
}

#[test]
fn an_op_without_attributes_has_properties_and_a_base_too() {
    use ttnn_ops::ttnn::{AddOp, AddOpAdaptorBase, AddOpProperties};
    let mut s = scene();
    let op = AddOp::build(&mut Builder::at_end(&mut s.ctx, s.block), s.ty, s.x, s.y);
    let mut properties = op.properties(&s.ctx);
    assert_eq!(AddOpProperties::from_attr(&s.ctx, properties.to_attr(&s.ctx)).unwrap(), properties);
    let error = properties.set(&s.ctx, "dim", I32Attr::get(&s.ctx, 1)).unwrap_err();
    assert!(error.to_string().contains("'ttnn.add' op has no attribute 'dim'"), "{error}");
    assert_eq!(AddOpAdaptorBase::new(&s.ctx, &[], &properties, &[]).with_operands(&["a", "b"]).rhs(), "b");
}

#[test]
fn an_adaptor_takes_anything_for_operands() {
    let mut s = scene();
    let op = s.leaky_relu(0.25);
    let arange = s.arange();
    assert_eq!(op.adaptor(&s.ctx).outputs(), [*s.y]);
    let over: LeakyReluOpAdaptor<'_, char> = op.adaptor_over(&s.ctx, &['i', 'o']);
    assert_eq!((over.inputs(), over.outputs(), over.parameter()), (&['i'][..], &['o'][..], 0.25));
    let constants = [None];
    let folding: FoldAdaptor<'_, ArangeOp> = arange.adaptor_over(&s.ctx, &constants);
    assert_eq!((folding.device(), arange.adaptor(&s.ctx).device()), (Some(None), None));
}

#[test]
fn an_accessor_that_cannot_answer_names_the_op_and_the_field() {
    let mut s = scene();
    let op = s.all_reduce();
    op.set_input(&mut s.ctx, s.device);
    let message = panic_message(|| _ = op.input(&s.ctx));
    assert!(message.starts_with("'input' of this 'ttnn.all_reduce' op must be"), "{message}");
    op.operation().erase(&mut s.ctx);
    s.all_reduce();
    assert!(op.operation().is_erased(&s.ctx));
    let message = panic_message(|| _ = op.num_links(&s.ctx));
    assert_eq!(message, "cannot reach 'num_links' of this 'ttnn.all_reduce' op: it was erased");
}

#[test]
fn a_revision_binds_only_its_own_names() {
    let mut s = scene();
    s.ctx.register::<ttnn_ops::ttnn::Ttnn>();
    assert_eq!(s.ctx.op_info("ttnn.all_reduce"), Some(AllReduceOp::INFO));
    assert_eq!(s.ctx.op_info("ttnn.add"), Some(ttnn_ops::ttnn::AddOp::INFO));
    assert!(!s.all_reduce().operation().is::<ttnn_ops::ttnn::AllReduceOp>(&s.ctx));
}
