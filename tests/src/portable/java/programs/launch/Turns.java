package programs.launch;

import java.io.PrintStream;
import mpi.MPI;

/** The ranks print numbered lines in turn, in several ways, and pass a message between turns. */
public final class Turns {
  public static final int LINES = 1500;

  /** Taken before Init. */
  private static final PrintStream KEPT = System.out;

  private Turns() {}

  /** Some lines are longer than a pipe. */
  public static String line(int turn) {
    return turn + " " + "x".repeat(turn % 250 == 1 ? 100_000 : turn % 7 == 0 ? 4070 + turn % 9 : 0);
  }

  public static void main(String[] args) throws Exception {
    boolean usesErr = MPI.Init(args).length > 0;
    int rank = MPI.COMM_WORLD.Rank();
    int size = MPI.COMM_WORLD.Size();
    for (int turn = rank; turn < LINES; turn += size) {
      if (turn > 0) {
        MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, (turn - 1) % size, 0);
      }
      print(turn, usesErr);
      if (turn + 1 < LINES) {
        MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, (turn + 1) % size, 0);
      }
    }
    MPI.Finalize();
  }

  private static void print(int turn, boolean usesErr) {
    String line = line(turn);
    switch (turn % 5) {
      case 0 -> KEPT.println(line);
      case 1 -> System.out.printf("%s%s%n", line.substring(0, 1), line.substring(1));
      case 2 -> (usesErr ? System.err : System.out).println(line);
      default -> System.out.println(line);
    }
  }
}
