package reliability;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What this process holds, as the kernel sees it. */
public record Usage(long privateKib, long segments, int files, int threads) {
  /** With these options the heap is resident from the start, so any growth is native memory. */
  public static String[] steadyJvm() {
    return new String[] {"-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1"};
  }

  static Usage now() {
    String resident =
        lines("status").stream().filter(line -> line.startsWith("RssAnon:")).findAny().get();
    return new Usage(Long.parseLong(resident.replaceAll("\\D", "")),
        lines("maps").stream().filter(line -> line.contains("/SYSV")).count(),
        new File("/proc/self/fd").list().length, Thread.getAllStackTraces().size());
  }

  /** Allows for a few files and threads that the JVM uses in passing, or that are just ending. */
  void expectNoGrowth(int slackMib) {
    Usage later = now();
    if (later.privateKib > privateKib + 1024L * slackMib || later.segments > segments
        || later.files > files + 3 || later.threads > threads + 3) {
      throw new AssertionError(this + " grew to " + later);
    }
  }

  private static List<String> lines(String file) {
    try {
      return Files.readAllLines(Path.of("/proc/self", file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
