//! What an op computes, in a form that is equal for two ops exactly when one can stand for the other.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::builtin::DictionaryAttr;
use crate::op::Flags;
use crate::{Attribute, Context, Operation, OperationName, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Token {
    Op(OperationName, Option<DictionaryAttr>),
    Property(Option<Attribute>),
    /// An operand from outside the op.
    Outer(Value),
    /// An operand from inside its regions, by the order in which those are defined.
    Inner(usize),
    /// A result or a block argument.
    Defines(Type),
    /// A region with this many ops, or with no block.
    Region(Option<usize>),
}

/// An op with all that is inside it, less locations. Floats go by their bits.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Expression(SmallVec<[Token; 8]>);

impl Expression {
    /// `None` if it has a region of several blocks, or an op that is never the same twice.
    pub(super) fn of(ctx: &Context, root: Operation) -> Option<Self> {
        let mut tokens = SmallVec::new();
        let mut inner: HashMap<Value, usize> = HashMap::default();
        for op in root.walk(ctx) {
            if op.has_flag(ctx, Flags::UNREPEATABLE) {
                return None;
            }
            tokens.push(Token::Op(op.operation_name(ctx), op.discardable_dictionary(ctx)));
            tokens.extend(op.slots(ctx).iter().copied().map(Token::Property));

            let mut operands = SmallVec::<[Value; 4]>::from_slice(op.operands(ctx));
            if op.has_flag(ctx, Flags::COMMUTATIVE) {
                operands.sort_by_key(|operand| (inner.get(operand).copied(), operand.id()));
            }
            for operand in operands {
                tokens.push(inner.get(&operand).map_or(Token::Outer(operand), |&number| Token::Inner(number)));
            }

            for &result in op.results(ctx) {
                tokens.push(Token::Defines(result.ty(ctx)));
                if op != root {
                    inner.insert(result, inner.len());
                }
            }
            for region in op.regions(ctx) {
                if region.entry_block(ctx).is_none() {
                    tokens.push(Token::Region(None));
                    continue;
                }
                let block = region.only_block(ctx)?;
                tokens.push(Token::Region(Some(block.ops(ctx).count())));
                for &argument in block.arguments(ctx) {
                    tokens.push(Token::Defines(argument.ty(ctx)));
                    inner.insert(argument, inner.len());
                }
            }
        }
        Some(Self(tokens))
    }

    /// The values from outside that it uses.
    pub(super) fn inputs(&self) -> impl Iterator<Item = Value> + '_ {
        self.0.iter().filter_map(|token| match token {
            Token::Outer(value) => Some(*value),
            _ => None,
        })
    }
}
