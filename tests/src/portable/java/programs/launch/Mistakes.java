package programs.launch;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Scanner;
import mpi.MPI;

/** Makes the mistake that the first argument names. */
public final class Mistakes {
  private static final Scanner INPUT = new Scanner(System.in);

  private Mistakes() {}

  public static void main(String[] args) throws Exception {
    String[] own = MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    int[] data = new int[2];
    switch (own[0]) {
      case "rank" -> MPI.COMM_WORLD.Send(data, 0, 1, MPI.INT, rank + 9, 0);
      case "index" -> data[rank + 2] = 1;
      case "mismatch" -> MPI.COMM_WORLD.Allreduce(
          data, 0, new int[2], 0, rank == 1 ? 2 : 1, MPI.INT, MPI.SUM);
      case "one" -> data[0] = 1 / (rank - 1);
      case "two" -> data[rank == 2 ? 2 : 0] = 1 / (rank - 1);
      case "deep" -> descend(rank, 600);
      case "scanner" -> INPUT.nextInt();
      case "line" -> Integer.parseInt(
          new BufferedReader(new InputStreamReader(System.in)).readLine());
      case "quit" -> {
        if (!INPUT.hasNextInt()) {
          System.exit(3);
        }
      }
      case "innocent" -> data[0] = INPUT.hasNextInt() ? 1 / rank : 0;
      case "handler" -> {
        Thread.setDefaultUncaughtExceptionHandler(
            (thread, failure) -> System.out.println("handled"));
        data[0] = 1 / (rank - 1);
      }
      case "log" -> {
        System.setErr(new PrintStream(own[1] + "/" + rank));
        data[rank + 2] = 1;
      }
      default -> Class.forName(own[0]);
    }
    MPI.COMM_WORLD.Barrier();
    MPI.Finalize();
  }

  /** Each rank's message differs, and its trace is longer than a pipe takes at once. */
  private static void descend(int rank, int depth) {
    if (depth == 0) {
      MPI.COMM_WORLD.Barrier();
      throw new IllegalStateException("x".repeat(rank + 1));
    }
    descend(rank, depth - 1);
  }
}
