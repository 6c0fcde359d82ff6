//! Parses the command line as if it also had the options of the settings file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, Parser};

use super::file::{self, Setting, Value};
use crate::database::Database;
use crate::files;

/// Also gives the file that was read. `table` is the command's own. Like clap, it exits on a wrong command line.
pub fn parse_arguments<A: Parser>(table: &str) -> Result<(A, Option<PathBuf>)> {
    let (mut words, mut whole) = (Vec::from_iter(std::env::args_os()), A::command());
    let matches = whole.clone().get_matches_from(&words);
    whole.build();
    let (command, given, start) = match matches.subcommand() {
        Some((name, given)) => (whole.find_subcommand(name).expect("it was matched"), given, 2),
        None => (&whole, &matches, 1),
    };
    let Some(path) = locate(given) else { return Ok((A::parse_from(words), None)) };
    let mut chosen: BTreeMap<String, Vec<OsString>> = BTreeMap::new();
    for setting in file::read(&path, table)? {
        let is_meant = |option: &&Arg| option.get_long().unwrap_or(option.get_id().as_str()) == setting.key;
        let Some(option) = command.get_arguments().find(is_meant) else { continue };
        let flags = flags_for(&setting, option, files::directory_of(&path))?;
        for flag in &flags {
            let parsed = whole.clone().try_get_matches_from([&words[0], flag]);
            parsed.map_err(|error| anyhow!("{}: {}", setting.place, gist(&error)))?;
        }
        if !is_overruled(option, command, given) {
            let earlier = chosen.entry(setting.key).or_default();
            earlier.retain(|_| is_list(option));
            earlier.extend(flags);
        }
    }
    words.splice(start..start, chosen.into_values().flatten());
    Ok((A::parse_from(words), Some(path)))
}

/// A build may be outside its project, whose sources then lead to the file.
fn locate(given: &ArgMatches) -> Option<PathBuf> {
    let path = |id: &str| given.try_get_one::<PathBuf>(id).ok().flatten();
    if given.try_get_one::<bool>("no_settings").ok()? == Some(&true) {
        return None;
    }
    match (path("settings"), path("root"), path("build")) {
        (Some(named), ..) => Some(named.clone()),
        (None, Some(root), _) => Some(root.join(file::NAME)).filter(|path| path.exists()),
        (None, None, Some(build)) => {
            let sources = Database::read(Some(build)).ok().map(|database| database.root());
            sources.and_then(|root| file::above(&root)).or_else(|| file::above(build))
        }
        (None, None, None) => file::above(".".as_ref()),
    }
}

fn is_list(option: &Arg) -> bool {
    matches!(option.get_action(), ArgAction::Append)
}

/// A path is relative to `base`.
fn flags_for(Setting { key, value, place }: &Setting, option: &Arg, base: &Path) -> Result<Vec<OsString>> {
    let name =
        option.get_long().map_or_else(|| format!("-{}", option.get_short().unwrap_or('-')), |long| format!("--{long}"));
    let is_path = option.get_value_names().into_iter().flatten().any(|it| it == "FILE" || it.ends_with("DIR"));
    let flag = |word: &String| {
        let value = if is_path { base.join(word).into_os_string() } else { word.into() };
        OsString::from_iter([format!("{name}=").into(), value])
    };
    match (value, option.get_action().takes_values()) {
        (Value::Switch(is_on), false) => Ok(Vec::from_iter(is_on.then(|| name.clone().into()))),
        (Value::Words(_), false) => bail!("{place}: '{key}' takes true or false"),
        (Value::Words(words), true) if words.len() == 1 || is_list(option) => Ok(words.iter().map(flag).collect()),
        (_, true) if is_list(option) => bail!("{place}: '{key}' takes a list of strings"),
        (_, true) => bail!("{place}: '{key}' takes one string or number"),
    }
}

/// Whether the command line has the option itself, or one that rules it out. Lists are joined instead.
fn is_overruled(option: &Arg, command: &Command, given: &ArgMatches) -> bool {
    let is_given = |other: &&Arg| given.value_source(other.get_id().as_str()) == Some(ValueSource::CommandLine);
    let excludes = |a: &Arg, b: &Arg| command.get_arg_conflicts_with(a).contains(&b);
    let mut others = command.get_arguments().filter(|other| given.try_contains_id(other.get_id().as_str()).is_ok());
    let ending = given.try_get_one::<PathBuf>("output").ok().flatten().and_then(|path| path.extension()?.to_str());
    let is_implied =
        ending.is_some_and(|ending| option.get_possible_values().iter().any(|it| it.matches(ending, true)));
    is_implied
        || others.any(|other| {
            is_given(&other)
                && ((other == option && !is_list(option)) || excludes(option, other) || excludes(other, option))
        })
}

/// Without clap's advice on the command line.
fn gist(error: &clap::Error) -> String {
    let text = error.to_string();
    let first = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    Vec::from_iter(first.split_whitespace()).join(" ")
}
