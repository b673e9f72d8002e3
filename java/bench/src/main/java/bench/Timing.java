package bench;

import java.util.Arrays;
import java.util.Locale;
import mpi.Intracomm;
import mpi.MPI;

/** Times a step that all ranks take together, as workloads.c does. */
final class Timing {
  private static final int BATCHES = 7;
  private static final double BATCH_SECONDS = 0.01;

  private Timing() {}

  /** Returns the microseconds of one step: the median of several batches, after warming up. */
  static double micros(Intracomm team, Runnable step, double warmSeconds) {
    int steps = 1;
    double warm = 0;
    while (warm < warmSeconds) {
      double seconds = batch(team, step, steps);
      warm += seconds;
      steps *= seconds < BATCH_SECONDS ? 2 : 1;
    }
    double[] times = new double[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
      times[i] = batch(team, step, steps);
    }
    return median(times) * 1e6 / steps;
  }

  static double median(double[] values) {
    Arrays.sort(values);
    return values[values.length / 2];
  }

  private static double batch(Intracomm team, Runnable step, int steps) {
    team.Barrier();
    long start = System.nanoTime();
    for (int i = 0; i < steps; i++) {
      step.run();
    }
    team.Barrier();
    double[] seconds = {(System.nanoTime() - start) / 1e9};
    team.Bcast(seconds, 0, 1, MPI.DOUBLE, 0);
    return seconds[0];
  }

  static void report(String workload, double value) {
    if (MPI.COMM_WORLD.Rank() == 0) {
      System.out.printf(Locale.ROOT, "%s %.4f%n", workload, value);
    }
  }
}
