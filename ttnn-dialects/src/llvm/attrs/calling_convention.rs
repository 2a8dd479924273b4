//! Calling conventions.

use ttnn_ir::prelude::*;

/// How arguments and results are passed.
#[derive(AttrDef, Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[ttnn_attr(name = "llvm.cconv", format = "`<` $value `>`")]
pub enum CConv {
    /// `ccc`
    #[ttnn_attr(name = "ccc")]
    C = 0,
    /// `fastcc`
    #[ttnn_attr(name = "fastcc")]
    Fast = 8,
    /// `coldcc`
    #[ttnn_attr(name = "coldcc")]
    Cold = 9,
    /// `cc_10`
    #[ttnn_attr(name = "cc_10")]
    Ghc = 10,
    /// `cc_11`
    #[ttnn_attr(name = "cc_11")]
    Hipe = 11,
    /// `anyregcc`
    #[ttnn_attr(name = "anyregcc")]
    AnyReg = 13,
    /// `preserve_mostcc`
    #[ttnn_attr(name = "preserve_mostcc")]
    PreserveMost = 14,
    /// `preserve_allcc`
    #[ttnn_attr(name = "preserve_allcc")]
    PreserveAll = 15,
    /// `swiftcc`
    #[ttnn_attr(name = "swiftcc")]
    Swift = 16,
    /// `cxx_fast_tlscc`
    #[ttnn_attr(name = "cxx_fast_tlscc")]
    CxxFastTls = 17,
    /// `tailcc`
    #[ttnn_attr(name = "tailcc")]
    Tail = 18,
    /// `cfguard_checkcc`
    #[ttnn_attr(name = "cfguard_checkcc")]
    CfGuardCheck = 19,
    /// `swifttailcc`
    #[ttnn_attr(name = "swifttailcc")]
    SwiftTail = 20,
    /// `x86_stdcallcc`
    #[ttnn_attr(name = "x86_stdcallcc")]
    X86StdCall = 64,
    /// `x86_fastcallcc`
    #[ttnn_attr(name = "x86_fastcallcc")]
    X86FastCall = 65,
    /// `arm_apcscc`
    #[ttnn_attr(name = "arm_apcscc")]
    ArmApcs = 66,
    /// `arm_aapcscc`
    #[ttnn_attr(name = "arm_aapcscc")]
    ArmAapcs = 67,
    /// `arm_aapcs_vfpcc`
    #[ttnn_attr(name = "arm_aapcs_vfpcc")]
    ArmAapcsVfp = 68,
    /// `msp430_intrcc`
    #[ttnn_attr(name = "msp430_intrcc")]
    Msp430Intr = 69,
    /// `x86_thiscallcc`
    #[ttnn_attr(name = "x86_thiscallcc")]
    X86ThisCall = 70,
    /// `ptx_kernelcc`
    #[ttnn_attr(name = "ptx_kernelcc")]
    PtxKernel = 71,
    /// `ptx_devicecc`
    #[ttnn_attr(name = "ptx_devicecc")]
    PtxDevice = 72,
    /// `spir_funccc`
    #[ttnn_attr(name = "spir_funccc")]
    SpirFunc = 75,
    /// `spir_kernelcc`
    #[ttnn_attr(name = "spir_kernelcc")]
    SpirKernel = 76,
    /// `intel_ocl_bicc`
    #[ttnn_attr(name = "intel_ocl_bicc")]
    IntelOclBi = 77,
    /// `x86_64_sysvcc`
    #[ttnn_attr(name = "x86_64_sysvcc")]
    X64SysV = 78,
    /// `win64cc`
    #[ttnn_attr(name = "win64cc")]
    Win64 = 79,
    /// `x86_vectorcallcc`
    #[ttnn_attr(name = "x86_vectorcallcc")]
    X86VectorCall = 80,
    /// `hhvmcc`
    #[ttnn_attr(name = "hhvmcc")]
    Hhvm = 81,
    /// `x86_intrcc`
    #[ttnn_attr(name = "x86_intrcc")]
    X86Intr = 83,
    /// `avr_intrcc`
    #[ttnn_attr(name = "avr_intrcc")]
    AvrIntr = 84,
    /// `avr_signalcc`
    #[ttnn_attr(name = "avr_signalcc")]
    AvrSignal = 85,
    /// `avr_builtincc`
    #[ttnn_attr(name = "avr_builtincc")]
    AvrBuiltin = 86,
    /// `amdgpu_vscc`
    #[ttnn_attr(name = "amdgpu_vscc")]
    AmdgpuVs = 87,
    /// `amdgpu_gscc`
    #[ttnn_attr(name = "amdgpu_gscc")]
    AmdgpuGs = 88,
    /// `amdgpu_pscc`
    #[ttnn_attr(name = "amdgpu_pscc")]
    AmdgpuPs = 89,
    /// `amdgpu_cscc`
    #[ttnn_attr(name = "amdgpu_cscc")]
    AmdgpuCs = 90,
    /// `amdgpu_kernelcc`
    #[ttnn_attr(name = "amdgpu_kernelcc")]
    AmdgpuKernel = 91,
    /// `x86_regcallcc`
    #[ttnn_attr(name = "x86_regcallcc")]
    X86RegCall = 92,
    /// `amdgpu_hscc`
    #[ttnn_attr(name = "amdgpu_hscc")]
    AmdgpuHs = 93,
    /// `msp430_builtincc`
    #[ttnn_attr(name = "msp430_builtincc")]
    Msp430Builtin = 94,
    /// `amdgpu_lscc`
    #[ttnn_attr(name = "amdgpu_lscc")]
    AmdgpuLs = 95,
    /// `amdgpu_escc`
    #[ttnn_attr(name = "amdgpu_escc")]
    AmdgpuEs = 96,
    /// `aarch64_vectorcallcc`
    #[ttnn_attr(name = "aarch64_vectorcallcc")]
    AArch64VectorCall = 97,
    /// `aarch64_sve_vectorcallcc`
    #[ttnn_attr(name = "aarch64_sve_vectorcallcc")]
    AArch64SveVectorCall = 98,
    /// `wasm_emscripten_invokecc`
    #[ttnn_attr(name = "wasm_emscripten_invokecc")]
    WasmEmscriptenInvoke = 99,
    /// `amdgpu_gfxcc`
    #[ttnn_attr(name = "amdgpu_gfxcc")]
    AmdgpuGfx = 100,
    /// `m68k_intrcc`
    #[ttnn_attr(name = "m68k_intrcc")]
    M68kIntr = 101,
}
