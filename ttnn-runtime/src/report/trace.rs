//! The Trace Event Format of Chrome, which Perfetto reads.

use std::io::{self, Write};

use foldhash::HashMap;
use serde::ser::{Serialize, SerializeSeq, Serializer};
use serde_json::json;

use super::model::{Model, Step};
use crate::target::memory::MemoryKind;

/// The mesh is one process, and each chip a thread of it. Viewers take 0 for the idle task, so both count from 1.
const PROCESS: usize = 1;
const MEMORY_COUNTERS: [&str; 3] = ["DRAM per chip", "L1 per chip", "L1_SMALL per chip"];

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct File<'a> {
    display_time_unit: &'static str,
    trace_events: Events<'a>,
}

/// They are written as they are made, since there is one for every step on every chip.
struct Events<'a>(&'a Model<'a>);

/// A "complete" event. Times are in microseconds.
#[derive(serde::Serialize)]
struct Slice<'a> {
    ph: char,
    name: &'a str,
    pid: usize,
    tid: usize,
    ts: f64,
    dur: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<serde_json::Value>,
}

pub(super) fn write(model: &Model<'_>, out: &mut dyn Write) -> io::Result<()> {
    Ok(serde_json::to_writer(out, &File { display_time_unit: "ns", trace_events: Events(model) })?)
}

impl Serialize for Events<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let model = self.0;
        let mut events = serializer.serialize_seq(None)?;
        let columns = model.mesh.columns;
        let chips = model.mesh.rows * columns;
        let clock = if model.duration_ns.is_some() { "host time" } else { "dry run: 1 µs stands for one op" };
        let title = format!("@{} ({clock})", model.function);
        events
            .serialize_element(&json!({"ph": "M", "name": "process_name", "pid": PROCESS, "args": {"name": title}}))?;
        for chip in 0..chips {
            let name = format!("chip {chip} ({}, {})", chip / columns, chip % columns);
            let event =
                json!({"ph": "M", "name": "thread_name", "pid": PROCESS, "tid": chip + 1, "args": {"name": name}});
            events.serialize_element(&event)?;
        }

        let mut sent = 0_u64;
        let mut shown = HashMap::default();
        for (number, step) in model.steps.iter().enumerate() {
            let start = step.start_ns.unwrap_or(1000 * number as u64);
            let duration = step.duration_ns.unwrap_or_else(|| 1000 * (1 + model.steps.inside(number).count() as u64));
            let [ts, dur, end] = [start, duration, start + duration].map(|nanoseconds| nanoseconds as f64 / 1000.0);
            for chip in 0..chips {
                let args = (chip == 0).then(|| details(model, number, &step));
                events.serialize_element(&Slice {
                    ph: 'X',
                    name: step.op,
                    pid: PROCESS,
                    tid: chip + 1,
                    ts,
                    dur,
                    args,
                })?;
            }
            if !model.steps.is_leaf(number) {
                continue;
            }
            sent = sent.saturating_add(step.link_bytes);
            let mut count = |name: &'static str, ts: f64, bytes: u64| {
                if shown.insert(name, bytes) == Some(bytes) {
                    return Ok(());
                }
                events.serialize_element(
                    &json!({"ph": "C", "name": name, "pid": PROCESS, "ts": ts, "args": {"bytes": bytes}}),
                )
            };
            for (memory, name) in MemoryKind::ALL.into_iter().zip(MEMORY_COUNTERS) {
                let most = model.memories[memory].taken_by(step.peak_usage[memory].0);
                let left = model.memories[memory].taken_by(step.usage[memory].0);
                // Temporaries are gone when the op ends.
                if most > left {
                    count(name, ts, most)?;
                }
                count(name, end, left)?;
            }
            count("sent over links", end, sent)?;
        }
        events.end()
    }
}

fn details(model: &Model<'_>, number: usize, step: &Step<'_>) -> serde_json::Value {
    let texts = |types: &[usize]| types.iter().map(|&ty| model.types[ty].text.as_str()).collect::<Vec<_>>().join("; ");
    let mut details = json!({
        "step": number,
        "operands": texts(step.operands),
        "results": texts(step.results),
        "link_bytes": step.link_bytes,
    });
    let error = if model.failed_step == Some(number) { model.error.clone() } else { None };
    let optional = [
        ("name", step.origin.name.map(str::to_owned)),
        ("position", step.origin.position.map(|position| position.to_string())),
        ("error", error),
    ];
    for (key, text) in optional {
        if let Some(text) = text {
            details[key] = text.into();
        }
    }
    details
}
