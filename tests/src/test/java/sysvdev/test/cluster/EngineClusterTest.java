package sysvdev.test.cluster;

import static sysvdev.test.engine.Jobs.pass;
import static sysvdev.test.engine.Jobs.quick;
import static sysvdev.test.engine.Jobs.signalsIn;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import programs.engine.Stalls;
import programs.random.RandomProgram;
import reliability.SlowReceivers;
import reliability.Usage;
import sysvdev.test.Job;

/** Flow control and random programs between hosts. {@code make test-cluster} runs it. */
@Tag("cluster")
class EngineClusterTest {
  private static final long SEED = Long.getLong("sysvdev.test.seed", 1);

  @Test
  void randomProgramsAgreeWithTheModel() {
    Mpi.OPENMPI.roundRobin(2, quick(RandomProgram.class, SEED, 2, 3).ranks(3)).run()
        .assertSuccess().assertOut(RandomProgram.PASSED);
    Job capped = quick(RandomProgram.class, SEED, 4, 1, 64 << 10).flags("--buffer-cap", "64k");
    Mpi.MPICH.roundRobin(2, capped).run().assertSuccess().assertOut(RandomProgram.PASSED);
  }

  @Test
  void slowReceiversHoldTheirSendersBack() {
    Job job = quick(SlowReceivers.class, "pipeline", "masterReadsInOrder").flags(Usage.steadyJvm());
    pass(apart(job.ranks(3)));
  }

  @Test
  void programsThatRelyOnBufferingFinish() {
    pass(apart(quick(Stalls.class, "pollingRing")), apart(quick(Stalls.class, "threadedRing")),
        apart(quick(Stalls.class, "ring", "isendsThenBarrier", "answerBehindData").ranks(3)));
  }

  @Test
  void noticesNeedNeitherRoomNorCalls(@TempDir Path folder) {
    pass(apart(quick(Stalls.class, "answerBehindDataAtCap").flags("--buffer-cap", "64k")),
        apart(quick(Stalls.class, "waitAfterCancel").flags(signalsIn(folder))));
  }

  private static Job apart(Job job) {
    return Mpi.OPENMPI.roundRobin(2, job);
  }
}
