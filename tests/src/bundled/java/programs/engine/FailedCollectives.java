package programs.engine;

import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Cartcomm;
import mpi.Comm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.User_function;

/**
 * Each rank in turn fails in a collective before it has sent anything. A rank that returns from
 * that call must have the right result, and all must get the next call right.
 */
public final class FailedCollectives extends Checks {
  private static final int ROOT = 1;

  /** Every call passes values of its own, so that a shifted one shows. */
  private int step;

  private enum Call {
    BCAST, GATHER, GATHERV, SCATTER, SCATTERV, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, REDUCE,
    ALLREDUCE, SCAN, REDUCE_SCATTER
  }

  private enum Fault { NONE, BAD_COUNT, UNSERIALISABLE, OUT_OF_MEMORY }

  private static final class TooLarge implements Serializable {
    private static final long serialVersionUID = 1;

    private void writeObject(ObjectOutputStream out) {
      throw new OutOfMemoryError("while an object was written");
    }
  }

  private static final class Sum extends User_function {
    @Override
    public void Call(Object in, int inOffset, Object out, int outOffset, int count, Datatype type) {
      for (int i = 0; i < count; i++) {
        int sum = (Integer) Array.get(in, inOffset + i) + (Integer) Array.get(out, outOffset + i);
        Array.set(out, outOffset + i, sum);
      }
    }
  }

  public static void main(String[] args) throws Throwable {
    new FailedCollectives().run(args);
  }

  public void collectives() {
    for (Call call : Call.values()) {
      for (int culprit = 0; culprit < size; culprit++) {
        fail(call, culprit, Fault.BAD_COUNT, MPI.INT, MPI.SUM);
        fail(call, culprit, Fault.BAD_COUNT, MPI.INT, new Op(new Sum(), false));
        fail(call, culprit, Fault.BAD_COUNT, MPI.OBJECT, new Op(new Sum(), false));
        boolean onlyRootSends = call == Call.BCAST || call == Call.SCATTER || call == Call.SCATTERV;
        if (culprit == ROOT || !onlyRootSends) {
          fail(call, culprit, Fault.UNSERIALISABLE, MPI.OBJECT, new Op(new Sum(), false));
          fail(call, culprit, Fault.OUT_OF_MEMORY, MPI.OBJECT, new Op(new Sum(), false));
        }
      }
    }
  }

  public void constructors() {
    boolean[] open = {false};
    Cartcomm line = world.Create_cart(new int[] {size}, open, false);
    int[] noEdges = new int[size];
    construct("Split", isBad -> world.Split(isBad ? -7 : 0, 0));
    construct("Create_cart",
        isBad -> world.Create_cart(new int[] {isBad ? -7 : size}, open, false));
    construct("Create_graph",
        isBad -> world.Create_graph(isBad ? null : noEdges, new int[0], false));
    construct("Sub", isBad -> line.Sub(isBad ? null : new boolean[] {true}));
  }

  public void create() {
    construct("Create", isBad -> world.Create(isBad ? null : world.Group()));
  }

  /** Rank 0 makes two calls that the other ranks skip, and the second fails. */
  public void createOutOfStep() {
    if (rank == 0) {
      world.Create(world.Group().Incl(new int[] {0}));
      expect(throwsIn(() -> world.Create(null)), "Create took a null group");
    }
    expect(throwsIn(() -> world.Create(world.Group())), "Create paired with another call");
    Intracomm made = ((Intracomm) world.clone()).Create(world.Group());
    call(made, Call.ALLGATHER, Fault.NONE, MPI.INT, null);
  }

  /** The two groups are rank 0 and the rest. */
  public void intercomm() {
    Intracomm local = world.Split(Math.min(rank, 1), 0);
    construct("Create_intercomm", isBad ->
        world.Create_intercomm(local, isBad ? -7 : 0, rank == 0 ? 1 : 0, 5).Merge(rank > 0));
  }

  private void construct(String name, Function<Boolean, Intracomm> constructor) {
    for (int culprit = 0; culprit < size; culprit++) {
      boolean isBad = rank == culprit;
      expect(throwsIn(() -> constructor.apply(isBad)), name + " succeeded without rank " + culprit);
      Comm made = constructor.apply(false);
      expect(made.Size() == size && made.Rank() == rank, name + " made other ranks");
      call((Intracomm) made, Call.ALLGATHER, Fault.NONE, MPI.INT, null);
      call(world, Call.ALLGATHER, Fault.NONE, MPI.INT, null);
    }
  }

  private void fail(Call call, int culprit, Fault fault, Datatype type, Op sum) {
    try {
      Fault own = rank == culprit ? fault : Fault.NONE;
      boolean threw = throwsIn(() -> call(world, call, own, type, sum));
      expect(threw || rank != culprit, "the faulty call returned");
      call(world, call, Fault.NONE, type, sum);
    } catch (MPIException | AssertionError e) {
      throw new AssertionError(call + " with " + fault + " on rank " + culprit, e);
    }
  }

  private static boolean throwsIn(Runnable call) {
    try {
      call.run();
      return false;
    } catch (MPIException | OutOfMemoryError e) {
      return true;
    }
  }

  private int value(int from, int index) {
    return step * 10_000 + from * 100 + index;
  }

  private int sum(int ranks, int index) {
    return IntStream.range(0, ranks).map(from -> value(from, index)).sum();
  }

  private void call(Intracomm comm, Call call, Fault fault, Datatype type, Op sum) {
    step++;
    Object out = type == MPI.INT ? new int[size] : new Object[size];
    Object in = type == MPI.INT ? new int[size] : new Object[size];
    for (int i = 0; i < size; i++) {
      Array.set(out, i, switch (fault) {
        case UNSERIALISABLE -> new Object();
        case OUT_OF_MEMORY -> new TooLarge();
        default -> value(rank, i);
      });
    }
    int one = fault == Fault.BAD_COUNT ? -1 : 1;
    int[] ones = new int[size];
    Arrays.fill(ones, one);
    int[] places = IntStream.range(0, size).toArray();
    switch (call) {
      case BCAST -> comm.Bcast(rank == ROOT ? out : in, 0, one, type, ROOT);
      case GATHER -> comm.Gather(out, 0, one, type, in, 0, one, type, ROOT);
      case GATHERV -> comm.Gatherv(out, 0, one, type, in, 0, ones, places, type, ROOT);
      case SCATTER -> comm.Scatter(out, 0, one, type, in, 0, one, type, ROOT);
      case SCATTERV -> comm.Scatterv(out, 0, ones, places, type, in, 0, one, type, ROOT);
      case ALLGATHER -> comm.Allgather(out, 0, one, type, in, 0, one, type);
      case ALLGATHERV -> comm.Allgatherv(out, 0, one, type, in, 0, ones, places, type);
      case ALLTOALL -> comm.Alltoall(out, 0, one, type, in, 0, one, type);
      case ALLTOALLV -> comm.Alltoallv(out, 0, ones, places, type, in, 0, ones, places, type);
      case REDUCE -> comm.Reduce(out, 0, in, 0, one, type, sum, ROOT);
      case ALLREDUCE -> comm.Allreduce(out, 0, in, 0, one, type, sum);
      case SCAN -> comm.Scan(out, 0, in, 0, one, type, sum);
      default -> comm.Reduce_scatter(out, 0, in, 0, ones, type, sum);
    }
    switch (call) {
      case BCAST -> verify(in, rank == ROOT ? 0 : 1, i -> value(ROOT, 0));
      case GATHER, GATHERV -> verify(in, rank == ROOT ? size : 0, i -> value(i, 0));
      case SCATTER, SCATTERV -> verify(in, 1, i -> value(ROOT, rank));
      case ALLGATHER, ALLGATHERV -> verify(in, size, i -> value(i, 0));
      case ALLTOALL, ALLTOALLV -> verify(in, size, i -> value(i, rank));
      case REDUCE -> verify(in, rank == ROOT ? 1 : 0, i -> sum(size, 0));
      case ALLREDUCE -> verify(in, 1, i -> sum(size, 0));
      case SCAN -> verify(in, 1, i -> sum(rank + 1, 0));
      default -> verify(in, 1, i -> sum(size, rank));
    }
  }

  private static void verify(Object found, int count, IntUnaryOperator expected) {
    for (int i = 0; i < count; i++) {
      Integer right = expected.applyAsInt(i);
      expect(right.equals(Array.get(found, i)), "got " + Array.get(found, i) + ", not " + right);
    }
  }
}
