//! Affine maps and integer sets.

use foldhash::HashMap;

use super::parser::{Offset, Parser, Result};
use crate::builtin::{AffineConstraint, AffineExpr, AffineMap, AffineMapAttr, AffineOp, IntegerSet, IntegerSetAttr};
use crate::{AttrHandle, Attribute};

/// The names that `(i, j)[n]` gives to dimensions and symbols.
struct Variables<'a> {
    by_name: HashMap<&'a str, AffineExpr>,
    dims: u32,
    symbols: u32,
}

const TIGHT_OPERATORS: [(&str, AffineOp); 4] =
    [("*", AffineOp::Mul), ("floordiv", AffineOp::FloorDiv), ("ceildiv", AffineOp::CeilDiv), ("mod", AffineOp::Mod)];

impl<'a> Parser<'a> {
    /// `(d0, d1)[s0] -> (d0 + s0, d1)`
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let variables = self.variables()?;
        self.expect("->")?;
        let results = self.delimited("(", ")", |p| p.affine_sum(&variables))?;
        Ok(AffineMap::new(variables.dims, variables.symbols, results))
    }

    pub(super) fn affine_map_attribute(&mut self) -> Result<Attribute> {
        self.expect("affine_map")?;
        self.expect("<")?;
        let map = self.affine_map()?;
        self.expect(">")?;
        Ok(AffineMapAttr::get(self.ctx(), &map).into())
    }

    pub(super) fn integer_set_attribute(&mut self) -> Result<Attribute> {
        self.expect("affine_set")?;
        self.expect("<")?;
        let variables = self.variables()?;
        self.expect(":")?;
        let constraints = self.delimited("(", ")", |p| p.affine_constraint(&variables))?;
        self.expect(">")?;
        Ok(IntegerSetAttr::get(self.ctx(), &IntegerSet::new(variables.dims, variables.symbols, constraints)).into())
    }

    fn variables(&mut self) -> Result<Variables<'a>> {
        let mut by_name = HashMap::default();
        let mut declare = |p: &mut Self, open, close, variable: fn(u32) -> AffineExpr| {
            let mut count = 0;
            p.delimited(open, close, |p| {
                let (start, name) = (p.position(), p.keyword()?);
                if by_name.insert(name, variable(count)).is_some() {
                    return Err(p.error_at(start, format!("redefinition of identifier '{name}'")));
                }
                count += 1;
                Ok(())
            })?;
            Ok(count)
        };
        let dims = declare(self, "(", ")", AffineExpr::Dim)?;
        let symbols = if self.at("[") { declare(self, "[", "]", AffineExpr::Symbol)? } else { 0 };
        Ok(Variables { by_name, dims, symbols })
    }

    fn affine_constraint(&mut self, variables: &Variables<'_>) -> Result<AffineConstraint> {
        let lhs = self.affine_sum(variables)?;
        let relation = [">", "<", "="].into_iter().find(|first| self.eat(first));
        let relation = self.required(relation, "'>=', '<=' or '=='")?;
        self.expect("=")?;
        let rhs = self.affine_sum(variables)?;
        Ok(match relation {
            ">" => AffineConstraint::NonNegative(lhs - rhs),
            "<" => AffineConstraint::NonNegative(rhs - lhs),
            _ => AffineConstraint::Zero(lhs - rhs),
        })
    }

    fn affine_sum(&mut self, variables: &Variables<'_>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(variables)?;
        loop {
            let (start, subtract) = (self.position(), self.eat("-"));
            if !subtract && !self.eat("+") {
                return Ok(sum);
            }
            let term = self.affine_product(variables)?;
            sum = self.affine_binary(start, AffineOp::Add, sum, if subtract { -term } else { term })?;
        }
    }

    fn affine_product(&mut self, variables: &Variables<'_>) -> Result<AffineExpr> {
        let mut product = self.affine_operand(variables)?;
        loop {
            let start = self.position();
            let Some(&(_, op)) = TIGHT_OPERATORS.iter().find(|(token, _)| self.eat(token)) else { return Ok(product) };
            let rhs = self.affine_operand(variables)?;
            product = self.affine_binary(start, op, product, rhs)?;
        }
    }

    fn affine_binary(
        &mut self,
        position: Offset,
        op: AffineOp,
        lhs: AffineExpr,
        rhs: AffineExpr,
    ) -> Result<AffineExpr> {
        let is_affine = op == AffineOp::Add || !rhs.has_dims() || (op == AffineOp::Mul && !lhs.has_dims());
        if !is_affine {
            return Err(
                self.error_at(position, "non-affine expression: a factor or divisor must be constant or symbolic")
            );
        }
        let expr = AffineExpr::binary(op, lhs, rhs);
        self.reach(expr.depth() as u32)?;
        Ok(expr)
    }

    fn affine_operand(&mut self, variables: &Variables<'_>) -> Result<AffineExpr> {
        if self.eat("-") {
            return self.nested(|p| p.affine_operand(variables)).map(|operand| -operand);
        }
        if self.eat("(") {
            let inner = self.nested(|p| p.affine_sum(variables))?;
            return self.expect(")").map(|()| inner);
        }
        if self.at_digit() {
            return self.integer().map(AffineExpr::Constant);
        }
        let (start, name) = (self.position(), self.optional_keyword());
        let name = self.required(name, "affine expression")?;
        variables
            .by_name
            .get(name)
            .cloned()
            .ok_or_else(|| self.error_at(start, format!("use of undeclared identifier '{name}'")))
    }
}
