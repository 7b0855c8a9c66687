//! Properties as the XML of an MQRFH2's folders.

use std::mem::take;

use indexmap::IndexMap;
use quick_xml::Reader;
use quick_xml::escape::{partial_escape, unescape};
use quick_xml::events::{BytesStart, Event};

use super::{
    CopyOptions, PROPERTY_COUNT_MAX, Properties, Property, PropertyDescriptor, PropertyValue, name, too_many,
};
use crate::{MqError, MqResult, Reason};

/// Any other folder holds properties only if it says so.
const PROPERTY_FOLDERS: [&str; 15] = [
    "ibm",
    "jms",
    "mcd",
    "mq",
    "mq_svc",
    "mq_usr",
    "mqema",
    "mqext",
    "mqps",
    "mqpse",
    "mqtt",
    "sib",
    "sib_context",
    "sib_usr",
    "usr",
];
const COPY_WORDS: [(&str, CopyOptions); 5] = [
    ("all", CopyOptions::ALL),
    ("forward", CopyOptions::FORWARD),
    ("publish", CopyOptions::PUBLISH),
    ("reply", CopyOptions::REPLY),
    ("report", CopyOptions::REPORT),
];
const SUPPORT_ATTRIBUTES: [(&str, &str, i32); 2] = [
    ("sr", "required", PropertyDescriptor::REQUIRED),
    ("sx", "local", PropertyDescriptor::REQUIRED_IF_LOCAL),
];

/// A group's name is written once, and is in the full name of each member. So the full names are
/// limited to this much, and so many times the folders' length.
const NAME_BYTES_FREE: usize = 64 << 10;
const NAME_BYTES_PER_BYTE: usize = 16;

/// What has been read from one message's folders.
#[derive(Default)]
pub(super) struct Folders {
    pub properties: Properties,
    /// Whether they hold something that the properties do not: a repeat of a name, an element that
    /// cannot name a property, or text outside any value.
    pub has_surplus: bool,
    leaves: usize,
    name_bytes: usize,
    text_bytes: usize,
}

impl Folders {
    /// Adds the folder's properties, unless it is not a folder of properties, and says which it was.
    pub fn read(&mut self, text: &str) -> MqResult<bool> {
        let text = text.trim_end_matches([' ', '\0']).trim_start_matches('\u{feff}').trim_start();
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let Ok(Event::Start(root)) = reader.read_event() else { return Ok(false) };
        let mut path = root.name().0.to_owned();
        if !PROPERTY_FOLDERS.contains(&path.as_str())
            && attribute(&root, "content").as_deref() != Some("properties")
        {
            return Ok(false);
        }
        self.text_bytes += text.len();
        // The length of the path before each open element, the innermost one if it has no children,
        // and the text since the last tag.
        let (mut open, mut leaf, mut content) = (vec![0], None, String::new());
        while !open.is_empty() {
            match reader.read_event().map_err(malformed)? {
                Event::Start(element) => {
                    open.push(path.len());
                    path.extend([".", element.name().0]);
                    if path.len() > name::LENGTH_MAX {
                        return Err(malformed("its elements nest too deeply"));
                    }
                    self.pass_over(&take(&mut content));
                    leaf = Some(element);
                }
                Event::End(_) => {
                    match leaf.take() {
                        Some(element) => self.add(&path, &element, &take(&mut content))?,
                        None => self.pass_over(&take(&mut content)),
                    }
                    path.truncate(open.pop().unwrap_or_default());
                }
                Event::Text(part) => content.push_str(&part),
                Event::CData(part) => content.push_str(&part),
                Event::GeneralRef(entity) => {
                    content.push_str(&unescape(&["&", &entity, ";"].concat()).map_err(malformed)?)
                }
                Event::Eof => return Err(malformed("an element is not closed")),
                _ => {}
            }
        }
        Ok(true)
    }

    fn pass_over(&mut self, text: &str) {
        self.has_surplus |= !text.trim().is_empty();
    }

    /// Where a name is repeated the first stands.
    fn add(&mut self, path: &str, element: &BytesStart, text: &str) -> MqResult<()> {
        (self.leaves, self.name_bytes) = (self.leaves + 1, self.name_bytes + path.len());
        if self.leaves > PROPERTY_COUNT_MAX {
            return Err(too_many());
        }
        if self.name_bytes > NAME_BYTES_FREE + NAME_BYTES_PER_BYTE * self.text_bytes {
            return Err(Reason::PROPERTIES_TOO_BIG.because(format!(
                "the full names in an MQRFH2 come to at most {NAME_BYTES_FREE} bytes and {NAME_BYTES_PER_BYTE} times its folders' length"
            )));
        }
        if name::check(path).is_err() || self.properties.property(path).is_some() {
            self.has_surplus = true;
            return Ok(());
        }
        self.properties.insert(path, property(element, text)?).map(drop)
    }
}

fn property(element: &BytesStart, text: &str) -> MqResult<Property> {
    let has = |name, wanted| attribute(element, name).is_some_and(|value| value == wanted);
    let value = if has("xsi:nil", "true") {
        PropertyValue::Null
    } else {
        let data_type = attribute(element, "dt").unwrap_or_else(|| "string".into());
        PropertyValue::parse(&data_type, text)
            .ok_or_else(|| malformed(format!("the value of {:?} does not fit its dt", element.name().0)))?
    };
    let copy = |words: String| {
        let named = COPY_WORDS.iter().filter(|(word, _)| words.split(',').any(|own| own.trim() == *word));
        if words == "default" { CopyOptions::DEFAULT } else { named.map(|&(_, option)| option).collect() }
    };
    let support = SUPPORT_ATTRIBUTES.iter().find(|(name, word, _)| has(name, word));
    let descriptor = PropertyDescriptor {
        support: support.map_or(PropertyDescriptor::OPTIONAL, |&(.., support)| support),
        is_user_context: has("context", "user"),
        copy: attribute(element, "copy").map_or(CopyOptions::DEFAULT, copy),
    };
    Ok(Property { value, descriptor })
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(element.try_get_attribute(name).ok()??.value.into())
}

fn malformed(why: impl std::fmt::Display) -> MqError {
    Reason::RFH_ERROR.because(format!("a folder of the MQRFH2 is malformed: {why}"))
}

/// One text for each folder.
pub(super) fn write(properties: &Properties) -> impl Iterator<Item = String> {
    let mut folders: IndexMap<&str, Vec<_>> = IndexMap::new();
    properties.iter().for_each(|member| folders.entry(name::folder(member.0)).or_default().push(member));
    folders.into_iter().map(|(folder, members)| write_folder(folder, &members))
}

fn write_folder(folder: &str, members: &[(&str, &Property)]) -> String {
    let marker = if PROPERTY_FOLDERS.contains(&folder) { "" } else { " content='properties'" };
    let (mut xml, mut open) = (format!("<{folder}{marker}>"), vec![folder]);
    for (name, property) in members {
        let mut groups: Vec<_> = name.split('.').collect();
        let element = groups.pop().unwrap_or_default();
        let shared = open.iter().zip(&groups).take_while(|(one, other)| one == other).count();
        xml.extend(open[shared..].iter().rev().flat_map(|group| ["</", group, ">"]));
        xml.extend(groups[shared..].iter().flat_map(|group| ["<", group, ">"]));
        open = groups;
        let value = partial_escape(property.value.to_string());
        xml.extend(["<", element, &attributes(property), ">", &value, "</", element, ">"]);
    }
    xml.extend(open.iter().rev().flat_map(|group| ["</", group, ">"]));
    xml
}

fn attributes(Property { value, descriptor }: &Property) -> String {
    let copy = (descriptor.copy != CopyOptions::DEFAULT).then(|| {
        let words = COPY_WORDS.iter().filter(|(_, option)| descriptor.copy.contains(*option));
        let words: Vec<_> = words.map(|&(word, _)| word).collect();
        if words.is_empty() { "none".into() } else { words.join(",") }
    });
    let support = SUPPORT_ATTRIBUTES.iter().find(|(.., support)| *support == descriptor.support);
    let all = [
        value.data_type().map(|data_type| ("dt", data_type)),
        (*value == PropertyValue::Null).then_some(("xsi:nil", "true")),
        support.map(|&(name, word, _)| (name, word)),
        descriptor.is_user_context.then_some(("context", "user")),
        copy.as_deref().map(|words| ("copy", words)),
    ];
    all.into_iter().flatten().flat_map(|(name, word)| [" ", name, "='", word, "'"]).collect()
}
