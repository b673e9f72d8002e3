package sysvdev.test.reliability;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reliability.RetryCount;
import reliability.Starving;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Installation;
import sysvdev.test.Job;

/** Pinned arrays cause no false OutOfMemoryError, however the ranks were started. */
class GcLockerTest {
  private static final int RAISED = 1000;
  private static final String[] PASSED = {"rank 0 passed", "rank 1 passed"};

  /** MPJ Express hands its device direct buffers, so nothing is pinned there. */
  @ParameterizedTest
  @EnumSource(names = {"BUNDLED", "MULTICORE"})
  void retriesAreRaisedUnderSysvrun(Front front) {
    expecting(RAISED).on(front).run().assertSuccess().assertOut(PASSED);
  }

  @Test
  void retriesAreRaisedWithoutLauncher() {
    Command.java("-Dsysvdev.np=2", RetryCount.UNLOCK,
            "-cp", Installation.classPath(Front.BUNDLED, Installation.PROGRAMS),
            RetryCount.class.getName(), RAISED)
        .run().assertSuccess().assertOut(PASSED);
  }

  @Test
  void retriesAreRaisedByHand() {
    expecting(RAISED).runByHand().forEach(rank -> rank.assertSuccess().assertOut("passed"));
  }

  /** The count is the JVM's default, so only its origin shows that it was chosen. */
  @Test
  void theUsersCountStays() {
    expecting(2).flags("-XX:+IgnoreUnrecognizedVMOptions", "-XX:" + RetryCount.FLAG + "=2").run()
        .assertSuccess().assertOut(PASSED);
  }

  /** An option for the whole suite may have chosen a collector, so each is first switched off. */
  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"G1", "Serial", "Parallel"})
  void allocationOutlastsPinsByHand(String collector) {
    Job.of(Starving.class).ranks(1).args(20_000).deadline(Duration.ofMinutes(10))
        .flags(Starving.HEAP, Starving.YOUNG,
            "-XX:-UseG1GC", "-XX:-UseSerialGC", "-XX:-UseZGC", "-XX:+Use" + collector + "GC")
        .byHand(0).run().assertSuccess().assertOut("20000 arrays");
  }

  private static Job expecting(int count) {
    return Job.of(RetryCount.class).flags(RetryCount.UNLOCK).args(count);
  }
}
