//! The JSON of a program that could not be planned, and so has no figures.

use serde::Serialize;
use serde_json::{Value, json};

use super::model::{FORMAT, VERSION};
use crate::error::Error;

/// It has every key of a [`Model`](super::model::Model). Figures are `null`, since a 0 would pass a script's check.
#[derive(Serialize)]
pub(crate) struct Unplanned(Value);

impl Unplanned {
    pub(crate) fn new(file: &str, error: &Error) -> Self {
        Self(json!({
            "format": FORMAT,
            "version": VERSION,
            "function": null,
            "file": file,
            "duration_ns": null,
            "error": error.to_string(),
            "failed_step": null,
            "out_of_memory": null,
            "expect": null,
            "mesh": null,
            "memories": null,
            "circular_buffer_bytes": null,
            "circular_buffer_step": null,
            "circular_buffer_limit": null,
            "flops": null,
            "bytes_moved": null,
            "floor_seconds": null,
            "refusals": [],
            "unchecked": [],
            "links": [],
            "types": [],
            "steps": [],
            "buffers": [],
        }))
    }
}
