package sysvdev.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A child process, whose output is awaited with a deadline. */
final class Job {
  private static final int DEADLINE_SECONDS = 120;
  private static final int STOP_SECONDS = 5;
  private static final Set<Job> RUNNING = ConcurrentHashMap.newKeySet();

  private final String command;
  private final Process process;
  private final StringBuilder output = new StringBuilder();

  /** An empty element marks the end of the output. */
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

  Job(ProcessBuilder builder) throws IOException {
    command = String.join(" ", builder.command());
    process = builder.redirectErrorStream(true).start();
    RUNNING.add(this);
    process.getOutputStream().close();
    Thread reader = new Thread(this::read);
    reader.setDaemon(true);
    reader.start();
  }

  private void read() {
    try (BufferedReader reader = process.inputReader()) {
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        lines.add(Optional.of(line));
      }
    } catch (IOException e) {
      lines.add(Optional.of(e.toString()));
    }
    lines.add(Optional.empty());
  }

  /** Returns the rest of the next line that starts with the prefix. */
  String await(String prefix) throws IOException, InterruptedException {
    long deadline = deadline();
    for (String line = next(deadline); line != null; line = next(deadline)) {
      if (line.startsWith(prefix)) {
        return line.substring(prefix.length());
      }
      output.append(line).append('\n');
    }
    throw failure("ended early");
  }

  /** Waits for a successful exit, and returns the output that {@link #await} did not take. */
  String finish() throws IOException, InterruptedException {
    long deadline = deadline();
    for (String line = next(deadline); line != null; line = next(deadline)) {
      output.append(line).append('\n');
    }
    if (!process.waitFor(STOP_SECONDS, TimeUnit.SECONDS) || process.exitValue() != 0) {
      throw failure("did not exit with 0");
    }
    RUNNING.remove(this);
    return output.toString();
  }

  private static long deadline() {
    return System.nanoTime() + TimeUnit.SECONDS.toNanos(DEADLINE_SECONDS);
  }

  private String next(long deadline) throws IOException, InterruptedException {
    long left = deadline - System.nanoTime();
    Optional<String> line = left > 0 ? lines.poll(left, TimeUnit.NANOSECONDS) : null;
    if (line == null) {
      throw failure("took over " + DEADLINE_SECONDS + " s");
    }
    return line.orElse(null);
  }

  private IOException failure(String what) {
    stop();
    return new IOException(command + " " + what + ":\n" + output);
  }

  /** Asks first, so that a launcher can remove its segments and files. */
  void stop() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroy();
    descendants.forEach(ProcessHandle::destroy);
    process.onExit().completeOnTimeout(process, STOP_SECONDS, TimeUnit.SECONDS).join();
    descendants.forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
    RUNNING.remove(this);
  }

  static void stopAll() {
    RUNNING.forEach(Job::stop);
  }
}
