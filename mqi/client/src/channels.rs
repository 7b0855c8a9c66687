//! Which channels a client tries: the application's, MQSERVER's, or those of a table.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use url::Url;
use weir_types::{MqResult, Reason};
use weir_wire::{ClientChannel, TABLE_FILE, Table};

use crate::Connector;

const TABLE_BYTES_MAX: u64 = 16 << 20;

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(crate) fn is_in_environment() -> bool {
    ["MQSERVER", "MQCCDTURL", "MQCHLLIB"].into_iter().any(|name| variable(name).is_some())
}

/// In the order to try them, and never none.
pub(crate) fn candidates(connector: &Connector) -> MqResult<Vec<ClientChannel>> {
    if let Some(channel) = &connector.channel {
        return Ok(vec![channel.clone()]);
    }
    if let Some(server) = variable("MQSERVER").filter(|_| connector.table.is_none()) {
        return Ok(vec![
            server
                .parse()
                .map_err(|fault| Reason::Q_MGR_NAME_ERROR.because(format!("MQSERVER is wrong: {fault}")))?,
        ]);
    }
    let (path, group) = (table_path(connector)?, connector.qmgr.trim_start_matches('*'));
    let table = read_table(&path)?;
    let channels: Vec<_> =
        table.channels().iter().filter(|channel| channel.qmgr.trim_end() == group).cloned().collect();
    if channels.is_empty() {
        return Err(Reason::Q_MGR_NAME_ERROR
            .because(format!("{} has no channel for queue manager {group:?}", path.display())));
    }
    // Sorting by these keys draws each channel first in proportion to its weight.
    let turn = |weight: u32| if weight == 0 { 0.0 } else { -rand::random::<f64>().ln() / f64::from(weight) };
    let mut drawn: Vec<_> = channels.into_iter().map(|channel| (turn(channel.weight), channel)).collect();
    drawn.sort_by(|(one, first), (other, second)| one.total_cmp(other).then(first.name.cmp(&second.name)));
    Ok(drawn.into_iter().map(|(_, channel)| channel).collect())
}

/// Where the connector, MQCCDTURL or MQCHLLIB says that the channel table is.
pub fn table_path(connector: &Connector) -> MqResult<PathBuf> {
    let path_of = |location: String| match Url::parse(&location) {
        Ok(url) => url.to_file_path().ok().filter(|_| url.scheme() == "file").ok_or_else(|| {
            Reason::CCDT_URL_ERROR.because(format!(
                "Weir reads a channel table only from a file, not by {}: fetch it first",
                url.scheme()
            ))
        }),
        Err(_) => Ok(PathBuf::from(location)),
    };
    match (connector.table.clone().or_else(|| variable("MQCCDTURL")), variable("MQCHLLIB")) {
        (Some(location), _) => path_of(location),
        (None, Some(folder)) => Ok(path_of(folder)?.join(variable("MQCHLTAB").unwrap_or(TABLE_FILE.into()))),
        (None, None) => Err(Reason::Q_MGR_NAME_ERROR.because(
            "a client needs a channel: set MQSERVER to CHANNEL/TCP/host(port), or MQCCDTURL to a table",
        )),
    }
}

pub fn read_table(path: &Path) -> MqResult<Table> {
    read(path).map_err(|fault| Reason::CCDT_URL_ERROR.because(format!("{}: {fault}", path.display())))
}

fn read(path: &Path) -> Result<Table, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| DecodeReaderBytes::new(file).take(TABLE_BYTES_MAX + 1).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    if bytes.len() as u64 > TABLE_BYTES_MAX {
        return Err("a table has at most 16 MiB".into());
    }
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').parse()
}
