package programs.engine;

import java.io.IOException;
import java.nio.file.Files;
import mpi.MPI;
import mpi.Request;

/** Programs that stall unless a rank buffers more than it would unasked, or lets a notice by. */
public final class Stalls extends Checks {
  /** More than the allowance and a window together. */
  private static final int TOTAL_BYTES = 24 * MIB;
  private static final int[] LENGTHS = {TOTAL_BYTES / Integer.BYTES, MIB / Integer.BYTES, 500};
  private static final int DATA = 0;
  private static final int OTHER = 1;

  public static void main(String[] args) throws Throwable {
    new Stalls().run(args);
  }

  public void ring() {
    for (int length : LENGTHS) {
      sendAll(length);
      receiveAll(length);
    }
  }

  public void pollingRing() {
    for (int length : LENGTHS) {
      for (Request request : isendAll(length)) {
        await(() -> request.Test() != null);
      }
      receiveAll(length);
    }
  }

  /** Each rank has another thread that waits for a message. */
  public void threadedRing() throws InterruptedException {
    Thread listener = Threads.start(Thread::new, () -> receiveInt(MPI.ANY_SOURCE, OTHER));
    Threads.start(Thread::new, this::ring).join();
    sendInt(0, right(), OTHER);
    listener.join();
  }

  /** Rank 0 waits for a message behind rank 1's data, while rank 2 keeps it company. */
  public void heartbeats() throws InterruptedException {
    inCompany(new int[200], LENGTHS[0]);
  }

  /** The same, while rank 2 sends real data. That relief is slow, so rank 1 sends just 20 MiB. */
  public void dataFromAThirdRank() throws InterruptedException {
    inCompany(new int[1 << 18], 5 << 20);
  }

  private void inCompany(int[] beat, int length) throws InterruptedException {
    if (rank == 0) {
      while (world.Recv(beat, 0, beat.length, MPI.INT, MPI.ANY_SOURCE, OTHER).source != 1) {
        Thread.onSpinWait();
      }
      receiveStamped(new int[length], 7, 1, DATA);
      sendInt(0, 2, OTHER);
      while (world.Recv(beat, 0, beat.length, MPI.INT, 2, MPI.ANY_TAG).tag != DATA) {
        Thread.onSpinWait();
      }
    } else if (rank == 1) {
      world.Send(stamp(new int[length], 7), 0, length, MPI.INT, 0, DATA);
      sendInt(0, 0, OTHER);
    } else if (rank == 2) {
      Request stop = world.Irecv(new int[1], 0, 1, MPI.INT, 0, OTHER);
      while (stop.Test() == null) {
        world.Send(beat, 0, beat.length, MPI.INT, 0, OTHER);
        Thread.sleep(100);
      }
      sendInt(0, 0, DATA);
    }
  }

  public void isendsThenBarrier() {
    for (int length : LENGTHS) {
      Request[] requests = isendAll(length);
      world.Barrier();
      receiveAll(length);
      Request.Waitall(requests);
    }
  }

  public void answerBehindData() {
    for (int length : LENGTHS) {
      answerBehind(length, count(length));
    }
  }

  /** For a cap of 64 KiB: the data fills the receiver's share, and the sender holds the rest. */
  public void answerBehindDataAtCap() {
    answerBehind(10_000, 1);
    answerBehind(1000, 12);
    answerBehind(10, 150);
  }

  private void answerBehind(int length, int count) {
    int[] data = new int[length];
    if (rank == 0) {
      world.Issend(new int[1], 0, 1, MPI.INT, 1, OTHER).Wait();
      for (int i = 0; i < count; i++) {
        receiveStamped(data, i, 1, DATA);
      }
    } else if (rank == 1) {
      for (int i = 0; i < count; i++) {
        world.Isend(stamp(data, i), 0, length, MPI.INT, 0, DATA);
      }
      receiveInt(0, OTHER);
    }
    world.Barrier();
  }

  /** Rank 1 makes no call until rank 0 has waited for all that it cancelled. */
  public void waitAfterCancel() throws IOException {
    boolean[] isCancelled = new boolean[LENGTHS.length];
    if (rank == 0) {
      for (int i = 0; i < LENGTHS.length; i++) {
        int[] data = stamp(new int[LENGTHS[i]], i);
        expect(cancel(world.Issend(data, 0, data.length, MPI.INT, 1, DATA)), "Issend stayed");
        isCancelled[i] = cancel(world.Isend(data, 0, data.length, MPI.INT, 1, DATA));
        expect(cancel(world.Irecv(data, 0, data.length, MPI.INT, 1, DATA)), "Irecv stayed");
      }
      Files.createFile(signal("cancelled"));
      world.Send(isCancelled, 0, isCancelled.length, MPI.BOOLEAN, 1, OTHER);
    } else if (rank == 1) {
      awaitSignal("cancelled");
      world.Recv(isCancelled, 0, isCancelled.length, MPI.BOOLEAN, 0, OTHER);
      for (int i = 0; i < LENGTHS.length; i++) {
        if (!isCancelled[i]) {
          receiveStamped(new int[LENGTHS[i]], i, 0, DATA);
        }
      }
      expect(world.Iprobe(0, DATA) == null, "a cancelled message came");
    }
  }

  private static boolean cancel(Request request) {
    request.Cancel();
    return request.Wait().Test_cancelled();
  }

  private static int count(int length) {
    return TOTAL_BYTES / Integer.BYTES / length;
  }

  private int right() {
    return (rank + 1) % size;
  }

  private void sendAll(int length) {
    int[] data = new int[length];
    for (int i = 0; i < count(length); i++) {
      world.Send(stamp(data, i), 0, length, MPI.INT, right(), DATA);
    }
  }

  private Request[] isendAll(int length) {
    int[] data = new int[length];
    Request[] requests = new Request[count(length)];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = world.Isend(stamp(data, i), 0, length, MPI.INT, right(), DATA);
    }
    return requests;
  }

  private void receiveAll(int length) {
    int[] data = new int[length];
    for (int i = 0; i < count(length); i++) {
      receiveStamped(data, i, (rank + size - 1) % size, DATA);
    }
  }
}
