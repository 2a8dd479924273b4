//! From a plan's profile to the model.

use std::time::Duration;

use foldhash::HashMap;
use ttnn_ir::builtin::StringAttr;
use ttnn_ir::func::FuncOp;
use ttnn_ir::{AttrHandle, Context, Location, Operation, Type, Value};

use super::model::{
    Buffer, FORMAT, Link, Memory, Mesh, Model, Origin, OutOfMemory, PerMemory, Place, Position, Size, Step, TensorType,
    VERSION,
};
use crate::driver::Plan;
use crate::execute::BufferRecord;
use crate::target::TensorSpec;

pub(super) fn model<'a>(plan: &Plan<'a>) -> Model<'a> {
    let (ctx, profile, mesh) = (plan.ctx(), plan.profile(), plan.mesh());
    let time = |duration: Duration| plan.is_measured().then_some(duration.as_nanos() as u64);
    let mut types = Types::default();
    let steps = profile.steps().iter().map(|step| Step {
        op: step.op.name(ctx),
        origin: op_origin(ctx, step.op),
        depth: step.depth,
        operands: step.operands.iter().map(|spec| types.index(spec)).collect(),
        results: step.results.iter().map(|spec| types.index(spec)).collect(),
        start_ns: time(step.start),
        duration_ns: time(step.duration),
        link_bytes: step.link_bytes,
        usage: PerMemory::new(|memory| Size(step.usage(memory))),
    });
    let steps = steps.collect();
    let buffers = profile.buffers().iter().map(|record| buffer(ctx, record, &mut types)).collect();
    let (links_per_neighbour, link_bytes_per_second) = (mesh.links_per_neighbour(), mesh.chip().link_bandwidth);
    let links = profile.links().iter().map(|link| Link {
        from: link.from,
        to: link.to,
        bytes: link.bytes,
        lower_bound_seconds: link.bytes as f64 / (f64::from(links_per_neighbour) * link_bytes_per_second),
    });
    Model {
        format: FORMAT,
        version: VERSION,
        function: plan.name(),
        file: position(ctx, plan.entry().origin(ctx)).map(|position| position.file),
        duration_ns: time(profile.duration()),
        error: profile.failure().map(|failure| failure.error.to_string()),
        failed_step: profile.failure().and_then(|failure| failure.step).map(|(number, _)| number),
        out_of_memory: out_of_memory(plan, &mut types),
        mesh: Mesh {
            rows: mesh.rows(),
            columns: mesh.columns(),
            arch: mesh.chip().arch,
            system: mesh.system().map(|system| system.name()),
            links_per_neighbour,
            link_bytes_per_second,
        },
        memories: PerMemory::new(|memory| Memory {
            banks: memory.banks(mesh.chip()),
            bank_size: memory.bank_size(mesh.chip()),
            peak: Size(profile.peak(memory).usage),
            peak_step: profile.peak(memory).step.map(|(number, _)| number),
            alive_at_peak: profile
                .alive_at_peak(memory)
                .filter_map(|it| profile.buffers().element_offset(it))
                .collect(),
        }),
        links: links.collect(),
        types: types.all,
        steps,
        buffers,
    }
}

/// Each distinct type once.
#[derive(Default)]
struct Types {
    all: Vec<TensorType>,
    indices: HashMap<Type, usize>,
}

impl Types {
    fn index(&mut self, spec: &TensorSpec) -> usize {
        *self.indices.entry(spec.ty()).or_insert_with(|| {
            self.all.push(TensorType {
                text: spec.to_string(),
                shape: spec.shape().to_vec(),
                dtype: spec.is_computable().then(|| spec.dtype().to_string()),
                tiled: spec.is_tiled(),
                memory: spec.memory().map(Place),
                size: Size(spec.footprint()),
            });
            self.all.len() - 1
        })
    }
}

fn buffer<'a>(ctx: &'a Context, record: &BufferRecord, types: &mut Types) -> Buffer<'a> {
    let op = record.value.defining_op(ctx);
    Buffer {
        op: op.map(|op| op.name(ctx)),
        index: record.value.index(ctx),
        origin: op.map_or_else(|| argument_origin(ctx, record.value), |op| op_origin(ctx, op)),
        ty: types.index(&record.spec),
        address: record.address,
        allocated_by: record.allocated_by,
        freed_by: record.freed_by,
    }
}

fn out_of_memory(plan: &Plan<'_>, types: &mut Types) -> Option<OutOfMemory> {
    let (request, buffers) = (plan.profile().failure()?.request.as_ref()?, plan.profile().buffers());
    let memory = request.memory()?;
    let is_alive = |&index: &usize| buffers[index].memory == memory && buffers[index].freed_by.is_none();
    let mut alive: Vec<_> = (0..buffers.len()).filter(is_alive).collect();
    alive.sort_by_key(|&index| buffers[index].address);

    let (mut end, mut largest) = (0, 0);
    for buffer in alive.iter().map(|&index| &buffers[index]) {
        largest = largest.max(buffer.address.saturating_sub(end));
        end = end.max(buffer.address + buffer.spec.footprint().bytes_per_bank);
    }
    let largest_free_block = largest.max(memory.bank_size(plan.mesh().chip()) - end);
    Some(OutOfMemory { memory: Place(memory), request: types.index(request), largest_free_block, alive })
}

fn op_origin(ctx: &Context, op: Operation) -> Origin<'_> {
    let (location, in_file) = (op.location(ctx), position(ctx, op.origin(ctx)));
    let source = position(ctx, location).filter(|&source| Some(source) != in_file);
    Origin { name: location.name(ctx), position: in_file, source }
}

fn argument_origin(ctx: &Context, argument: Value) -> Origin<'_> {
    let function = argument.block(ctx).and_then(|block| block.parent_op(ctx));
    let label = || {
        let attrs = function?.cast::<FuncOp>(ctx)?.argument_attrs(ctx, argument.index(ctx));
        let label = attrs.iter().find(|attr| attr.name.value(ctx) == "ttir.name")?;
        Some(label.value.cast::<StringAttr>(ctx)?.value(ctx))
    };
    Origin {
        name: label().or_else(|| argument.location(ctx).name(ctx)),
        position: function.and_then(|function| position(ctx, function.origin(ctx))),
        source: None,
    }
}

fn position(ctx: &Context, location: Location) -> Option<Position<'_>> {
    location.file_position(ctx).map(|(file, line, column)| Position { file, line, column })
}
