package sysvdev.test.ports;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import conformance.Conformance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.engine.Checks;
import programs.launch.Stuck;
import programs.launch.Traffic;
import programs.ports.Outcomes;
import programs.shared.SharedMemoryChecks;
import sysvdev.test.Command;
import sysvdev.test.Installation;
import sysvdev.test.Result;

/** What must hold on every platform. A subclass says how the launcher is started there. */
abstract class PlatformChecks {
  /** What {@code make portable} builds, and what {@code prepare.sh} fetches. */
  static final Path PORTABLE = Installation.ROOT.resolve("build/portable");
  static final Path TOOLS = Installation.ROOT.resolve(".tools/ports");
  static final String OUTCOMES = Outcomes.class.getName();
  static final String OTHER_API = "ports.OtherApi";
  static final String OTHER_API_RESULT = "word: sum 6, window 18, file [0, 1, 2] on ";
  /** An emulator is slow. */
  static final Duration DEADLINE = Duration.ofMinutes(10);

  @TempDir Path folder;

  abstract Command sysvrun(Object... words);

  /** A path or a class path as the platform spells it. */
  String spell(Object path) {
    return path.toString();
  }

  Command job(int ranks, Object... words) {
    return sysvrun("-np", ranks, "-XX:TieredStopAtLevel=1", "-cp", spell(Installation.PROGRAMS),
        List.of(words)).deadline(DEADLINE).directory(folder);
  }

  /** Unpacks a tarball of {@code make portable}, and returns its {@code sysvrun}. */
  static Path install(String platform, Path into) {
    Path tarball = PORTABLE.resolve("sysvdev-" + Installation.VERSION + "-" + platform + ".tar.gz");
    Command.of("tar", "-xzf", tarball, "--strip-components=1", "-C", into).run().assertSuccess();
    return into.resolve("bin/sysvrun");
  }

  @Test
  void conforms() {
    Result result = job(3, Conformance.class.getName(), 4).run();
    assertEquals("", result.assertSuccess().assertOut(Conformance.PASSED).err());
  }

  @Tag("ports")
  @ParameterizedTest
  @CsvSource({
    "Hello, Hello from rank 1 of 2",
    "Pi, pi is about 3.14159265",
    "Heat 23 200, mean temperature 0.",
    "TaskFarm 100000, 9592 primes below 100000",
    "ConjugateGradient 2 9999, after 2 iterations",
  })
  void runsTheExample(String line, String expected) {
    job(2, List.of(line.split(" "))).run().assertSuccess().assertOut(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "exit, 3, rank 1 exited with status 3",
    "abort, 7, rank 1 called Abort(7)",
    "throw, 1, rank 1 threw java.lang.IllegalStateException",
  })
  void tellsHowTheJobFailed(String how, int status, String why) {
    job(2, OUTCOMES, how, 1).run().assertStatus(status).assertErr("sysvrun: " + why);
  }

  @Test
  void runsTheOtherApi() {
    job(3, "--api", "openmpi", "-cp", spell(Installation.OPEN_MPI_PROGRAMS), OTHER_API, "word")
        .run().assertSuccess().assertOut(OTHER_API_RESULT);
  }

  @Test
  void sharesMemory() {
    job(3, SharedMemoryChecks.class.getName(), "eachHostHasOneTable", "atomicsLoseNothing",
        "oneBadSizeFailsEveryRank").run().assertSuccess().assertOut(Checks.PASSED);
  }

  @Test
  void reportsADeadlock() {
    try (var job = job(2, Stuck.class.getName(), "tag").start()) {
      job.awaitErr("sysvdev: deadlock").awaitErr("rank 0 waits for a message with tag 7");
    }
  }

  @Test
  void records() throws IOException {
    Path trace = folder.resolve("trace.json");
    job(2, "--stats", "--trace", spell(trace), Traffic.class.getName()).run()
        .assertSuccess().assertErr("3000");
    assertTrue(Files.readString(trace).contains("\"name\":\"Recv\""));
  }
}
