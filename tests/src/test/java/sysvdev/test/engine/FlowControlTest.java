package sysvdev.test.engine;

import static sysvdev.test.engine.Jobs.pass;
import static sysvdev.test.engine.Jobs.quick;
import static sysvdev.test.engine.Jobs.signalsIn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.engine.Checks;
import programs.engine.FailedSends;
import programs.engine.Stalls;
import reliability.SlowReceivers;
import reliability.Usage;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** Ranks buffer little where a receiver is only slow, and enough where the job would stall. */
class FlowControlTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void slowReceiversHoldTheirSendersBack(Front front) {
    pass(slow("pipeline", "masterReadsInOrder").ranks(3).on(front));
  }

  @Test
  void workerThatPollsIsNoStall() {
    pass(slow("masterReadsPollingWorker").ranks(3));
  }

  @ParameterizedTest
  @EnumSource
  void programsThatRelyOnBufferingFinish(Front front) {
    pass(quick(Stalls.class, "pollingRing").on(front),
        quick(Stalls.class, "threadedRing").on(front),
        quick(Stalls.class, "heartbeats").ranks(3).on(front),
        quick(Stalls.class, "dataFromAThirdRank").ranks(3).on(front),
        quick(Stalls.class, "ring", "isendsThenBarrier", "answerBehindData").ranks(3).on(front));
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void explicitCapHoldsUpNoAnswer(Front front) {
    pass(quick(Stalls.class, "answerBehindDataAtCap").flags("--buffer-cap", "64k").on(front));
  }

  @Test
  void waitAfterCancelIsLocal() {
    pass(quick(Stalls.class, "waitAfterCancel").flags(signalsIn(folder)));
  }

  @Test
  void defaultCapFollowsTheHostsMemory() throws IOException {
    onHost(4096, 4096, slow("isendsRunAhead").flags(signalsIn(folder)));
    onHost(256, 256, slow("isendsWaitOnSmallHost"));
  }

  @Test
  void failedSendKeepsTheEarlierOnes() throws IOException {
    pass(quick(FailedSends.class, "badArguments"));
    onHost(256, 16, quick(FailedSends.class, "noMemory")).assertOut("no memory to buffer");
  }

  private static Job slow(Object... checks) {
    return quick(SlowReceivers.class, checks).flags(Usage.steadyJvm());
  }

  /** The job gets a mount namespace of its own, in which /proc/meminfo shows these figures. */
  private Result onHost(int totalMib, int availableMib, Job job) throws IOException {
    Path info = Files.writeString(folder.resolve("meminfo"),
        "MemTotal: " + (totalMib << 10) + " kB\nMemAvailable: " + (availableMib << 10) + " kB\n");
    String script = "mount --bind \"$0\" /proc/meminfo && exec \"$@\"";
    return job.flags("-Xmx96m").command()
        .under("unshare", "-Urm", "sh", "-c", script, info.toString())
        .run().assertSuccess().assertOut(Checks.PASSED);
  }
}
