package sysvdev.bench;

/** Something that runs workloads. */
enum Contender {
  PROCESSES("processes", "arrays"),
  MULTICORE("multicore", "arrays"),
  DIRECT("direct buffers", "direct"),
  OPEN_MPI_API("Open MPI's API", "arrays"),
  OPEN_MPI_API_DIRECT("Open MPI's API, direct", "direct"),
  DEVICE("device", "arrays"),
  OVER_OPEN_MPI("over Open MPI", "arrays"),
  OVER_MPICH("over MPICH", "arrays"),
  BESIDE_ANOTHER_HOST("in a cluster job", "pair"),
  STOCK("MPJ Express", "arrays"),
  KRYO("Kryo", "kryo"),
  SHARED("shared memory", "shared"),
  FLAT("flat arrays", "flat"),
  OPEN_MPI("Open MPI (C)", null),
  MPICH("MPICH (C)", null),
  OPEN_MPI_TCP("Open MPI (C)", null),
  MPICH_TCP("MPICH (C)", null),
  FLOOR("floor", null);

  final String label;

  /** The mode of bench.Worker, or null for a program in C. */
  final String mode;

  Contender(String label, String mode) {
    this.label = label;
    this.mode = mode;
  }

  String mainClass() {
    return this == OPEN_MPI_API || this == OPEN_MPI_API_DIRECT
        ? "bench.OpenMpiWorker"
        : "bench.Worker";
  }

  boolean isJava() {
    return mode != null;
  }
}
