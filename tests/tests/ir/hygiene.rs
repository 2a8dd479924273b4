//! Generated code in the least friendly surroundings.

/// Strict lints, the crate under another name, and the prelude's names taken.
#[deny(warnings, missing_docs, clippy::pedantic)]
#[forbid(unsafe_code)]
pub mod hostile {
    #![no_implicit_prelude]

    use ::ttnn_ir as renamed;

    macro_rules! shadow {
        ($($name:ident)*) => {$(
            #[allow(dead_code, non_camel_case_types)]
            struct $name;
        )*};
    }
    shadow!(Result Ok Err Some None Box String Into From Default Clone Copy Iterator Context Value Type ttnn_ir core std V);

    /// An attribute.
    #[derive(
        renamed::AttrDef,
        ::core::clone::Clone,
        ::core::cmp::PartialEq,
        ::core::cmp::Eq,
        ::core::hash::Hash,
        ::core::fmt::Debug,
    )]
    #[ttnn_attr(name = "odd.pair", format = "`<` $type `,` $ctx `>`", crate = renamed)]
    pub struct Pair {
        /// A keyword.
        pub r#type: i64,
        /// What generated code calls its context.
        pub ctx: i64,
    }

    type Tensor = renamed::Operand<renamed::builtin::RankedTensorType>;

    /// An op whose fields have awkward names.
    #[derive(renamed::OpDef)]
    #[ttnn_op(name = "odd.names", class = CopyOp, traits(Pure), crate = renamed)]
    #[ttnn_op(format = "$b attr-dict `:` functional-type(operands, results)")]
    pub struct Names {
        /// Behind an alias.
        #[ttnn_op(operand)]
        pub b: Tensor,
        /// A keyword.
        pub r#type: PairAttr,
        /// What generated code calls its context.
        #[ttnn_op(default = "")]
        pub ctx: renamed::builtin::StringAttr,
        /// What generated code calls a setter's argument.
        #[ttnn_op(default = [0, 0])]
        pub value: renamed::builtin::DenseI32ArrayAttr,
        /// A method of `Ord`.
        pub min: ::core::option::Option<renamed::builtin::F32Attr>,
        /// A method of the untyped op.
        pub results: ::std::vec::Vec<renamed::OpResult>,
    }
}

#[test]
fn awkward_names_work() {
    use hostile::{CopyOp, Pair};
    use ttnn_ir::prelude::*;

    let mut ctx = Context::new();
    let ty = ttnn_ir::text::parse_type(&ctx, "tensor<f32>").unwrap();
    let block = Block::new(&mut ctx);
    let location = Location::unknown(&ctx);
    let b = block.add_argument(&mut ctx, ty, location);
    let op = CopyOp::build(&mut Builder::at_end(&mut ctx, block), [ty], b, &Pair { r#type: 1, ctx: 2 });
    assert_eq!((op.r#type(&ctx).ctx, op.ctx(&ctx), op.value(&ctx), op.min(&ctx)), (2, "", &[0, 0][..], None));
    assert_eq!((op.b(&ctx).ty(&ctx).rank(&ctx), op.results(&ctx).len(), CopyOp::TYPE_ATTR_NAME), (0, 1, "type"));
}
