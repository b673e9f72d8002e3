package sysvdev.engine;

import static sysvdev.engine.Protocol.ABORTED;
import static sysvdev.engine.Protocol.DEFAULT_JOB_PREFIX;
import static sysvdev.engine.Protocol.EXITED;
import static sysvdev.engine.Protocol.GAVE_UP;
import static sysvdev.engine.Protocol.THREW;
import static sysvdev.engine.Protocol.UNSTARTABLE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import sysvdev.launch.Multicore;

/**
 * A rank's entry on its job's board. It outlasts Finalize, since a rank may call Init again.
 */
public final class RankHandle {
  /** The device's name, which {@code main} gets as its third argument. */
  public static final String DEVICE = "sysvdev";

  private static final String DEFAULT_START_TIMEOUT = "30";
  /** Set in every JVM that holds one rank. It counts only if the board's id is set too. */
  private static final String RANK_PROPERTY = "sysvdev.rank";

  /** Set where ranks are threads. */
  private static final InheritableThreadLocal<RankHandle> OF_THREAD =
      new InheritableThreadLocal<>();
  private static final List<RankHandle> BY_HAND = new ArrayList<>();
  private static RankHandle ofProcess;

  private final long handle;
  private final int rank;
  private final int size;
  private final MainThread main = new MainThread(this);
  /** The front's Finalize, from a successful Init until it is called. */
  private volatile Runnable finalizer;
  private volatile boolean ended;

  private RankHandle(long handle, int rank, int size) {
    this.handle = handle;
    this.rank = rank;
    this.size = size;
  }

  /** Joins the job that a launcher started this JVM for, as {@code rank}. */
  public static RankHandle of(int rank) {
    NativeLibrary.load();
    RankHandle joined =
        new RankHandle(attach(property("sysvdev.board"), rank), rank, property("sysvdev.np"));
    String shim = System.getProperty("sysvdev.shim");
    if (shim != null) {
      try {
        joinCluster(joined.handle, shim, Settings.hostTimeout());
      } catch (MessagingException e) {
        joined.unstartable(e.getMessage());
        Runtime.getRuntime().halt(1);
      }
    }
    return joined;
  }

  /**
   * Returns the rank that a launcher gave the calling thread or this JVM, or null.
   *
   * @param initArguments what Init was given, if {@code -Dsysvdev.np=N} alone may make this JVM
   *     rank 0 and launcher; otherwise null
   */
  public static synchronized RankHandle assigned(String[] initArguments) {
    if (OF_THREAD.get() != null) {
      return OF_THREAD.get();
    }
    if (ofProcess == null && System.getProperty("sysvdev.board") != null) {
      if (System.getProperty(RANK_PROPERTY) == null) {
        throw new MessagingException("the thread " + Thread.currentThread().getName()
            + " belongs to no rank; under -dev multicore, call MPI.Init from main");
      }
      ofProcess = of(property(RANK_PROPERTY));
    }
    if (ofProcess == null && initArguments != null && System.getProperty("sysvdev.np") != null) {
      int size = property("sysvdev.np");
      if (NativeLibrary.hasProcesses()) {
        keep(new RankHandle(startRanks(size), 0, size));
      } else {
        ofProcess = Multicore.startBesideCaller(size, initArguments);
      }
    }
    return ofProcess;
  }

  /** Joins the job of an {@code mpirun} or {@code srun} that has started this JVM, or is null. */
  static synchronized RankHandle ofTask() {
    NativeLibrary.load();
    int[] rankAndSize = new int[2];
    String shim = System.getProperty("sysvdev.shim", NativeLibrary.besideJar("libsysvdev-mpi.so"));
    long handle = joinTask(shim, startTimeout(), Settings.hostTimeout(), rankAndSize);
    return handle < 0 ? null : keep(new RankHandle(handle, rankAndSize[0], rankAndSize[1]));
  }

  /** Makes a job of this JVM alone. */
  static synchronized RankHandle alone() {
    return keep(new RankHandle(createAlone(), 0, 1));
  }

  private static RankHandle keep(RankHandle own) {
    ofProcess = own;
    System.setProperty(RANK_PROPERTY, Integer.toString(own.rank));
    return own;
  }

  private static int startTimeout() {
    return number("-Dsysvdev.startTimeout",
        System.getProperty("sysvdev.startTimeout", DEFAULT_START_TIMEOUT));
  }

  /** Waits for the other ranks of a job that was started by hand, unless they have met before. */
  static RankHandle byHand(String rankWord, String sizeWord, String[] userArguments) {
    int rank = number("RANK in the arguments RANK NP sysvdev", rankWord);
    int size = number("NP in the arguments RANK NP sysvdev", sizeWord);
    synchronized (BY_HAND) {
      for (RankHandle found : BY_HAND) {
        if (found.rank == rank && found.size == size) {
          return found;
        }
      }
    }
    int seconds = startTimeout();
    NativeLibrary.load();
    RankHandle found =
        new RankHandle(discover(jobName(userArguments), rank, size, seconds), rank, size);
    synchronized (BY_HAND) {
      BY_HAND.add(found);
      if (BY_HAND.size() == 1) {
        System.setProperty(RANK_PROPERTY, Integer.toString(rank));
      } else {
        // The program runs several ranks as threads.
        System.clearProperty(RANK_PROPERTY);
      }
    }
    return found;
  }

  /** Returns this rank's number, from 0. */
  public int rank() {
    return rank;
  }

  /** Returns the number of ranks in the job. */
  public int size() {
    return size;
  }

  /** Makes the calling thread this rank's main thread. Those that it starts join the rank. */
  public void adoptThread() {
    OF_THREAD.set(this);
    main.adopt(Thread.currentThread());
  }

  /** Returns the live threads that would keep a JVM from ending. */
  public static List<Thread> nonDaemonThreads() {
    List<Thread> found = new ArrayList<>();
    for (Thread thread : MainThread.liveThreads()) {
      if (!thread.isDaemon()) {
        found.add(thread);
      }
    }
    return found;
  }

  /** Returns whether the rank's program may have started this thread. */
  public boolean mayOwn(Thread thread) {
    return main.mayOwn(thread);
  }

  /** Returns whether the rank is between Init and Finalize, and has not failed. */
  public boolean owesFinalize() {
    return finalizer != null && !ended;
  }

  /** Calls Finalize for a program that has ended without it. Returns false if the rank failed. */
  public boolean finalizeForProgram() {
    Runnable owed = finalizer;
    try {
      if (owed != null) {
        skipFinalize(handle);
        owed.run();
      }
      return true;
    } catch (RuntimeException | Error failure) {
      Throwable cause = failure;
      while (cause.getCause() != null && !(cause instanceof MessagingException)) {
        cause = cause.getCause();
      }
      String why = cause instanceof MessagingException ? cause.getMessage() : cause.toString();
      // A launcher names the rank that was lost.
      if (!(cause instanceof PeerLostException) || isByHand()) {
        print("sysvdev: rank " + rank + ": Finalize: " + why);
      }
      threw(cause);
      return false;
    }
  }

  /** Records the end of a rank that is a thread. */
  public void exited(int status) {
    end(EXITED, status, null);
  }

  /** Fails the rank, because {@code failure} has left its {@code main}. */
  public void threw(Throwable failure) {
    end(THREW, 0, failure.toString().lines().findFirst().orElse(""));
  }

  /** Fails the job, because its program cannot be loaded. The launcher prints one reason. */
  public void unstartable(String why) {
    end(UNSTARTABLE, 0, why);
  }

  void gaveUp(String why) {
    end(GAVE_UP, 0, why);
  }

  void abort(int status) {
    System.out.flush();
    System.err.flush();
    end(ABORTED, status, null);
    // A status is one byte, and 256 must not read as success.
    HostedJob.halt(status != 0 && status % 256 == 0 ? 1 : status);
  }

  /** Null says that Finalize has been called. */
  void finalizeWith(Runnable front) {
    if (front != null && !main.isAdopted()) {
      JvmExit.watch(this);
    }
    finalizer = front;
  }

  /** Whether it is a thread with streams and classes of its own. */
  boolean isThread() {
    return main.isAdopted();
  }

  boolean hasEnded() {
    return ended;
  }

  List<Thread> otherThreads() {
    return main.programThreads();
  }

  void watchMain() {
    main.watch();
  }

  /** Shows the deadlock report that the rank is alive and does nothing. */
  void idle() {
    linger(handle);
  }

  long handle() {
    return handle;
  }

  private boolean isByHand() {
    synchronized (BY_HAND) {
      return BY_HAND.contains(this);
    }
  }

  private void end(int kind, int status, String reason) {
    ended = true;
    end(handle, kind, status, reason);
  }

  /** The user and the number of ranks need no mention: the board's owner and size show them. */
  private static String jobName(String[] userArguments) {
    String given = System.getProperty("sysvdev.job");
    if (given != null) {
      return "named\0".concat(given);
    }
    String command = System.getProperty("sun.java.command", "").concat(" ");
    String program = command.substring(0, command.indexOf(' '));
    return DEFAULT_JOB_PREFIX.concat(
        String.join("\0", System.getProperty("user.dir"), program, Arrays.toString(userArguments)));
  }

  private static int property(String name) {
    return number("-D".concat(name), System.getProperty(name));
  }

  static int number(String what, String text) {
    try {
      int number = Integer.parseInt(String.valueOf(text).strip());
      if (number >= 0) {
        return number;
      }
    } catch (NumberFormatException e) {
      // The same message serves.
    }
    throw new MessagingException(what + " must be a whole number, not \"" + text + "\"");
  }

  private static native long attach(int board, int rank);

  private static native void joinCluster(long handle, String shim, int hostTimeout);

  private static native long discover(String name, int rank, int size, double seconds);

  private static native long joinTask(
      String shim, int startTimeout, int hostTimeout, int[] rankAndSize);

  private static native long createAlone();

  private static native long startRanks(int size);

  private static native void end(long handle, int kind, int status, String reason);

  private static native void linger(long handle);

  private static native void skipFinalize(long handle);

  /** Writes a line to the process's standard error, whatever the program has made of its own. */
  private static native void print(String line);
}
