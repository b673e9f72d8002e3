package sysvdev.test;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * The processes and segments of one command, told apart from those of other jobs on the machine.
 * A process is known by a variable that it inherits, and a segment by its creator's pid.
 */
final class Footprint {
  private static final String VARIABLE = "SYSVDEV_TEST_COMMAND";
  /** Shorter than the life of a JVM that gets as far as creating a segment. */
  private static final Duration SAMPLING = Duration.ofMillis(50);
  private static final int ID_COLUMN = 1;
  private static final int CREATOR_COLUMN = 4;

  private final String mark = UUID.randomUUID().toString();
  private final Set<Long> pids = ConcurrentHashMap.newKeySet();

  Footprint(ProcessBuilder builder) {
    builder.environment().put(VARIABLE, mark);
  }

  void follow(Process process) {
    pids.add(process.pid());
    Thread sampler = new Thread(() -> {
      while (process.isAlive()) {
        process.descendants().forEach(descendant -> pids.add(descendant.pid()));
        LockSupport.parkNanos(SAMPLING.toNanos());
      }
    });
    sampler.setDaemon(true);
    sampler.start();
  }

  List<ProcessHandle> processes() {
    List<ProcessHandle> found = ProcessHandle.allProcesses().filter(this::isMarked).toList();
    found.forEach(process -> pids.add(process.pid()));
    return found;
  }

  /** The ids of the segments that exist and were created by the command. */
  List<Integer> segments() {
    try {
      return Files.readAllLines(Path.of("/proc/sysvipc/shm")).stream().skip(1)
          .map(line -> line.trim().split(" +"))
          .filter(row -> pids.contains(Long.parseLong(row[CREATOR_COLUMN])))
          .map(row -> Integer.parseInt(row[ID_COLUMN]))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void erase() {
    processes().forEach(ProcessHandle::destroyForcibly);
  }

  private boolean isMarked(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/environ"), ISO_8859_1)
          .contains(VARIABLE + "=" + mark);
    } catch (IOException goneOrForeign) {
      return false;
    }
  }
}
