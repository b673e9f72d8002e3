package sysvdev.test.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static sysvdev.test.launch.Launches.count;
import static sysvdev.test.launch.Launches.java;
import static sysvdev.test.launch.Launches.pidOf;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import programs.launch.Failing;
import programs.launch.Stuck;
import programs.launch.Unfinalized;
import sysvdev.launch.Ranks;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** A rank that ends well without Finalize is finalized for it. */
class UnfinalizedTest {
  private static final String NOTICE = "ended without calling MPI.Finalize";
  private static final String RECEIVED = "received everything";

  @ParameterizedTest
  @CsvSource({
    "BUNDLED, return", "MPJ_EXPRESS, return", "MULTICORE, return", "MPJ_EXPRESS, some",
    "BUNDLED, exit", "MULTICORE, exit", "MULTICORE, thread", "BUNDLED, sending-hook",
    "MULTICORE, sending-hook",
  })
  void itsSendsArriveAndTheJobGivesOneNotice(Front front, String how) {
    assertOneNotice(Job.of(Unfinalized.class).ranks(3).on(front).args(how).run()
        .assertSuccess().assertOut(RECEIVED).err());
  }

  @ParameterizedTest
  @CsvSource({"BUNDLED", "MPJ_EXPRESS"})
  void aHookThatFinalizesLeavesNothingToSay(Front front) {
    assertEquals("", Job.of(Unfinalized.class).on(front).args("finalizing-hook").run()
        .assertSuccess().assertOut(RECEIVED).err());
  }

  @Test
  @Timeout(90)
  void itNeedsNoLauncher() throws Exception {
    assertOneNotice(java("-Dsysvdev.np=2", Unfinalized.class.getName(), "thread").run()
        .assertSuccess().assertOut(RECEIVED).err());
    List<Result> byHand = Job.of(Unfinalized.class).args("return").runByHand();
    assertOneNotice(byHand.get(0).assertSuccess().assertOut(RECEIVED).err()
        + byHand.get(1).assertSuccess().err());
    Ranks.run(2, Unfinalized.class, "return");
  }

  @ParameterizedTest
  @CsvSource({"BUNDLED, exit-zero", "MPJ_EXPRESS, return", "MULTICORE, return"})
  void aRankThatWaitsForItGetsAnException(Front front, String how) {
    Job.of(Failing.class).on(front).args(how).run().assertStatus(1)
        .assertErr("rank 1 " + NOTICE, "rank 0: Recv: rank 1", "sysvrun: rank 0 threw");
  }

  @Test
  void aSignalEndsItsWaitAndTheLossOfARankFailsIt() {
    Job job = Job.of(Stuck.class).args("asleep").ranks(3);
    try (Running sleeper = job.byHand(0).start();
        Running signalled = job.byHand(1).start();
        Running last = job.byHand(2).start()) {
      pidOf(sleeper, 0);
      pidOf(last, 2);
      signalled.awaitErr(NOTICE).signal(signalled.pid(), "TERM");
      signalled.awaitExit();
      sleeper.signal(sleeper.pid(), "KILL");
      last.finish().assertStatus(1).assertErr("sysvdev: rank 2: Finalize: rank ", "died or exited");
      signalled.finish().assertStatus(143);
      sleeper.finish();
    }
  }

  private static void assertOneNotice(String err) {
    assertEquals(1, err.lines().count(), err);
    assertEquals(1, count(err, NOTICE), err);
  }
}
