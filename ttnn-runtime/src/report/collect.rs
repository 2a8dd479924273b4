//! From a plan's profile to the model.

use foldhash::HashMap;
use ttnn_ir::builtin::StringAttr;
use ttnn_ir::func::FuncOp;
use ttnn_ir::{AttrHandle, Context, Location, Operation, Value};

use super::model::{
    FORMAT, Link, Memory, Mesh, Model, Origin, OutOfMemory, PerMemory, Place, Position, Size, TensorType, VERSION,
};
use super::records::{BufferSite, Buffers, StepSite, Steps};
use crate::execute::{BufferRecord, Profile};
use crate::lower::entry::name_of;
use crate::target::{self, TensorSpec};

/// The run that a report is about.
pub(crate) struct Subject<'a> {
    pub ctx: &'a Context,
    pub entry: Operation,
    pub mesh: &'a target::Mesh,
    pub profile: &'a Profile,
    /// That of later runs, if they differ.
    pub steady: Option<Profile>,
    /// Whether data was computed, so that times mean something.
    pub is_measured: bool,
}

pub(super) fn model<'a>(subject: &Subject<'a>) -> Model<'a> {
    let &Subject { ctx, entry, mesh, profile, is_measured, .. } = subject;
    let mut types = Types::default();
    let mut steps = Steps { records: profile.steps(), sites: HashMap::default(), is_measured };
    for record in profile.steps() {
        steps.sites.entry(record.op).or_insert_with(|| StepSite {
            op: record.op.name(ctx),
            origin: op_origin(ctx, record.op),
            operands: record.operands.iter().map(|spec| types.index(spec)).collect(),
            results: record.results.iter().map(|spec| types.index(spec)).collect(),
        });
    }
    let mut buffers = Buffers { records: profile.buffers(), sites: HashMap::default() };
    for record in profile.buffers() {
        buffers.sites.entry((record.value, record.spec.clone())).or_insert_with(|| buffer(ctx, record, &mut types));
    }
    let links_per_neighbour = mesh.links_per_neighbour();
    let link_bytes_per_second = mesh.chip().link_bandwidth;
    let links = profile.links().iter().map(|link| Link {
        from: link.from,
        to: link.to,
        bytes: link.bytes,
        lower_bound_seconds: link.bytes as f64 / (f64::from(links_per_neighbour) * link_bytes_per_second),
    });
    Model {
        format: FORMAT,
        version: VERSION,
        function: name_of(ctx, entry),
        file: position(ctx, entry.origin(ctx)).map(|position| position.file),
        duration_ns: is_measured.then_some(profile.duration().as_nanos() as u64),
        error: profile.failure().map(|failure| failure.error.to_string()),
        failed_step: profile.failure().and_then(|failure| failure.step).map(|(number, _)| number),
        out_of_memory: out_of_memory(subject, &mut types),
        expect: None,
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
            steady_peak: subject.steady.as_ref().map(|steady| Size(steady.peak(memory).usage)),
            alive_at_peak: profile
                .alive_at_peak(memory)
                .filter_map(|it| profile.buffers().element_offset(it))
                .collect(),
        }),
        circular_buffer_bytes: profile.circular_buffer_bytes(),
        floor_seconds: profile.floor_seconds(),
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
    indices: HashMap<TensorSpec, usize>,
}

impl Types {
    fn index(&mut self, spec: &TensorSpec) -> usize {
        *self.indices.entry(spec.clone()).or_insert_with(|| {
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

fn buffer<'a>(ctx: &'a Context, record: &BufferRecord, types: &mut Types) -> BufferSite<'a> {
    let op = record.value.defining_op(ctx);
    BufferSite {
        op: op.map(|op| op.name(ctx)),
        index: record.value.index(ctx),
        origin: op.map_or_else(|| argument_origin(ctx, record.value), |op| op_origin(ctx, op)),
        ty: types.index(&record.spec),
    }
}

fn out_of_memory(subject: &Subject<'_>, types: &mut Types) -> Option<OutOfMemory> {
    let request = subject.profile.failure()?.request.as_ref()?;
    let buffers = subject.profile.buffers();
    let memory = request.memory()?;
    let is_alive = |&index: &usize| buffers[index].memory == memory && buffers[index].freed_by.is_none();
    let mut alive: Vec<_> = (0..buffers.len()).filter(is_alive).collect();
    alive.sort_by_key(|&index| buffers[index].address);

    let mut end = 0;
    let mut largest = 0;
    for buffer in alive.iter().map(|&index| &buffers[index]) {
        largest = largest.max(buffer.address.saturating_sub(end));
        end = end.max(buffer.address + buffer.spec.footprint().bytes_per_bank);
    }
    let largest_free_block = largest.max(memory.bank_size(subject.mesh.chip()) - end);
    Some(OutOfMemory { memory: Place(memory), request: types.index(request), largest_free_block, alive })
}

fn op_origin(ctx: &Context, op: Operation) -> Origin<'_> {
    let location = op.location(ctx);
    let in_file = position(ctx, op.origin(ctx));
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
