//! Detects compression from the first bytes of a file, and decompresses.

use std::io::{self, BufRead, BufReader, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;

use super::file::InputFile;
use crate::base::{Error, Result};

pub type Bytes = Box<dyn Read + Send>;

/// Unsupported compressions: the name, the first bytes, and a command that decompresses a file.
const UNSUPPORTED: [(&str, &[u8], &str); 7] = [
    ("LZ4", b"\x04\x22\x4D\x18", "lz4 -d"),
    ("LZ4", b"\x02\x21\x4C\x18", "lz4 -d"),
    ("Unix compress", b"\x1F\x9D", "gzip -d"),
    ("lzip", b"LZIP\x01", "lzip -d"),
    ("lzop", b"\x89LZO\0", "lzop -d"),
    ("LZMA", b"\x5D\0\0", "xz -d --format=lzma"),
    ("Snappy", b"\xFF\x06\0\0sNaPpY", "snzip -d"),
];

/// The same for compressions that only the extension reveals.
const UNSUPPORTED_EXTENSIONS: [(&str, &str, &str); 6] = [
    ("Brotli", "br", "brotli -d"),
    ("zlib", "zz", "pigz -d"),
    ("Hadoop's deflate", "deflate", "hadoop fs -text"),
    ("Hadoop's Snappy", "snappy", "hadoop fs -text"),
    ("Hadoop's LZ4", "lz4", "hadoop fs -text"),
    ("LZMA", "lzma", "xz -d --format=lzma"),
];

#[derive(Clone, Copy)]
pub enum InputCompression {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl InputCompression {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            // "BZh" could start a text, so the magic number of the first block, or of the end, must follow.
            [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] | [b'B', b'Z', b'h', _, 0x17, ..] => Some(Self::Bzip2),
            [0xFD, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            _ => None,
        }
    }

    pub fn decoder(self, compressed: Bytes) -> io::Result<Bytes> {
        let compressed = BufReader::with_capacity(128 << 10, compressed);
        Ok(match self {
            Self::Gzip => Box::new(Members::new(compressed, GzDecoder::new, GzDecoder::into_inner)),
            Self::Bzip2 => Box::new(Members::new(compressed, BzDecoder::new, BzDecoder::into_inner)),
            Self::Xz => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(compressed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(compressed)?;
                decoder.window_log_max(31)?;
                Box::new(decoder)
            }
        })
    }
}

/// Whether a file that starts with `head` is compressed.
pub fn is_compressed(head: &[u8]) -> bool {
    InputCompression::of(head).is_some()
}

/// Checks a file that has none of the supported compressions. Fails if it has an unsupported one, or if its name
/// says that it is compressed.
pub fn check_uncompressed(file: &InputFile, head: &[u8]) -> Result<()> {
    let (extension, is_named_compressed) = file.extension();
    let by_magic =
        UNSUPPORTED.iter().find(|(_, magic, _)| head.starts_with(magic)).map(|&(name, _, tool)| (name, tool));
    // The extension alone is not enough, because `.br` is also used for text in Breton.
    let is_binary =
        || head.iter().any(|&byte| byte <= 8) || str::from_utf8(head).is_err_and(|bad| bad.error_len().is_some());
    let by_name = UNSUPPORTED_EXTENSIONS.iter().find(|(_, named, _)| *named == extension && is_binary());
    let error = match by_magic.or(by_name.map(|&(name, _, tool)| (name, tool))) {
        Some((name, tool)) => {
            Error::data(format!("this is compressed with {name}, and tallygram reads only gzip, zstd, bzip2 and xz"))
                .remedy(format!("decompress it first, with: {tool}"))
        }
        None if is_named_compressed && head.starts_with(b"version https://git-lfs.") => {
            Error::data("this is a Git LFS pointer, not the file itself").remedy("fetch the file with: git lfs pull")
        }
        None if is_named_compressed => {
            Error::data("its name says that it is compressed, but its content is not gzip, zstd, bzip2 or xz")
                .remedy("download or copy it again")
                .remedy("rename it if it is plain text")
        }
        None => return Ok(()),
    };
    Err(error.in_file(file.path()))
}

/// Decodes the members of a gzip or bzip2 file, one after another. Zeros may follow the last one if the file was
/// padded to a block size. The libraries' own decoders would report those as a damaged member.
struct Members<D> {
    decoder: Option<D>,
    start: fn(BufReader<Bytes>) -> D,
    end: fn(D) -> BufReader<Bytes>,
}

impl<D> Members<D> {
    fn new(compressed: BufReader<Bytes>, start: fn(BufReader<Bytes>) -> D, end: fn(D) -> BufReader<Bytes>) -> Self {
        Self { decoder: Some(start(compressed)), start, end }
    }
}

impl<D: Read> Read for Members<D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = self.decoder.as_mut().filter(|_| !buffer.is_empty()) {
            if let size @ 1.. = decoder.read(buffer)? {
                return Ok(size);
            }
            let mut compressed = (self.end)(self.decoder.take().expect("a member has just ended"));
            if compressed.fill_buf()?.first().is_some_and(|&byte| byte != 0) {
                self.decoder = Some((self.start)(compressed));
            } else if compressed.bytes().find(|byte| !matches!(byte, Ok(0))).transpose()?.is_some() {
                // Zeros with more data after them are a hole from a failed download. Members have been lost.
                return Err(io::Error::other("it has a run of zeros in the middle"));
            }
        }
        Ok(0)
    }
}
