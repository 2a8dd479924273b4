//! Builds ops as it reads: the language is small enough to need no syntax tree.

use std::collections::HashMap;

use ttnn_ir::builtin::{DenseElementsAttr, FunctionType, ModuleOp, RankedTensorType, UnrankedTensorType};
use ttnn_ir::constraints::F64Type;
use ttnn_ir::prelude::*;

use super::tokens::Tokens;
use crate::dialect::{
    AddOp, CallOp, CastOp, ConstantOp, FuncOp, MatmulOp, MulOp, PrintOp, ReshapeOp, ReturnOp, TransposeOp,
};
use crate::shapes::Shape;

type Result<T> = std::result::Result<T, Diagnostic>;

const MAX_NESTING: usize = 100;

pub(super) fn module(ctx: &mut Context, tokens: Tokens<'_>) -> Result<Operation> {
    let any_shape = UnrankedTensorType::new(ctx, F64Type::new(ctx)).into();
    let body = Region::new(ctx);
    let block = body.add_block(ctx);
    let mut parser = Parser { tokens, any_shape, variables: HashMap::new(), depth: 0 };
    while !parser.tokens.peek().is_empty() {
        parser.function(&mut Builder::at_end(ctx, block))?;
    }
    Ok(ModuleOp::builder().body_region(body).build(&mut Builder::detached(ctx)).into())
}

struct Parser<'s> {
    tokens: Tokens<'s>,
    any_shape: Type,
    variables: HashMap<&'s str, Value>,
    depth: usize,
}

fn result_of(b: &Builder<'_>, op: impl Into<Operation>) -> Value {
    op.into().results(b.ctx())[0]
}

impl Parser<'_> {
    /// Reads items with commas between them, up to `close`.
    fn list<T>(
        &mut self,
        b: &mut Builder<'_>,
        close: &str,
        item: impl Fn(&mut Self, &mut Builder<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.depth == MAX_NESTING {
            let message = format!("brackets may nest only {MAX_NESTING} deep");
            return Err(Diagnostic::error(message).at(b.ctx(), self.tokens.location()));
        }
        self.depth += 1;
        let mut items = Vec::new();
        while !self.tokens.eat(close) {
            if !items.is_empty() {
                self.tokens.expect(b.ctx(), ",")?;
            }
            items.push(item(self, b)?);
        }
        self.depth -= 1;
        Ok(items)
    }

    fn function(&mut self, b: &mut Builder<'_>) -> Result<()> {
        let location = self.tokens.location();
        self.tokens.expect(b.ctx(), "fn")?;
        let name = self.tokens.name(b.ctx())?;
        self.tokens.expect(b.ctx(), "(")?;
        let parameters = self.list(b, ")", |parser, b| parser.tokens.name(b.ctx()))?;
        let inputs = vec![self.any_shape; parameters.len()];

        b.set_location(location);
        let body = Region::new(b.ctx_mut());
        let block = body.add_block(b.ctx_mut());
        let argument = |name| (name, block.add_argument(b.ctx_mut(), self.any_shape, location));
        self.variables = parameters.into_iter().map(argument).collect();
        let returned = self.body(&mut b.inside(block))?;

        let ty = FunctionType::new(b.ctx(), &inputs, returned.map(|_| self.any_shape).as_slice());
        let visibility = (name != "main").then_some("private");
        FuncOp::builder().sym_name(name).function_type(ty).maybe_sym_visibility(visibility).body(body).build(b);
        Ok(())
    }

    /// Reads `{ .. }`, and gives what that returns.
    fn body(&mut self, b: &mut Builder<'_>) -> Result<Option<Value>> {
        self.tokens.expect(b.ctx(), "{")?;
        while !["}", "return"].contains(&self.tokens.peek()) {
            self.statement(b)?;
        }
        let location = self.tokens.location();
        let mut returned = if self.tokens.eat("return") { Some(self.sum(b)?) } else { None };
        self.tokens.expect(b.ctx(), "}")?;

        b.set_location(location);
        if let Some(value) = &mut returned
            && value.ty(b.ctx()) != self.any_shape
        {
            let cast = CastOp::build(b, self.any_shape, *value);
            *value = result_of(b, cast);
        }
        ReturnOp::builder().maybe_value(returned).build(b);
        Ok(returned)
    }

    fn statement(&mut self, b: &mut Builder<'_>) -> Result<()> {
        let location = self.tokens.location();
        if self.tokens.eat("print") {
            let value = self.factor(b)?;
            b.set_location(location);
            PrintOp::build(b, value);
            return Ok(());
        }
        self.tokens.expect(b.ctx(), "let")?;
        let name = self.tokens.name(b.ctx())?;
        self.tokens.expect(b.ctx(), "=")?;
        let value = self.sum(b)?;
        self.variables.insert(name, value);
        Ok(())
    }

    fn sum(&mut self, b: &mut Builder<'_>) -> Result<Value> {
        let mut lhs = self.product(b)?;
        loop {
            let location = self.tokens.location();
            if !self.tokens.eat("+") {
                return Ok(lhs);
            }
            let rhs = self.product(b)?;
            b.set_location(location);
            let sum = AddOp::build(b, self.any_shape, lhs, rhs);
            lhs = result_of(b, sum);
        }
    }

    fn product(&mut self, b: &mut Builder<'_>) -> Result<Value> {
        let mut lhs = self.factor(b)?;
        loop {
            let location = self.tokens.location();
            let is_matmul = self.tokens.eat("@");
            if !is_matmul && !self.tokens.eat("*") {
                return Ok(lhs);
            }
            let rhs = self.factor(b)?;
            b.set_location(location);
            let product: Operation = match is_matmul {
                true => MatmulOp::build(b, self.any_shape, lhs, rhs).into(),
                false => MulOp::build(b, self.any_shape, lhs, rhs).into(),
            };
            lhs = result_of(b, product);
        }
    }

    fn factor(&mut self, b: &mut Builder<'_>) -> Result<Value> {
        let location = self.tokens.location();
        let error = |ctx: &Context, message: String| Diagnostic::error(message).at(ctx, location);
        if self.tokens.eat("(") {
            let values = self.list(b, ")", Self::sum)?;
            let &[value] = values.as_slice() else { return Err(error(b.ctx(), "expected one value here".into())) };
            return Ok(value);
        }
        if !self.tokens.peek().starts_with(char::is_alphabetic) {
            let (shape, numbers) = self.literal(b)?;
            let value = DenseElementsAttr::from_values(b.ctx(), &shape, &numbers).expect("the numbers fill the shape");
            b.set_location(location);
            let constant = ConstantOp::build(b, Type::from(value.ty(b.ctx())), value);
            return Ok(result_of(b, constant));
        }
        let name = self.tokens.name(b.ctx())?;
        if self.tokens.eat("(") {
            let call = self.call(b, name, location)?;
            return Ok(result_of(b, call));
        }
        self.variables.get(name).copied().ok_or_else(|| error(b.ctx(), format!("'{name}' is not defined")))
    }

    /// Reads what follows `name(`.
    fn call(&mut self, b: &mut Builder<'_>, name: &str, location: Location) -> Result<Operation> {
        let arguments = self.list(b, ")", Self::sum)?;
        let error = |ctx: &Context, message: &str| Diagnostic::error(message).at(ctx, location);
        b.set_location(location);
        match (name, arguments.as_slice()) {
            ("transpose", &[input]) => Ok(TransposeOp::build(b, self.any_shape, input).into()),
            ("transpose", _) => Err(error(b.ctx(), "'transpose' takes one tensor")),
            ("reshape", &[input, ref sizes @ ..]) => {
                let shape: Option<Shape> = sizes.iter().map(|&size| whole_number(b.ctx(), size)).collect();
                let shape = shape.ok_or_else(|| error(b.ctx(), "the sizes of 'reshape' must be whole numbers"))?;
                let ty = RankedTensorType::new(b.ctx(), &shape, F64Type::new(b.ctx()), None);
                Ok(ReshapeOp::build(b, Type::from(ty), input).into())
            }
            _ => Ok(CallOp::builder().callee(name).arguments(&arguments).result(self.any_shape).build(b).into()),
        }
    }

    /// A number, or a list of literals of one shape.
    fn literal(&mut self, b: &mut Builder<'_>) -> Result<(Shape, Vec<f64>)> {
        let location = self.tokens.location();
        if !self.tokens.eat("[") {
            return Ok((Vec::new(), vec![self.tokens.number(b.ctx(), "a value")?]));
        }
        let (shapes, rows): (Vec<Shape>, Vec<Vec<f64>>) = self.list(b, "]", Self::literal)?.into_iter().unzip();
        let row_shape = shapes.first().cloned().unwrap_or_default();
        if shapes.iter().any(|shape| *shape != row_shape) {
            return Err(Diagnostic::error("the items of a list must have one shape").at(b.ctx(), location));
        }
        Ok(([vec![rows.len() as i64], row_shape].concat(), rows.concat()))
    }
}

fn whole_number(ctx: &Context, value: Value) -> Option<i64> {
    let constant = value.constant(ctx)?.cast::<DenseElementsAttr>(ctx)?;
    let number = constant.floats(ctx)?.next()?;
    (constant.shape(ctx).is_empty() && number >= 0.0 && number.fract() == 0.0).then_some(number as i64)
}
