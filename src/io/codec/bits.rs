//! Reading a video codec's headers bit by bit, the highest first. Each read gives nothing past the end.

pub struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn flag(&mut self) -> Option<bool> {
        let bit = self.bytes.get(self.position / 8)? >> (7 - self.position % 8) & 1;
        self.position += 1;
        Some(bit == 1)
    }

    pub fn read(&mut self, count: u32) -> Option<u32> {
        let mut value = 0;
        for _ in 0..count {
            value = value << 1 | u32::from(self.flag()?);
        }
        Some(value)
    }

    pub fn skip(&mut self, count: u32) -> Option<()> {
        self.read(count).map(drop)
    }

    /// An exponential Golomb code.
    pub fn code(&mut self) -> Option<u32> {
        for zeros in 0..32 {
            if self.flag()? {
                return Some((1 << zeros) - 1 + self.read(zeros)?);
            }
        }
        None
    }

    pub fn skip_codes(&mut self, count: u32) -> Option<()> {
        for _ in 0..count {
            self.code()?;
        }
        Some(())
    }
}
