package sysvdev.test.ports;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.launch.Traffic;
import sysvdev.test.Command;
import sysvdev.test.Installation;
import sysvdev.test.Result;

/** What must also hold on the portable back end, where the ranks are threads. */
abstract class ThreadChecks extends PlatformChecks {
  private static final String REMEDY = "use Linux, or WSL on Windows";

  abstract Command java(Object... words);

  abstract Path jar();

  @Override
  Command sysvrun(Object... words) {
    return java("-jar", spell(jar()), List.of(words));
  }

  /** As an IDE starts a program. */
  Command direct(Object... words) {
    return java("-cp", spell(jar() + ":" + Installation.PROGRAMS), List.of(words));
  }

  @Test
  void passesWordsAndInputAndTagsOutput() {
    job(2, "--tag-output", OUTCOMES, "read", 0, "a b", "", "*", "\"c\\\" d\\").stdin("text\n").run()
        .assertSuccess().assertOut("[1] 1 of 2 [read, 0, a b, , *, \"c\\\" d\\]", "[0] read text");
  }

  @Test
  void sharesSegmentsButRefusesSystemV() {
    job(1, OUTCOMES, "finalize", 0).run().assertSuccess()
        .assertOut("shared 42 in 100 on ", "SysV.shmctl needs System V", REMEDY);
  }

  @Test
  void endsAtTheTimeLimit() {
    job(2, "--timeout", 1, OUTCOMES, "sleep", 0).run().assertStatus(124)
        .assertErr("the job reached its time limit of 1 s");
  }

  @Test
  void refusesProcessesInOneLine() {
    for (String flags : List.of("-dev sysvdev", "-machinesfile hosts")) {
      Result result = job(2, List.of(flags.split(" ")), "Hello").run().assertStatus(2);
      assertEquals(1, result.assertErr(REMEDY).err().lines().count(), result::toString);
    }
    direct("Hello", 0, 2, "sysvdev").run().assertFailure().assertErr("by hand", REMEDY);
  }

  @Test
  void startsTheOtherRanksFromInit() {
    Result result = direct("-Dsysvdev.np=3", OUTCOMES, "read", 0, "a b", "").stdin("text\n").run();
    assertEquals("", result.assertSuccess().assertOut("read text").err());
    for (int rank = 0; rank < 3; rank++) {
      result.assertOut(rank + " of 3 [read, 0, a b, ]", rank + " has finished");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "return, 0, 0, 1 has finished",
    "return, 1, 0, 0 has finished",
    "hook, 0, 0, 1 has finished",
    "late-exit, 0, 5, 1 has finished",
    "exit, 0, 3, sysvrun: rank 0 exited with status 3",
    "exit, 1, 3, sysvrun: rank 1 exited with status 3",
    "throw, 0, 1, sysvrun: rank 0 threw java.lang.IllegalStateException",
    "abort, 1, 7, sysvrun: rank 1 called Abort(7)",
  })
  void takesTheJobsStatusWithoutALauncher(String how, int rank, int status, String text) {
    Result result = direct("-Dsysvdev.np=2", OUTCOMES, how, rank).run().assertStatus(status);
    if (text.startsWith("sysvrun")) {
      result.assertErr(text);
    } else {
      result.assertOut(text);
    }
  }

  @Test
  void startsTheOtherApisRanksFromInit() {
    Path jar = jar().resolveSibling("sysvdev-openmpi.jar");
    java("-cp", spell(jar + ":" + Installation.OPEN_MPI_PROGRAMS), "-Dsysvdev.np=3", OTHER_API,
        "word").directory(folder).run().assertSuccess().assertOut(OTHER_API_RESULT);
  }

  @Test
  void recordsWithoutALauncher() {
    direct("-Dsysvdev.np=2", "-Dsysvdev.stats=true", Traffic.class.getName()).run()
        .assertSuccess().assertErr("Traffic.java:");
  }

  @Test
  void runsRanksForATest() {
    direct(OUTCOMES, "test").run().assertSuccess().assertOut("1 of 2 [finalize, 0, a b]",
        "caught deliberate failure, the exception was thrown on rank 1");
  }
}
