//! How tt-mlir's runtime calls a hoisted function: through its helper, with an array of descriptors each way.
//!
//! A descriptor is four words: where the allocation starts, where the elements do, an offset, and the address of the
//! sizes and the strides.

use ttnn_ir::Context;
use ttnn_tensor::{DType, Tensor};

use super::CpuProgram;
use super::interpret::Interpreter;
use super::memory::{Memory, decode};
use crate::error::{Result, bail, ensure};
use crate::target::TensorSpec;

const WORD: u64 = 8;
const DESCRIPTOR: u64 = 4 * WORD;

/// Fails unless CPU code can take or give such a tensor.
pub(crate) fn check_passable(spec: &TensorSpec) -> Result<()> {
    let is_word = matches!(spec.dtype(), DType::F32 | DType::I32 | DType::U32);
    ensure!(
        spec.is_tensor() && is_word && !spec.on_device() && !spec.is_tiled(),
        "passes ({spec}) to or from CPU code, which has only row-major host tensors of f32, si32 and ui32"
    );
    Ok(())
}

fn store_words(memory: &mut Memory, words: &[u64]) -> Result<u64> {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    memory.copy_of(&bytes)
}

/// The sizes and then the dense strides.
fn extents(shape: &[usize]) -> Vec<u64> {
    let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>();
    shape.iter().copied().chain((0..shape.len()).map(stride)).map(|extent| extent as u64).collect()
}

impl CpuProgram {
    /// Calls a helper on one chip's `inputs`. Its results are read in the shapes of `results`.
    pub(crate) fn call_helper(&self, ctx: &Context, inputs: &[&Tensor], results: &[TensorSpec]) -> Result<Vec<Tensor>> {
        self.check_parameters(ctx, 1)?;
        let mut out = std::io::stderr();
        let mut interpreter = Interpreter::new(ctx, self, &mut out)?;
        let mut descriptors = Vec::new();
        for input in inputs {
            let data = interpreter.memory.add_input(input)?;
            descriptors.extend([data, data, 0, store_words(&mut interpreter.memory, &extents(input.shape()))?]);
        }
        let descriptors = store_words(&mut interpreter.memory, &descriptors)?;
        let returned = interpreter.call(0, &[descriptors])?;

        let mut tensors = Vec::new();
        for (index, spec) in (0u64..).zip(results) {
            let [array] = returned[..] else { bail!("calls a helper that does not return a pointer") };
            let memory = &mut interpreter.memory;
            let mut read = || {
                let data = decode(memory.read(array.wrapping_add(index * DESCRIPTOR + WORD), WORD as usize)?);
                memory.tensor(data, spec.dtype(), spec.shape())
            };
            tensors.push(read().map_err(|error| error.context(format!("cannot take result #{index} from CPU code")))?);
        }
        Ok(tensors)
    }
}
