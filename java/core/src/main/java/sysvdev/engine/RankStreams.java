package sysvdev.engine;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;

/** A rank's standard streams. It is public for package {@code sysvdev.launch}. */
public final class RankStreams {
  private static final String PIPES = "sysvdev.pipes";

  private RankStreams() {}

  /**
   * Prepares the streams of the JVM that {@code rankHandle} is in. It may be called again.
   *
   * <p>Only the innermost stream of each is exchanged, so this also serves a program that has kept
   * {@code System.out} in a field, and leaves alone one that has redirected it to a file.
   */
  public static synchronized void install(RankHandle rankHandle) {
    if (Thread.getDefaultUncaughtExceptionHandler() == null) {
      Thread.setDefaultUncaughtExceptionHandler(new Uncaught());
    }
    boolean isByHand = System.getProperty("sysvdev.np") == null;
    if (isByHand || rankHandle.isThread()) {
      return;
    }
    try {
      stamp(System.out);
      stamp(System.err);
      if (rankHandle.rank() != 0) {
        watch(System.in, rankHandle);
      }
    } catch (IOException withoutDescriptor) {
      // Then it is no standard stream.
    }
  }

  /** Opens the standard input of a rank that is a thread. */
  public static InputStream input(RankHandle rankHandle) {
    return rankHandle.rank() == 0
        ? System.in
        : new EmptyInput(InputStream.nullInputStream(), rankHandle);
  }

  /** Opens the standard output or error of a rank that is a thread. */
  public static PrintStream output(RankHandle rankHandle, boolean isErr) {
    int index = 2 * rankHandle.rank() + (isErr ? 1 : 0);
    int fd = HostedJob.isStarted()
        ? 1 + index : Integer.parseInt(System.getProperty(PIPES).split(",")[index]);
    return printer(new StampedOutput(fd, null), isErr);
  }

  /** Prints to {@code sink} in the encoding of the standard output or error. */
  public static PrintStream printer(OutputStream sink, boolean isErr) {
    String property = isErr ? "stderr.encoding" : "stdout.encoding";
    // JDK 17 names a console's encoding in a property of its own.
    String encoding = System.getProperty(
        property, System.getProperty("sun.".concat(property), Charset.defaultCharset().name()));
    return new PrintStream(sink, true, Charset.forName(encoding));
  }

  private static void stamp(Object stream) throws IOException {
    if (stream instanceof FilterOutputStream) {
      Object inner = inner(stream, false);
      if (inner instanceof FileOutputStream file && isOfJdk(file)) {
        FileDescriptor its = file.getFD();
        int fd = its == FileDescriptor.out ? 1 : its == FileDescriptor.err ? 2 : 0;
        if (fd != 0) {
          setInner(stream, false, new StampedOutput(fd, file));
        }
      } else {
        stamp(inner);
      }
    }
  }

  private static void watch(InputStream stream, RankHandle rankHandle) throws IOException {
    if (stream instanceof FilterInputStream && !(stream instanceof EmptyInput)) {
      InputStream inner = (InputStream) inner(stream, true);
      if (inner instanceof FileInputStream file && file.getFD() == FileDescriptor.in) {
        setInner(stream, true, new EmptyInput(file, rankHandle));
      } else {
        watch(inner, rankHandle);
      }
    }
  }

  /** A program's own subclass may do more than write. */
  private static boolean isOfJdk(Object stream) {
    return stream.getClass().getClassLoader() == null;
  }

  /** Tells the launcher that the rank has read its input, in case it then fails. */
  private static final class EmptyInput extends FilterInputStream {
    private final RankHandle rankHandle;

    EmptyInput(InputStream empty, RankHandle rankHandle) {
      super(empty);
      this.rankHandle = rankHandle;
    }

    @Override
    public int read() throws IOException {
      return noted(in.read());
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return noted(in.read(bytes, offset, length));
    }

    private int noted(int result) {
      if (result < 0) {
        recordEmptyRead(rankHandle.handle());
      }
      return result;
    }
  }

  private static native Object inner(Object filter, boolean isInput);

  private static native void setInner(Object filter, boolean isInput, Object stream);

  private static native void recordEmptyRead(long rankHandle);
}
