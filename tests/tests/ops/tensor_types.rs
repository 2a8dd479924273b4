//! Making tensor types, and building ops without naming their result types.

use std::collections::HashSet;

use ttnn_ir::builtin::{ModuleOp, RankedTensorType};
use ttnn_ir::func::FuncOp;
use ttnn_ir::text::{ParseOptions, parse, parse_type};
use ttnn_ir::{Builder, Context, Location, Type, Value};
use ttnn_ops::ttcore::DataType;
use ttnn_ops::ttnn::{self, BufferType, Layout, TensorLayout, Ttnn};
use ttnn_ops::v2025;
use ttnn_tests::shorthand::mlir_type;

fn context() -> Context {
    let mut ctx = Context::new();
    ctx.register::<Ttnn>();
    ctx
}

fn tensor(ctx: &Context, short: &str) -> RankedTensorType {
    parse_type(ctx, &mlir_type(short)).unwrap().cast(ctx).unwrap()
}

/// Runs `body` inside a function with arguments of these types.
fn in_function(ctx: &mut Context, types: &[&str], body: impl FnOnce(&mut Builder<'_>, &[Value])) {
    let types: Vec<Type> = types.iter().map(|short| tensor(ctx, short).into()).collect();
    let location = Location::unknown(ctx);
    let module = ModuleOp::new(ctx, location).body(ctx);
    let mut b = Builder::at_end(ctx, module);
    let (_, entry) = FuncOp::build_with_entry(&mut b, "main", &types, &[]);
    let arguments = entry.arguments(b.ctx()).to_vec();
    body(&mut b.inside(entry), &arguments);
}

#[test]
fn a_shape_and_a_data_type_give_a_layout() {
    let ctx = context();
    let made = |shape, data_type, layout, buffer| ttnn::tensor_type_in(&ctx, shape, data_type, layout, buffer);
    assert_eq!(ttnn::tensor_type(&ctx, &[2, 3, 40, 5], DataType::Bf16), tensor(&ctx, "2x3x40x5xbf16/tiled"));
    assert_eq!(made(&[7], DataType::U16, Layout::RowMajor, BufferType::SystemMemory), tensor(&ctx, "7xui16/host"));
    assert_eq!(made(&[2, 7], DataType::F16, Layout::RowMajor, BufferType::L1), tensor(&ctx, "2x7xf16/l1"));
    assert_eq!(made(&[2, 7], DataType::BfpBf8, Layout::RowMajor, BufferType::Dram), tensor(&ctx, "2x7xbfp_bf8/tiled"));
}

#[test]
fn another_shape_keeps_the_storage() {
    let ctx = context();
    let check =
        |from, shape: &[i64], to| assert_eq!(ttnn::with_shape(&ctx, tensor(&ctx, from), shape), tensor(&ctx, to));
    check("2x3xf32/host", &[6], "6xf32/host");
    check("2x3xbfp_bf8/tiled", &[3, 1, 2], "3x1x2xbfp_bf8/tiled");
    check("2x3xf32/l1", &[2, 3], "2x3xf32/l1");
    check("2x3xf32/l1", &[3, 2], "3x2xf32");
    check("tensor<2x3xf32>", &[], "tensor<f32>");
}

#[test]
#[ignore = "needs the corpus"]
fn layouts_are_those_that_the_compiler_wrote() {
    let corpus = ttnn_tests::corpus();
    let mut ctx = context();
    let mut types = HashSet::new();
    for model in ["resnet50_xla", "yolo_v8", "llama_3_2_1b_decode_layer", "bert_encoder_layer"] {
        let source = std::fs::read_to_string(corpus.join(format!("models/{model}.mlir"))).unwrap();
        let module = parse(&mut ctx, &source, &ParseOptions::new(model)).unwrap().module;
        let results = module.walk(&ctx).flat_map(|op| op.results(&ctx));
        types.extend(results.filter_map(|result| result.ty(&ctx).cast::<RankedTensorType>(&ctx)));
    }
    types.retain(|&ty| TensorLayout::of(&ctx, ty).is_some_and(|layout| !layout.buffer_type.is_l1()));
    assert!(types.len() > 200, "{}", types.len());
    for ty in types {
        let layout = TensorLayout::of(&ctx, ty).unwrap();
        let made =
            ttnn::tensor_type_in(&ctx, ty.shape(&ctx), layout.data_type.unwrap(), layout.layout(), layout.buffer_type);
        assert_eq!(Type::from(made).display(&ctx).to_string(), Type::from(ty).display(&ctx).to_string());
    }
}

#[test]
fn builders_infer_result_types() {
    in_function(&mut context(), &["2x40x8xbf16/tiled", "5x8xbf16/tiled"], |b, arguments| {
        let product = ttnn::MatmulOp::builder().a(arguments[0]).b(arguments[1]).transpose_b(true).infer(b).unwrap();
        let flat = ttnn::ReshapeOp::builder().input(product).shape(&[-1, 10]).infer(b).unwrap();
        assert_eq!(product.result(b.ctx()).ty(b.ctx()), tensor(b.ctx(), "2x40x5xbf16/tiled"));
        assert_eq!(flat.result(b.ctx()).ty(b.ctx()), tensor(b.ctx(), "40x10xbf16/tiled"));

        let error = ttnn::AddOp::builder().lhs(product).rhs(flat).infer(b).unwrap_err();
        let expected =
            "'ttnn.add' op the operands' shapes are [2, 40, 5] and [40, 10], expected sizes that are equal or 1";
        assert_eq!(error.message(), expected);
    });
}

#[test]
fn the_early_leaky_relu_takes_its_type_from_its_destination() {
    let mut ctx = Context::new();
    ctx.register::<v2025::V2025>();
    in_function(&mut ctx, &["4xf32", "4xbf16"], |b, arguments| {
        let op = v2025::LeakyReluOp::build_unary(b, arguments[0], arguments[1], 0.25);
        let ctx = b.ctx();
        assert_eq!((op.inputs(ctx), op.outputs(ctx), op.parameter(ctx)), (&arguments[..1], &arguments[1..], 0.25));
        assert_eq!(op.results(ctx).iter().map(|result| result.ty(ctx)).collect::<Vec<_>>(), [arguments[1].ty(ctx)]);
    });
}
