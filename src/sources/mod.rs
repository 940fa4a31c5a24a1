//! From the address, revision and path of a source to a folder of files, or to the reason why it is not here.

mod address;
mod clone;
mod evidence;
mod folder;
mod resolver;

pub use address::repository_name;
pub use clone::Clones;
pub use evidence::Identity;
pub use folder::SourceTree;
pub use resolver::Sources;
