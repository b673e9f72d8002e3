package programs.launch;

import java.lang.management.ManagementFactory;
import mpi.MPI;
import sysvdev.launch.Ranks;

/** Stands for a test that calls {@code Ranks.run}. It and its ranks print their settings. */
public final class TestWithSettings {
  private static final String AWKWARD = "a \"b\" 'c' \\n #d\n\t@e=\u4e2d" + "x".repeat(200_000);

  private TestWithSettings() {}

  /** The agent's entry. */
  public static void premain(String options) {
    System.out.println("agent " + options);
  }

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      System.setProperty("late", AWKWARD);
      System.clearProperty("cleared");
      Ranks.run(2, TestWithSettings.class, "rank");
      return;
    }
    MPI.Init(args);
    boolean isOpen = Object.class.getModule().isOpen("java.lang", Ranks.class.getModule());
    boolean hasHeap = ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xmx77m");
    System.out.println("rank " + System.getProperty("sysvdev.rank") + ": "
        + System.getProperty("early") + " " + System.getProperty("cleared") + " "
        + AWKWARD.equals(System.getProperty("late")) + " " + isOpen + " " + hasHeap);
    MPI.Finalize();
  }
}
