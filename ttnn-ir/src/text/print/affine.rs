//! Affine maps and integer sets.

use super::printer::Printer;
use crate::builtin::{AffineBinary, AffineConstraint, AffineExpr, AffineMap, AffineOp, IntegerSet};

impl Printer<'_> {
    /// Prints `(d0, d1)[s0] -> (d0 + s0, d1)`, never by an alias.
    pub fn affine_map(&mut self, map: &AffineMap) {
        self.variables(map.num_dims(), map.num_symbols());
        self.write(" -> (");
        self.separated(map.results(), Self::affine_expr);
        self.write(")");
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) {
        self.variables(set.num_dims(), set.num_symbols());
        self.write(" : (");
        self.separated(set.constraints(), |p, constraint| {
            let (expr, relation) = match constraint {
                AffineConstraint::Zero(expr) => (expr, " == 0"),
                AffineConstraint::NonNegative(expr) => (expr, " >= 0"),
            };
            p.affine_expr(expr);
            p.write(relation);
        });
        self.write(")");
    }

    fn variables(&mut self, dims: u32, symbols: u32) {
        self.write("(");
        self.separated(0..dims, |p, position| write!(p, "d{position}"));
        self.write(")");
        if symbols > 0 {
            self.write("[");
            self.separated(0..symbols, |p, position| write!(p, "s{position}"));
            self.write("]");
        }
    }

    fn affine_expr(&mut self, expr: &AffineExpr) {
        match expr {
            AffineExpr::Dim(position) => write!(self, "d{position}"),
            AffineExpr::Symbol(position) => write!(self, "s{position}"),
            AffineExpr::Constant(value) => self.integer(*value),
            AffineExpr::Binary(binary) => self.affine_binary(binary),
        }
    }

    /// Prints `expr` in parentheses, unless it is one token.
    fn affine_operand(&mut self, expr: &AffineExpr) {
        let (open, close) = if matches!(expr, AffineExpr::Binary(_)) { ("(", ")") } else { ("", "") };
        self.write(open);
        self.affine_expr(expr);
        self.write(close);
    }

    fn affine_binary(&mut self, binary: &AffineBinary) {
        let operator = match binary.op() {
            AffineOp::Add => {
                self.affine_expr(binary.lhs());
                return self.affine_term(binary.rhs());
            }
            AffineOp::Mul if binary.rhs().as_constant() == Some(-1) => {
                self.write("-");
                return self.affine_operand(binary.lhs());
            }
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        self.affine_operand(binary.lhs());
        self.write(operator);
        self.affine_operand(binary.rhs());
    }

    /// The right side of a sum with its sign, which is a minus where the term has a negative factor.
    fn affine_term(&mut self, term: &AffineExpr) {
        match (term.with_constant(AffineOp::Mul), term.as_constant()) {
            (Some((negated, -1)), _) => {
                self.write(" - ");
                if negated.sides(AffineOp::Add).is_some() {
                    self.affine_operand(negated)
                } else {
                    self.affine_expr(negated)
                }
            }
            (Some((scaled, factor @ ..-1)), _) => {
                self.write(" - ");
                self.affine_operand(scaled);
                write!(self, " * {}", factor.unsigned_abs());
            }
            (_, Some(constant @ ..0)) => write!(self, " - {}", constant.unsigned_abs()),
            _ => {
                self.write(" + ");
                self.affine_expr(term);
            }
        }
    }
}
