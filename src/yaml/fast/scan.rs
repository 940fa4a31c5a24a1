//! Finds the next byte that matters, 32 at a time. Past its end, the text reads as line feeds.
//!
//! Most tokens are shorter than the set-up of a library's search, so these are inlined. Every search
//! but that over spaces also stops at a character that the full parser must judge, which spares the text a pass.

use wide::{i8x32, u8x32};

use crate::yaml::characters;

const LANES: usize = 32;
/// The lanes, and the byte that follows the last.
const WINDOW: usize = LANES + 1;

/// An offset, with the two bytes that start there.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub at: usize,
    pub byte: u8,
    pub next: u8,
}

pub(super) struct Scanner<'a> {
    pub text: &'a str,
    /// The end of the text, with line feeds after it.
    tail: [u8; 2 * WINDOW],
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r')
}

#[inline(always)]
fn equal(lanes: u8x32, byte: u8) -> u8x32 {
    lanes.simd_eq(u8x32::splat(byte))
}

/// The bytes that are not between `least` and `~`. Adding one makes those from 0x7f up negative.
#[inline(always)]
fn outside(lanes: u8x32, least: u8) -> u8x32 {
    (lanes + u8x32::splat(1)).cast_signed().simd_lt(i8x32::splat(least as i8 + 1)).cast_unsigned()
}

impl Place {
    #[inline(always)]
    pub fn is_dash(self) -> bool {
        self.byte == b'-' && is_blank(self.next)
    }

    #[inline(always)]
    pub fn is_colon(self) -> bool {
        self.byte == b':' && is_blank(self.next)
    }

    #[inline(always)]
    pub fn starts_plain(self) -> bool {
        match self.byte {
            b'a'..=b'z' => true,
            b'-' | b':' => !matches!(self.next, 0..=b' ' | b',' | b'[' | b']' | b'{' | b'}'),
            b'?' | b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => {
                false
            }
            byte => !matches!(byte, 0..=b' ' | b'"' | b'\''),
        }
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let (end, mut tail) = (&text.as_bytes()[text.len().saturating_sub(WINDOW)..], [b'\n'; 2 * WINDOW]);
        tail[WINDOW - end.len()..WINDOW].copy_from_slice(end);
        Self { text, tail }
    }

    #[inline(always)]
    fn window(&self, at: usize) -> &[u8; WINDOW] {
        // Offsets fit in 32 bits, and saying so spares a test for overflow.
        let at = at as u32 as usize;
        self.text.as_bytes().get(at..at + WINDOW).and_then(<[u8]>::first_chunk).unwrap_or_else(|| self.last_window(at))
    }

    #[cold]
    fn last_window(&self, at: usize) -> &[u8; WINDOW] {
        self.tail.get(at + WINDOW - self.text.len()..).and_then(<[u8]>::first_chunk).unwrap_or(&[b'\n'; WINDOW])
    }

    #[inline(always)]
    pub fn place(&self, at: usize) -> Place {
        let [byte, next, ..] = *self.window(at);
        Place { at, byte, next }
    }

    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        self.place(at).byte
    }

    /// `test` must hold for a line feed.
    #[inline(always)]
    fn find(&self, mut at: usize, test: impl Fn(u8x32) -> u32) -> Place {
        loop {
            let window @ [lanes @ .., _] = self.window(at);
            let lane = test(u8x32::from_array(*lanes)).trailing_zeros() as usize;
            if lane < LANES {
                return Place { at: at + lane, byte: window[lane], next: window[lane + 1] };
            }
            at += LANES;
        }
    }

    /// The length of the character at `at`, if it is text like any other.
    #[cold]
    pub fn ordinary_character(&self, at: usize) -> Option<usize> {
        self.text.get(at..)?.chars().next().filter(|character| characters::is_ordinary(*character)).map(char::len_utf8)
    }

    #[inline(always)]
    pub fn after_spaces(&self, at: usize) -> Place {
        self.find(at, |lanes| !equal(lanes, b' ').to_bitmask())
    }

    /// Past a colon or a dash, where one space is the rule.
    #[inline(always)]
    pub fn after_gap(&self, at: usize) -> Place {
        match *self.window(at) {
            [b' ', b' ', ..] => self.after_spaces(at),
            [b' ', byte, next, ..] => Place { at: at + 1, byte, next },
            [byte, next, ..] => Place { at, byte, next },
        }
    }

    /// The first line feed or byte that `test` picks, over free text.
    #[inline(always)]
    fn free_text_stop(&self, mut at: usize, test: impl Fn(u8x32) -> u8x32) -> Option<Place> {
        loop {
            let stop = self.find(at, |lanes| (outside(lanes, b' ') | test(lanes)).to_bitmask());
            at = match (stop.byte, stop.next) {
                (b'\n' | b' '..=b'~', _) => return Some(stop),
                (b'\r', b'\n') | (b'\t', _) => stop.at + 1,
                _ => stop.at + self.ordinary_character(stop.at)?,
            };
        }
    }

    #[inline(always)]
    pub fn line_feed(&self, at: usize) -> Option<usize> {
        self.free_text_stop(at, |_| u8x32::splat(0)).map(|stop| stop.at)
    }

    #[inline(always)]
    pub fn quoted_stop(&self, at: usize, quote: u8, escape: u8) -> Option<Place> {
        self.free_text_stop(at, |lanes| equal(lanes, quote) | equal(lanes, escape))
    }

    /// The colon of the commonest key: one short word in lower case, other than `null`.
    #[inline(always)]
    pub fn colon_after_word(&self, at: usize) -> Option<usize> {
        let window @ [lanes @ .., _] = self.window(at);
        let lanes = u8x32::from_array(*lanes);
        let length = (outside(lanes, b'!') | equal(lanes, b':')).to_bitmask().trailing_zeros() as usize;
        let is_word = length < LANES && window[0].is_ascii_lowercase() && !window.starts_with(b"null");
        (is_word && window[length] == b':' && is_blank(window[length + 1])).then_some(at + length)
    }

    /// The first `: `, the `#` of a comment, or character that is not ordinary.
    #[inline(always)]
    pub fn plain_stop(&self, mut at: usize) -> Place {
        loop {
            let stop =
                self.find(at, |lanes| (outside(lanes, b' ') | equal(lanes, b':') | equal(lanes, b'#')).to_bitmask());
            at = match stop.byte {
                b'\n' => return stop,
                b':' if stop.next <= b' ' => return stop,
                b':' => stop.at + 1,
                b'#' if self.byte(stop.at - 1) == b' ' => return stop,
                _ => match self.ordinary_character(stop.at) {
                    Some(length) => stop.at + length,
                    None => return stop,
                },
            };
        }
    }

    /// Back from `end`, over blanks.
    #[inline(always)]
    pub fn trimmed_end(&self, end: usize) -> Option<usize> {
        Some(self.text.as_bytes().get(..end)?.iter().rposition(|byte| !is_blank(*byte))? + 1)
    }

    pub fn is_marker(&self, at: usize) -> bool {
        matches!(self.window(at), [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..])
    }
}
