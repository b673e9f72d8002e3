package programs.engine;

import mpi.Intracomm;
import mpi.MPI;

/** Two ranks that never finish. */
public final class Deadlocks extends Checks {
  public static void main(String[] args) throws Throwable {
    new Deadlocks().run(args);
  }

  /** Each call lacks its partner, but none disagrees with another. */
  public void threads() {
    Intracomm first = (Intracomm) world.clone();
    Intracomm second = (Intracomm) world.clone();
    if (rank == 0) {
      Threads.start(Thread::new, first::Barrier);
      Threads.start(Thread::new, () -> second.Bcast(new int[1], 0, 1, MPI.INT, 1));
    } else {
      Threads.start(Thread::new, () -> receiveInt(0, 2));
    }
    receiveInt(1 - rank, 1);
  }

  public void recvForBcast() {
    if (rank == 0) {
      world.Bcast(new int[1], 0, 1, MPI.INT, 0);
    }
    receiveInt(1 - rank, 1);
  }

  public void recvForBcastOfFinalizedRank() {
    if (rank == 0) {
      world.Bcast(new int[1], 0, 1, MPI.INT, 0);
      MPI.Finalize();
      System.exit(0);
    }
    receiveInt(0, 1);
  }
}
