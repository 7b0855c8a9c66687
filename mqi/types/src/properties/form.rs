//! The forms in which a message can hold its properties: beside its data, or in it as an MQRFH2.
//! It is kept as it was put, so an MQRFH2 that nothing needs to change comes back byte for byte.

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::chain::{self, Chain};
use super::{Properties, name};
use crate::{Message, MqResult, Reason};

/// A program from before there were properties knows these folders.
const COMPATIBLE_FOLDERS: [&str; 4] = ["mcd", "jms", "usr", "mqext"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PropertyForm {
    /// Nothing is moved.
    AsPut,
    /// The data is as it was put, and the properties beside it are dropped.
    DataAsPut,
    /// All are beside the data, as for a message handle.
    Apart,
    /// All are in an MQRFH2.
    Header,
    Dropped,
}

/// What can be said of a message's forms without its data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// The data's length with no properties in it.
    pub bare: u32,
    /// The data's length with all of them in it.
    pub with_header: u32,
    /// Whether PROPCTL(COMPAT) keeps them, as it does folders that hold more than properties.
    pub is_compatible: bool,
}

impl PropertyForm {
    /// The length of the data in this form, given its length as it was put.
    pub fn length(self, length: u32, shape: Option<&Shape>) -> u32 {
        match (self, shape) {
            (Self::Apart | Self::Dropped, Some(shape)) => shape.bare,
            (Self::Header, Some(shape)) => shape.with_header,
            _ => length,
        }
    }
}

impl Message {
    /// Gives RFH_ERROR for an MQRFH2 that is malformed. Everything else here takes one for data.
    pub fn check_headers(&self) -> MqResult<()> {
        Chain::read(&self.descriptor, &self.body)?.folders.properties.merged(&self.properties).map(drop)
    }

    /// Gives RFH_ERROR if taking the properties out of its MQRFH2 would lose something.
    pub fn check_separable(&self) -> MqResult<()> {
        if Chain::read(&self.descriptor, &self.body).is_ok_and(|chain| chain.folders.has_surplus) {
            return Err(Reason::RFH_ERROR.because(
                "a folder of properties repeats a name, has one that no property can, or has text outside a value",
            ));
        }
        Ok(())
    }

    /// Those in an MQRFH2 and those beside the data, which win.
    pub fn all_properties(&self) -> Properties {
        self.chain().map_or(Properties::NONE, |(_, all)| all)
    }

    /// `None` if the message has no properties, and so is the same in every form.
    pub fn shape(&self) -> Option<Shape> {
        let (chain, all) = self.chain()?;
        let bare = self.body.len() - chain.length + chain.bare_length();
        let with_header =
            if self.properties.is_empty() { self.body.len() } else { bare + chain::rfh2(&all).len() };
        Some(Shape {
            bare: bare as u32,
            with_header: with_header.try_into().unwrap_or(u32::MAX),
            is_compatible: chain.folders.has_surplus
                || all.iter().any(|(full, _)| COMPATIBLE_FOLDERS.contains(&name::folder(full))),
        })
    }

    pub fn in_form(self, form: PropertyForm) -> Self {
        let found = match form {
            PropertyForm::AsPut => None,
            PropertyForm::DataAsPut => return Self { properties: Properties::NONE, ..self },
            PropertyForm::Header if self.properties.is_empty() => None,
            _ => self.chain(),
        };
        let Some((chain, all)) = found else { return self };
        let (inside, properties) = match form {
            PropertyForm::Header => (all, Properties::NONE),
            PropertyForm::Apart => (Properties::NONE, all),
            _ => (Properties::NONE, Properties::NONE),
        };
        if inside.is_empty() && !chain.has_property_folders {
            return Self { properties, ..self };
        }
        let (data, mut descriptor) = (self.body.slice(chain.length..), self.descriptor);
        let (first, headers) = chain.write(&inside);
        first.put_in(&mut descriptor);
        Self { descriptor, body: headers.into(), properties }.followed_by(data)
    }

    /// The length of the MQ headers at the front of the data.
    pub fn headers_length(&self) -> usize {
        let chain = Chain::read(&self.descriptor, &self.body);
        chain.unwrap_or_else(|_| Chain::leading(&self.descriptor, &self.body)).length
    }

    /// The message with more data at its end.
    pub fn followed_by(self, more: Bytes) -> Self {
        let body = if self.body.is_empty() { more } else { [&self.body[..], &more].concat().into() };
        Self { body, ..self }
    }

    /// The headers and all the properties, if there are any properties.
    fn chain(&self) -> Option<(Chain, Properties)> {
        if self.properties.is_empty() && !Chain::is_possible(&self.descriptor) {
            return None;
        }
        let read = Chain::read(&self.descriptor, &self.body)
            .and_then(|chain| chain.folders.properties.merged(&self.properties).map(|all| (chain, all)));
        let (chain, all) =
            read.unwrap_or_else(|_| (Chain::leading(&self.descriptor, &self.body), self.properties.clone()));
        (chain.has_property_folders || !all.is_empty()).then_some((chain, all))
    }
}
