package conformance;

import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;

/**
 * The last rank calls a collective otherwise than the rest: {@code Disagreement CASE LENGTH}. Some
 * rank must throw before the job ends, and none may return with data that nobody sent.
 */
public final class Disagreement {
  public static final String WRONG_DATA = "returned with wrong data";

  /** The call is the part of the name before the last underscore. */
  public enum Case {
    BCAST_SHORTER, BCAST_LONGER, BCAST_TYPE, BCAST_ROOT, GATHER_SHORTER, GATHER_ROOT,
    SCATTER_LONGER, ALLGATHER_TYPE, ALLTOALLV_SHORTER, REDUCE_ROOT, REDUCE_LONGER, ALLREDUCE_EMPTY,
    ALLREDUCE_TYPE, ALLREDUCE_OPERATION, REDUCE_SCATTER_SHORTER, SCAN_SHORTER, ALLREDUCE_BARRIER,
    ALLGATHERV_HUGE, ALLGATHERV_SWAPPED
  }

  private Disagreement() {}

  public static void main(String[] args) {
    String[] words = MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int size = world.Size();
    String name = words[0];
    String fault = world.Rank() == size - 1 ? name.substring(name.lastIndexOf('_') + 1) : "";
    int usual = Integer.parseInt(words[1]);
    int count = switch (fault) {
      case "SHORTER" -> usual - 1;
      case "LONGER" -> usual + 1;
      case "EMPTY" -> 0;
      default -> usual;
    };
    Kind kind = fault.equals("TYPE") ? Kind.FLOAT : Kind.INT;
    int root = fault.equals("ROOT") ? size - 1 : 0;
    if (fault.equals("BARRIER")) {
      world.Barrier();
    } else if (name.startsWith("ALLGATHERV")) {
      allgatherv(fault);
    } else {
      call(name.substring(0, name.lastIndexOf('_')), kind, count, root, fault.equals("OPERATION"));
    }
    world.Barrier();
    MPI.Finalize();
  }

  /** The faults concern other ranks' blocks, and the second keeps the total. */
  private static void allgatherv(String fault) {
    int size = MPI.COMM_WORLD.Size();
    int[] counts = new int[size];
    Arrays.setAll(counts, i -> i + 1);
    int own = counts[MPI.COMM_WORLD.Rank()];
    if (!fault.isEmpty()) {
      counts[0] = fault.equals("HUGE") ? 9000 : 2;
      counts[1] = size > 2 ? 1 : own;
    }
    int[] places = Arrays.stream(Suite.upTo(size)).map(i -> i * 9000).toArray();
    MPI.COMM_WORLD.Allgatherv(
        new int[own], 0, own, MPI.INT, new int[size * 9000], 0, counts, places, MPI.INT);
  }

  /** Every rank sends ones, so whatever a call claims to deliver is known. */
  private static void call(String call, Kind kind, int count, int root, boolean maximum) {
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    int size = world.Size();
    Object ones = new Store(kind, count * size, 1, i -> 1).buffer;
    Object got = new Store(kind, count * size, 1, i -> 0).buffer;
    Datatype type = kind.datatype();
    int[] counts = new int[size];
    Arrays.fill(counts, count);
    int[] places = Arrays.stream(Suite.upTo(size)).map(i -> i * count).toArray();
    int delivered = count;
    long expected = 1;
    switch (call) {
      case "BCAST" -> {
        world.Bcast(rank == root ? ones : got, 0, count, type, root);
        delivered = rank == root ? 0 : count;
      }
      case "GATHER" -> {
        world.Gather(ones, 0, count, type, got, 0, count, type, root);
        delivered = rank == root ? count * size : 0;
      }
      case "SCATTER" -> world.Scatter(ones, 0, count, type, got, 0, count, type, root);
      case "ALLGATHER" -> {
        world.Allgather(ones, 0, count, type, got, 0, count, type);
        delivered = count * size;
      }
      case "ALLTOALLV" -> {
        world.Alltoallv(ones, 0, counts, places, type, got, 0, counts, places, type);
        delivered = count * size;
      }
      case "REDUCE" -> {
        world.Reduce(ones, 0, got, 0, count, type, MPI.SUM, root);
        delivered = rank == root ? count : 0;
        expected = size;
      }
      case "ALLREDUCE" -> {
        world.Allreduce(ones, 0, got, 0, count, type, maximum ? MPI.MAX : MPI.SUM);
        expected = maximum ? 1 : size;
      }
      case "REDUCE_SCATTER" -> {
        world.Reduce_scatter(ones, 0, got, 0, counts, type, MPI.SUM);
        expected = size;
      }
      default -> {
        world.Scan(ones, 0, got, 0, count, type, MPI.SUM);
        expected = rank + 1;
      }
    }
    for (int i = 0; i < delivered; i++) {
      if (kind.get(got, i) != expected) {
        System.out.println("rank " + rank + " " + WRONG_DATA + " at " + i);
        return;
      }
    }
  }
}
