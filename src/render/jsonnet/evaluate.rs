//! The child process that evaluates Jsonnet. Its parent holds it to the limits on time and memory.

use std::collections::BTreeMap;
use std::io;

use rsjsonnet_lang::arena::Arena;
use rsjsonnet_lang::interner::InternedStr;
use rsjsonnet_lang::parser::ParseError;
use rsjsonnet_lang::program::{
    AnalyzeError, Callbacks, EvalError, EvalErrorKind, EvalStackTraceItem, ImportError, LoadError, NativeError,
    Program, Thunk, Value,
};
use rsjsonnet_lang::span::{SpanContextId, SpanId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::text;

pub const SUBCOMMAND: &str = "run-jsonnet";
/// The file, in the child's folder, that holds its job.
pub(super) const JOB: &str = "job.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    /// The first is evaluated.
    pub files: Vec<File>,
    pub external: BTreeMap<String, Variable>,
    pub arguments: BTreeMap<String, Variable>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct File {
    pub text: String,
    /// The index of the file that each import means.
    pub imports: BTreeMap<String, usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Variable {
    pub text: String,
    pub is_code: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    Value(serde_json::Value),
    /// `place` is a file and an offset. It is certain if every implementation of Jsonnet fails so.
    Failure {
        message: String,
        place: Option<(usize, usize)>,
        is_certain: bool,
    },
}

struct Loader<'j, 'p> {
    job: &'j Job,
    files: FxHashMap<SpanContextId, usize>,
    loaded: FxHashMap<usize, Thunk<'p>>,
    /// Why an import did not load.
    failure: Option<Answer>,
}

impl<'p> Loader<'_, 'p> {
    fn failure(&self, program: &Program<'p>, message: String, span: Option<SpanId>, is_certain: bool) -> Answer {
        let span = span.map(|span| program.span_manager().get_span(span));
        let place = span.and_then(|(context, start, _)| Some((*self.files.get(&context)?, start)));
        Answer::Failure { message: text::shortened(&message, 300).into_owned(), place, is_certain }
    }

    fn load(&mut self, program: &mut Program<'p>, code: &str, file: Option<usize>) -> Result<Thunk<'p>, Answer> {
        let (context, _) = program.span_manager_mut().insert_source_context(code.len());
        self.files.extend(file.map(|file| (context, file)));
        program.load_source(context, code.as_bytes(), true, "").map_err(|error| {
            let (message, span) = match error {
                LoadError::Parse(ParseError::Expected { span, .. }) => ("it does not parse".to_owned(), Some(span)),
                LoadError::Analyze(AnalyzeError::UnknownVariable { span, name }) => {
                    (format!("`{name}` is not defined"), Some(span))
                }
                LoadError::Lex(_) | LoadError::Analyze(_) => ("it is no valid Jsonnet".to_owned(), None),
            };
            self.failure(program, message, span, true)
        })
    }

    fn variables(
        &mut self,
        program: &mut Program<'p>,
        all: &BTreeMap<String, Variable>,
    ) -> Result<Vec<(InternedStr<'p>, Thunk<'p>)>, Answer> {
        let mut thunks = Vec::new();
        for (name, Variable { text, is_code }) in all {
            let thunk =
                if *is_code { self.load(program, text, None)? } else { program.value_to_thunk(&Value::string(text)) };
            thunks.push((program.intern_str(name), thunk));
        }
        Ok(thunks)
    }

    fn imported(&self, program: &Program<'p>, from: SpanId, path: &str) -> Result<(usize, &File), ImportError> {
        let importer =
            self.files.get(&program.span_manager().get_span(from).0).and_then(|file| self.job.files.get(*file));
        let index = *importer.and_then(|file| file.imports.get(path)).ok_or(ImportError)?;
        Ok((index, self.job.files.get(index).ok_or(ImportError)?))
    }

    fn explain(&mut self, program: &Program<'p>, error: EvalError) -> Answer {
        let (message, span, is_certain) = match error.kind {
            EvalErrorKind::ExplicitError { span, message } => (message, Some(span), true),
            EvalErrorKind::AssertFailed { span, message } => {
                (message.unwrap_or("an assertion fails".into()), Some(span), true)
            }
            EvalErrorKind::ImportFailed { span, path } => (format!("`{path}` cannot be imported"), Some(span), true),
            EvalErrorKind::UnknownExtVar { name } => (format!("the external variable `{name}` is not set"), None, true),
            EvalErrorKind::CallParamNotBound { span, param_name } => {
                (format!("`{param_name}` is not given"), span, true)
            }
            // It may be a function of another release's standard library.
            EvalErrorKind::UnknownObjectField { span, field_name } => {
                (format!("there is no field `{field_name}`"), Some(span), false)
            }
            other => (format!("{other:?}").split([' ', '(']).next().unwrap_or_default().to_owned(), None, false),
        };
        self.failure.take().unwrap_or_else(|| self.failure(program, message, span, is_certain))
    }

    fn run(&mut self, program: &mut Program<'p>) -> Result<String, Answer> {
        let job = self.job;
        self.variables(program, &job.external)?.iter().for_each(|(name, thunk)| program.add_ext_var(*name, thunk));
        let arguments = self.variables(program, &job.arguments)?;
        let top = self.load(program, job.files.first().map_or("", |file| &file.text), Some(0))?;
        let value = match program.eval_value(&top, self) {
            Ok(value) if value.is_function() => program.eval_call(&top, &[], &arguments, self),
            result => result,
        };
        value.and_then(|value| program.manifest_json(&value, false)).map_err(|error| self.explain(program, error))
    }
}

impl<'p> Callbacks<'p> for Loader<'_, 'p> {
    fn import(&mut self, program: &mut Program<'p>, from: SpanId, path: &str) -> Result<Thunk<'p>, ImportError> {
        let (index, job) = (self.imported(program, from, path)?.0, self.job);
        if !self.loaded.contains_key(&index) {
            match self.load(program, &job.files[index].text, Some(index)) {
                Ok(thunk) => _ = self.loaded.insert(index, thunk),
                Err(failure) => self.failure = Some(failure),
            }
        }
        self.loaded.get(&index).cloned().ok_or(ImportError)
    }

    fn import_str(&mut self, program: &mut Program<'p>, from: SpanId, path: &str) -> Result<String, ImportError> {
        Ok(self.imported(program, from, path)?.1.text.clone())
    }

    fn import_bin(&mut self, program: &mut Program<'p>, from: SpanId, path: &str) -> Result<Vec<u8>, ImportError> {
        self.import_str(program, from, path).map(String::into_bytes)
    }

    fn trace(&mut self, _: &mut Program<'p>, _: &str, _: &[EvalStackTraceItem]) {}

    fn native_call(
        &mut self,
        _: &mut Program<'p>,
        _: InternedStr<'p>,
        _: &[Value<'p>],
    ) -> Result<Value<'p>, NativeError> {
        Err(NativeError)
    }
}

pub fn serve() -> io::Result<()> {
    let (job, arena): (Job, _) = (serde_json::from_slice(&std::fs::read(JOB)?)?, Arena::new());
    let mut program = Program::new(&arena);
    let mut loader = Loader { job: &job, files: FxHashMap::default(), loaded: FxHashMap::default(), failure: None };
    let answer = match loader.run(&mut program) {
        Ok(json) => Answer::Value(serde_json::from_str(&json)?),
        Err(failure) => failure,
    };
    Ok(serde_json::to_writer(io::stdout().lock(), &answer)?)
}
