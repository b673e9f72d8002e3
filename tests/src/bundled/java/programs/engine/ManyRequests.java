package programs.engine;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.ToIntFunction;
import mpi.MPI;
import mpi.Request;

/** One rank looks through a long array of requests, of which one at a time is complete. */
public final class ManyRequests extends Checks {
  private static final int REQUESTS = 20_000;
  private static final int CALLS = 50;

  public static void main(String[] args) throws Throwable {
    new ManyRequests().run(args);
  }

  public void scansAllocateNothing() {
    scan("Waitany", requests -> Request.Waitany(requests).index);
    scan("Waitsome", requests -> Request.Waitsome(requests)[0].index);
    scan("Testany", requests -> Request.Testany(requests).index);
    scan("Testsome", requests -> Request.Testsome(requests)[0].index);
  }

  private void scan(String name, ToIntFunction<Request[]> call) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int[] values = new int[REQUESTS];
    Request[] requests = new Request[REQUESTS];
    for (int i = 0; i < REQUESTS; i++) {
      requests[i] = world.Irecv(values, i, 1, MPI.INT, rank, i);
    }
    for (int i = 0; i < CALLS; i++) {
      int index = REQUESTS - 1 - i * 7;
      world.Ssend(new int[] {index}, 0, 1, MPI.INT, rank, index);
      long before = threads.getCurrentThreadAllocatedBytes();
      expect(call.applyAsInt(requests) == index && values[index] == index, name + " found another");
      long bytes = threads.getCurrentThreadAllocatedBytes() - before;
      // The first call may size a table, which it keeps.
      expect(i == 0 || bytes < REQUESTS / 4, name + " allocated " + bytes + " bytes");
    }
    for (Request request : requests) {
      request.Cancel();
      request.Wait();
    }
  }
}
