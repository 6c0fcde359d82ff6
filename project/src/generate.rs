//! The manual page and the completions that are made from a command line.

use clap::{Command, ValueEnum};
use clap_complete::Shell;

#[derive(Clone, Copy, ValueEnum)]
pub enum Generated {
    Man,
    Bash,
    Zsh,
    Fish,
}

pub fn generate(what: Generated, mut command: Command) -> std::io::Result<Vec<u8>> {
    let (name, mut text) = (command.get_name().to_owned(), Vec::new());
    let shell = match what {
        Generated::Man => return clap_mangen::Man::new(command).render(&mut text).map(|()| text),
        Generated::Bash => Shell::Bash,
        Generated::Zsh => Shell::Zsh,
        Generated::Fish => Shell::Fish,
    };
    clap_complete::generate(shell, &mut command, name, &mut text);
    Ok(text)
}
