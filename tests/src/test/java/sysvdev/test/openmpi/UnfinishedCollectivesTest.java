package sysvdev.test.openmpi;

import org.junit.jupiter.api.Test;
import sysvdev.test.Job;

/** A non-blocking collective that cannot end, or that nobody waits for, hangs no rank. */
class UnfinishedCollectivesTest {
  private static Job job(String how) {
    return Job.ofOpenMpi("openmpi.Unfinished").ranks(2).args(how);
  }

  @Test
  void finalizeCompletesWhatWasNeverWaitedFor() {
    job("forgotten").run().assertSuccess().assertOut("got 7");
  }

  @Test
  void waitFailsIfTheOtherRankFinalizes() {
    job("finalizes").run().assertOut("rank 1, which this call needs, has called MPI.Finalize");
  }

  @Test
  void waitFailsIfTheOtherRankDies() {
    job("dies").run().assertFailure().assertOut("MPI_ERR_PROC_ABORTED", "rank 1");
  }

  @Test
  void twoRootsAreNoticed() {
    job("roots").run().assertFailure()
        .assertErr("a non-blocking Bcast with root 0", "a non-blocking Bcast with root 1");
  }

  @Test
  void theDeadlockReportNamesTheCollective() {
    job("stuck").flags("--timeout", "3").run().assertFailure()
        .assertErr("for a non-blocking Allreduce by MPI.SUM of 1 MPI.INT", "Unfinished.java:");
  }
}
