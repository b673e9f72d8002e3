package conformance;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Request;
import mpi.Status;
import mpi.User_function;
import mpjbuf.Buffer;

/** The calls on values against those on buffers. Arguments are those of {@link Conformance}. */
public final class ValueForms extends Suite {
  private static final int TRIALS = 30;

  /** Keeps the earlier operand, which shows the order. */
  private static final class First extends User_function {
    @Override
    public void Call(Object in, int from, Object inout, int to, int count, Datatype type) {
      System.arraycopy(in, from, inout, to, count);
    }
  }

  public static void main(String[] args) throws ReflectiveOperationException {
    Conformance.run(List.of(MPI.Init(args)), List.of(new ValueForms(), new NonblockingForms()));
  }

  /** Gives each rank values of its own, though all draw alike. */
  private Object[] drawValues(int count) {
    long seed = random.nextLong() + rank;
    boolean areShort = random.nextInt(4) == 0;
    return IntStream.range(0, count).mapToObj(i -> AnyValue.of(seed + 999 * i, areShort)).toArray();
  }

  private static void same(Object expected, Object actual, String what) {
    expect(Arrays.equals(AnyValue.bytesOf(expected), AnyValue.bytesOf(actual)), what + " differs");
  }

  public void collectivesMoveWhatObjectBuffersDo() {
    Intracomm comm = shuffledWorld();
    for (int i = 0; i < TRIALS; i++) {
      trial = "trial " + i;
      int root = random.nextInt(size);
      boolean isRoot = comm.Rank() == root;
      Object[] own = drawValues(size);
      Object[] flat = {own[0]};
      comm.Bcast(flat, 0, 1, MPI.OBJECT, root);
      Object got = comm.Bcast(isRoot ? own[0] : null, root);
      same(flat[0], got, "Bcast");
      expect(!isRoot || got == own[0], "the root gets a copy");

      comm.Scatter(own, 0, 1, MPI.OBJECT, flat, 0, 1, MPI.OBJECT, root);
      same(flat[0], comm.Scatter(isRoot ? Arrays.asList(own) : null, root), "Scatter");

      flat = new Object[size];
      comm.Gather(own, 0, 1, MPI.OBJECT, flat, 0, 1, MPI.OBJECT, root);
      List<Object> gathered = comm.Gather(own[0], root);
      same(isRoot ? flat : null, gathered == null ? null : gathered.toArray(), "Gather");

      comm.Allgather(own, 0, 1, MPI.OBJECT, flat, 0, 1, MPI.OBJECT);
      same(flat, comm.Allgather(own[0]).toArray(), "Allgather");

      comm.Alltoall(own, 0, 1, MPI.OBJECT, flat, 0, 1, MPI.OBJECT);
      same(flat, comm.Alltoall(Arrays.asList(own)).toArray(), "Alltoall");
    }
  }

  public void oneArrayGoesToEveryRank() {
    double[] row = random.doubles(500).toArray();
    equal(row, world.Scatter(Collections.nCopies(size, row), 0), "the row");
    for (double[] copy : world.Alltoall(Collections.nCopies(size, row))) {
      equal(row, copy, "the row");
      expect(copy != row, "a rank's own value is no copy");
    }
  }

  public void messagesMatchThoseOfObjectBuffers() {
    for (int i = 0; i < TRIALS; i++) {
      trial = "trial " + i;
      Object[] own = drawValues(1);
      Object[] flat = new Object[1];
      world.Sendrecv(own, 0, 1, MPI.OBJECT, next, 0, flat, 0, 1, MPI.OBJECT, previous, 0);
      same(flat[0], world.Sendrecv(own[0], next, 1, previous, 1), "Sendrecv");

      world.Send(own[0], next, 2);
      equal(1, world.Probe(previous, MPI.ANY_TAG).Get_count(MPI.OBJECT), "the count");
      Status status = new Status();
      same(flat[0], world.Recv(MPI.ANY_SOURCE, 2, status), "Send");
      equal(ints(previous, 2), ints(status.source, status.tag), "the status");

      Request sending = world.Isend(own[0], next, 3);
      same(flat[0], world.Recv(previous, 3), "Isend");
      sending.Wait();

      world.Isend(own, 0, 1, MPI.OBJECT, next, 4);
      same(flat[0], world.Recv(previous, 4), "a buffer received as a value");

      Object[] box = new Object[1];
      world.Send(own[0], next, 5);
      world.Recv(box, 0, 1, MPI.OBJECT, previous, 5);
      same(flat, box, "a value received in a buffer");

      Request receiving = world.Irecv(box, 0, 1, MPI.OBJECT, previous, 6);
      world.Ssend(own[0], next, 6);
      receiving.Wait();
      same(flat, box, "a value received by Irecv");

      Buffer packed = new Buffer(0);
      world.Send(own[0], next, 7);
      world.Recv(packed, 0, 0, MPI.PACKED, previous, 7);
      world.Unpack(packed, 0, box, 0, 1, MPI.OBJECT);
      same(flat, box, "a value received as PACKED");
    }
  }

  public void valuesWithLongArraysAreReceivedInAnyOrder() {
    long[][] rows = {random.longs(300).toArray(), random.longs(300).toArray()};
    world.Send(rows[0], next, 0);
    world.Send(rows[1], next, 1);
    world.Send(rows[1], next, 2);
    refuses("Recv", () -> world.Recv(new long[300], 0, 300, MPI.LONG, previous, 2), "OBJECT");
    equal(rows[1], world.Recv(previous, 1), "the later value");
    equal(rows[0], world.Recv(previous, 0), "the earlier value");
    equal(null, world.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG), "a further message");
  }

  public void recvMakesAnArrayForMessageOfPrimitives() {
    for (int length : ints(0, 3, 50_000)) {
      int[] sent = random.ints(length).toArray();
      world.Isend(sent, 0, length, MPI.INT, next, 0);
      equal(sent, world.Recv(previous, 0), "the array");
    }
    world.Send(new String[] {"a", "b"}, 0, 2, MPI.OBJECT, next, 0);
    refuses("Recv", () -> world.Recv(previous, 0), "2 of OBJECT");
    world.Send("lost", MPI.PROC_NULL, 0);
    equal(null, world.Sendrecv("lost", MPI.PROC_NULL, 0, MPI.PROC_NULL, 0), "the value");
  }

  public void numbersKeepTheirTypes() {
    List<Object> numbers =
        List.of((byte) -1, (short) -2, '\u4e16', -4, -5L << 40, 6.5f, -0.0, true);
    world.Send((byte) -1, next, 0);
    world.Send((short) -2, next, 0);
    world.Send('\u4e16', next, 0);
    world.Send(-4, next, 0);
    world.Send(-5L << 40, next, 0);
    world.Send(6.5f, next, 0);
    world.Send(-0.0, next, 0);
    world.Send(true, next, 0);
    numbers.forEach(number -> equal(number, world.Recv(previous, 0), "the number"));

    // The root passes primitives and the others boxes, and then the other way round.
    for (boolean asPrimitives : new boolean[] {rank == 0, rank != 0}) {
      int own = rank == 0 ? 1 : 0;
      List<Object> got = !asPrimitives
          ? numbers.stream().map(number -> world.Bcast(rank == 0 ? number : null, 0)).toList()
          : List.of(
              world.Bcast((byte) -own, 0), world.Bcast((short) (-2 * own), 0),
              world.Bcast((char) (0x4e16 * own), 0), world.Bcast(-4 * own, 0),
              world.Bcast(-5L * own << 40, 0), world.Bcast(6.5f * own, 0),
              world.Bcast(rank == 0 ? -0.0 : 1, 0), world.Bcast(rank == 0, 0));
      equal(numbers, got, "the numbers");
    }
  }

  public void reductionsOfNumbersGiveTheBitsOfBuffers() {
    Op first = new Op(new First(), false);
    for (int i = 0; i < TRIALS; i++) {
      trial = "trial " + i;
      int root = random.nextInt(size);
      Op op = drawFrom(MPI.SUM, MPI.PROD, MPI.MAX, MPI.MIN, first);
      double real = random.doubles(size).toArray()[rank] - 0.5;
      double[] reals = {
        world.Reduce(real, op, root), world.Allreduce(real, op), world.Scan(real, op),
        world.Exscan(real, op)
      };
      compare(new double[] {real}, reals, new double[4], MPI.DOUBLE, op, root);

      Op bitwise = drawFrom(MPI.BAND, MPI.BOR, MPI.BXOR, MPI.LAND, MPI.LOR, MPI.LXOR, first);
      op = drawFrom(op, bitwise);
      long wide = random.longs(size).toArray()[rank];
      long[] wides = {
        world.Reduce(wide, op, root), world.Allreduce(wide, op), world.Scan(wide, op),
        world.Exscan(wide, op)
      };
      compare(new long[] {wide}, wides, new long[4], MPI.LONG, op, root);

      int whole = (int) wide;
      int[] wholes = {
        world.Reduce(whole, op, root), world.Allreduce(whole, op), world.Scan(whole, op),
        world.Exscan(whole, op)
      };
      compare(ints(whole), wholes, new int[4], MPI.INT, op, root);

      boolean flag = wide > 0;
      boolean[] flags = {
        world.Reduce(flag, bitwise, root), world.Allreduce(flag, bitwise),
        world.Scan(flag, bitwise), world.Exscan(flag, bitwise)
      };
      compare(new boolean[] {flag}, flags, new boolean[4], MPI.BOOLEAN, bitwise, root);
    }
  }

  /** On rank 0, Exscan leaves its buffer as it is, and so as the value's form has it. */
  private void compare(Object own, Object results, Object flat, Datatype type, Op op, int root) {
    System.arraycopy(results, 3, flat, 3, rank == 0 ? 1 : 0);
    world.Reduce(own, 0, flat, 0, 1, type, op, root);
    world.Allreduce(own, 0, flat, 1, 1, type, op);
    world.Scan(own, 0, flat, 2, 1, type, op);
    world.Exscan(own, 0, flat, 3, 1, type, op);
    equal(flat, results, "Reduce, Allreduce, Scan and Exscan");
  }

  public void exscanBeginsWithTheIdentity() {
    List<Object> got = List.of(
        world.Exscan(2, MPI.SUM), world.Exscan(2L, MPI.PROD), world.Exscan(2, MPI.MAX),
        world.Exscan(2L, MPI.MIN), world.Exscan(2.0, MPI.MAX), world.Exscan(2.0, MPI.SUM),
        world.Exscan(2, MPI.BAND), world.Exscan(false, MPI.LAND), world.Exscan(true, MPI.LOR));
    List<Object> identities = List.of(
        0, 1L, Integer.MIN_VALUE, Long.MAX_VALUE, Double.NEGATIVE_INFINITY, 0.0, -1, true, false);
    expect(rank > 0 || got.equals(identities), "rank 0 gets " + got);
  }

  public void functionsApplyToCopiesInRankOrder() {
    BinaryOperator<List<Object>> append = (earlier, later) -> {
      earlier.addAll(later);
      return earlier;
    };
    for (int i = 0; i < TRIALS / 3; i++) {
      trial = "trial " + i;
      int root = random.nextInt(size);
      Object[] value = drawValues(1);
      Object[] all = new Object[size];
      world.Allgather(value, 0, 1, MPI.OBJECT, all, 0, 1, MPI.OBJECT);
      List<Object> own = new ArrayList<>(Arrays.asList(value));
      holds(all, rank == root ? size : 0, world.Reduce(own, append, root));
      holds(all, size, world.Allreduce(own, append));
      holds(all, rank + 1, world.Scan(own, append));
      holds(all, rank, world.Exscan(own, append));
      equal(1, own.size(), "the length of the operand");
    }
  }

  private static void holds(Object[] all, int count, List<Object> result) {
    same(count == 0 ? null : Arrays.copyOf(all, count), result == null ? null : result.toArray(),
        "the result");
  }

  public void numbersAllocateNothing() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int steps = 100;
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 3; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < steps; i++) {
        world.Allreduce(world.Bcast(1000.5 + i, 0), MPI.SUM);
        world.Scan(world.Reduce(1000L + i, MPI.MAX, 0), MPI.SUM);
        world.Send(world.Exscan(1000 + i, MPI.SUM), next, 0);
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
      for (int i = 0; i < steps; i++) {
        world.Recv(previous, 0);
      }
    }
    expect(least < steps, steps + " steps allocate " + least + " bytes");
  }

  public void mistakesFailEveryRankAndHarmNoLaterCall() {
    refuses("Scatter", () -> world.Scatter(List.of(), 0), "0 values", size + " ranks");
    refuses("Alltoall", () -> world.Alltoall(null), "the list is null");
    refuses("Bcast", () -> world.Bcast(1, size), "root");
    refuses("Gather", () -> world.Gather(rank == size - 1 ? new Object() : "", 0), "Serializable");
    refuses("Allreduce", () -> world.Allreduce("", null), "the function is null");
    refuses("Allreduce", () -> world.Allreduce(1.5, MPI.BAND), "BAND");
    refuses("Send", () -> world.Send(1, size, 0), "destination");
    refuses("Sendrecv", () -> world.Sendrecv("", next, 0, size, 0), "source");
    if (size > 1) {
      refuses("Gather", () -> world.Gather("", rank), "another root");
      Runnable mixed =
          rank == 0 ? () -> world.Allreduce(1, MPI.SUM) : () -> world.Allreduce(1L, MPI.SUM);
      refuses("Allreduce", mixed);
    }
    equal(null, world.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG), "a stray message");
    equal(size, world.Allreduce(1, MPI.SUM), "the sum");
  }

  public void bcastOfAnotherTypeIsRefused() {
    Intracomm pair = world.Split(rank / 2, 0);
    if (pair.Rank() == 0) {
      pair.Bcast(1L, 0);
    } else {
      refuses("Bcast", () -> pair.Bcast(0, 0), "passes int");
    }
  }

  public void splitTypeGroupsTheRanksOfEachHost() {
    List<String> hosts = world.Allgather(MPI.Get_processor_name());
    Intracomm host = world.Split_type(MPI.COMM_TYPE_SHARED, -rank);
    int[] expected = IntStream.range(0, size).map(i -> size - 1 - i)
        .filter(other -> hosts.get(other).equals(hosts.get(rank))).toArray();
    equal(expected, members(host), "the members");
    Intracomm rest = world.Split_type(rank == 0 ? MPI.UNDEFINED : MPI.COMM_TYPE_SHARED, 0);
    equal(rank == 0, rest == null, "being left out");
    refuses("Split_type", () -> world.Split_type(77, 0), 77);
  }
}
