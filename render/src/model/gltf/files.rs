//! Where a glTF file's bytes are: in its own chunks, in data URIs or in other files.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::{Loader, ModelError, Result, at_most, broken, ensure, limits};

/// The JSON, and the binary chunk if it is a GLB file that has one.
pub(super) fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    if !file.starts_with(b"glTF") {
        return Ok((file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file), None));
    }
    ensure(file.get(4..8) == Some(&[2, 0, 0, 0]), "its GLB version is not 2")?;
    let json = file.get(12..).and_then(|chunks| chunk(chunks, b"JSON"));
    let (json, rest) = json.ok_or_else(|| broken("its JSON chunk is cut short"))?;
    Ok((json, chunk(rest, b"BIN\0").map(|(binary, _)| binary)))
}

/// The first chunk's content and what follows it.
fn chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<(&'a [u8], &'a [u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
}

impl<'a> Loader<'a, '_> {
    pub(super) fn read_buffers(&mut self, binary: Option<&'a [u8]>) -> Result<()> {
        for buffer in &self.root.buffers {
            let bytes = match &buffer.uri {
                Some(uri) => Cow::Owned(self.fetch(uri)?),
                None => binary.ok_or_else(|| broken("its binary chunk is cut short"))?.into(),
            };
            self.buffers.push(bytes);
        }
        Ok(())
    }

    pub(super) fn fetch(&mut self, uri: &str) -> Result<Vec<u8>> {
        let bytes = match uri.strip_prefix("data:") {
            Some(data) => {
                let (_, text) = data
                    .split_once(";base64,")
                    .ok_or_else(|| broken("a data URI is not base64"))?;
                STANDARD_NO_PAD.decode(text.trim_end_matches('=')).map_err(broken)?
            }
            None => {
                let path = relative_path(uri).ok_or_else(|| {
                    broken(format!("{uri:?} is not a path in the model's folder"))
                })?;
                (self.resolve)(&path).ok_or(ModelError::Missing(path))?
            }
        };
        at_most(bytes.len(), limits::FILE_BYTES, "bytes in a file")?;
        // Even an empty file costs a fetch, so that their number has a bound.
        self.budget.take::<u8>(bytes.len().max(256 << 10))?;
        Ok(bytes)
    }
}

/// Undoes percent-encoding, and refuses whatever could lead out of a folder.
fn relative_path(uri: &str) -> Option<String> {
    let mut pieces = uri.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    let path = String::from_utf8(bytes).ok()?;
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|&part| part != ".").collect();
    let is_plain = |part: &&str| !matches!(*part, "" | "..") && !part.contains([':', '\0']);
    (!parts.is_empty() && parts.iter().all(is_plain)).then(|| parts.join("/"))
}
