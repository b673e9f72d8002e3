package programs.engine;

import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** Rank 0's threads are interrupted in their calls. They are virtual where the JVM has such. */
public final class Interrupts extends Checks {
  private static final int DATA = 0;
  private static final int GO = 1;
  private static final int[] LENGTHS = {1, 100, 1000, 50_000, MIB};
  private static final List<Consumer<Request[]>> WAITS = List.of(
      requests -> requests[0].Wait(), Request::Waitall, Request::Waitany, Request::Waitsome);

  private final ThreadFactory threads = Threads.hasVirtual() ? Threads.virtual() : Thread::new;

  public static void main(String[] args) throws Throwable {
    new Interrupts().run(args);
  }

  public void recvIsWithdrawn() throws InterruptedException {
    for (int length : LENGTHS) {
      int[] abandoned = new int[length];
      if (rank == 0) {
        interrupt(() -> world.Recv(abandoned, 0, length, MPI.INT, 1, DATA));
        interrupt(() -> world.Probe(1, DATA));
        sendInt(0, 1, GO);
        receiveStamped(new int[length], 7, 1, DATA);
        expect(abandoned[0] == 0, "the interrupted Recv was filled");
      } else {
        sendWhenTold(length);
      }
    }
  }

  public void receiveStaysActive() throws InterruptedException {
    for (int length : LENGTHS) {
      int[] data = new int[length];
      if (rank == 0) {
        Request request = world.Irecv(data, 0, length, MPI.INT, 1, DATA);
        interruptEveryWait(request);
        sendInt(0, 1, GO);
        expect(request.Wait().Get_count(MPI.INT) == length, "the status is lost");
        expectStamp(data, 7);
      } else {
        sendWhenTold(length);
      }
    }
  }

  public void sendStaysActive() throws InterruptedException {
    for (int length : LENGTHS) {
      if (rank == 0) {
        Request request = world.Issend(stamp(new int[length], 7), 0, length, MPI.INT, 1, DATA);
        interruptEveryWait(request);
        sendInt(0, 1, GO);
        request.Wait();
      } else {
        receiveInt(0, GO);
        receiveStamped(new int[length], 7, 0, DATA);
      }
    }
  }

  /** Interrupts race with the messages, and each call that they end is repeated. */
  public void noMessageIsLost() {
    int messages = 300;
    if (rank == 1) {
      for (int i = 0; i < messages; i++) {
        int length = LENGTHS[i % LENGTHS.length];
        world.Ssend(stamp(new int[length], i), 0, length, MPI.INT, 0, DATA);
        LockSupport.parkNanos(i % 7 * 50_000);
      }
      return;
    }
    Thread receiver = Threads.start(threads, () -> {
      for (int i = 0; i < messages; i++) {
        int[] data = new int[LENGTHS[i % LENGTHS.length]];
        if (i % 2 == 0) {
          repeat(() -> world.Recv(data, 0, data.length, MPI.INT, 1, DATA));
        } else {
          Request[] request = {world.Irecv(data, 0, data.length, MPI.INT, 1, DATA)};
          Consumer<Request[]> wait = WAITS.get(i / 2 % WAITS.size());
          repeat(() -> wait.accept(request));
        }
        expectStamp(data, i);
      }
    });
    while (receiver.isAlive()) {
      receiver.interrupt();
      LockSupport.parkNanos(100_000);
    }
  }

  private static void repeat(Runnable call) {
    while (isInterruptedIn(call)) {
      Thread.onSpinWait();
    }
  }

  private void sendWhenTold(int length) {
    receiveInt(0, GO);
    world.Send(stamp(new int[length], 7), 0, length, MPI.INT, 0, DATA);
  }

  private void interruptEveryWait(Request request) throws InterruptedException {
    for (Consumer<Request[]> wait : WAITS) {
      interrupt(() -> wait.accept(new Request[] {request}));
      expect(!request.Is_null(), "the interrupted request is spent");
    }
  }

  /** Interrupts the call once before it begins, and once when it has had time to fall asleep. */
  private void interrupt(Runnable call) throws InterruptedException {
    Thread.currentThread().interrupt();
    expect(isInterruptedIn(call), "the call returned");
    Thread thread = Threads.start(threads, () -> expect(isInterruptedIn(call), "it returned"));
    Thread.sleep(5);
    thread.interrupt();
    thread.join();
  }

  /** Clears the flag, which must be set if the call throws. */
  private static boolean isInterruptedIn(Runnable call) {
    try {
      call.run();
      return false;
    } catch (MPIException e) {
      expect(Thread.interrupted(), "the flag is clear after " + e);
      return true;
    }
  }
}
