//! Skips to the last round of a loop that only the first version has, if it only counts, fills and copies.

use solver_shim::Term;
use stack_ir::Op;
use stack_kinds::Kind;

use super::formals::{self, Formal, Home, Informed};
use super::guesses::{Guess, Sources, guesses};
use super::sweeps::{Range, Source, Sweep, Sweeps};
use super::weeding::Dropped;
use crate::execute::{
    Access, Engine, Guard, Ledger, Mode, Register, Rigour, SHARED, STRING_LENGTH, Setting, Side, Stop, Thread, run,
};
use crate::oracle::Answer;
use crate::symbolic::{self, Atom, Contents, Label, LabelId, Name, Space, Substitution, Write};

/// How far back the accesses of a round are sought.
const MOST_ACCESSES: usize = 64;

/// One use of a summary.
struct Use<'u, 'a> {
    summary: &'u Sweeps,
    setting: &'u Setting<'a>,
    entry: &'u Thread,
    name: Name,
    formals: Vec<Formal>,
    /// The formal and address of each counter.
    counters: Vec<(Formal, Term)>,
    guesses: Vec<Guess>,
    starts: Substitution,
    /// Binds the formals to what they are in the first round.
    first_round: Substitution,
}

/// The thread at the start of a round, and what is known of it. The caller may assume that it is the last round.
pub fn summarise<'a>(
    summary: &Sweeps,
    engine: &mut Engine<'a>,
    setting: &Setting<'a>,
    ledger: &mut Ledger,
    entry: &Thread,
    (name, dropped): (Name, &mut Dropped),
) -> Option<(Thread, Term)> {
    let mut inner = engine.ledger(ledger.context, &ledger.accesses);
    engine.assume(inner.context, entry.guard.term());
    inner.reached = engine.space.math.and(inner.reached, entry.guard.term());
    let it = Use::new(engine, &inner, summary, setting, entry, name);
    let (none, count) = (engine.space.size(0), engine.space.named(it.name.clone(), engine.space.pointer_width));
    let mut values = it.first_values(engine, none);
    dropped.weed(engine, &inner, &it.guesses, &mut values);
    let (exit, length) = loop {
        let (head, facts) = it.at(engine, &inner, dropped, count);
        let mut round = engine.ledger(inner.context, &inner.accesses);
        engine.assume(round.context, facts);
        let layer = run(engine, &mut round, setting, Side::First, &head, Mode::Exact(&[])).ok()?;
        let is_inside = |stop: &&Stop| {
            setting.first().loop_of(stop.thread().place.block) == setting.first().loop_of(summary.header)
        };
        let stops: Vec<&Stop> = layer.stops.iter().filter(is_inside).collect();
        let [Stop::Block(end)] = stops[..] else { return None };
        let length = it.string_length(engine, &round, end, count);
        let (exit, next) = (engine.extend(round.context), engine.space.math.offset(count, 1));
        let leaves = engine.space.math.not(end.guard.term());
        engine.assume(exit, leaves);
        round.context = engine.extend(round.context);
        engine.assume(round.context, end.guard.term());
        let mut values = it.values(engine, &round, end, next);
        if !dropped.weed(engine, &round, &it.guesses, &mut values) {
            break (it.sweeps_on(engine, &round, end, count) && it.ends(engine, &round, next))
                .then_some((exit, length))?;
        }
    };
    let mut last = count;
    if let Some(length) = length {
        ledger.views.push(entry.memory[SHARED]);
        last = length;
    } else if let Answer::Possible(mut example) = engine.oracle.solve(&mut engine.space, exit, Term::TRUE) {
        let guess = engine.space.size(example.value(&engine.space, count) as u64);
        let is_fixed = engine.space.math.eq(count, guess);
        last = if engine.oracle.proves(&mut engine.space, exit, Term::TRUE, is_fixed) { guess } else { count };
    }
    let (head, facts) = it.at(engine, &inner, dropped, last);
    for sweep in &summary.sweeps {
        let source = if let Source::Copy(range) = sweep.source { Some((range, false)) } else { None };
        for (range, is_write) in source.into_iter().chain([(sweep.to, true)]) {
            let (address, length, label) = it.swept(engine, &inner, sweep, range, last);
            let alive = setting.alive_in_first(entry.place);
            ledger.accesses.push(Access { region: range.region, address, length, label, is_write, alive });
        }
    }
    Some((Thread { guard: entry.guard.clone(), ..head }, engine.space.math.implies(entry.guard.term(), facts)))
}

impl<'u, 'a> Use<'u, 'a> {
    fn new(
        engine: &mut Engine<'a>,
        ledger: &Ledger,
        summary: &'u Sweeps,
        setting: &'u Setting<'a>,
        entry: &'u Thread,
        name: Name,
    ) -> Self {
        let (formals, counters, starts, first_round) = Default::default();
        let mut it = Use { summary, setting, entry, name, formals, counters, guesses: Vec::new(), starts, first_round };
        for &(value, Register { bits, poison }) in &entry.registers {
            for (home, start) in [(Home::Poison(value), poison), (Home::Bits(value), bits)] {
                let width = engine.space.math.width(start);
                let formal = Formal::new(&mut engine.space, Side::First, home, width);
                it.starts.bind(formal.start, start);
                it.first_round.bind(formal.now, start);
                it.formals.push(formal);
            }
        }
        for (region, &memory) in entry.memory.iter_enumerated() {
            it.first_round.bind_memory(formals::memory(&mut engine.space, region), memory);
        }
        // The round's own accesses say what may be assumed of the cells that it reads.
        let mut outlook = engine.ledger(ledger.context, &ledger.accesses);
        outlook.reached = ledger.reached;
        _ = run(
            engine,
            &mut outlook,
            setting,
            Side::First,
            &Thread { guard: Guard::default(), ..entry.clone() },
            Mode::Exact(&[]),
        );
        for &cell in &summary.round.cells {
            let address = it.first_round.term(&mut Informed(engine, &outlook), cell.address);
            let value = outlook.load(engine, entry.memory[cell.region], address, cell.size);
            let formal = Formal::new(&mut engine.space, Side::First, Home::Cell(cell), 8 * cell.size);
            it.starts.bind(formal.now, value);
            it.starts.bind(formal.start, value);
            it.first_round.bind(formal.now, value);
        }
        for &(cell, _) in &summary.counters {
            let formal = Formal::new(&mut engine.space, Side::First, Home::Cell(cell), 8 * cell.size);
            it.counters.push((formal, it.first_round.term(&mut engine.space, cell.address)));
            it.formals.push(formal);
        }
        for sweep in &summary.sweeps {
            let data = match sweep.source {
                Source::Byte(byte) => byte,
                Source::Copy(range) => range.address,
            };
            [sweep.to.address, data]
                .into_iter()
                .for_each(|term| _ = it.first_round.term(&mut Informed(engine, &outlook), term));
        }
        let sources = Sources { formals: &it.formals, first: &summary.round, second: None, factor: 1, is_rich: false };
        it.guesses = guesses(&mut engine.space, &sources);
        it.guesses.retain(|guess| !reads_memory(&engine.space, guess.formula));
        it
    }

    fn first_values(&self, engine: &mut Engine, count: Term) -> Substitution {
        let mut values = self.starts.clone();
        values.bind(formals::count(&mut engine.space), count);
        for (formals, (_, register)) in self.formals.chunks(2).zip(&self.entry.registers) {
            values.bind(formals[0].now, register.poison);
            values.bind(formals[1].now, register.bits);
        }
        values
    }

    fn values(&self, engine: &mut Engine, ledger: &Ledger, thread: &Thread, count: Term) -> Substitution {
        let mut values = self.first_values(engine, count);
        for formal in &self.formals {
            let address = self.counters.iter().find(|counter| counter.0 == *formal).map(|counter| counter.1);
            values.bind(formal.now, formal.value_in(engine, ledger, thread, address));
        }
        values
    }

    /// Stores each counter, with the label of the round's own store.
    fn count(&self, engine: &mut Engine, ledger: &Ledger, thread: &mut Thread, values: &mut Substitution) {
        for (&(formal, address), &(cell, label)) in self.counters.iter().zip(&self.summary.counters) {
            let (space, memory) = (&mut engine.space, &mut thread.memory[cell.region]);
            let (value, label) =
                (values.term(space, formal.now), Label { guard: ledger.reached, ..space.labels[label].clone() });
            let label = space.labels.intern(label);
            *memory = space.store(*memory, address, value, Some(label));
        }
    }

    /// The thread after `count` rounds, and the invariant.
    fn at(&self, engine: &mut Engine<'a>, ledger: &Ledger, dropped: &Dropped, count: Term) -> (Thread, Term) {
        let (mut thread, mut values) = (self.swept_thread(engine, ledger, count), self.starts.clone());
        values.bind(formals::count(&mut engine.space), count);
        let loader = &mut Informed(engine, ledger);
        for (formals, (_, register)) in self.formals.chunks(2).zip(&mut thread.registers) {
            let [poison, bits] =
                [0, 1].map(|at| dropped.settle(loader, &self.name, &self.guesses, &formals[at], &mut values));
            *register = Register { bits, poison };
        }
        self.counters.iter().for_each(|it| _ = dropped.settle(loader, &self.name, &self.guesses, &it.0, &mut values));
        let facts = dropped.facts(loader, &self.guesses, &mut values);
        self.count(engine, ledger, &mut thread, &mut values);
        (thread, engine.space.math.all(facts))
    }

    fn swept_thread(&self, engine: &mut Engine<'a>, ledger: &Ledger, count: Term) -> Thread {
        let mut thread = Thread { guard: Guard::default(), ..self.entry.clone() };
        for sweep in &self.summary.sweeps {
            let (address, length, label) = self.swept(engine, ledger, sweep, sweep.to, count);
            let contents = match sweep.source {
                Source::Byte(byte) => Contents::Fill(self.first_round.clone().term(&mut engine.space, byte)),
                Source::Copy(range) => {
                    let (from, _, label) = self.swept(engine, ledger, sweep, range, count);
                    let source = symbolic::snapshot(
                        &mut engine.space,
                        self.entry.memory[range.region],
                        from,
                        length,
                        Some(label),
                    );
                    Contents::Copy { source, from }
                }
            };
            let before = thread.memory[sweep.to.region];
            thread.memory[sweep.to.region] =
                engine.space.write(Write { before, address, length, contents, label: Some(label) });
        }
        thread
    }

    /// The address, length and label of what `count` rounds access.
    fn swept(
        &self,
        engine: &mut Engine,
        ledger: &Ledger,
        sweep: &Sweep,
        range: Range,
        count: Term,
    ) -> (Term, Term, LabelId) {
        let space = &mut engine.space;
        let (start, length) =
            (self.first_round.clone().term(space, range.address), space.math.scale(count, sweep.size.into()));
        let end = space.math.offset(start, sweep.size.into());
        let address = if sweep.is_downward { space.math.subtract(end, length) } else { start };
        let is_made = space.math.is_nonzero(length);
        let label = Label { guard: space.math.and(ledger.reached, is_made), ..space.labels[range.label].clone() };
        (address, length, space.labels.intern(label))
    }

    /// Whether the round that ends as `end` adds one piece to each sweep, with its label, and writes nothing else.
    fn sweeps_on(&self, engine: &mut Engine<'a>, ledger: &Ledger, end: &Thread, count: Term) -> bool {
        let (next, mut pieces) = (engine.space.math.offset(count, 1), Vec::new());
        for sweep in &self.summary.sweeps {
            let source = if let Source::Copy(range) = sweep.source { Some(range) } else { None };
            for range in source.into_iter().chain([sweep.to]) {
                let (address, length, _) =
                    self.swept(engine, ledger, sweep, range, if sweep.is_downward { next } else { count });
                let piece = if sweep.is_downward { address } else { engine.space.math.add(address, length) };
                pieces.push((piece, sweep.size, range.label));
            }
        }
        pieces.extend(
            self.counters.iter().zip(&self.summary.counters).map(|(it, &(cell, label))| (it.1, cell.size, label)),
        );
        let is_accessed = |&(piece, size, label): &(Term, u32, LabelId)| {
            let (size, wanted) = (engine.space.size(size.into()), engine.space.labels[label].clone());
            ledger.accesses.iter().rev().take(MOST_ACCESSES).any(|access| {
                let label = engine.space.labels[access.label].clone();
                let is_here = engine.space.math.eq(access.address, piece);
                let is_made = engine.space.math.and(label.guard, is_here);
                (access.length, label.tag, label.extent) == (size, wanted.tag, wanted.extent)
                    && label.owners == wanted.owners
                    && engine.confirms(ledger.context, Term::TRUE, is_made)
            })
        };
        if !pieces.iter().all(is_accessed) {
            return false;
        }
        let (mut expected, mut values) =
            (self.swept_thread(engine, ledger, next), self.values(engine, ledger, end, next));
        self.count(engine, ledger, &mut expected, &mut values);
        let mut memories = expected.memory.into_iter().zip(&end.memory);
        engine.rigour == Rigour::Sketch
            || memories
                .all(|(expected, &actual)| engine.compare(ledger.context, Term::TRUE, [expected, actual], &[]).is_ok())
    }

    /// The number of rounds, if the one that ends as `end` is followed by another just when its byte is not zero.
    fn string_length(&self, engine: &mut Engine, ledger: &Ledger, end: &Thread, count: Term) -> Option<Term> {
        let (start, memory) =
            (self.first_round.clone().term(&mut engine.space, self.summary.string?), self.entry.memory[SHARED]);
        let address = engine.space.math.add(start, count);
        let byte = ledger.load(engine, memory, address, 1);
        let is_letter = engine.space.math.is_nonzero(byte);
        let is_scan = engine.space.math.eq(is_letter, end.guard.term());
        let memory = Some(engine.space.without_labels(memory));
        let length = Atom::Apply { function: STRING_LENGTH.into(), arguments: [start].into(), memory };
        let length = engine.space.variable_for(length, engine.space.pointer_width);
        engine.confirms(ledger.context, Term::TRUE, is_scan).then_some(length)
    }

    /// Whether the loop surely ends, because its count never wraps, or may be assumed to.
    fn ends(&self, engine: &mut Engine, ledger: &Ledger, next: Term) -> bool {
        let goes_up = engine.space.math.is_nonzero(next);
        let (function, header) = (&self.setting.first().function, self.summary.header);
        let mut latches =
            self.setting.first().flow.latches(header).map(|latch| &function.values[function.terminator(latch)]);
        let latch =
            latches.find(|it| matches!(it.op, Op::Jump { must_progress: true } | Op::Branch { must_progress: true }));
        engine.oracle.proves(&mut engine.space, ledger.context, Term::TRUE, goes_up)
            || latch.is_some_and(|latch| engine.assumptions.allows(Kind::InfiniteLoop, latch.position, "the loop ends"))
    }
}

fn reads_memory(space: &Space, formula: Term) -> bool {
    let mut reads = false;
    space.math.walk(&[formula], |term| {
        reads |= matches!(space.atom(term), Some(Atom::Read { .. } | Atom::Apply { .. }));
        space.math.operands(term)
    });
    reads
}
