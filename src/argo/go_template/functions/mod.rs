//! The functions of a template: Go's own, those of Sprig 3.3, and Argo CD's.
//!
//! Mirrors the choice in `applicationset/utils/utils.go` of Argo CD 3.6, which has no `env`, `expandenv` or
//! `getHostByName`. `fixtures/go-templates` holds the results to those of Helm.

mod builtin;
mod call;
mod dictionaries;
mod encoding;
mod lists;
mod names;
mod numbers;
mod patterns;
mod strings;
mod to_yaml;
mod versions;

use std::sync::LazyLock;

use call::{Call, Function};
pub use names::{cleaned, normalized};
use rustc_hash::FxHashMap;

use super::scope::Scope;
use super::value::{Stop, Value};

/// Their results differ from run to run.
const VARYING: &str = "now ago date dateInZone date_in_zone htmlDate htmlDateInZone randAlpha randAlphaNum randAscii \
    randBytes randInt randNumeric shuffle uuidv4 bcrypt htpasswd encryptAES genCA genCAWithKey genPrivateKey \
    genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey";
const NOT_EVALUATED: &str = "dateModify date_modify mustDateModify must_date_modify toDate mustToDate unixEpoch \
    duration durationRound b32enc b32dec buildCustomCert decryptAES derivePassword urlJoin wrap wrapWith abbrevboth";

/// In Sprig these return an error where their namesakes panic, and a template fails either way.
const MUST: &str = "Append Push Prepend First Last Rest Initial Reverse Uniq Without Has Slice Compact Chunk DeepCopy \
    Merge MergeOverwrite ToJson ToPrettyJson ToRawJson RegexMatch RegexFind RegexFindAll RegexReplaceAll \
    RegexReplaceAllLiteral RegexSplit";

enum Entry {
    Evaluated(Function),
    Varying,
    NotEvaluated,
}

static FUNCTIONS: LazyLock<FxHashMap<String, Entry>> = LazyLock::new(|| {
    let tables = [
        builtin::FUNCTIONS,
        dictionaries::FUNCTIONS,
        encoding::FUNCTIONS,
        lists::FUNCTIONS,
        names::FUNCTIONS,
        numbers::FUNCTIONS,
        patterns::FUNCTIONS,
        strings::FUNCTIONS,
        versions::FUNCTIONS,
    ];
    let mut all = FxHashMap::default();
    for (names, function) in tables.into_iter().flatten() {
        for name in names.split(' ') {
            let twin = MUST.split(' ').find(|twin| twin.eq_ignore_ascii_case(name));
            all.extend(twin.map(|twin| (format!("must{twin}"), Entry::Evaluated(*function))));
            all.insert(name.to_owned(), Entry::Evaluated(*function));
        }
    }
    all.extend(VARYING.split(' ').map(|name| (name.to_owned(), Entry::Varying)));
    all.extend(NOT_EVALUATED.split(' ').map(|name| (name.to_owned(), Entry::NotEvaluated)));
    all
});

pub fn exists(name: &str) -> bool {
    FUNCTIONS.contains_key(name)
}

pub fn call(name: &str, arguments: Vec<Value>, scope: &mut Scope) -> Result<Value, Stop> {
    match FUNCTIONS.get(name) {
        Some(Entry::Evaluated(function)) => Call::run(name, *function, arguments, scope),
        Some(Entry::Varying) => Err(Stop::Unknown(format!("`{name}` gives another result each time"))),
        Some(Entry::NotEvaluated) | None => Err(Stop::Unknown(format!("`{name}` is not evaluated"))),
    }
}
