package sysvdev.test.mpi;

import conformance.Conformance;
import conformance.ValueForms;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sysvdev.test.Front;
import sysvdev.test.Job;

/** The calls on values and the non-blocking collectives, against the blocking calls on buffers. */
class ValuesTest {
  private static final long SEED = Long.getLong("sysvdev.test.seed", 1);

  @ParameterizedTest
  @CsvSource({"BUNDLED, 1", "BUNDLED, 2", "BUNDLED, 3", "MULTICORE, 7"})
  void everyFormAgrees(Front front, int ranks) {
    Job.of(ValueForms.class).on(front).ranks(ranks).args(SEED + ranks).run()
        .assertSuccess().assertOut(Conformance.PASSED);
  }
}
