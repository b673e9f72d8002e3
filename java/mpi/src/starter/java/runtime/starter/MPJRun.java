package runtime.starter;

import java.net.URISyntaxException;
import sysvdev.launch.Starter;

/** The launcher, under the name that run configurations for MPJ Express give as the main class. */
public final class MPJRun {
  private MPJRun() {}

  /** Runs a job and exits with its status. Its class path is this JVM's, unless -cp gives one. */
  public static void main(String[] words) throws URISyntaxException {
    String[] all = new String[words.length + 2];
    all[0] = "-cp";
    all[1] = System.getProperty("java.class.path");
    System.arraycopy(words, 0, all, 2, words.length);
    Starter.main(all);
  }
}
