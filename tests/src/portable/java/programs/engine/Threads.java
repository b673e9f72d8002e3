package programs.engine;

import java.util.concurrent.ThreadFactory;

/** Threads for programs that are compiled for Java 17. */
public final class Threads {
  private Threads() {}

  public static boolean hasVirtual() {
    return Runtime.version().feature() >= 21;
  }

  public static ThreadFactory virtual() {
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      return (ThreadFactory)
          Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError("virtual threads need Java 21, not " + Runtime.version(), e);
    }
  }

  /** Starts a thread whose failure ends the rank. */
  public static Thread start(ThreadFactory factory, Runnable task) {
    Thread thread = factory.newThread(task);
    thread.setUncaughtExceptionHandler((failed, e) -> {
      e.printStackTrace();
      System.exit(1);
    });
    thread.start();
    return thread;
  }
}
