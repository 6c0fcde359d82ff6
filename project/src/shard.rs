//! One of the parts into which machines divide a run.

use std::collections::BTreeSet;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(index, count)| Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? }));
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected K/N with K from 1 to N, such as 2/3")
    }
}

/// What a saved report covers.
pub struct Coverage<'a> {
    pub path: &'a Path,
    pub shard: Option<Shard>,
    /// The digest of the whole run.
    pub database: Option<&'a str>,
    pub analysed: &'a [String],
}

/// Shards must be all those of one run: a file that none of them has would pass for clean code.
pub fn check_complete<'a>(reports: impl Iterator<Item = Coverage<'a>>) -> Result<()> {
    let (mut count, mut database, mut indices, mut sources) = (None, None, BTreeSet::new(), BTreeSet::new());
    for report in reports {
        let (Some(shard), path) = (report.shard, report.path.display()) else { continue };
        let count = *count.get_or_insert(shard.count);
        ensure!(
            shard.count == count,
            "{path} is one of {} shards, and an earlier report is one of {count}",
            shard.count
        );
        ensure!(indices.insert(shard.index), "{path} is shard {}/{count} again", shard.index);
        // Without digests, only a file in two shards gives it away.
        ensure!(
            match report.database {
                Some(digest) => *database.get_or_insert(digest) == digest,
                None => report.analysed.iter().all(|source| sources.insert(source)),
            },
            "{path} and an earlier shard come from different compilation databases, or different choices of files"
        );
    }
    let count = count.unwrap_or(0);
    match (1..=count).find(|index| !indices.contains(index)) {
        Some(missing) => bail!("shard {missing}/{count} is missing"),
        None => Ok(()),
    }
}
