package sysvdev.launch;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import sysvdev.engine.RankHandle;
import sysvdev.engine.RankStreams;

/**
 * A rank under {@code -dev multicore}, which starts and ends as a JVM of its own would. It is
 * public for each rank's copy of {@link RankSystem}; programs have no use for it.
 */
public final class ThreadRank implements Runnable {
  /** The rank's standard streams, which the program may replace. */
  public interface Streams {
    /** Returns the present standard input. */
    InputStream in();

    /** Returns the present standard output or error. */
    PrintStream output(boolean isErr);

    /** Replaces all three. */
    void set(InputStream in, PrintStream out, PrintStream err);
  }

  private static final InheritableThreadLocal<ThreadRank> OF_THREAD =
      new InheritableThreadLocal<>();
  /** Threads that have called {@code exit}, and never go on. */
  private static final Set<Thread> EXITED = ConcurrentHashMap.newKeySet();

  final RankHandle rankHandle;
  final Thread main;
  final ShutdownHooks hooks = new ShutdownHooks();

  private final Program program;
  private final Thread coordinator;
  private final InputStream firstIn;
  private final PrintStream firstOut;
  private final PrintStream firstErr;
  private final AtomicBoolean isEnding = new AtomicBoolean();
  private volatile Streams streams;
  private volatile boolean returned;
  private volatile boolean ended;

  /** The coordinator is unparked whenever the rank has moved towards its end. */
  ThreadRank(RankHandle rankHandle, Program program, ThreadGroup ranks, Thread coordinator) {
    this.rankHandle = rankHandle;
    this.program = program;
    this.coordinator = coordinator;
    String name = "rank-" + rankHandle.rank();
    main = new Thread(new ThreadGroup(ranks, name), this, name);
    main.setDaemon(false);
    firstIn = RankStreams.input(rankHandle);
    firstOut = RankStreams.output(rankHandle, false);
    firstErr = RankStreams.output(rankHandle, true);
  }

  /** Returns the rank that the calling thread works for, or null. */
  static ThreadRank current() {
    if (!(Thread.currentThread() instanceof ForkJoinWorkerThread)) {
      return OF_THREAD.get();
    }
    // A pool's worker may serve any rank, whichever one started it.
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(frames -> frames
        .map(frame -> frame.getDeclaringClass().getClassLoader())
        .filter(RankLoader.class::isInstance)
        .map(loader -> ((RankLoader) loader).rank)
        .findFirst().orElseGet(OF_THREAD::get));
  }

  /** The body of the rank's main thread. */
  @Override
  public void run() {
    try {
      rankHandle.adoptThread();
      OF_THREAD.set(this);
      ClassLoader loader = RankLoader.create(this);
      main.setContextClassLoader(loader);
      returned = program.run(loader);
    } catch (InvocationTargetException e) {
      program.fail(e.getCause());
    } catch (ReflectiveOperationException | RuntimeException | Error e) {
      program.fail(e);
    } finally {
      if (!returned && isEnding.compareAndSet(false, true)) {
        // A hook may join the main thread.
        shutDownAside(1);
      }
      LockSupport.unpark(coordinator);
    }
  }

  /** Hands the rank's initial streams to the object that holds its current ones. */
  public void connect(Streams keeper) {
    keeper.set(firstIn, firstOut, firstErr);
    streams = keeper;
  }

  /** Stands for {@link Runtime#exit}. Like it, this neither returns nor throws. */
  public void exit(int status) {
    if (isEnding.compareAndSet(false, true)) {
      shutDownAside(status);
    } else if (hooks.contains(Thread.currentThread())) {
      // A JVM would wait for this hook for ever.
      if (status != 0) {
        halt(status);
      }
      hooks.forget(Thread.currentThread());
    }
    stopForever();
  }

  /** Stands for {@link Runtime#halt}. */
  public void halt(int status) {
    isEnding.set(true);
    hooks.discard();
    end(status);
    stopForever();
  }

  /** Stands for {@link Runtime#addShutdownHook}. */
  public void addShutdownHook(Thread hook) {
    hooks.add(hook);
  }

  /** Stands for {@link Runtime#removeShutdownHook}. */
  public boolean removeShutdownHook(Thread hook) {
    return hooks.remove(hook);
  }

  InputStream in() {
    return streams == null ? firstIn : streams.in();
  }

  PrintStream output(boolean isErr) {
    return streams == null ? firstOutput(isErr) : streams.output(isErr);
  }

  InputStream firstIn() {
    return firstIn;
  }

  PrintStream firstOutput(boolean isErr) {
    return isErr ? firstErr : firstOut;
  }

  boolean hasEnded() {
    return ended;
  }

  /** Whether {@code main} has returned, and only other threads may keep the rank alive. */
  boolean isLingering() {
    return returned && !isEnding.get();
  }

  /** Ends the rank if a JVM of its own would end now. */
  void endUnlessKeptAlive(Iterable<Thread> nonDaemons) {
    for (Thread other : nonDaemons) {
      if (other != main && !EXITED.contains(other) && rankHandle.mayOwn(other)) {
        return;
      }
    }
    if (isEnding.compareAndSet(false, true)) {
      shutDownAside(0);
    }
  }

  private void shutDownAside(int status) {
    new Thread(() -> shutDown(status), "sysvdev-exit-" + rankHandle.rank()).start();
  }

  private void shutDown(int status) {
    OF_THREAD.set(this);
    hooks.start();
    hooks.await();
    if (status == 0 && rankHandle.owesFinalize()) {
      // The program has ended. Its remaining threads would only complain that their calls fail.
      PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
      streams.set(in(), nowhere, nowhere);
      rankHandle.finalizeForProgram();
    }
    end(status);
  }

  private void end(int status) {
    rankHandle.exited(status);
    ended = true;
    LockSupport.unpark(coordinator);
  }

  private void stopForever() {
    EXITED.add(Thread.currentThread());
    while (true) {
      LockSupport.park(this);
      Thread.interrupted();
    }
  }
}
