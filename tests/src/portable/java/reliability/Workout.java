package reliability;

import java.util.Arrays;
import mpi.Intracomm;
import mpi.MPI;

/** Checked traffic between all ranks: {@code Workout KEY LONGS}. Jobs differ by their key. */
public final class Workout {
  private Workout() {}

  public static void main(String[] args) {
    String[] words = MPI.Init(args);
    round(Long.parseLong(words[0]), Integer.parseInt(words[1]));
    int rank = MPI.COMM_WORLD.Rank();
    int size = MPI.COMM_WORLD.Size();
    MPI.Finalize();
    if (rank == 0) {
      System.out.println("job " + words[0] + " is right on " + size + " ranks");
    }
  }

  /** Sends that many longs round the ring, broadcasts and sums them, and has all pairs talk. */
  static void round(long key, int length) {
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    int size = world.Size();
    int previous = (rank + size - 1) % size;
    long base = key << 24;

    long[] got = new long[length];
    world.Sendrecv(Payload.of(base + rank, length), 0, length, MPI.LONG, (rank + 1) % size, 0,
        got, 0, length, MPI.LONG, previous, 0);
    Payload.verify(got, 0, length, base + previous);

    world.Bcast(got, 0, length, MPI.LONG, 0);
    Payload.verify(got, 0, length, base + size - 1);

    long[] sum = new long[length];
    world.Allreduce(got, 0, sum, 0, length, MPI.LONG, MPI.SUM);
    for (int i = 0; i < length; i++) {
      Payload.expect(size * Payload.word(base + size - 1, i), sum[i], "a sum");
    }

    long[] each = new long[size];
    long[] expected = new long[size];
    Arrays.setAll(expected, from -> Payload.word(base + from, rank));
    world.Alltoall(Payload.of(base + rank, size), 0, 1, MPI.LONG, each, 0, 1, MPI.LONG);
    Payload.expect(-1, Arrays.mismatch(expected, each), "the first wrong block of Alltoall");
  }
}
