//! What generators read, which the caller provides.

use std::sync::Arc;

use crate::config::ClusterSettings;
use crate::span::{InputError, SourceFile};

pub trait Inputs {
    /// What a git generator's `repoURL` and `revision` may stand for, the likeliest first; or why it is not at hand.
    fn checkouts(&self, repo_url: &str, revision: &str) -> Result<Vec<Box<dyn Checkout + '_>>, String>;

    fn clusters(&self) -> &[ClusterSettings];
}

/// A repository at one revision. Paths start at its root, which is the empty path, and have forward slashes.
pub trait Checkout {
    /// What Git has in a folder, under names that start with a prefix.
    fn entries(&self, folder: &str, prefix: &str) -> Vec<Entry>;

    fn text(&self, path: &str) -> Result<Arc<SourceFile>, InputError>;
}

pub struct Entry {
    pub name: String,
    /// A link is none, wherever it leads.
    pub is_folder: bool,
}
