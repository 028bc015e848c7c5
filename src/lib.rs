//! Makes assembly diffable.
