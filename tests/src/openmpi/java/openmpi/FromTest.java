package openmpi;

import sysvdev.launch.Ranks;

/** Starts a job as a JUnit test would. */
public class FromTest {
  public static void main(String[] args) throws Exception {
    Ranks.run(2, LifeCycle.class, args);
  }
}
