//! The edits of a conversion, which bridge old and new types with casts.

use std::ops::{Deref, DerefMut};

use foldhash::HashSet;

use super::TypeConverter;
use crate::builtin::UnrealizedConversionCastOp;
use crate::rewrite::Rewriter;
use crate::{
    Block, Context, InsertionPoint, IntoValue, Op, Operation, OperationName, OperationState, Region, Type, Value,
    types_of,
};

/// The casts that a conversion has made. Those that were in the program before are none of its business.
#[derive(Default)]
pub(super) struct Casts {
    pub(super) in_order: Vec<Operation>,
    members: HashSet<Operation>,
}

impl Casts {
    pub(super) fn contains(&self, op: Operation) -> bool {
        self.members.contains(&op)
    }
}

/// The [`Rewriter`] of a conversion pattern. A value may be replaced with one of another type: users that have not been
/// converted yet see it through a cast, which goes once they are.
#[doc(alias = "ConversionPatternRewriter")]
pub struct ConversionRewriter<'c> {
    pub(super) rewriter: Rewriter<'c>,
    pub(super) types: &'c TypeConverter,
    pub(super) casts: &'c mut Casts,
}

impl<'c> ConversionRewriter<'c> {
    /// The conversion's rules for types.
    pub fn types(&self) -> &'c TypeConverter {
        self.types
    }

    /// The type that the type of `value` becomes, if that is exactly one.
    pub fn converted_type(&self, value: impl IntoValue) -> Option<Type> {
        let ctx = self.ctx();
        self.types.convert(ctx, value.into_value(ctx).ty(ctx))
    }

    /// The values that stand for `value` in converted code.
    #[doc(alias = "getRemappedValue")]
    pub fn converted(&mut self, value: impl IntoValue) -> Vec<Value> {
        let ctx = self.ctx();
        let value = value.into_value(ctx);
        let wanted = self.types.expand(ctx, value.ty(ctx));
        if wanted == [value.ty(ctx)] {
            return vec![value];
        }
        if let Some(cast) = value.defining_op(ctx)
            && self.casts.contains(cast)
            && !cast.is_erased(ctx)
            && cast.results(ctx) == [value]
            && types_of(ctx, cast.operands(ctx)) == wanted
        {
            return cast.operands(ctx).to_vec();
        }
        self.cast(self.insertion_point(), &[value], &wanted)
    }

    /// Erases `op`, and gives its users `values` for its results, cast to the old types where those differ. It returns
    /// `true`, so that a pattern can end with it.
    ///
    /// # Panics
    /// If there is not one value for each result.
    pub fn replace(&mut self, op: impl Into<Operation>, values: impl IntoIterator<Item = impl IntoValue>) -> bool {
        let groups: Vec<Vec<Value>> = values.into_iter().map(|value| vec![value.into_value(self.ctx())]).collect();
        self.replace_with_groups(op, &groups)
    }

    /// [`replace`](Self::replace) with the results of `new`.
    ///
    /// # Panics
    /// If the two have different numbers of results.
    pub fn replace_with_op(&mut self, op: impl Into<Operation>, new: impl Into<Operation>) -> bool {
        let values = new.into().results(self.ctx()).to_vec();
        self.replace(op, values)
    }

    /// [`replace`](Self::replace), where each result becomes any number of values.
    ///
    /// # Panics
    /// If there is not one group for each result.
    #[doc(alias = "replaceOpWithMultiple")]
    pub fn replace_with_groups(&mut self, op: impl Into<Operation>, groups: &[Vec<Value>]) -> bool {
        let op = op.into();
        let results = op.results(self.ctx()).to_vec();
        assert_eq!(groups.len(), results.len(), "'{}' needs a replacement for each result", op.name(self.ctx()));
        for (result, group) in results.into_iter().zip(groups) {
            let point = point_behind(self.ctx(), op, group);
            self.replace_value(result, group, point);
        }
        self.erase(op);
        true
    }

    /// Gives the users of `old` the values `new`, through a cast at `point` if that is not one value of the same type.
    pub fn replace_value(&mut self, old: Value, new: &[Value], point: InsertionPoint) {
        let ty = old.ty(self.ctx());
        if !old.is_used(self.ctx()) {
            return;
        }
        let value = if types_of(self.ctx(), new) == [ty] { new[0] } else { self.cast(point, new, &[ty])[0] };
        self.replace_all_uses(old, value);
    }

    /// Gives `block` arguments of the converted types. The branches to it are left as they are.
    #[doc(alias = "applySignatureConversion")]
    pub fn convert_block_arguments(&mut self, block: Block) {
        let old = block.arguments(self.ctx()).to_vec();
        if old.iter().all(|argument| self.types.is_legal(self.ctx(), argument.ty(self.ctx()))) {
            return;
        }
        let start = InsertionPoint::start(self.ctx(), block);
        for &argument in &old {
            let location = argument.location(self.ctx());
            let types = self.types.expand(self.ctx(), argument.ty(self.ctx()));
            let new: Vec<Value> = types.iter().map(|&ty| block.add_argument(self.ctx_mut(), ty, location)).collect();
            self.replace_value(argument, &new, start);
        }
        block.erase_arguments(self.ctx_mut(), 0..old.len());
    }

    /// [`convert_block_arguments`](Self::convert_block_arguments) for each block of `region`.
    #[doc(alias = "convertRegionTypes")]
    pub fn convert_region_arguments(&mut self, region: Region) {
        for block in region.blocks(self.ctx()).to_vec() {
            self.convert_block_arguments(block);
        }
    }

    fn cast(&mut self, point: InsertionPoint, values: &[Value], types: &[Type]) -> Vec<Value> {
        if types.is_empty() {
            return Vec::new();
        }
        let name = OperationName::of(self.ctx(), UnrealizedConversionCastOp::INFO);
        let mut state = OperationState::new(name, self.location());
        state.operands.extend(values);
        state.result_types.extend(types);
        let cast = state.create(self.ctx_mut());
        self.at(point).insert(cast);
        self.casts.in_order.push(cast);
        self.casts.members.insert(cast);
        cast.results(self.ctx()).to_vec()
    }
}

/// The place of `op`, or else the first behind it at which all of `values` are defined.
fn point_behind(ctx: &Context, op: Operation, values: &[Value]) -> InsertionPoint {
    let mut last = op;
    for producer in values.iter().filter_map(|value| value.defining_op(ctx)) {
        if last.is_before(ctx, producer) {
            last = producer;
        }
    }
    InsertionPoint::after(ctx, last)
}

impl<'c> Deref for ConversionRewriter<'c> {
    type Target = Rewriter<'c>;

    fn deref(&self) -> &Rewriter<'c> {
        &self.rewriter
    }
}

impl DerefMut for ConversionRewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.rewriter
    }
}
