package sysvdev.test.mpi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import conformance.Conformance;
import conformance.Disagreement;
import conformance.Fatal;
import conformance.Filtered;
import conformance.LifeCycle;
import conformance.MpiJavaForms;
import java.time.Duration;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import sysvdev.test.Job;
import sysvdev.test.Result;

/** Package mpi against the standard. To start the ranks another way, override {@link #run}. */
public class ConformanceTest {
  private static final long SEED = Long.getLong("sysvdev.test.seed", 1);

  /** Runs a job to its end. */
  protected Result run(Job job) {
    return job.run();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 5, 8})
  public void everyCheckPasses(int ranks) {
    passes(Job.of(Conformance.class).ranks(ranks).args(SEED + ranks));
  }

  @Test
  @Tag("soak")
  public void everyCheckPassesWithManySeeds() {
    for (int i = 0; i < 44; i++) {
      passes(Job.of(Conformance.class).ranks(1 + i % 11).args(SEED + 100 + i));
    }
  }

  @Test
  public void mpiJavaFormsWork() {
    passes(Job.of(MpiJavaForms.class).args(SEED));
  }

  @Test
  public void serialFilterIsHonoured() {
    passes(Job.of(Filtered.class).flags(Filtered.FILTER).args(SEED));
  }

  @Test
  public void ranksStartAndEndAsUnderMpjExpress() {
    run(Job.of(LifeCycle.class).ranks(3).args("a b", "", "-np"))
        .assertSuccess().assertOut("outlived the others with 3 and a b||-np");
  }

  @Test
  public void errorsAreFatalOnRequest() {
    Result result = run(Job.of(Fatal.class)).assertFailure().assertErr("rank 1", "Send", "7777");
    assertEquals("", result.out());
  }

  /** Alternates between short and long blocks, which take different paths. */
  @ParameterizedTest
  @EnumSource(Disagreement.Case.class)
  public void disagreementIsReported(Disagreement.Case disagreement) {
    disagree(disagreement, 3, disagreement.ordinal() % 2 == 0 ? 4 : 50_000);
  }

  /** There short blocks travel together, which each rank decides by its own counts. */
  @ParameterizedTest
  @EnumSource(names = {"ALLGATHERV_HUGE", "ALLGATHERV_SWAPPED"})
  public void disagreementIsReportedAmongMany(Disagreement.Case disagreement) {
    disagree(disagreement, 7, 1).assertErr("matching counts");
  }

  @ParameterizedTest
  @EnumSource(Disagreement.Case.class)
  @Tag("soak")
  public void disagreementIsReportedAtAnySize(Disagreement.Case disagreement) {
    for (int ranks : new int[] {2, 3, 5}) {
      for (int length : new int[] {1, 4, 1024, 50_000}) {
        disagree(disagreement, ranks, length);
      }
    }
  }

  private Result disagree(Disagreement.Case disagreement, int ranks, int length) {
    Result result = run(Job.of(Disagreement.class).ranks(ranks).args(disagreement, length)
        .deadline(Duration.ofSeconds(30)));
    result.assertFailure().assertErr("mpi.MPIException", "rank ");
    String call = disagreement.name().substring(0, disagreement.name().indexOf('_'));
    assertTrue(result.err().toUpperCase(Locale.ROOT).contains(call), result::toString);
    assertFalse(result.out().contains(Disagreement.WRONG_DATA), result::toString);
    return result;
  }

  /** Stderr would mention a message that a check left unreceived. */
  private void passes(Job job) {
    Result result = run(job.flags("-XX:TieredStopAtLevel=1").deadline(Duration.ofMinutes(3)));
    result.assertSuccess().assertOut(Conformance.PASSED);
    assertEquals("", result.err(), result::toString);
  }
}
