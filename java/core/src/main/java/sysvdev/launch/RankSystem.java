package sysvdev.launch;

import java.io.BufferedReader;
import java.io.IOError;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.Objects;

/**
 * What a rank's classes use in place of parts of {@link System}, {@link Runtime} and {@code IO}
 * under {@code -dev multicore}. Each rank loads its own copy. Programs never name it.
 */
public final class RankSystem implements ThreadRank.Streams {
  /** The rank's standard input. */
  public static volatile InputStream in;
  /** The rank's standard output. */
  public static volatile PrintStream out;
  /** The rank's standard error. */
  public static volatile PrintStream err;

  private static ThreadRank rank;
  private static BufferedReader lines;

  /** Called once, before any of the rank's classes run. */
  public RankSystem(ThreadRank owner) {
    rank = owner;
    owner.connect(this);
  }

  @Override
  public InputStream in() {
    return in;
  }

  @Override
  public PrintStream output(boolean isErr) {
    return isErr ? err : out;
  }

  @Override
  public void set(InputStream stdin, PrintStream stdout, PrintStream stderr) {
    in = stdin;
    out = stdout;
    err = stderr;
  }

  /** Stands for {@link System#setIn}. */
  public static void setIn(InputStream stream) {
    in = stream;
  }

  /** Stands for {@link System#setOut}. */
  public static void setOut(PrintStream stream) {
    out = stream;
  }

  /** Stands for {@link System#setErr}. */
  public static void setErr(PrintStream stream) {
    err = stream;
  }

  /** Stands for {@link System#exit}. */
  public static void exit(int status) {
    rank.exit(status);
  }

  /** Stands for {@link Runtime#exit}. */
  public static void exit(Runtime runtime, int status) {
    Objects.requireNonNull(runtime);
    exit(status);
  }

  /** Stands for {@link Runtime#halt}. */
  public static void halt(Runtime runtime, int status) {
    Objects.requireNonNull(runtime);
    rank.halt(status);
  }

  /** Stands for {@link Runtime#addShutdownHook}. */
  public static void addShutdownHook(Runtime runtime, Thread hook) {
    Objects.requireNonNull(runtime);
    rank.addShutdownHook(hook);
  }

  /** Stands for {@link Runtime#removeShutdownHook}. */
  public static boolean removeShutdownHook(Runtime runtime, Thread hook) {
    Objects.requireNonNull(runtime);
    return rank.removeShutdownHook(hook);
  }

  /** Stands for {@code IO.readln}, whose one reader would share its buffer among the ranks. */
  public static String readln() {
    try {
      return lines().readLine();
    } catch (IOException e) {
      throw new IOError(e);
    }
  }

  /** Stands for {@code IO.readln} with a prompt. */
  public static String readln(String prompt) {
    out.print(prompt);
    out.flush();
    return readln();
  }

  private static synchronized BufferedReader lines() {
    if (lines == null) {
      String encoding = System.getProperty("stdin.encoding", "UTF-8");
      lines = new BufferedReader(new InputStreamReader(in, Charset.forName(encoding)));
    }
    return lines;
  }
}
