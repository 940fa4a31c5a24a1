//! What the text of a script shows without running it.

use rustc_hash::FxHashSet;

use super::lexer::Token::{self, Number, Symbol, Text, Word};
use super::lexer::tokens;
use crate::health::Health;

const OPEN_LIBRARIES: [&str; 6] = ["string", "math", "os", "io", "coroutine", "debug"];
const STRING_METHODS: [&str; 13] =
    ["byte", "find", "format", "gmatch", "gsub", "len", "lower", "match", "rep", "reverse", "sub", "upper", "gfind"];

/// In tokens: how far to look for the `return` that follows an assignment.
const LONGEST_STATEMENTS: usize = 500;
/// Values that are worth trying for one field.
const MAX_WORDS: usize = 200;

pub struct ScriptScan<'a> {
    tokens: Vec<Token<'a>>,
    lines: Vec<usize>,
    /// Names that the script itself gives a value.
    defined: FxHashSet<&'a str>,
}

/// How a script treats a field, which suggests values for it.
#[derive(Default)]
pub struct Usage<'a> {
    pub words: Vec<&'a str>,
    pub numbers: Vec<f64>,
    pub is_list: bool,
    pub is_map: bool,
    pub is_flag: bool,
}

/// A word that the script sets as its result.
pub struct WrittenResult<'a> {
    pub word: &'a str,
    pub line: usize,
    /// Nothing can replace it before it is returned.
    pub is_final: bool,
}

impl<'a> ScriptScan<'a> {
    pub fn of(code: &'a str) -> Self {
        let (tokens, lines) = tokens(code);
        let mut defined = FxHashSet::default();
        let mut declaring = false;
        for (index, token) in tokens.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| tokens[before]);
            let continues_list =
                matches!(before, Some(Word("local" | "for" | "function") | Symbol("," | "(" | "." | ":")));
            match *token {
                Word("local" | "for" | "function") => declaring = true,
                Word(name) if declaring && continues_list => drop(defined.insert(name)),
                Symbol("," | "(" | "." | ":") => {}
                Word(name) if before != Some(Symbol(".")) && matches!(tokens.get(index + 1), Some(Symbol("="))) => {
                    declaring = false;
                    defined.insert(name);
                }
                _ => declaring = false,
            }
        }
        Self { tokens, lines, defined }
    }

    /// Each position with the tokens from there on.
    fn tails(&self) -> impl Iterator<Item = (usize, &[Token<'a>])> {
        (0..self.tokens.len()).map(|index| (index, &self.tokens[index..]))
    }

    fn before(&self, index: usize) -> &[Token<'a>] {
        &self.tokens[..index]
    }

    pub fn defines(&self, name: &str) -> bool {
        self.defined.contains(name)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.tokens.contains(&Word(name))
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.tokens.iter().filter_map(|token| match token {
            Text(word) if !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric()) => Some(*word),
            _ => None,
        })
    }

    /// The last name of the dotted path that `tokens` start with.
    fn path_end(mut tokens: &[Token<'a>]) -> Option<&'a str> {
        while let [Word(_), Symbol("."), rest @ ..] = tokens {
            tokens = rest;
        }
        if let [Word(name), ..] = tokens { Some(name) } else { None }
    }

    /// Variables with the field that each is set from: `s` and `status` for `local s = obj.status`.
    fn aliases(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.tails().filter_map(|(index, tail)| match tail {
            [Word(variable), Symbol("="), value @ ..] if self.before(index).last() != Some(&Symbol(".")) => {
                Some((*variable, Self::path_end(value)?))
            }
            _ => None,
        })
    }

    /// The fields that a name in an error message may stand for.
    pub fn fields_behind(&self, name: &'a str) -> Vec<&'a str> {
        self.aliases().filter(|(variable, _)| *variable == name).map(|(_, field)| field).chain([name]).collect()
    }

    /// What a line loops over.
    pub fn looped_on(&self, line: usize) -> Option<&'a str> {
        self.tails().filter(|(index, _)| self.lines[*index] == line).find_map(|(_, tail)| match tail {
            [Word("ipairs" | "pairs"), Symbol("("), list @ ..] => Self::path_end(list),
            _ => None,
        })
    }

    pub fn usage(&self, field: &str) -> Usage<'a> {
        let variables: FxHashSet<&str> =
            self.aliases().filter(|(_, source)| *source == field).map(|(variable, _)| variable).collect();
        let is_it = |name: &str| name == field || variables.contains(name);
        let mut usage = Usage::default();
        for (_, tail) in self.tails() {
            match tail {
                [Word("ipairs" | "pairs"), Symbol("("), list @ ..] | [Symbol("#"), list @ ..] => {
                    usage.is_list |= Self::path_end(list).is_some_and(is_it)
                }
                [Word(name), after @ ..] if is_it(name) => match after {
                    [Symbol("==" | "~="), Text(word), ..]
                        if usage.words.len() < MAX_WORDS && !usage.words.contains(word) =>
                    {
                        usage.words.push(word)
                    }
                    [Symbol("==" | "~="), Word("true" | "false"), ..] | [Word("then" | "and"), ..] => {
                        usage.is_flag = true
                    }
                    [Symbol("==" | "~=" | "<" | ">" | "<=" | ">="), Number(number), ..] => {
                        usage.numbers.extend(number.parse::<f64>().ok())
                    }
                    [Symbol("<" | ">" | "<=" | ">=" | "+" | "-"), ..] => usage.numbers.push(1.0),
                    [Symbol("["), ..] => usage.is_list = true,
                    [Symbol("."), ..] => usage.is_map = true,
                    _ => {}
                },
                _ => {}
            }
        }
        usage
    }

    /// The first use of a library that needs `useOpenLibs`, as written, and its line.
    pub fn open_library_use(&self) -> Option<(String, usize)> {
        // A script that tests for the library, or catches errors, may well do without it.
        if self.mentions("pcall") {
            return None;
        }
        let is_guarded = |library: &&str| {
            self.tails()
                .any(|(_, tail)| matches!(tail, [Word(name), next, ..] if name == library && *next != Symbol(".")))
        };
        let unguarded: Vec<&str> =
            OPEN_LIBRARIES.into_iter().filter(|library| !self.defines(library) && !is_guarded(library)).collect();
        self.tails().find_map(|(index, tail)| {
            let is_field = matches!(self.before(index), [.., Symbol("." | ":")]);
            let written = match tail {
                [Word(library), Symbol("."), Word(function), ..] if unguarded.contains(library) && !is_field => {
                    format!("{library}.{function}")
                }
                [Symbol(":"), Word(method), ..] if STRING_METHODS.contains(method) && !self.defines(method) => {
                    format!(":{method}()")
                }
                [Word("require"), Symbol("("), Text(library @ ("string" | "math")), ..] => {
                    format!("require(\"{library}\")")
                }
                _ => return None,
            };
            Some((written, self.lines[index]))
        })
    }

    /// The names that stand right after a `return`.
    fn returned(&self) -> FxHashSet<&'a str> {
        self.tails()
            .filter_map(|(_, tail)| if let [Word("return"), Word(name), ..] = tail { Some(*name) } else { None })
            .collect()
    }

    pub fn written_results(&self) -> Vec<WrittenResult<'a>> {
        let returned = self.returned();
        let result = |(index, tail): (usize, &[Token<'a>])| {
            let [Word("status"), Symbol("="), Text(word), after @ ..] = tail else { return None };
            if matches!(after, [Symbol("..") | Word("and" | "or"), ..]) {
                return None;
            }
            let is_final = match self.before(index) {
                [.., Word("return"), Symbol("{")] => true,
                [.., Word(table), Symbol(".")] if returned.contains(table) => {
                    let next = after.iter().take(LONGEST_STATEMENTS).find(|token| {
                        matches!(token, Word("return" | "if" | "for" | "while" | "end" | "else" | "elseif"))
                    });
                    next == Some(&Word("return"))
                }
                [.., Symbol("{" | ",")] => false,
                _ => return None,
            };
            Some(WrittenResult { word, line: self.lines[index], is_final })
        };
        self.tails().filter_map(result).collect()
    }

    /// Whether some path may give Healthy: by that word, or by a value that the script does not spell.
    pub fn may_give_healthy(&self) -> bool {
        let variables: FxHashSet<&str> = self.aliases().map(|(variable, _)| variable).collect();
        self.tails().any(|(index, tail)| match tail {
            [Text("Healthy"), ..] => true,
            [Word("status"), Symbol("="), Text(_), Symbol(".."), ..] => true,
            [Word("status"), Symbol("="), value, ..] => {
                !matches!(value, Text(_)) && matches!(self.before(index), [.., Symbol("." | "{" | ",")])
            }
            [Word("return"), Word(_), Symbol("." | "["), ..] => true,
            [Word("return"), Word(name), ..] => variables.contains(name),
            _ => false,
        })
    }

    pub fn gives_only_healthy(&self) -> bool {
        !self.words().filter_map(Health::from_name).any(|health| health != Health::Healthy)
    }

    /// Whether a `return` with a value stands outside every function.
    pub fn returns_a_value(&self) -> bool {
        let mut blocks = Vec::new();
        self.tails().any(|(_, tail)| {
            match tail {
                [Word(opener @ ("function" | "if" | "do" | "repeat")), ..] => blocks.push(*opener),
                [Word("end" | "until"), ..] => drop(blocks.pop()),
                [Word("return"), next, ..] => {
                    return !blocks.contains(&"function")
                        && !matches!(next, Word("end" | "else" | "elseif" | "nil") | Symbol(";"));
                }
                _ => {}
            }
            false
        })
    }

    /// The line on which something's `status`, other than the object's own, is compared with a boolean.
    pub fn compares_status_with_boolean(&self) -> Option<usize> {
        self.tails().find_map(|(index, tail)| match tail {
            [owner, Symbol("."), Word("status"), Symbol("==" | "~="), Word("true" | "false" | "True"), ..]
                if *owner != Word("obj") =>
            {
                Some(self.lines[index])
            }
            _ => None,
        })
    }

    pub fn line_of_word(&self, word: &str) -> Option<usize> {
        self.tokens.iter().position(|token| *token == Text(word)).map(|index| self.lines[index])
    }
}
