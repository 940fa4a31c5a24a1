//! The `synclint` program.

/// A run keeps every file and tree to its end, and this allocator takes the memory in huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    synclint::run()
}
