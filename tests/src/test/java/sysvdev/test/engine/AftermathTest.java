package sysvdev.test.engine;

import static sysvdev.test.engine.Jobs.onNewJdk;
import static sysvdev.test.engine.Jobs.pass;
import static sysvdev.test.engine.Jobs.quick;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import programs.engine.FailedCollectives;
import programs.engine.LateQueries;
import reliability.AbandonedReceives;
import reliability.Usage;
import sysvdev.test.Front;

/** What holds after a collective has failed, a receive has been given up, or a rank finalized. */
class AftermathTest {
  @ParameterizedTest
  @ValueSource(ints = {2, 5})
  void failedCollectiveShiftsNoLaterOne(int ranks) {
    pass(quick(FailedCollectives.class, "collectives", "constructors").ranks(ranks));
  }

  @Test
  void failedCreateShiftsNoLaterOne() {
    pass(quick(FailedCollectives.class, "create").ranks(3));
  }

  @Test
  void createThatCannotBePairedThrowsOnEveryMember() {
    pass(quick(FailedCollectives.class, "createOutOfStep").ranks(3));
  }

  @Test
  void failedCreateIntercommShiftsNoLaterOne() {
    pass(quick(FailedCollectives.class, "intercomm").ranks(3));
  }

  @Test
  void abandonedReceivesHoldNothing() {
    pass(quick(AbandonedReceives.class, "cancelled", "freed", "forgotten", "cancelledAndForgotten")
        .flags(Usage.steadyJvm()));
  }

  @Test
  void arenaCannotBeClosedUnderIrecv() {
    pass(onNewJdk(quick(AbandonedReceives.class, "arenaStaysOpen")));
  }

  @Test
  void localQueriesAnswerAfterFinalize() {
    pass(quick(LateQueries.class), quick(LateQueries.class).on(Front.MULTICORE));
  }
}
