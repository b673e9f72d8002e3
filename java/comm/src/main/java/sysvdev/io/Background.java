package sysvdev.io;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import sysvdev.comm.Communicator;
import sysvdev.comm.ThreadTask;

/** A thread that does non-blocking reads and writes in turn. It lives while it has work. */
final class Background {
  /** No deadlock is reported while the thread lives. */
  private static final long IDLE_MILLIS = 500;

  private static final AtomicInteger TAGS = new AtomicInteger();

  private final Communicator comm;
  private final ThreadPoolExecutor thread;
  private final AtomicInteger unfinished = new AtomicInteger();
  private final Queue<ThreadTask> failed = new ConcurrentLinkedQueue<>();

  Background(Communicator comm, String name) {
    this.comm = comm;
    thread =
        new ThreadPoolExecutor(
            1, 1, IDLE_MILLIS, TimeUnit.MILLISECONDS, new LinkedBlockingQueue<>(),
            work -> newThread(work, name));
    thread.allowCoreThreadTimeOut(true);
  }

  /** With a name like those of sysvdev's own threads, a wait for it would count as a deadlock. */
  private static Thread newThread(Runnable work, String name) {
    Thread made = new Thread(work, "MPI-IO of " + name);
    made.setDaemon(true);
    return made;
  }

  ThreadTask start(LongSupplier work) {
    ThreadTask task = newTask(work);
    unfinished.incrementAndGet();
    thread.execute(new Turn(task));
    return task;
  }

  /** This is no lambda, since the deadlock report shows the name of the method. */
  private final class Turn implements Runnable {
    private final ThreadTask task;

    Turn(ThreadTask task) {
      this.task = task;
    }

    @Override
    public void run() {
      task.run();
      if (task.hasUntoldFailure()) {
        failed.add(task);
      }
      unfinished.decrementAndGet();
    }
  }

  private ThreadTask newTask(LongSupplier work) {
    return new ThreadTask(comm, TAGS.getAndIncrement() & Integer.MAX_VALUE, work);
  }

  /** Waits for all work. It throws a failure that no request has, since the program freed that. */
  void drain() {
    if (unfinished.get() > 0) {
      ThreadTask last = newTask(() -> 0);
      thread.execute(last);
      last.await();
    }
    try {
      for (ThreadTask task : failed) {
        if (task.hasUntoldFailure()) {
          task.result();
        }
      }
    } finally {
      failed.clear();
    }
  }

  /** Lets the thread end, once it has nothing to do. */
  void close() {
    thread.shutdown();
  }
}
