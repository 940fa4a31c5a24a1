//! Splits a file into documents the way kubectl does, and reads them in parallel.
//!
//! Mirrors `pkg/util/yaml/decoder.go` of Kubernetes apimachinery 0.34: it cuts at `---` lines before
//! any parsing, and reads only the first YAML document of each piece.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::cell::LONGEST_TEXT;
use super::tree::{Builder, Tree};
use super::{Refusal, characters, fast, full_parser, json};
use crate::limits;
use crate::span::{InputError, Location, SourceFile};

/// Below this size, handing documents to other threads costs more than it saves.
const PARALLEL_BYTES: usize = 256 << 10;

pub struct Document {
    pub range: Range<usize>,
    pub tree: Result<Arc<Tree>, InputError>,
    /// Text after the document's end, which kubectl drops without a word.
    pub dropped: Option<Location>,
}

enum Piece {
    Yaml(Range<usize>),
    Json(Range<usize>),
    Refused(Range<usize>, Refusal),
}

pub fn read(file: &Arc<SourceFile>) -> Vec<Document> {
    read_documents(file, file.text.len() >= PARALLEL_BYTES)
}

fn read_documents(file: &Arc<SourceFile>, in_parallel: bool) -> Vec<Document> {
    if file.text.len() > LONGEST_TEXT {
        return past_limit(file, format!("{} MiB", limits::FILE_BYTES >> 20));
    }
    let pieces = split(&file.text);
    if pieces.len() > limits::DOCUMENTS_PER_FILE {
        return past_limit(file, format!("{} documents", limits::DOCUMENTS_PER_FILE));
    }
    let nodes = AtomicUsize::new(0);
    let read = |builder: &mut Builder, piece: Piece| {
        (nodes.load(Ordering::Relaxed) <= limits::NODES_PER_FILE).then(|| {
            let document = read_piece(file, piece, builder);
            nodes.fetch_add(document.tree.as_ref().map_or(0, |_| builder.size()), Ordering::Relaxed);
            document
        })
    };
    let documents: Vec<Document> = if !in_parallel {
        let mut builder = Builder::for_text(&file.text);
        pieces.into_iter().filter_map(|piece| read(&mut builder, piece)).collect()
    } else {
        pieces.into_par_iter().map_init(|| Builder::for_text(&file.text), read).flatten_iter().collect()
    };
    if nodes.into_inner() > limits::NODES_PER_FILE {
        return past_limit(file, format!("{} values", limits::NODES_PER_FILE));
    }
    documents
}

fn past_limit(file: &Arc<SourceFile>, limit: String) -> Vec<Document> {
    let error = InputError::at(Location::new(file, 0..1), format!("this file is past the limit of {limit}"));
    vec![Document { range: 0..file.text.len(), tree: Err(error), dropped: None }]
}

/// The first document that holds anything, for files that are meant to have one.
///
/// It starts no threads: the settings, which say how many there are to be, are read with it.
pub fn read_one(file: &Arc<SourceFile>) -> Result<Arc<Tree>, InputError> {
    let trees = read_documents(file, false).into_iter().map(|document| document.tree).collect::<Result<Vec<_>, _>>()?;
    let first = trees.into_iter().find(|tree| tree.root().exists());
    Ok(first.unwrap_or_else(|| Arc::new(Builder::default().finish(file, 0..0))))
}

/// The documents that parse and hold anything, for files whose errors another tool will report.
pub fn readable(file: &Arc<SourceFile>) -> impl Iterator<Item = Arc<Tree>> + use<> {
    read(file).into_iter().filter_map(|document| document.tree.ok()).filter(|tree| tree.root().exists())
}

/// The ranges between `---` lines. They need not be YAML, so this serves templates too.
pub fn documents_of(text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    split_yaml(text, 0, &mut pieces);
    pieces.into_iter().map(|(Piece::Yaml(range) | Piece::Json(range) | Piece::Refused(range, _))| range).collect()
}

fn split(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut start = 0;
    if text.trim_start().starts_with('{') {
        while !text[start..].trim_start().is_empty() && pieces.len() <= limits::DOCUMENTS_PER_FILE {
            match json::value_end(text, start) {
                Ok(end) => {
                    pieces.push(Piece::Json(start..end));
                    start = end;
                }
                // After two values, kubectl no longer falls back to YAML.
                Err(refusal) if pieces.len() > 1 => {
                    pieces.push(Piece::Refused(start..text.len(), refusal));
                    return pieces;
                }
                Err(_) => break,
            }
        }
        start += blanks_before_yaml(&text[start..]);
    }
    split_yaml(text, start, &mut pieces);
    pieces
}

/// What kubectl passes over once the text is no longer JSON: all if it is blank, or else the blanks of one line.
fn blanks_before_yaml(rest: &str) -> usize {
    let blanks = &rest[..rest.len() - rest.trim_start().len()];
    blanks.find('\n').filter(|_| blanks.len() < rest.len()).map_or(blanks.len(), |line_feed| line_feed + 1)
}

fn split_yaml(text: &str, mut start: usize, pieces: &mut Vec<Piece>) {
    let bytes = text.as_bytes();
    let from = start;
    let first = text[from..].starts_with("---").then_some(from);
    let later = memchr::memmem::find_iter(&bytes[from..], b"\n---").map(|at| from + at + 1);
    // A separator with nothing before it stays in the next piece, where YAML wants a space before a comment.
    let mut stays = false;
    for separator in first.into_iter().chain(later) {
        let end = memchr::memchr(b'\n', &bytes[separator..]).map_or(bytes.len(), |length| separator + length + 1);
        let rest = &text[separator + 3..end];
        stays = separator == start && !stays;
        if separator > start {
            pieces.push(Piece::Yaml(start..separator));
        }
        if !(rest.trim().is_empty() || rest.trim_start().starts_with('#')) || (stays && rest.starts_with('#')) {
            pieces.push(Piece::Refused(
                separator..end,
                Refusal::new(separator, "kubectl allows only a space and a comment after `---`"),
            ));
        }
        start = end;
        if pieces.len() > limits::DOCUMENTS_PER_FILE {
            return;
        }
    }
    if start < bytes.len() {
        pieces.push(Piece::Yaml(start..bytes.len()));
    }
}

fn read_piece(file: &Arc<SourceFile>, piece: Piece, builder: &mut Builder) -> Document {
    let text = file.text.as_str();
    let (range, outcome) = match piece {
        Piece::Yaml(range) => (range.clone(), read_yaml(text, range, builder)),
        Piece::Json(range) => (range.clone(), json::read(text, range, builder).map(|()| None)),
        Piece::Refused(range, refusal) => (range, Err(refusal)),
    };
    let point = |offset: usize| Location::new(file, offset..offset + 1);
    match outcome {
        Ok(dropped) => {
            Document { tree: Ok(Arc::new(builder.finish(file, range.clone()))), dropped: dropped.map(point), range }
        }
        Err(Refusal { offset, message }) => {
            let last = range.start + text[range.clone()].trim_end_matches([' ', '\r', '\n']).len().saturating_sub(1);
            Document { tree: Err(InputError::at(point(offset.min(last)), message)), dropped: None, range }
        }
    }
}

/// Returns the offset of any text that follows the document.
fn read_yaml(text: &str, mut range: Range<usize>, builder: &mut Builder) -> Result<Option<usize>, Refusal> {
    if text[range.clone()].starts_with('\u{feff}') {
        range.start += '\u{feff}'.len_utf8();
    }
    if fast::read(text, range.clone(), builder).is_some() {
        return Ok(None);
    }
    characters::check(text, range.clone())?;
    let mut offset = full_parser::read(text, range.clone(), builder)?.max(builder.last_end);
    for line in text.get(offset..range.end).unwrap_or_default().split_inclusive(characters::is_break) {
        let content = line.strip_prefix("...").or_else(|| line.strip_prefix("---")).unwrap_or(line).trim_start();
        if !content.is_empty() && !content.starts_with('#') {
            return Ok(Some(offset + line.len() - content.len()));
        }
        offset += line.len();
    }
    Ok(None)
}
