//! The small languages of Kubernetes' values: names, quantities, addresses and schedules.

pub mod address;
pub mod base64;
pub mod names;
pub mod quantity;
pub mod time;
