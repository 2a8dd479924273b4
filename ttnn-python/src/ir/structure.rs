//! Ops, regions, blocks and values.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use ttnn_ir::AttrHandle;
use ttnn_ir::builtin::DictionaryAttr;

use super::{Attribute, Location, Owner, Type};

/// An op. `str` gives its text, with all that is inside it.
#[pyclass(frozen, eq, hash, module = "ttnn_emu.ir")]
#[derive(PartialEq, Hash)]
pub(crate) struct Operation {
    pub owner: Owner,
    op: ttnn_ir::Operation,
}

/// A list of blocks inside an op.
#[pyclass(frozen, eq, hash, module = "ttnn_emu.ir")]
#[derive(PartialEq, Hash)]
pub(crate) struct Region {
    owner: Owner,
    region: ttnn_ir::Region,
}

/// A list of ops, with arguments.
#[pyclass(frozen, eq, hash, module = "ttnn_emu.ir")]
#[derive(PartialEq, Hash)]
pub(crate) struct Block {
    owner: Owner,
    block: ttnn_ir::Block,
}

/// A result of an op, or an argument of a block.
#[pyclass(frozen, eq, hash, module = "ttnn_emu.ir")]
#[derive(PartialEq, Hash)]
pub(crate) struct Value {
    owner: Owner,
    value: ttnn_ir::Value,
}

impl Owner {
    pub(crate) fn operation(&self, op: ttnn_ir::Operation) -> Operation {
        Operation { owner: self.clone(), op }
    }

    fn blocks(&self, blocks: &[ttnn_ir::Block]) -> Vec<Block> {
        blocks.iter().map(|&block| Block { owner: self.clone(), block }).collect()
    }

    fn values(&self, values: &[ttnn_ir::Value]) -> Vec<Value> {
        values.iter().map(|&value| Value { owner: self.clone(), value }).collect()
    }
}

#[pymethods]
impl Operation {
    /// Its name, such as `ttnn.add`.
    #[getter]
    fn name(&self) -> &str {
        self.op.name(self.owner.ctx())
    }

    /// The values that it takes.
    #[getter]
    fn operands(&self) -> Vec<Value> {
        self.owner.values(self.op.operands(self.owner.ctx()))
    }

    /// The values that it defines.
    #[getter]
    fn results(&self) -> Vec<Value> {
        self.owner.values(self.op.results(self.owner.ctx()))
    }

    /// Its properties and its other attributes, by name.
    #[getter]
    fn attributes(&self) -> BTreeMap<&str, Attribute> {
        let ctx = self.owner.ctx();
        let properties = self.op.properties_attr(ctx).and_then(|attr| attr.cast::<DictionaryAttr>(ctx));
        let all = self.op.discardable_attrs(ctx).iter().chain(properties.map_or(&[][..], |it| it.value(ctx)));
        all.map(|entry| (entry.name.value(ctx), self.owner.attribute(entry.value))).collect()
    }

    /// The regions inside it.
    #[getter]
    fn regions(&self) -> Vec<Region> {
        self.op.regions(self.owner.ctx()).iter().map(|&region| Region { owner: self.owner.clone(), region }).collect()
    }

    /// The blocks that it may branch to.
    #[getter]
    fn successors(&self) -> Vec<Block> {
        self.owner.blocks(self.op.successors(self.owner.ctx()))
    }

    /// The op around it, or `None` for the module.
    #[getter]
    fn parent(&self) -> Option<Operation> {
        self.op.parent_op(self.owner.ctx()).map(|op| self.owner.operation(op))
    }

    /// Its `loc(...)`, which in a compiler's dump points into the model.
    #[getter]
    fn location(&self) -> Location {
        self.owner.location(self.op.location(self.owner.ctx()))
    }

    /// Its place in the text that was loaded, where errors point. Without one, its location.
    #[getter]
    fn position(&self) -> Location {
        self.owner.location(self.op.origin(self.owner.ctx()))
    }

    /// This op and all inside it in the order of the text, or only those that have this name.
    #[pyo3(signature = (name = None))]
    fn walk(&self, name: Option<&str>) -> Vec<Operation> {
        let ctx = self.owner.ctx();
        let wanted = self.op.walk(ctx).filter(|op| name.is_none_or(|name| op.name(ctx) == name));
        wanted.map(|op| self.owner.operation(op)).collect()
    }

    fn __str__(&self) -> String {
        self.op.display(self.owner.ctx()).to_string()
    }

    fn __repr__(&self) -> String {
        match self.op.origin(self.owner.ctx()).file_position(self.owner.ctx()) {
            Some((file, line, _)) if line > 0 => format!("<Operation {} at {file}:{line}>", self.name()),
            _ => format!("<Operation {}>", self.name()),
        }
    }
}

#[pymethods]
impl Region {
    /// Its blocks. The first is its entry.
    #[getter]
    fn blocks(&self) -> Vec<Block> {
        self.owner.blocks(self.region.blocks(self.owner.ctx()))
    }
}

#[pymethods]
impl Block {
    /// Its arguments.
    #[getter]
    fn arguments(&self) -> Vec<Value> {
        self.owner.values(self.block.arguments(self.owner.ctx()))
    }

    /// The ops that are directly in it.
    #[getter]
    fn operations(&self) -> Vec<Operation> {
        self.block.ops(self.owner.ctx()).map(|op| self.owner.operation(op)).collect()
    }
}

#[pymethods]
impl Value {
    /// Its type.
    #[getter]
    fn r#type(&self) -> Type {
        self.owner.ty(self.value.ty(self.owner.ctx()))
    }

    /// The op whose result it is, or `None` for an argument.
    #[getter]
    fn defining_op(&self) -> Option<Operation> {
        self.value.defining_op(self.owner.ctx()).map(|op| self.owner.operation(op))
    }

    /// Its number among the results of its op, or the arguments of its block.
    #[getter]
    fn index(&self) -> usize {
        self.value.index(self.owner.ctx())
    }

    /// The ops that take it, once for each use, in no particular order.
    #[getter]
    fn users(&self) -> Vec<Operation> {
        self.value.users(self.owner.ctx()).map(|op| self.owner.operation(op)).collect()
    }

    /// Its `loc(...)`.
    #[getter]
    fn location(&self) -> Location {
        self.owner.location(self.value.location(self.owner.ctx()))
    }

    fn __repr__(&self) -> String {
        match self.defining_op() {
            Some(op) => format!("<Value: result {} of {}>", self.index(), op.name()),
            None => format!("<Value: argument {}>", self.index()),
        }
    }
}
