import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.MPI;
import sysvdev.SharedMemory;

/**
 * Groups points in space around centres: {@code sysvrun -np 4 KMeans.java [POINTS [CENTRES]]}.
 *
 * <p>The ranks of a host share one table of all points. Since any rank can read any point, they
 * need no fixed shares: a counter in shared memory deals the next block to whichever rank is free.
 */
public class KMeans {
  static final int AXES = 3;
  static final int POINTS_PER_BLOCK = 1000;
  static final int MAX_ROUNDS = 1000;

  public static void main(String[] args) {
    String[] arguments = MPI.Init(args);
    int points = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1_000_000;
    int groups = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 5;
    double[][] centres = new double[Math.min(groups, points)][AXES];
    Intracomm world = MPI.COMM_WORLD;

    int rounds = 0;
    try (SharedMemory table = world.Allocate_shared((long) Double.BYTES * AXES * points);
        SharedMemory counters = world.Allocate_shared(Long.BYTES * MAX_ROUNDS)) {
      Intracomm host = table.comm();
      DoubleBuffer coordinates = table.doubles();
      int share = AXES * points / host.Size() + 1;
      for (int i = host.Rank() * share; i < (host.Rank() + 1) * share && i < AXES * points; i++) {
        coordinates.put(i, new SplittableRandom(i).nextInt(100) + i / AXES % 5 * 80);
      }
      table.sync();

      // Each host has counters of its own, so the hosts take the blocks in turn.
      int leads = host.Rank() == 0 ? 1 : 0;
      int hosts = world.Allreduce(leads, MPI.SUM);
      int hostNumber = host.Bcast(world.Exscan(leads, MPI.SUM), 0);

      for (int centre = 0; centre < centres.length; centre++) {
        coordinates.get(centre * AXES, centres[centre]);
      }
      for (boolean moved = true; moved && rounds < MAX_ROUNDS; rounds++) {
        // For each centre: the sums of its points' coordinates, and the number of its points.
        double[][] sums = new double[centres.length][AXES + 1];
        while (true) {
          long block = counters.getAndAddLong(Long.BYTES * rounds, 1) * hosts + hostNumber;
          long first = block * POINTS_PER_BLOCK;
          if (first >= points) {
            break;
          }
          long end = Math.min(first + POINTS_PER_BLOCK, points);
          for (int point = (int) first; point < end; point++) {
            addToNearest(coordinates, point, centres, sums);
          }
        }
        world.Allreduce(sums, 0, sums, 0, centres.length * (AXES + 1), MPI.DOUBLE, MPI.SUM);
        moved = moveToMeans(centres, sums);
      }
    }

    if (world.Rank() == 0) {
      for (double[] centre : centres) {
        System.out.println("centre " + Arrays.toString(centre));
      }
      System.out.println("after " + rounds + " rounds");
    }
    MPI.Finalize();
  }

  static void addToNearest(DoubleBuffer table, int point, double[][] centres, double[][] sums) {
    int nearest = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int centre = 0; centre < centres.length; centre++) {
      double distance = 0;
      for (int axis = 0; axis < AXES; axis++) {
        double difference = table.get(point * AXES + axis) - centres[centre][axis];
        distance += difference * difference;
      }
      if (distance < least) {
        least = distance;
        nearest = centre;
      }
    }
    for (int axis = 0; axis < AXES; axis++) {
      sums[nearest][axis] += table.get(point * AXES + axis);
    }
    sums[nearest][AXES]++;
  }

  /** Tells whether any centre has moved. One without points stays where it is. */
  static boolean moveToMeans(double[][] centres, double[][] sums) {
    boolean moved = false;
    for (int centre = 0; centre < centres.length; centre++) {
      for (int axis = 0; axis < AXES && sums[centre][AXES] > 0; axis++) {
        double mean = sums[centre][axis] / sums[centre][AXES];
        moved |= mean != centres[centre][axis];
        centres[centre][axis] = mean;
      }
    }
    return moved;
  }
}
