package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static sysvdev.test.launch.Launches.count;
import static sysvdev.test.launch.Launches.pidOf;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.launch.Gate;
import programs.launch.Stuck;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** A report takes five seconds, so each test runs its jobs side by side. */
class DeadlockTest {
  private static final String HEADLINE = "sysvdev: deadlock";
  private static final String CYCLE = "Cycle: rank 0 waits for rank 1, which waits for rank 0.";
  private static final String SITE = " at programs.launch.Stuck.main(Stuck.java:";

  private final List<Running> started = new ArrayList<>();

  @TempDir Path folder;

  @AfterEach
  void endJobs() {
    started.forEach(Running::close);
  }

  @Test
  void aDeadlockIsExplainedOnceAndTheJobLivesOn() {
    Running tag = start(stuck("tag").command());
    Running device = start(stuck("tag").on(Front.MPJ_EXPRESS).command());
    Running barrier = start(stuck("barrier").on(Front.MULTICORE).command());
    Running returned = start(stuck("returned").command());
    Running polling = start(stuck("polling").command());
    Job byHand = stuck("cycle");
    Running first = start(byHand.byHand(0));
    Running second = start(byHand.byHand(1));

    String mismatch = "rank 0 waits for a message with tag 7, but one from rank 1 with tag 8";
    reportOf(tag).assertErr("rank 0: Recv from rank 1, tag 7, on ", SITE, mismatch, CYCLE);
    reportOf(device).assertErr("rank 1: Recv from rank 0, tag 7, on ", SITE, mismatch, CYCLE);
    reportOf(barrier).assertErr("rank 1: Barrier", SITE, CYCLE);
    reportOf(returned).assertErr("rank 1: main returned without calling MPI.Finalize");
    polling.awaitErr("rank 0 keeps polling for rank 1, which has called MPI.Finalize");
    first.await("a report", () -> (first.err() + second.err()).contains(CYCLE));
    assertEquals(1, count(first.err() + second.err(), HEADLINE));
  }

  @Test
  void aSlowOrPausedRankIsNeitherDeadlockedNorDead() throws Exception {
    Path gate = folder.resolve("gate");
    Running paused = start(Job.of(Gate.class).args(gate).command());
    Running pausedInRecv = start(stuck("cycle").command());
    long pausedPid = pidOf(paused, 1);
    paused.signal(pausedPid, "STOP");
    long blockedPid = pidOf(pausedInRecv, 1);
    Thread.sleep(500);
    pausedInRecv.signal(blockedPid, "STOP");

    assertEquals("", stuck("computing").run().assertSuccess().err());
    assertEquals("", pausedInRecv.err());
    Files.createFile(gate);
    paused.signal(pausedPid, "CONT");
    assertEquals("", paused.finish().assertSuccess().err());
  }

  @Test
  void aTimeLimitEndsTheJobWithTheReport() {
    Job.of(Gate.class).args(folder.resolve("never")).flags("--timeout", "4").run()
        .assertStatus(124)
        .assertErr("time limit of 4 s", "rank 0: Recv from rank 1, tag 4", "rank 1: running\n");
  }

  private static Job stuck(String how) {
    return Job.of(Stuck.class).args(how);
  }

  private Running start(Command command) {
    started.add(command.start());
    return started.get(started.size() - 1);
  }

  private static Result reportOf(Running job) {
    job.awaitErr("The job keeps waiting").signal(job.pid(), "TERM");
    Result result = job.finish().assertStatus(143);
    assertEquals(1, count(result.err(), HEADLINE), result::toString);
    return result;
  }
}
