//! Base64 as Go reads it: padded, with line ends passed over.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

fn symbols(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !matches!(byte, b'\r' | b'\n'))
}

/// Allocates nothing, since every Secret is asked.
pub fn is_valid(text: &str) -> bool {
    let (mut length, mut padding) = (0, 0);
    for byte in symbols(text) {
        match byte {
            b'=' => padding += 1,
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' if padding == 0 => {}
            _ => return false,
        }
        length += 1;
    }
    length % 4 == 0 && padding <= 2
}

pub fn decode(text: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    LENIENT.decode(Vec::from_iter(symbols(text))).ok()
}
