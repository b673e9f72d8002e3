package programs.launch;

import java.util.Arrays;
import mpi.MPI;

/** Prints how it was started, after several cycles. It is not public, which java allows. */
final class Reporter {
  private static int runs;

  private Reporter() {}

  public static void main(String[] args) {
    runs++;
    String report = "";
    for (int cycle = 0; cycle < Integer.getInteger("cycles", 1); cycle++) {
      String[] own = MPI.Init(args);
      int[] sum = new int[1];
      MPI.COMM_WORLD.Allreduce(new int[] {runs}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
      report = MPI.COMM_WORLD.Rank() + " of " + sum[0] + " " + Arrays.toString(args) + " "
          + Arrays.toString(own);
      MPI.Finalize();
    }
    String shown = System.getProperty("show");
    System.out.println(shown == null ? report : report + " " + System.getProperty(shown));
  }
}
