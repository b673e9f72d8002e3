//! The native methods of package `sysvdev.launch`.
