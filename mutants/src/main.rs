//! Asks both the prover and the interpreter about mutants, for `bench/mutants.py` and the tests.

#![forbid(unsafe_code)]

mod mutate;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Args, Parser};
use fastrand::Rng;
use stack_equivalence::{
    Change, DEFAULT_BUDGET, DEFAULT_EFFORT, Difference, Origin, Pair, Version, find_difference, prove,
    tell_mutant_apart,
};
use stack_ir::{Body, Export};

/// Only for a proved mutant does it matter that no difference is missed.
const EFFORT_IF_PROVED: u64 = 10 * DEFAULT_EFFORT;

#[derive(Parser)]
enum Command {
    /// Print a line of JSON for each mutant of a function, or nothing if the function itself is not proved
    Judge(Arguments),
    /// Print the functions of an edited module that the prover proves, without the interpreter's veto
    Prove {
        first: PathBuf,
        second: PathBuf,
        /// They are exports of LLVM's IR
        #[arg(long)]
        ir: bool,
    },
}

#[derive(Args)]
struct Arguments {
    function: String,
    /// The plugin's export of a module
    first: PathBuf,
    /// Its export of the optimised module [default: the first, as if it were edited]
    second: Option<PathBuf>,
    /// A function of the second module to take as a mutant; may be repeated
    #[arg(long)]
    given: Vec<String>,
    /// How many mutants of the second version's IR to make
    #[arg(long, default_value_t = 0)]
    count: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The most that the proof of the function itself may take
    #[arg(long, default_value_t = DEFAULT_BUDGET / 4)]
    budget: u64,
    /// Take everything as proved
    #[arg(long)]
    credulous: bool,
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Judge(arguments) => judge(&arguments),
        Command::Prove { first, second, ir } => {
            print_proved(&read(&first)?, &read(&second)?, if ir { Origin::Ir } else { Origin::Source })
        }
    }
}

fn print_proved(old: &Export, new: &Export, origin: Origin) -> Result<()> {
    for own in &old.bodies {
        let first = Version { module: old, body: own, origin };
        let second = Version { module: new, body: body(new, &own.name)?, origin };
        if prove(Pair { first, second, change: Change::Edit }, DEFAULT_BUDGET / 4) {
            println!("{}", own.name);
        }
    }
    Ok(())
}

fn judge(arguments: &Arguments) -> Result<()> {
    let (module, optimised) = (read(&arguments.first)?, arguments.second.as_deref().map(read).transpose()?);
    let (other, origin, change) = match &optimised {
        Some(optimised) => (optimised, Origin::Ir, Change::Optimisation),
        None => (&module, Origin::Source, Change::Edit),
    };
    let first = Version { module: &module, body: body(&module, &arguments.function)?, origin: Origin::Source };
    let second = Version { module: other, body: body(other, &arguments.function)?, origin };
    let pair = Pair { first, second, change };
    if let Some(difference) = find_difference(pair, None, DEFAULT_EFFORT) {
        bail!("it is different from itself\n{}", described(&difference));
    }

    let prove = |pair: Pair, budget| arguments.credulous || prove(pair, budget);
    let budgets = [64, 8, 1].map(|share| arguments.budget.div_ceil(share));
    let Some(enough) = budgets.into_iter().find(|&budget| prove(pair, budget)) else { return Ok(()) };
    let print = |body: &Body, kind: &str, change: String| {
        let mutant = Pair { second: Version { body, ..second }, ..pair };
        let is_proved = prove(mutant, 2 * enough);
        let difference = tell_mutant_apart(mutant, second, if is_proved { EFFORT_IF_PROVED } else { DEFAULT_EFFORT });
        let (is_apart, detail) =
            (difference.is_some(), difference.as_ref().map(described).unwrap_or_default() + &change);
        println!(
            "{}",
            serde_json::json!({"kind": kind, "is_proved": is_proved, "is_interpreted_apart": is_apart, "detail": detail})
        );
    };
    for name in &arguments.given {
        print(body(other, name)?, "given", String::new());
    }
    let mut random = Rng::with_seed(arguments.seed);
    let mutants = std::iter::from_fn(|| mutate::mutate(&second.body.function, &mut random));
    for (function, kind, value) in mutants.take(arguments.count) {
        let [before, after] = [&second.body.function, &function].map(|it| stack_ir::print(it, &other.symbols));
        let body = Body { function, ..second.body.clone() };
        print(&body, kind, format!("value {} of\n{before}is changed in\n{after}", value.index()));
    }
    Ok(())
}

fn read(path: &Path) -> Result<Export> {
    let json = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(serde_json::from_slice(&json)?)
}

fn body<'a>(module: &'a Export, name: &str) -> Result<&'a Body> {
    module.bodies.iter().find(|body| body.name == name).with_context(|| format!("there is no function {name}"))
}

fn described(Difference { input, first, second }: &Difference) -> String {
    let parts: String = input.iter().map(|(part, value)| format!("  {part} = {value}\n")).collect();
    format!("{parts}  the first {first}\n  the second {second}\n")
}
