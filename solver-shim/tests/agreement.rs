//! Evaluation, rewriting, ranges and search must all agree with Boolector.

use fastrand::Rng;
use solver_shim::Op::*;
use solver_shim::{Extent, Op, Outcome, Shortfall, Solver, Strategy, Term, Terms, mask, sign_bit};

const ARITHMETIC: [Op; 13] = [And, Or, Xor, Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr];
const PREDICATES: [Op; 7] =
    [Eq, Ult, Slt, SignedAddOverflows, SignedSubOverflows, SignedMulOverflows, UnsignedMulOverflows];

fn solver(strategy: Strategy) -> Solver {
    Solver::new(strategy, 1_000_000, u64::MAX)
}

fn edge_value(random: &mut Rng, width: u32) -> u128 {
    let edges = [0, 1, 2, width.into(), (width - 1).into(), u128::MAX, sign_bit(width), sign_bit(width) - 1];
    (if random.u8(..3) == 0 { random.u128(..) } else { edges[random.usize(..edges.len())] }) & mask(width)
}

/// Folds `op` on constants, and has Boolector confirm the result on variables with the same values.
fn compare(op: Op, width: u32, operand_widths: &[u32], random: &mut Rng) {
    let mut terms = Terms::default();
    let constants: Vec<Term> = operand_widths.iter().map(|&w| terms.constant(w, edge_value(random, w))).collect();
    let variables: Vec<Term> = operand_widths.iter().map(|&w| terms.variable(w)).collect();
    let (folded, symbolic) = (terms.apply(op, width, &constants), terms.apply(op, width, &variables));
    let values: Vec<_> = constants.iter().map(|&constant| terms.as_constant(constant)).collect();
    assert!(terms.as_constant(folded).is_some(), "{op:?} did not fold");
    let mut query: Vec<Term> = variables.iter().zip(&constants).map(|(&v, &c)| terms.eq(v, c)).collect();
    query.push(terms.ne(symbolic, folded));
    let outcome = solver(Strategy::Plain).check(&mut terms, &query, Extent::Whole);
    assert_eq!(outcome, Outcome::Unsat, "{op:?} on {values:?} of {operand_widths:?} bits");
}

#[test]
fn every_operator_evaluates_as_boolector_does() {
    let mut random = Rng::with_seed(7);
    for (width, rounds) in [(1, 8), (2, 16), (3, 24), (8, 24), (13, 12), (32, 6), (64, 3), (128, 1)] {
        for _ in 0..rounds {
            for op in ARITHMETIC.into_iter().chain(PREDICATES) {
                compare(op, width, &[width, width], &mut random);
            }
            compare(Not, width, &[width], &mut random);
            compare(Ite, width, &[1, width, width], &mut random);
            compare(ZeroExtend, random.u32(width..=128), &[width], &mut random);
            compare(SignExtend, random.u32(width..=128), &[width], &mut random);
            compare(Truncate, random.u32(1..=width), &[width], &mut random);
        }
    }
}

/// Builds the same random conditions over whatever `inputs` are.
fn conditions(terms: &mut Terms, seed: u64, inputs: [Term; 2]) -> Vec<Term> {
    let mut random = Rng::with_seed(seed);
    let width = terms.width(inputs[0]);
    let (mut values, mut tests) = (inputs.to_vec(), Vec::new());
    values.extend([0; 2].map(|_| terms.constant(width, edge_value(&mut random, width))));
    for _ in 0..12 {
        let [a, b] = [0; 2].map(|_| values[random.usize(..values.len())]);
        match random.u8(..10) {
            0..=3 => values.push(terms.binary(ARITHMETIC[random.usize(..13)], a, b)),
            4 => {
                let narrow = terms.resize_unsigned(a, random.u32(1..width));
                values.push(terms.apply(if random.bool() { SignExtend } else { ZeroExtend }, width, &[narrow]));
            }
            5 if !tests.is_empty() => values.push(terms.ite(tests[random.usize(..tests.len())], a, b)),
            6 if tests.len() > 1 => {
                let (x, y) = (tests.remove(0), tests.remove(0));
                tests.push(terms.or(x, y));
            }
            _ => {
                let test = terms.binary(PREDICATES[random.usize(..7)], *values.last().unwrap(), b);
                tests.push(terms.literal(test, random.bool()));
                values.push(a);
            }
        }
    }
    tests
}

#[test]
fn both_strategies_agree_with_trying_every_input() {
    let mut satisfiable = 0;
    for seed in 0..3000 {
        let mut terms = Terms::default();
        let expected = (0..256).any(|values| {
            let inputs = [terms.constant(4, values), terms.constant(4, values >> 4)];
            conditions(&mut terms, seed, inputs).iter().all(|&condition| condition == Term::TRUE)
        });
        satisfiable += usize::from(expected);
        let inputs = [terms.variable(4), terms.variable(4)];
        let query = conditions(&mut terms, seed, inputs);
        for strategy in [Strategy::Fast, Strategy::Plain] {
            let outcome = solver(strategy).check(&mut terms, &query, Extent::Window);
            assert_eq!(outcome, if expected { Outcome::Sat } else { Outcome::Unsat }, "seed {seed}, {strategy:?}");
        }
    }
    assert!((300..2700).contains(&satisfiable), "{satisfiable} of 3000 were satisfiable");
}

#[test]
fn a_wide_product_divided_back_needs_no_multiplier() {
    let mut terms = Terms::default();
    let (a, b) = (terms.variable(64), terms.variable(64));
    let (product, overflows) = (terms.binary(Mul, a, b), terms.binary(SignedMulOverflows, a, b));
    let quotient = terms.binary(SDiv, product, b);
    let query = [terms.ne(quotient, a), terms.is_nonzero(b), terms.not(overflows)];
    let mut solver = solver(Strategy::Fast);
    assert_eq!(solver.check(&mut terms, &query, Extent::Whole), Outcome::Unsat);
    assert_eq!(solver.check(&mut terms, &query[..2], Extent::Whole), Outcome::Sat);
    assert_eq!(solver.statistics().boolector_calls, 0);
}

#[test]
fn a_spent_budget_is_unknown_and_says_which() {
    let mut terms = Terms::default();
    let [a, b] = [0; 2].map(|_| terms.variable_in(64, 2, u32::MAX.into()));
    let product = terms.binary(Mul, a, b);
    let factoring = [terms.with_constant(Eq, product, 1_500_450_271 * 3_267_000_013)];
    let mut check =
        |per_query, total| Solver::new(Strategy::Fast, per_query, total).check(&mut terms, &factoring, Extent::Whole);
    assert_eq!(check(300, u64::MAX), Outcome::Unknown(Shortfall::Query));
    assert_eq!(check(u64::MAX, 300), Outcome::Unknown(Shortfall::Total));
}

#[test]
fn a_very_deep_term_needs_no_stack() {
    let mut terms = Terms::default();
    let input = terms.variable(32);
    let deep = (0..300_000).fold(input, |x, i| terms.with_constant(if i % 2 == 0 { Xor } else { Add }, x, i + 1));
    let query = [terms.with_constant(Eq, deep, 12345)];
    let model = solver(Strategy::Fast).solve(&mut terms, &query, &[]).ok().unwrap();
    let value = terms.constant(32, model.value(input).unwrap());
    assert_eq!(terms.substitute(query[0], &[(input, value)]), Term::TRUE);
}
