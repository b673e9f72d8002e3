package openmpi;

import static openmpi.Suite.check;
import static openmpi.Suite.equal;
import static openmpi.Suite.fails;

import java.util.List;
import mpi.MPI;
import mpi.MPIException;

/** Checks Init and Finalize, and prints the ranks' sum and the arguments. The first may end it. */
public class LifeCycle {
  public static void main(String[] args) throws Exception {
    check(!MPI.isInitialized() && !MPI.isFinalized(), "before Init");
    fails(0, MPI.COMM_WORLD::getRank);
    equal(List.of(3, 1), List.of(MPI.getVersion().getVersion(), MPI.getVersion().getSubVersion()));
    check(MPI.getLibVersion().startsWith("sysvdev "), "the library's name");
    String[] own = MPI.Init(args);
    equal(args, own);
    check(own != args && MPI.isThreadMain() && MPI.queryThread() == MPI.THREAD_SINGLE, "Init");
    fails(0, () -> MPI.Init(args));
    MPI.pControl(1, null);
    double before = MPI.wtime();
    Thread.sleep(2);
    check(MPI.wtime() - before > 0.001 && MPI.wtick() > 0, "the clock");
    equal(List.of(0, 0), List.of(
        new MPIException("text").getErrorCode(), new MPIException(new Error()).getErrorClass()));
    int rank = MPI.COMM_WORLD.getRank();
    int[] sum = new int[1];
    switch (rank == 1 && args.length > 0 ? args[0] : "") {
      case "fatal" -> MPI.COMM_WORLD.send(sum, 1, MPI.INT, 99, 0);
      case "raise" -> MPI.COMM_WORLD.callErrhandler(MPI.ERR_OTHER);
      case "abort" -> MPI.COMM_WORLD.abort(7);
      case "throw" -> throw new IllegalStateException("on purpose");
      case "stuck" -> MPI.COMM_WORLD.recv(sum, 1, MPI.INT, 0, 0);
      default -> { }
    }
    MPI.COMM_WORLD.allReduce(new int[] {rank + 1}, sum, 1, MPI.INT, MPI.SUM);
    MPI.Finalize();
    check(MPI.isInitialized() && MPI.isFinalized(), "after Finalize");
    fails(0, MPI.COMM_WORLD::barrier);
    if (rank == 0) {
      System.out.println("sum " + sum[0] + " " + List.of(args));
    }
  }
}
