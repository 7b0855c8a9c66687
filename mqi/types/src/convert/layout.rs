//! What each built-in format holds, as far as conversion needs to know.

use Part::*;

use crate::Text;

pub enum Content {
    Text,
    Pcf,
    Header(&'static [Part]),
}

#[derive(Clone, Copy)]
pub enum Part {
    Integers(usize),
    /// One text field of this many bytes.
    Characters(usize),
    Bytes(usize),
    /// StrucId, Version and StrucLength.
    Preamble,
    /// The Encoding, CodedCharSetId and Format of what follows the header.
    Next,
    /// As `Next`, but the first two are unused: what follows is in the header's own form.
    NextFormat,
    /// The rest are whatever remains of StrucLength.
    OtherIntegers,
    OtherCharacters,
    OtherPcf,
    /// NameValueCCSID and the folders of an MQRFH2, whose text is never converted.
    Folders,
}

#[rustfmt::skip]
pub fn content(format: Text<8>) -> Option<Content> {
    const NAME: Part = Characters(48);
    const SHORT: Part = Characters(4);
    const WORD: Part = Characters(8);
    Some(Content::Header(match format.trimmed() {
        b"MQSTR" | b"MQCMD1" | b"MQCMD2" => return Some(Content::Text),
        b"MQADMIN" | b"MQEVENT" | b"MQPCF" => return Some(Content::Pcf),
        b"MQDEAD" => &[SHORT, Integers(2), NAME, NAME, Next, Integers(1), Characters(28), WORD, WORD],
        b"MQHMDE" => &[Preamble, Next, Integers(1), Bytes(24), Integers(4)],
        b"MQHRF" => &[Preamble, Next, Integers(1), OtherCharacters],
        b"MQHRF2" => &[Preamble, Next, Integers(1), Folders],
        b"MQHEPCF" => &[Preamble, Next, Integers(1), OtherPcf],
        b"MQHWIH" => &[Preamble, Next, Integers(1), Characters(32), WORD, Bytes(16), Characters(32)],
        b"MQIMS" => &[Preamble, NextFormat, Integers(1), WORD, WORD, WORD, WORD, Bytes(16), SHORT],
        b"MQCICS" => &[
            Preamble, NextFormat, Integers(12), Bytes(8), SHORT, SHORT, WORD, WORD, WORD,
            SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, WORD, WORD, OtherIntegers,
        ],
        b"MQTRIG" => &[
            SHORT, Integers(1), NAME, NAME, Characters(64), Integers(1),
            Characters(256), Characters(128), Characters(128),
        ],
        b"MQXMIT" => &[
            SHORT, Integers(1), NAME, NAME, SHORT, Integers(5), Next, Integers(2), Bytes(48), Integers(1),
            NAME, NAME, Characters(12), Bytes(32), Characters(32), Integers(1), Characters(28), WORD, WORD, SHORT,
        ],
        _ => return None,
    }))
}
