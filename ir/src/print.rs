//! Writes a function, with the globals that it names, as text that [`crate::parse`] reads.

use std::collections::BTreeSet;
use std::mem::discriminant;

use crate::function::{Function, Instruction, OWN_FRAME, Value};
use crate::notation::{self, Fields, IDIOMS, OPS};
use crate::op::Op;
use crate::symbols::{Global, GlobalId, Symbols};

/// The words of one line.
struct Line(Vec<String>);

impl Fields for Line {
    fn optional(&mut self, name: &str, number: &mut Option<u64>) {
        self.0.extend(number.map(|number| format!("{name}={number}")));
    }

    fn choice<T: Copy + PartialEq>(&mut self, value: &mut T, words: &[(T, &str)]) {
        self.0.extend(words.iter().filter(|word| word.0 == *value && !word.1.is_empty()).map(|word| word.1.into()));
    }
}

pub fn print(function: &Function, symbols: &Symbols) -> String {
    let in_blocks: BTreeSet<Value> =
        function.blocks.iter().flat_map(|block| &block.phis).copied().chain(function.instructions()).collect();
    let operands = in_blocks.iter().flat_map(|&value| function.operands(value));
    let outside: BTreeSet<Value> =
        operands.chain(&function.arguments).filter(|value| !in_blocks.contains(value)).copied().collect();
    let globals: BTreeSet<GlobalId> = outside
        .iter()
        .filter_map(|&value| if let Op::Global { id, .. } = function.op(value) { Some(id) } else { None })
        .collect();

    let mut lines: Vec<String> = globals.into_iter().map(|id| global(id, &symbols.globals[id])).collect();
    lines.push(format!("function {} {}", function.id().raw(), word(&symbols.globals[function.id()].name)));
    lines.extend(function.locals.iter().map(|&ty| format!("  local {}", notation::type_name(ty))));
    lines.extend(
        function.frames.iter().skip(1).map(|frame| format!("  frame {} {}", frame.function.raw(), frame.caller.raw())),
    );
    lines.extend(outside.into_iter().map(|value| instruction(function, value)));
    for (id, block) in function.blocks.iter_enumerated() {
        let successors: String = block.successors.iter().map(|next| format!(" b{}", next.raw())).collect();
        lines.push(format!("block b{}{}{successors}", id.raw(), if successors.is_empty() { "" } else { " ->" }));
        lines.extend(block.phis.iter().chain(&block.instructions).map(|&value| instruction(function, value)));
    }
    lines.join("\n") + "\n"
}

fn word(name: &str) -> String {
    if name.is_empty() { "_".into() } else { name.replace(char::is_whitespace, "_") }
}

fn global(id: GlobalId, global: &Global) -> String {
    let mut line = Line(vec![format!("global {} {}", id.raw(), word(&global.name))]);
    notation::global_fields(
        &mut Global { name: String::new(), definition: None, initialiser: None, signature: None, ..*global },
        &mut line,
    );
    if let Some(initialiser) = &global.initialiser {
        line.optional("initialised", &mut Some(initialiser.size));
        let bytes: String = initialiser.bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        line.0.extend((!bytes.is_empty()).then(|| format!("bytes:{bytes}")));
        for hole in &initialiser.holes {
            let address = hole.address.map(|(id, offset)| format!(":{}:{offset}", id.raw())).unwrap_or_default();
            line.0.push(format!("hole:{}:{}{address}", hole.bytes.start, hole.bytes.end));
        }
    }
    line.0.join(" ")
}

fn instruction(function: &Function, value: Value) -> String {
    let Instruction { mut op, ty, position, frame, mut idiom, mut is_generated, .. } = function.values[value];
    let name =
        OPS.iter().find(|known| discriminant(&known.1) == discriminant(&op)).expect("every operation has a name").0;
    let mut line = Line(vec![format!("  v{} {} = {name}", value.raw(), notation::type_name(ty))]);
    notation::op_fields(&mut op, &mut line);
    line.flag("restrict", &mut function.restricted.contains(&value));
    line.0.extend(function.operands(value).iter().map(|operand| format!("v{}", operand.raw())));
    line.choice(&mut idiom, IDIOMS);
    line.flag("generated", &mut is_generated);
    line.narrow("frame", &mut (frame != OWN_FRAME).then_some(frame.raw()));
    line.0.extend(position.map(|at| format!("@{}:{}:{}", at.file.raw(), at.line, at.column)));
    line.0.join(" ")
}
