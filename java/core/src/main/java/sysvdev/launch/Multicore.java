package sysvdev.launch;

import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import sysvdev.engine.HostedJob;
import sysvdev.engine.NativeLibrary;
import sysvdev.engine.RankHandle;
import sysvdev.engine.RankStreams;
import sysvdev.engine.Uncaught;

/**
 * The main class of {@code sysvrun -dev multicore}: every rank is a thread of this JVM. It is
 * public for package {@code sysvdev.engine}; programs have no use for it.
 */
public final class Multicore implements Runnable {
  /** How often threads that outlive a rank's {@code main} are looked at. */
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final String COORDINATOR = "sysvdev-multicore";

  private final List<ThreadRank> ranks = new ArrayList<>();

  private Multicore() {}

  /** The words are the program and its arguments. The supervisor reads the statuses. */
  public static void main(String[] words) {
    Thread.currentThread().setName(COORDINATOR);
    Thread.setDefaultUncaughtExceptionHandler(new Uncaught());
    int size = Integer.getInteger("sysvdev.np");
    if (!NativeLibrary.hasProcesses()) {
      HostedJob.start(size);
      HostedJob.finishAtExit(status -> {});
      Ranks.endWithParent();
    }
    Multicore job = new Multicore();
    ThreadGroup group = new ThreadGroup("ranks");
    for (int rank = 0; rank < size; rank++) {
      RankHandle rankHandle = RankHandle.of(rank);
      job.ranks.add(new ThreadRank(
          rankHandle, new Program(words, rankHandle), group, Thread.currentThread()));
    }
    Runtime.getRuntime().addShutdownHook(new Thread(job, "sysvdev-hooks"));
    job.start(InputStream.nullInputStream());
    job.awaitRanks();
    System.exit(0);
  }

  /**
   * {@code java -Dsysvdev.np=4 Main} where ranks cannot be processes. The program that is running
   * is rank 0, and the others run its {@code main} as threads.
   *
   * @param size the number of ranks
   * @param initArguments what Init was given
   * @return rank 0
   */
  public static RankHandle startBesideCaller(int size, String[] initArguments) {
    String[] words = OwnCommand.words(initArguments);
    HostedJob.start(size);
    RankHandle first = RankHandle.of(0);
    RankStreams.install(first);
    RankLoader.copyModules();
    ThreadGroup group = programGroup();
    Multicore job = new Multicore();
    Thread coordinator = new Thread(() -> job.coordinateBeside(first), COORDINATOR);
    for (int rank = 1; rank < size; rank++) {
      RankHandle rankHandle = RankHandle.of(rank);
      job.ranks.add(
          new ThreadRank(rankHandle, Program.repeating(words, rankHandle), group, coordinator));
    }
    HostedJob.finishAtExit(status -> job.exitBeside(first, status));
    job.start(System.in);
    coordinator.setDaemon(false);
    coordinator.start();
    return first;
  }

  /** The group that holds rank 0's threads, and beside them the groups of the other ranks. */
  private static ThreadGroup programGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null && group.getParent().getParent() != null) {
      group = group.getParent();
    }
    return group;
  }

  private void start(InputStream inputOfNoRank) {
    StreamsByRank.install(inputOfNoRank);
    for (ThreadRank rank : ranks) {
      rank.main.start();
    }
  }

  /** The JVM would not end while other ranks run, so this sees when rank 0's program has. */
  private void coordinateBeside(RankHandle first) {
    while (RankHandle.nonDaemonThreads().stream().anyMatch(first::mayOwn)) {
      pollRanks();
    }
    // Its shutdown hooks may still call Finalize. Otherwise the shutdown waits for the other ranks,
    // since parts of the JDK fail during one.
    if (!first.owesFinalize()) {
      first.exited(0);
      awaitRanks();
    }
    System.exit(0);
  }

  private void exitBeside(RankHandle first, int status) {
    if (HostedJob.isSignalled(status)) {
      run();
      return;
    }
    if (status == 0 && first.owesFinalize()) {
      first.finalizeForProgram();
    }
    first.exited(status);
    awaitRanks();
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
    boolean isRunning = true;
    while (isRunning) {
      isRunning = pollRanks();
    }
  }

  /** Waits a moment, and ends the ranks that nothing keeps alive. Returns whether any is left. */
  private boolean pollRanks() {
    LockSupport.parkNanos(POLL_NANOS);
    Thread.interrupted();
    boolean over = true;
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
    return !over;
  }
}
