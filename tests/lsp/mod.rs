//! Drives `synclint lsp` as an editor does.

mod assistance;
mod client;
mod diagnostics;
#[cfg(unix)]
mod editors;
mod parity;
mod protocol;
#[cfg(unix)]
mod rendering;

use crate::common::{Sandbox, claim, consumer};

const SETTINGS: (&str, &str) = ("synclint.yaml", "storageClasses: {late: WaitForFirstConsumer}\n");
const CLAIM: &str = "shop/claim.yaml";
const WEB: &str = "shop/web.yaml";
const DEADLOCK: &str = "shop/claim.yaml:6 pvc-before-consumer";
const NOTHING: [&str; 0] = [];

/// A claim in wave 0, and its consumer in the wave that is given.
fn shop(wave: i64) -> Sandbox {
    Sandbox::with(&[SETTINGS, (CLAIM, &claim(0)), (WEB, &consumer(wave))])
}
