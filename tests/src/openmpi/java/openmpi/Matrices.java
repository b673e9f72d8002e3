package openmpi;

import java.nio.file.Files;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;

/** Matrices in the calls for which Open MPI takes only direct buffers. */
public class Matrices extends Suite {
  private static final int LONG_ROW = 5000;
  private static final int COUNT = 3 + LONG_ROW;

  public Matrices() throws MPIException {}

  /** A ragged matrix whose element i is {@code factor * i + term}. */
  private static int[][] matrix(int factor, int term) {
    int[][] rows = {new int[3], new int[0], new int[LONG_ROW]};
    int i = 0;
    for (int[] row : rows) {
      for (int column = 0; column < row.length; column++) {
        row[column] = factor * i++ + term;
      }
    }
    return rows;
  }

  public void nonBlockingCollectives() throws Exception {
    int[][] copy = matrix(1, rank);
    int[][] sum = matrix(0, 0);
    int[][] prefix = matrix(1, 1);
    Request.waitAll(new Request[] {
      world.iBcast(copy, COUNT, MPI.INT, size - 1),
      world.iAllReduce(matrix(1, 2), sum, COUNT, MPI.INT, MPI.SUM),
      world.iScan(prefix, COUNT, MPI.INT, MPI.SUM)});
    equal(matrix(1, size - 1), copy);
    equal(matrix(size, 2 * size), sum);
    equal(matrix(rank + 1, rank + 1), prefix);
  }

  public void windows() throws Exception {
    for (Win win : new Win[] {
      new Win(MPI.newIntBuffer(COUNT), COUNT, 1, MPI.INFO_NULL, world),
      new Win(COUNT, 1, MPI.INFO_NULL, world, MPI.newIntBuffer(2), Win.FLAVOR_PRIVATE)}) {
      win.fence(0);
      win.put(matrix(1, rank), COUNT, MPI.INT, next, 0, COUNT, MPI.INT);
      win.fence(0);
      int[][] before = matrix(0, 0);
      win.getAccumulate(
          matrix(2, 1), COUNT, MPI.INT, before, COUNT, MPI.INT, next, 0, COUNT, MPI.INT, MPI.SUM);
      win.fence(MPI.MODE_NOSUCCEED);
      int[][] after = matrix(0, 0);
      int[][] first = {{}, {-1}};
      win.lock(MPI.LOCK_SHARED, next, 0);
      win.get(after, COUNT, MPI.INT, next, 0, COUNT, MPI.INT);
      win.fetchAndOp(new int[1], first, MPI.INT, next, 0, MPI.NO_OP);
      win.unlock(next);
      equal(matrix(1, rank), before);
      equal(matrix(3, rank + 1), after);
      equal(rank + 1, first[1][0]);
      win.free();
    }
  }

  public void nonBlockingFileCalls() throws Exception {
    String name = Files.createTempFile("matrix", "").toString();
    File file = new File(MPI.COMM_SELF, name, MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
    file.iWriteAt(0, matrix(3, rank), COUNT, MPI.INT).waitFor();
    int[][] read = matrix(0, 0);
    file.iReadAll(read, COUNT, MPI.INT).waitFor();
    file.close();
    equal(matrix(3, rank), read);
  }
}
