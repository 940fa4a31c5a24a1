//! Keeps what a text of a schema compiles to, since many objects and many CRDs share it.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// Past this much, it starts anew: an editor runs for days.
const MAX_BYTES: usize = 4 << 20;

pub struct Memo<T>(RefCell<(FxHashMap<String, Rc<T>>, usize)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Memo<T> {
    /// `compile` also tells about how many bytes its result takes.
    pub fn get(&self, text: &str, compile: impl FnOnce() -> (T, usize)) -> Rc<T> {
        let (known, bytes) = &mut *self.0.borrow_mut();
        if let Some(found) = known.get(text) {
            return Rc::clone(found);
        }
        if *bytes > MAX_BYTES {
            known.clear();
            *bytes = 0;
        }
        let (compiled, size) = compile();
        *bytes += text.len() + size;
        Rc::clone(known.entry(text.to_owned()).or_insert(Rc::new(compiled)))
    }
}
