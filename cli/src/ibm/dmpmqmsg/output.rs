//! The target file, or series of files, and what makes it durable.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anstream::eprintln;
use anyhow::{Context, ensure};
use weir_client::{Message, MqError, Name, Reason};

use super::file_name::FileName;
use super::source::{FileId, Source, file_id};
use super::writer::{Layout, Place};

/// What to do about a target that exists.
#[derive(Clone, Copy, PartialEq)]
pub enum Existing {
    Ask,
    Overwrite,
    Append,
}

pub struct Output {
    name: FileName,
    layout: Layout,
    existing: Existing,
    origin: Option<(Name, Name)>,
    sources: HashSet<FileId>,
    file: Option<OpenFile>,
    pub files_written: u64,
}

struct OpenFile {
    path: String,
    out: BufWriter<File>,
    /// The length to go back to on a failure. Standard output, pipes and devices have none.
    synced_bytes: Option<u64>,
    is_begun: bool,
}

impl Output {
    /// A single file is opened at once, so that a bad name is found before any message is got.
    pub fn open(
        name: FileName,
        layout: Layout,
        existing: Existing,
        origin: Option<(Name, Name)>,
        source: &Source,
    ) -> anyhow::Result<Self> {
        let sources = match source {
            Source::Files(files) => files.ids.clone(),
            Source::Queue(_) => HashSet::new(),
        };
        let mut output = Self { name, layout, existing, origin, sources, file: None, files_written: 0 };
        if !output.name.is_series() {
            output.file = Some(output.open_file(output.name.nth(1))?);
        }
        Ok(output)
    }

    pub fn write(&mut self, message: &Message, place: Place) -> anyhow::Result<()> {
        if self.file.is_none() {
            self.file = Some(self.open_file(self.name.at(place))?);
        }
        self.begin()?;
        let file = self.file.as_mut().expect("it was just opened");
        self.layout.write_message(&mut file.out, message, place).map_err(|error| file.failure(error))?;
        if self.name.is_series() {
            self.sync()?;
            self.file = None;
        }
        Ok(())
    }

    pub fn sync(&mut self) -> Result<(), MqError> {
        self.file.as_mut().map_or(Ok(()), |file| file.sync().map_err(|error| file.failure(error)))
    }

    /// Drops what has not been synced, since half a message could later be loaded as a whole one.
    pub fn abandon(&mut self) {
        if let Some(OpenFile { path, out, synced_bytes: Some(length), .. }) = self.file.take()
            && let Err(error) = out.into_parts().0.set_len(length)
        {
            eprintln!("dmpmqmsg: {path} may end in part of a message: {error}");
        }
    }

    /// An old file is emptied only when there is a message to write: it may be the only copy of what
    /// an earlier run took from the queue.
    fn begin(&mut self) -> Result<(), MqError> {
        let Some(file) = self.file.as_mut().filter(|file| !file.is_begun) else { return Ok(()) };
        file.make_room(self.existing)
            .and_then(|()| self.layout.write_heading(&mut file.out, self.origin))
            .map_err(|error| file.failure(error))?;
        file.is_begun = true;
        self.files_written += 1;
        Ok(())
    }

    fn open_file(&mut self, path: String) -> anyhow::Result<OpenFile> {
        let (file, synced_bytes) = if path == "stdout" {
            (io::stdout().as_fd().try_clone_to_owned()?.into(), None)
        } else {
            if let Some(old) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) {
                ensure!(!self.sources.contains(&file_id(&old)), "{path} is both a source and the target");
                ensure!(old.len() == 0 || self.may_change(&path)?, "{path} exists; -F overwrites it");
            }
            create(Path::new(&path)).with_context(|| format!("cannot open {path}"))?
        };
        Ok(OpenFile { path, out: BufWriter::with_capacity(64 << 10, file), synced_bytes, is_begun: false })
    }

    fn may_change(&mut self, path: &str) -> io::Result<bool> {
        if self.existing != Existing::Ask {
            return Ok(true);
        }
        eprintln!("Overwrite {path}? (y)es, (n)o or (a)ll");
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default().to_lowercase();
        if matches!(answer.trim(), "a" | "all") {
            self.existing = Existing::Overwrite;
        }
        Ok(matches!(answer.trim(), "a" | "all" | "y" | "yes"))
    }
}

impl OpenFile {
    fn make_room(&mut self, existing: Existing) -> io::Result<()> {
        match self.synced_bytes {
            None | Some(0) => Ok(()),
            // The old text may lack its last newline.
            Some(_) if existing == Existing::Append => writeln!(self.out),
            Some(_) => self.out.get_ref().set_len(0).map(|()| self.synced_bytes = Some(0)),
        }
    }

    fn sync(&mut self) -> io::Result<()> {
        self.out.flush()?;
        let metadata = self.out.get_ref().metadata()?;
        if metadata.is_file() {
            self.out.get_ref().sync_data()?;
            self.synced_bytes = self.synced_bytes.and(Some(metadata.len()));
        }
        Ok(())
    }

    fn failure(&self, error: io::Error) -> MqError {
        Reason::RESOURCE_PROBLEM.because(format!("cannot write to {}: {error}", self.path))
    }
}

/// Also gives the length, if it is an ordinary file.
fn create(path: &Path) -> io::Result<(File, Option<u64>)> {
    let is_new = !path.exists();
    let file = File::options().append(true).create(true).open(path)?;
    if is_new {
        // Syncing a file does not sync its name.
        File::open(path.canonicalize()?.parent().expect("a file is in a folder"))?.sync_all()?;
    }
    let metadata = file.metadata()?;
    Ok((file, metadata.is_file().then_some(metadata.len())))
}
