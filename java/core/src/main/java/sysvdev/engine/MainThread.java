package sysvdev.engine;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinWorkerThread;

/** Watches a rank's main thread, whose end does not end the JVM while other threads live. */
final class MainThread implements Runnable, Thread.UncaughtExceptionHandler {
  /** Threads whose names start so are sysvdev's own. */
  private static final String OUR_PREFIX = "sysvdev";
  private static final long HEARTBEAT_MILLIS = 500;

  /** The groups of the ranks that are threads. */
  private static final Set<ThreadGroup> ADOPTED = ConcurrentHashMap.newKeySet();

  /** How many threads were last found, at least one. */
  private static volatile int lastCount = 32;

  private final RankHandle rankHandle;
  private volatile Thread thread;
  /** The rank's own group, where ranks are threads. */
  private volatile ThreadGroup group;
  private Thread.UncaughtExceptionHandler earlierHandler;
  private boolean watching;

  MainThread(RankHandle rankHandle) {
    this.rankHandle = rankHandle;
  }

  void adopt(Thread rankThread) {
    thread = rankThread;
    group = rankThread.getThreadGroup();
    ADOPTED.add(group);
  }

  /** Starts the thread that watches the main thread, unless it runs already. */
  synchronized void watch() {
    if (watching) {
      return;
    }
    watching = true;
    for (Thread candidate : thread == null ? liveThreads() : List.<Thread>of()) {
      // It is null for a thread that has just ended.
      Thread.UncaughtExceptionHandler handler = candidate.getUncaughtExceptionHandler();
      if (candidate.getName().equals("main") && handler != null) {
        thread = candidate;
        earlierHandler = handler;
        candidate.setUncaughtExceptionHandler(this);
        break;
      }
    }
    if (thread != null) {
      Thread watcher = new Thread(this, OUR_PREFIX + "-main-watcher");
      watcher.setDaemon(true);
      watcher.start();
    }
  }

  /** Fails a rank that is a JVM at once, even if no launcher's class called its {@code main}. */
  @Override
  public void uncaughtException(Thread failed, Throwable failure) {
    try {
      rankHandle.threw(failure);
      earlierHandler.uncaughtException(failed, failure);
    } finally {
      System.exit(1);
    }
  }

  @Override
  public void run() {
    while (!rankHandle.hasEnded()) {
      try {
        thread.join();
        Thread.sleep(HEARTBEAT_MILLIS);
      } catch (InterruptedException byTheProgram) {
        continue;
      }
      if (rankHandle.owesFinalize() && isOnlyKeptAlive()) {
        rankHandle.idle();
      }
    }
  }

  /** Whether the rank's threads are among those of other ranks. */
  boolean isAdopted() {
    return group != null;
  }

  /** The live threads that the rank's program may have started, less the caller. */
  List<Thread> programThreads() {
    List<Thread> found = new ArrayList<>();
    for (Thread other : liveThreads()) {
      if (other != Thread.currentThread() && mayOwn(other)) {
        found.add(other);
      }
    }
    return found;
  }

  /** A pool's worker may serve any rank, whichever one started it. */
  boolean mayOwn(Thread other) {
    ThreadGroup its = other.getThreadGroup();
    return its != null && (!isOfAnotherRank(its) || other instanceof ForkJoinWorkerThread)
        && !isHousekeeper(other, its);
  }

  /** Whether all threads wait without a time limit, and none of them for the user. */
  private boolean isOnlyKeptAlive() {
    for (Thread other : programThreads()) {
      if (other.getState() != Thread.State.WAITING || other.getName().startsWith("AWT-")) {
        return false;
      }
    }
    return true;
  }

  private static boolean isHousekeeper(Thread other, ThreadGroup its) {
    // Virtual threads cannot be listed. If their timer thread exists, one may be sleeping.
    if (other.getName().startsWith("VirtualThread-")) {
      return false;
    }
    boolean isInJvmGroup = its.getParent() == null || its.getName().equals("InnocuousThreadGroup");
    return other.isDaemon() && isInJvmGroup || other.getName().startsWith(OUR_PREFIX)
        || other.getName().equals("DestroyJavaVM");
  }

  /** The groups of all ranks have one parent. Anything else in it is the JVM's own rank's. */
  private boolean isOfAnotherRank(ThreadGroup its) {
    if (group == null) {
      return its != null && (ADOPTED.contains(its) || isOfAnotherRank(its.getParent()));
    }
    return group.getParent().parentOf(its) && !group.parentOf(its);
  }

  static List<Thread> liveThreads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    for (int room = 2 * lastCount; ; room *= 2) {
      Thread[] threads = new Thread[room];
      int count = root.enumerate(threads);
      if (count < room) {
        lastCount = count;
        return Arrays.asList(threads).subList(0, count);
      }
    }
  }
}
