//! Calls that were not inlined: library functions by their role, and all others by their attributes.

use solver_shim::Term;

use super::{Change, Computation, Encoder, Meaning, START, Source, floats};
use crate::ir::{Call, Op, Operator, Returns, Type, Value};
use crate::library::{Inspection, Role, Row};
use crate::rules;

impl Encoder<'_> {
    pub(super) fn call(&mut self, call: Call, callee: Value, arguments: &[Value]) -> Option<Term> {
        let global = self.unit.function.callee(self.current).map(|id| &self.unit.symbols.globals[id]);
        if global.is_none() {
            self.used(callee);
            self.forbid_null(&rules::NULL_CALLEE, callee);
        }
        if global
            .and_then(|global| global.definition.as_ref())
            .filter(|definition| !definition.is_replaceable)
            .is_some_and(|definition| {
                let given = arguments.iter().map(|&argument| self.unit.function.values[argument].ty);
                let mismatch = |(given, wanted): (Type, &Type)| {
                    given.width() != wanted.width()
                        || matches!(given, Type::Float(_)) != matches!(wanted, Type::Float(_))
                };
                let count = definition.parameters.len();
                arguments.len() < count
                    || (arguments.len() > count && !definition.is_variadic)
                    || given.zip(&definition.parameters).any(mismatch)
            })
        {
            self.hazard(&rules::BAD_CALL, callee, Term::TRUE, &[Term::FALSE]);
        }
        match self.unit.library_row(self.current) {
            Some(row) => self.library_call(row, call, arguments),
            None => self.opaque_call(call),
        }
    }

    fn opaque_call(&mut self, call: Call) -> Option<Term> {
        if call.returns != Returns::Always {
            self.out.barriers.push(self.site);
        }
        let operands = self.unit.function.operands(self.current);
        self.expose_all(&operands[1..]);
        if call.returns == Returns::Twice {
            self.record(Change::Everything);
        } else if call.writes_memory {
            self.record(Change::Escaped { by_allocator: false });
        } else {
            let state = if call.reads_memory { self.out.behind.history.current } else { START };
            let arguments = self.arguments(operands)?;
            let inspection = match self.unit.role(self.current) {
                Some(Role::Inspects(inspection)) => inspection,
                _ => Inspection::Other,
            };
            let is_function = self.unit.role(self.current).is_some() || self.is_chosen_outside(self.current);
            return self.result(if is_function {
                Meaning::Pure { state, arguments, inspection }
            } else {
                Meaning::Opaque(state.raw(), arguments)
            });
        }
        None
    }

    fn library_call(&mut self, row: &Row, call: Call, arguments: &[Value]) -> Option<Term> {
        let argument = |index: usize| arguments.get(index).copied();
        // An intrinsic's second argument says whether the awkward input is undefined.
        let is_checked = |function: &crate::ir::Function| argument(1).is_none_or(|flag| function.op(flag) != Op::ZERO);
        if !matches!(row.role, Role::Copies { .. } | Role::Fills) {
            for pointer in row.non_null.iter().filter_map(|&index| argument(index)) {
                self.forbid_null(&rules::NULL_ARGUMENT, pointer);
            }
        }
        match row.role {
            Role::Other => {
                row.non_null
                    .iter()
                    .filter_map(|&index| argument(index))
                    .for_each(|pointer| _ = self.touch(pointer, None, false));
                self.opaque_call(call)
            }
            Role::Inspects(_) => {
                // Those that take a length may read nothing.
                if arguments.len() == row.non_null.len() {
                    arguments.iter().for_each(|&string| _ = self.touch(string, None, false));
                }
                self.opaque_call(Call { writes_memory: false, reads_memory: true, returns: Returns::Always, ..call })
            }
            Role::Ignored => None,
            // An allocator sets `errno`, and may be the program's own or call its new-handler.
            Role::Allocates { size, may_throw } => {
                if may_throw {
                    self.out.barriers.push(self.site);
                }
                self.record(Change::Escaped { by_allocator: true });
                let block = self.allocate(size.iter().map(|&index| argument(index)))?;
                // Only those that take an alignment first have the size second.
                let asked =
                    self.term(argument(0)?).and_then(|first| self.out.terms.as_constant(first)).filter(|_| size == [1]);
                if let Some((object, asked)) =
                    self.out.behind.objects.get_mut(&block).zip(asked.filter(|asked| asked.is_power_of_two()))
                {
                    object.alignment = asked.min(1 << 12) as u64;
                }
                Some(block)
            }
            Role::Frees { may_write } => {
                if may_write {
                    self.record(Change::Escaped { by_allocator: true });
                }
                self.release(argument(0)?, false)
            }
            Role::Reallocates => {
                self.record(Change::Escaped { by_allocator: true });
                let (from, state) = (self.term(argument(0)?)?, self.out.behind.history.current);
                let block = self.release(argument(0)?, true)?;
                // What lies past the old block's end is as good as uninitialised.
                let (place, length) = (self.place(block, None), self.out.terms.constant(32, i32::MAX as u128));
                self.write(place, Source::Copy { state, from, length });
                Some(block)
            }
            Role::Copies { may_overlap } => {
                self.transfer(arguments, true, may_overlap).or_else(|| self.opaque_call(call)).and(None)
            }
            Role::Fills => self.transfer(arguments, false, true).or_else(|| self.opaque_call(call)).and(None),
            Role::Abs => self.absolute_value(argument(0)?, is_checked(self.unit.function)),
            Role::CountsZeros { leading } => self.count_zeros(arguments, leading, is_checked(self.unit.function)),
            Role::CountsOnes => self.count_ones(argument(0)?),
            Role::SwapsBytes => self.computed(Computation::SwapBytes, arguments),
            Role::ShiftsPair { left } => self.computed(Computation::ShiftPair { left }, arguments),
            Role::Float(operation) => self.computed(Computation::Float(operation), arguments),
            Role::Varies => self.opaque_call(call),
            Role::Identity => self.term(argument(0)?),
            Role::Assumes => {
                let assumed = self.term(argument(0)?)?;
                self.give(assumed);
                // Like `__builtin_unreachable()`, this ends the paths that the programmer has ruled out.
                self.out.barriers.push(self.site);
                None
            }
            Role::StartsScope => self.change_scope(*arguments.last()?, true),
            Role::EndsScope => self.change_scope(*arguments.last()?, false),
            Role::FloatAbs => self.term(argument(0)?).map(|x| floats::magnitude(&mut self.out.terms, x)),
            Role::FloatClass => {
                let classes = self.term(argument(1)?)?;
                self.float_class(argument(0)?, self.out.terms.as_constant(classes)?)
            }
            Role::Checked { .. } => None,
        }
    }

    pub(super) fn part_of_result(&mut self, call: Value, index: u32) -> Option<Term> {
        let Some(Role::Checked { operator, signed }) = self.unit.role(call) else { return None };
        let &[_, left, right] = self.unit.function.operands(call) else { return None };
        let (x, y) = (self.term(left)?, self.term(right)?);
        Some(if index == 0 { self.out.terms.binary(operator, x, y) } else { self.overflows(operator, signed, x, y) })
    }

    /// `memcpy`, `memmove` and `memset`. Returns the destination, unless the arguments are not theirs.
    fn transfer(&mut self, arguments: &[Value], reads: bool, may_overlap: bool) -> Option<Term> {
        let function = self.unit.function;
        let &[to, from, length, ..] = arguments else { return None };
        let (target, length) = (self.term(to)?, self.term(length)?);
        let known_length = self.out.terms.as_constant(length);
        // Clang also uses the intrinsics to assign and to clear structs. Only the text tells.
        let is_written = function.values[self.current].ty != Type::Void
            || known_length.is_none()
            || function.values[self.current].position.is_some_and(|position| self.unit.names_memory_function(position));
        for (pointer, writes) in [(to, true), (from, false)].into_iter().take(1 + usize::from(reads)) {
            if is_written || known_length != Some(0) {
                self.forbid_null(if is_written { &rules::NULL_ARGUMENT } else { &rules::NULL_DEREFERENCE }, pointer);
            }
            self.touch(pointer, Some(length), writes);
        }
        let place = self.place(target, known_length.and_then(|length| length.try_into().ok()));
        let source = self.term(from)?;
        self.write(
            place,
            if reads {
                Source::Copy { state: self.out.behind.history.current, from: source, length }
            } else {
                Source::Fill { byte: source, length }
            },
        );
        if !may_overlap {
            self.forbid_overlap(to, from, length, is_written);
        }
        Some(target)
    }

    fn forbid_overlap(&mut self, to: Value, from: Value, length: Term, even_exactly: bool) -> Option<()> {
        let (target, source) = (self.term(to)?, self.term(from)?);
        let (a, b) = (self.place(target, None), self.place(source, None));
        let width = self.out.terms.width(target);
        let is_named = |root| self.object(root).is_some_and(|object| object.is_distinct());
        if width != self.out.terms.width(source) || (a.root != b.root && is_named(a.root) && is_named(b.root)) {
            return None;
        }
        let (x, y) = if a.root == b.root { (a.offset, b.offset) } else { (target, source) };
        let terms = &mut self.out.terms;
        let length = terms.resize_unsigned(length, width);
        let [ahead, behind] = [(x, y), (y, x)].map(|(later, earlier)| {
            let gap = terms.binary(Operator::Sub, later, earlier);
            terms.binary(Operator::Ult, gap, length)
        });
        let (overlap, differs) = (terms.or(ahead, behind), if even_exactly { Term::TRUE } else { terms.ne(x, y) });
        let undefined = terms.and(overlap, differs);
        self.hazard(&rules::COPY_OVERLAPS, to, undefined, &[target, source]).map(drop)
    }
}
