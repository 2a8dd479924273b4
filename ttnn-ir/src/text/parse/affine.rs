//! Affine maps and integer sets, over declared variables or over the names of values.

use foldhash::HashMap;

use super::parser::{Offset, Parser, Result};
use super::{OpParser, OperandName};
use crate::builtin::{AffineConstraint, AffineExpr, AffineMap, AffineMapAttr, AffineOp, IntegerSet, IntegerSetAttr};
use crate::{AttrHandle, Attribute};

const TIGHT_OPERATORS: [(&str, AffineOp); 4] =
    [("*", AffineOp::Mul), ("floordiv", AffineOp::FloorDiv), ("ceildiv", AffineOp::CeilDiv), ("mod", AffineOp::Mod)];

/// How the dimensions and symbols of an expression are written.
trait Variables<'a> {
    fn read(&mut self, parser: &mut Parser<'a>) -> Result<AffineExpr>;
}

/// The names that `(i, j)[n]` gives to dimensions and symbols.
#[derive(Default)]
struct Declared<'a> {
    by_name: HashMap<&'a str, AffineExpr>,
    dims: u32,
    symbols: u32,
}

impl<'a> Declared<'a> {
    fn parse(parser: &mut Parser<'a>) -> Result<Self> {
        let mut declared = Self::default();
        declared.dims = declared.list(parser, "(", ")", AffineExpr::Dim)?;
        if parser.at("[") {
            declared.symbols = declared.list(parser, "[", "]", AffineExpr::Symbol)?;
        }
        Ok(declared)
    }

    /// Declares the names between `open` and `close`, and counts them.
    fn list(&mut self, parser: &mut Parser<'a>, open: &str, close: &str, make: fn(u32) -> AffineExpr) -> Result<u32> {
        let mut count = 0;
        parser.delimited(open, close, |parser| {
            let start = parser.position();
            let name = parser.keyword()?;
            if self.by_name.insert(name, make(count)).is_some() {
                return Err(parser.error_at(start, format!("redefinition of identifier '{name}'")));
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }
}

impl<'a> Variables<'a> for Declared<'a> {
    fn read(&mut self, parser: &mut Parser<'a>) -> Result<AffineExpr> {
        let start = parser.position();
        let Some(name) = parser.optional_keyword() else { return Err(parser.expected("affine expression")) };
        match self.by_name.get(name) {
            Some(variable) => Ok(variable.clone()),
            None => Err(parser.error_at(start, format!("use of undeclared identifier '{name}'"))),
        }
    }
}

/// The values that an expression names: `%i` is a dimension and `symbol(%n)` a symbol, numbered as they first appear.
#[derive(Default)]
struct Used<'a> {
    by_name: HashMap<(&'a str, u32), AffineExpr>,
    dims: Vec<OperandName>,
    symbols: Vec<OperandName>,
}

impl<'a> Variables<'a> for Used<'a> {
    fn read(&mut self, parser: &mut Parser<'a>) -> Result<AffineExpr> {
        let is_symbol = parser.eat("symbol");
        if is_symbol {
            parser.expect("(")?;
        } else if !parser.at("%") {
            return Err(parser.expected("affine expression over values, such as '%i + symbol(%n)'"));
        }
        let name = parser.value_use()?;
        if is_symbol {
            parser.expect(")")?;
        }
        let variable = self.by_name.entry(parser.key(name)).or_insert_with(|| {
            if is_symbol {
                self.symbols.push(name);
                AffineExpr::Symbol(self.symbols.len() as u32 - 1)
            } else {
                self.dims.push(name);
                AffineExpr::Dim(self.dims.len() as u32 - 1)
            }
        });
        Ok(variable.clone())
    }
}

impl OpParser<'_> {
    /// Affine expressions over values between `open` and `close`, as in `%A[%i + 1, symbol(%n)]`.
    ///
    /// Returns their map, and the values that it is applied to: its dimensions, and then its symbols.
    #[doc(alias = "parseAffineMapOfSSAIds")]
    pub fn affine_map_of_values(&mut self, open: &str, close: &str) -> Result<(AffineMap, Vec<OperandName>)> {
        let mut used = Used::default();
        let results = self.delimited(open, close, |parser| parser.affine_sum(&mut used))?;
        let map = AffineMap::new(used.dims.len() as u32, used.symbols.len() as u32, results);
        Ok((map, [used.dims, used.symbols].concat()))
    }

    /// One affine expression over values. Returns it with the values of its dimensions and those of its symbols.
    #[doc(alias = "parseAffineExprOfSSAIds")]
    pub fn affine_expr_of_values(&mut self) -> Result<(AffineExpr, Vec<OperandName>, Vec<OperandName>)> {
        let mut used = Used::default();
        let expr = self.affine_sum(&mut used)?;
        Ok((expr, used.dims, used.symbols))
    }

    /// `(%i, %j)[%n]`, the values that a map with `dims` dimensions and `symbols` symbols is applied to. Without
    /// symbols the square brackets may be left out.
    #[doc(alias = "parseDimAndSymbolList")]
    pub fn dims_and_symbols(&mut self, dims: u32, symbols: u32) -> Result<Vec<OperandName>> {
        let start = self.position();
        let mut names = self.delimited("(", ")", Self::operand)?;
        if names.len() != dims as usize {
            let message = format!("expected {dims} values for the dimensions, found {}", names.len());
            return Err(self.error_at(start, message));
        }
        let start = self.position();
        let given = if self.at("[") { self.delimited("[", "]", Self::operand)? } else { Vec::new() };
        if given.len() != symbols as usize {
            let message = format!("expected {symbols} values for the symbols, found {}", given.len());
            return Err(self.error_at(start, message));
        }
        names.extend(given);
        Ok(names)
    }
}

impl<'a> Parser<'a> {
    /// `(d0, d1)[s0] -> (d0 + s0, d1)`
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let mut declared = Declared::parse(self)?;
        self.expect("->")?;
        let results = self.delimited("(", ")", |parser| parser.affine_sum(&mut declared))?;
        Ok(AffineMap::new(declared.dims, declared.symbols, results))
    }

    /// `(d0)[s0] : (d0 >= 0, s0 - d0 == 0)`
    pub fn integer_set(&mut self) -> Result<IntegerSet> {
        let mut declared = Declared::parse(self)?;
        self.expect(":")?;
        let constraints = self.delimited("(", ")", |parser| parser.affine_constraint(&mut declared))?;
        Ok(IntegerSet::new(declared.dims, declared.symbols, constraints))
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
        let set = self.integer_set()?;
        self.expect(">")?;
        Ok(IntegerSetAttr::get(self.ctx(), &set).into())
    }

    fn affine_constraint(&mut self, variables: &mut dyn Variables<'a>) -> Result<AffineConstraint> {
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

    fn affine_sum(&mut self, variables: &mut dyn Variables<'a>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(variables)?;
        loop {
            let start = self.position();
            let term = if self.eat("-") {
                -self.affine_product(variables)?
            } else if self.eat("+") {
                self.affine_product(variables)?
            } else {
                return Ok(sum);
            };
            sum = self.affine_binary(start, AffineOp::Add, sum, term)?;
        }
    }

    fn affine_product(&mut self, variables: &mut dyn Variables<'a>) -> Result<AffineExpr> {
        let mut product = self.affine_operand(variables)?;
        loop {
            let start = self.position();
            let Some(&(_, op)) = TIGHT_OPERATORS.iter().find(|(token, _)| self.eat(token)) else { return Ok(product) };
            let rhs = self.affine_operand(variables)?;
            product = self.affine_binary(start, op, product, rhs)?;
        }
    }

    fn affine_binary(&mut self, start: Offset, op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> Result<AffineExpr> {
        let is_affine = op == AffineOp::Add || !rhs.has_dims() || (op == AffineOp::Mul && !lhs.has_dims());
        if !is_affine {
            return Err(self.error_at(start, "non-affine expression: a factor or divisor must be constant or symbolic"));
        }
        let expr = AffineExpr::binary(op, lhs, rhs);
        self.reach(expr.depth() as u32)?;
        Ok(expr)
    }

    fn affine_operand(&mut self, variables: &mut dyn Variables<'a>) -> Result<AffineExpr> {
        let start = self.position();
        if self.eat("-") {
            // The least number has no positive counterpart to negate.
            if self.at_digit() {
                let value = 0i64.checked_sub_unsigned(self.integer()?).map(AffineExpr::Constant);
                return value.ok_or_else(|| self.error_at(start, "integer value too large: it does not fit i64"));
            }
            let operand = self.nested(|parser| parser.affine_operand(variables))?;
            return Ok(-operand);
        }
        if self.eat("(") {
            let inner = self.nested(|parser| parser.affine_sum(variables))?;
            self.expect(")")?;
            return Ok(inner);
        }
        if self.at_digit() {
            return self.integer().map(AffineExpr::Constant);
        }
        variables.read(self)
    }
}
