//! From `llvm.func` to instructions.

use foldhash::HashMap;
use ttnn_dialects::llvm::{self, GepIndex, intr};
use ttnn_ir::interfaces::SuccessorOperands;
use ttnn_ir::{Context, Operation, SymbolTables, Value};

use super::code::{Block, Callee, Code, Edge, Exit, Function, Global, Instruction, Kind, Move, Register};
use super::layout::{Layout, Number, Parts};
use super::library::{Math, Routine};
use super::scalar::{IntegerOp, Scalar, low_bits};
use super::{globals, loops, memory, select};
use crate::error::{Locate, Result, bail, ensure};

pub(super) fn compile(ctx: &Context, module: Operation, entry: &str) -> Result<Code> {
    let mut linker = Linker {
        module,
        symbols: SymbolTables::new(),
        numbers: HashMap::default(),
        wanted: Vec::new(),
        globals: Vec::new(),
    };
    if linker.function(ctx, entry).is_none() {
        bail!("needs the body of '{entry}', but no 'llvm.func' defines it");
    }
    let mut functions = Vec::new();
    while let Some(&function) = linker.wanted.get(functions.len()) {
        functions.push(Compiler::new(ctx, &mut linker, function.into()).function(function)?);
    }
    Ok(Code { functions, globals: linker.globals })
}

/// Numbers the functions and the globals that are used.
struct Linker {
    module: Operation,
    symbols: SymbolTables,
    numbers: HashMap<Operation, usize>,
    wanted: Vec<llvm::FuncOp>,
    globals: Vec<Global>,
}

impl Linker {
    /// `None` unless it has a body.
    fn function(&mut self, ctx: &Context, name: &str) -> Option<usize> {
        let function = self.symbols.lookup_in(ctx, self.module, name)?.cast::<llvm::FuncOp>(ctx)?;
        function.body(ctx).entry_block(ctx)?;
        let number = self.numbers.entry(function.into()).or_insert_with(|| {
            self.wanted.push(function);
            self.wanted.len() - 1
        });
        Some(*number)
    }

    fn address(&mut self, ctx: &Context, name: &str) -> Result<u64> {
        let found = self.symbols.lookup_in(ctx, self.module, name);
        let Some(global) = found.and_then(|op| op.cast::<llvm::GlobalOp>(ctx)) else {
            bail!(Unsupported: "takes the address of '{name}', which is no global");
        };
        let op = global.operation();
        if !self.numbers.contains_key(&op) {
            self.numbers.insert(op, self.globals.len());
            self.globals.push(globals::global(ctx, global).map_err(|error| error.at(ctx, op))?);
        }
        Ok(memory::address_of(self.numbers[&op]))
    }
}

struct Compiler<'a> {
    ctx: &'a Context,
    linker: &'a mut Linker,
    frame: Vec<u64>,
    constants: HashMap<u64, Register>,
    values: HashMap<Value, Vec<Register>>,
    /// In the order in which branches reach them, so that a value is compiled before its uses.
    blocks: Vec<ttnn_ir::Block>,
    block_numbers: HashMap<ttnn_ir::Block, usize>,
    instructions: Vec<Instruction>,
    /// The op that is being compiled.
    op: Operation,
}

impl<'a> Compiler<'a> {
    fn new(ctx: &'a Context, linker: &'a mut Linker, op: Operation) -> Self {
        Self {
            ctx,
            linker,
            frame: Vec::new(),
            constants: HashMap::default(),
            values: HashMap::default(),
            blocks: Vec::new(),
            block_numbers: HashMap::default(),
            instructions: Vec::new(),
            op,
        }
    }

    fn function(mut self, function: llvm::FuncOp) -> Result<Function> {
        let ctx = self.ctx;
        let entry = function.body(ctx).entry_block(ctx).expect("only definitions are wanted");
        self.reach(entry).map_err(|error| error.at(ctx, function.into()))?;
        let parameters = self.all(entry.arguments(ctx));
        let mut blocks = Vec::new();
        while let Some(&block) = self.blocks.get(blocks.len()) {
            let compiled = self.block(block);
            blocks.push(compiled.map_err(|error| error.at(ctx, self.op))?);
        }
        let nests = loops::find_nests(&mut blocks);
        Ok(Function { op: function.into(), frame: self.frame, parameters, blocks, nests })
    }

    /// The number of `block`, which will be compiled.
    fn reach(&mut self, block: ttnn_ir::Block) -> Result<usize> {
        if let Some(&number) = self.block_numbers.get(&block) {
            return Ok(number);
        }
        for &argument in block.arguments(self.ctx) {
            let registers = self.numbers_of(argument)?.iter().map(|_| self.fresh()).collect();
            self.values.insert(argument, registers);
        }
        self.block_numbers.insert(block, self.blocks.len());
        self.blocks.push(block);
        Ok(self.blocks.len() - 1)
    }

    fn block(&mut self, block: ttnn_ir::Block) -> Result<Block> {
        let ctx = self.ctx;
        for op in block.ops(ctx) {
            self.op = op;
            if op.next(ctx).is_some() {
                let registers = self.instruction(op)?;
                if let &[result] = op.results(ctx) {
                    self.values.insert(result, registers);
                }
            }
        }
        let exit = self.exit(self.op)?;
        Ok(Block { instructions: std::mem::take(&mut self.instructions), exit, terminator: self.op })
    }

    fn fresh(&mut self) -> Register {
        self.frame.push(0);
        self.frame.len() - 1
    }

    fn constant(&mut self, bits: u64) -> Register {
        *self.constants.entry(bits).or_insert_with(|| {
            self.frame.push(bits);
            self.frame.len() - 1
        })
    }

    fn numbers_of(&self, value: Value) -> Result<Vec<(u64, Number)>> {
        Layout::of(self.ctx, value.ty(self.ctx))?.numbers()
    }

    fn one(&self, value: Value) -> Register {
        self.values[&value][0]
    }

    fn all(&self, values: &[Value]) -> Vec<Register> {
        values.iter().flat_map(|value| &self.values[value]).copied().collect()
    }

    fn emit(&mut self, kind: Kind) {
        self.instructions.push(Instruction { op: self.op, kind });
    }

    fn compute(&mut self, scalar: Scalar, operands: &[Register]) -> Register {
        let to = self.fresh();
        let unused = self.constant(0);
        let from = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(unused));
        self.emit(Kind::Compute { scalar, to, from });
        to
    }

    fn offset(&mut self, address: Register, bytes: u64) -> Register {
        if bytes == 0 {
            return address;
        }
        let bytes = self.constant(bytes);
        self.compute(Scalar::Integer(IntegerOp::Add, 64), &[address, bytes])
    }

    /// Emits `op`, and gives the registers of its result.
    fn instruction(&mut self, op: Operation) -> Result<Vec<Register>> {
        let ctx = self.ctx;
        let operands = op.operands(ctx);
        let numbers = match *op.results(ctx) {
            [result] => self.numbers_of(result)?,
            _ => Vec::new(),
        };
        if op.is::<llvm::ZeroOp>(ctx) || op.is::<llvm::UndefOp>(ctx) || op.is::<llvm::PoisonOp>(ctx) {
            return Ok(vec![self.constant(0); numbers.len()]);
        }
        if let Some(constant) = op.cast::<llvm::ConstantOp>(ctx) {
            let number = Number::of(ctx, op.results(ctx)[0].ty(ctx))?;
            return Ok(vec![self.constant(globals::bits_of(ctx, constant.value(ctx), number)?)]);
        }
        if let Some(global) = op.cast::<llvm::AddressOfOp>(ctx) {
            let address = self.linker.address(ctx, global.global_name(ctx))?;
            return Ok(vec![self.constant(address)]);
        }
        if let Some(extract) = op.cast::<llvm::ExtractValueOp>(ctx) {
            let start = Layout::of(ctx, operands[0].ty(ctx))?.numbers_before(extract.position(ctx));
            return Ok(self.values[&operands[0]][start..][..numbers.len()].to_vec());
        }
        if let Some(insert) = op.cast::<llvm::InsertValueOp>(ctx) {
            let start = Layout::of(ctx, operands[0].ty(ctx))?.numbers_before(insert.position(ctx));
            let part = &self.values[&operands[1]];
            let mut whole = self.values[&operands[0]].clone();
            whole[start..][..part.len()].copy_from_slice(part);
            return Ok(whole);
        }
        if op.is::<llvm::SelectOp>(ctx) {
            let condition = self.one(operands[0]);
            let pairs = self.all(&operands[1..2]).into_iter().zip(self.all(&operands[2..]));
            return Ok(pairs.map(|(a, b)| self.compute(Scalar::Select, &[condition, a, b])).collect());
        }
        if let Some(gep) = op.cast::<llvm::GepOp>(ctx) {
            return Ok(vec![self.element_address(gep)?]);
        }
        if op.is::<llvm::LoadOp>(ctx) {
            let start = self.one(operands[0]);
            return Ok(numbers.into_iter().map(|(offset, number)| self.load(start, offset, number)).collect());
        }
        if op.is::<llvm::StoreOp>(ctx) {
            for ((offset, number), from) in self.numbers_of(operands[0])?.into_iter().zip(self.all(&operands[..1])) {
                let address = self.offset(self.one(operands[1]), offset);
                self.emit(Kind::Store { from, address, size: number.size() });
            }
            return Ok(Vec::new());
        }
        self.call_or_compute(op, numbers.len())
    }

    fn load(&mut self, start: Register, offset: u64, number: Number) -> Register {
        let address = self.offset(start, offset);
        let to = self.fresh();
        let size = number.size();
        self.emit(Kind::Load { to, address, size });
        if number.width() == 8 * size as u32 { to } else { self.compute(Scalar::Truncate(number.width()), &[to]) }
    }

    fn element_address(&mut self, gep: llvm::GepOp) -> Result<Register> {
        let ctx = self.ctx;
        let element = Layout::of(ctx, gep.elem_type(ctx))?;
        let mut address = self.one(gep.base(ctx).into());
        let mut pointee: Option<&Layout> = None;
        for index in gep.indices(ctx) {
            // The first index steps over whole elements, as if they were in an array.
            let stepped = match (pointee.map(|layout| &layout.parts), index) {
                (None, _) => &element,
                (Some(Parts::Array(inner, _)), _) => inner,
                (Some(Parts::Struct(members)), GepIndex::Constant(member)) => {
                    let (offset, member) = &members[member as usize];
                    address = self.offset(address, *offset);
                    pointee = Some(member);
                    continue;
                }
                _ => bail!("has an index for a type that has no such parts"),
            };
            address = self.advance(address, index, stepped.size)?;
            pointee = Some(stepped);
        }
        Ok(address)
    }

    fn advance(&mut self, address: Register, index: GepIndex, size: u64) -> Result<Register> {
        let value = match index {
            GepIndex::Constant(count) => return Ok(self.offset(address, (count as u64).wrapping_mul(size))),
            GepIndex::Value(value) => value,
        };
        let mut count = self.one(value);
        let from = Number::of(self.ctx, value.ty(self.ctx))?.width();
        if from < 64 {
            count = self.compute(Scalar::SignExtend { from, to: 64 }, &[count]);
        }
        let size = self.constant(size);
        let bytes = self.compute(Scalar::Integer(IntegerOp::Mul, 64), &[count, size]);
        Ok(self.compute(Scalar::Integer(IntegerOp::Add, 64), &[address, bytes]))
    }

    fn call_or_compute(&mut self, op: Operation, results: usize) -> Result<Vec<Register>> {
        let ctx = self.ctx;
        let mut arguments = self.all(op.operands(ctx));
        let callee = if let Some(call) = op.cast::<llvm::CallOp>(ctx) {
            let Some(name) = call.callee(ctx) else {
                bail!(Unsupported: "calls through a pointer, which cannot run here")
            };
            let check_arity = |arity: usize| -> Result<()> {
                let fits = arguments.len() == arity && results <= 1;
                ensure!(fits, "calls '{name}' with another signature than that of the library's function");
                Ok(())
            };
            if let Some(function) = self.linker.function(ctx, name) {
                Callee::Function(function)
            } else if let Some((routine, arity)) = Routine::named(name) {
                check_arity(arity)?;
                Callee::Library(routine)
            } else if let Some((scalar, arity)) = Math::of_symbol(name) {
                check_arity(arity)?;
                return Ok(vec![self.compute(scalar, &arguments)]);
            } else {
                bail!(Unsupported: "calls '{name}', which neither the module nor the C library defines");
            }
        } else if let Some(alloca) = op.cast::<llvm::AllocaOp>(ctx) {
            arguments.push(self.constant(Layout::of(ctx, alloca.elem_type(ctx))?.size));
            Callee::Library(Routine::Alloca)
        } else if op.is::<intr::MemcpyOp>(ctx) || op.is::<intr::MemmoveOp>(ctx) {
            Callee::Library(Routine::Memmove)
        } else if op.is::<intr::MemsetOp>(ctx) {
            Callee::Library(Routine::Memset)
        } else if op.is::<intr::TrapOp>(ctx) {
            Callee::Library(Routine::Abort)
        } else if is_hint(ctx, op) {
            return Ok(vec![self.constant(0); results]);
        } else {
            for scalar in select::operations(ctx, op)? {
                arguments = vec![self.compute(scalar, &arguments)];
            }
            return Ok(arguments);
        };
        let results: Vec<Register> = (0..results).map(|_| self.fresh()).collect();
        self.emit(Kind::Call { callee, arguments: arguments.into(), results: results.clone().into() });
        Ok(results)
    }

    fn exit(&mut self, op: Operation) -> Result<Exit> {
        let ctx = self.ctx;
        if op.is::<llvm::ReturnOp>(ctx) {
            return Ok(Exit::Return(self.all(op.operands(ctx))));
        }
        if op.is::<llvm::UnreachableOp>(ctx) {
            return Ok(Exit::Unreachable);
        }
        if let Some(branch) = op.cast::<llvm::BrOp>(ctx) {
            return Ok(Exit::Jump(self.edge(&branch, 0)?));
        }
        if let Some(branch) = op.cast::<llvm::CondBrOp>(ctx) {
            let condition = self.one(op.operands(ctx)[0]);
            return Ok(Exit::Branch { condition, if_true: self.edge(&branch, 0)?, if_false: self.edge(&branch, 1)? });
        }
        let Some(switch) = op.cast::<llvm::SwitchOp>(ctx) else { bail!(Unsupported: "cannot run on the CPU here") };
        let value = op.operands(ctx)[0];
        let width = Number::of(ctx, value.ty(ctx))?.width();
        let mut cases = Vec::new();
        for (index, number) in switch.case_values(ctx).into_iter().flat_map(|numbers| numbers.values(ctx)).enumerate() {
            cases.push((low_bits(number as u64, width), self.edge(&switch, index + 1)?));
        }
        Ok(Exit::Switch { value: self.one(value), cases, default: self.edge(&switch, 0)? })
    }

    fn edge(&mut self, branch: &dyn SuccessorOperands, index: usize) -> Result<Edge> {
        let ctx = self.ctx;
        let block = self.op.successors(ctx)[index];
        let target = self.reach(block)?;
        let sources = self.all(branch.successor_operands(ctx, index));
        let moves = self.all(block.arguments(ctx)).into_iter().zip(sources).map(|(to, from)| Move { to, from });
        Ok(Edge { target, moves: moves.collect(), nest: None })
    }
}

/// Whether `op` only tells an optimiser something. The stack is given back when a function returns.
fn is_hint(ctx: &Context, op: Operation) -> bool {
    op.is::<intr::AssumeOp>(ctx)
        || op.is::<intr::LifetimeStartOp>(ctx)
        || op.is::<intr::LifetimeEndOp>(ctx)
        || op.is::<intr::PrefetchOp>(ctx)
        || op.is::<intr::StackSaveOp>(ctx)
        || op.is::<intr::StackRestoreOp>(ctx)
}
