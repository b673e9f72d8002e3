package sysvdev.test.shared;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.engine.Checks;
import programs.shared.SharedMemoryChecks;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Running;

/** Memory that the ranks share. The harness fails a job that leaves a segment behind. */
public class SharedMemoryTest {
  /** The checks that hold on any hosts. */
  public static Job checks() {
    return Job.of(SharedMemoryChecks.class).ranks(3).args(
        "eachHostHasOneTable", "atomicsLoseNothing", "theLargestSizeCountsAndMayPassTwoGibibytes",
        "viewsAreBuffersAndOutliveClosing", "oneBadSizeFailsEveryRank");
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MULTICORE"})
  void ranksShareMemory(Front front) {
    checks().on(front).run().assertSuccess().assertOut(Checks.PASSED);
  }

  @Test
  void kernelLimitsFailEveryRankAndClosingFrees() {
    Job.of(SharedMemoryChecks.class).args("kernelLimitsFailEveryRankAndClosingFrees").command()
        .inIpcNamespace("shmmax=" + (1 << 28), "shmmni=16")
        .run().assertSuccess().assertOut(Checks.PASSED);
  }

  @Test
  void killedJobLeavesNothing() {
    try (Running job = Job.of(SharedMemoryChecks.class).args("holdsUntilKilled").start()) {
      job.awaitOut("holding").processes().forEach(ProcessHandle::destroyForcibly);
      job.finish().assertFailure();
    }
  }
}
