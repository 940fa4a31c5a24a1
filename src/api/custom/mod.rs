//! Custom kinds.

pub(super) fn check_schema<'a>(_: &mut super::review::Review<'a>, _: crate::yaml::Node<'a>) {}
