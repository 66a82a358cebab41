//! A stack that is filled without branching on whether an item is wanted.

pub struct Pile<T> {
    /// The items, then leftovers to be overwritten.
    slots: Vec<T>,
    len: usize,
}

impl<T> Default for Pile<T> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            len: 0,
        }
    }
}

impl<T: Copy + Default> Pile<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.slots[..self.len]
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = len;
    }

    /// Remove up to `most` of the newest items.
    pub fn take(&mut self, most: usize) -> &[T] {
        let end = self.len;
        self.len = end.saturating_sub(most);
        &self.slots[self.len..end]
    }

    /// Make room for `most` more items.
    #[inline]
    pub fn writer(&mut self, most: usize) -> Writer<'_, T> {
        if self.slots.len() <= self.len + most {
            self.slots.resize(self.len + most + 64, T::default());
        }
        Writer {
            slots: &mut self.slots,
            len: self.len,
            total: &mut self.len,
        }
    }
}

/// Keeps the length in a register until it is dropped.
pub struct Writer<'a, T> {
    slots: &'a mut [T],
    len: usize,
    total: &'a mut usize,
}

impl<T> Writer<'_, T> {
    pub fn push_if(&mut self, wanted: bool, item: T) {
        self.slots[self.len] = item;
        self.len += usize::from(wanted);
    }
}

impl<T> Drop for Writer<'_, T> {
    fn drop(&mut self) {
        *self.total = self.len;
    }
}
