package sysvdev.bench;

/** Something that runs workloads. */
enum Contender {
  SYSVDEV("sysvdev", "#c2410c"),
  MULTICORE("sysvdev, threads", "#f59e0b"),
  DEVICE("sysvdev under MPJ Express", "#a855f7"),
  OPEN_MPI("Open MPI (C)", "#1d4ed8"),
  MPICH("MPICH (C)", "#0d9488"),
  STOCK("MPJ Express", "#4d7c0f"),
  FLOOR("floor", "#6b7280"),
  OVER_OPEN_MPI("sysvdev over Open MPI", "none"),
  OPEN_MPI_TCP("Open MPI (C)", "none"),
  OVER_MPICH("sysvdev over MPICH", "none"),
  MPICH_TCP("MPICH (C)", "none"),
  BESIDE_ANOTHER_HOST("sysvdev in a cluster job", "none");

  final String label;
  final String colour;

  Contender(String label, String colour) {
    this.label = label;
    this.colour = colour;
  }
}
