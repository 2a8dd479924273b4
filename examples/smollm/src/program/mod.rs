//! The module: its two functions, their arguments, and where tensors are freed.

mod network;

use std::collections::HashSet;
use std::io;
use std::path::Path;

use anyhow::{Result, ensure};
use ttnn_ir::builtin::{DictionaryAttr, ModuleOp, NamedAttribute, RankedTensorType, StringAttr};
use ttnn_ir::func::{FuncOp, ReturnOp};
use ttnn_ir::prelude::*;
use ttnn_ir::text::{PrintOptions, print};
use ttnn_ops::ttcore::{ArgumentType, ArgumentTypeAttr, DataType, Mesh, MeshAttr, Meshes, MeshesAttr};
use ttnn_ops::ttnn::{BufferType, DeallocateOp, Layout, Ttnn, tensor_type, tensor_type_in};

use self::network::Network;
use crate::Config;
use crate::weights::weights;

/// What a program is built for, since TTNN shapes are static.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// Chips in the mesh's one row.
    pub chips: usize,
    /// Tokens in the prompt.
    pub prompt: usize,
    /// Tokens that the cache has room for, those of the prompt included.
    pub context: usize,
}

/// A module with the functions `prefill`, for the whole prompt, and `decode`, for one more token.
///
/// Both take the weights, then the key and value cache of each layer, then the tokens and the cosines and sines of
/// their positions. `decode` also takes the position. Both update the caches, and return the logits of the next token.
pub struct Program {
    pub(crate) ctx: Context,
    pub(crate) module: ModuleOp,
    pub(crate) config: Config,
    pub(crate) sizes: Sizes,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Prefill,
    Decode,
}

struct Argument {
    name: String,
    ty: RankedTensorType,
    kind: ArgumentType,
}

impl Program {
    /// Builds it. This needs no weights.
    pub fn build(config: &Config, sizes: Sizes) -> Result<Self> {
        config.check_split(sizes.chips)?;
        let (Sizes { prompt, context, .. }, limit) = (sizes, config.max_position_embeddings);
        ensure!(
            context <= limit,
            "the prompt and the answer may take {context} tokens, but the model's limit is {limit}"
        );
        ensure!((1..=context).contains(&prompt), "the prompt has {prompt} tokens, but must have 1 to {context}");

        let mut ctx = Context::new();
        ctx.register::<Ttnn>();
        let unknown = Location::unknown(&ctx);
        let module = ModuleOp::new(&mut ctx, unknown);
        let mesh = Mesh { name: StringAttr::get(&ctx, "mesh"), shape: vec![1, sizes.chips as i64] };
        let meshes = MeshesAttr::get(&ctx, &Meshes { meshes: vec![MeshAttr::get(&ctx, &mesh)] });
        module.operation().set_attr(&mut ctx, "ttcore.meshes", meshes);

        let mut program = Self { ctx, module, config: config.clone(), sizes };
        program.add_function("prefill", Phase::Prefill)?;
        program.add_function("decode", Phase::Decode)?;
        Ok(program)
    }

    /// Writes it as text, with each op's place in the model as its location.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let options = PrintOptions::new().debug_info(true);
        print(&self.ctx, self.module.operation(), &options, &mut std::fs::File::create(path)?)
    }

    /// The shape of a layer's keys, or of its values, on one chip.
    pub(crate) fn cache_shape(&self) -> [usize; 4] {
        [1, self.config.num_key_value_heads / self.sizes.chips, self.sizes.context, self.config.head_size()]
    }

    fn arguments(&self, phase: Phase) -> Vec<Argument> {
        let Self { ctx, config, sizes, .. } = self;
        let floats = |shape: &[usize]| tensor_type(ctx, &signed(shape), DataType::Bf16);
        let integers =
            |shape: &[usize], ty| tensor_type_in(ctx, &signed(shape), ty, Layout::RowMajor, BufferType::Dram);
        let input = |name: &str, ty| Argument { name: name.into(), ty, kind: ArgumentType::Input };

        let mut all = Vec::new();
        for weight in weights(config) {
            all.push(Argument {
                kind: ArgumentType::Parameter,
                ..input(&weight.name, floats(&weight.shape(sizes.chips)))
            });
        }
        for layer in 0..config.num_hidden_layers {
            let cache = |name| input(&format!("layers.{layer}.self_attn.{name}"), floats(&self.cache_shape()));
            all.extend(["keys", "values"].map(cache));
        }
        let tokens = if phase == Phase::Prefill { sizes.prompt } else { 1 };
        all.push(input("tokens", integers(&[1, tokens], DataType::U32)));
        all.extend(["cos", "sin"].map(|name| input(name, floats(&[1, 1, tokens, config.head_size()]))));
        all.extend((phase == Phase::Decode).then(|| input("position", integers(&[1], DataType::Si32))));
        all
    }

    fn add_function(&mut self, name: &str, phase: Phase) -> Result<()> {
        let arguments = self.arguments(phase);
        let ctx = &mut self.ctx;
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.into()).collect();
        let attrs: Vec<Attribute> = arguments.iter().map(|argument| argument.attrs(ctx).into()).collect();
        let logits = tensor_type(ctx, &signed(&[1, 1, self.config.vocab_size]), DataType::F32);

        let block = self.module.body(ctx);
        let (function, body) =
            FuncOp::build_with_entry(&mut Builder::at_end(ctx, block), name, &types, &[logits.into()]);
        function.set_arg_attrs(ctx, &attrs);
        let names = arguments.into_iter().map(|argument| argument.name);
        let arguments = names.zip(body.arguments(ctx).iter().copied()).collect();

        let b = Builder::at_end(ctx, body);
        let mut network =
            Network { b, arguments, config: &self.config, sizes: self.sizes, phase, scope: String::new() };
        let logits = network.logits()?;
        ReturnOp::builder().operands([logits]).build(&mut network.b);
        deallocate_after_last_use(ctx, body);
        Ok(())
    }
}

impl Argument {
    /// Its name and kind, as tt-mlir's frontends record them.
    fn attrs(&self, ctx: &Context) -> DictionaryAttr {
        let name = NamedAttribute::new(ctx, "ttir.name", StringAttr::get(ctx, &self.name));
        let kind = NamedAttribute::new(ctx, "ttcore.argument_type", ArgumentTypeAttr::get(ctx, self.kind));
        DictionaryAttr::get(ctx, &[kind, name])
    }
}

/// Frees each op's results, but not the arguments, which the next run needs again.
fn deallocate_after_last_use(ctx: &mut Context, body: Block) {
    let ops: Vec<_> = body.ops(ctx).collect();
    let mut used_later = HashSet::new();
    for op in ops.into_iter().rev() {
        for value in op.operands(ctx).to_vec() {
            if used_later.insert(value) && value.defining_op(ctx).is_some() && !op.is::<ReturnOp>(ctx) {
                DeallocateOp::builder().input(value).build(&mut Builder::after(ctx, op));
            }
        }
    }
}

fn signed(shape: &[usize]) -> Vec<i64> {
    shape.iter().map(|&extent| extent as i64).collect()
}
