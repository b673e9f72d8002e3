package reliability;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/**
 * Threads on all ranks trade numbered messages in every mode: {@code Storm SEED THREADS MESSAGES}.
 * A thread talks to the threads of its own number. A message's length and words follow from its
 * place in the stream of its pair, so one that is lost, repeated or overtaken reads as wrong.
 */
public final class Storm {
  private static final int BATCH = 256;
  private static final int SMALL_LONGS = 24;
  /** Every so many rounds, a few messages of up to {@link #LARGE_LONGS} replace the batch. */
  private static final int LARGE_EVERY = 8;
  private static final int LARGE_BATCH = 8;
  private static final int LARGE_LONGS = 1 << 15;
  private static final int SLACK_MIB = 32;

  private final Intracomm own = (Intracomm) MPI.COMM_WORLD.clone();
  private final int rank = own.Rank();
  private final int size = own.Size();
  private final int lane;
  private final SplittableRandom agreed;
  private final SplittableRandom choices;
  private final long[] sent = new long[size];
  private final long[] received = new long[size];
  private final long[] out = new long[LARGE_LONGS];
  private final long[] in = new long[LARGE_BATCH * LARGE_LONGS];
  private Intracomm comm;
  private int longest;
  private int rounds;

  private Storm(long seed, int lane) {
    this.lane = lane;
    agreed = new SplittableRandom(seed + lane);
    choices = new SplittableRandom(Payload.word(seed + lane, rank));
  }

  public static void main(String[] args) throws InterruptedException {
    String[] words = MPI.Init(args);
    MPI.Buffer_attach(ByteBuffer.allocate(16 << 20));
    Storm[] lanes = new Storm[Integer.parseInt(words[1])];
    Arrays.setAll(lanes, lane -> new Storm(Long.parseLong(words[0]), lane));
    long quota = Long.parseLong(words[2]) / lanes.length / MPI.COMM_WORLD.Size();

    rage(lanes, quota / 5);
    Usage warm = Usage.now();
    long[] total = {rage(lanes, quota + 1)};
    warm.expectNoGrowth(SLACK_MIB);

    MPI.COMM_WORLD.Allreduce(total, 0, total, 0, 1, MPI.LONG, MPI.SUM);
    for (Storm lane : lanes) {
      lane.expectSilence();
    }
    if (MPI.COMM_WORLD.Rank() == 0) {
      System.out.println(total[0]);
    }
    MPI.Finalize();
  }

  /** Runs each lane until it has received the quota, and returns the sum of their counts. */
  private static long rage(Storm[] lanes, long quota) throws InterruptedException {
    AtomicLong total = new AtomicLong();
    List<Thread> threads = new ArrayList<>();
    for (Storm lane : lanes) {
      Thread thread = new Thread(() -> total.addAndGet(lane.runUntil(quota)));
      thread.setUncaughtExceptionHandler((failed, e) -> {
        e.printStackTrace();
        MPI.COMM_WORLD.Abort(1);
      });
      thread.start();
      threads.add(thread);
    }
    for (Thread thread : threads) {
      thread.join();
    }
    return total.get();
  }

  private long runUntil(long quota) {
    while (Arrays.stream(received).sum() < quota) {
      boolean large = ++rounds % LARGE_EVERY == 0;
      longest = large ? LARGE_LONGS : SMALL_LONGS;
      comm = agreed.nextBoolean() ? own : MPI.COMM_WORLD;
      int[] shifts = agreed.ints(large ? LARGE_BATCH : BATCH, 0, size).toArray();
      if (agreed.nextBoolean()) {
        receiveFirst(shifts);
      } else {
        sendFirst(shifts);
      }
      // Keeps the next round's messages from this round's wildcards.
      own.Barrier();
    }
    return Arrays.stream(received).sum();
  }

  private void receiveFirst(int[] shifts) {
    Request[] receives = new Request[shifts.length];
    Arrays.setAll(receives,
        i -> comm.Irecv(in, i * longest, longest, MPI.LONG, source(shifts, i), tag()));
    Request.Waitall(send(shifts, true));
    Status[] statuses = Request.Waitall(receives);
    for (int i = 0; i < statuses.length; i++) {
      verify(statuses[i], i * longest);
    }
  }

  private void sendFirst(int[] shifts) {
    Request[] sends = send(shifts, false);
    for (int i = 0; i < shifts.length; i++) {
      int source = source(shifts, i);
      source = choices.nextInt(8) == 0 ? comm.Probe(source, tag()).source : source;
      verify(comm.Recv(in, 0, longest, MPI.LONG, source, tag()), 0);
    }
    Request.Waitall(sends);
  }

  private Request[] send(int[] shifts, boolean awaited) {
    Request[] requests = new Request[shifts.length];
    for (int i = 0; i < shifts.length; i++) {
      int to = (rank + shifts[i]) % size;
      long key = key(rank, to, sent[to]++);
      int length = length(key);
      Payload.fill(out, length, key);
      int mode = choices.nextInt(100);
      if (mode == 0 && awaited) {
        comm.Ssend(out, 0, length, MPI.LONG, to, lane);
      } else if (mode < 10) {
        requests[i] = comm.Issend(out, 0, length, MPI.LONG, to, lane);
      } else if (mode < 20) {
        comm.Bsend(out, 0, length, MPI.LONG, to, lane);
      } else if (mode < 60) {
        requests[i] = comm.Isend(out, 0, length, MPI.LONG, to, lane);
      } else {
        comm.Send(out, 0, length, MPI.LONG, to, lane);
      }
    }
    return requests;
  }

  /** Wildcards come last, since an earlier one could take a message that a named receive needs. */
  private int source(int[] shifts, int index) {
    return index < shifts.length / 2 ? (rank + size - shifts[index]) % size : MPI.ANY_SOURCE;
  }

  /** The threads share the world, where only the tag keeps them apart. */
  private int tag() {
    return comm == own && choices.nextBoolean() ? MPI.ANY_TAG : lane;
  }

  private void verify(Status status, int offset) {
    long key = key(status.source, rank, received[status.source]++);
    Payload.expect(lane, status.tag, "the tag");
    Payload.expect(length(key), status.Get_count(MPI.LONG), "the length");
    Payload.verify(in, offset, length(key), key);
  }

  private void expectSilence() {
    for (Intracomm each : List.of(own, MPI.COMM_WORLD)) {
      Payload.expect(0, each.Iprobe(MPI.ANY_SOURCE, lane) == null ? 0 : 1, "the surplus");
    }
  }

  private long key(int from, int to, long number) {
    return ((number * size + from) * size + to) * 64 + lane;
  }

  private int length(long key) {
    long bits = Payload.word(key, -2);
    int bound = longest == LARGE_LONGS ? longest >> (bits & 7) : longest;
    return (int) ((bits >>> 8) % (bound + 1));
  }
}
