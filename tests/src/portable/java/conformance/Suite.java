package conformance;

import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;

/** Checks that every rank runs together: the public methods of a subclass. */
abstract class Suite {
  /** Message sizes in bytes, at and around which a transport is likely to change its method. */
  private static final int[] THRESHOLDS = {
    0, 8, 32, 56, 64, 256, 512, 1024, 4096, 32 << 10, 128 << 10
  };

  /** Past every threshold, and more than a rank's share of shared memory. */
  static final int LARGE_BYTES = 3 << 20;

  final Intracomm world = MPI.COMM_WORLD;
  final int rank = world.Rank();
  final int size = world.Size();
  final int next = (rank + 1) % size;
  final int previous = (rank + size - 1) % size;

  /** Gives the same numbers on every rank, so all must draw alike. */
  final Random random = new Random();

  /** What a property is trying, for the report of a failure. */
  String trial;

  /** Draws a number of elements that lies near a threshold, small ones more often. */
  int drawLength(Kind kind) {
    int among = kind == Kind.OBJECT || random.nextInt(3) > 0 ? 8 : THRESHOLDS.length;
    return Math.max(0, THRESHOLDS[random.nextInt(among)] / kind.bytes + random.nextInt(3) - 1);
  }

  @SafeVarargs
  final <T> T drawFrom(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** All ranks in a random order, to show where a rank of the world is used by mistake. */
  Intracomm shuffledWorld() {
    return world.Split(0, random.ints(size).toArray()[rank]);
  }

  /** The world ranks of a communicator's members, learned by a collective on it. */
  int[] members(Intracomm comm) {
    int[] ranks = new int[comm.Size()];
    comm.Allgather(ints(rank), 0, 1, MPI.INT, ranks, 0, 1, MPI.INT);
    return ranks;
  }

  void sendInt(int value, int destination, int tag) {
    world.Send(ints(value), 0, 1, MPI.INT, destination, tag);
  }

  int receiveInt(int source, int tag) {
    int[] box = {-1};
    world.Recv(box, 0, 1, MPI.INT, source, tag);
    return box[0];
  }

  /** Repeats a call that does not block until it gives a result. */
  static <T> T eventually(Supplier<T> call) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
    for (T result; System.nanoTime() < deadline; Thread.yield()) {
      result = call.get();
      if (result != null) {
        return result;
      }
    }
    throw new AssertionError("polled in vain for 30 s");
  }

  static int[] ints(int... values) {
    return values;
  }

  static int[] upTo(int end) {
    return IntStream.range(0, end).toArray();
  }

  static void expect(boolean held, String claim) {
    if (!held) {
      throw new AssertionError(claim);
    }
  }

  /** Compares arrays by their contents. */
  static void equal(Object expected, Object actual, String what) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError(what + " is " + show(actual) + ", not " + show(expected));
    }
  }

  static void expectStatus(Status status, int source, int tag, int ints) {
    equal(ints(source, tag, ints), ints(status.source, status.tag, status.Get_count(MPI.INT)),
        "source, tag and count");
  }

  /** Expects an MPIException whose message has each of the parts. */
  static void fails(Runnable call, Object... parts) {
    try {
      call.run();
    } catch (MPIException e) {
      for (Object part : parts) {
        if (!e.getMessage().contains(part.toString())) {
          throw new AssertionError("the message lacks \"" + part + "\"", e);
        }
      }
      return;
    }
    throw new AssertionError("no MPIException with " + Arrays.toString(parts));
  }

  /** Expects an MPIException that names this rank, the call and the values. */
  void refuses(String name, Runnable call, Object... values) {
    Object[] parts = Arrays.copyOf(values, values.length + 2);
    parts[values.length] = "rank " + rank;
    parts[values.length + 1] = name;
    fails(call, parts);
  }

  private static String show(Object value) {
    return Arrays.deepToString(new Object[] {value});
  }
}
