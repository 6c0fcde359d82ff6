//! Takes an access of the second version apart into those of the first that the optimiser has merged.

use solver_shim::{Op, Term};

use super::machine::Machine;
use super::setting::Side;

const LONGEST: u128 = 1024;

pub enum Form {
    Whole,
    /// The offset and length of each, in order and without gaps.
    Pieces(Vec<(u128, u128)>),
    /// A condition, and the address if it holds and if it does not.
    Either(Term, [Term; 2]),
}

pub fn form_of(machine: &mut Machine, address: Term, length: Term) -> Form {
    let (accesses, math) = (&machine.ledger.accesses, &mut machine.engine.space.math);
    let Some(length) = math.as_constant(length).filter(|&length| machine.side == Side::Second && length <= LONGEST)
    else {
        return Form::Whole;
    };
    let mut cuts = vec![0, length];
    for access in accesses.iter().rev() {
        let (Some(start), Some(size)) = (math.distance(access.address, address), math.as_constant(access.length))
        else {
            continue;
        };
        if start == 0 && size >= length {
            return Form::Whole;
        }
        cuts.extend([start, start.saturating_add(size)].into_iter().filter(|&cut| start < length && cut < length));
    }
    cuts.sort_unstable();
    cuts.dedup();
    if cuts.len() > 2 {
        return Form::Pieces(cuts.windows(2).map(|pair| (pair[0], pair[1] - pair[0])).collect());
    }
    for &(part, factor) in &math.sum(address).parts {
        let (Op::Ite, &[condition, then, otherwise]) = (math.op(part), math.operands(part)) else { continue };
        let arms = [then, otherwise].map(|arm| {
            let change = math.subtract(arm, part);
            let change = math.scale(change, factor);
            math.add(address, change)
        });
        if arms.iter().any(|&arm| accesses.iter().any(|access| access.address == arm) || math.op(arm) == Op::Ite) {
            return Form::Either(condition, arms);
        }
    }
    Form::Whole
}

/// Runs `work` for each arm, as if it were a branch.
pub fn for_each_arm<T>(
    machine: &mut Machine,
    condition: Term,
    arms: [Term; 2],
    mut work: impl FnMut(&mut Machine, Term) -> T,
) -> [T; 2] {
    let (outer, opposite) = (machine.guard, machine.math().not(condition));
    let results = [(condition, arms[0]), (opposite, arms[1])].map(|(case, address)| {
        machine.guard = machine.math().and(outer, case);
        work(machine, address)
    });
    machine.guard = outer;
    results
}
