//! The kernels of a device program.

use ttnn_ir::builtin::{StringAttr, SymbolRefAttr};
use ttnn_ir::{AttrDef, AttrHandle, Attribute, Context, Diagnostic, Parameter, Verify, ensure};

use super::kernel_arg::verify_arguments;
use crate::ttcore::NocIndex;
use crate::ttnn::{CoreRangeSetAttr, CoreRuntimeArgsAttr};

/// How many passes a kernel's multiplier makes over the mantissas.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ComputeKernelMathFidelity {
    /// One.
    Lofi = 0,
    /// Two.
    Hifi2 = 2,
    /// Three.
    Hifi3 = 3,
    /// Four, which takes in every bit.
    Hifi4 = 4,
}

/// How a circular buffer reaches the destination registers.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ComputeKernelUnpackToDestMode {
    /// Directly, keeping all 32 bits.
    Fp32,
    /// Through the source registers.
    Default,
}

/// One of the two processors of a core that move data.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum DataMovementProcessor {
    /// The first.
    Riscv0,
    /// The second.
    Riscv1,
}

/// How a core's processors share the on-chip networks.
#[derive(Parameter, Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum NocMode {
    /// Each has one to itself.
    DedicatedNoc,
    /// Each may use both.
    DynamicNoc,
}

/// A kernel that does arithmetic.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.compute_kernel",
    verify,
    format = "`<` struct($symbol_ref, $core_ranges, $math_fidelity, $fp32_dest_acc_en, $dst_full_sync_en) `,`
              `unpack_to_dest_modes` `=` `[` $unpack_to_dest_modes `]` `,` struct($bfp8_pack_precise,
              $math_approx_mode) `,` `ct_args` `=` `[` (`]`) : ($ct_args^ `]`)?
              `,` `common_rt_args` `=` `[` (`]`) : ($common_rt_args^ `]`)?
              `,` `rt_args` `=` `[` (`]`) : ($rt_args^ `]`)? `>`"
)]
pub struct ComputeKernel {
    /// The function that holds its code.
    pub symbol_ref: SymbolRefAttr,
    /// The cores that run it.
    pub core_ranges: CoreRangeSetAttr,
    /// The passes of the multiplier.
    pub math_fidelity: ComputeKernelMathFidelity,
    /// Whether sums are kept in 32 bits.
    pub fp32_dest_acc_en: bool,
    /// Whether compute has all of the destination registers.
    pub dst_full_sync_en: bool,
    /// For each circular buffer, how it is unpacked.
    pub unpack_to_dest_modes: Vec<ComputeKernelUnpackToDestMode>,
    /// Whether block floats are packed the slower, more exact way.
    pub bfp8_pack_precise: bool,
    /// Whether functions such as `exp` use their fast approximations.
    pub math_approx_mode: bool,
    /// The arguments that every core gets at launch.
    #[ttnn_attr(default)]
    pub common_rt_args: Vec<Attribute>,
    /// The arguments that single cores get at launch.
    #[ttnn_attr(default)]
    pub rt_args: Vec<CoreRuntimeArgsAttr>,
    /// The arguments that are compiled in.
    #[ttnn_attr(default)]
    pub ct_args: Vec<Attribute>,
}

/// A kernel that brings data into circular buffers.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.read_kernel",
    verify,
    format = "`<` struct($symbol_ref, $core_ranges) `,` `ct_args` `=` `[` (`]`) : ($ct_args^ `]`)?
              `,` `common_rt_args` `=` `[` (`]`) : ($common_rt_args^ `]`)?
              `,` `rt_args` `=` `[` (`]`) : ($rt_args^ `]`)? `>`"
)]
pub struct ReadKernel {
    /// The function that holds its code.
    pub symbol_ref: SymbolRefAttr,
    /// The cores that run it.
    pub core_ranges: CoreRangeSetAttr,
    /// The arguments that every core gets at launch.
    #[ttnn_attr(default)]
    pub common_rt_args: Vec<Attribute>,
    /// The arguments that single cores get at launch.
    #[ttnn_attr(default)]
    pub rt_args: Vec<CoreRuntimeArgsAttr>,
    /// The arguments that are compiled in.
    #[ttnn_attr(default)]
    pub ct_args: Vec<Attribute>,
}

/// A kernel that takes data out of circular buffers.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.write_kernel",
    verify,
    format = "`<` struct($symbol_ref, $core_ranges) `,` `ct_args` `=` `[` (`]`) : ($ct_args^ `]`)?
              `,` `common_rt_args` `=` `[` (`]`) : ($common_rt_args^ `]`)?
              `,` `rt_args` `=` `[` (`]`) : ($rt_args^ `]`)? `>`"
)]
pub struct WriteKernel {
    /// The function that holds its code.
    pub symbol_ref: SymbolRefAttr,
    /// The cores that run it.
    pub core_ranges: CoreRangeSetAttr,
    /// The arguments that every core gets at launch.
    #[ttnn_attr(default)]
    pub common_rt_args: Vec<Attribute>,
    /// The arguments that single cores get at launch.
    #[ttnn_attr(default)]
    pub rt_args: Vec<CoreRuntimeArgsAttr>,
    /// The arguments that are compiled in.
    #[ttnn_attr(default)]
    pub ct_args: Vec<Attribute>,
}

/// A kernel that moves data, on a chosen processor and network.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.data_movement_kernel",
    verify,
    format = "`<` struct($symbol_ref, $core_ranges, $processor, $noc_index,
              $noc_mode) `,` `ct_args` `=` `[` (`]`) : ($ct_args^ `]`)?
              `,` `common_rt_args` `=` `[` (`]`) : ($common_rt_args^ `]`)?
              `,` `rt_args` `=` `[` (`]`) : ($rt_args^ `]`)? `>`"
)]
pub struct DataMovementKernel {
    /// The function that holds its code.
    pub symbol_ref: SymbolRefAttr,
    /// The cores that run it.
    pub core_ranges: CoreRangeSetAttr,
    /// The processor that runs it.
    pub processor: DataMovementProcessor,
    /// The network that it uses.
    pub noc_index: NocIndex,
    /// Whether it has that network to itself, which it must.
    pub noc_mode: NocMode,
    /// The arguments that every core gets at launch.
    #[ttnn_attr(default)]
    pub common_rt_args: Vec<Attribute>,
    /// The arguments that single cores get at launch.
    #[ttnn_attr(default)]
    pub rt_args: Vec<CoreRuntimeArgsAttr>,
    /// The arguments that are compiled in.
    #[ttnn_attr(default)]
    pub ct_args: Vec<Attribute>,
}

/// A [`ComputeKernel`] that carries its source.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.source_compute_kernel",
    verify,
    format = "`<` `source` `=` $source `,` struct($core_ranges, $math_fidelity, $fp32_dest_acc_en,
              $dst_full_sync_en) `,` `unpack_to_dest_modes` `=` `[` (`]`) : ($unpack_to_dest_modes^ `]`)? `,`
              struct($bfp8_pack_precise, $math_approx_mode) `,` `ct_args` `=` `[` (`]`) : ($ct_args^ `]`)?
              `,` `common_rt_args` `=` `[` (`]`) : ($common_rt_args^ `]`)?
              `,` `rt_args` `=` `[` (`]`) : ($rt_args^ `]`)? `>`"
)]
pub struct SourceComputeKernel {
    /// Its C++ source.
    pub source: StringAttr,
    /// The cores that run it.
    pub core_ranges: CoreRangeSetAttr,
    /// The passes of the multiplier.
    pub math_fidelity: ComputeKernelMathFidelity,
    /// Whether sums are kept in 32 bits.
    pub fp32_dest_acc_en: bool,
    /// Whether compute has all of the destination registers.
    pub dst_full_sync_en: bool,
    /// For each circular buffer, how it is unpacked.
    #[ttnn_attr(default)]
    pub unpack_to_dest_modes: Vec<ComputeKernelUnpackToDestMode>,
    /// Whether block floats are packed the slower, more exact way.
    pub bfp8_pack_precise: bool,
    /// Whether functions such as `exp` use their fast approximations.
    pub math_approx_mode: bool,
    /// The arguments that every core gets at launch.
    #[ttnn_attr(default)]
    pub common_rt_args: Vec<Attribute>,
    /// The arguments that single cores get at launch.
    #[ttnn_attr(default)]
    pub rt_args: Vec<CoreRuntimeArgsAttr>,
    /// The arguments that are compiled in.
    #[ttnn_attr(default)]
    pub ct_args: Vec<Attribute>,
}

/// A [`ReadKernel`] that carries its source.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.source_read_kernel",
    verify,
    format = "`<` `source` `=` $source `,` struct($core_ranges) `,` `ct_args` `=` `[` (`]`) : ($ct_args^ `]`)?
              `,` `common_rt_args` `=` `[` (`]`) : ($common_rt_args^ `]`)?
              `,` `rt_args` `=` `[` (`]`) : ($rt_args^ `]`)? `>`"
)]
pub struct SourceReadKernel {
    /// Its C++ source.
    pub source: StringAttr,
    /// The cores that run it.
    pub core_ranges: CoreRangeSetAttr,
    /// The arguments that every core gets at launch.
    #[ttnn_attr(default)]
    pub common_rt_args: Vec<Attribute>,
    /// The arguments that single cores get at launch.
    #[ttnn_attr(default)]
    pub rt_args: Vec<CoreRuntimeArgsAttr>,
    /// The arguments that are compiled in.
    #[ttnn_attr(default)]
    pub ct_args: Vec<Attribute>,
}

/// A [`WriteKernel`] that carries its source.
#[derive(AttrDef, Clone, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(
    name = "ttnn.source_write_kernel",
    verify,
    format = "`<` `source` `=` $source `,` struct($core_ranges) `,` `ct_args` `=` `[` (`]`) : ($ct_args^ `]`)?
              `,` `common_rt_args` `=` `[` (`]`) : ($common_rt_args^ `]`)?
              `,` `rt_args` `=` `[` (`]`) : ($rt_args^ `]`)? `>`"
)]
pub struct SourceWriteKernel {
    /// Its C++ source.
    pub source: StringAttr,
    /// The cores that run it.
    pub core_ranges: CoreRangeSetAttr,
    /// The arguments that every core gets at launch.
    #[ttnn_attr(default)]
    pub common_rt_args: Vec<Attribute>,
    /// The arguments that single cores get at launch.
    #[ttnn_attr(default)]
    pub rt_args: Vec<CoreRuntimeArgsAttr>,
    /// The arguments that are compiled in.
    #[ttnn_attr(default)]
    pub ct_args: Vec<Attribute>,
}

/// Lists the kinds of kernel, each with what it checks besides its arguments.
macro_rules! kernels {
    ($($handle:ident $(|$ctx:pat_param, $kernel:ident| $check:expr)?,)*) => {
        pub(super) fn is_kernel(ctx: &Context, attr: Attribute) -> bool {
            $(attr.is::<$handle>(ctx))||*
        }

        /// The arguments that all cores of `kernel` get, at compile time and at run time.
        pub(crate) fn shared_arguments(ctx: &Context, kernel: Attribute) -> impl Iterator<Item = Attribute> {
            let lists = [$(kernel.cast::<$handle>(ctx).map(|kernel| {
                let kernel = kernel.value(ctx);
                kernel.ct_args.iter().chain(&kernel.common_rt_args)
            })),*];
            lists.into_iter().flatten().flatten().copied()
        }

        $(impl Verify for $handle {
            fn verify(self, ctx: &Context) -> Result<(), Diagnostic> {
                let kernel = self.value(ctx);
                $(
                    let $ctx = ctx;
                    let $kernel = kernel;
                    $check?;
                )?
                verify_arguments(ctx, &kernel.ct_args, &kernel.common_rt_args, &kernel.rt_args)
            }
        })*
    };
}

kernels! {
    ComputeKernelAttr,
    ReadKernelAttr,
    WriteKernelAttr,
    DataMovementKernelAttr |_, kernel| verify_noc_mode(kernel.noc_mode),
    SourceComputeKernelAttr |ctx, kernel| verify_source(ctx, kernel.source),
    SourceReadKernelAttr |ctx, kernel| verify_source(ctx, kernel.source),
    SourceWriteKernelAttr |ctx, kernel| verify_source(ctx, kernel.source),
}

fn verify_noc_mode(mode: NocMode) -> Result<(), Diagnostic> {
    ensure!(mode == NocMode::DedicatedNoc, "`noc_mode` is {mode}, expected dedicated_noc");
    Ok(())
}

fn verify_source(ctx: &Context, source: StringAttr) -> Result<(), Diagnostic> {
    ensure!(!source.value(ctx).is_empty(), "`source` is empty, expected the kernel's code");
    Ok(())
}
