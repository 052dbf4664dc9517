//! Reloading, and embedding in a host.
