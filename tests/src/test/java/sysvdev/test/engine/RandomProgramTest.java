package sysvdev.test.engine;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import programs.random.RandomProgram;
import sysvdev.test.Command;
import sysvdev.test.Front;
import sysvdev.test.Job;

/** Random programs against a sequential model. A failure names its seed and its step. */
class RandomProgramTest {
  private static final long SEED = Long.getLong("sysvdev.test.seed", 1);
  private static final int SMALL_CAP = 64 << 10;

  enum Setting {
    TWO_RANKS, FIVE_RANKS, THREADS, VIRTUAL_THREADS, TINY_SEGMENTS, SMALL_CAP, ALL_TIGHT, MULTICORE,
    DEVICE
  }

  @ParameterizedTest
  @EnumSource
  void fewProgramsAgreeWithTheModel(Setting setting) {
    run(setting, 1);
  }

  @Tag("soak")
  @ParameterizedTest
  @EnumSource
  void manyProgramsAgreeWithTheModel(Setting setting) {
    run(setting, 8);
  }

  private static void run(Setting setting, int scale) {
    long seed = (SEED * 100 + setting.ordinal()) * 1000;
    Job alone = Jobs.quick(RandomProgram.class, seed, 6 * scale, 1).ranks(3);
    Job threaded = Jobs.quick(RandomProgram.class, seed, 2 * scale, 4).ranks(3);
    Command command = switch (setting) {
      case TWO_RANKS -> alone.ranks(2).command();
      case FIVE_RANKS -> alone.ranks(5).command();
      case THREADS -> threaded.command();
      case VIRTUAL_THREADS -> Jobs.onNewJdk(threaded).command();
      case TINY_SEGMENTS -> inTinySegments(alone);
      case SMALL_CAP -> capped(alone).command();
      case ALL_TIGHT -> inTinySegments(capped(Jobs.onNewJdk(threaded)));
      case MULTICORE -> threaded.on(Front.MULTICORE).command();
      case DEVICE -> alone.on(Front.MPJ_EXPRESS).command();
    };
    command.deadline(Duration.ofSeconds(90L * scale)).run().assertSuccess()
        .assertOut(RandomProgram.PASSED);
  }

  private static Job capped(Job job) {
    return job.flags("--buffer-cap", Integer.toString(SMALL_CAP)).args(SMALL_CAP);
  }

  private static Command inTinySegments(Job job) {
    return job.command().inIpcNamespace("shmmax=120000");
  }
}
