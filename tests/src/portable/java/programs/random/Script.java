package programs.random;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import mpi.Intracomm;
import mpi.MPI;

/**
 * What one thread of every rank does on one communicator. All ranks draw the same steps, in an
 * order in which one process could take them all, and each takes its own. So the program is correct
 * at any timing. A step draws nothing while it is taken.
 */
final class Script {
  static final int NO_CAP = Integer.MAX_VALUE;
  /** Tags below this are drawn, and each of the others is used once. */
  static final int COMMON_TAGS = 3;
  private static final int EPISODES = 12;
  /** The sizes at which a message takes another path, apart from those of the window. */
  private static final int[] THRESHOLDS = {0, 32, 64, 256, 512, 4096, 32 << 10, 128 << 10};
  /** What the engine charges for a message beyond its payload. */
  private static final int BOOKKEEPING_BYTES = 256;

  final Intracomm comm;
  final int size;
  final SplittableRandom random;
  /** MPJ Express's own upper layers lack some calls, and get others wrong. */
  final boolean isBundled = MPI.class.getResource("/xdev/Device.class") == null;
  /** Whether a standard send may count on being buffered. */
  final boolean isBuffered;
  /** What this thread may have started and unmatched, without waiting for the receiver. */
  final int budget;

  private final int rank;
  private final int window;
  private final boolean isAlone;
  private final String name;
  private final List<Step> steps = new ArrayList<>();
  private int drawn;
  private int tags = COMMON_TAGS;
  private volatile Step current = new Step(0, "the start", null);

  private record Step(int number, String what, Runnable action) {}

  Script(Intracomm comm, long seed, int thread, int threads, int cap) {
    this.comm = comm;
    rank = comm.Rank();
    size = comm.Size();
    random = new SplittableRandom(seed * 64 + thread);
    name = "seed " + seed + ", rank " + rank + ", thread " + thread;
    isBuffered = cap == NO_CAP;
    isAlone = threads == 1;
    budget = cap / 2 / threads;
    window = Math.min(Math.max(128 << 10, Math.min(4 << 20, (32 << 20) / size)), cap / size);
  }

  void run() {
    for (int episode = 0; episode < EPISODES; episode++) {
      switch (random.nextInt(10)) {
        case 0 -> Patterns.fanIn(this);
        case 1 -> Patterns.shift(this);
        case 2 -> Patterns.persistentRing(this);
        case 3 -> Patterns.collective(this);
        case 4, 5 -> Cancels.draw(this);
        default -> new Exchange(this).draw();
      }
      for (Step step : steps) {
        current = step;
        step.action.run();
      }
      steps.clear();
    }
    current = new Step(drawn, "the end", null);
  }

  String position() {
    Step step = current;
    return name + ", step " + step.number + ": " + step.what;
  }

  void add(int actor, String what, Runnable action) {
    drawn++;
    if (actor == rank) {
      steps.add(new Step(drawn, what, action));
    }
  }

  void addForAll(String what, Runnable action) {
    add(rank, what, action);
  }

  int anyRank() {
    return random.nextInt(size);
  }

  int otherRank(int than) {
    return (than + 1 + random.nextInt(size - 1)) % size;
  }

  int newTag() {
    return tags++;
  }

  boolean oneIn(int cases) {
    return random.nextInt(cases) == 0;
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** A length, most often at a threshold or next to it. */
  int anyBytes() {
    int kind = random.nextInt(400);
    int near;
    if (kind == 0 && isAlone) {
      near = Message.ALLOWANCE_BYTES;
    } else if (kind < 30) {
      near = window / 4 * random.nextInt(1, 5) - (oneIn(2) ? BOOKKEEPING_BYTES : 0);
    } else if (kind < 100) {
      near = random.nextInt(2 << random.nextInt(19));
    } else {
      near = THRESHOLDS[random.nextInt(THRESHOLDS.length)];
    }
    return Math.max(0, near + (oneIn(4) ? random.nextInt(-64, 65) : random.nextInt(-1, 2)));
  }

  Message message(int source, int destination, int tag, int bytes) {
    return new Message(source, destination, tag, bytes, random.nextInt(Message.KEYS));
  }

  static int cost(Message message) {
    return message.bytes() + 2 * BOOKKEEPING_BYTES;
  }

  /** A virtual thread that never yields would keep the others off its carrier. */
  static <T> T poll(Supplier<T> attempt) {
    T result = attempt.get();
    for (; result == null; result = attempt.get()) {
      Thread.yield();
    }
    return result;
  }

  static void expect(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
