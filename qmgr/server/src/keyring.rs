//! The queue manager's keys, read again whenever their files change.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use weir_objects::{Attr, Object};
use weir_security::{HomeAuthority, SecurityError};
use weir_tls::files::Stamp;
use weir_tls::rustls::sign::CertifiedKey;
use weir_tls::{Certificate, CipherSpec, Keys};

use crate::Folder;

const WARNING_LEAD: SignedDuration = SignedDuration::from_hours(30 * 24);

pub struct Keyring {
    folder: Folder,
    /// With the SSLKEYR that they were read under.
    loaded: Mutex<Option<(String, Stamp, Arc<Keys>)>>,
}

/// What one end of a channel uses for TLS.
pub struct ChannelKeys {
    pub keys: Arc<Keys>,
    pub ciphers: CipherSpec,
    pub certificate: Arc<CertifiedKey>,
}

impl Keyring {
    pub fn new(folder: Folder) -> Self {
        Self { folder, loaded: Mutex::default() }
    }

    pub fn current(&self, qmgr: &Object) -> Result<Arc<Keys>, String> {
        let (usual, repository) = (self.folder.keys(), qmgr.text(Attr::SSLKEYR));
        let chosen = usual.clone().with_repository(repository);
        let folders = chosen.as_ref().unwrap_or(&usual);
        let (stamp, mut loaded) = (folders.stamp(), self.loaded.lock());
        if let Some((.., keys)) =
            loaded.as_ref().filter(|(under, then, _)| under == repository && *then == stamp)
        {
            return Ok(Arc::clone(keys));
        }
        let mut keys = Keys::load(folders).map_err(|error| error.to_string())?;
        keys.pki = chosen.and(keys.pki);
        Ok(Arc::clone(&loaded.insert((repository.into(), stamp, keys.into())).2))
    }

    /// With no channel, or a blank SSLCIPH, that is Weir's own certificate and any cipher.
    /// The error says why the channel cannot run.
    pub fn for_channel(&self, qmgr: &Object, channel: Option<&Object>) -> Result<ChannelKeys, String> {
        let keys = self.current(qmgr)?;
        let secured = channel.filter(|channel| !channel.is_default(Attr::SSLCIPH));
        // On IBM MQ the queue manager's TLS settings guard only the channels that set SSLCIPH.
        channel.into_iter().chain(secured.and(Some(qmgr))).try_for_each(check_protections)?;
        let (ciphers, certificate): (CipherSpec, _) = match secured {
            Some(channel) => {
                let label = Some(channel.shown(Attr::CERTLABL).concat()).filter(|label| !label.is_empty());
                (
                    channel.text(Attr::SSLCIPH).parse()?,
                    keys.imported(label.as_deref().unwrap_or(qmgr.text(Attr::CERTLABL)))?
                        .or(keys.own.clone()),
                )
            }
            None => (CipherSpec::default(), keys.own.clone()),
        };
        let certificate =
            certificate.ok_or("the queue manager has no certificate: `weir cert renew` issues one")?;
        match secured.filter(|channel| {
            !crate::channels::life::dials(channel) && !ciphers.suits_key(certificate.key.algorithm())
        }) {
            Some(channel) => Err(format!(
                "SSLCIPH({}) needs another kind of key than its certificate's {:?}: import one with `weir cert import`, \
                 or use ANY_TLS12_OR_HIGHER at both ends",
                channel.text(Attr::SSLCIPH),
                certificate.key.algorithm()
            )),
            None => Ok(ChannelKeys { keys, ciphers, certificate }),
        }
    }

    /// Renews Weir's own certificate in good time, and warns of the others.
    pub fn look_after(&self, qmgr: &Object) {
        if let Err(error) = self.renew_if_due(qmgr) {
            tracing::error!("The queue manager's certificate cannot be renewed: {error}.");
        }
        let Ok(keys) = self.current(qmgr) else { return };
        let Ok(pki) = &keys.pki else { return };
        let labelled = pki.labelled.iter().map(|(label, key)| (format!("labelled {label:?}"), &key.cert[0]));
        for (title, encoded) in
            labelled.chain(pki.authorities.iter().map(|one| ("of an authority".into(), one)))
        {
            let is_near = |certificate: &Certificate| {
                certificate.expires.duration_since(Timestamp::now()) < WARNING_LEAD
            };
            if let Some(Certificate { subject, expires, .. }) =
                Certificate::parse(encoded).ok().filter(is_near)
            {
                tracing::warn!(
                    "The certificate {title}, {subject}, is valid only until {expires}: `weir cert import` replaces it."
                );
            }
        }
    }

    fn renew_if_due(&self, qmgr: &Object) -> Result<(), SecurityError> {
        let own = self.current(qmgr).map_err(SecurityError::Refused)?.own.clone();
        let certificate = own.and_then(|own| Certificate::parse(&own.cert[0]).ok());
        if certificate.is_none_or(|certificate| weir_security::is_due_for_renewal(&certificate)) {
            HomeAuthority::open(&self.folder.home)?.issue(self.folder.name, &self.folder.keys())?;
            tracing::info!("The queue manager's certificate has been renewed.");
        }
        Ok(())
    }
}

/// Refuses what is meant to be guarded by something that Weir lacks.
fn check_protections(object: &Object) -> Result<(), String> {
    let lack = |&(attr, _): &(Attr, _)| {
        object.lacking_protection(attr).map(|lack| format!("{attr} is set on {}, and {lack}", object.name()))
    };
    object.kind().attributes().iter().find_map(lack).map_or(Ok(()), Err)
}
