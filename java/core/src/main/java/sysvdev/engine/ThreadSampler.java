package sysvdev.engine;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps telling the recorder which of a rank's threads run and which sleep. By that it knows
 * whether a rank works while one of its threads is in a call, and what it does between two polls.
 */
final class ThreadSampler implements Runnable {
  private static final int INTERVAL_MILLIS = 5;

  /** A thread that has used no processor time for so long is blocked in the kernel. */
  private static final long BLOCKED_NANOS = 100_000_000;

  /** Each lists all threads of the JVM, so many of them take their samples less often. */
  private static final AtomicInteger SAMPLERS = new AtomicInteger();

  private final Member member;
  private Map<Thread, Progress> progress = new HashMap<>();

  /** A thread's processor time, and until when it counts as running if that stays the same. */
  private record Progress(long nanos, long runsUntil) {}

  private ThreadSampler(Member member) {
    this.member = member;
  }

  /** Starts a thread that samples until the cycle is over. */
  static void start(Member member) {
    Thread thread = new Thread(new ThreadSampler(member), "sysvdev-sampler");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void run() {
    SAMPLERS.incrementAndGet();
    do {
      // A program may interrupt all threads, and the flag would end every pause at once.
      Thread.interrupted();
      LockSupport.parkNanos(Math.max(INTERVAL_MILLIS, SAMPLERS.get()) * 1_000_000L);
    } while (takeSample(member.otherThreads()));
    SAMPLERS.decrementAndGet();
  }

  private boolean takeSample(List<Thread> threads) {
    long[] running = new long[threads.size()];
    long[] asleep = new long[threads.size()];
    int runners = 0;
    int sleepers = 0;
    Map<Thread, Progress> earlier = progress;
    progress = new HashMap<>();
    for (Thread thread : threads) {
      Thread.State state = isOfAnotherRank(thread) ? Thread.State.WAITING : thread.getState();
      if (state == Thread.State.TIMED_WAITING) {
        asleep[sleepers++] = thread.getId();
      } else if (state == Thread.State.RUNNABLE
          && (threads.size() == 1 || advances(thread, earlier.get(thread)))) {
        running[runners++] = thread.getId();
      }
    }
    return sample(member.rank(), Arrays.copyOf(running, runners), Arrays.copyOf(asleep, sleepers));
  }

  /** Where ranks are threads, the workers of all their pools are listed. */
  private static boolean isOfAnotherRank(Thread thread) {
    return SAMPLERS.get() > 1 && thread instanceof ForkJoinWorkerThread
        && !Thread.currentThread().getThreadGroup().parentOf(thread.getThreadGroup());
  }

  /** Java calls a thread runnable even while it waits for a socket or for input. */
  private boolean advances(Thread thread, Progress before) {
    long nanos = processorTime(thread);
    long now = System.nanoTime();
    Progress after = before == null || nanos < 0 ? new Progress(nanos, now)
        : before.nanos == nanos ? before : new Progress(nanos, now + BLOCKED_NANOS);
    progress.put(thread, after);
    return after.runsUntil - now >= 0;
  }

  /** Negative if it is unknown. */
  static long processorTime(Thread thread) {
    try {
      return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
    } catch (LinkageError | UnsupportedOperationException withoutJavaManagement) {
      return -1;
    }
  }

  /** Returns false if the cycle is over. */
  private static native boolean sample(int rank, long[] running, long[] asleep);
}
