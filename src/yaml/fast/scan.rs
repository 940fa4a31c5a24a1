//! Finds the next byte that matters, 32 at a time. Past its end, the text reads as line feeds.
//!
//! Most tokens are shorter than the set-up of a library's search, so these are inlined.

use wide::u8x32;

const LANES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'a>(pub &'a [u8]);

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r')
}

#[inline(always)]
fn equal(lanes: u8x32, byte: u8) -> u8x32 {
    lanes.simd_eq(u8x32::splat(byte))
}

#[inline(always)]
fn at_most(lanes: u8x32, byte: u8) -> u8x32 {
    lanes.min(u8x32::splat(byte)).simd_eq(lanes)
}

impl Scanner<'_> {
    #[inline(always)]
    pub fn byte(self, at: usize) -> u8 {
        self.0.get(at).copied().unwrap_or(b'\n')
    }

    #[cold]
    fn padded(self, at: usize) -> [u8; LANES + 1] {
        let (rest, mut window) = (self.0.get(at..).unwrap_or_default(), [b'\n'; LANES + 1]);
        window[..rest.len()].copy_from_slice(rest);
        window
    }

    /// `test` gets the bytes and those that follow each. It must hold for a line feed.
    #[inline(always)]
    fn find(self, mut at: usize, test: impl Fn(u8x32, u8x32) -> u8x32) -> usize {
        let lanes = |bytes: Option<&[u8; LANES]>| bytes.copied().map(u8x32::from_array).unwrap_or_default();
        loop {
            let padded;
            let window = match self.0.get(at..at + LANES + 1) {
                Some(window) => window,
                None => {
                    padded = self.padded(at);
                    &padded
                }
            };
            match test(lanes(window.first_chunk()), lanes(window.last_chunk())).to_bitmask() {
                0 => at += LANES,
                hits => return at + hits.trailing_zeros() as usize,
            }
        }
    }

    #[inline(always)]
    pub fn after_spaces(self, at: usize) -> usize {
        self.find(at, |bytes, _| !equal(bytes, b' '))
    }

    /// Past a colon or a dash, where one space is the rule.
    #[inline(always)]
    pub fn after_gap(self, at: usize) -> usize {
        match (self.byte(at), self.byte(at + 1)) {
            (b' ', b' ') => self.after_spaces(at),
            (b' ', _) => at + 1,
            _ => at,
        }
    }

    #[inline(always)]
    pub fn line_feed(self, at: usize) -> usize {
        self.find(at, |bytes, _| equal(bytes, b'\n'))
    }

    /// The first `: `, ` #`, tab or line break.
    #[inline(always)]
    pub fn plain_stop(self, at: usize) -> usize {
        self.find(at, |bytes, next| {
            (equal(bytes, b':') & at_most(next, b' ')) | (equal(bytes, b' ') & equal(next, b'#')) | at_most(bytes, 0x1f)
        })
    }

    #[inline(always)]
    pub fn quoted_stop(self, at: usize, quote: u8, escape: u8) -> usize {
        self.find(at, |bytes, _| equal(bytes, quote) | equal(bytes, escape) | equal(bytes, b'\n'))
    }

    #[inline(always)]
    pub fn trimmed_end(self, start: usize, mut end: usize) -> usize {
        while end > start && is_blank(self.byte(end - 1)) {
            end -= 1;
        }
        end
    }

    #[inline(always)]
    pub fn starts_plain(self, at: usize) -> bool {
        match self.byte(at) {
            b'a'..=b'z' => true,
            b'-' | b':' => {
                !matches!(self.byte(at + 1), b' ' | b'\t' | b'\n' | b'\r' | b',' | b'[' | b']' | b'{' | b'}')
            }
            b'?' | b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => {
                false
            }
            b' ' | b'\t' | b'\n' | b'\r' | b'"' | b'\'' => false,
            _ => true,
        }
    }

    pub fn is_marker(self, at: usize) -> bool {
        matches!(self.0.get(at..at + 3), Some(b"---" | b"..."))
    }
}
