//! Computes each value once, for all threads.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K: Eq + Hash, V> Memo<K, V> {
    pub fn new() -> Self {
        Memo(Mutex::default())
    }

    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> Arc<OnceLock<V>> {
        let cell = self.0.lock().expect("no holder panics").entry(key).or_default().clone();
        cell.get_or_init(compute);
        cell
    }
}
