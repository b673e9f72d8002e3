package programs.profile;

import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import sysvdev.Phase;
import sysvdev.SharedMemory;

/**
 * Three ranks. Rank 2 is late in phase "left" and rank 1 in phase "right", for the same line. Then
 * they pass messages whose details a trace must show, and rank 0 is late for Finalize.
 */
@SuppressWarnings("try")
public final class Skewed {
  private static final int LATE_MILLIS = 100;

  private Skewed() {}

  public static void main(String[] args) throws Exception {
    Phase.begin("before Init").close();
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.Rank();
    // On a busy host the ranks leave Init far apart.
    MPI.COMM_WORLD.Barrier();
    for (int step = 0; step < 3; step++) {
      try (Phase whole = Phase.begin("step")) {
        sum("left", rank == 2);
        sum("right", rank == 1);
      }
    }
    relay(rank);
    talk((Intracomm) MPI.COMM_WORLD.clone(), rank);
    try (SharedMemory memory = MPI.COMM_WORLD.Allocate_shared(8)) {
      memory.sync();
    }
    Phase.begin("never \"closed\"");
    Thread.sleep(rank == 0 ? 2 * LATE_MILLIS : 0);
    MPI.Finalize();
  }

  private static void sum(String name, boolean isLate) throws InterruptedException {
    try (Phase phase = Phase.begin(name)) {
      Thread.sleep(isLate ? LATE_MILLIS : 0);
      MPI.COMM_WORLD.Allreduce(new int[1], 0, new int[1], 0, 1, MPI.INT, MPI.SUM);
    }
  }

  /** Rank 0 receives from rank 1, which only passes on what rank 2 is late with. */
  private static void relay(int rank) throws InterruptedException {
    Thread.sleep(rank == 2 ? 2 * LATE_MILLIS : 0);
    if (rank < 2) {
      MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, MPI.ANY_SOURCE, 1);
    }
    if (rank > 0) {
      MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, rank - 1, 1);
    }
  }

  private static void talk(Intracomm copy, int rank) {
    if (rank == 1) {
      copy.Ssend(new double[1000], 0, 1000, MPI.DOUBLE, 2, 7);
      copy.Send(new Object[] {"text"}, 0, 1, MPI.OBJECT, 2, 8);
    } else if (rank == 2) {
      Request numbers = copy.Irecv(new double[1000], 0, 1000, MPI.DOUBLE, 1, 7);
      Request objects = copy.Irecv(new Object[1], 0, 1, MPI.OBJECT, 1, 8);
      copy.Barrier();
      List.of(numbers, objects).forEach(Request::Wait);
      return;
    }
    copy.Barrier();
  }
}
