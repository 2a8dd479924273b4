//! Short ways to build `llvm` ops that give one value.

use ttnn_ir::builtin::{DenseElementsAttr, IntegerAttr, IntegerType, VectorType};
use ttnn_ir::prelude::*;
use ttnn_ir::{OperationName, OperationState};

use crate::llvm::{
    AllocaOp, ConstantOp, ExtractValueOp, ICmpOp, ICmpPredicate, InsertValueOp, LoadOp, PointerType, PoisonOp,
    SelectOp, StoreOp, part_type,
};

/// Methods of a builder, so that a lowering reads like the code that it makes.
pub(super) trait Emit {
    /// An `O` with no attributes.
    fn emit<O: Op>(&mut self, operands: &[Value], ty: impl Into<Type>) -> Value;

    /// An `O` whose result has the type of its operands.
    fn binary<O: Op>(&mut self, lhs: Value, rhs: Value) -> Value;

    /// A constant of the type `ty`. For a vector, `scalar` makes the attribute of each lane.
    fn splat(&mut self, ty: Type, scalar: impl FnOnce(&Context, Type) -> Attribute) -> Value;

    fn integer(&mut self, ty: Type, number: i64) -> Value;

    /// A constant of the type that `index` becomes.
    fn index(&mut self, number: i64) -> Value;

    fn compare(&mut self, predicate: ICmpPredicate, lhs: Value, rhs: Value) -> Value;

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value;

    fn extract(&mut self, container: Value, position: &[i64]) -> Value;

    /// An aggregate with each value at its position.
    fn aggregate(&mut self, ty: Type, parts: impl IntoIterator<Item = (Vec<i64>, Value)>) -> Value;

    fn load(&mut self, address: Value, ty: Type) -> Value;

    fn store(&mut self, value: Value, address: Value);

    /// The address of room for one `ty` on the stack.
    fn stack_slot(&mut self, ty: Type) -> Value;

    /// The address of a copy of `value` on the stack.
    fn spill(&mut self, value: Value) -> Value;
}

impl Emit for Builder<'_> {
    fn emit<O: Op>(&mut self, operands: &[Value], ty: impl Into<Type>) -> Value {
        let mut state = OperationState::new(OperationName::get(self.ctx(), O::NAME), self.location());
        state.operands.extend(operands);
        state.result_types.push(ty.into());
        let op = state.create(self.ctx_mut());
        self.insert(op).results(self.ctx())[0]
    }

    fn binary<O: Op>(&mut self, lhs: Value, rhs: Value) -> Value {
        self.emit::<O>(&[lhs, rhs], lhs.ty(self.ctx()))
    }

    fn splat(&mut self, ty: Type, scalar: impl FnOnce(&Context, Type) -> Attribute) -> Value {
        let ctx = self.ctx();
        let value = match ty.cast::<VectorType>(ctx) {
            Some(vector) => {
                let lane = scalar(ctx, vector.element_type(ctx));
                DenseElementsAttr::splat(ctx, vector, lane).expect("the lane has the vector's element type").into()
            }
            None => scalar(ctx, ty),
        };
        ConstantOp::build(self, ty, value).into_value(self.ctx())
    }

    fn integer(&mut self, ty: Type, number: i64) -> Value {
        self.splat(ty, |ctx, lane| IntegerAttr::new(ctx, lane, number).into())
    }

    fn index(&mut self, number: i64) -> Value {
        self.integer(index_type(self.ctx()), number)
    }

    fn compare(&mut self, predicate: ICmpPredicate, lhs: Value, rhs: Value) -> Value {
        let ty = with_lanes_of(self.ctx(), lhs.ty(self.ctx()), 1);
        ICmpOp::builder().predicate(predicate).lhs(lhs).rhs(rhs).res(ty).build(self).into_value(self.ctx())
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit::<SelectOp>(&[condition, if_true, if_false], if_true.ty(self.ctx()))
    }

    fn extract(&mut self, container: Value, position: &[i64]) -> Value {
        let ctx = self.ctx();
        let ty = part_type(ctx, container.ty(ctx), position).expect("the lowering knows the parts of its own types");
        ExtractValueOp::builder().container(container).position(position).res(ty).build(self).into_value(self.ctx())
    }

    fn aggregate(&mut self, ty: Type, parts: impl IntoIterator<Item = (Vec<i64>, Value)>) -> Value {
        let mut whole = self.emit::<PoisonOp>(&[], ty);
        for (position, part) in parts {
            let insert = InsertValueOp::builder().container(whole).value(part).position(&position).res(ty);
            whole = insert.build(self).into_value(self.ctx());
        }
        whole
    }

    fn load(&mut self, address: Value, ty: Type) -> Value {
        self.emit::<LoadOp>(&[address], ty)
    }

    fn store(&mut self, value: Value, address: Value) {
        StoreOp::builder().value(value).addr(address).build(self);
    }

    fn stack_slot(&mut self, ty: Type) -> Value {
        let one = self.index(1);
        let pointer = PointerType::new(self.ctx());
        AllocaOp::builder().array_size(one).elem_type(ty).res(pointer).build(self).into_value(self.ctx())
    }

    fn spill(&mut self, value: Value) -> Value {
        let slot = self.stack_slot(value.ty(self.ctx()));
        self.store(value, slot);
        slot
    }
}

pub(super) fn index_type(ctx: &Context) -> Type {
    IntegerType::signless(ctx, 64).into()
}

/// The integer type of `width` bits, or a vector of it if `ty` is a vector.
pub(super) fn with_lanes_of(ctx: &Context, ty: Type, width: u32) -> Type {
    let lane = IntegerType::signless(ctx, width);
    match ty.cast::<VectorType>(ctx) {
        Some(vector) => VectorType::new(ctx, vector.shape(ctx), lane, vector.scalable_dims(ctx)).into(),
        None => lane.into(),
    }
}

/// The members of a struct, each with its position.
pub(super) fn members(values: &[Value]) -> impl Iterator<Item = (Vec<i64>, Value)> + '_ {
    (0..).map(|position| vec![position]).zip(values.iter().copied())
}
