// The pool as the passes that write it see it: its words, its hash table, and the collector's marks.

#import "state.wgsl"

var<storage, read_write> pool: array<u32>;
var<storage, read_write> pool_overflow: array<u32>;
// For each bucket, the address of its first record.
var<storage, read_write> table: array<atomic<u32>>;
// A bit for each word of the pool.
var<storage, read_write> marks: array<atomic<u32>>;

fn word(address: u32) -> u32 {
    if address >= arrayLength(&pool) {
        return pool_overflow[address - arrayLength(&pool)];
    }
    return pool[address];
}

fn set_word(address: u32, bits: u32) {
    if address >= arrayLength(&pool) {
        pool_overflow[address - arrayLength(&pool)] = bits;
    } else {
        pool[address] = bits;
    }
}

fn is_marked(address: u32) -> bool {
    return ((atomicLoad(&marks[address / 32]) >> (address & 31)) & 1) != 0;
}

// Keeps a record through the collection that is under way. Address 0, for none, is marked to no effect.
fn mark(address: u32) {
    if !is_marked(address) {
        atomicOr(&marks[address / 32], 1u << (address & 31));
    }
}

// Keeps all the words of a record out of the holes.
fn mark_words(kind: Kind, address: u32, length: u32) {
    let end = address + length;
    for (var start = address - words_before(kind); start < end; start = (start | 31) + 1) {
        atomicOr(&marks[start / 32], insertBits(0u, 0xffffffffu, start & 31, end - start));
    }
}
