//! Holds the quick reader equal to the full parser, for the property test and the fuzzer.

use super::tree::Builder;
use super::{characters, fast, full_parser};
use crate::span::SourceFile;

enum Comparison {
    LeftToLibrary,
    Equal,
    Different(String),
}

fn compare(text: &str) -> Comparison {
    let file = SourceFile::unnamed(text);
    let whole = 0..text.len();
    let mut builder = Builder::default();
    if fast::read(text, whole.clone(), &mut builder).is_none() {
        return Comparison::LeftToLibrary;
    }
    let quick = builder.finish(&file, whole.clone());
    if let Err(refusal) =
        characters::check(text, whole.clone()).and_then(|()| full_parser::read(text, whole.clone(), &mut builder))
    {
        return Comparison::Different(format!("only the library refuses it: {refusal:?}"));
    }
    let complete = builder.finish(&file, whole);
    if quick.cells != complete.cells {
        return Comparison::Different(format!("{:?} is not {:?}", quick.cells, complete.cells));
    }
    let values = (0..quick.cells.len() as u32).map(|index| (quick.node(index).scalar(), complete.node(index).scalar()));
    match values.into_iter().find(|(quick, complete)| quick != complete) {
        Some((quick, complete)) => Comparison::Different(format!("{quick:?} is not {complete:?}")),
        None => Comparison::Equal,
    }
}

/// How the two readers differ on one document, in structure, spans or values, if they do.
#[cfg(fuzzing)]
pub fn readers_disagree(text: &str) -> Option<String> {
    match compare(text) {
        Comparison::Different(how) => Some(how),
        Comparison::Equal | Comparison::LeftToLibrary => None,
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const SCALARS: &[&str] = &[
        "web",
        "two words",
        "a:b",
        "a#b",
        "-1",
        "--flag=x",
        "0755",
        "yes",
        "~",
        "né",
        "http://x/y?z=1",
        "'it''s'",
        "''",
        "\"a\\tb\\u00e9\"",
        "\"a # b\"",
        r#""it\'s \\' ^""#,
        r"'^\'",
        r"a\'b^'",
        "[]",
        "{}",
        "[a, 'b', {c: d}]",
        "{a: 1, \"b\": [x]}",
        "x # note",
        ":80",
        "&a web",
        "&b [x]",
        "&a",
        "*a",
        "*b",
        "",
    ];
    const NOISE: &[&str] = &[
        " ", "  ", "\n", "\r\n", "\t", ":", ": ", "-", "- ", "#", " #", "'", "\"", "\\", "[", "]", "{", "}", ",", "|",
        ">", "+", "?", "&a ", "*a", "!", "...", "---", "<<", "é", "%", "2", ".inf", "\r", "\0", "\x7f", "\u{85}",
        "\u{2028}", "\u{feff}", "null",
    ];

    fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
        choices[rng.usize(..choices.len())]
    }

    fn collection(rng: &mut Rng, indent: usize, depth: usize, text: &mut String) {
        let is_list = rng.bool();
        let pad = " ".repeat(indent);
        for _ in 0..rng.usize(1..4) {
            text.push_str(pick(rng, &["", "", "", "", "\n", "# comment\n", "   \n"]));
            text.push_str(&pad);
            text.push_str(if is_list {
                "-"
            } else {
                pick(
                    rng,
                    &[
                        "key:",
                        "a.b/c:",
                        "\"quoted\":",
                        "two words:",
                        "Key:",
                        "<<:",
                        "a-key-that-is-longer-than-one-window-of-bytes:",
                    ],
                )
            });
            let deeper = indent + rng.usize(1..4);
            let below = " ".repeat(deeper);
            let own_line = format!("\n{pad}");
            match rng.u8(..10) {
                0..3 if depth > 0 => {
                    let mut nested = String::new();
                    collection(rng, deeper + 1, depth - 1, &mut nested);
                    match nested.strip_prefix(&format!("{pad} ")).filter(|_| is_list) {
                        Some(compact) => text.push_str(compact),
                        None => *text += &format!("{}\n{nested}", pick(rng, &["", "", " &a", " &b # c"])),
                    }
                }
                3 => {
                    text.push_str(if rng.u8(..4) == 0 { &own_line } else { "" });
                    *text += &format!(
                        " {}\n",
                        pick(rng, &["|", "|-", "|+", ">", ">-", ">+", "| # c", "|1", "|2-", ">+1", "&a |"])
                    );
                    for _ in 0..rng.usize(1..5) {
                        *text += &format!(
                            "{below}{}\n",
                            pick(rng, &["line", "line", "", "  more", "# text", "  ", "a: b ", r"^\'", "\ttab"])
                        );
                    }
                }
                4 => {
                    let quote = pick(rng, &["", "'", "\""]);
                    *text += &format!(" {quote}one{}\n{below}two{quote}\n", pick(rng, &["", " ", "\n", "\\"]));
                }
                5 if !is_list => *text += &format!("\n{pad}- {}\n", pick(rng, SCALARS)),
                6 => {
                    let flow = pick(rng, &["[~a~,~'b'~]", "{~a:~1~,~\"b\":~[x,~]~}", "[~{a: b}~,~c d~]"]);
                    for part in flow.split('~') {
                        let gap = pick(rng, &[" ", " ", "\n", "\n", " # c\n", "\n\n"]);
                        *text += &format!("{}{part}", gap.replace('\n', &format!("\n{below}")));
                    }
                    text.push('\n');
                }
                _ => *text += &format!(" {}\n", pick(rng, SCALARS)),
            }
        }
    }

    #[test]
    fn the_quick_reader_takes_what_charts_commonly_write() {
        for text in [
            "a: &probe\n  port: 80\nb: *probe\nc:\n  <<: *probe\n",
            "a: |2\n    indented\n  text\nb:\n  >-\n    folded\n",
            "a:\n  [\n  \"sh\", # shell\n  -c,\n  ]\nb: :80\n",
            "a: né\r\nb:\r\n- 'c'\r\n",
        ] {
            assert!(matches!(compare(text), Comparison::Equal), "{text}");
        }
    }

    #[test]
    fn any_number_of_escaped_quotes_is_read() {
        let text = "- \"it\\'s\"\n- 'ends in \\'\n- | # ^\n  ^a\\'b\n".repeat(50);
        assert!(matches!(compare(&text), Comparison::Equal));
    }

    #[test]
    fn the_quick_reader_agrees_with_the_library() {
        let rounds = std::env::var("SYNCLINT_READER_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
        let mut rng = Rng::with_seed(7);
        let mut taken = 0;
        for _ in 0..rounds {
            let mut text = String::new();
            collection(&mut rng, 0, 2, &mut text);
            if rng.u8(..4) == 0 {
                text = text.replace('\n', "\r\n");
            }
            for _ in 0..rng.u8(..3) {
                let at = text.floor_char_boundary(rng.usize(..=text.len()));
                match rng.u8(..8) {
                    0 => text.truncate(at),
                    1 | 2 if at < text.len() => drop(text.remove(at)),
                    _ => text.insert_str(at, pick(&mut rng, NOISE)),
                }
            }
            match compare(&text) {
                Comparison::Different(how) => panic!("{text:?}: {how}"),
                Comparison::Equal => taken += 1,
                Comparison::LeftToLibrary => {}
            }
        }
        assert!(taken > rounds / 4, "the quick reader took only {taken} of {rounds}");
    }
}
