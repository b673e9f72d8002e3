package sysvdev.launch;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import sysvdev.engine.RankHandle;
import sysvdev.engine.Uncaught;

/** The main class of {@code sysvrun -dev multicore}: every rank is a thread of this JVM. */
final class Multicore implements Runnable {
  /** How often threads that outlive a rank's {@code main} are looked at. */
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final List<ThreadRank> ranks = new ArrayList<>();

  private Multicore(String[] words, int size) throws IOException {
    ThreadGroup group = new ThreadGroup("ranks");
    for (int rank = 0; rank < size; rank++) {
      ranks.add(new ThreadRank(RankHandle.of(rank), words, group));
    }
  }

  /** The words are the program and its arguments. The launcher reads each status off the board. */
  public static void main(String[] words) throws IOException {
    Thread.currentThread().setName("sysvdev-multicore");
    Thread.setDefaultUncaughtExceptionHandler(new Uncaught());
    Multicore job = new Multicore(words, Integer.getInteger("sysvdev.np"));
    StreamsByRank.install();
    Runtime.getRuntime().addShutdownHook(new Thread(job, "sysvdev-hooks"));
    for (ThreadRank rank : job.ranks) {
      rank.main.start();
    }
    job.awaitRanks();
    System.exit(0);
  }

  /** Runs the hooks of ranks that have not ended when the JVM does, as on a signal. */
  @Override
  public void run() {
    for (ThreadRank rank : ranks) {
      rank.hooks.start();
    }
    for (ThreadRank rank : ranks) {
      rank.hooks.await();
    }
  }

  private void awaitRanks() {
    for (boolean over = false; !over; ) {
      LockSupport.parkNanos(POLL_NANOS);
      Thread.interrupted();
      over = true;
      List<ThreadRank> lingering = new ArrayList<>();
      for (ThreadRank rank : ranks) {
        over &= rank.hasEnded();
        if (rank.isLingering()) {
          lingering.add(rank);
        }
      }
      // Listed second, so that it has every thread that those ranks' main has started.
      List<Thread> nonDaemons = lingering.isEmpty() ? List.of() : RankHandle.nonDaemonThreads();
      for (ThreadRank rank : lingering) {
        rank.endUnlessKeptAlive(nonDaemons);
      }
    }
  }
}
