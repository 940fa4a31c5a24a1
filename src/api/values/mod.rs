//! The small languages of Kubernetes' values: names, quantities, addresses and schedules.

pub mod address;
pub mod base64;
pub mod formats;
pub mod names;
pub mod pattern;
pub mod quantity;
pub mod time;
