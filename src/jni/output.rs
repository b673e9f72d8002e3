//! The native methods behind a rank's standard streams and its uncaught exceptions.
