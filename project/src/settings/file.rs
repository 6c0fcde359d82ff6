//! Finds and reads a settings file.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use stack_source::Lines;
use toml::de::{DeTable, DeValue};

use super::keys;
use crate::files;

pub const NAME: &str = ".stack.toml";

pub struct Setting {
    pub key: String,
    pub value: Value,
    /// As `file:line`.
    pub place: String,
}

pub enum Value {
    Switch(bool),
    /// A string or a number, or a list of them.
    Words(Vec<String>),
}

/// The nearest one, up to the top of the repository.
pub fn above(start: &Path) -> Option<PathBuf> {
    let start = files::resolve(start);
    let last = start.ancestors().position(|directory| directory.join(".git").is_dir()).unwrap_or(usize::MAX - 1);
    start.ancestors().take(last + 1).map(|directory| directory.join(NAME)).find(|path| path.symlink_metadata().is_ok())
}

/// What it says outside all tables, and then in the table with this name.
pub fn read(path: &Path, wanted: &str) -> Result<Vec<Setting>> {
    let text = files::read_text(path)?;
    let lines = Lines::of(text.as_bytes());
    let place = |offset: usize| format!("{}:{}", path.display(), lines.place_of(offset).0);
    let document = DeTable::parse(&text).map_err(|error| {
        anyhow!("{}: not valid TOML: {}", place(error.span().map_or(0, |span| span.start)), error.message())
    })?;
    let (mut general, mut particular) = (Vec::new(), Vec::new());
    for (name, value) in document.get_ref() {
        match value.get_ref() {
            DeValue::Table(table) => {
                let (at, name) = (place(name.span().start), name.get_ref());
                ensure!(keys::is_table(name), "{at}: unknown table '{name}'; the tables are scan and equiv");
                for (key, value) in table {
                    let setting = setting(key.get_ref(), value.get_ref(), Some(name), place(key.span().start))?;
                    particular.extend((name == wanted).then_some(setting));
                }
            }
            value => general.push(setting(name.get_ref(), value, None, place(name.span().start))?),
        }
    }
    Ok(general.into_iter().chain(particular).collect())
}

fn setting(key: &str, value: &DeValue, table: Option<&str>, place: String) -> Result<Setting> {
    if let Some(objection) = keys::objection(key, table) {
        bail!("{place}: {objection}");
    }
    let word = |value: &DeValue| match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => Ok(i128::from_str_radix(number.as_str(), number.radix())?.to_string()),
        other => Err(anyhow!("{place}: '{key}' cannot have a value of the type {}", other.type_str())),
    };
    let value = match value {
        DeValue::Boolean(is_on) => Value::Switch(*is_on),
        DeValue::Array(items) => Value::Words(items.iter().map(|item| word(item.get_ref())).collect::<Result<_>>()?),
        other => Value::Words(vec![word(other)?]),
    };
    if let ("extra-arg", Value::Words(words)) = (key, &value)
        && let Some(word) = words.iter().find(|word| !keys::is_harmless(word))
    {
        bail!("{place}: '{word}' might make clang run, load or write a file; pass it with --extra-arg");
    }
    Ok(Setting { key: key.into(), value, place })
}
