//! Configs of the device's own programs, and the descriptions of a user's.

use ttnn_ir::Diagnostic;

use super::{Editor, Group};

pub(super) fn conv2d_config(editor: &mut Editor<'_>, config: &Group<'_>) -> Result<(), Diagnostic> {
    if config.head == "#ttnn.conv2d_config"
        && let Some(in_place) = config.field("in_place")
    {
        if in_place.value() != "false" {
            editor.warn(config, "`in_place` of a #ttnn.conv2d_config has no counterpart today, so it is dropped");
        }
        editor.remove(config, in_place);
    }
    Ok(())
}

pub(super) fn kernel(editor: &mut Editor<'_>, kernel: &Group<'_>) -> Result<(), Diagnostic> {
    if matches!(kernel.head, "#ttnn.compute_kernel" | "#ttnn.read_kernel" | "#ttnn.write_kernel")
        && let Some(last) = kernel.items.last().filter(|last| last.key() == Some("common_rt_args"))
    {
        editor.insert_after(last, "rt_args = []");
    }
    Ok(())
}

/// A semaphore was known by its place in the program's list.
pub(super) fn semaphores(editor: &mut Editor<'_>, program: &Group<'_>) -> Result<(), Diagnostic> {
    let ("#ttnn.program", Some(list)) = (program.head, program.field("semaphores")) else { return Ok(()) };
    for (id, semaphore) in list.groups.iter().flat_map(|list| &list.items).enumerate() {
        if let [semaphore] = &semaphore.groups[..]
            && let (None, Some(last)) = (semaphore.field("id"), semaphore.items.last())
        {
            editor.insert_after(last, format_args!("id = {id}"));
        }
    }
    Ok(())
}

pub(super) fn fabric(editor: &mut Editor<'_>, config: &Group<'_>) -> Result<(), Diagnostic> {
    if config.head == "#ttnn.fabric_connection_config"
        && let (Some(axis), None) = (config.field("cluster_axis"), config.field("routing_mode"))
    {
        editor.warn(config, "this fabric config has no `routing_mode`, so `bidir_line_mesh` is assumed");
        editor.insert_after(axis, "routing_mode = bidir_line_mesh");
    }
    Ok(())
}
