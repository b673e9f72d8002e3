package sysvdev.test.cluster;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import programs.engine.Checks;
import sysvdev.test.Running;
import sysvdev.test.shared.SharedMemoryTest;
import sysvdev.test.shared.WindowTest;

/** Windows and shared memory on several hosts. */
class WindowClusterTest {
  @Test
  void windowsCrossHosts() {
    Mpi.DEFAULT.machines(WindowTest.checks(3), "host1", "host2").run().assertSuccess()
        .assertOut("checks passed");
  }

  @Test
  @Tag("cluster")
  void eachHostHasItsOwnSharedMemory() {
    Mpi.OPENMPI.roundRobin(2, SharedMemoryTest.checks()).run().assertSuccess()
        .assertOut(Checks.PASSED);
  }

  @Test
  @Tag("cluster")
  void windowThatIsNeverFreedHoldsNothingUp() {
    Mpi.MPICH.roundRobin(2, WindowTest.ending("neverFreed", "ALLOCATED")).run().assertSuccess()
        .assertOut("finalized");
  }

  @Test
  @Tag("cluster")
  void crossedLocksAreReported() {
    try (Running job =
        Mpi.OPENMPI.roundRobin(2, WindowTest.ending("crossedLocks", "ALLOCATED")).start()) {
      job.awaitErr("Cycle: rank 0 waits for rank 1, which waits for rank 0");
    }
  }
}
