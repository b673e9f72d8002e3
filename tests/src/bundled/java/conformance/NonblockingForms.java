package conformance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;

/** The non-blocking collectives against the blocking ones, and Exscan against a plain sum. */
final class NonblockingForms extends Suite {
  private static final int TRIALS = 12;

  /** One call in both forms, which are given the receive buffer. */
  private record Pair(String name, Consumer<int[]> blocking, Function<int[], Request> starting) {}

  public void allUnderWayAtOnceGiveWhatBlockingCallsDo() {
    Intracomm comm = shuffledWorld();
    for (int i = 0; i < TRIALS; i++) {
      int count = drawLength(Kind.INT);
      trial = "count " + count;
      int length = 2 * (count + 1) * size + 3;
      Random own = new Random(random.nextLong() + rank);
      List<Pair> pairs = pairs(comm, own.ints(length).toArray(), count);
      Collections.shuffle(pairs, random);
      int[] before = own.ints(length).toArray();
      int[][] expected = new int[pairs.size()][];
      int[][] actual = new int[pairs.size()][];
      Request[] requests = new Request[pairs.size()];
      for (int nth = 0; nth < requests.length; nth++) {
        expected[nth] = before.clone();
        actual[nth] = before.clone();
        pairs.get(nth).blocking.accept(expected[nth]);
        requests[nth] = pairs.get(nth).starting.apply(actual[nth]);
      }
      eventually(requests[own.nextInt(requests.length)]::Test);
      Request.Waitany(requests);
      Request.Waitall(requests);
      for (int nth = 0; nth < requests.length; nth++) {
        expect(Arrays.equals(expected[nth], actual[nth]), pairs.get(nth).name + " differs");
      }
    }
  }

  private List<Pair> pairs(Intracomm comm, int[] out, int n) {
    int root = random.nextInt(size);
    Op op = drawFrom(MPI.SUM, MPI.MAX, MPI.BXOR);
    Datatype t = MPI.INT;
    int[] counts = random.ints(size, 0, n + 1).toArray();
    int own = counts[comm.Rank()];
    int[] owns = Arrays.stream(counts).map(any -> own).toArray();
    int[] at = Arrays.stream(upTo(size)).map(block -> (size - 1 - block) * (n + 1)).toArray();
    int[] apart = Arrays.stream(upTo(size)).map(block -> 2 * block * n).toArray();
    return new ArrayList<>(List.of(
        new Pair("Ibarrier", in -> comm.Barrier(), in -> comm.Ibarrier()),
        new Pair("Ibcast", in -> comm.Bcast(in, 2, n, t, root),
            in -> comm.Ibcast(in, 2, n, t, root)),
        new Pair("Igather", in -> comm.Gather(out, 1, n, t, in, 2, n, t, root),
            in -> comm.Igather(out, 1, n, t, in, 2, n, t, root)),
        new Pair("Igatherv", in -> comm.Gatherv(out, 1, own, t, in, 2, counts, at, t, root),
            in -> comm.Igatherv(out, 1, own, t, in, 2, counts, at, t, root)),
        new Pair("Iscatter", in -> comm.Scatter(out, 1, n, t, in, 2, n, t, root),
            in -> comm.Iscatter(out, 1, n, t, in, 2, n, t, root)),
        new Pair("Iscatterv", in -> comm.Scatterv(out, 1, counts, at, t, in, 2, own, t, root),
            in -> comm.Iscatterv(out, 1, counts, at, t, in, 2, own, t, root)),
        new Pair("Iallgather", in -> comm.Allgather(out, 1, n, t, in, 2, n, t),
            in -> comm.Iallgather(out, 1, n, t, in, 2, n, t)),
        new Pair("Iallgatherv", in -> comm.Allgatherv(out, 1, own, t, in, 2, counts, at, t),
            in -> comm.Iallgatherv(out, 1, own, t, in, 2, counts, at, t)),
        new Pair("Ialltoall", in -> comm.Alltoall(out, 1, n, t, in, 2, n, t),
            in -> comm.Ialltoall(out, 1, n, t, in, 2, n, t)),
        new Pair("Ialltoallv", in -> comm.Alltoallv(out, 1, counts, at, t, in, 2, owns, apart, t),
            in -> comm.Ialltoallv(out, 1, counts, at, t, in, 2, owns, apart, t)),
        new Pair("Ireduce", in -> comm.Reduce(out, 1, in, 2, n, t, op, root),
            in -> comm.Ireduce(out, 1, in, 2, n, t, op, root)),
        new Pair("Iallreduce", in -> comm.Allreduce(out, 1, in, 2, n, t, op),
            in -> comm.Iallreduce(out, 1, in, 2, n, t, op)),
        new Pair("Iallreduce in one array", in -> comm.Allreduce(in, 1, in, 1, n, t, op),
            in -> comm.Iallreduce(in, 1, in, 1, n, t, op)),
        new Pair("Iscan", in -> comm.Scan(out, 1, in, 2, n, t, op),
            in -> comm.Iscan(out, 1, in, 2, n, t, op)),
        new Pair("Iexscan", in -> comm.Exscan(out, 1, in, 2, n, t, op),
            in -> comm.Iexscan(out, 1, in, 2, n, t, op)),
        new Pair("Ireduce_scatter", in -> comm.Reduce_scatter(out, 1, in, 2, counts, t, op),
            in -> comm.Ireduce_scatter(out, 1, in, 2, counts, t, op))));
  }

  public void startingWaitsForNobody() {
    int[] sum = {0};
    if (rank > 0) {
      receiveInt(previous, 0);
    }
    Request request = world.Iallreduce(ints(1), 0, sum, 0, 1, MPI.INT, MPI.SUM);
    if (rank + 1 < size) {
      equal(null, request.Test(), "the status before all have started");
      sendInt(0, next, 0);
    }
    request.Wait();
    equal(size, sum[0], "the sum");
  }

  public void exscanAddsTheEarlierRanks() {
    int[] sums = {-1, -1};
    world.Exscan(ints(0, rank + 1), 1, sums, 1, 1, MPI.INT, MPI.SUM);
    equal(ints(-1, rank == 0 ? -1 : rank * (rank + 1) / 2), sums, "the buffer");
  }

  public void objectsAreRefused() {
    refuses("Ibcast", () -> world.Ibcast(new Object[1], 0, 1, MPI.OBJECT, 0), "blocking call");
  }
}
