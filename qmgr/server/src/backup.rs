//! Backups. One is a private folder with a store, the queue manager's other files, and its home's authority.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use weir_security::HomeAuthority;
use weir_store::Audit;
use weir_tls::files::{self, in_file};
use weir_types::Name;
use weir_wire::Home;

use crate::folder::{KEYS, Result, STORE, USERS, at, build_folder};
use crate::{Folder, LifecycleError, start_script};

const CONTENTS: &str = "contents";
const HOME: &str = "home";

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    qmgr: Name,
    /// With their checksums. The store and the authority have their own.
    files: BTreeMap<PathBuf, String>,
}

impl Folder {
    /// If it is running, `ask` must have it take a snapshot.
    pub fn back_up(&self, to: &Path, ask: impl FnOnce() -> Result<()>) -> Result<Audit> {
        let to = &std::path::absolute(to).map_err(at(to))?;
        if to.exists() && fs::read_dir(to).map_err(at(to))?.next().is_some() {
            return Err(in_file(to)("it is not empty, and a backup needs a folder of its own").into());
        }
        let real = |path: &Path| fs::canonicalize(path).map_err(at(path));
        if real(to.parent().unwrap_or(to))?.starts_with(real(&self.home.qmgrs_folder())?) {
            return Err(in_file(to)("a backup cannot be among the queue managers").into());
        }
        if let Some(fault) = self.faults_of_small_files().next() {
            return Err(LifecycleError::Refused(format!("nothing was copied. {fault}")));
        }
        build_folder(to, |draft| {
            let audit = self.with_still_store(ask, |store| copy_store(store, draft))?;
            HomeAuthority::adopt(&Home::new(draft.join(HOME)), &self.home)?;
            let copy = |file: PathBuf| Ok((file.clone(), copy_file(&file, &self.path, draft)?));
            let files = self.small_files()?.into_iter().map(copy).collect::<Result<_>>()?;
            files::update_json(&draft.join(CONTENTS), |contents| {
                *contents = Contents { qmgr: self.name, files };
                Ok(audit)
            })
        })
    }

    /// Also says whether its certificate was issued anew, as the home has another authority than it had.
    pub fn restore(home: &Home, name: Name, from: &Path) -> Result<(Audit, bool)> {
        let Contents { qmgr, files } = files::read_json(&from.join(CONTENTS))?;
        if qmgr.is_blank() {
            return Err(in_file(from)(format!("it is not a backup: it has no file `{CONTENTS}`")).into());
        }
        if qmgr != name {
            return Err(in_file(from)(format!("it is a backup of {qmgr}, not of {name}")).into());
        }
        let mut outcome = Default::default();
        Self::assemble(home, name, |draft| {
            for (file, checksum) in &files {
                let is_inside = file.components().all(|part| matches!(part, Component::Normal(_)));
                if !is_inside || copy_file(file, from, &draft.path)? != *checksum {
                    return Err(
                        in_file(&from.join(file))("it is damaged: it is not what was backed up").into()
                    );
                }
            }
            let audit = copy_store(&from.join(STORE), &draft.path)?;
            let has_moved = !HomeAuthority::adopt(home, &Home::new(from.join(HOME)))?;
            if has_moved {
                HomeAuthority::open(home)?.issue(name, &draft.keys())?;
            }
            outcome = (audit, has_moved);
            Ok(())
        })?;
        Ok(outcome)
    }

    /// Relative to its folder. The rest are made again at a start.
    fn small_files(&self) -> Result<Vec<PathBuf>> {
        let roots = [KEYS, USERS, start_script::SETTING].map(|name| self.path.join(name));
        let mut files = Vec::new();
        for entry in
            roots.iter().filter(|root| root.exists()).flat_map(|root| WalkDir::new(root).follow_links(true))
        {
            let entry = entry.map_err(in_file(&self.path))?;
            files.extend(
                entry
                    .path()
                    .strip_prefix(&self.path)
                    .ok()
                    .filter(|_| entry.file_type().is_file())
                    .map(Path::to_owned),
            );
        }
        Ok(files)
    }
}

fn copy_store(store: &Path, into: &Path) -> Result<Audit> {
    let audit = weir_store::copy(store, &into.join(STORE)).map_err(at(store))?;
    match audit.faults.first() {
        None => Ok(audit),
        Some(fault) => Err(LifecycleError::Refused(format!(
            "{} is damaged, so nothing was copied. {fault}",
            store.display()
        ))),
    }
}

/// Returns its checksum.
fn copy_file(file: &Path, from: &Path, to: &Path) -> Result<String> {
    let bytes = fs::read(from.join(file)).map_err(at(&from.join(file)))?;
    files::write_unsealed(&to.join(file), &bytes)?;
    Ok(files::checksum(&bytes))
}
