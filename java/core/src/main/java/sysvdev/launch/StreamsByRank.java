package sysvdev.launch;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.function.Consumer;

/**
 * The JVM's standard streams under {@code -dev multicore}. The JDK uses them on a rank's behalf, as
 * for a stack trace, so they lead to the present streams of the calling thread's rank.
 */
final class StreamsByRank {
  /**
   * Set while a thread is in a rank's stream. A program may have replaced that with one that leads
   * back here, as through a logger's console handler, and then means the stream that it replaced.
   */
  private static final ThreadLocal<Boolean> IS_INSIDE = new ThreadLocal<>();

  private StreamsByRank() {}

  /** The streams that are there go on serving threads of no rank, but for the input. */
  static void install(InputStream inputOfNoRank) {
    System.setIn(new Input(inputOfNoRank));
    System.setOut(new Output(System.out, false));
    System.setErr(new Output(System.err, true));
  }

  private static final class Input extends InputStream {
    private final InputStream ofNoRank;

    Input(InputStream ofNoRank) {
      this.ofNoRank = ofNoRank;
    }

    @Override
    public int read() throws IOException {
      return stream().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return stream().read(bytes, offset, length);
    }

    @Override
    public int available() throws IOException {
      return stream().available();
    }

    private InputStream stream() {
      ThreadRank rank = ThreadRank.current();
      if (rank == null) {
        return ofNoRank;
      }
      // A program can get hold of this stream by reflection, and make it its own.
      return rank.in() == this ? rank.firstIn() : rank.in();
    }
  }

  /** It passes text on as text, and takes no lock that one rank could keep from the others. */
  private static final class Output extends PrintStream {
    private final PrintStream ofNoRank;
    private final boolean isErr;

    Output(PrintStream ofNoRank, boolean isErr) {
      super(ofNoRank);
      this.ofNoRank = ofNoRank;
      this.isErr = isErr;
    }

    @Override
    public void write(int value) {
      pass(stream -> stream.write(value));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      pass(stream -> stream.write(bytes, offset, length));
    }

    @Override
    public void print(String text) {
      pass(stream -> stream.print(text));
    }

    @Override
    public void print(Object value) {
      print(String.valueOf(value));
    }

    @Override
    public void println() {
      pass(PrintStream::println);
    }

    @Override
    public void println(String text) {
      pass(stream -> stream.println(text));
    }

    @Override
    public void println(Object value) {
      println(String.valueOf(value));
    }

    @Override
    public void flush() {
      pass(PrintStream::flush);
    }

    @Override
    public void close() {
      flush();
    }

    private void pass(Consumer<PrintStream> call) {
      ThreadRank rank = ThreadRank.current();
      if (rank == null) {
        call.accept(ofNoRank);
      } else if (IS_INSIDE.get() != null) {
        call.accept(rank.firstOutput(isErr));
      } else {
        IS_INSIDE.set(true);
        try {
          call.accept(rank.output(isErr));
        } finally {
          IS_INSIDE.remove();
        }
      }
    }
  }
}
