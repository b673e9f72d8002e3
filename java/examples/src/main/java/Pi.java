import mpi.MPI;

/** Integrates 4 / (1 + x * x) from 0 to 1: {@code sysvrun -np 4 Pi.java [INTERVALS]}. */
public class Pi {
  public static void main(String[] args) {
    String[] arguments = MPI.Init(args);
    long intervals = arguments.length > 0 ? Long.parseLong(arguments[0]) : 10_000_000;
    int rank = MPI.COMM_WORLD.Rank();
    int size = MPI.COMM_WORLD.Size();

    // The intervals are dealt out like cards.
    double share = 0;
    for (long i = rank; i < intervals; i += size) {
      double x = (i + 0.5) / intervals;
      share += 4 / (1 + x * x) / intervals;
    }
    double pi = MPI.COMM_WORLD.Reduce(share, MPI.SUM, 0);

    if (rank == 0) {
      System.out.println("pi is about " + pi + " (" + size + " ranks)");
    }
    MPI.Finalize();
  }
}
