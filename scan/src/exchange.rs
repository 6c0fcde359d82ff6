//! What shards tell each other of their functions. It is good for one run of one release, and is not meant to be kept.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use stack_project::files;
use stack_project::shard::Shard;
use stack_summary::Unit;

use crate::cli::PROGRAM;
use crate::report::Report;

const VERSION: u32 = 1;

/// One shard's part.
#[derive(Serialize, Deserialize)]
struct Summaries<U> {
    version: u32,
    /// The release, the options and the commands. Only shards that agree on them belong together.
    run: String,
    root: PathBuf,
    shard: Shard,
    /// By the index of the job. One that failed has none.
    units: BTreeMap<usize, U>,
}

/// What tells one run from another.
pub fn identity(report: &Report, options: &str, jobs: usize) -> String {
    format!("{} {options} {} {jobs}", env!("CARGO_PKG_VERSION"), report.database.as_deref().unwrap_or_default())
}

/// One line of JSON.
pub fn render(run: String, report: &Report, units: BTreeMap<usize, &Unit>) -> Result<String> {
    let (root, shard) = (report.root.clone(), report.shard.unwrap_or(Shard { index: 1, count: 1 }));
    Ok(serde_json::to_string(&Summaries { version: VERSION, run, root, shard, units })? + "\n")
}

/// The units of all shards, with their files named as they are under `root`.
pub fn read(paths: &[PathBuf], run: &str, root: &Path) -> Result<BTreeMap<usize, Unit>> {
    let (mut units, mut indices, mut count) = (BTreeMap::new(), BTreeSet::new(), None);
    for path in paths {
        for mut part in files::read_versioned::<Summaries<Unit>>(PROGRAM, path, "file of summaries", VERSION)? {
            ensure!(
                part.run == run && *count.get_or_insert(part.shard.count) == part.shard.count,
                "{} has summaries of another run: the release, the database, the files, the options and the number \
                 of shards must be the same",
                path.display()
            );
            indices.insert(part.shard.index);
            let here =
                |file: &str| root.join(files::relative(file.as_ref(), &part.root)).to_string_lossy().into_owned();
            part.units.values_mut().for_each(|unit| unit.rename_files(here));
            units.append(&mut part.units);
        }
    }
    let count = count.unwrap_or(0);
    match (1..=count).find(|index| !indices.contains(index)) {
        Some(missing) => bail!("the summaries of shard {missing}/{count} are missing"),
        None => Ok(units),
    }
}
