package sysvdev.test.engine;

import static sysvdev.test.engine.Jobs.onNewJdk;
import static sysvdev.test.engine.Jobs.pass;
import static sysvdev.test.engine.Jobs.quick;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import programs.buffers.BufferForms;
import sysvdev.test.Front;
import sysvdev.test.Job;

/** Matrices and NIO buffers of every kind do what flat arrays do. */
class BufferFormsTest {
  private static final String SEED = "-Dsysvdev.test.seed=" + Long.getLong("sysvdev.test.seed", 1);

  private static Job inMpjApi(int rounds) {
    return quick(
        BufferForms.class, "likeFlatArrays", "refusals", "textAndObjects", "sharedRows",
        "changingRows", "rowsReplacedMeanwhile").flags(SEED, "-Drounds=" + rounds);
  }

  private static Job inOpenMpiApi(int rounds) {
    return Job.ofOpenMpi("openmpi.Suite")
        .flags("-XX:TieredStopAtLevel=1", SEED, "-Drounds=" + rounds)
        .args("RawBuffers");
  }

  @Test
  void openMpiApi() {
    inOpenMpiApi(40).run().assertSuccess().assertOut("checks passed");
  }

  @Test
  void openMpiApiOnNewJdkWithJniChecks() {
    onNewJdk(inOpenMpiApi(16).flags("-Xcheck:jni"))
        .run().assertSuccess().assertOut("checks passed");
  }

  @Test
  void mpjApi() {
    pass(inMpjApi(40).ranks(3).on(Front.MULTICORE));
  }

  /** With these checks on, arrays are not pinned. */
  @Test
  void mpjApiOnNewJdkWithJniChecks() {
    pass(onNewJdk(inMpjApi(16).flags("-Xcheck:jni")));
  }

  @Test
  @Tag("soak")
  void bothApisAtLength() {
    inOpenMpiApi(400).ranks(3).run().assertSuccess().assertOut("checks passed");
    pass(inMpjApi(400).ranks(2), inMpjApi(100).ranks(8));
  }
}
