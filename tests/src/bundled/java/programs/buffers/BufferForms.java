package programs.buffers;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.User_function;
import programs.buffers.Specimen.Use;
import programs.engine.Checks;

/** Matrices and typed NIO buffers in the MPJ API. */
public final class BufferForms extends Checks {
  private static final long SEED = Long.getLong("sysvdev.test.seed", 1);
  private static final int ROUNDS = Integer.getInteger("rounds", 40);

  public static void main(String[] args) throws Throwable {
    new BufferForms().run(args);
  }

  /** Keeps the earlier operand, which is associative and does not commute. */
  private static final class First extends User_function {
    @Override
    public void Call(Object from, int fromOffset, Object to, int toOffset, int n, Datatype type) {
      System.arraycopy(from, fromOffset, to, toOffset, n * type.Extent());
    }
  }

  /** Each call gives in any form of buffer what it gives in flat arrays. */
  public void likeFlatArrays() {
    MPI.Buffer_attach(ByteBuffer.allocate(4 * MIB));
    Random shared = new Random(SEED);
    Random own = new Random(SEED + 1 + rank);
    for (int round = 0; round < ROUNDS; round++) {
      Primitive element = Primitive.any(shared);
      Datatype basic = basic(element);
      Datatype type = derived(basic, shared);
      int most = round % 8 == 7 ? 300_000 : round % 2 == 0 ? 200 : 10_000;
      int count = shared.nextInt(2 + most / element.width / type.Extent());
      int from = own.nextInt(40);
      int to = own.nextInt(40);
      int length = 40 + size * (count + 1) * type.Extent();
      byte[] sent = element.noise(length, own);
      byte[] before = element.noise(length, own);
      for (var call : calls(type, basic, count, from, to, shared.nextInt(size)).entrySet()) {
        Specimen model = Specimen.flat(element, before);
        call.getValue().accept(element.array(sent), model.buffer());
        Specimen out = Specimen.any(element, sent, new Use(false, false), own);
        Specimen in = Specimen.any(element, before, new Use(true, false), own);
        call.getValue().accept(out.buffer(), in.buffer());
        String what = call.getKey() + " from " + out.form() + " in round " + round;
        in.expect(model.contents().get(), what);
        out.expect(sent, what);
      }
    }
  }

  private static Datatype basic(Primitive element) {
    return new Datatype[] {
      MPI.BYTE, MPI.BOOLEAN, MPI.CHAR, MPI.SHORT, MPI.INT, MPI.FLOAT, MPI.LONG, MPI.DOUBLE
    }[element.ordinal()];
  }

  private static Datatype derived(Datatype basic, Random random) {
    int blocks = 1 + random.nextInt(100);
    int length = 1 + random.nextInt(3);
    Datatype vector = Datatype.Vector(blocks, length, length + random.nextInt(40), basic);
    return switch (random.nextInt(6)) {
      case 0 -> vector;
      case 1 -> Datatype.Hvector(3, 1, vector.Extent() + 5, vector);
      case 2 -> Datatype.Indexed(
          random.ints(blocks, 1, 8).toArray(),
          IntStream.range(0, blocks).map(it -> 7 * (blocks - 1 - it)).toArray(), basic);
      default -> basic;
    };
  }

  /** Each takes a buffer to send and one to receive in. */
  private Map<String, BiConsumer<Object, Object>> calls(
      Datatype type, Datatype basic, int count, int from, int to, int root) {
    int next = (rank + 1) % size;
    int previous = (rank + size - 1) % size;
    int elements = count * type.Size();
    int[] counts = IntStream.range(0, size).map(it -> count >> it).toArray();
    int[] own = IntStream.range(0, size).map(it -> counts[rank]).toArray();
    int[] places = IntStream.range(0, size).map(it -> (size - 1 - it) * (count + 1)).toArray();
    Op first = new Op(new First(), false);
    Op op = type != basic ? first : basic == MPI.BOOLEAN ? MPI.LXOR : MPI.MAX;
    Map<String, BiConsumer<Object, Object>> calls = new LinkedHashMap<>();
    calls.put("Sendrecv", (out, in) -> world.Sendrecv(
        out, from, count, type, next, 0, in, to, elements + 1, basic, previous, 0));
    calls.put("Sendrecv_replace",
        (out, in) -> world.Sendrecv_replace(in, to, count, type, next, 0, previous, 0));
    calls.put("Irecv", (out, in) -> {
      Request request = world.Irecv(in, to, count + 1, type, previous, 0);
      world.Ssend(out, from, elements, basic, next, 0);
      request.Wait();
    });
    calls.put("Bsend", (out, in) -> {
      world.Bsend(out, from, count, type, next, 0);
      world.Recv(in, to, count, type, previous, 0);
    });
    calls.put("Startall", (out, in) -> {
      Prequest[] requests = {
        world.Recv_init(in, to, count, type, previous, 0),
        world.Send_init(out, from, count, type, next, 0),
      };
      Prequest.Startall(requests);
      Request.Waitall(requests);
    });
    calls.put("Pack", (out, in) -> {
      byte[] packed = new byte[world.Pack_size(count, type)];
      world.Pack(out, from, count, type, packed, 0);
      world.Unpack(packed, 0, in, to, count, type);
    });
    calls.put("Bcast", (out, in) -> world.Bcast(rank == root ? out : in, to, count, type, root));
    calls.put("Gather",
        (out, in) -> world.Gather(out, from, count, type, in, to, count, type, root));
    calls.put("Gatherv", (out, in) -> world.Gatherv(
        out, from, counts[rank], type, in, to, counts, places, type, root));
    calls.put("Scatter",
        (out, in) -> world.Scatter(out, from, count, type, in, to, elements, basic, root));
    calls.put("Scatterv", (out, in) -> world.Scatterv(
        out, from, counts, places, type, in, to, counts[rank], type, root));
    calls.put("Allgather",
        (out, in) -> world.Allgather(out, from, elements, basic, in, to, count, type));
    calls.put("Allgatherv in place", (out, in) -> world.Allgatherv(
        in, from, counts[rank], type, in, to, counts, places, type));
    calls.put("Alltoall", (out, in) -> world.Alltoall(out, from, count, type, in, to, count, type));
    calls.put("Alltoallv", (out, in) -> world.Alltoallv(
        out, from, counts, places, type, in, to, own, places, type));
    calls.put("Reduce", (out, in) -> world.Reduce(out, from, in, to, count, type, op, root));
    calls.put("Allreduce", (out, in) -> world.Allreduce(out, from, in, to, count, type, op));
    calls.put("Allreduce in place", (out, in) -> world.Allreduce(in, to, in, to, count, type, op));
    calls.put("Allreduce with overlap",
        (out, in) -> world.Allreduce(in, from, in, to, count, type, op));
    calls.put("Allreduce by function",
        (out, in) -> world.Allreduce(out, from, in, to, count, type, first));
    calls.put("Iallreduce",
        (out, in) -> world.Iallreduce(out, from, in, to, count, type, op).Wait());
    calls.put("Iallgather",
        (out, in) -> world.Iallgather(out, from, count, type, in, to, count, type).Wait());
    calls.put("Scan", (out, in) -> world.Scan(out, from, in, to, count, type, op));
    calls.put("Reduce_scatter",
        (out, in) -> world.Reduce_scatter(out, from, in, to, counts, type, op));
    return calls;
  }

  private static int[][] numbered(int rows, int columns) {
    int[][] matrix = new int[rows][columns];
    for (int i = 0; i < rows * columns; i++) {
      matrix[i / columns][i % columns] = i;
    }
    return matrix;
  }

  /** Passes the items to this very rank. */
  private int[] ints(Object buffer, int offset, int count) {
    int[] found = new int[count];
    world.Sendrecv(buffer, offset, count, MPI.INT, rank, 0, found, 0, count, MPI.INT, rank, 0);
    return found;
  }

  private static void refuses(Runnable call, String... words) {
    try {
      call.run();
    } catch (MPIException e) {
      expect(Arrays.stream(words).allMatch(e.getMessage()::contains), e.getMessage());
      return;
    }
    throw new AssertionError("nothing was thrown about " + Arrays.toString(words));
  }

  public void refusals() {
    int[][][] holed = {{{1, 2}, {3}}, {{}, null, {4}}, null};
    expect(Arrays.equals(ints(holed, 1, 2), new int[] {2, 3}), "a later null row matters");
    refuses(() -> world.Send(holed, 1, 3, MPI.INT, rank, 0), "row [1][1]", "null");
    refuses(() -> world.Send(holed, 3, 1, MPI.INT, rank, 0), "row [1][1]", "null");
    holed[1][1] = new int[0];
    refuses(() -> world.Recv(holed, 0, 5, MPI.INT, rank, 0), "row [2]", "null");
    int[][] matrix = numbered(3, 4);
    refuses(() -> world.Send(matrix, 5, 8, MPI.INT, rank, 0), "5 to 12", "has 12");
    refuses(() -> world.Send(matrix, -1, 2, MPI.INT, rank, 0), "offset is -1");
    refuses(() -> world.Send(matrix, 0, -2, MPI.INT, rank, 0), "count is -2");
    Datatype backwards = Datatype.Vector(2, 1, -7, MPI.INT);
    refuses(() -> world.Send(matrix, 2, 1, backwards, rank, 0), "-5 to 2", "has 12");
    refuses(() -> world.Send(matrix, 0, 1, MPI.FLOAT, rank, 0), "int[][]", "MPI.INT");
    refuses(() -> world.Alltoall(matrix, 0, 12, MPI.INT, matrix, 0, 13, MPI.INT), "has 12");
    refuses(() -> world.Send(DoubleBuffer.allocate(4), 0, 1, MPI.INT, rank, 0), "MPI.DOUBLE");
    DoubleBuffer fixed = DoubleBuffer.allocate(4).asReadOnlyBuffer();
    refuses(() -> world.Irecv(fixed, 0, 1, MPI.DOUBLE, rank, 0), "read-only");
    matrix[2] = matrix[0];
    expect(Arrays.equals(ints(matrix, 7, 3), new int[] {7, 0, 1}), "a row is not sent twice");
    refuses(() -> world.Irecv(matrix, 0, 12, MPI.INT, rank, 0), "same array");
    refuses(() -> world.Allreduce(new int[12], 0, matrix, 0, 12, MPI.INT, MPI.SUM), "same array");
  }

  public void textAndObjects() {
    char[] text = new char[4];
    world.Sendrecv(
        CharBuffer.wrap("a text"), 2, 4, MPI.CHAR, rank, 0, text, 0, 4, MPI.CHAR, rank, 0);
    expect(new String(text).equals("text"), "a wrapped string gives " + new String(text));
    int[][] in = new int[3][];
    world.Sendrecv(numbered(3, 4), 1, 2, MPI.OBJECT, rank, 0, in, 0, 2, MPI.OBJECT, rank, 0);
    expect(in[1][3] == 11 && in[2] == null, "MPI.OBJECT does not count rows");
  }

  /** Two matrices, or a matrix and an array, that have rows in common. */
  public void sharedRows() {
    int columns = 20_000;
    for (int shift = 0; shift < 3; shift++) {
      int[][] out = numbered(3, columns);
      int[][] in = {out[shift], out[(shift + 1) % 3], out[(shift + 2) % 3]};
      world.Allreduce(out, 0, in, 0, 3 * columns, MPI.INT, MPI.SUM);
      int[] sums = IntStream.range(0, 3 * columns).map(it -> it * size).toArray();
      expect(Arrays.equals(ints(in, 0, sums.length), sums), "rows shifted by " + shift);
    }
    int[][] matrix = numbered(3, columns);
    world.Allreduce(matrix[1], 0, matrix, columns + 9_000, columns, MPI.INT, MPI.MAX);
    int[] row = IntStream.range(columns, 2 * columns).toArray();
    expect(Arrays.equals(ints(matrix, columns + 9_000, columns), row), "a row of the matrix");
  }

  /** Each call sees the rows that the matrix has then, however like the last call it is. */
  public void changingRows() {
    Random random = new Random(SEED);
    int[][] matrix = numbered(12, 5);
    for (int step = 0; step < 3000; step++) {
      int one = random.nextInt(matrix.length);
      int other = random.nextInt(matrix.length);
      int[] moved = matrix[one];
      matrix[one] = matrix[other];
      matrix[other] = step % 3 == 0 ? random.ints(random.nextInt(9)).toArray() : moved;
      int[] flat = Arrays.stream(matrix).flatMapToInt(Arrays::stream).toArray();
      int first = Math.min(flat.length, 7 * random.nextInt(2));
      int end = Math.min(flat.length, 20 + 9 * random.nextInt(2));
      expect(Arrays.equals(ints(matrix, first, end - first), Arrays.copyOfRange(flat, first, end)),
          "step " + step + " sent other rows");
    }
  }

  /** A receive fills the rows that were there when it started, even if nothing else holds them. */
  public void rowsReplacedMeanwhile() throws InterruptedException {
    int[][] matrix = new int[50][300];
    int[] kept = matrix[49];
    Request request = world.Irecv(matrix, 0, 15_000, MPI.INT, rank, 0);
    Arrays.fill(matrix, null);
    System.gc();
    world.Send(numbered(1, 15_000)[0], 0, 15_000, MPI.INT, rank, 0);
    request.Wait();
    expect(kept[299] == 14_999, "the old row was not filled");

    Arrays.setAll(matrix, it -> new int[300]);
    AtomicBoolean isDone = new AtomicBoolean();
    Thread replacer = new Thread(() -> {
      for (Random random = new Random(SEED); !isDone.get(); Thread.yield()) {
        matrix[random.nextInt(50)] = new int[200 + random.nextInt(200)];
      }
    });
    replacer.start();
    try {
      for (int i = 0; i < 100; i++) {
        world.Sendrecv_replace(matrix, 0, 10_000, MPI.INT, rank, 0, rank, 0);
        expect(Arrays.equals(ints(matrix, 0, 10_000), new int[10_000]), "foreign bytes were read");
      }
    } finally {
      isDone.set(true);
      replacer.join();
    }
  }
}
