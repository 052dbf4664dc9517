// Where the tree has changed lately, for passes that keep something made from it. Each remembers the `shown` that it
// last saw, and looks at the boxes since then.

const KEPT_CHANGES = 1024u;

struct Box {
    low: vec3i,
    high: vec3i,
}

struct Changes {
    // How many there have ever been in `draft`, and how many of those rays can see.
    drafted: u32,
    shown: u32,
    // The last of them. Number n is at n % KEPT_CHANGES.
    boxes: array<Box, KEPT_CHANGES>,
}
