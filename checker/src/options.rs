//! The options, as a comma-separated list. `docs/options.md` describes them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use solver_shim::Strategy;
use stack_kinds::Kind;

pub const DEFAULT_BUDGET: u64 = 2500;
pub const USAGE: &str = "pedantic, warn, audit, ignore-flags, disable=KIND, enable=KIND, budget=STEPS, \
    system-prefix=DIR, wrapv-pointer, no-wrapv-pointer, unsigned-bitfields, solver=fast|plain, discard-module, print=STAGE";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub pedantic: bool,
    pub(crate) audit: bool,
    /// Whether to look at the code as it would be without the flags that define some behaviour.
    pub ignore_flags: bool,
    /// Whether findings are warnings.
    pub warn: bool,
    /// Whether to empty the module afterwards, so that nothing is optimised or compiled.
    pub discard_module: bool,
    pub dialect: Dialect,
    disabled: BTreeSet<Kind>,
    /// Solver steps for one query.
    pub(crate) budget: u64,
    pub(crate) system_prefixes: Vec<PathBuf>,
    pub(crate) strategy: Strategy,
    pub(crate) printed: BTreeSet<Stage>,
}

/// What GCC's flags mean where clang cannot be told so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {
    /// `None` leaves it to the IR.
    pub pointers_wrap: Option<bool>,
    /// Whether a bit-field that clang takes to be signed may be unsigned.
    pub has_unsigned_bit_fields: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Lifted,
    Prepared,
    Effects,
    Encoded,
    Proved,
    Findings,
    Queries,
    Summary,
}

impl Stage {
    const ALL: [Stage; 8] = [
        Stage::Lifted,
        Stage::Prepared,
        Stage::Effects,
        Stage::Encoded,
        Stage::Proved,
        Stage::Findings,
        Stage::Queries,
        Stage::Summary,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn named(name: &str) -> Result<Stage, String> {
        let found = Stage::ALL.into_iter().find(|stage| stage.name() == name);
        found.ok_or_else(|| {
            format!("unknown stage '{name}'; the stages are: {}", Stage::ALL.map(Stage::name).join(", "))
        })
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            pedantic: false,
            audit: false,
            ignore_flags: false,
            warn: false,
            discard_module: false,
            dialect: Dialect::default(),
            disabled: BTreeSet::new(),
            budget: DEFAULT_BUDGET,
            system_prefixes: Vec::new(),
            strategy: Strategy::Fast,
            printed: BTreeSet::new(),
        }
    }
}

impl Options {
    pub fn prints(&self) -> bool {
        !self.printed.is_empty()
    }

    pub(crate) fn is_enabled(&self, kind: Kind) -> bool {
        !self.disabled.contains(&kind)
    }

    pub(crate) fn disables_any(&self) -> bool {
        !self.disabled.is_empty()
    }

    /// Applies a list of options from left to right.
    pub fn apply(&mut self, list: &str) -> Result<(), String> {
        for option in list.split(',').map(str::trim).filter(|option| !option.is_empty()) {
            match option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value))) {
                ("pedantic", None) => (self.pedantic, self.audit) = (true, true),
                ("audit", None) => self.audit = true,
                ("ignore-flags", None) => self.ignore_flags = true,
                ("warn", None) => self.warn = true,
                ("discard-module", None) => self.discard_module = true,
                ("wrapv-pointer", None) => self.dialect.pointers_wrap = Some(true),
                ("no-wrapv-pointer", None) => self.dialect.pointers_wrap = Some(false),
                ("unsigned-bitfields", None) => self.dialect.has_unsigned_bit_fields = true,
                ("disable", Some(name)) => self.disabled.extend(kinds(name)?),
                ("enable", Some(name)) => kinds(name)?.iter().for_each(|kind| _ = self.disabled.remove(kind)),
                ("budget", Some(steps)) => {
                    let steps: u32 =
                        steps.parse().map_err(|_| format!("the budget must be a number of steps, not '{steps}'"))?;
                    self.budget = steps.into();
                }
                ("system-prefix", Some(directory)) if !directory.is_empty() => {
                    self.system_prefixes.push(directory.into())
                }
                ("print", Some(stage)) => _ = self.printed.insert(Stage::named(stage)?),
                ("solver", Some("fast")) => self.strategy = Strategy::Fast,
                ("solver", Some("plain")) => self.strategy = Strategy::Plain,
                _ => return Err(format!("unknown option '{option}'; the options, separated by commas, are: {USAGE}")),
            }
        }
        Ok(())
    }
}

fn kinds(name: &str) -> Result<Vec<Kind>, String> {
    if name == "all" {
        return Ok(Kind::ALL.to_vec());
    }
    Kind::from_name(name).map(|kind| vec![kind]).ok_or_else(|| {
        let names: Vec<&str> = Kind::ALL.iter().map(|kind| kind.name()).collect();
        format!("unknown kind '{name}'; the kinds are: all, {}", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_options_win() {
        let mut options = Options::default();
        options.apply("disable=all, enable=null-deref,budget=1,,budget=7").unwrap();
        assert_eq!((options.disabled.len(), options.budget), (Kind::ALL.len() - 1, 7));
        assert!(!options.disabled.contains(&Kind::NullDeref));
    }

    #[test]
    fn the_manual_has_every_option_and_the_default_budget() {
        let manual = include_str!("../../docs/options.md");
        for option in USAGE.split(", ") {
            assert!(manual.contains(&format!("`{}`", option.replace('|', "\\|"))), "{option}");
        }
        assert!(manual.contains(&DEFAULT_BUDGET.to_string()));
    }

    #[test]
    fn any_text_is_applied_or_explained() {
        let pieces =
            ["pedantic", "budget", "disable", "all", "=", ",", " ", "-1", "99999999999999999999", "\u{e9}", "\0"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let list: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Err(message) = Options::default().apply(&list) {
                assert!(
                    ["pedantic, warn", "null-deref", "number"].iter().any(|help| message.contains(help)),
                    "{message}"
                );
            }
        }
    }
}
