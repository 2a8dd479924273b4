//! Affine maps and integer sets, over declared variables or over the names of values.

use super::{OpPrinter, Printer};
use crate::Value;
use crate::builtin::{AffineBinary, AffineConstraint, AffineExpr, AffineMap, AffineOp, IntegerSet};

/// How the dimensions and symbols of an expression are written.
trait Variables {
    fn dim(&self, printer: &mut Printer<'_>, position: u32);
    fn symbol(&self, printer: &mut Printer<'_>, position: u32);
}

/// `d0` and `s0`
struct Numbered;

impl Variables for Numbered {
    fn dim(&self, printer: &mut Printer<'_>, position: u32) {
        write!(printer, "d{position}");
    }

    fn symbol(&self, printer: &mut Printer<'_>, position: u32) {
        write!(printer, "s{position}");
    }
}

/// `%i` and `symbol(%n)`. A variable that a broken op has no value for goes by its number.
struct Used<'v> {
    names: &'v super::names::Names,
    dims: &'v [Value],
    symbols: &'v [Value],
}

impl Variables for Used<'_> {
    fn dim(&self, printer: &mut Printer<'_>, position: u32) {
        match self.dims.get(position as usize) {
            Some(&value) => self.names.print_use(printer, value),
            None => Numbered.dim(printer, position),
        }
    }

    fn symbol(&self, printer: &mut Printer<'_>, position: u32) {
        let Some(&value) = self.symbols.get(position as usize) else { return Numbered.symbol(printer, position) };
        printer.write("symbol(");
        self.names.print_use(printer, value);
        printer.write(")");
    }
}

/// The values of the first `dims` variables, and the rest.
fn split(values: &[Value], dims: u32) -> (&[Value], &[Value]) {
    values.split_at(values.len().min(dims as usize))
}

impl OpPrinter<'_> {
    /// Prints the results of `map` over `values` as `%i + 1, symbol(%n)`, with no brackets around them.
    #[doc(alias = "printAffineMapOfSSAIds")]
    pub fn affine_map_of_values(&mut self, map: &AffineMap, values: &[Value]) {
        let (dims, symbols) = split(values, map.num_dims());
        self.separated(map.results(), |printer, expr| printer.affine_expr_of_values(expr, dims, symbols));
    }

    /// Prints `expr` with the names of these values for its dimensions and symbols.
    #[doc(alias = "printAffineExprOfSSAIds")]
    pub fn affine_expr_of_values(&mut self, expr: &AffineExpr, dims: &[Value], symbols: &[Value]) {
        self.printer.affine_expr(expr, &Used { names: &self.names, dims, symbols });
    }

    /// Prints the first `dims` of `values` in parentheses, and any others in square brackets: `(%i, %j)[%n]`.
    #[doc(alias = "printDimAndSymbolList")]
    pub fn dims_and_symbols(&mut self, dims: u32, values: &[Value]) {
        let (dims, symbols) = split(values, dims);
        self.write("(");
        self.operands(dims.iter().copied());
        self.write(")");
        if !symbols.is_empty() {
            self.write("[");
            self.operands(symbols.iter().copied());
            self.write("]");
        }
    }
}

impl Printer<'_> {
    /// Prints `(d0, d1)[s0] -> (d0 + s0, d1)`, never by an alias.
    pub fn affine_map(&mut self, map: &AffineMap) {
        self.variables(map.num_dims(), map.num_symbols());
        self.write(" -> (");
        self.separated(map.results(), |printer, expr| printer.affine_expr(expr, &Numbered));
        self.write(")");
    }

    /// Prints `(d0)[s0] : (d0 >= 0)`, never by an alias.
    pub fn integer_set(&mut self, set: &IntegerSet) {
        self.variables(set.num_dims(), set.num_symbols());
        self.write(" : (");
        self.separated(set.constraints(), |printer, constraint| {
            let (expr, relation) = match constraint {
                AffineConstraint::Zero(expr) => (expr, " == 0"),
                AffineConstraint::NonNegative(expr) => (expr, " >= 0"),
            };
            printer.affine_expr(expr, &Numbered);
            printer.write(relation);
        });
        self.write(")");
    }

    fn variables(&mut self, dims: u32, symbols: u32) {
        self.write("(");
        self.separated(0..dims, |printer, position| Numbered.dim(printer, position));
        self.write(")");
        if symbols > 0 {
            self.write("[");
            self.separated(0..symbols, |printer, position| Numbered.symbol(printer, position));
            self.write("]");
        }
    }

    fn affine_expr(&mut self, expr: &AffineExpr, variables: &dyn Variables) {
        match expr {
            AffineExpr::Dim(position) => variables.dim(self, *position),
            AffineExpr::Symbol(position) => variables.symbol(self, *position),
            AffineExpr::Constant(value) => self.integer(*value),
            AffineExpr::Binary(binary) => self.affine_binary(binary, variables),
        }
    }

    /// Prints `expr` in parentheses, unless it is one token.
    fn affine_operand(&mut self, expr: &AffineExpr, variables: &dyn Variables) {
        let AffineExpr::Binary(binary) = expr else { return self.affine_expr(expr, variables) };
        self.write("(");
        self.affine_binary(binary, variables);
        self.write(")");
    }

    fn affine_binary(&mut self, binary: &AffineBinary, variables: &dyn Variables) {
        let operator = match binary.op() {
            AffineOp::Add => {
                self.affine_expr(binary.lhs(), variables);
                return self.affine_term(binary.rhs(), variables);
            }
            AffineOp::Mul if binary.rhs().as_constant() == Some(-1) => {
                self.write("-");
                return self.affine_operand(binary.lhs(), variables);
            }
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        self.affine_operand(binary.lhs(), variables);
        self.write(operator);
        self.affine_operand(binary.rhs(), variables);
    }

    /// The right side of a sum with its sign, which is a minus where the term has a negative factor. As in
    /// MLIR, the least number keeps its own sign too.
    fn affine_term(&mut self, term: &AffineExpr, variables: &dyn Variables) {
        match (term.with_constant(AffineOp::Mul), term.as_constant()) {
            (Some((negated, -1)), _) => {
                self.write(" - ");
                if negated.sides(AffineOp::Add).is_some() {
                    self.affine_operand(negated, variables);
                } else {
                    self.affine_expr(negated, variables);
                }
            }
            (Some((scaled, factor @ ..-1)), _) => {
                self.write(" - ");
                self.affine_operand(scaled, variables);
                write!(self, " * {}", factor.wrapping_neg());
            }
            (_, Some(constant @ ..0)) => write!(self, " - {}", constant.wrapping_neg()),
            _ => {
                self.write(" + ");
                self.affine_expr(term, variables);
            }
        }
    }
}
