//! Argo CD's own kinds, as far as they can be understood without the files of a repository.

pub mod application;
