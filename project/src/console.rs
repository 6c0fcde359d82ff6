//! Standard output and error, either of which may be closed.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

/// The name of a command, which starts what it says.
#[derive(Clone, Copy)]
pub struct Program(pub &'static str);

impl Program {
    pub fn say(self, text: impl Display) {
        remark(format_args!("{}: {text}", self.0));
    }
}

/// A reader that has seen enough, like `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<()> {
    let mut output = std::io::stdout();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn remark(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
