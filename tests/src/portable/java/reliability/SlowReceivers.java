package reliability;

import java.io.IOException;
import java.nio.file.Files;
import mpi.MPI;
import programs.engine.Checks;

/** Senders that could run far ahead of their receivers. It needs {@link Usage#steadyJvm}. */
public final class SlowReceivers extends Checks {
  private static final int LIMIT_MIB = 64;
  private static final int SENT_MIB = 120;
  private static final int SHORT_BYTES = 4000;
  private static final int ANNOUNCED_BYTES = 5 * MIB;

  private final Usage before = Usage.now();

  public static void main(String[] args) throws Throwable {
    new SlowReceivers().run(args);
  }

  public void pipeline() throws InterruptedException {
    for (int bytes : new int[] {SHORT_BYTES, MIB, ANNOUNCED_BYTES}) {
      int[] data = new int[bytes / Integer.BYTES];
      for (int i = 0; i < SENT_MIB * MIB / bytes; i++) {
        if (rank > 0) {
          receiveStamped(data, i, rank - 1, 0);
        }
        if (rank < size - 1) {
          world.Send(stamp(data, i), 0, data.length, MPI.INT, rank + 1, 0);
        } else {
          dawdle(i);
        }
        checkMemory(i, bytes);
      }
    }
  }

  /** The master waits for the first worker, which is slow, while the others have all to send. */
  public void masterReadsInOrder() throws InterruptedException {
    for (int bytes : new int[] {SHORT_BYTES, MIB, ANNOUNCED_BYTES}) {
      int[] data = new int[bytes / Integer.BYTES];
      for (int worker = 1; worker < size; worker++) {
        for (int i = 0; i < SENT_MIB * MIB / bytes && (rank == 0 || rank == worker); i++) {
          if (rank == 0) {
            receiveStamped(data, i, worker, 0);
          } else {
            world.Send(stamp(data, i), 0, data.length, MPI.INT, 0, 0);
          }
          if (rank == 1) {
            dawdle(i);
          }
          checkMemory(i, bytes);
        }
      }
      world.Barrier();
    }
  }

  /** The first worker is slow for longer than a stall is doubted, and polls meanwhile. */
  public void masterReadsPollingWorker() throws InterruptedException {
    int[] data = new int[MIB / Integer.BYTES];
    for (int worker = 1; worker < size; worker++) {
      for (int i = 0; i < SENT_MIB && (rank == 0 || rank == worker); i++) {
        if (rank == 0) {
          receiveStamped(data, i, worker, 0);
        } else {
          world.Send(stamp(data, i), 0, data.length, MPI.INT, 0, 0);
        }
        for (int polls = 0; rank == 1 && polls < 32; polls++) {
          world.Iprobe(MPI.ANY_SOURCE, 1);
          Thread.sleep(1);
        }
        checkMemory(i, MIB);
      }
    }
  }

  /** With memory to spare, no Isend waits for a receiver that is away. */
  public void isendsRunAhead() throws IOException {
    int[] data = new int[MIB / Integer.BYTES];
    if (rank == 1) {
      awaitSignal("sent");
    }
    for (int i = 0; i < SENT_MIB; i++) {
      passOn(data, i);
    }
    if (rank == 0) {
      Files.createFile(signal("sent"));
    }
  }

  /** For two ranks on a host of 256 MiB, whose default cap is 32 MiB. */
  public void isendsWaitOnSmallHost() throws InterruptedException {
    int[] data = new int[MIB / Integer.BYTES];
    for (int i = 0; i < SENT_MIB; i++) {
      passOn(data, i);
      if (rank == 1) {
        dawdle(i);
      }
      checkMemory(i, MIB);
    }
  }

  private void passOn(int[] data, int key) {
    if (rank == 0) {
      world.Isend(stamp(data, key), 0, data.length, MPI.INT, 1, 0);
    } else if (rank == 1) {
      receiveStamped(data, key, 0, 0);
    }
  }

  private static void dawdle(int message) throws InterruptedException {
    if (message < 5) {
      Thread.sleep(50);
    }
  }

  private void checkMemory(int message, int bytes) {
    if (message % Math.max(1, 8 * MIB / bytes) == 0) {
      long grownMib = Usage.now().privateKib() - before.privateKib() >> 10;
      expect(grownMib <= LIMIT_MIB, "grew by " + grownMib + " MiB with messages of " + bytes);
    }
  }
}
