package sysvdev.launch;

import java.io.File;
import java.net.URISyntaxException;
import sysvdev.engine.NativeLibrary;

/** The main class of {@code java -jar sysvdev.jar}, which is {@code sysvrun} inside a JVM. */
public final class Starter {
  /** The status of {@code sysvrun} when the job never started. */
  private static final int REFUSED = 2;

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
    System.exit(sysvrun(jar.getPath(), System.getProperty("java.home"), words));
  }

  private static native int sysvrun(String jar, String javaHome, String[] words);
}
