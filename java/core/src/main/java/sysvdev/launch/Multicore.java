package sysvdev.launch;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import sysvdev.RankStreams;
import sysvdev.Seat;
import sysvdev.Uncaught;

/** The main class of {@code sysvrun -dev multicore}: every rank is a thread of this JVM. */
final class Multicore {
  /** How often threads that outlive a rank's {@code main} are looked at. */
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final Thread coordinator = Thread.currentThread();
  private final InheritableThreadLocal<Rank> rankOfThread = new InheritableThreadLocal<>();
  /** Threads that have called {@code exit}, and never go on. */
  private final Set<Thread> exited = ConcurrentHashMap.newKeySet();
  private volatile boolean over;

  private Multicore() {}

  /** The words are the program and its arguments. The launcher reads each status off the board. */
  public static void main(String[] words) throws IOException {
    Thread.currentThread().setName("sysvdev-multicore");
    Thread.setDefaultUncaughtExceptionHandler(new Uncaught());
    new Multicore().run(words, Integer.getInteger("sysvdev.np"));
    System.exit(0);
  }

  private void run(String[] words, int size) throws IOException {
    ThreadGroup ranks = new ThreadGroup("ranks");
    List<Rank> running = new ArrayList<>();
    for (int rank = 0; rank < size; rank++) {
      running.add(new Rank(Seat.of(rank), words, ranks));
    }
    // For what the JDK prints on a rank's behalf, such as stack traces.
    System.setOut(RankStreams.printer(new ByThread(System.out, false), false));
    System.setErr(RankStreams.printer(new ByThread(System.err, true), true));
    for (Rank rank : running) {
      rank.thread.start();
    }
    while (!running.isEmpty()) {
      LockSupport.parkNanos(POLL_NANOS);
      Thread.interrupted();
      for (Rank rank : List.copyOf(running)) {
        if (rank.settle()) {
          running.remove(rank);
        }
      }
    }
    over = true;
  }

  private final class Rank implements Runnable, IntConsumer {
    private final Seat seat;
    private final Program program;
    private final Thread thread;
    private final PrintStream out;
    private final PrintStream err;
    private volatile boolean returned;
    private volatile boolean ended;

    Rank(Seat seat, String[] words, ThreadGroup ranks) throws IOException {
      this.seat = seat;
      program = new Program(words, seat);
      String name = "rank-" + seat.rank();
      thread = new Thread(new ThreadGroup(ranks, name), this, name);
      out = RankStreams.output(seat, false);
      err = RankStreams.output(seat, true);
    }

    @Override
    public void run() {
      try {
        seat.adoptThread();
        rankOfThread.set(this);
        InputStream in = RankStreams.input(seat);
        ClassLoader loader = RankLoader.create(in, out, err, this);
        thread.setContextClassLoader(loader);
        returned = program.run(loader);
      } catch (InvocationTargetException e) {
        program.fail(e.getCause());
      } catch (ReflectiveOperationException | RuntimeException | Error e) {
        program.fail(e);
      } finally {
        if (!returned) {
          ended = true;
        }
        LockSupport.unpark(coordinator);
      }
    }

    /** The rank's {@code System.exit}. Like the real one, it neither returns nor throws. */
    @Override
    public void accept(int status) {
      if (over) {
        Runtime.getRuntime().halt(0);
      }
      exited.add(Thread.currentThread());
      seat.exited(status);
      ended = true;
      LockSupport.unpark(coordinator);
      while (true) {
        LockSupport.park(this);
        Thread.interrupted();
      }
    }

    /** Ends the rank if a JVM of its own would end now. Returns whether it has ended. */
    boolean settle() {
      if (!ended && returned && !isKeptAlive()) {
        seat.exited(0);
        ended = true;
      }
      return ended;
    }

    private boolean isKeptAlive() {
      for (Thread other : seat.otherThreads()) {
        if (other != thread && !other.isDaemon() && !exited.contains(other)) {
          return true;
        }
      }
      return false;
    }
  }

  /** Writes to the stream of the calling thread's rank. */
  private final class ByThread extends OutputStream {
    private final PrintStream ofNoRank;
    private final boolean isErr;

    ByThread(PrintStream ofNoRank, boolean isErr) {
      this.ofNoRank = ofNoRank;
      this.isErr = isErr;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      Rank rank = rankOfThread.get();
      PrintStream stream = rank == null ? ofNoRank : isErr ? rank.err : rank.out;
      stream.write(bytes, offset, length);
      stream.flush();
    }
  }
}
