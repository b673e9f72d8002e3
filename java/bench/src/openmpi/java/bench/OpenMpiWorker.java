package bench;

import java.io.IOException;
import mpi.MPI;
import mpi.MPIException;

/** A rank that runs workloads through Open MPI's API. */
public final class OpenMpiWorker extends Orders {
  private final boolean direct;

  private OpenMpiWorker(boolean direct) {
    this.direct = direct;
  }

  /** Takes a folder with a pipe for each rank, and a mode: "arrays" or "direct". */
  public static void main(String[] args) throws IOException, MPIException {
    MPI.Init(args);
    new OpenMpiWorker(args[1].equals("direct"))
        .obey(args[0], MPI.COMM_WORLD.getRank(), MPI.COMM_WORLD.getSize());
    MPI.Finalize();
  }

  @Override
  Workload create(String name, int bytes) {
    try {
      if (WindowCalls.NAMES.contains(name)) {
        return new WindowCalls(bytes).workload(name);
      }
      if (NewCollectives.NAMES.contains(name)) {
        return new NewCollectives(name, bytes, direct).workload(name);
      }
      if (FileWrites.NAMES.contains(name)) {
        return new FileWrites(bytes, direct).workload(name);
      }
      return new DailyCalls(name, bytes, direct).workload(name);
    } catch (MPIException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  double sum(double own) {
    double[] total = new double[1];
    Step sum = () -> MPI.COMM_WORLD.allReduce(new double[] {own}, total, 1, MPI.DOUBLE, MPI.SUM);
    sum.run();
    return total[0];
  }

  @Override
  void barrier() {
    Step barrier = MPI.COMM_WORLD::barrier;
    barrier.run();
  }
}
