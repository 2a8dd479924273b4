//! Dialects, and the names that a context knows.

use foldhash::HashMap;

use crate::{Attribute, Builder, DefInfo, Diagnostic, OpInfo, Operation, Type};
use crate::{Context, builtin::NamedAttribute};

/// A set of ops, attributes and types under one prefix. [`dialect!`](crate::dialect!) implements it.
pub trait Dialect {
    /// Its static description.
    const INFO: &'static DialectInfo;
}

/// The static description of a [`Dialect`].
pub struct DialectInfo {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub ops: &'static [&'static OpInfo],
    #[doc(hidden)]
    pub attrs: &'static [&'static DefInfo],
    #[doc(hidden)]
    pub types: &'static [&'static DefInfo],
    #[doc(hidden)]
    pub depends: &'static [fn() -> &'static DialectInfo],
    #[doc(hidden)]
    pub retired_properties: &'static [&'static str],
    #[doc(hidden)]
    pub materialize_constant: Option<MaterializeConstant>,
    #[doc(hidden)]
    pub verify_attribute: Option<VerifyAttribute>,
    #[doc(hidden)]
    pub bytecode: Option<&'static dyn crate::bytecode::Encoding>,
    #[doc(hidden)]
    pub on_register: Option<fn(&mut Context)>,
    #[doc(hidden)]
    pub keeps_unknown: Option<bool>,
}

type MaterializeConstant = fn(&mut Builder<'_>, Attribute, Type) -> Option<Operation>;
type VerifyAttribute = fn(&Context, Operation, NamedAttribute) -> Result<(), Diagnostic>;

impl DialectInfo {
    #[doc(hidden)]
    pub const EMPTY: Self = Self {
        name: "",
        doc: "",
        ops: &[],
        attrs: &[],
        types: &[],
        depends: &[],
        retired_properties: &[],
        materialize_constant: None,
        verify_attribute: None,
        bytecode: None,
        on_register: None,
        keeps_unknown: None,
    };

    /// The prefix of its names, such as `ttnn`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// Its ops.
    pub fn ops(&self) -> &'static [&'static OpInfo] {
        self.ops
    }

    /// Its attributes.
    pub fn attrs(&self) -> &'static [&'static DefInfo] {
        self.attrs
    }

    /// Its types.
    pub fn types(&self) -> &'static [&'static DefInfo] {
        self.types
    }

    #[doc(hidden)]
    pub const fn count_ops(lists: &[&[&OpInfo]]) -> usize {
        match lists {
            [] => 0,
            [first, rest @ ..] => first.len() + Self::count_ops(rest),
        }
    }

    #[doc(hidden)]
    pub const fn join_ops<const N: usize>(mut lists: &[&[&'static OpInfo]]) -> [&'static OpInfo; N] {
        let mut joined = [lists[0][0]; N];
        let mut free = joined.as_mut_slice();
        while let [list, rest @ ..] = lists {
            let (taken, left) = free.split_at_mut(list.len());
            taken.copy_from_slice(list);
            free = left;
            lists = rest;
        }
        joined
    }
}

/// Declares a [`Dialect`]. The keys come in any order, and all but `name` are optional.
///
/// | Key | Meaning |
/// |---|---|
/// | `name` | The prefix. A second dialect with the same prefix is a revision: its definitions replace those of the same name |
/// | `depends` | Dialects that are registered first |
/// | `ops`, `attrs`, `types` | Their handles |
/// | `op_lists` | In the place of `ops`: constants of the type `&[&OpInfo]`, none empty, so that each file can list its own ops |
/// | `retired_properties` | Names of properties that its ops once had. Text may still give them, and they are dropped with a warning |
/// | `materialize_constant` | `fn(&mut Builder, Attribute, Type) -> Option<Operation>`: the op for a constant that a fold gave |
/// | `verify_attribute` | `fn(&Context, Operation, NamedAttribute) -> Result<(), Diagnostic>`: checks a discardable attribute with this prefix |
/// | `keeps_unknown` | `true` keeps the attributes and types with this prefix that it does not define, as those of an unregistered dialect are kept |
/// | `bytecode` | A value of [`Encoding`](crate::bytecode::Encoding), to store attributes and types other than as text |
/// | `on_register` | `fn(&mut Context)`: runs once when a context registers the dialect, to [attach](Context::attach) interfaces |
#[macro_export]
macro_rules! dialect {
    ($(#[doc = $doc:expr])* $vis:vis $dialect:ident { $($keys:tt)* }) => {
        $(#[doc = $doc])*
        #[doc = ""]
        #[doc = "A dialect, which a context knows once it is registered."]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        $vis struct $dialect;

        impl $crate::Dialect for $dialect {
            const INFO: &'static $crate::DialectInfo = {
                #[allow(deprecated, clippy::needless_update)]
                static INFO: $crate::DialectInfo =
                    $crate::__dialect_info!({ doc: ::core::concat!($($doc, "\n"),*), } $($keys)*);
                const _: () = ::core::assert!(!INFO.name.is_empty(), "a dialect needs a prefix: add `name: \"..\"`");
                &INFO
            };
        }
    };
}

/// Turns the keys of a `dialect!`, one at a time, into the fields of its description.
#[doc(hidden)]
#[macro_export]
macro_rules! __dialect_info {
    ({ $($done:tt)* }) => {
        $crate::DialectInfo { $($done)* ..$crate::DialectInfo::EMPTY }
    };
    ({ $($done:tt)* } name: $name:literal $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({ $($done)* name: $name, } $($($rest)*)?)
    };
    ({ $($done:tt)* } depends: [$($dialect:ty),* $(,)?] $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({ $($done)* depends: &[$(|| <$dialect as $crate::Dialect>::INFO),*], } $($($rest)*)?)
    };
    ({ $($done:tt)* } ops: [$($op:ty),* $(,)?] $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({ $($done)* ops: &[$(<$op as $crate::Op>::INFO),*], } $($($rest)*)?)
    };
    ({ $($done:tt)* } op_lists: [$($list:expr),+ $(,)?] $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({
            $($done)*
            ops: {
                const LISTS: &[&[&$crate::OpInfo]] = &[$($list),+];
                static JOINED: [&$crate::OpInfo; $crate::DialectInfo::count_ops(LISTS)] =
                    $crate::DialectInfo::join_ops(LISTS);
                &JOINED
            },
        } $($($rest)*)?)
    };
    ({ $($done:tt)* } retired_properties: [$($name:literal),* $(,)?] $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({ $($done)* retired_properties: &[$($name),*], } $($($rest)*)?)
    };
    ({ $($done:tt)* } attrs: [$($attr:ty),* $(,)?] $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({ $($done)* attrs: &[$(<$attr as $crate::__private::Defined>::INFO),*], } $($($rest)*)?)
    };
    ({ $($done:tt)* } types: [$($ty:ty),* $(,)?] $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({ $($done)* types: &[$(<$ty as $crate::__private::Defined>::INFO),*], } $($($rest)*)?)
    };
    ({ $($done:tt)* } bytecode: $encoding:expr $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({ $($done)* bytecode: ::core::option::Option::Some(&$encoding), } $($($rest)*)?)
    };
    // The compiler names any key that is no field.
    ({ $($done:tt)* } $hook:ident: $function:expr $(, $($rest:tt)*)?) => {
        $crate::__dialect_info!({ $($done)* $hook: ::core::option::Option::Some($function), } $($($rest)*)?)
    };
}

/// Definitions by their full names, such as `ttnn.add`.
#[derive(Default)]
pub(crate) struct Registry {
    pub(crate) dialects: Vec<&'static DialectInfo>,
    /// The dialects whose unknown ops are kept.
    pub(crate) open_dialects: Vec<&'static str>,
    pub(crate) ops: HashMap<&'static str, &'static OpInfo>,
    pub(crate) attrs: HashMap<&'static str, &'static DefInfo>,
    pub(crate) types: HashMap<&'static str, &'static DefInfo>,
}

impl Registry {
    pub(crate) fn add_definitions(&mut self, dialect: &'static DialectInfo) {
        self.ops.extend(dialect.ops.iter().map(|&op| (op.name, op)));
        self.attrs.extend(dialect.attrs.iter().map(|&attr| (attr.name, attr)));
        self.types.extend(dialect.types.iter().map(|&ty| (ty.name, ty)));
    }

    /// The dialect with this prefix, and its revisions.
    pub(crate) fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'static DialectInfo> + 'a {
        self.dialects.iter().copied().filter(move |dialect| dialect.name == name)
    }
}
