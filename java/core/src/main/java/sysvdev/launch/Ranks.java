package sysvdev.launch;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Scanner;
import sysvdev.engine.NativeLibrary;
import sysvdev.engine.Uncaught;

/**
 * Runs a program on several ranks from a test.
 *
 * <pre>{@code
 * @Test
 * void ringPassesTheToken() throws Exception {
 *   Ranks.run(4, Ring.class, "10");
 * }
 * }</pre>
 */
public final class Ranks {
  /** The property that names the file into which the first failing rank puts its exception. */
  static final String FAILURE_FILE = "sysvdev.failureFile";

  private Ranks() {}

  /**
   * Runs {@code main} as {@code sysvrun} would, in new JVMs with this one's class path, system
   * properties and options, less debuggers, and waits for the job's end. Its output goes to {@code
   * System.out} and {@code System.err}. An interrupt, such as that of JUnit's {@code @Timeout},
   * ends the job.
   *
   * @param ranks the number of ranks
   * @param program the class with {@code main}
   * @param arguments what {@code MPI.Init} returns
   * @throws Exception whatever left the {@code main} of the first rank that failed, errors too
   * @throws AssertionError if the job fails in another way
   */
  public static void run(int ranks, Class<?> program, String... arguments) throws Exception {
    if (ranks < 1) {
      throw new IllegalArgumentException("a job needs at least one rank, not " + ranks);
    }
    Path folder = Files.createTempDirectory("sysvdev-ranks");
    Path failureFile = folder.resolve("failure");
    Path optionsFile = folder.resolve("options");
    try {
      ProcessBuilder builder = TestJvm.copy(program, optionsFile);
      Class<?> entry = Entry.class;
      if (!NativeLibrary.hasProcesses()) {
        entry = Multicore.class;
        builder.command().addAll(List.of("-Dstdout.encoding=UTF-8", "-Dstderr.encoding=UTF-8"));
      }
      builder.command().addAll(List.of("-Dsysvdev.np=" + ranks,
          "-D" + FAILURE_FILE + "=" + failureFile, entry.getName(), program.getName()));
      builder.command().addAll(List.of(arguments));
      String complaint = await(builder.start());
      if (complaint != null) {
        Throwable failure = load(failureFile, program.getClassLoader(), complaint);
        if (failure instanceof Exception exception) {
          throw exception;
        }
        throw failure instanceof Error error ? error : new AssertionError(complaint, failure);
      }
    } finally {
      Files.deleteIfExists(failureFile);
      Files.deleteIfExists(optionsFile);
      Files.delete(folder);
    }
  }

  /** In rank 0: ends the job if the JVM of the test or the launcher is killed. */
  static void endWithParent() {
    ProcessHandle.current().parent()
        .ifPresent(test -> test.onExit().thenRun(() -> Runtime.getRuntime().halt(1)));
  }

  /** In a rank: keeps its exception, unless another rank failed first. */
  static void save(Throwable failure, int rank, String file) {
    if (Uncaught.peerLost(failure) != null) {
      return;
    }
    try (var out = new ObjectOutputStream(
        Files.newOutputStream(Path.of(file), StandardOpenOption.CREATE_NEW))) {
      out.writeInt(rank);
      out.writeObject(failure);
    } catch (IOException notFirstOrNotSerializable) {
      // The test then gets the first exception, or the launcher's account of this one.
    }
  }

  private static Throwable load(Path file, ClassLoader loader, String complaint) {
    try (InputStream bytes = Files.newInputStream(file);
        ObjectInputStream in = new ObjectInputStream(bytes) {
          @Override
          protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
            return Class.forName(type.getName(), false, loader);
          }
        }) {
      Throwable origin = new Throwable("the exception was thrown on rank " + in.readInt());
      Throwable failure = (Throwable) in.readObject();
      origin.setStackTrace(new StackTraceElement[0]);
      failure.addSuppressed(origin);
      return failure;
    } catch (IOException | ClassNotFoundException noneWasSaved) {
      return new AssertionError(complaint);
    }
  }

  /** Returns null if the job succeeds, else the launcher's account of its failure. */
  private static String await(Process job) throws IOException, InterruptedException {
    try {
      job.getOutputStream().close();
      // Not inherited: a test runner may speak to its parent over the real stdout.
      Copier out = new Copier(job.getInputStream(), System.out);
      Copier err = new Copier(job.getErrorStream(), System.err);
      out.start();
      err.start();
      int status = job.waitFor();
      out.join();
      err.join();
      return status == 0 ? null : "the job ended with status " + status + ": " + err.lastLine;
    } finally {
      job.destroyForcibly();
    }
  }

  private static final class Copier extends Thread {
    private final InputStream from;
    private final PrintStream to;
    private String lastLine = "";

    Copier(InputStream from, PrintStream to) {
      super("sysvdev-output");
      this.from = from;
      this.to = to;
      setDaemon(true);
    }

    @Override
    public void run() {
      Scanner lines = new Scanner(from, StandardCharsets.UTF_8);
      while (lines.hasNextLine()) {
        lastLine = lines.nextLine();
        to.println(lastLine);
      }
    }
  }
}
