package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static sysvdev.test.launch.Launches.count;
import static sysvdev.test.launch.Launches.pidOf;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import programs.launch.Exiting;
import programs.launch.Failing;
import programs.launch.Gate;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

class FailureTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "BUNDLED, throw, 1, threw java.lang.IllegalStateException: deliberate failure",
    "MPJ_EXPRESS, throw, 1, threw java.lang.IllegalStateException: deliberate failure",
    "MULTICORE, throw, 1, threw java.lang.IllegalStateException: deliberate failure",
    "BUNDLED, exit, 3, exited with status 3 without calling MPI.Finalize",
    "MULTICORE, exit, 3, exited with status 3 without calling MPI.Finalize",
    "MPJ_EXPRESS, halt, 1, exited without calling MPI.Finalize",
    "MULTICORE, halt, 1, exited without calling MPI.Finalize",
    "BUNDLED, before-init, 1, exited before calling MPI.Init",
    "MPJ_EXPRESS, before-init, 1, exited before calling MPI.Init",
    "MULTICORE, before-init, 1, exited before calling MPI.Init",
    "BUNDLED, abort, 7, called Abort(7)",
    "MULTICORE, abort, 7, called Abort(7)",
    "BUNDLED, unnoticed, 1, threw java.lang.IllegalStateException: deliberate failure",
  })
  void theFirstFailureIsNamed(Front front, String how, int status, String why) {
    Result result = Job.of(Failing.class).on(front).args(how).run().assertStatus(status)
        .assertErr("sysvrun: rank 1 " + why + "\n");
    assertEquals(why.startsWith("threw") ? 1 : 0, count(result.err(), "Exception in thread"),
        result::toString);
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MULTICORE"})
  void anExitAfterFinalizeEndsOnlyThatRank(Front front) {
    Job.of(Failing.class).on(front).args("after-finalize").run().assertStatus(5)
        .assertOut("rank 0 finished its work")
        .assertErr("rank 1 exited with status 5 after MPI.Finalize");
  }

  @Test
  void everyFormOfExitEndsOnlyItsRankAmongThreads() {
    Result result = Job.of(Exiting.class).ranks(6).on(Front.MULTICORE).run().assertSuccess();
    assertEquals(List.of("outlived main"), result.lines());
  }

  @Test
  void aThreadOutlivesMain() {
    Job.of(Exiting.class).ranks(1).run().assertSuccess().assertOut("outlived main");
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void aKilledRankIsNamedToThoseWhoWait(Front front) {
    try (Running job = gate().on(front).flags("--tag-output").start()) {
      pidOf(job, 0);
      job.signal(pidOf(job, 1), "KILL");
      job.finish().assertStatus(137)
          .assertErr("[0] sysvdev: rank 0: Recv: rank 1", "sysvrun: rank 1 was killed by signal 9");
    }
  }

  @ParameterizedTest
  @CsvSource({"INT, 130", "TERM, 143", "KILL, 137"})
  void aSignalToTheLauncherEndsEveryRank(String signal, int status) {
    try (Running job = gate().start()) {
      pidOf(job, 0);
      job.signal(pidOf(job, 1), "STOP");
      job.signal(job.pid(), signal);
      assertEquals("", job.finish().assertStatus(status).err());
    }
  }

  @Test
  void aThreadDumpDoesNotEndTheJob() {
    try (Running job = gate().command().under("env", "--default-signal=QUIT").start()) {
      job.signal(pidOf(job, 0), "QUIT");
      job.signal(job.pid(), "QUIT");
      job.awaitOut("Full thread dump").signal(job.pid(), "TERM");
      job.finish().assertStatus(143);
    }
  }

  private Job gate() {
    return Job.of(Gate.class).args(folder.resolve("never"));
  }
}
