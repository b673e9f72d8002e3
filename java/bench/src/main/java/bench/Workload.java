package bench;

import java.util.function.DoubleSupplier;

/** A step that all ranks take together, and a checksum of this rank's data: a whole number. */
record Workload(Runnable step, DoubleSupplier checksum) {}
