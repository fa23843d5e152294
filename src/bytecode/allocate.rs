//! This module gives each value a register. It takes the lowest that is free, so that few stay in the GPU's cache, but
//! first tries the one that saves a move into a phi. A result that only the next instruction reads needs none.

use super::graph::{BlockIndex, Graph, Kind, Value};
use super::interface::FIRST_FREE_REGISTER;
use super::liveness::live_at_entries;
use super::unsupported::{Result, Unsupported};

/// This has a bit for each register.
type RegisterSet = u128;

const REGISTER_COUNT: usize = RegisterSet::BITS as usize;
const ALLOCATABLE: RegisterSet = RegisterSet::MAX << FIRST_FREE_REGISTER;
/// A register is sought through this many phis, each of which is an argument of the next.
const MAX_PHI_CHAIN: usize = 4;

pub struct Allocation {
    registers: Vec<Option<u8>>,
    /// This is one more than the highest register that is used.
    pub register_count: usize,
}

impl Allocation {
    /// Returns `None` for a value that is in no register.
    pub fn register_of(&self, value: Value) -> Option<u8> {
        self.registers[value.index()]
    }
}

struct Allocator<'a> {
    graph: &'a Graph,
    allocation: Allocation,
    /// Each argument of a phi has that phi here.
    phi_of: Vec<Option<Value>>,
    free: RegisterSet,
    /// A phi wants each register until this block, so other values keep out of it if they can.
    wanted_until: [BlockIndex; REGISTER_COUNT],
    wanted: RegisterSet,
}

pub fn allocate(graph: &Graph) -> Result<Allocation> {
    let live = live_at_entries(graph, REGISTER_COUNT)?;
    let mut allocator = Allocator::new(graph);
    let mut last_reader = vec![None; graph.value_count()];
    for (index, block) in graph.blocks.iter().enumerate() {
        for &value in &block.body {
            graph.reads(value).for_each(|operand| last_reader[operand.index()] = Some(value));
        }
        let live_afterwards = block.successors().flat_map(|successor| &live[successor]).copied();
        for value in live_afterwards.chain(graph.reads_at_exit(block)) {
            last_reader[value.index()] = None;
        }

        allocator.enter(index, &live[index]);
        block.phis.iter().try_for_each(|&phi| allocator.assign(phi))?;
        for (position, &value) in block.body.iter().enumerate() {
            for operand in graph.reads(value).filter(|operand| last_reader[operand.index()] == Some(value)) {
                allocator.free |= allocator.set_of(operand);
            }
            let is_read_by_next_alone =
                last_reader[value.index()].is_some_and(|reader| block.body.get(position + 1) == Some(&reader));
            let is_input = matches!(graph[value].kind, Kind::Input(_));
            if is_input || graph.needs_register(value) && !is_read_by_next_alone {
                allocator.assign(value)?;
            }
        }
    }
    Ok(allocator.allocation)
}

impl<'a> Allocator<'a> {
    fn new(graph: &'a Graph) -> Self {
        let mut phi_of = vec![None; graph.value_count()];
        for &(phi, argument) in graph.blocks.iter().flat_map(|block| &block.moves) {
            if phi != argument {
                phi_of[argument.index()] = Some(phi);
            }
        }
        let allocation = Allocation { registers: vec![None; graph.value_count()], register_count: 0 };
        Self { graph, allocation, phi_of, free: ALLOCATABLE, wanted_until: [0; REGISTER_COUNT], wanted: 0 }
    }

    fn set_of(&self, value: Value) -> RegisterSet {
        self.allocation.register_of(value).map_or(0, |register| 1 << register)
    }

    fn enter(&mut self, block: BlockIndex, live: &[Value]) {
        self.free = live.iter().fold(ALLOCATABLE, |free, &value| free & !self.set_of(value));
        let wanted = (0..self.allocation.register_count).filter(|&register| self.wanted_until[register] >= block);
        self.wanted = wanted.fold(0, |set, register| set | 1 << register);
    }

    fn assign(&mut self, value: Value) -> Result<()> {
        let register = match self.graph[value].kind {
            Kind::Input(register) => register,
            _ => self.choose(value).ok_or(Unsupported::TooManyValues)?,
        };
        self.free &= !(1 << register);
        self.allocation.registers[value.index()] = Some(register);
        self.allocation.register_count = self.allocation.register_count.max(usize::from(register) + 1);

        let phis = [Some(value), self.phi_of[value.index()]].into_iter().flatten();
        if let Some(last_move) = phis.filter_map(|phi| self.graph.arguments(phi).last()).map(|&(from, _)| from).max() {
            self.wanted_until[usize::from(register)] = last_move;
            self.wanted |= 1 << register;
        }
        Ok(())
    }

    fn choose(&self, value: Value) -> Option<u8> {
        let lowest_free = |set: RegisterSet| (set & self.free != 0).then(|| (set & self.free).trailing_zeros() as u8);
        let mut phis = std::iter::successors(Some(value), |value| self.phi_of[value.index()]).take(MAX_PHI_CHAIN);
        let without_move = phis.find_map(|phi| {
            let mut arguments = self.graph.arguments(phi).iter().take(MAX_PHI_CHAIN);
            lowest_free(self.set_of(phi))
                .or_else(|| arguments.find_map(|&(_, argument)| lowest_free(self.set_of(argument))))
        });
        without_move.or_else(|| lowest_free(!self.wanted)).or_else(|| lowest_free(ALLOCATABLE))
    }
}
