//! The shape of the mesh that a program declares.

use ttnn_ir::func::FuncOp;
use ttnn_ir::{AttrHandle, Context, Diagnostic, Operation};

use crate::ttcore::{DeviceAttr, DeviceDesc, DeviceOp, MeshesAttr};
use crate::ttnn::{GetDeviceOp, MeshShapeAttr};

/// The rows and columns of the mesh that `op` runs on, or `None` if the program never says.
///
/// The first of these that gives a shape decides: the `ttcore.device` of a module around `op`, the `ttcore.meshes` of
/// such a module, and a `ttnn.get_device` in the function of `op` or beside that function. The IR need not be verified.
/// This searches the module, so ask once for each function and not for each op.
///
/// # Errors
/// If the shape has more than two axes.
pub fn mesh_shape(ctx: &Context, op: Operation) -> Result<Option<[i64; 2]>, Diagnostic> {
    let of_device = declared_device(ctx, op).map_or(&[][..], |device| &device.mesh_shape);
    let declared = if of_device.is_empty() { first_named_mesh(ctx, op).unwrap_or_default() } else { of_device };
    match *declared {
        [] => Ok(opened_mesh(ctx, op)),
        [columns] => Ok(Some([1, columns])),
        [rows, columns] => Ok(Some([rows, columns])),
        _ => Err(Diagnostic::error(format!("is for a mesh of shape {declared:?}, but a mesh has at most two axes"))),
    }
}

/// What `op` describes if it is a `ttcore.device`, or else what that of the nearest module around it does.
pub fn declared_device(ctx: &Context, op: Operation) -> Option<&DeviceDesc> {
    let siblings = op.ancestors(ctx).filter(|scope| !scope.is::<FuncOp>(ctx)).flat_map(|scope| children(ctx, scope));
    let device = [op].into_iter().chain(siblings).find(|candidate| candidate.is::<DeviceOp>(ctx))?;
    Some(device.attr(ctx, "device_attr")?.cast::<DeviceAttr>(ctx)?.value(ctx))
}

fn children(ctx: &Context, op: Operation) -> impl Iterator<Item = Operation> {
    op.regions(ctx).iter().flat_map(|region| region.ops(ctx))
}

fn first_named_mesh(ctx: &Context, op: Operation) -> Option<&[i64]> {
    let named = op.ancestors(ctx).find_map(|module| module.attr(ctx, "ttcore.meshes")?.cast::<MeshesAttr>(ctx))?;
    Some(&named.value(ctx).meshes.first()?.value(ctx).shape)
}

fn opened_mesh(ctx: &Context, op: Operation) -> Option<[i64; 2]> {
    let opened_in = |scope: Operation| {
        let mut openers = scope.walk_ops::<GetDeviceOp>(ctx);
        openers.find_map(|opener| opener.operation().attr(ctx, "mesh_shape")?.cast::<MeshShapeAttr>(ctx))
    };
    let function = op.ancestors(ctx).find(|scope| scope.is::<FuncOp>(ctx)).unwrap_or(op);
    let shape = opened_in(function).or_else(|| opened_in(function.parent_op(ctx)?))?.value(ctx);
    Some([shape.y, shape.x])
}
