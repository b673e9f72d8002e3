package programs.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.MPI;

/** Prints where each rank runs, how many segments it sees there, and its arguments. */
public final class Hosts {
  private Hosts() {}

  public static void main(String[] args) throws Exception {
    String[] own = MPI.Init(args);
    String host = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    System.out.println("rank " + MPI.COMM_WORLD.Rank() + " on " + host + " attaches " + segments()
        + " with " + Runtime.getRuntime().availableProcessors() + " CPUs " + Arrays.toString(own));
    MPI.Finalize();
  }

  static long segments() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("/SYSV")).count();
  }

  static void check(boolean holds, String what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }
}
