//! The `syncOptions` of an Application. Argo CD compares them as exact strings.

use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct SyncOptions<'a>(pub Node<'a>);

impl SyncOptions<'_> {
    pub fn to_vec(self) -> Vec<String> {
        self.0.items().map(|option| option.text().into_owned()).collect()
    }
}
