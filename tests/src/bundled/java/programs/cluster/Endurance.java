package programs.cluster;

import static programs.cluster.Hosts.check;

import java.util.Arrays;
import mpi.MPI;

/** What the MPI library beneath must survive: many cycles, the JVM's signals, a huge message. */
public final class Endurance {
  private static volatile Object garbage;

  private Endurance() {}

  public static void main(String[] args) throws Exception {
    for (int cycle = 0; cycle < 30; cycle++) {
      MPI.Init(args);
      int[] sum = new int[1];
      MPI.COMM_WORLD.Allreduce(new int[] {cycle}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
      check(sum[0] == cycle * MPI.COMM_WORLD.Size(), "the sum in cycle " + cycle);
      check(provokeSignals() == 20, "NullPointerExceptions");
      if (cycle == 0 && args.length > 3) {
        sendOverTwoGibibytes();
      }
      MPI.Finalize();
    }
    check(Hosts.segments() == 1, "only the board outlives Finalize");
    System.out.println("endured on rank " + args[0]);
    System.exit(0);
  }

  /** A JVM finds a null by the fault that reading through it causes. */
  private static int provokeSignals() {
    int caught = 0;
    for (int round = 0; round < 200_000; round++) {
      int[] array = round % 10_000 == 9_999 ? null : new int[8];
      garbage = array;
      try {
        array[0] = array.length;
      } catch (NullPointerException expected) {
        caught++;
      }
    }
    System.gc();
    return caught;
  }

  private static void sendOverTwoGibibytes() {
    int last = MPI.COMM_WORLD.Size() - 1;
    int length = (1 << 28) + 5;
    if (MPI.COMM_WORLD.Rank() == 0) {
      long[] values = new long[length];
      Arrays.setAll(values, index -> index);
      MPI.COMM_WORLD.Send(values, 0, length, MPI.LONG, last, 0);
    } else if (MPI.COMM_WORLD.Rank() == last) {
      long[] values = new long[length];
      MPI.COMM_WORLD.Recv(values, 0, length, MPI.LONG, 0, 0);
      for (int index = 0; index < length; index++) {
        check(values[index] == index, "an element of the huge message");
      }
    }
  }
}
