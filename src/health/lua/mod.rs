//! Health checks in Lua: running one, reading one, and trying one on made-up objects.

mod clock;
mod lexer;
pub mod samples;
pub mod sandbox;
pub mod scan;

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Health, HealthStatus};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script<'a> {
    pub code: Cow<'a, str>,
    pub open_libs: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScriptResult {
    /// `status` may be any word.
    Status {
        status: String,
        message: String,
    },
    /// Nil, or a table that Argo CD cannot read as a status.
    Nothing,
    NotATable(String),
    SyntaxError {
        message: String,
        line: Option<usize>,
    },
    Threw {
        message: String,
        line: Option<usize>,
    },
    /// It ran out of time or memory, or took its process down.
    Stopped(String),
}

impl ScriptResult {
    /// Whether Argo CD gets an error from it, and not a status that it may or may not know.
    pub fn is_error(&self) -> bool {
        !matches!(self, Self::Status { .. } | Self::Nothing)
    }

    /// Mirrors `ExecuteHealthLua` in `util/lua/lua.go` of Argo CD 3.6.
    pub fn health_status(&self) -> HealthStatus {
        match self {
            Self::Status { status, message } => match Health::from_name(status) {
                Some(health) => HealthStatus::new(health, message),
                None => {
                    HealthStatus::new(Health::Unknown, format!("the check returned `{status}`, which is no status"))
                }
            },
            Self::Nothing => HealthStatus::new(Health::Empty, ""),
            Self::NotATable(kind) => {
                HealthStatus::new(Health::Unknown, format!("the check returned a {kind}, not a table"))
            }
            Self::SyntaxError { message, line } | Self::Threw { message, line } => {
                let place = line.map(|line| format!(" on line {line}")).unwrap_or_default();
                HealthStatus::new(Health::Unknown, format!("the check failed{place}: {message}"))
            }
            Self::Stopped(reason) => HealthStatus::new(Health::Unknown, format!("the check {reason}")),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub result: ScriptResult,
    /// JSON pointers to the fields that the script read and the object lacks, in order.
    pub missing: Vec<String>,
    pub took: Duration,
}

/// Scripts come from pull requests, so whoever runs them must be able to stop any of them.
pub trait ScriptRunner: Sync {
    fn run(&self, script: &Script<'_>, object: &Value) -> Run;
}
