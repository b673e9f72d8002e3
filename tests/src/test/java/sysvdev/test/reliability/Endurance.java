package sysvdev.test.reliability;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reliability.Allocating;
import reliability.Churn;
import reliability.Endless;
import reliability.HugeArray;
import reliability.Payload;
import reliability.Storm;
import reliability.Usage;
import reliability.Workout;
import sysvdev.test.Front;
import sysvdev.test.Job;
import sysvdev.test.Result;
import sysvdev.test.Running;

/** No hang, leak or lost message under strain. Each test has a short and a full size. */
abstract class Endurance {
  private static final long SEED = Long.getLong("sysvdev.test.seed", 1);

  /** Picks the size to run at. */
  abstract int scale(int brief, int full);

  /** The harness fails a job that hangs, or leaves a process or a segment. */
  @Test
  void killsAtRandomMomentsLeaveNothing() throws InterruptedException {
    for (int i = 0; i < scale(10, 1000); i++) {
      long seed = SEED * 1000 + i;
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      Job job = Job.of(Endless.class).ranks(2 + random.nextInt(3)).args(seed)
          .on(i % 4 == 3 ? Front.MPJ_EXPRESS : Front.BUNDLED).deadline(Duration.ofSeconds(40));
      try (Running running = job.start()) {
        if (random.nextBoolean()) {
          running.awaitOut(Endless.RUNNING);
        }
        Thread.sleep(random.nextInt(300));
        List<ProcessHandle> processes = running.processes().stream()
            .sorted(Comparator.comparingLong(ProcessHandle::pid)).toList();
        assertTrue(running.isAlive(), () -> "ended by itself: " + running.finish());
        running.signal(processes.get(random.nextInt(processes.size())).pid(), "KILL");
        Result result = running.finish().assertFailure();
        for (String sign : List.of(Payload.WRONG_DATA, "A fatal error", "panicked")) {
          assertFalse((result.out() + result.err()).contains(sign), result::toString);
        }
      }
    }
  }

  @Test
  void noMessageIsLostRepeatedOrOvertaken() {
    int messages = scale(500_000, 100_000_000);
    Result result = run(
        Job.of(Storm.class).ranks(8).flags(Usage.steadyJvm()).args(SEED, 4, messages));
    String received = result.lines().get(result.lines().size() - 1);
    assertTrue(Long.parseLong(received) >= messages, result::toString);
  }

  @Test
  void hugeArrayArrivesIntact() {
    int mebibytes = scale(160, 3 << 10);
    run(Job.of(HugeArray.class).flags("-Xmx" + (64 + mebibytes * 2) + "m").args(mebibytes))
        .assertOut(((long) mebibytes << 20) + " bytes intact");
  }

  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MPJ_EXPRESS"})
  void initAndFinalizeLeakNothing(Front front) {
    churn(front, "jobs", scale(30, 1000));
  }

  @Test
  void freedCommunicatorsLeakNothing() {
    churn(Front.BUNDLED, "communicators", scale(5000, 100_000));
  }

  @Test
  void manyRanksRun() {
    int ranks = scale(33, 128);
    run(Job.of(Workout.class).ranks(ranks).args(SEED, 20_000))
        .assertOut("is right on " + ranks + " ranks");
  }

  /** An option for the whole suite may have chosen a collector, so each is first switched off. */
  @ParameterizedTest
  @ValueSource(strings = {"G1", "Serial"})
  void heavyAllocationNeitherStallsNorFails(String collector) {
    int rounds = scale(10, 100);
    run(Job.of(Allocating.class).args(rounds).flags(Allocating.HEAP,
        "-XX:-UseG1GC", "-XX:-UseSerialGC", "-XX:-UseZGC", "-XX:+Use" + collector + "GC"))
        .assertOut(rounds + " rounds");
  }

  private void churn(Front front, String what, int count) {
    run(Job.of(Churn.class).on(front).ranks(3).flags(Usage.steadyJvm()).args(what, count))
        .assertOut(count + " " + what + " left nothing");
  }

  private Result run(Job job) {
    return job.deadline(Duration.ofMinutes(scale(2, 60))).run().assertSuccess();
  }
}
