//! The invariant of a loop that both versions run side by side.

use std::collections::BTreeSet;
use std::rc::Rc;

use index_vec::{IndexVec, index_vec};
use solver_shim::Term;

use super::formals::{self, Cell, Formal, Home, Informed};
use super::guesses::{Guess, Sources, guesses};
use super::round::Round;
use super::weeding::Dropped;
use crate::execute::{Engine, Ledger, Region, Register, SHARED, Setting, Side, State, look_ahead};
use crate::symbolic::{self, Footprint, Frame, Known, LabelId, Memory, Name, Node, ObjectId, Substitution};

/// How many of the accesses before the loop a rich invariant watches.
const MOST_REMEMBERED: usize = 40;
const LONGEST_STALE: u128 = 64;

/// What has turned out not to hold of a loop. It only grows.
#[derive(Clone, Default)]
pub struct Lessons {
    dropped: Dropped,
    regions: IndexVec<Region, RegionLessons>,
    /// Whether a call in it may change what memory is for.
    pub has_writing_call: bool,
}

#[derive(Clone, Default, PartialEq)]
struct RegionLessons {
    /// The first version's writes.
    footprints: BTreeSet<Footprint>,
    is_overwritten: bool,
    is_written_by_second: bool,
    /// Whether the two memories may differ outside the stale cells.
    disagrees: bool,
}

pub struct Shape {
    pub name: Name,
    pub first: Rc<Round>,
    pub second: Rc<Round>,
    pub factor: u32,
    pub is_rich: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Holds,
    Weakened,
    /// The memory that both versions share is not known to agree, so no proof can follow.
    Useless,
}

/// A cell's address in this run, and the label that it surely has.
type Spot = (Term, Option<LabelId>);

pub struct Joint<'j, 'a> {
    setting: &'j Setting<'a>,
    name: Name,
    /// With the accesses that the first round is about to make.
    entry: State,
    /// The first version's come first.
    formals: Vec<(Formal, Option<Spot>)>,
    guesses: Vec<Guess>,
    /// Binds the values at the start.
    starts: Substitution,
}

impl<'j, 'a> Joint<'j, 'a> {
    /// Guesses, and drops what does not hold at the entry.
    pub fn enter(
        engine: &mut Engine<'a>,
        setting: &'j Setting<'a>,
        shape: &Shape,
        entry: &State,
        lessons: &mut Lessons,
    ) -> Self {
        lessons.regions.resize(setting.regions.len(), RegionLessons::default());
        let ledger = outlook(engine, setting, entry);
        let (name, starts) = (shape.name.clone(), Substitution::default());
        let mut joint = Joint { setting, name, entry: entry.clone(), formals: Vec::new(), guesses: Vec::new(), starts };
        let mut values = Substitution::default();
        joint.add_registers(engine, &ledger, Side::First, &mut values);
        for &cell in &shape.first.cells {
            let address = values.term(&mut Informed(engine, &ledger), cell.address);
            joint.add_cell(engine, &ledger, Side::First, cell, address, &mut values);
        }
        let mut stale = shape.first.written.clone();
        for (cell, may_be_stale) in joint.inherited_cells(engine, shape.is_rich) {
            let known = joint
                .cells(Side::First)
                .find(|it| (it.1, it.0.size, it.0.region) == (cell.address, cell.size, cell.region));
            let known = known.map(|it| it.0);
            if known.is_none() {
                joint.add_cell(engine, &ledger, Side::First, cell, cell.address, &mut values);
            }
            stale.extend(may_be_stale.then_some(known.unwrap_or(cell)));
        }
        for (cell, address, ..) in Vec::from_iter(joint.cells(Side::First)) {
            if stale.contains(&cell) && setting.is_in_both(cell.region) {
                joint.add_cell(engine, &ledger, Side::Second, cell, address, &mut values);
            }
        }
        joint.add_registers(engine, &ledger, Side::Second, &mut values);
        let formals = Vec::from_iter(joint.formals.iter().map(|pair| pair.0));
        let Shape { ref first, ref second, factor, is_rich, .. } = *shape;
        joint.guesses =
            guesses(&mut engine.space, &Sources { formals: &formals, first, second: Some(second), factor, is_rich });
        engine.oracle.spend(joint.guesses.len() as u64 / 50);
        // This saves the round that would show it.
        for access in shape.first.accesses.iter().filter(|access| access.is_write) {
            let length = engine.space.math.as_constant(access.length);
            let cell =
                joint.cells(Side::First).find(|it| (it.0.address, Some(it.0.size.into())) == (access.address, length));
            if let Some((cell, address, ..)) = cell {
                let label = symbolic::footprint_label(&mut engine.space, address, access.length, Some(access.label));
                lessons.regions[cell.region]
                    .footprints
                    .insert(Footprint { place: Some((address, access.length)), label });
            }
        }
        let none = engine.space.size(0);
        let mut values = joint.values(engine, &ledger, entry, none);
        lessons.dropped.weed(engine, &ledger, &joint.guesses, &mut values);
        joint.check_agreement(engine, &ledger, entry, lessons);
        joint.entry.history = ledger.accesses.into();
        joint
    }

    /// The state in any round.
    pub fn assume(&self, engine: &mut Engine<'a>, lessons: &Lessons) -> State {
        let mut state = State { context: engine.extend(self.entry.context), ..self.entry.clone() };
        if lessons.has_writing_call {
            state.history = Rc::default();
        }
        let (mut values, count) = (self.starts.clone(), self.count(engine));
        values.bind(formals::count(&mut engine.space), count);
        let plain = engine.ledger(state.context, &[]);
        let mut known: IndexVec<Region, Vec<Known>> = index_vec![Vec::new(); lessons.regions.len()];
        for (formal, place) in self.formals.iter().filter(|it| it.0.side == Side::First) {
            let value =
                lessons.dropped.settle(&mut Informed(engine, &plain), &self.name, &self.guesses, formal, &mut values);
            let (Home::Cell(cell), &Some((address, _))) = (formal.home, place) else {
                put(&mut state, formal, value);
                continue;
            };
            let base = self.base(engine, cell.region, Side::First);
            let stored = symbolic::read(&mut engine.space, base, address, cell.size, None);
            if lessons.dropped.definition(&self.guesses, formal).is_some() {
                known[cell.region].push(Known { address, value });
                let is_stored = engine.space.math.eq(stored, value);
                engine.assume(state.context, is_stored);
            } else if lessons.regions[cell.region].is_touched() {
                values.bind(formal.now, stored);
            }
        }
        for (region, learnt) in lessons.regions.iter_enumerated() {
            if learnt.is_touched() {
                let footprints = learnt.footprints.iter().copied().collect();
                let frame =
                    (!learnt.is_overwritten).then_some(Frame { before: state.first.memory[region], footprints });
                let (base, cells) = (self.base(engine, region, Side::First), known[region][..].into());
                state.first.memory[region] = engine.space.memories.intern(Node::Known { base, cells, frame });
            }
            values.bind_memory(formals::memory(&mut engine.space, region), state.first.memory[region]);
            state.second.memory[region] = match learnt {
                _ if !learnt.is_touched() && !learnt.is_written_by_second => continue,
                RegionLessons { disagrees: false, .. } => state.first.memory[region],
                RegionLessons { is_written_by_second: false, .. } => continue,
                _ => self.base(engine, region, Side::Second),
            };
        }
        let ledger = outlook(engine, self.setting, &state);
        for (formal, place) in self.formals.iter().filter(|it| it.0.side == Side::Second) {
            let value =
                lessons.dropped.settle(&mut Informed(engine, &ledger), &self.name, &self.guesses, formal, &mut values);
            let (Home::Cell(Cell { region, .. }), &Some((address, label))) = (formal.home, place) else {
                put(&mut state, formal, value);
                continue;
            };
            let learnt = &lessons.regions[region];
            if !learnt.disagrees
                && (learnt.is_touched() || learnt.is_written_by_second)
                && self.is_stale(engine, lessons, formal)
            {
                state.second.memory[region] = engine.space.store(state.second.memory[region], address, value, label);
            }
        }
        let mut facts = lessons.dropped.facts(&mut Informed(engine, &ledger), &self.guesses, &mut values);
        // A read may pass the loop by, if it is not yet known to write there.
        for (.., address, _, formal) in self.cells(Side::First) {
            let read = formal.value_in(engine, &ledger, &state.first, Some(address));
            let value = values.term(&mut engine.space, formal.now);
            facts.push(engine.space.math.eq(read, value));
        }
        for (formal, _) in self.formals.iter().filter(|it| !matches!(it.0.home, Home::Poison(_))) {
            let (home, [now, start]) =
                (formal.home, [formal.now, formal.start].map(|it| values.term(&mut engine.space, it)));
            if now != start {
                tracing::trace!(
                    "{:?} {home:?} = {}, from {}",
                    formal.side,
                    engine.space.show(now),
                    engine.space.show(start)
                );
            }
        }
        facts
            .iter()
            .filter(|&&it| it != Term::TRUE)
            .for_each(|&it| tracing::trace!("assume {}", engine.space.show(it)));
        state.context = engine.extend(state.context);
        facts.into_iter().for_each(|fact| engine.assume(state.context, fact));
        state
    }

    /// Weakens the invariant by the states in which the round that began as `head` may end.
    pub fn check(&self, engine: &mut Engine<'a>, head: &State, ends: &[State], lessons: &mut Lessons) -> Standing {
        let (before, count) = (lessons.regions.clone(), self.count(engine));
        let (next, mut is_weakened) = (engine.space.math.offset(count, 1), false);
        let ledgers: Vec<Ledger> = ends.iter().map(|end| outlook(engine, self.setting, end)).collect();
        for end in ends {
            for (region, learnt) in lessons.regions.iter_mut_enumerated() {
                learnt.is_written_by_second |= end.second.memory[region] != head.second.memory[region];
                let writes =
                    symbolic::footprints_since(&mut engine.space, head.first.memory[region], end.first.memory[region]);
                learnt.is_overwritten |= writes.is_none();
                for Footprint { place, label } in writes.into_iter().flatten().filter(|_| !learnt.is_overwritten) {
                    let is_cell = |&(address, length): &(Term, Term)| {
                        engine.space.math.as_constant(length).is_some()
                            && self.cells(Side::First).any(|it| it.1 == address)
                    };
                    learnt.footprints.insert(Footprint { place: place.filter(is_cell), label });
                }
            }
        }
        // While a register has a wrong definition, the second version's accesses may not be matched with the first's.
        let is_of_memory =
            |guess: &Guess| guess.definition.is_some_and(|it| self.cells(Side::Second).any(|cell| cell.3.now == it.0));
        let (of_memory, others): (Vec<Guess>, Vec<Guess>) = self.guesses.iter().copied().partition(is_of_memory);
        let definitions =
            |dropped: &Dropped| Vec::from_iter(self.formals.iter().map(|it| dropped.definition(&others, &it.0)));
        let used = definitions(&lessons.dropped);
        let mut values: Vec<_> =
            ends.iter().zip(&ledgers).map(|(end, ledger)| self.values(engine, ledger, end, next)).collect();
        for guesses in [&others, &of_memory] {
            if definitions(&lessons.dropped) != used {
                break;
            }
            for (ledger, values) in ledgers.iter().zip(&mut values) {
                is_weakened |= lessons.dropped.weed(engine, ledger, guesses, values);
            }
        }
        if !is_weakened && lessons.regions == before {
            ends.iter().zip(&ledgers).for_each(|(end, ledger)| self.check_agreement(engine, ledger, end, lessons));
        }
        let shared = &lessons.regions[SHARED];
        match () {
            _ if shared.disagrees && (shared.is_touched() || shared.is_written_by_second) => Standing::Useless,
            _ if is_weakened || lessons.regions != before => Standing::Weakened,
            _ => Standing::Holds,
        }
    }

    fn check_agreement(&self, engine: &mut Engine, ledger: &Ledger, state: &State, lessons: &mut Lessons) {
        let dead = self.dead_objects();
        for (region, slot) in self.setting.regions.iter_enumerated() {
            lessons.regions[region].disagrees |= !self.setting.is_in_both(region);
            if lessons.regions[region].disagrees || slot.is_some_and(|it| dead.contains(&it)) {
                continue;
            }
            let (mut first, second) = (state.first.memory[region], state.second.memory[region]);
            for (cell, address, label, formal) in self.cells(Side::Second) {
                if cell.region == region && self.is_stale(engine, lessons, &formal) {
                    let value = symbolic::read(&mut engine.space, second, address, cell.size, label);
                    first = engine.space.store(first, address, value, label);
                }
            }
            lessons.regions[region].disagrees =
                engine.compare(ledger.context, Term::TRUE, [first, second], &dead).is_err();
        }
    }

    /// The slots whose contents neither version can read again.
    fn dead_objects(&self) -> Vec<ObjectId> {
        let mut dead = self.setting.dead_objects(self.entry.first.place);
        let also_dead = self.setting.second().dead_slots(self.entry.second.place);
        let lives_on = |id: ObjectId| {
            self.setting
                .slots
                .iter()
                .any(|(key, it)| (key.0, it.0) == (Side::Second, id) && !also_dead.contains(&key.1))
        };
        dead.retain(|&id| !lives_on(id));
        dead
    }

    fn is_stale(&self, engine: &mut Engine, lessons: &Lessons, cell: &Formal) -> bool {
        let width = engine.space.math.width(cell.now);
        let twin = Formal::new(&mut engine.space, Side::First, cell.home, width);
        lessons.dropped.contains(engine.space.math.eq(cell.now, twin.now))
    }

    fn values(&self, engine: &mut Engine, ledger: &Ledger, state: &State, count: Term) -> Substitution {
        let mut values = self.starts.clone();
        values.bind(formals::count(&mut engine.space), count);
        for (region, &memory) in state.first.memory.iter_enumerated() {
            values.bind_memory(formals::memory(&mut engine.space, region), memory);
        }
        for (formal, place) in &self.formals {
            values.bind(
                formal.now,
                formal.value_in(engine, ledger, state.thread(formal.side), place.map(|place| place.0)),
            );
        }
        values
    }

    fn add_registers(&mut self, engine: &mut Engine, ledger: &Ledger, side: Side, values: &mut Substitution) {
        for (value, register) in self.entry.thread(side).registers.clone() {
            for (home, width) in [(Home::Poison(value), 1), (Home::Bits(value), engine.space.math.width(register.bits))]
            {
                let formal = Formal::new(&mut engine.space, side, home, width);
                self.add(formal.value_in(engine, ledger, self.entry.thread(side), None), formal, None, values);
            }
        }
    }

    fn add_cell(
        &mut self,
        engine: &mut Engine,
        ledger: &Ledger,
        side: Side,
        cell: Cell,
        address: Term,
        values: &mut Substitution,
    ) {
        let formal = Formal::new(&mut engine.space, side, Home::Cell(cell), 8 * cell.size);
        let length = engine.space.size(cell.size.into());
        let label = if side == Side::Second { ledger.cover(engine, Term::TRUE, address, length) } else { None };
        let place = Some((address, label.map(|label| engine.space.labels.intern(label))));
        self.add(formal.value_in(engine, ledger, self.entry.thread(side), Some(address)), formal, place, values);
    }

    fn add(&mut self, start: Term, formal: Formal, place: Option<Spot>, values: &mut Substitution) {
        tracing::trace!("v{} is {:?} {:?}", formal.now.index(), formal.side, formal.home);
        values.bind(formal.now, start);
        self.starts.bind(formal.start, start);
        self.formals.push((formal, place));
    }

    /// Those in which the versions may differ at the entry, and those whose value the second may still hold.
    fn inherited_cells(&self, engine: &mut Engine, is_rich: bool) -> Vec<(Cell, bool)> {
        let (space, mut cells) = (&mut engine.space, Vec::new());
        let dead = self.dead_objects();
        for region in self.setting.regions.indices().filter(|&region| self.setting.is_in_both(region)) {
            let [first, second] = [&self.entry.first, &self.entry.second]
                .map(|it| symbolic::without_objects(space, it.memory[region], &dead));
            let writes = symbolic::differing_writes(space, first, second).unwrap_or_default();
            for (write, _) in writes.into_iter().take(MOST_REMEMBERED) {
                let length =
                    space.math.as_constant(write.length).filter(|&length| length <= LONGEST_STALE).unwrap_or(0);
                for at in (0..length).step_by(8) {
                    let (address, size) = (space.math.offset(write.address, at), (length - at).min(8) as u32);
                    cells.push((Cell { region, address, size }, true));
                }
            }
        }
        let mut remembered = 0;
        for access in self.entry.history.iter().rev().filter(|_| is_rich) {
            let Some(size) = space.math.as_constant(access.length).filter(|size| (1..=8).contains(size)) else {
                continue;
            };
            let cell = Cell { region: access.region, address: access.address, size: size as u32 };
            if remembered < MOST_REMEMBERED && cells.iter().all(|known| known.0 != cell) {
                cells.push((cell, false));
                remembered += 1;
            }
        }
        cells
    }

    fn cells(&self, side: Side) -> impl Iterator<Item = (Cell, Term, Option<LabelId>, Formal)> {
        self.formals.iter().filter_map(move |&(formal, place)| match (formal.home, place) {
            (Home::Cell(cell), Some((address, label))) if formal.side == side => Some((cell, address, label, formal)),
            _ => None,
        })
    }

    fn count(&self, engine: &mut Engine) -> Term {
        engine.space.named(self.name.clone().with("rounds"), engine.space.pointer_width)
    }

    fn base(&self, engine: &mut Engine, region: Region, side: Side) -> Memory {
        engine.space.unknown_memory(self.name.clone().with(("memory", region, side)))
    }
}

impl RegionLessons {
    fn is_touched(&self) -> bool {
        self.is_overwritten || !self.footprints.is_empty()
    }
}

fn outlook<'a>(engine: &mut Engine<'a>, setting: &Setting<'a>, state: &State) -> Ledger {
    let mut ledger = engine.ledger(state.context, &state.history);
    look_ahead(engine, &mut ledger, setting, &state.first);
    ledger
}

fn put(state: &mut State, formal: &Formal, term: Term) {
    let thread = if formal.side == Side::First { &mut state.first } else { &mut state.second };
    if let Home::Bits(value) | Home::Poison(value) = formal.home {
        let old = thread.register(value).expect("a formal is made for a register");
        let is_flag = formal.home == Home::Poison(value);
        thread.set(value, if is_flag { Register { poison: term, ..old } } else { Register { bits: term, ..old } });
    }
}
