package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sysvdev.test.launch.Launches.REPORTER;
import static sysvdev.test.launch.Launches.count;
import static sysvdev.test.launch.Launches.java;
import static sysvdev.test.launch.Launches.pidOf;
import static sysvdev.test.launch.Launches.sortedLines;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.launch.Failing;
import programs.launch.Gate;
import programs.launch.Traffic;
import sysvdev.launch.Ranks;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** {@code java -Dsysvdev.np=N}, and the call for JUnit that builds on it. */
@Timeout(90)
class NoLauncherTest {
  private static final String TWO = "-Dsysvdev.np=2";

  @TempDir Path folder;

  @Test
  void theOtherRanksGetTheSameOptionsButNoDebugger() {
    String debugger = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=0";
    Result result = java(debugger, TWO, "-Dcycles=3", "-Dshow=show", REPORTER, "a b").run();
    result.assertSuccess().assertOut("0 of 2 [a b] [a b] show", "1 of 2 [a b] [a b] show");
    assertEquals(1, count(result.out(), "Listening for transport"), result::toString);
  }

  @Test
  void leadingPlaceholdersAreFilledIn() {
    assertEquals(List.of("0 of 2 [0, 2, sysvdev, x] [x]", "1 of 2 [1, 2, sysvdev, x] [x]"),
        sortedLines(java(TWO, REPORTER, 0, 0, "sysvdev", "x").run().assertSuccess()));
  }

  @ParameterizedTest
  @CsvSource({
    "exit, 3, rank 1 exited with status 3",
    "unnoticed, 1, rank 1 threw java.lang.IllegalStateException",
    "after-finalize, 5, rank 1 exited with status 5 after MPI.Finalize",
  })
  void rankZeroTakesTheJobsStatus(String how, int status, String why) {
    java(TWO, Failing.class.getName(), how).run().assertStatus(status).assertErr("sysvrun: " + why);
  }

  @ParameterizedTest
  @CsvSource({"TERM, 143", "KILL, 137"})
  void theOtherRanksEndWithRankZero(String signal, int status) {
    try (Running job = java(TWO, Gate.class.getName(), folder.resolve("never")).start()) {
      pidOf(job, 1);
      job.signal(pidOf(job, 0), signal);
      job.finish().assertStatus(status);
    }
  }

  @Test
  void aTestGetsTheRanksOwnException() throws Exception {
    Ranks.run(2, Traffic.class);
    Exception thrown =
        assertThrows(IllegalStateException.class, () -> Ranks.run(3, Failing.class, "throw"));
    assertEquals("deliberate failure", thrown.getMessage());
    assertEquals(Failing.class.getName(), thrown.getStackTrace()[0].getClassName());
    assertTrue(thrown.getSuppressed()[0].getMessage().endsWith("rank 1"));
    String why =
        assertThrows(AssertionError.class, () -> Ranks.run(2, Failing.class, "exit")).getMessage();
    assertTrue(why.contains("rank 1 exited with status 3"), why);
  }
}
