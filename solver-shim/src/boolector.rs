//! The only module that knows Boolector. It aborts the process on misuse, so it sees only circuits
//! that the term constructors have sort-checked.

use std::ffi::{CStr, CString, c_void};

use boolector_sys as sys;
// Boolector's objects call into this crate's library.
use cadical as _;

use crate::bounds::Bounds;
use crate::circuit::{Circuit, Gate};
use crate::lemmas::is_shift;
use crate::op::Op;
use crate::semantics::mask;

type Node = *mut sys::BoolectorNode;

/// Whether the circuit has a solution, or `None` if `steps` ran out first. A solution is left in the
/// circuit's inputs. `steps` counts polls by the SAT solver, so it does not depend on time.
pub(crate) fn solve(circuit: &mut Circuit, steps: &mut u64) -> Option<bool> {
    let _span = tracing::trace_span!("boolector", gates = circuit.gates.len()).entered();
    // SAFETY: takes no arguments, and `Instance` frees the result exactly once.
    let instance = Instance(unsafe { sys::boolector_new() });
    instance.set_option(sys::BTOR_OPT_MODEL_GEN, 1);
    instance.set_option(sys::BTOR_OPT_AUTO_CLEANUP, 1);
    instance.set_option(sys::BTOR_OPT_REWRITE_LEVEL, 1);
    let mut nodes = Vec::with_capacity(circuit.gates.len());
    for (gate, bounds) in circuit.gates.iter().zip(&circuit.bounds) {
        nodes.push(
            match circuit.bounds[gate.operands[1]]
                .only_value()
                .filter(|_| circuit.gates[gate.operands[1]].op == Op::Constant)
            {
                Some(divisor) if gate.op == Op::SDiv && is_shift(gate.width, divisor) => {
                    instance.divide_by_shift(nodes[gate.operands[0]], gate.width, divisor)
                }
                _ => instance.translate(gate, bounds, &nodes),
            },
        );
    }
    circuit.roots.iter().for_each(|&root| instance.assert(nodes[root]));
    let satisfiable = instance.check(steps)?;
    if satisfiable {
        for (index, gate) in circuit.gates.iter().enumerate() {
            if gate.op == Op::Variable {
                circuit.values[index] = instance.value(nodes[index]);
            }
        }
    }
    Some(satisfiable)
}

/// Roughly how many and-gates Boolector builds for the circuit. It cannot be interrupted while it does.
pub(crate) fn size(circuit: &Circuit) -> u64 {
    let gate_size = |gate: &Gate| {
        let width = u64::from(gate.width.max(gate.from));
        let constant = circuit.bounds[gate.operands[1]].only_value();
        match gate.op {
            Op::Constant | Op::Not | Op::ZeroExtend | Op::SignExtend | Op::Truncate => 0,
            Op::Mul => constant.map_or(4 * width * width, |factor| 7 * width * u64::from(factor.count_ones())),
            Op::SignedMulOverflows | Op::UnsignedMulOverflows => 4 * width * width,
            Op::SDiv if constant.is_some_and(|divisor| is_shift(gate.width, divisor)) => 10 * width,
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => 12 * width * width,
            Op::Shl | Op::LShr | Op::AShr if constant.is_none() => 20 * width,
            Op::Add | Op::Sub | Op::SignedAddOverflows | Op::SignedSubOverflows => 7 * width,
            _ => 3 * width,
        }
    };
    circuit.gates.iter().map(gate_size).sum()
}

/// Owns a Boolector instance and every node made in it.
struct Instance(*mut sys::Btor);

impl Instance {
    fn set_option(&self, option: sys::BtorOption, value: u32) {
        // SAFETY: the instance is live, and has no nodes yet.
        unsafe { sys::boolector_set_opt(self.0, option, value) }
    }

    fn assert(&self, node: Node) {
        // SAFETY: the node is this instance's, and one bit wide.
        unsafe { sys::boolector_assert(self.0, node) }
    }

    fn constant(&self, width: u32, value: u128) -> Node {
        let bits = format!("{:01$b}", value & mask(width), width as usize);
        let bits = CString::new(bits).expect("binary digits are not NUL");
        // SAFETY: `bits` is a non-empty C string of binary digits, which Boolector copies.
        unsafe { sys::boolector_const(self.0, bits.as_ptr()) }
    }

    fn input(&self, width: u32, bounds: &Bounds) -> Node {
        let (btor, any) = (self.0, Bounds::any(width));
        // SAFETY: the width is positive, and each comparison is between this instance's nodes of that width.
        unsafe {
            let input = sys::boolector_var(btor, sys::boolector_bitvec_sort(btor, width), std::ptr::null());
            if bounds.unsigned != any.unsigned {
                self.assert(sys::boolector_ugte(btor, input, self.constant(width, bounds.unsigned.0)));
                self.assert(sys::boolector_ulte(btor, input, self.constant(width, bounds.unsigned.1)));
            }
            if bounds.signed != any.signed {
                self.assert(sys::boolector_sgte(btor, input, self.constant(width, bounds.signed.0 as u128)));
                self.assert(sys::boolector_slte(btor, input, self.constant(width, bounds.signed.1 as u128)));
            }
            input
        }
    }

    /// Rounds towards zero, and then shifts.
    fn divide_by_shift(&self, dividend: Node, width: u32, divisor: u128) -> Node {
        let [zero, rounding, count] =
            [0, divisor - 1, divisor.trailing_zeros().into()].map(|value| self.constant(width, value));
        // SAFETY: all are this instance's nodes, of one width.
        unsafe {
            let bias = sys::boolector_cond(self.0, sys::boolector_slt(self.0, dividend, zero), rounding, zero);
            sys::boolector_sra(self.0, sys::boolector_add(self.0, dividend, bias), count)
        }
    }

    fn translate(&self, gate: &Gate, bounds: &Bounds, nodes: &[Node]) -> Node {
        let (btor, operand) = (self.0, |position: usize| nodes[gate.operands[position]]);
        // SAFETY: the operands are this instance's nodes, with the widths that the operator needs.
        unsafe {
            let binary = match gate.op {
                Op::Constant => return self.constant(gate.width, bounds.unsigned.0),
                Op::Variable => return self.input(gate.width, bounds),
                Op::Not => return sys::boolector_not(btor, operand(0)),
                Op::ZeroExtend => return sys::boolector_uext(btor, operand(0), gate.width - gate.from),
                Op::SignExtend => return sys::boolector_sext(btor, operand(0), gate.width - gate.from),
                Op::Truncate => return sys::boolector_slice(btor, operand(0), gate.width - 1, 0),
                Op::Ite => return sys::boolector_cond(btor, operand(0), operand(1), operand(2)),
                Op::And => sys::boolector_and,
                Op::Or => sys::boolector_or,
                Op::Xor => sys::boolector_xor,
                Op::Add => sys::boolector_add,
                Op::Sub => sys::boolector_sub,
                Op::Mul => sys::boolector_mul,
                Op::UDiv => sys::boolector_udiv,
                Op::SDiv => sys::boolector_sdiv,
                Op::URem => sys::boolector_urem,
                Op::SRem => sys::boolector_srem,
                Op::Shl => sys::boolector_sll,
                Op::LShr => sys::boolector_srl,
                Op::AShr => sys::boolector_sra,
                Op::Eq => sys::boolector_eq,
                Op::Ult => sys::boolector_ult,
                Op::Slt => sys::boolector_slt,
                Op::SignedAddOverflows => sys::boolector_saddo,
                Op::SignedSubOverflows => sys::boolector_ssubo,
                Op::SignedMulOverflows => sys::boolector_smulo,
                Op::UnsignedMulOverflows => sys::boolector_umulo,
            };
            binary(btor, operand(0), operand(1))
        }
    }

    fn check(&self, steps: &mut u64) -> Option<bool> {
        unsafe extern "C" fn out_of_steps(steps: *mut c_void) -> i32 {
            // SAFETY: this is the counter given below, which nothing else touches while the solver runs.
            let steps = unsafe { &mut *steps.cast::<u64>() };
            *steps = steps.saturating_sub(1);
            (*steps == 0).into()
        }
        // SAFETY: the callback runs only inside `boolector_sat`, which this instance calls once.
        let result = unsafe {
            sys::boolector_set_term(self.0, Some(out_of_steps), std::ptr::from_mut(steps).cast());
            sys::boolector_sat(self.0)
        };
        match result as sys::BtorSolverResult {
            sys::BtorSolverResult_BTOR_RESULT_SAT => Some(true),
            sys::BtorSolverResult_BTOR_RESULT_UNSAT => Some(false),
            _ => None,
        }
    }

    fn value(&self, node: Node) -> u128 {
        // SAFETY: the last check was satisfiable with models on; the string lives until it is freed here.
        unsafe {
            let bits = sys::boolector_bv_assignment(self.0, node);
            let value =
                CStr::from_ptr(bits).to_bytes().iter().fold(0, |value, &bit| value << 1 | u128::from(bit == b'1'));
            sys::boolector_free_bv_assignment(self.0, bits);
            value
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the instance is live, and automatic clean-up releases its nodes.
        unsafe { sys::boolector_delete(self.0) }
    }
}
