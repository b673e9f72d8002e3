package sysvdev.test.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import programs.cluster.Labels;
import programs.cluster.Signals;
import sysvdev.test.Command;
import sysvdev.test.Installation;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** What sysvrun makes of the variables and the signals of launchers. It needs none of them. */
class LaunchersTest {
  private static final String PTY = "SLURM_PTY_PORT=1 SLURM_STEP_NUM_TASKS=3 ";
  private static final String PMI2_SHELL = "SLURM_JOB_ID=7 PMI_JOBID=7.0 PMI_RANK=0 PMI_SIZE=1 ";

  private static Command withVariables(String variables) {
    // Without a step, a failing task calls no scancel.
    return Job.of(Labels.class).env("SLURM_STEP_ID", null).command()
        .under(("env " + variables).split(" "));
  }

  /** A task of three shows itself by refusing {@code -np 2}. */
  @ParameterizedTest
  @CsvSource({
    "0, " + PTY + "SLURM_PROCID=0",
    "2, " + PTY + "SLURM_PROCID=2",
    "2, " + PTY + PMI2_SHELL + "SLURM_PROCID=2",
    "2, " + PTY + "SLURM_PROCID=2 PMIX_RANK=2 PMIX_NAMESPACE=slurm.pmix.7.1",
    "1, " + PTY + "SLURM_PROCID=0 FLUX_TASK_RANK=1 FLUX_JOB_SIZE=3",
    "1, JSM_NAMESPACE_RANK=1 JSM_NAMESPACE_SIZE=3 PMIX_RANK=1",
    "1, PALS_RANKID=1 PMI_SIZE=3"})
  void taskIsOneRank(int rank, String variables) {
    withVariables(variables).run().assertStatus(2)
        .assertErr("rank " + rank + " on ", "which started 3 ranks");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PMIX_RANK=0", "PALS_RANKID=1", "PMI_ID=0", "PMI_RANK=3 PMI_SIZE=3"})
  void taskWithoutPlaceIsRefused(String variables) {
    withVariables(variables).run().assertStatus(2).assertErr("set PMI_SIZE to the number of tasks");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=3",
    PTY + "SLURM_PROCID=0 SLURM_STEP_ID=4294967290"})
  void batchScriptAndSallocStartTheirOwnJob(String variables) {
    withVariables(variables).run().assertSuccess().assertOut("job of [0, 0]");
  }

  @Test
  void interactiveShellStartsItsOwnJob() {
    String typed =
        "export SLURM_TASK_PID=$$; \"$RUN\" -np 2 " + Labels.class.getName() + "; exit\n";
    Command.of("script", "-qec", "bash --norc", "/dev/null").stdin(typed)
        .under(("env HISTFILE= " + PTY + PMI2_SHELL + "SLURM_PROCID=0").split(" "))
        .env("RUN", Installation.SYSVRUN.toString()).env("CLASSPATH", Installation.PROGRAMS)
        .run().assertSuccess().assertOut("job of [0, 0]");
  }

  /** Sends the signals in turn to the command's own process. */
  static void passesOnOnce(Job job, String... signals) {
    try (Running running = job.args((Object[]) signals).start()) {
      running.awaitOut("rank 0 is ready").awaitOut("rank 1 is ready");
      String caught = " caught";
      for (String signal : signals) {
        running.signal(outermostLauncher(running), signal);
        caught += " " + signal;
        running.awaitOut("rank 0" + caught).awaitOut("rank 1" + caught);
      }
      Result result = running.finish().assertSuccess();
      assertEquals(List.of("rank 0" + caught + " and 0 more", "rank 1" + caught + " and 0 more"),
          result.lines().stream().filter(it -> it.endsWith("more")).sorted().toList());
    }
  }

  private static long outermostLauncher(Running running) {
    ProcessHandle process = ProcessHandle.of(running.pid()).orElseThrow();
    while (process.info().command().orElseThrow().endsWith("bash")) {
      process = process.children().findFirst().orElseThrow();
    }
    return process.pid();
  }

  @Test
  void userSignalsReachEachRankOnce() {
    passesOnOnce(Job.of(Signals.class), "USR1", "USR2");
  }

  @Test
  void unhandledUsr2EndsTheJobWithoutCrash() {
    try (Running running = Job.of(Signals.class).args("USR1").start()) {
      running.awaitOut("is ready").signal(running.pid(), "USR2");
      running.finish().assertStatus(140).assertErr("was killed by signal 12");
    }
  }
}
