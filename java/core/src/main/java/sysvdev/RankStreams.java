package sysvdev;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;

/** A rank's standard streams. It is public for package {@code sysvdev.launch}. */
public final class RankStreams {
  private RankStreams() {}

  /** Prepares the streams of the JVM that {@code seat} is in. It may be called again. */
  public static void install(Seat seat) {}

  /** Opens the standard input of a rank that is a thread. */
  public static InputStream input(Seat seat) {
    return seat.rank() == 0 ? System.in : InputStream.nullInputStream();
  }

  /** Opens the standard output or error of a rank that is a thread. */
  public static PrintStream output(Seat seat, boolean isErr) throws IOException {
    String pipe = System.getProperty("sysvdev.pipes").split(",")[2 * seat.rank() + (isErr ? 1 : 0)];
    return printer(new FileOutputStream("/proc/self/fd/" + pipe), isErr);
  }

  /** Prints to {@code sink} in the encoding of the standard output or error. */
  public static PrintStream printer(OutputStream sink, boolean isErr) {
    String property = isErr ? "stderr.encoding" : "stdout.encoding";
    String encoding = System.getProperty(property, Charset.defaultCharset().name());
    return new PrintStream(sink, true, Charset.forName(encoding));
  }
}
