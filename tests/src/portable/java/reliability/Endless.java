package reliability;

import java.util.Random;
import mpi.MPI;

/** Repeats whole jobs until it is killed, so that a kill can fall in any phase of one. */
public final class Endless {
  public static final String RUNNING = "running";

  private Endless() {}

  public static void main(String[] args) {
    Random random = new Random(Long.parseLong(args[3]));
    for (int cycle = 0; ; cycle++) {
      MPI.Init(args);
      if (cycle == 0 && MPI.COMM_WORLD.Rank() == 0) {
        System.out.println(RUNNING);
      }
      for (int i = 0; i < 10; i++) {
        Workout.round(random.nextInt(), 1 + random.nextInt(1 << random.nextInt(18)));
      }
      MPI.Finalize();
    }
  }
}
