package bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.Intracomm;
import mpi.MPI;

/**
 * A rank that sleeps on a pipe between orders. Rank 0 prints "answer" and a number for each.
 *
 * <ul>
 *   <li>{@code prepare NAME/AMOUNT} takes one step on fresh data, and answers with a checksum.
 *   <li>{@code time STEPS} repeats that step, and answers with the seconds.
 * </ul>
 */
public final class Worker {
  private final Intracomm team;
  private final String mode;
  private Runnable step;

  private Worker(Intracomm team, String mode) {
    this.team = team;
    this.mode = mode;
  }

  /**
   * Takes a folder with a pipe for each rank, and a mode: "arrays", "direct" for direct buffers,
   * "kryo" for objects through Kryo, "flat" for flat arrays in place of matrices, or "pair" to
   * leave out all ranks but the first two.
   */
  public static void main(String[] args) throws IOException {
    String[] arguments = MPI.Init(args);
    Intracomm team = MPI.COMM_WORLD;
    if (arguments[1].equals("pair")) {
      team = team.Split(team.Rank() < 2 ? 0 : MPI.UNDEFINED, 0);
    }
    if (team != null) {
      if (team.Size() == 2) {
        touchHeap();
      }
      new Worker(team, arguments[1]).obey(Path.of(arguments[0], Integer.toString(team.Rank())));
    }
    MPI.Finalize();
  }

  /** The first touch of a page can take microseconds, which would all fall on the first rows. */
  private static void touchHeap() {
    byte[][] latest = new byte[16][];
    for (long i = 0; i < 3 * Runtime.getRuntime().totalMemory() / 4096; i++) {
      latest[(int) (i % latest.length)] = new byte[4096];
    }
  }

  private void obey(Path pipe) throws IOException {
    try (BufferedReader orders = Files.newBufferedReader(pipe)) {
      for (String order = orders.readLine(); order != null; order = orders.readLine()) {
        String[] words = order.replace('/', ' ').split(" ");
        int amount = Integer.parseInt(words[words.length - 1]);
        double answer = words[0].equals("prepare") ? prepare(words[1], amount) : time(amount);
        if (team.Rank() == 0) {
          System.out.println("answer " + answer);
        }
      }
    }
  }

  private double prepare(String name, int amount) {
    Workload workload =
        ObjectWorkloads.NAMES.contains(name)
            ? ObjectWorkloads.create(team, name, amount, mode.equals("kryo"))
            : name.startsWith(MatrixWorkloads.PREFIX)
                ? MatrixWorkloads.create(team, name, amount, mode.equals("flat"))
                : ArrayWorkloads.create(team, name, amount, mode.equals("direct"));
    step = workload.step();
    step.run();
    double[] own = {workload.checksum().getAsDouble() * (1 + team.Rank())};
    double[] total = new double[1];
    team.Allreduce(own, 0, total, 0, 1, MPI.DOUBLE, MPI.SUM);
    return total[0];
  }

  private double time(int steps) {
    // Ranks may fall asleep in the first barrier while others wake, and so leave it unevenly.
    team.Barrier();
    team.Barrier();
    long start = System.nanoTime();
    for (int i = 0; i < steps; i++) {
      step.run();
    }
    team.Barrier();
    return (System.nanoTime() - start) / 1e9;
  }
}
