package ports;

import java.nio.IntBuffer;
import mpi.MPI;
import mpi.MPIException;

/** Uses each part of Open MPI's API that needs the platform, and prints what rank 0 gets. */
public final class OtherApi {
  private OtherApi() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    IntBuffer sum = MPI.newIntBuffer(1);
    MPI.COMM_WORLD.allReduce(new int[] {rank + 1}, sum, 1, MPI.INT, MPI.SUM);
    if (rank == 0) {
      System.out.println(args[0] + ": sum " + sum.get(0) + " on " + MPI.getProcessorName());
    }
    MPI.Finalize();
  }
}
