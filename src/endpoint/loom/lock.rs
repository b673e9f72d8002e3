//! A mutex in place of the endpoint's lock, whose spinning would multiply every model's
//! interleavings. The real lock has models of its own.

#[path = "../lock.rs"]
mod biased;

use std::ops::{Deref, DerefMut};

use loom::sync::{Mutex, MutexGuard};

use super::sched;

pub(super) struct Lock<T>(Mutex<T>);

pub(super) struct Guard<'a, T>(MutexGuard<'a, T>);

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Lock(Mutex::new(value))
    }

    pub fn lock(&self) -> Guard<'_, T> {
        Guard(self.0.lock().unwrap())
    }
}

impl<T> Guard<'_, T> {
    pub fn is_wanted(&self) -> bool {
        false
    }

    pub fn is_maker(&self) -> bool {
        false
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
