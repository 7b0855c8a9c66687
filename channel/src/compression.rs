//! COMPMSG. Each message's data is compressed alone, so that its length says nothing of another's.

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use serde::{Deserialize, Serialize};
use strum::EnumString;
use weir_objects::{Attr, Object};

const ZLIB_FAST_LEVEL: u8 = 1;
const ZLIB_HIGH_LEVEL: u8 = 9;
/// LZ4 allocates the length that is claimed, and no data of its expands by more than this.
const LZ4_RATIO_MAX: usize = 255;

/// The discriminants are MQCOMPRESS_ values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Compression {
    #[default]
    None = 0,
    Rle = 1,
    ZlibFast = 2,
    ZlibHigh = 4,
    Lz4Fast = 16,
    Lz4High = 32,
}

impl Compression {
    const ANY: [Self; 5] = [Self::Lz4Fast, Self::ZlibFast, Self::Lz4High, Self::ZlibHigh, Self::Rle];

    pub(crate) fn listed_by(channel: &Object) -> Vec<Self> {
        let meant = |word: &String| word.parse().map_or(Self::ANY.into(), |one| vec![one]);
        channel.shown(Attr::COMPMSG).iter().flat_map(meant).collect()
    }

    /// The first of the sender's that the receiver also lists.
    pub(crate) fn choose(offered: &[Self], receiver: &Object) -> Self {
        let accepted = Self::listed_by(receiver);
        offered.iter().copied().find(|one| *one == Self::None || accepted.contains(one)).unwrap_or_default()
    }

    /// `None` unless it comes out shorter.
    pub(crate) fn compress(self, data: &[u8]) -> Option<Vec<u8>> {
        let compressed = match self {
            Self::None => return None,
            Self::ZlibFast => compress_to_vec_zlib(data, ZLIB_FAST_LEVEL),
            Self::ZlibHigh => compress_to_vec_zlib(data, ZLIB_HIGH_LEVEL),
            Self::Rle | Self::Lz4Fast | Self::Lz4High => lz4_flex::block::compress(data),
        };
        (compressed.len() < data.len()).then_some(compressed)
    }

    /// `None` unless it comes to exactly `length` bytes. It never makes more.
    pub(crate) fn expand(self, data: &[u8], length: usize) -> Option<Vec<u8>> {
        let expanded = match self {
            Self::None => None,
            Self::ZlibFast | Self::ZlibHigh => decompress_to_vec_zlib_with_limit(data, length).ok(),
            _ if length > LZ4_RATIO_MAX * data.len() => None,
            Self::Rle | Self::Lz4Fast | Self::Lz4High => lz4_flex::block::decompress(data, length).ok(),
        };
        expanded.filter(|expanded| expanded.len() == length)
    }
}
