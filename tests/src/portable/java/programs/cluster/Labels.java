package programs.cluster;

import java.util.Arrays;
import mpi.MPI;

/** Rank 0 prints the property {@code label} of each rank of its job. */
public final class Labels {
  private Labels() {}

  public static void main(String[] args) throws Exception {
    Thread.sleep(Integer.getInteger("delay", 0));
    MPI.Init(args);
    int[] labels = new int[MPI.COMM_WORLD.Size()];
    int[] own = {Integer.getInteger("label", 0)};
    MPI.COMM_WORLD.Gather(own, 0, 1, MPI.INT, labels, 0, 1, MPI.INT, 0);
    if (MPI.COMM_WORLD.Rank() == 0) {
      System.out.println("job of " + Arrays.toString(labels));
    }
    MPI.Finalize();
  }
}
