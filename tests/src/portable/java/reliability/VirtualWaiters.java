package reliability;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import programs.engine.Checks;
import programs.engine.Threads;

/**
 * Virtual threads of rank 0 all wait in one kind of call, before rank 1 answers any. The heap must
 * be resident from the start, so that all growth is native memory.
 */
public final class VirtualWaiters extends Checks {
  /** A property that gives the number of threads. */
  public static final String THREADS = "waiters";
  private static final int MOST_BYTES_EACH = 2048;
  /** What the compiler and the collector may take, which hides the cost of a small crowd. */
  private static final int NOISE_BYTES = 24 * MIB;

  private final int count = Integer.getInteger(THREADS);
  private final ThreadFactory virtual = Threads.virtual();

  public static void main(String[] args) throws Throwable {
    new VirtualWaiters().run(args);
  }

  public void recv() throws InterruptedException {
    crowd("Recv", count, i -> expect(receiveInt(1, i) == i, "another's message"), this::answer);
  }

  public void probe() throws InterruptedException {
    crowd("Probe", count, i -> expect(world.Probe(1, i).tag == i && receiveInt(1, i) == i,
        "another's message"), this::answer);
  }

  public void waitOne() throws InterruptedException {
    waitBy("Wait", requests -> requests[0].Wait());
  }

  public void waitany() throws InterruptedException {
    waitBy("Waitany", Request::Waitany);
  }

  public void waitsome() throws InterruptedException {
    waitBy("Waitsome", Request::Waitsome);
  }

  public void waitall() throws InterruptedException {
    waitBy("Waitall", Request::Waitall);
  }

  public void ssend() throws InterruptedException {
    crowd("Ssend", count, i -> world.Ssend(new int[] {i}, 0, 1, MPI.INT, 1, i),
        i -> expect(receiveInt(0, i) == i, "another's message"));
  }

  public void sendrecv() throws InterruptedException {
    crowd("Sendrecv", count, i -> {
      int[] value = {-i};
      world.Sendrecv_replace(value, 0, 1, MPI.INT, 1, i, 1, i);
      expect(value[0] == i, "another's message");
    }, i -> sendInt(-receiveInt(0, i), 0, i));
  }

  /** Few threads, since each message is long enough to be announced. */
  public void longSend() throws InterruptedException {
    int[] data = stamp(new int[MIB], 7);
    crowd("Send", 40, i -> world.Send(data, 0, data.length, MPI.INT, 1, i),
        i -> receiveStamped(data, 7, 0, i));
  }

  public void collective() throws InterruptedException {
    List<Intracomm> comms = new ArrayList<>();
    while (comms.size() < count) {
      comms.add((Intracomm) world.clone());
    }
    IntConsumer sum = i -> {
      int[] total = new int[1];
      comms.get(i).Allreduce(new int[] {i}, 0, total, 0, 1, MPI.INT, MPI.SUM);
      expect(total[0] == 2 * i, "another's sum");
    };
    crowd("Allreduce", count, sum, sum);
  }

  /** Every rank waits, and the thread that ends the wait is on no carrier until after a report. */
  public void sleeperSends() {
    if (rank == 0) {
      Threads.start(virtual, () -> {
        LockSupport.parkNanos(7_000_000_000L);
        sendInt(7, 1, 0);
      });
      expect(receiveInt(1, 0) == 7, "another message");
    } else {
      sendInt(receiveInt(0, 0), 0, 0);
    }
  }

  private void answer(int thread) {
    sendInt(thread, 0, thread);
  }

  private void waitBy(String call, Consumer<Request[]> wait) throws InterruptedException {
    crowd(call, count, i -> {
      int[] value = {-1};
      wait.accept(new Request[] {world.Irecv(value, 0, 1, MPI.INT, 1, i)});
      expect(value[0] == i, "another's message");
    }, this::answer);
  }

  /** The last thread can only start if those before it have left their carriers. */
  private void crowd(String name, int threads, IntConsumer call, IntConsumer answer)
      throws InterruptedException {
    if (rank == 1) {
      receiveInt(0, threads);
      for (int i = 0; i < threads; i++) {
        answer.accept(i);
      }
      return;
    }
    long beforeKib = Usage.now().privateKib();
    CountDownLatch started = new CountDownLatch(threads);
    List<Thread> waiters = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      int number = i;
      waiters.add(Threads.start(virtual, () -> {
        started.countDown();
        call.accept(number);
      }));
    }
    started.await();
    long grown = Usage.now().privateKib() - beforeKib << 10;
    String found = name + ": " + grown / threads + " native bytes for each of " + threads;
    System.out.println(found);
    expect(grown <= Math.max((long) threads * MOST_BYTES_EACH, NOISE_BYTES), found);
    sendInt(0, 1, threads);
    for (Thread waiter : waiters) {
      waiter.join();
    }
  }
}
