//! The limits on the size of an object and of its annotations.

use super::objection::{FieldError, Part};
use super::request::Method;
use super::review::Review;
use crate::yaml::Node;

const ANNOTATION_BYTES: usize = 256 << 10;
const REQUEST_BYTES: usize = 3 << 20;
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// No byte of YAML gives more of JSON: `<` becomes `\u003c`.
const MOST_GROWTH: usize = 6;

/// The length of a text, with what each byte adds: 7 at most.
#[inline]
fn grown(text: &[u8], growth: impl Fn(u8) -> u8) -> usize {
    // The sum of a chunk fits a byte, which lets the compiler add many at once.
    let of_chunk = |chunk: &[u8; 32]| usize::from(chunk.iter().copied().map(&growth).fold(0, u8::wrapping_add));
    let (chunks, rest) = text.as_chunks::<32>();
    let mut last = [b'a'; 32];
    last[..rest.len()].copy_from_slice(rest);
    text.len() + chunks.iter().map(of_chunk).sum::<usize>() + of_chunk(&last)
}

/// What a text takes as a JSON string that Go writes.
fn quoted(text: &str) -> usize {
    let growth = |byte: u8| {
        let is_short = (byte == b'"') | (byte == b'\\') | (matches!(byte, 8..=13) & (byte != 11));
        let is_coded = (byte == b'<') | (byte == b'>') | (byte == b'&') | (byte < 0x20);
        if is_short { 1 } else { 5 * u8::from(is_coded) }
    };
    let is_word = text.len() < 24 && text.bytes().all(|byte| byte > b'>' && byte != b'\\');
    2 + if is_word { text.len() } else { grown(text.as_bytes(), growth) }
}

/// Whether the JSON of an object with no alias is sure to be below a size. That is told at a small part of the cost.
fn is_surely_below(object: Node<'_>, written: &[u8], room: usize) -> bool {
    let growth = |byte: u8| {
        let is_any = |bytes: &[u8]| bytes.iter().fold(false, |is_found, own| is_found | (byte == *own));
        u8::from((byte < 0x20) | (byte == b'"')) + 5 * u8::from(is_any(b"<>&\\"))
    };
    // Each key or value may get two quotes and a comma, or be empty and become `null,`.
    let (count, bytes) = object.extent();
    let signs = 5 * count;
    signs + bytes * MOST_GROWTH < room
        || (signs + bytes < room && signs + bytes + grown(written, growth) - written.len() < room)
}

fn json_size(node: Node<'_>) -> usize {
    if node.is_map() {
        let mut size = 1;
        node.each_entry(|key, value| size += quoted(&key.text()) + json_size(value) + 2);
        size.max(2)
    } else if node.is_list() {
        (1 + node.items().map(|item| json_size(item) + 1).sum::<usize>()).max(2)
    } else {
        node.str().map_or_else(|| if node.exists() { node.text().len() } else { "null".len() }, |text| quoted(&text))
    }
}

pub(super) fn check(review: &mut Review<'_>) {
    let resource = review.resource;
    let tree = resource.tree();
    let written = &tree.file.text.as_bytes()[resource.root().target().range()];
    let may_expand = resource.root().has_aliases();
    if written.len() * MOST_GROWTH * 2 < ANNOTATION_BYTES && !may_expand {
        return;
    }
    let keeps_copy = review.request.method == Method::ClientSideApply;
    let (mut annotations, mut old_copy) = (0, 0);
    resource.annotations().each_entry(|key, value| match key.text() {
        name if name == LAST_APPLIED => old_copy = json_size(value),
        name => annotations += name.len() + value.text().len(),
    });
    if annotations > ANNOTATION_BYTES {
        let error = FieldError::TooLarge { part: Part::Annotations, bytes: annotations, limit: ANNOTATION_BYTES };
        return review.refuse(resource.annotations(), error);
    }
    let room = if keeps_copy { ANNOTATION_BYTES - annotations } else { REQUEST_BYTES };
    let is_reported = review.objections.iter().any(|objection| matches!(objection.error, FieldError::TooLarge { .. }));
    if is_reported || (!may_expand && is_surely_below(resource.root(), written, room)) {
        return;
    }
    let size = json_size(resource.root()).saturating_sub(old_copy);
    let bytes = annotations + LAST_APPLIED.len() + size;
    if keeps_copy && bytes > ANNOTATION_BYTES {
        review.refuse(
            resource.name_node(),
            FieldError::TooLarge { part: Part::LastApplied, bytes, limit: ANNOTATION_BYTES },
        );
    } else if size > REQUEST_BYTES {
        let error = FieldError::TooLarge { part: Part::Request, bytes: size, limit: REQUEST_BYTES };
        review.refuse(resource.name_node(), error);
    }
}
