//! Runs instructions one by one.

use std::io::Write;

use smallvec::SmallVec;
use ttnn_ir::Context;

use super::CpuProgram;
use super::code::{Callee, Edge, Exit, Function, Kind};
use super::library::{Routine, six_digits};
use super::memory::{Memory, decode, encode};
use super::plan::Plan;
use super::scalar::single;
use crate::error::{Error, ErrorKind, Locate, Result, bail, ensure};

const MAX_CALL_DEPTH: usize = 200;
/// Copying or clearing this many bytes counts as a step.
const BYTES_PER_STEP: u64 = 8;
/// What a call costs beyond its instructions.
const STEPS_PER_CALL: u64 = 32;

type Numbers = SmallVec<[u64; 8]>;

pub(super) struct Interpreter<'a> {
    ctx: &'a Context,
    program: &'a CpuProgram,
    out: &'a mut dyn Write,
    pub memory: Memory,
    /// What `alloca` has given the functions that are running.
    stack: Vec<u64>,
    steps_left: u64,
    depth: usize,
}

impl<'a> Interpreter<'a> {
    pub(super) fn new(ctx: &'a Context, program: &'a CpuProgram, out: &'a mut dyn Write) -> Result<Self> {
        let mut memory = Memory::default();
        for global in &program.code.globals {
            if global.is_constant {
                memory.add_constant(&global.bytes)?;
            } else {
                memory.copy_of(global.bytes.bytes())?;
            }
        }
        Ok(Self { ctx, program, out, memory, stack: Vec::new(), steps_left: program.max_steps, depth: 0 })
    }

    pub(super) fn call(&mut self, function: usize, arguments: &[u64]) -> Result<Numbers> {
        ensure!(self.depth < MAX_CALL_DEPTH, "is nested in more than the limit of {MAX_CALL_DEPTH} calls");
        let program = self.program;
        let function = &program.code.functions[function];
        self.spend(function.frame.len() as u64 / 8)?;
        let mut registers = function.frame.clone();
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            registers[parameter] = argument;
        }
        let stack_height = self.stack.len();
        self.depth += 1;
        let results = self.run(function, &mut registers)?;
        self.depth -= 1;
        for address in self.stack.drain(stack_height..) {
            self.memory.release(address);
        }
        Ok(results)
    }

    fn run(&mut self, function: &Function, registers: &mut [u64]) -> Result<Numbers> {
        let ctx = self.ctx;
        let mut block = &function.blocks[0];
        loop {
            for instruction in &block.instructions {
                self.execute(&instruction.kind, registers).map_err(|error| error.at(ctx, instruction.op))?;
            }
            let edge = match &block.exit {
                Exit::Jump(edge) => edge,
                Exit::Branch { condition, if_true, .. } if registers[*condition] != 0 => if_true,
                Exit::Branch { if_false, .. } => if_false,
                Exit::Switch { value, cases, default } => {
                    cases.iter().find(|case| case.0 == registers[*value]).map_or(default, |case| &case.1)
                }
                Exit::Return(results) => return Ok(results.iter().map(|&result| registers[result]).collect()),
                Exit::Unreachable => return Err(block.terminator.error(ctx, "is reached").into()),
            };
            let steps = (block.instructions.len() + edge.moves.len() + 1) as u64;
            self.follow(function, edge, steps, registers).map_err(|error| error.at(ctx, block.terminator))?;
            block = &function.blocks[edge.target];
        }
    }

    #[inline(always)]
    fn follow(&mut self, function: &Function, edge: &Edge, steps: u64, registers: &mut [u64]) -> Result<()> {
        self.spend(steps)?;
        match *edge.moves {
            [] => {}
            [only] => registers[only.to] = registers[only.from],
            _ => {
                let values: Numbers = edge.moves.iter().map(|step| registers[step.from]).collect();
                for (step, value) in edge.moves.iter().zip(values) {
                    registers[step.to] = value;
                }
            }
        }
        match edge.nest {
            Some(nest) => self.enter_nest(function, nest, registers),
            None => Ok(()),
        }
    }

    /// Runs all of a nest if it can be batched, and leaves its counter at the end, so that its first test fails.
    fn enter_nest(&mut self, function: &Function, nest: usize, registers: &mut [u64]) -> Result<()> {
        let nest = &function.nests[nest];
        ensure!(!nest.never_ends(registers), "enters a loop that never ends, since its step is 0");
        if !self.program.batches {
            return Ok(());
        }
        let body = &function.blocks[nest.body].instructions;
        let Some(counts) = nest.counts(registers, self.program.max_steps) else { return Ok(()) };
        self.spend(body.len() as u64 * 16)?;
        let Some(plan) = Plan::new(nest, body, &counts, registers, &mut self.memory) else { return Ok(()) };
        self.spend(plan.cost())?;
        plan.run(&mut self.memory);
        registers[nest.loops[0].counter] = counts[0].end();
        Ok(())
    }

    #[inline(always)]
    fn spend(&mut self, steps: u64) -> Result<()> {
        match self.steps_left.checked_sub(steps) {
            Some(left) => self.steps_left = left,
            None => {
                bail!("goes past the limit of {} steps in one call, as an endless loop does", self.program.max_steps)
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn execute(&mut self, kind: &Kind, registers: &mut [u64]) -> Result<()> {
        match *kind {
            Kind::Compute { scalar, to, from: [a, b, c] } => {
                ensure!(registers[b] != 0 || !scalar.divides(), "divides by zero");
                registers[to] = scalar.apply([registers[a], registers[b], registers[c]]);
            }
            Kind::Load { to, address, size } => registers[to] = decode(self.memory.read(registers[address], size)?),
            Kind::Store { from, address, size } => {
                encode(registers[from], self.memory.write(registers[address], size)?)
            }
            Kind::Call { callee, ref arguments, ref results } => {
                let arguments: Numbers = arguments.iter().map(|&argument| registers[argument]).collect();
                for (&result, value) in results.iter().zip(self.invoke(callee, &arguments)?) {
                    registers[result] = value;
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn invoke(&mut self, callee: Callee, arguments: &[u64]) -> Result<Numbers> {
        self.spend(STEPS_PER_CALL)?;
        match callee {
            Callee::Function(function) => self.call(function, arguments),
            Callee::Library(routine) => Ok(Numbers::from_slice(&[self.routine(routine, arguments)?])),
        }
    }

    /// Gives the result, or 0 for a routine that has none.
    fn routine(&mut self, routine: Routine, arguments: &[u64]) -> Result<u64> {
        let [a, b, c] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
        match routine {
            Routine::Malloc => return self.allocate(a, true),
            Routine::AlignedAlloc => return self.allocate(b, true),
            Routine::Calloc => return self.allocate(a.saturating_mul(b), true),
            Routine::Alloca => {
                let address = self.allocate(a.saturating_mul(b), false)?;
                self.stack.push(address);
                return Ok(address);
            }
            Routine::Free => self.memory.free(a)?,
            Routine::Memmove => {
                self.memory.copy(a, b, c as usize)?;
                self.spend(c / BYTES_PER_STEP)?;
                return Ok(a);
            }
            Routine::Memset => {
                self.memory.write(a, c as usize)?.fill(b as u8);
                self.spend(c / BYTES_PER_STEP)?;
                return Ok(a);
            }
            Routine::Abort => bail!("aborts the program"),
            Routine::PrintI64 => self.print(&(a as i64).to_string())?,
            Routine::PrintF32 => self.print(&six_digits(single(a).into()))?,
            Routine::PrintF64 => self.print(&six_digits(f64::from_bits(a)))?,
            Routine::Print(text) => self.print(text)?,
        }
        Ok(0)
    }

    fn allocate(&mut self, size: u64, is_from_malloc: bool) -> Result<u64> {
        let address = self.memory.allocate(size, is_from_malloc)?;
        self.spend(size / BYTES_PER_STEP)?;
        Ok(address)
    }

    fn print(&mut self, text: &str) -> Result<()> {
        self.out.write_all(text.as_bytes()).map_err(|cause| Error::caused_by(ErrorKind::Io, "cannot print", cause))
    }
}
