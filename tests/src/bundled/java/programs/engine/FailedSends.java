package programs.engine;

import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** A send of rank 0 fails while earlier ones are still queued. Those must arrive. */
public final class FailedSends extends Checks {
  private static final int DATA = 0;
  private static final int COUNT = 1;

  private final int[] data = new int[MIB];
  private final List<Request> requests = new ArrayList<>();

  public static void main(String[] args) throws Throwable {
    new FailedSends().run(args);
  }

  public void badArguments() {
    if (rank == 0) {
      while (requests.size() < 8) {
        isend();
        expect(fails(() -> world.Isend(data, 1, data.length, MPI.INT, 1, DATA)), "too long");
        expect(fails(() -> world.Send(new Object[] {this}, 0, 1, MPI.OBJECT, 1, DATA)), "object");
      }
    }
    deliver();
  }

  /** For a host that has no memory to spare. */
  public void noMemory() {
    while (rank == 0 && !fails(this::isend)) {
      expect(requests.size() < 100, "400 MiB were buffered");
    }
    deliver();
  }

  private void isend() {
    requests.add(world.Isend(stamp(data, requests.size()), 0, data.length, MPI.INT, 1, DATA));
  }

  private void deliver() {
    int[] count = {requests.size()};
    if (rank == 0) {
      expect(count[0] > 0, "the first send failed");
      world.Send(count, 0, 1, MPI.INT, 1, COUNT);
      Request.Waitall(requests.toArray(Request[]::new));
      return;
    }
    // This rank may be the first to find no memory.
    await(() -> !fails(() -> world.Recv(count, 0, 1, MPI.INT, 0, COUNT)));
    for (int i = 0; i < count[0]; i++) {
      receiveStamped(data, i, 0, DATA);
    }
    expect(world.Iprobe(0, DATA) == null, "the send that failed has left a message");
  }

  private static boolean fails(Runnable call) {
    try {
      call.run();
      return false;
    } catch (MPIException e) {
      System.out.println(e.getMessage());
      return true;
    }
  }
}
