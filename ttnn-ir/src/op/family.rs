//! Several ops from one list of fields.

/// Declares ops that have the same fields, as a TableGen class does. Each has the options on the struct, if there
/// are any, and those after its name.
///
/// ```
/// use ttnn_ir::prelude::*;
///
/// ttnn_ir::op_family! {
///     #[ttnn_op(traits(Pure, SameOperandsAndResultType), format = "$lhs `,` $rhs attr-dict `:` type($result)")]
///     struct _ {
///         pub lhs: Operand,
///         pub rhs: Operand,
///         pub result: OpResult,
///     }
///
///     /// The sum.
///     Add(name = "toy.add", traits(Commutative));
///     /// The difference.
///     Sub(name = "toy.sub");
/// }
///
/// assert_eq!(SubOp::NAME, "toy.sub");
/// ```
#[macro_export]
macro_rules! op_family {
    (#[ttnn_op $shared:tt] struct _ $fields:tt $($(#[$doc:meta])* $op:ident $own:tt;)*) => {$(
        $(#[$doc])*
        #[derive($crate::OpDef)]
        #[ttnn_op $own]
        #[ttnn_op $shared]
        pub struct $op $fields
    )*};
    (struct _ $fields:tt $($(#[$doc:meta])* $op:ident $own:tt;)*) => {$(
        $(#[$doc])*
        #[derive($crate::OpDef)]
        #[ttnn_op $own]
        pub struct $op $fields
    )*};
}
