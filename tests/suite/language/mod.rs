//! The graph language, the scheduler, diagnostics and the command line.
