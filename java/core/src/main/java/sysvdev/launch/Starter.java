package sysvdev.launch;

import java.io.File;
import java.net.URISyntaxException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import sysvdev.engine.NativeLibrary;

/** The main class of {@code java -jar sysvdev.jar}, which is {@code sysvrun} inside a JVM. */
public final class Starter {
  /** The status of {@code sysvrun} when the job never started. */
  private static final int REFUSED = 2;
  private static final long GRACE_MILLIS = 1500;

  private Starter() {}

  /**
   * Carries out a command line of {@code sysvrun}, and exits with its status. It takes over this
   * JVM's signals; a program that goes on afterwards calls {@link Ranks#run} instead.
   */
  public static void main(String[] words) throws URISyntaxException {
    try {
      NativeLibrary.load();
    } catch (UnsatisfiedLinkError e) {
      System.err.println(e.getMessage());
      System.exit(REFUSED);
    }
    File jar = new File(Starter.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    CountDownLatch done = new CountDownLatch(1);
    if (!NativeLibrary.hasProcesses()) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> endJob(done)));
    }
    int status = sysvrun(jar.getPath(), System.getProperty("java.home"), words);
    done.countDown();
    System.exit(status);
  }

  /** On a signal, gives the ranks' JVM time for its hooks, and the launcher time to clean up. */
  private static void endJob(CountDownLatch done) {
    try {
      if (done.getCount() > 0) {
        // On Windows, Ctrl-C has reached it already.
        ProcessHandle.current().children().filter(ProcessHandle::supportsNormalTermination)
            .forEach(ProcessHandle::destroy);
      }
      if (!done.await(GRACE_MILLIS, TimeUnit.MILLISECONDS)) {
        ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
        done.await(GRACE_MILLIS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static native int sysvrun(String jar, String javaHome, String[] words);
}
