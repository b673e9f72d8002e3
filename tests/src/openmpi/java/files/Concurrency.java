package files;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;

/** Calls that are under way at the same time. */
public class Concurrency extends FileChecks {
  private static final int INTS = 50_000;

  private static File openInterleaved() throws MPIException {
    File file = open(NEW);
    file.setView(4 * rank, MPI.INT, Shape.of(MPI.INT, 4).resized(4 * size).type(), "external32");
    return file;
  }

  /** The ints that make an interleaved file count up, from one of this rank's on. */
  private static IntBuffer share(int first) {
    IntBuffer share = MPI.newIntBuffer(INTS);
    for (int i = 0; i < INTS; i++) {
      share.put(i, (first + i) * size + rank);
    }
    return share;
  }

  private static void expectCounting(int perRank) throws Exception {
    ByteBuffer expected = ByteBuffer.allocate(4 * perRank * size);
    for (int i = 0; expected.hasRemaining(); i++) {
      expected.putInt(i);
    }
    same(expected.array(), contents(), "the file");
  }

  /** Each rank starts only when the one before it has, and has done some work of its own too. */
  public void startingWaitsForNobody() throws Exception {
    File file = openInterleaved();
    if (rank > 0) {
      world.recv(null, 0, MPI.BYTE, rank - 1, 0);
    }
    Request[] requests = {
      file.iWriteAll(share(0), INTS, MPI.INT), file.iWriteAll(share(INTS), INTS, MPI.INT)
    };
    file.iWrite(share(2 * INTS), INTS, MPI.INT).waitFor();
    if (rank < size - 1) {
      expect(!requests[0].test(), "the collective is complete before all have started it");
      requests[1].cancel();
      world.send(null, 0, MPI.BYTE, rank + 1, 0);
    }
    file.writeAll(share(3 * INTS), INTS, MPI.INT);
    for (Status status : Request.waitAllStatus(requests)) {
      equal(INTS, status.getCount(MPI.INT), "the count");
    }
    IntBuffer back = MPI.newIntBuffer(INTS);
    Request[] reading = {file.iReadAtAll(INTS, back, INTS, MPI.INT)};
    while (reading[0].getStatus() == null) {
      Thread.yield();
    }
    equal(INTS, Request.waitAnyStatus(reading).getCount(MPI.INT), "the count");
    expect(back.equals(share(INTS)), "the ints that were read differ");
    file.close();
    expectCounting(4 * INTS);
  }

  public void closingFinishesFreedRequests() throws Exception {
    File file = openInterleaved();
    file.iWrite(share(0), INTS, MPI.INT).free();
    file.close();
    expectCounting(INTS);
  }

  /** Each write puts back the other ranks' ints, which they are writing through other handles. */
  public void holesKeepConcurrentWrites() throws Exception {
    File file = new File(MPI.COMM_SELF, name, NEW);
    boolean isStrided = rank > 0;
    Datatype stripe = Shape.of(MPI.INT, 4).resized(4 * size).type();
    file.setView(4 * rank, MPI.INT, stripe, "external32");
    IntBuffer share = share(0);
    int step = isStrided ? 50 : 1;
    for (int first = 0; first < 2000; first += 50) {
      world.barrier();
      for (int i = first; i < first + 50; i += step) {
        file.writeAt(i, share.slice(i, step), step, MPI.INT);
      }
    }
    file.close();
    expectCounting(2000);
  }

  /** An access spans several windows, and so several system calls. */
  public void atomicAccessesNeverMix() throws Exception {
    File file = open(NEW);
    file.setView(0, MPI.INT, Shape.of(MPI.INT, 4).vector(1, 100, 10_000).type(), "native");
    file.setAtomicity(true);
    int[] values = new int[10_000];
    for (int turn = 0; turn < 25; turn++) {
      Arrays.fill(values, turn * size + rank);
      file.writeAt(0, values, values.length, MPI.INT);
      file.readAt(0, values, values.length, MPI.INT);
      equal(1, Arrays.stream(values).distinct().count(), "the number of writes seen at once");
    }
    file.close();
  }

  public void interruptsKeepTheFile() throws Exception {
    File file = openInterleaved();
    Thread main = Thread.currentThread();
    main.interrupt();
    file.write(share(0), INTS, MPI.INT);
    file.sync();
    expect(Thread.interrupted(), "the interrupt is lost");
    Thread pest =
        new Thread(
            () -> {
              while (!Thread.currentThread().isInterrupted()) {
                main.interrupt();
                Thread.yield();
              }
            });
    pest.start();
    IntBuffer back = MPI.newIntBuffer(INTS);
    for (int turn = 0; turn < 5; turn++) {
      file.writeAtAll(INTS, share(INTS), INTS, MPI.INT);
      file.readAt(0, back, INTS, MPI.INT);
    }
    pest.interrupt();
    while (pest.isAlive()) {
      Thread.yield();
    }
    Thread.interrupted();
    expect(back.equals(share(0)), "the ints that were read differ");
    file.close();
    expectCounting(2 * INTS);
  }
}
