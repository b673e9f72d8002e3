package sysvdev.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import sysvdev.SysV;

/** A started command. Every wait fails the test at the command's deadline. */
public final class Running implements AutoCloseable {
  /** The time that ranks get to follow a killed launcher. */
  private static final Duration GRACE = Duration.ofSeconds(10);

  private final List<String> command;
  private final Path files;
  private final Instant deadline;
  private final Footprint footprint;
  private final Process process;
  private boolean signalled;

  Running(ProcessBuilder builder, String stdin, Duration limit) throws IOException {
    command = List.copyOf(builder.command());
    files = Files.createTempDirectory("sysvdev-test");
    builder.redirectInput(Files.writeString(files.resolve("in"), stdin).toFile());
    builder.redirectOutput(files.resolve("out").toFile());
    builder.redirectError(files.resolve("err").toFile());
    deadline = Instant.now().plus(limit);
    footprint = new Footprint(builder);
    process = builder.start();
    footprint.follow(process);
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** The live processes of this command: itself, and all that it started. */
  public List<ProcessHandle> processes() {
    return footprint.processes();
  }

  /** Sends a signal, such as {@code KILL}, to one of {@link #processes}, unless it has ended. */
  public void signal(long pid, String signal) {
    if (processes().stream().anyMatch(member -> member.pid() == pid)) {
      signalled = true;
      Command.of("sh", "-c", "kill -s \"$0\" \"$1\"", signal, pid).run();
    }
  }

  /** Stdout so far. */
  public String out() {
    return read("out");
  }

  /** Stderr so far. */
  public String err() {
    return read("err");
  }

  /** Waits until stdout contains the text. */
  public Running awaitOut(String text) {
    return await("\"" + text + "\" on stdout", () -> out().contains(text));
  }

  /** Waits until stderr contains the text. */
  public Running awaitErr(String text) {
    return await("\"" + text + "\" on stderr", () -> err().contains(text));
  }

  /** Waits for a condition, and fails if the command ends without it. */
  public Running await(String what, BooleanSupplier condition) {
    poll(deadline, () -> !isAlive() || condition.getAsBoolean());
    if (!condition.getAsBoolean()) {
      fail("waited in vain for " + what + ": " + snapshot());
    }
    return this;
  }

  /** Waits for the command's own process to end, and checks nothing else. */
  public void awaitExit() {
    await("the end, until the deadline", () -> !isAlive());
  }

  /** Waits for the end, and asserts that no process or segment is left and JNI was used well. */
  public Result finish() {
    awaitExit();
    poll(Instant.now().plus(GRACE), () -> processes().isEmpty());
    Result result = snapshot();
    assertEquals(List.of(), processes(), () -> "processes left by " + result);
    if (signalled || result.status() != 0) {
      // A kill inside the creation of a segment leaves it for the next job to reclaim.
      SysV.reclaimOrphans();
    }
    poll(Instant.now().plus(GRACE), () -> footprint.segments().isEmpty());
    assertEquals(List.of(), footprint.segments(), () -> "segments left by " + result);
    for (String warning : List.of("WARNING in native method", "Warning: Calling other JNI")) {
      assertFalse(result.out().contains(warning), () -> "-Xcheck:jni objects to " + result);
    }
    return result;
  }

  /** Kills whatever of the command still runs. */
  @Override
  public void close() {
    process.destroyForcibly();
    footprint.erase();
    for (String name : List.of("in", "out", "err", "")) {
      files.resolve(name).toFile().delete();
    }
  }

  private Result snapshot() {
    return new Result(command, isAlive() ? -1 : process.exitValue(), out(), err());
  }

  private String read(String name) {
    try {
      return new String(Files.readAllBytes(files.resolve(name)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void poll(Instant until, BooleanSupplier condition) {
    while (!condition.getAsBoolean() && Instant.now().isBefore(until)) {
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }
}
