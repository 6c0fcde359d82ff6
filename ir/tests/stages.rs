//! Each stage of the IR alone, on functions that are written as text.

use std::rc::Rc;

use stack_ir::{BlockId, Cycle, Flow, Function, Op, Value, inline_calls, parse, print, promote_locals, verify};

/// Counts up to its argument.
const COUNTS: &str = "\
function 0 count
  local i32
  v0 i32 = argument
  v1 i32 = constant
  v2 i32 = constant value=1
block b0 -> b1
  v3 void = set local=0 v1
  v4 void = jump
block b1 -> b2 b3
  v5 i32 = get local=0
  v6 i1 = compare < signed v5 v0 @0:2:14
  v7 void = branch v6
block b2 -> b1
  v8 i32 = integer add nsw nuw v5 v2
  v9 void = set local=0 v8
  v10 void = jump must-progress
block b3
  v11 i32 = get local=0
  v12 void = return v11
";

fn only_function(text: &str) -> Function {
    parse(text).unwrap().1.remove(0)
}

#[test]
fn what_is_printed_reads_the_same() {
    let rest = "\
global 1 table size=16 align=8 constant never-written initialised=16 bytes:0100ff hole:8:16:0:-4
function 0 rest
  v0 p64 = argument restrict
  v1 p64 = address global=1 offset=8
  v2 i64 = poison
block b0
  v3 i64 = freeze v2
  v4 i64 = integer sdiv exact v3 v3 generated
  v5 p64 = offset count=4 bytes=2 declared in-bounds v1 v4 subtracts
  v6 p64 = offset struct=0 bytes=8 last v5
  v7 f32 = load size=4 align=4 atomic tag=0 v6
  v8 void = call writes never-returns builtin v0 v7
  v9 void = unreachable falls-off-end
";
    for text in [COUNTS, rest] {
        let (symbols, functions) = parse(text).unwrap();
        assert_eq!(verify(&functions[0], None), Ok(()));
        assert_eq!(print(&functions[0], &symbols), text);
    }
    assert_eq!(parse(&COUNTS.replace("nuw", "new")).err().unwrap(), "cannot read 'v8 i32 = integer add nsw new v5 v2'");
}

#[test]
fn the_verifier_names_each_fault() {
    for (old, new, fault) in [
        ("v5 v2", "v5 v6", "v8: its operands do not fit"),
        ("v5 v2", "v5 v99", "v8: an operand does not exist"),
        ("b1 -> b2 b3", "b1 -> b2", "b1: its successors do not fit"),
        ("b2 -> b1", "b2 -> b9", "b2: a successor does not exist"),
        ("  v4 void = jump\n", "", "v3: a block ends with a terminator"),
    ] {
        let error = verify(&only_function(&COUNTS.replace(old, new)), None).unwrap_err();
        assert!(error.starts_with(fault), "{error}");
    }
    let mut function = only_function(&COUNTS.replace("return v11", "return v8"));
    let flow = Flow::order_blocks(&mut function);
    promote_locals(&mut function, &flow);
    assert_eq!(verify(&function, Some(&flow)), Err("v12: v8 does not dominate it".into()));
}

#[test]
fn loops_are_told_from_cycles_with_two_entries() {
    let flow = Flow::order_blocks(&mut only_function(COUNTS));
    let [header, body, exit] = [1, 2, 3].map(BlockId::new);
    let Cycle::Header(id) = flow.nodes[header].cycle else { panic!("no loop") };
    assert!(flow.is_in_loop(body, id) && !flow.is_in_loop(exit, id));
    assert!(flow.dominates(header, exit) && !flow.dominates(body, exit) && !flow.may_lead_to(body, exit));

    let flow = Flow::order_blocks(&mut only_function(&COUNTS.replace("b0 -> b1", "b0 -> b1 b2")));
    assert!(flow.loops.is_empty() && flow.nodes.iter().any(|node| node.cycle == Cycle::Irreducible));
}

#[test]
fn a_read_gets_the_definition_that_reaches_it() {
    let mut function = only_function(COUNTS);
    let flow = Flow::order_blocks(&mut function);
    promote_locals(&mut function, &flow);
    assert_eq!(verify(&function, Some(&flow)), Ok(()));
    let phi = function.definition(Value::new(11));
    assert_eq!(function.blocks[BlockId::new(1)].phis, [phi]);
    assert_eq!(function.operands(phi), [1, 8].map(Value::new));
}

#[test]
fn an_inlined_call_reads_the_callee_s_result() {
    let caller = "function 1 caller
        v0 p64 = address global=0
        v1 i32 = constant value=7
        block b0
        v2 i32 = call v0 v1 @0:9:5
        v3 void = return v2";
    let (callee, mut function) = (Rc::new(only_function(COUNTS)), only_function(caller));
    inline_calls(&mut function, |_, _| Some(callee.clone()));
    let flow = Flow::order_blocks(&mut function);
    promote_locals(&mut function, &flow);
    assert_eq!(verify(&function, Some(&flow)), Ok(()));
    assert!(matches!(function.op(function.definition(Value::new(2))), Op::Phi(_)));
    let test = function.instructions().find(|&value| matches!(function.op(value), Op::Compare(_))).unwrap();
    assert_eq!((function.operands(test)[1], function.own_position(test).unwrap().line), (Value::new(1), 9));
}
