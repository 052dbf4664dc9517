//! The standard library and the examples, natively and in a browser.

mod features;
