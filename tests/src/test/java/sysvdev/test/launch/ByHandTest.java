package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static sysvdev.test.launch.Launches.REPORTER;
import static sysvdev.test.launch.Launches.java;
import static sysvdev.test.launch.Launches.pidOf;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import programs.cluster.Labels;
import programs.launch.Failing;
import programs.launch.Gate;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

class ByHandTest {
  @TempDir Path folder;

  @Test
  void jobsWithOtherArgumentsDoNotMix() {
    try (Running a1 = java(REPORTER, 1, 2, "sysvdev", "a").directory(folder).start();
        Running b0 = java(REPORTER, 0, 2, "sysvdev", "b").directory(folder).start();
        Running a0 = java(REPORTER, 0, 2, "sysvdev", "a").directory(folder).start()) {
      a0.awaitExit();
      a1.finish().assertSuccess().assertOut("1 of 2 [1, 2, sysvdev, a] [a]");
      assertEquals("", b0.out());
      java(REPORTER, 1, 2, "sysvdev", "b").directory(folder).run().assertSuccess();
      b0.finish().assertSuccess();
    }
  }

  /** In the script, {@code rank LABEL RANK [OPTION]} runs a rank of two under the default name. */
  private Command script(String text) {
    String rank = "rank() { $WRAPPER \"$JAVA_HOME/bin/java\" -Dlabel=$1 $3 "
        + Labels.class.getName() + " $2 2 sysvdev; }\n";
    return Command.of("bash", "-c", rank + text).directory(folder)
        .env("CLASSPATH", Installation.classPath(Front.BUNDLED, Installation.PROGRAMS));
  }

  @Test
  void jobsOfTwoScriptsDoNotMix() {
    String late = " & until [ -e go ]; do sleep 0.1; done; ";
    try (Running a = script("rank 1 0" + late + "rank 1 1 & wait").start();
        Running b = script("rank 2 1" + late + "rank 2 0 & wait").start()) {
      b.awaitErr("another shell started it").awaitErr("-Dsysvdev.job=NAME");
      Command.of("touch", folder.resolve("go")).run().assertSuccess();
      a.finish().assertOut("job of [1, 1]");
      b.finish().assertOut("job of [2, 2]");
    }
  }

  @Test
  void jobsOfTwoSubshellsDoNotMix() {
    String slow = " -Ddelay=500 & wait) & ";
    script("(rank 1 0 & rank 1 1" + slow + "(rank 2 1 & rank 2 0" + slow + "wait").run()
        .assertOut("job of [1, 1]", "job of [2, 2]");
  }

  @Test
  void jobsOfOneShellAreAllRefused() {
    Result result =
        script("rank 1 0 & rank 1 1 -Ddelay=1000 & rank 2 0 -Ddelay=1000 & rank 2 1 & wait").run();
    assertEquals("", result.out());
    assertEquals(4, Launches.count(result.err(), "found two jobs of one name"), result::toString);
  }

  @Test
  void wrappersDoNotSeparateRanks() {
    script("WRAPPER='timeout 60' rank 1 0 & (rank 1 1; true) | cat & wait").run()
        .assertOut("job of [1, 1]");
  }

  @Test
  void runningJobDoesNotHinderItsTwin() {
    Path gate = folder.resolve("gate");
    try (Running a0 = java(Gate.class.getName(), 0, 2, "sysvdev", gate).start();
        Running a1 = java(Gate.class.getName(), 1, 2, "sysvdev", gate).start()) {
      pidOf(a0, 0);
      try (Running b0 = java(Gate.class.getName(), 0, 2, "sysvdev", gate).start();
          Running b1 = java(Gate.class.getName(), 1, 2, "sysvdev", gate).start()) {
        pidOf(b0, 0);
        Command.of("touch", gate).run().assertSuccess();
        List.of(a0, a1, b0, b1).forEach(Running::awaitExit);
        List.of(a0, a1, b0, b1).forEach(rank -> rank.finish().assertSuccess());
      }
    }
  }

  @Test
  void nameJoinsRanksOfTwoTerminals() {
    String name = " -Dsysvdev.job=" + folder.getFileName();
    try (Running other = script("rank 1 1" + name + "; true").under("setsid", "-w").start()) {
      script("rank 1 0" + name).run().assertOut("job of [1, 1]");
      other.finish().assertSuccess();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void aKilledRankIsNoticedWithoutALauncher(Front front) {
    Job job = Job.of(Gate.class).on(front).args(folder.resolve("never"));
    try (Running waiter = job.byHand(0).start(); Running victim = job.byHand(1).start()) {
      pidOf(waiter, 0);
      victim.signal(pidOf(victim, 1), "KILL");
      Result result = waiter.finish().assertStatus(1)
          .assertErr("sysvdev: rank 0: Recv: rank 1", "died or exited");
      // MPJ Express prints a stack trace of its own before it throws.
      assertTrue(front == Front.MPJ_EXPRESS || result.err().lines().count() == 1, result::toString);
      victim.finish();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void anExceptionFailsARankThatHasOtherThreads(Front front) {
    List<Result> results = Job.of(Failing.class).on(front).args("throw").runByHand();
    results.get(0).assertStatus(1).assertErr("rank 1", "threw java.lang.IllegalStateException");
    results.get(1).assertStatus(1).assertErr("at programs.launch.Failing.main");
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void ranksGiveUpOnThoseWhoNeverCome(Front front) {
    Job.of(REPORTER).ranks(3).on(front).flags("-Dsysvdev.startTimeout=0").byHand(0).run()
        .assertFailure().assertErr("ranks 1, 2 of 3 never came");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aRankStartedTwiceIsRefused(int twice) {
    Job job = Job.of(REPORTER).ranks(3);
    try (Running other = job.byHand(1 - twice).start();
        Running first = job.byHand(twice).start();
        Running second = job.byHand(twice).start()) {
      other.await("a refusal", () -> (first.err() + second.err()).contains("-Dsysvdev.job=NAME"));
      String refusals = first.err() + second.err();
      assertTrue(refusals.contains("is taken") || refusals.contains("two jobs"), refusals);
    }
  }

  @Test
  void aProgramThatIsNoRankIsToldHowToStart() {
    java(REPORTER).run().assertFailure().assertErr("mpi.MPIException", "sysvrun -np",
        "-Dsysvdev.np", "RANK NP sysvdev");
    java(REPORTER, "one", 2, "sysvdev").run().assertFailure().assertErr("not \"one\"");
  }
}
