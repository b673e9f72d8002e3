package programs.ports;

import java.util.Arrays;
import java.util.Scanner;
import mpi.MPI;
import sysvdev.Segment;
import sysvdev.SysV;
import sysvdev.launch.Ranks;

/** The rank in the second argument ends in the way that the first names. */
public final class Outcomes {
  private static int runs;

  private Outcomes() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("test")) {
      test();
      return;
    }
    runs++;
    String[] own = MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    int[] size = new int[1];
    MPI.COMM_WORLD.Allreduce(new int[] {runs}, 0, size, 0, 1, MPI.INT, MPI.SUM);
    System.out.println(rank + " of " + size[0] + " " + Arrays.toString(own).chars()
        .mapToObj(it -> it < 128 ? Character.toString(it) : "#" + it).reduce("", String::concat));
    if (rank == Integer.parseInt(own[1]) && !goesOn(own[0])) {
      return;
    }
    MPI.Finalize();
    Thread.sleep(100);
    System.out.println(rank + " has finished");
  }

  private static boolean goesOn(String how) throws InterruptedException {
    switch (how) {
      case "return" -> {
        return false;
      }
      case "hook" -> {
        Runtime.getRuntime().addShutdownHook(new Thread(MPI::Finalize));
        return false;
      }
      case "exit" -> System.exit(3);
      case "late-exit" -> {
        MPI.Finalize();
        System.exit(5);
      }
      case "abort" -> MPI.COMM_WORLD.Abort(7);
      case "throw" -> throw new IllegalStateException("deliberate failure");
      case "sleep" -> Thread.sleep(Long.MAX_VALUE);
      case "read" -> System.out.println("read " + new Scanner(System.in).nextLine());
      default -> useSegments();
    }
    return true;
  }

  private static void useSegments() {
    try (Segment made = Segment.createTransient(100)) {
      Segment.attach(made.id()).close();
      try (Segment same = Segment.attach(made.id())) {
        made.putInt(96, 42);
        System.out.println("shared " + same.getInt(96) + " in " + same.size() + " on "
            + MPI.Get_processor_name());
      }
      SysV.shmctlStat(made.id());
    } catch (UnsupportedOperationException e) {
      System.out.println(e.getMessage());
    }
  }

  /** Stands for a JUnit test. */
  private static void test() throws Exception {
    Ranks.run(2, Outcomes.class, "finalize", "0", "a b");
    try {
      Ranks.run(2, Outcomes.class, "throw", "1");
    } catch (IllegalStateException e) {
      System.out.println("caught " + e.getMessage() + ", " + e.getSuppressed()[0].getMessage());
    }
  }
}
