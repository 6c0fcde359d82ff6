//! The files through which `stack-scan` and the plugin tell each other of functions. They change with each release.

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;

use stack_summary::{Imports, Unit};

pub struct Exchange(PathBuf);

impl Exchange {
    pub fn from_environment() -> Option<Exchange> {
        std::env::var_os("STACK_EXCHANGE").map(|directory| Exchange(directory.into()))
    }

    /// Also gives the copies that stand in for files.
    pub fn read(&self) -> Result<(Imports, HashMap<PathBuf, PathBuf>), Box<dyn Error>> {
        Ok(serde_json::from_slice(&std::fs::read(self.0.join("imports"))?)?)
    }

    pub fn write(&self, unit: &Unit) -> Result<(), Box<dyn Error>> {
        Ok(std::fs::write(self.0.join("exports"), serde_json::to_vec(unit)?)?)
    }
}
