//! Reading a password. None is ever taken from the command line, where other users can see it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Args;
use encoding_rs_io::DecodeReaderBytes;

const LINE_BYTES_MAX: u64 = 4096;

#[derive(Args, Default)]
pub struct PasswordSource {
    /// Take the password from this file's first line [default: a prompt, or the first line of standard input]
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
}

impl PasswordSource {
    pub fn read(&self) -> anyhow::Result<String> {
        match &self.password_file {
            Some(path) => from_file(path),
            None if io::stdin().is_terminal() => Ok(rpassword::prompt_password("Enter password: ")?),
            None => first_line(io::stdin().lock()).context("cannot read the password"),
        }
    }

    /// At a terminal it is typed twice.
    pub fn read_new(&self) -> anyhow::Result<String> {
        let password = self.read()?;
        if self.password_file.is_none() && io::stdin().is_terminal() {
            ensure!(rpassword::prompt_password("Enter it again: ")? == password, "the two passwords differ");
        }
        Ok(password)
    }
}

pub fn from_file(path: &Path) -> anyhow::Result<String> {
    let read = File::open(path).and_then(|file| first_line(BufReader::new(DecodeReaderBytes::new(file))));
    read.with_context(|| format!("cannot read the password in {}", path.display()))
}

fn first_line(input: impl BufRead) -> io::Result<String> {
    let line = input.take(LINE_BYTES_MAX).lines().next().transpose()?.unwrap_or_default();
    Ok(line.trim_start_matches('\u{feff}').trim_end_matches('\r').into())
}
