package programs.device;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** Uses a device as MPJ Express's upper layers do, for as many cycles as the argument says. */
public final class ThroughMpi {
  private ThroughMpi() {}

  public static void main(String[] args) throws Exception {
    int cycles = Integer.parseInt(args[3]);
    for (int cycle = 0; cycle < cycles; cycle++) {
      MPI.Init(args);
      String seen = passOn(MPI.COMM_WORLD);
      MPI.Finalize();
      if (cycle == cycles - 1) {
        System.out.println(seen);
      }
    }
    long attached = Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("/SYSV")).count();
    System.out.println("attached " + attached);
  }

  private static String passOn(Intracomm world) {
    int me = world.Rank();
    int next = (me + 1) % world.Size();

    Object[] text = new Object[1];
    Request request = world.Irecv(text, 0, 1, MPI.OBJECT, MPI.ANY_SOURCE, 1);
    world.Send(new Object[] {"from " + me}, 0, 1, MPI.OBJECT, next, 1);
    int source = request.Wait().source;

    // MPJ Express sends a buffered message from a slice of this heap buffer.
    MPI.Buffer_attach(ByteBuffer.allocate(1000));
    world.Bsend(new double[] {me, 0.5}, 0, 2, MPI.DOUBLE, next, 2);
    Status probed = world.Probe(source, 2);
    double[] numbers = new double[probed.Get_count(MPI.DOUBLE)];
    world.Recv(numbers, 0, numbers.length, MPI.DOUBLE, source, 2);

    int[] sum = new int[1];
    world.Allreduce(new int[] {me + 1}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
    return "rank " + me + ": " + text[0] + " " + Arrays.toString(numbers) + " sum " + sum[0];
  }
}
