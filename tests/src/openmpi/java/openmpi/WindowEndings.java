package openmpi;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Unusual ends of a program with a window. The arguments name one, and a kind. */
public final class WindowEndings {
  private WindowEndings() {}

  public static void main(String[] args) throws Exception {
    String[] words = MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    world.setErrhandler(MPI.ERRORS_RETURN);
    int rank = world.getRank();
    Cells cells = new Cells(Cells.Kind.valueOf(words[1]), 1, world);
    Win win = cells.win;
    String ending = words[0];
    switch (ending) {
      case "holderDies", "holderFinalizes" -> {
        if (rank == 1) {
          win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
        }
        world.barrier();
        if (rank == 1 && ending.equals("holderDies")) {
          new ProcessBuilder("sh", "-c", "kill -9 " + ProcessHandle.current().pid()).start();
          Thread.sleep(Long.MAX_VALUE);
        } else if (rank != 1) {
          try {
            win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
          } catch (MPIException e) {
            System.out.println("refused: " + e.getMessage());
          }
        }
      }
      case "crossedLocks" -> {
        win.lock(MPI.LOCK_EXCLUSIVE, rank, 0);
        world.barrier();
        win.lock(MPI.LOCK_EXCLUSIVE, 1 - rank, 0);
      }
      case "neverFreed" -> {
        cells.read((rank + 1) % world.getSize(), 1);
        world.barrier();
      }
      case "manyWindows" -> {
        Cells[] freed = new Cells[40];
        for (int i = 0; i < freed.length; i++) {
          freed[i] = new Cells(Cells.Kind.values()[i % 3], 1, world);
          freed[i].close();
        }
        try {
          new Cells(Cells.Kind.ALLOCATED, 1 << 27, world).close();
        } catch (MPIException e) {
          System.out.println("refused on " + rank + ": " + e.getMessage());
        }
      }
      default -> {
        win.setErrhandler(MPI.ERRORS_ARE_FATAL);
        win.unlock(0);
      }
    }
    MPI.Finalize();
    System.out.println("finalized");
  }
}
