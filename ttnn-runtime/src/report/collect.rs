//! From a plan's profile to the model.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use ttnn_ir::builtin::StringAttr;
use ttnn_ir::func::FuncOp;
use ttnn_ir::{AttrHandle, Context, Location, Operation, Value};

use super::model::{
    FORMAT, Link, LinkOp, Memory, Mesh, Model, Origin, OutOfMemory, PerMemory, Place, Position, Refusal, Size,
    TensorType, VERSION,
};
use super::records::{BufferSite, Buffers, StepSite, Steps};
use crate::error::{Error, ErrorKind};
use crate::execute::{Profile, Purpose};
use crate::lower::entry::name_of;
use crate::mesh::LinkTraffic;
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
    let steps = steps(subject, &mut types);
    let buffers = buffers(subject, &mut types);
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
            links_per_neighbour: mesh.links_per_neighbour(),
            link_bytes_per_second: mesh.chip().link_bandwidth,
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
        circular_buffer_step: profile.circular_buffer_step().map(|(number, _)| number),
        circular_buffer_limit: mesh.chip().circular_buffer_limit(),
        flops: profile.flops(),
        bytes_moved: profile.bytes_moved(),
        floor_seconds: profile.floor_seconds(),
        refusals: refusals(profile),
        unchecked: unchecked(profile),
        links: links(subject),
        types: types.all,
        steps,
        buffers,
    }
}

fn steps<'a>(subject: &Subject<'a>, types: &mut Types) -> Steps<'a> {
    let &Subject { ctx, mesh, profile, is_measured, .. } = subject;
    let mut sites = HashMap::default();
    for record in profile.steps() {
        sites.entry(record.op).or_insert_with(|| StepSite {
            op: record.op.name(ctx),
            origin: op_origin(ctx, record.op),
            operands: record.operands.iter().map(|spec| types.index(spec)).collect(),
            results: record.results.iter().map(|spec| types.index(spec)).collect(),
        });
    }
    let mut temporary_bytes = HashMap::<_, u64>::default();
    for record in profile.buffers() {
        if let (Purpose::Temporary, Some(step)) = (record.purpose, record.allocated_by) {
            let taken = record.spec.footprint().bytes_per_bank.saturating_mul(record.memory.banks(mesh.chip()));
            let bytes = temporary_bytes.entry(step).or_default();
            *bytes = bytes.saturating_add(taken);
        }
    }
    Steps { records: profile.steps(), sites, temporary_bytes, is_measured }
}

fn buffers<'a>(subject: &Subject<'a>, types: &mut Types) -> Buffers<'a> {
    let &Subject { ctx, profile, .. } = subject;
    let mut buffers = Buffers { records: profile.buffers(), sites: Vec::new(), site_indices: Vec::new() };
    let mut known = HashMap::default();
    for record in profile.buffers() {
        let (op, index) = match (record.purpose, record.allocated_by) {
            (Purpose::Value, _) | (_, None) => (record.value.defining_op(ctx), record.value.index(ctx)),
            // Its value may be an operand, which another op made.
            (_, Some(step)) => (Some(profile.steps()[step].op), 0),
        };
        let ty = types.index(&record.spec);
        // A tuple is one value with several types.
        let site_index = *known.entry((record.value, record.purpose, op, ty)).or_insert(buffers.sites.len());
        if site_index == buffers.sites.len() {
            let origin = op.map_or_else(|| argument_origin(ctx, record.value), |op| op_origin(ctx, op));
            buffers.sites.push(BufferSite { op: op.map(|op| op.name(ctx)), index, origin, ty });
        }
        buffers.site_indices.push(site_index);
    }
    buffers
}

fn refusals(profile: &Profile) -> Vec<Refusal> {
    let refusal = |error: &Error, step: Option<usize>, ended_the_run: bool| Refusal {
        step,
        message: error.diagnostic().message().to_owned(),
        is_out_of_memory: error.kind() == ErrorKind::OutOfMemory,
        ended_the_run,
    };
    let warnings = profile.warnings().iter().zip(profile.warning_steps());
    let mut refusals: Vec<_> = warnings.map(|(warning, &step)| refusal(warning, step, false)).collect();
    if let Some(failure) = profile.failure()
        && matches!(failure.error.kind(), ErrorKind::Refused | ErrorKind::OutOfMemory)
    {
        refusals.push(refusal(&failure.error, failure.step.map(|(number, _)| number), true));
    }
    refusals
}

fn unchecked(profile: &Profile) -> Vec<usize> {
    let mut seen = HashSet::default();
    let steps = profile.steps().iter().enumerate();
    steps.filter(|(_, step)| step.is_unchecked && seen.insert(step.op)).map(|(number, _)| number).collect()
}

fn links<'a>(subject: &Subject<'a>) -> Vec<Link<'a>> {
    let &Subject { ctx, mesh, profile, .. } = subject;
    let mut ops = HashMap::<_, Vec<_>>::default();
    for share in profile.link_shares() {
        let LinkTraffic { from, to, bytes } = share.traffic;
        let op = LinkOp { op: share.op.name(ctx), first_step: share.first_step, count: share.count, bytes };
        ops.entry((from, to)).or_default().push(op);
    }
    let bytes_per_second = f64::from(mesh.links_per_neighbour()) * mesh.chip().link_bandwidth;
    let most = profile.links().iter().map(|link| link.bytes).max();
    let mut links = Vec::new();
    for &LinkTraffic { from, to, bytes } in profile.links() {
        let mut ops = ops.remove(&(from, to)).unwrap_or_default();
        ops.sort_by_key(|op| Reverse(op.bytes));
        let lower_bound_seconds = bytes as f64 / bytes_per_second;
        links.push(Link { from, to, bytes, lower_bound_seconds, is_busiest: Some(bytes) == most, ops });
    }
    links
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
