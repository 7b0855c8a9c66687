//! `weir mqsc` at a terminal, with history and completion.

use std::cell::RefCell;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use weir_client::{Connector, Home};
use weir_mqsc::{Assembler, Expected};
use weir_objects::{Command, Verb};

use super::{Report, Runner};
use crate::admin::Admin;

pub(super) fn run(runner: &mut Runner<impl Report>, connector: &Connector, qmgr: &str) -> anyhow::Result<()> {
    let admin = Admin::connect(connector, qmgr)?;
    let (prompt, history) =
        (format!("{}> ", admin.qmgr()), Home::from_env()?.qmgr_folder(admin.qmgr()).join("mqsc-history"));
    let mut editor = Editor::<Completion, DefaultHistory>::with_config(
        Config::builder().completion_type(CompletionType::List).build(),
    )?;
    editor.set_helper(Some(Completion(admin.into())));
    if history.exists() {
        editor.load_history(&history)?;
    }
    let mut assembler = Assembler::default();
    loop {
        let line = match editor.readline(if assembler.is_mid_command() { "... " } else { &prompt }) {
            Err(ReadlineError::Eof) => return Ok(()),
            Err(ReadlineError::Interrupted) => {
                assembler = Assembler::default();
                continue;
            }
            line => line?,
        };
        if weir_mqsc::first_secret(&line).is_none() && editor.add_history_entry(&line)? {
            editor.append_history(&history)?;
        }
        line.split('\n').for_each(|line| assembler.push(line));
        while let Some(statement) = assembler.pop() {
            if statement.is_end() {
                return Ok(());
            }
            runner.run_statements(&[statement])?;
        }
    }
}

struct Completion(RefCell<Admin>);

impl Completer for Completion {
    type Candidate = String;

    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let before = line[..position].trim_end_matches(weir_client::Name::allows);
        let is_quoted = before.ends_with('\'');
        let typed = if is_quoted {
            line[before.len()..position].into()
        } else {
            line[before.len()..position].to_uppercase()
        };
        let mut words = match weir_mqsc::expected_after(before) {
            Some(Expected::Words(words)) => words,
            Some(Expected::Name(class, kind)) => {
                let listing = Command { kind, ..Command::new(Verb::Display, class, &format!("{typed}*")) };
                let records = self.0.borrow_mut().run(listing).map(|reply| reply.records).unwrap_or_default();
                records.into_iter().map(|record| weir_objects::Object::from(record).name().into()).collect()
            }
            None => Vec::new(),
        };
        words.retain(|word| word.starts_with(&typed));
        words.sort();
        words.dedup();
        Ok((before.len(), words))
    }
}

impl rustyline::Helper for Completion {}
impl rustyline::highlight::Highlighter for Completion {}
impl rustyline::validate::Validator for Completion {}
impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}
