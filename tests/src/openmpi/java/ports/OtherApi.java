package ports;

import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Uses each part of Open MPI's API that needs the platform, and prints what rank 0 gets. */
public final class OtherApi {
  private OtherApi() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    IntBuffer sum = MPI.newIntBuffer(1);
    MPI.COMM_WORLD.allReduce(new int[] {rank + 1}, sum, 1, MPI.INT, MPI.SUM);

    IntBuffer exposed = MPI.newIntBuffer(1);
    Win window = new Win(exposed, 1, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
    window.fence(0);
    window.accumulate(sum, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
    window.fence(0);
    window.free();

    int mode = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;
    File file = new File(MPI.COMM_WORLD, "ranks.bin", mode);
    file.setAtomicity(true);
    file.writeAtAll(4L * rank, new int[] {rank}, 1, MPI.INT);
    MPI.COMM_WORLD.barrier();
    int[] written = new int[MPI.COMM_WORLD.getSize()];
    file.readAt(0, written, written.length, MPI.INT);
    file.close();

    if (rank == 0) {
      System.out.println(args[0] + ": sum " + sum.get(0) + ", window " + exposed.get(0) + ", file "
          + Arrays.toString(written) + " on " + MPI.getProcessorName());
    }
    MPI.Finalize();
  }
}
