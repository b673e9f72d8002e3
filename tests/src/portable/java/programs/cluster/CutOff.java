package programs.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import mpi.Request;

/**
 * The last rank's test host drops off the network, at the point that the argument names. That rank
 * and rank 0 then have to give each other up. Any further rank waits for rank 0.
 */
public final class CutOff {
  private static final int MILLIS_PAST_THE_CUT = 2000;

  private CutOff() {}

  public static void main(String[] args) throws Exception {
    String when = args[3];
    boolean isFirst = args[0].equals("0");
    int last = Integer.parseInt(args[1]) - 1;
    boolean isLast = Integer.parseInt(args[0]) == last;
    // Open MPI's mpirun stays until the test host's kernel gives its connection up.
    Files.writeString(Path.of("/proc/sys/net/ipv4/tcp_retries2"), "3");
    if (isLast) {
      new ProcessBuilder("sh", "-c", "sleep 1.5; ip link set eth0 down").start();
    }
    Thread.sleep(when.equals("before Init") && isLast ? MILLIS_PAST_THE_CUT : 0);
    MPI.Init(args);
    MPI.COMM_WORLD.Barrier();
    if (when.equals("in Recv")) {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, isLast ? 0 : last, 0);
    } else if (when.equals("in Test")) {
      int source = isFirst ? MPI.ANY_SOURCE : 0;
      Request request = MPI.COMM_WORLD.Irecv(new int[1], 0, 1, MPI.INT, source, 0);
      while (request.Test() == null) {
        Thread.sleep(1);
      }
    }
    Thread.sleep(when.equals("in Finalize") && isFirst ? MILLIS_PAST_THE_CUT : 0);
    MPI.Finalize();
    Thread.sleep(isFirst ? MILLIS_PAST_THE_CUT : 0);
  }
}
