package bench;

import java.io.IOException;
import mpi.Intracomm;
import mpi.MPI;

/** A rank that runs workloads through MPJ Express's API. */
public final class Worker extends Orders {
  private final Intracomm team;
  private final String mode;

  private Worker(Intracomm team, String mode) {
    this.team = team;
    this.mode = mode;
  }

  /**
   * Takes a folder with a pipe for each rank, and a mode: "arrays", "direct" for direct buffers,
   * "kryo" for objects through Kryo, "flat" for flat arrays in place of matrices and values, or
   * "pair" to leave out all ranks but the first two.
   */
  public static void main(String[] args) throws IOException {
    String[] arguments = MPI.Init(args);
    Intracomm team = MPI.COMM_WORLD;
    if (arguments[1].equals("pair")) {
      team = team.Split(team.Rank() < 2 ? 0 : MPI.UNDEFINED, 0);
    }
    if (team != null) {
      new Worker(team, arguments[1]).obey(arguments[0], team.Rank(), team.Size());
    }
    MPI.Finalize();
  }

  @Override
  Workload create(String name, int amount) {
    if (ValueWorkloads.NAMES.contains(name)) {
      return ValueWorkloads.create(team, name, amount, mode.equals("flat"));
    }
    if (name.equals(ViewWorkload.NAME)) {
      return ViewWorkload.create(team, amount, mode.equals("shared"));
    }
    Workload workload =
        ObjectWorkloads.NAMES.contains(name)
            ? ObjectWorkloads.create(team, name, amount, mode.equals("kryo"))
            : name.startsWith(MatrixWorkloads.PREFIX)
                ? MatrixWorkloads.create(team, name, amount, mode.equals("flat"))
                : ArrayWorkloads.create(team, name, amount, mode.equals("direct"));
    return workload;
  }

  @Override
  double sum(double own) {
    double[] total = new double[1];
    team.Allreduce(new double[] {own}, 0, total, 0, 1, MPI.DOUBLE, MPI.SUM);
    return total[0];
  }

  @Override
  void barrier() {
    team.Barrier();
  }
}
