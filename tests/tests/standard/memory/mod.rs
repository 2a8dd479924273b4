//! The dialects of indices and elements: `memref`, `tensor` and `affine`.

mod refusals;
mod simplification;
mod syntax;

/// `body` in a function with some indices, scalars, memrefs and tensors to work on.
fn function(body: &str) -> String {
    format!(
        "func.func @f(%i: index, %n: index, %f: f32, %m: memref<4x6xf32>, %d: memref<?x6xf32>, %t: tensor<4x6xf32>, \
         %u: tensor<?x6xf32>) {{\n{body}\nreturn\n}}"
    )
}
