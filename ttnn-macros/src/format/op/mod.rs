//! The formats of ops.

mod check;
mod emit;
mod implied;

use proc_macro2::TokenStream;
use syn::{Expr, LitStr, Path, Type};

/// What a format needs to know of an op.
pub(crate) struct Signature<'a> {
    pub(crate) ir: &'a Path,
    pub(crate) fields: Vec<Member>,
    /// Pairs of positions in `fields`, where the op's traits make the second's type follow from the first's.
    pub(crate) implies: Vec<(usize, usize)>,
    /// Whether it has the `infer` hook.
    pub(crate) infers: bool,
}

/// A field of an op.
pub(crate) struct Member {
    /// Its name in Rust. A format may use either name.
    pub(crate) name: String,
    pub(crate) mlir_name: String,
    pub(crate) kind: Kind,
    /// Its place in the op's table, among those of its kind.
    pub(crate) index: usize,
    pub(crate) arity: Arity,
    pub(crate) has_default: bool,
    /// The handle of an attribute, or of the type of an operand or a result.
    pub(crate) ty: Option<Type>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Operand,
    Result,
    Attribute,
    Region,
    Successor,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arity {
    Single,
    Optional,
    Variadic,
}

/// The `format`, `parse` and `print` fields of the op's table.
pub(crate) fn expand(source: &LitStr, signature: &Signature<'_>) -> darling::Result<TokenStream> {
    let format = check::check_op(source, signature).map_err(|mistake| mistake.into_error(source.span()))?;
    Ok(emit::emit_op(source, signature, &format))
}

/// Some of an op: its operands, their types, an attribute and so on. For a result it is always the type.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    kind: Kind,
    types: bool,
    /// A position in [`Signature::fields`], or `None` for all of that kind.
    member: Option<usize>,
}

enum Field {
    Part {
        part: Part,
        qualified: bool,
    },
    /// A unit attribute that the literals around it stand for.
    Flag(Part),
    FunctionalType(Part, Part),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    Custom(Custom),
}

struct Custom {
    name: String,
    arguments: Vec<Argument>,
    /// Whether it begins an optional group, so that its parser returns an `Option`.
    guard: bool,
}

enum Argument {
    Bound(Part),
    /// `ref(..)`: read earlier, and lent to the parser.
    Borrowed(Part),
    AttrDict,
    Expression(Box<Expr>),
}

impl Custom {
    fn bound(&self) -> impl Iterator<Item = Part> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Bound(part) => Some(*part),
            _ => None,
        })
    }
}

impl Signature<'_> {
    fn arity(&self, part: Part) -> Arity {
        part.member.map_or(Arity::Variadic, |member| self.fields[member].arity)
    }

    /// Whether `part` is an attribute whose handle has this name.
    fn is_attribute(&self, part: Part, handle: &str) -> bool {
        fn is_named(ty: &Type, name: &str) -> bool {
            match ty {
                Type::Group(group) => is_named(&group.elem, name),
                Type::Path(path) => path.path.segments.last().is_some_and(|segment| segment.ident == name),
                _ => false,
            }
        }
        let ty = part.member.and_then(|member| self.fields[member].ty.as_ref());
        part.kind == Kind::Attribute && ty.is_some_and(|ty| is_named(ty, handle))
    }
}
