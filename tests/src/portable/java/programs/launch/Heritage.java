package programs.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import mpi.MPI;

/** Rank 0 has a pipe to a child open at Init. Every rank reads the file in the argument. */
public final class Heritage {
  private Heritage() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Process child = new ProcessBuilder("cat").start();
    MPI.Init(args);
    child.getOutputStream().close();
    boolean hasEnded = child.waitFor(20, TimeUnit.SECONDS);
    System.out.println("rank " + MPI.COMM_WORLD.Rank() + ": child ended " + hasEnded + ", read "
        + Files.readString(Path.of(args[0])));
    MPI.Finalize();
  }
}
