//! `ttnn-runtime`.

use std::path::PathBuf;
use std::time::Duration;

use ttnn_ir::*;
use ttnn_ops::ttcore::ReduceType;
use ttnn_runtime::*;

#[rustfmt::skip]
fn signatures<'a>() {
    let _: fn(&Tensor, &Tensor) -> Result<Comparison> = Comparison::of;

    let _: fn(DType) -> bool = DType::is_float;
    let _: fn(DType) -> bool = DType::is_block_float;

    let _: fn(String) -> Error = Error::new;
    let _: fn(&Error) -> &Diagnostic = Error::diagnostic;

    let _: fn(&Event<'a>) -> &'a Context = Event::ctx;
    let _: fn(&Event<'a>) -> Operation = Event::operation;
    let _: fn(&Event<'a>) -> usize = Event::step;
    let _: fn(&Event<'a>) -> Vec<(usize, MeshTensor)> = |a| Event::operands(a).collect();
    let _: fn(&Event<'a>) -> Vec<(usize, MeshTensor)> = |a| Event::updated(a).collect();
    let _: fn(&Event<'a>) -> Vec<(usize, MeshTensor)> = |a| Event::results(a).collect();

    let _: fn() -> Kernels = Kernels::builtin;
    let _: fn(&Kernels, &'static OpInfo) -> bool = Kernels::can_run;

    let _: fn(MemoryKind, &Chip) -> u64 = MemoryKind::banks;
    let _: fn(MemoryKind, &Chip) -> u64 = MemoryKind::bank_size;

    let _: fn(&Mesh) -> usize = Mesh::rows;
    let _: fn(&Mesh) -> usize = Mesh::columns;
    let _: fn(&Mesh) -> usize = Mesh::chips;
    let _: fn(&Mesh) -> &Chip = Mesh::chip;
    let _: fn(&Mesh) -> Option<&System> = Mesh::system;
    let _: fn(&Mesh) -> u32 = Mesh::links_per_neighbour;
    let _: fn(&Mesh, MeshAxis) -> Result<usize> = Mesh::extent;
    let _: fn(&Mesh, usize, MeshAxis) -> usize = Mesh::position;

    let _: fn(Tensor) -> MeshTensor = MeshTensor::replicated;
    let _: fn(Vec<Tensor>) -> Result<MeshTensor> = MeshTensor::from_shards;
    let _: fn(&MeshTensor) -> &[usize] = MeshTensor::shape;
    let _: fn(&MeshTensor) -> DType = MeshTensor::dtype;
    let _: fn(&MeshTensor, usize) -> Option<&Tensor> = MeshTensor::shard;

    let _: fn(&Plan<'a>, &TensorFile) -> Result<Vec<MeshTensor>> = Plan::read_arguments;
    let _: fn(&Plan<'a>) -> Result<Vec<MeshTensor>> = Plan::seeded_arguments;
    let _: fn(&Plan<'a>) -> &'a Context = Plan::ctx;
    let _: fn(&Plan<'a>) -> Operation = Plan::entry;
    let _: fn(&Plan<'a>) -> &'a str = Plan::name;
    let _: fn(&'a Plan<'a>) -> &'a Mesh = Plan::mesh;
    let _: fn(&Plan<'a>) -> bool = Plan::is_dry_run;
    let _: fn(&'a Plan<'a>) -> &'a [Port] = Plan::arguments;
    let _: fn(&'a Plan<'a>) -> &'a [Port] = Plan::results;
    let _: fn(&'a Plan<'a>) -> &'a Profile = Plan::profile;
    let _: fn(&mut Plan<'a>, &mut [MeshTensor]) -> Result<Vec<MeshTensor>> = Plan::run;
    let _: fn(&mut Plan<'a>, &mut [MeshTensor], &mut dyn Hook) -> Result<Vec<MeshTensor>> = Plan::run_with;
    let _: fn(&Plan<'a>, &[MeshTensor], &[MeshTensor]) -> Result<Vec<(String, Tensor)>> = Plan::outputs;

    let _: fn(&'a Context, Operation) -> Planner<'a, 'a> = Planner::new;
    let _: fn(Planner<'a, 'a>, Option<&'a str>) -> Planner<'a, 'a> = Planner::entry;
    let _: fn(Planner<'a, 'a>, Option<System>) -> Planner<'a, 'a> = Planner::system;
    let _: fn(Planner<'a, 'a>, &'a Kernels) -> Planner<'a, 'a> = Planner::kernels;
    let _: fn(Planner<'a, 'a>, u64) -> Planner<'a, 'a> = Planner::seed;
    let _: fn(Planner<'a, 'a>, bool) -> Planner<'a, 'a> = Planner::dry_run;
    let _: fn(Planner<'a, 'a>, bool) -> Planner<'a, 'a> = Planner::record;
    let _: fn(Planner<'a, 'a>) -> Result<Plan<'a>> = Planner::plan;

    let _: fn(&Port) -> &str = Port::name;
    let _: fn(&Port) -> Option<&str> = Port::label;
    let _: fn(&Port) -> &TensorSpec = Port::spec;
    let _: fn(&Port) -> bool = Port::is_updated;
    let _: fn(&Port) -> bool = Port::is_aggregated;

    let _: fn(&Profile, MemoryKind) -> &Peak = Profile::peak;
    let _: fn(&Profile, MemoryKind) -> Vec<&BufferRecord> = |a, b| Profile::alive_at_peak(a, b).collect();
    let _: fn(&Profile) -> &[LinkTraffic] = Profile::links;
    let _: fn(&Profile) -> &[StepRecord] = Profile::steps;
    let _: fn(&Profile) -> &[BufferRecord] = Profile::buffers;
    let _: fn(&Profile) -> usize = Profile::step_count;
    let _: fn(&Profile) -> Duration = Profile::duration;
    let _: fn(&Profile) -> Option<&Failure> = Profile::failure;

    let _: fn(&Plan<'a>) -> Result<Report<'a>> = Report::of;
    let _: fn(&Report<'a>, PathBuf) -> Result<()> = Report::write_json;
    let _: fn(&Report<'a>, PathBuf) -> Result<()> = Report::write_html;
    let _: fn(&Report<'a>, PathBuf) -> Result<()> = Report::write_trace;

    let _: fn(&Run<'a, Tensor>) -> &'a Context = Run::ctx;
    let _: fn(&Run<'a, Tensor>) -> Operation = Run::operation;
    let _: fn(&Run<'a, Tensor>) -> Location = Run::location;
    let _: fn(&Run<'a, Tensor>) -> &'a Mesh = Run::mesh;
    let _: fn(&Run<'a, Tensor>) -> u64 = Run::seed;
    let _: fn(&Run<'a, Tensor>) -> &'a [TensorSpec] = Run::results;
    let _: fn(&Run<'a, Tensor>) -> &'a [usize] = Run::shape;
    let _: fn(&Run<'a, Tensor>) -> DType = Run::dtype;
    let _: fn(&Run<'a, Tensor>, &Tensor) -> &'a TensorSpec = Run::spec;
    let _: fn(&Run<'a, MeshTensor>, &[&MeshTensor], &[usize], DType, fn(&[&Tensor]) -> Result<Tensor>) -> Result<MeshTensor> = Run::map;
    let _: fn(&Run<'a, MeshTensor>, &[&MeshTensor], &[usize], DType, fn(usize, &[&Tensor]) -> Result<Tensor>) -> Result<MeshTensor> = Run::map_chips;
    let _: fn(&Run<'a, MeshTensor>, &MeshTensor, i32, MeshAxis) -> Result<MeshTensor> = Run::all_gather;
    let _: fn(&Run<'a, MeshTensor>, &MeshTensor, ReduceType, MeshAxis) -> Result<MeshTensor> = Run::all_reduce;
    let _: fn(&Run<'a, MeshTensor>, &MeshTensor, ReduceType, i32, MeshAxis) -> Result<MeshTensor> = Run::reduce_scatter;
    let _: fn(&Run<'a, MeshTensor>, &MeshTensor, Vec<(i64, i64)>) -> Result<MeshTensor> = Run::permute;

    let _: fn(&StepRecord, MemoryKind) -> Footprint = StepRecord::usage;

    let _: fn() -> &'static [System] = System::all;
    let _: fn(&System) -> &'static str = System::name;
    let _: fn(&System) -> &Chip = System::chip;
    let _: fn(&System) -> usize = System::chips;

    let _: fn(&Tensor) -> Result<Vec<u8>> = Tensor::to_tile_bytes;
    let _: fn(DType, &[usize]) -> Result<Tensor> = Tensor::zeros;
    let _: fn(&[usize], &[f32]) -> Result<Tensor> = Tensor::from_slice::<f32>;
    let _: fn(&Tensor) -> DType = Tensor::dtype;
    let _: fn(&Tensor) -> &[usize] = Tensor::shape;
    let _: fn(&Tensor) -> usize = Tensor::rank;
    let _: fn(&Tensor) -> usize = Tensor::len;
    let _: fn(&Tensor) -> bool = Tensor::is_empty;
    let _: fn(&Tensor, &[usize]) -> Result<Tensor> = Tensor::reshape;
    let _: fn(&Tensor) -> Result<&[f32]> = Tensor::as_slice::<f32>;
    let _: fn(&mut Tensor) -> Result<&mut [f32]> = Tensor::as_mut_slice::<f32>;
    let _: fn(DType, &[usize], &[f32]) -> Result<Tensor> = Tensor::from_f32;
    let _: fn(&Tensor) -> Result<Vec<f32>> = Tensor::to_f32_vec;
    let _: fn(&Tensor, DType) -> Result<Tensor> = Tensor::cast;
    let _: fn(&Tensor, DType) -> Result<Tensor> = Tensor::cast_on_device;

    let _: fn(PathBuf) -> Result<TensorFile> = TensorFile::open;
    let _: fn(&TensorFile) -> Vec<&str> = |a| TensorFile::names(a).collect();
    let _: fn(&'a TensorFile, &'a str) -> Option<&'a [usize]> = TensorFile::shape;
    let _: fn(&TensorFile, &str) -> Option<DType> = TensorFile::dtype;
    let _: fn(&TensorFile, &str, DType) -> Result<Tensor> = TensorFile::tensor;
    let _: fn(PathBuf, Vec<(String, &'a Tensor)>) -> Result<()> = TensorFile::write;

    let _: fn(&TensorSpec) -> Type = TensorSpec::ty;
    let _: fn(&TensorSpec) -> &[usize] = TensorSpec::shape;
    let _: fn(&TensorSpec) -> DType = TensorSpec::dtype;
    let _: fn(&TensorSpec) -> Option<MemoryKind> = TensorSpec::memory;
    let _: fn(&TensorSpec) -> bool = TensorSpec::on_device;
    let _: fn(&TensorSpec) -> bool = TensorSpec::is_tiled;
    let _: fn(&TensorSpec) -> Footprint = TensorSpec::footprint;
}
