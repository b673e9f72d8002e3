package sysvdev.test.shared;

import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** One-sided calls. The harness fails a job that leaves a process or a segment behind. */
public class WindowTest {
  /** The checks that hold on any hosts. */
  public static Job checks(int ranks) {
    return Job.ofOpenMpi("openmpi.Suite").ranks(ranks).args("Windows", "WindowModel");
  }

  /** A program of {@code WindowEndings}, on a kind of window. */
  public static Job ending(String name, String kind) {
    return Job.ofOpenMpi("openmpi.WindowEndings").args(name, kind);
  }

  @ParameterizedTest
  @CsvSource({"BUNDLED, 3", "MULTICORE, 5", "MULTICORE, 1"})
  void windowsAgreeWithTheModel(Front front, int ranks) {
    Result result = checks(ranks).on(front).run().assertSuccess().assertOut("checks passed");
    assertFalse(result.err().contains("never received"), result.err());
  }

  @Test
  void killedLockHolderFailsThoseWhoWait() {
    String cause = ": lock: rank 1, which this call needs, was killed by signal 9";
    ending("holderDies", "ALLOCATED").ranks(3).run().assertStatus(128 + 9)
        .assertOut("PROC_ABORTED: rank 0" + cause, "PROC_ABORTED: rank 2" + cause);
  }

  @Test
  void lockHolderThatFinalizesFailsThoseWhoWait() {
    ending("holderFinalizes", "OF_BUFFER").run().assertSuccess()
        .assertOut("refused:", "rank 1", "Finalize");
  }

  @Test
  void windowThatIsNeverFreedHoldsNothingUp() {
    ending("neverFreed", "OF_BUFFER").on(Front.MULTICORE).run().assertSuccess()
        .assertOut("finalized");
  }

  @Test
  void freeingGivesTheSegmentBackAndLimitsFailEveryRank() {
    ending("manyWindows", "DYNAMIC").command().inIpcNamespace("shmmax=" + (1 << 28), "shmmni=16")
        .run().assertSuccess()
        .assertOut("refused on 0: MPI_ERR_NO_MEM", "refused on 1: MPI_ERR_NO_MEM", "kernel.shmmax");
  }

  @Test
  void errorsAreFatal() {
    ending("fatal", "ALLOCATED").run().assertFailure().assertErr("MPI_ERR_RMA_SYNC", "not locked");
  }

  /** The report comes after five seconds. */
  @Test
  @Tag("soak")
  void crossedLocksAreReported() {
    try (Running job = ending("crossedLocks", "OF_BUFFER").start()) {
      job.awaitErr("Cycle: rank 0 waits for rank 1, which waits for rank 0");
      job.signal(job.pid(), "TERM");
      job.finish().assertErr("rank 0: Win.lock from rank 1", "WindowEndings.java");
    }
  }
}
