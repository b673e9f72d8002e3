package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sysvdev.test.launch.Launches.REPORTER;
import static sysvdev.test.launch.Launches.count;
import static sysvdev.test.launch.Launches.java;
import static sysvdev.test.launch.Launches.pidOf;
import static sysvdev.test.launch.Launches.sortedLines;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.launch.Failing;
import programs.launch.Gate;
import programs.launch.Heritage;
import programs.launch.TestWithSettings;
import programs.launch.Traffic;
import sysvdev.launch.Ranks;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** {@code java -Dsysvdev.np=N}, and the call for JUnit that builds on it. */
@Timeout(90)
class NoLauncherTest {
  private static final String TWO = "-Dsysvdev.np=2";
  private static final String DEBUGGER =
      "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=0";

  @TempDir Path folder;

  @Test
  void theOtherRanksGetTheSameOptionsButNoDebugger() {
    Result result = java(DEBUGGER, TWO, "-Dcycles=3", "-Dshow=show", REPORTER, "a b").run();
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
  void theOtherRanksInheritOnlyDescriptorsThatTheCommandNames() throws IOException {
    Path file = Files.writeString(folder.resolve("input"), "text");
    Result result = java(TWO, Heritage.class.getName(), "/dev/fd/7")
        .under("sh", "-c", "exec \"$@\" 7<\"$0\"", file.toString()).run().assertSuccess();
    assertEquals(
        List.of("rank 0: child ended true, read text", "rank 1: child ended true, read text"),
        sortedLines(result));
  }

  @Test
  void everyRankHasItsNumberAsAProperty() {
    String show = "-Dshow=sysvdev.rank";
    assertEquals(List.of("0 of 2 [] [] 0", "1 of 2 [] [] 1"),
        sortedLines(java(TWO, show, REPORTER).run()));
    List<Result> byHand = Job.of(REPORTER).flags(show).runByHand();
    byHand.get(0).assertOut("[] 0\n");
    byHand.get(1).assertOut("[] 1\n");
  }

  @Test
  void ranksHaveTheTestsSettingsAndAgentsButNoDebugger() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", TestWithSettings.class.getName());
    Path agent = folder.resolve("agent.jar");
    new JarOutputStream(Files.newOutputStream(agent), manifest).close();
    Result result = java("-Xmx77m", "-Dearly=yes", "-Dcleared=no", "--add-opens",
            "java.base/java.lang=ALL-UNNAMED", DEBUGGER, TestWithSettings.class.getName())
        .env("JAVA_TOOL_OPTIONS", "-javaagent:" + agent + "=started").env("LC_ALL", "C").run();
    result.assertSuccess()
        .assertOut("rank 0: yes null true true true", "rank 1: yes null true true true");
    assertEquals(3, count(result.out(), "agent started"), result::toString);
    assertEquals(1, count(result.out(), "Listening for transport"), result::toString);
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
