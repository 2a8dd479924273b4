//! Typed snapshots of an op's attributes.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

use xxhash_rust::xxh64::Xxh64;

use super::Op;
use crate::builtin::{DictionaryAttr, NamedAttribute};
use crate::bytecode::{Reader, Writer};
use crate::{AttrHandle, Attribute, Context, Diagnostic};

pub(super) fn snapshot<P: Properties>(slots: &[Option<Attribute>]) -> P {
    let mut properties = P::default();
    properties.slots_mut().copy_from_slice(slots);
    properties
}

#[doc(hidden)]
pub fn no_slots<const N: usize>() -> [Option<Attribute>; N] {
    [None; N]
}

#[doc(hidden)]
pub fn typed_slot<A: AttrHandle>(slots: &[Option<Attribute>], slot: usize) -> Option<A> {
    slots[slot].map(A::wrap)
}

/// The attributes that an op's definition names, apart from any op. Each op has one such type, with a getter for each
/// attribute. `Default` gives one with none set. `Eq` and `Hash` hold within one context; floats go by their bits.
pub trait Properties: Clone + Default + Eq + Hash + Debug + Send + Sync + 'static {
    /// The op that they belong to.
    type Op: Op<Properties = Self>;

    #[doc(hidden)]
    fn slots(&self) -> &[Option<Attribute>];

    #[doc(hidden)]
    fn slots_mut(&mut self) -> &mut [Option<Attribute>];

    /// Reads a dictionary. Defaults are not filled in.
    ///
    /// # Errors
    /// If `attr` is no dictionary, or has an entry that [`set`](Self::set) refuses.
    #[doc(alias = "setPropertiesFromAttr")]
    fn from_attr(ctx: &Context, attr: impl Into<Attribute>) -> Result<Self, Diagnostic> {
        let mut properties = Self::default();
        let read = Self::Op::INFO.slots_from_attr(ctx, attr.into(), properties.slots_mut());
        read.map_err(|error| error.for_op_named(Self::Op::NAME))?;
        Ok(properties)
    }

    /// A dictionary of those that are set.
    #[doc(alias = "getPropertiesAsAttr")]
    fn to_attr(&self, ctx: &Context) -> DictionaryAttr {
        Self::Op::INFO.slots_to_attr(ctx, self.slots()).unwrap_or_else(|| DictionaryAttr::get(ctx, &[]))
    }

    /// The one with this MLIR name, if it is set.
    #[doc(alias = "getInherentAttr")]
    fn get(&self, name: &str) -> Option<Attribute> {
        self.slots()[Self::Op::INFO.property_slot(name)?]
    }

    /// Sets the one with this MLIR name.
    ///
    /// # Errors
    /// If the op has no such attribute, or `value` is not of its kind.
    #[doc(alias = "setInherentAttr")]
    fn set(&mut self, ctx: &Context, name: &str, value: impl Into<Attribute>) -> Result<(), Diagnostic> {
        let set = Self::Op::INFO.set_slot(ctx, self.slots_mut(), name, value.into());
        set.map_err(|error| error.for_op_named(Self::Op::NAME))
    }

    /// Those that are set, with their MLIR names, in the order of [`Op::ATTRIBUTE_NAMES`].
    #[doc(alias = "populateInherentAttrs")]
    fn iter(&self) -> impl Iterator<Item = (&'static str, Attribute)> {
        Self::Op::ATTRIBUTE_NAMES.iter().zip(self.slots()).filter_map(|(&name, &value)| Some((name, value?)))
    }

    /// Checks those of `attributes` that the op's definition names, and passes over the rest.
    ///
    /// # Errors
    /// If one is not of its kind.
    #[doc(alias = "verifyInherentAttrs")]
    fn verify_attrs(ctx: &Context, attributes: &[NamedAttribute]) -> Result<(), Diagnostic> {
        let mut scratch = Self::default();
        for entry in attributes {
            let name = entry.name.value(ctx);
            if Self::Op::INFO.slot_of(name).is_some() {
                scratch.set(ctx, name, entry.value)?;
            }
        }
        Ok(())
    }

    /// Sets each absent attribute that has a default, unless it is also optional.
    #[doc(alias = "populateDefaultProperties")]
    fn populate_defaults(&mut self, ctx: &Context) {
        Self::Op::INFO.populate_defaults(ctx, self.slots_mut());
    }

    /// Reads what [`write`](Self::write) wrote. Defaults are not filled in.
    ///
    /// # Errors
    /// If the bytes do not fit the op's definition.
    #[doc(alias = "readProperties")]
    fn read(reader: &mut Reader<'_>) -> Result<Self, Diagnostic> {
        let mut properties = Self::default();
        reader.slots(Self::Op::INFO, properties.slots_mut()).map_err(|error| error.for_op_named(Self::Op::NAME))?;
        Ok(properties)
    }

    /// Writes the bytes that TableGen's code writes. A required attribute that is not set makes the whole write fail.
    /// [`Fragment`](crate::bytecode::Fragment) gives a writer and a reader outside a file.
    #[doc(alias = "writeProperties")]
    fn write(&self, writer: &mut Writer<'_>) {
        writer.slots(Self::Op::INFO, self.slots());
    }

    /// A hash that is the same in every context, process and release: XXH64, with seed 0, of a line `name=value` for
    /// each attribute that is set, where the value is MLIR text without aliases.
    #[doc(alias = "computePropertiesHash")]
    fn fingerprint(&self, ctx: &Context) -> u64 {
        let mut hasher = Xxh64::new(0);
        for (name, value) in self.iter() {
            hasher.update(format!("{name}={}\n", value.display(ctx)).as_bytes());
        }
        hasher.digest()
    }
}

/// The [`Properties`] of every op `O` that has no attributes.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct NoProperties<O>(PhantomData<O>);

impl<O> Default for NoProperties<O> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<O: Op<Properties = Self>> Properties for NoProperties<O> {
    type Op = O;

    fn slots(&self) -> &[Option<Attribute>] {
        &[]
    }

    fn slots_mut(&mut self) -> &mut [Option<Attribute>] {
        &mut []
    }
}

/// Implements [`Properties`] for a struct around an array of slots.
#[doc(hidden)]
#[macro_export]
macro_rules! __properties {
    ($name:ident of $op:ident) => {
        $crate::__like_its_field!($name);

        impl ::core::clone::Clone for $name {
            #[inline]
            fn clone(&self) -> Self {
                Self(self.0)
            }
        }

        impl ::core::default::Default for $name {
            #[inline]
            fn default() -> Self {
                Self($crate::__private::no_slots())
            }
        }

        #[allow(deprecated)]
        impl $crate::Properties for $name {
            type Op = $op;

            #[inline]
            fn slots(&self) -> &[::core::option::Option<$crate::Attribute>] {
                &self.0
            }

            #[inline]
            fn slots_mut(&mut self) -> &mut [::core::option::Option<$crate::Attribute>] {
                &mut self.0
            }
        }
    };
}
