//! `runmqlsr` claims a port by holding a lock on a file. The queue manager listens there for as long
//! as the lock is held, whenever it runs.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use weir_objects::{Attr, Kind, Object};

use crate::{Folder, Server};

const NAME_PREFIX: &str = "SYSTEM.LISTENER.TCP.";

pub struct PortClaim {
    pub listener: Object,
    pub process_id: i32,
    file: File,
}

impl Folder {
    /// The claim lasts until it is dropped, or its process ends.
    pub fn claim_port(&self, port: u16, address: &str, backlog: u32) -> io::Result<PortClaim> {
        fs::create_dir_all(self.claims())?;
        let mut file =
            File::options().create(true).append(true).open(self.claims().join(port.to_string()))?;
        file.try_lock().map_err(|_| io::Error::other(format!("another runmqlsr has port {port}")))?;
        file.set_len(0)?;
        writeln!(file, "{}\n{backlog}\n{address}", std::process::id())?;
        Ok(PortClaim {
            listener: listener(port, address, backlog),
            process_id: std::process::id() as i32,
            file,
        })
    }

    pub fn port_claims(&self) -> Vec<PortClaim> {
        let read = |entry: io::Result<fs::DirEntry>| {
            let (entry, mut text) = (entry.ok()?, String::new());
            let mut file = File::open(entry.path()).ok().filter(|file| file.try_lock_shared().is_err())?;
            file.read_to_string(&mut text).ok()?;
            let [process_id, backlog, address] = text.lines().collect::<Vec<_>>()[..] else { return None };
            let listener =
                listener(entry.file_name().to_str()?.parse().ok()?, address, backlog.parse().ok()?);
            Some(PortClaim { listener, process_id: process_id.parse().ok()?, file })
        };
        fs::read_dir(self.claims()).into_iter().flatten().filter_map(read).collect()
    }

    fn claims(&self) -> PathBuf {
        self.path.join("listeners")
    }
}

fn listener(port: u16, address: &str, backlog: u32) -> Object {
    Object::new(Kind::Listener, &format!("{NAME_PREFIX}{port}"))
        .with(Attr::PORT, u32::from(port))
        .with(Attr::IPADDR, address)
        .with(Attr::BACKLOG, backlog)
}

impl PortClaim {
    pub fn wait_for_release(&self) -> io::Result<()> {
        self.file.lock_shared().and_then(|()| self.file.unlock())
    }
}

/// If the listener is there for a claim, stops it when that ends.
pub fn stop_on_release(server: &Arc<Server>, listener: &Object) {
    let Some(claim) = server.folder.port_claims().into_iter().find(|claim| claim.listener == *listener)
    else {
        return;
    };
    let server = Arc::downgrade(server);
    std::thread::spawn(move || {
        if let Some(server) = claim.wait_for_release().ok().and_then(|()| server.upgrade()) {
            server
                .runtime
                .clone()
                .spawn(async move { server.listeners.stop(claim.listener.object_name()).await });
        }
    });
}
