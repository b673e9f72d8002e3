package programs.cluster;

import mpi.MPI;

/** The last rank ends as the argument says, while the others wait for it or finalize. */
public final class Endings {
  private Endings() {}

  public static void main(String[] args) throws Exception {
    String how = args[3];
    boolean isLast = Integer.parseInt(args[0]) == Integer.parseInt(args[1]) - 1;
    if (isLast && how.equals("skips Init")) {
      return;
    }
    if (isLast && how.equals("dawdles outside")) {
      Thread.sleep(3500);
    }
    MPI.Init(args);
    int size = MPI.COMM_WORLD.Size();
    if (how.equals("exits later")) {
      MPI.Finalize();
      Thread.sleep(isLast ? 0 : 500);
      System.out.println("rank " + args[0] + " is done");
      System.exit(isLast ? 5 : 0);
    } else if (how.equals("dawdles outside")) {
      MPI.Finalize();
      Thread.sleep(isLast ? 3500 : 0);
      return;
    } else if (how.equals("deadlocks")) {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, (MPI.COMM_WORLD.Rank() + 1) % size, 7);
    } else if (!isLast) {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, size - 1, 0);
    } else if (how.equals("throws")) {
      throw new IllegalStateException("on purpose");
    } else if (how.equals("dawdles")) {
      Thread.sleep(6500);
      MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 0, 0);
    } else if (how.equals("exits")) {
      Runtime.getRuntime().halt(0);
    } else if (how.equals("is killed")) {
      new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
    } else if (how.equals("shuts down")) {
      ProcessHandle.current().parent().orElseThrow().destroy();
      Thread.sleep(60_000);
    } else if (how.equals("loses its sysvrun")) {
      ProcessHandle.current().parent().orElseThrow().destroyForcibly();
      Thread.sleep(60_000);
    } else if (how.startsWith("loses")) {
      killDaemon(how.equals("loses its host"));
    }
    MPI.Finalize();
  }

  /** Kills the MPI launcher's daemon that started this rank's sysvrun, and perhaps the rank too. */
  private static void killDaemon(boolean withRank) throws InterruptedException {
    ProcessHandle sysvrun = ProcessHandle.current().parent().orElseThrow();
    sysvrun.parent().orElseThrow().destroyForcibly();
    if (withRank) {
      sysvrun.destroyForcibly();
    }
    Thread.sleep(60_000);
  }
}
