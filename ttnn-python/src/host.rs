//! Callbacks and kernels in Python. Both are methods of the job's host, a `ttnn_emu._host.Host`.

use pyo3::prelude::*;
use ttnn_runtime::{Event, Hook, MeshTensor, Result, ShardRun, Tensor, Watch};

use crate::arrays::{Array, Words};
use crate::ir::{Operation, Owner};
use crate::workers::{detached, on_caller};

/// A tensor of all chips, which becomes an array only if the callback looks at it.
#[pyclass(frozen, module = "ttnn_emu._core")]
pub(crate) struct OnMesh {
    tensor: MeshTensor,
    chips: usize,
}

#[pymethods]
impl OnMesh {
    fn array(&self, py: Python<'_>) -> PyResult<Array> {
        // The array may outlast the call, after which the caller is free to change an input.
        detached(py, || Array::read_only(&self.tensor.stacked(self.chips)?.unlent()?))
    }
}

/// Tells the host of each op, if it has a callback, and then `watch`.
pub(crate) struct Callback {
    pub owner: Owner,
    pub chips: usize,
    pub is_wanted: bool,
    pub watch: Watch,
}

impl Callback {
    fn by_index(&self, count: usize, tensors: impl Iterator<Item = (usize, MeshTensor)>) -> Vec<Option<OnMesh>> {
        let mut all = Vec::new();
        for (index, tensor) in tensors {
            all.resize_with(index, || None);
            all.push(Some(OnMesh { tensor, chips: self.chips }));
        }
        all.resize_with(count.max(all.len()), || None);
        all
    }
}

impl Hook for Callback {
    fn after(&mut self, event: &Event<'_>) -> Result<()> {
        if self.is_wanted {
            let op = event.operation();
            let operands = self.by_index(op.operands(event.ctx()).len(), event.operands());
            let results = self.by_index(op.results(event.ctx()).len(), event.results());
            let step = (event.step(), self.owner.operation(op), operands, results);
            on_caller(move |host| host.call_method1("after", step).map(drop))?;
        }
        self.watch.after(event)
    }
}

/// Has the host compute one chip's share of an op.
pub(crate) fn kernel(owner: &Owner, operands: &[Option<&Tensor>], run: &ShardRun<'_>) -> Result<Vec<Tensor>> {
    let mut arrays = Vec::new();
    let mut updated = Vec::new();
    for &operand in operands {
        arrays.push(match operand {
            Some(operand) if run.is_updated(operand) => {
                let tensor = run.update(operand)?;
                let array = Array::writable(tensor.clone())?;
                updated.push(tensor);
                Some(array)
            }
            Some(operand) => Some(Array::read_only(operand)?),
            None => None,
        });
    }
    let op: Operation = owner.operation(run.operation());
    let (results, new_values): (Vec<Tensor>, Vec<Tensor>) = on_caller(move |host| {
        let (results, new_values): (Vec<Words>, Vec<Words>) = host.call_method1("compute", (op, arrays))?.extract()?;
        // They are copied at once, since the kernel may use the same arrays for the next chip.
        let copies = |all: Vec<Words>| all.iter().map(Words::copy).collect::<Result<Vec<_>>>();
        Ok(copies(results).and_then(|results| Ok((results, copies(new_values)?))))
    })??;
    for (mut tensor, value) in updated.into_iter().zip(new_values) {
        *tensor = value.cast_on_device(tensor.dtype())?;
    }
    Ok(results)
}
