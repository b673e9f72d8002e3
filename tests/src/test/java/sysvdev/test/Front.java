package sysvdev.test;

import java.util.List;

/** The ways to run a program. {@code @EnumSource(Front.class)} runs a test on each. */
public enum Front {
  /** One JVM per rank, on the bundled package. */
  BUNDLED(),
  /** One JVM per rank, on the real MPJ Express and our device. */
  MPJ_EXPRESS("--mpj-home", Installation.MPJ_HOME.toString()),
  /** One thread per rank, on the bundled package. */
  MULTICORE("-dev", "multicore");

  private final List<String> flags;

  Front(String... flags) {
    this.flags = List.of(flags);
  }

  /** What tells sysvrun to use this front. */
  public List<String> flags() {
    return flags;
  }
}
