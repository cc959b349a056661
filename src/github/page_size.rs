//! How much one request asks for: less after a failure, and more again after a success.

#[derive(Clone, Copy, Debug)]
pub struct PageSize {
    now: usize,
    largest: usize,
}

impl PageSize {
    pub const fn up_to(largest: usize) -> Self {
        Self {
            now: largest,
            largest,
        }
    }

    pub fn get(self) -> usize {
        self.now
    }

    pub fn shrink(&mut self) {
        self.now = self.now.div_ceil(2);
    }

    /// Grows more slowly than it shrinks, since on GitHub each timeout takes ten seconds.
    pub fn grow(&mut self) {
        self.now = (self.now + self.now.div_ceil(4)).min(self.largest);
    }
}

/// The `per_page` and `page` with which a numbered list goes on at `offset`, at most `size` long.
pub fn numbered(offset: usize, size: usize) -> (usize, usize) {
    // Each divides the one before, so a shrunken list soon fits the larger pages again.
    let fits = |&length: &usize| length <= size && offset.is_multiple_of(length);
    let length = [100, 50, 25, 5].into_iter().find(fits).unwrap_or(1);
    (length, offset / length + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numbered_page_starts_at_the_offset_whatever_its_size() {
        for (offset, size) in itertools::iproduct!(0..400, 1..=100) {
            let (length, page) = numbered(offset, size);
            assert!(length <= size);
            assert_eq!((page - 1) * length, offset);
        }
        assert_eq!(numbered(300, 100), (100, 4));
    }
}
