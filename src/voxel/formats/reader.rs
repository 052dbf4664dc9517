//! Takes values from the front of a file's bytes. Nothing is reserved for what a file only claims to have.

use bytemuck::Pod;

pub(super) type Read<T> = Result<T, String>;

pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, count: usize) -> Read<&'a [u8]> {
        self.0
            .split_off(..count)
            .ok_or_else(|| format!("it is truncated: {count} more bytes are needed, and {} are left", self.0.len()))
    }

    /// Little-endian, like every machine that wgpu runs on.
    pub fn value<T: Pod>(&mut self) -> Read<T> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    pub fn count(&mut self) -> Read<usize> {
        Ok(self.value::<u32>()? as usize)
    }

    /// A count, and so many values.
    pub fn values<T: Pod>(&mut self) -> Read<Vec<T>> {
        let count = self.count()?;
        self.bytes(count.saturating_mul(size_of::<T>())).map(bytemuck::pod_collect_to_vec)
    }

    /// A count, and so many of what `item` reads, which must take at least a byte.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }
}

/// The contents of a gzip file, if they are at most `limit` bytes.
pub(super) fn gunzip(bytes: &[u8], limit: u64) -> Read<Vec<u8>> {
    use std::io::Read;
    let mut contents = Vec::new();
    let read = flate2::read::GzDecoder::new(bytes).take(limit + 1).read_to_end(&mut contents);
    match read {
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Err("it is truncated".to_owned()),
        Err(error) => Err(format!("it is damaged, or not compressed with gzip: {error}")),
        Ok(length) if length as u64 > limit => Err(format!("it unpacks to more than the limit of {} MiB", limit >> 20)),
        Ok(_) => Ok(contents),
    }
}
