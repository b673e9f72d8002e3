package openmpi;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;

/** The reductions of an intracommunicator. */
public final class Reductions extends CollectiveSuite {
  /** Composes maps x -> a * x + b on 16 bits, with a in the upper half. It does not commute. */
  static final IntBinaryOperator COMPOSE = (first, then) ->
      (then >>> 16) * (first >>> 16) << 16 | (then >>> 16) * first + then & 0xffff;

  private Op op;
  private IntBinaryOperator model;

  public Reductions() throws MPIException {}

  static Op composition(int stride) {
    return new Op(new UserFunction() {
      @Override
      public void call(Object in, Object inOut, int count, Datatype type) {
        int[] first = (int[]) in;
        int[] then = (int[]) inOut;
        for (int i = 0; i < count * stride; i += stride) {
          then[i] = COMPOSE.applyAsInt(first[i], then[i]);
        }
      }
    }, false);
  }

  /** Its multiplier is odd, so that no composition forgets an earlier map. */
  static int operand(int from, int index) {
    return value(from, 0, index) * 40_503 | 1 << 16;
  }

  private IntUnaryOperator below(int end) {
    return i -> {
      int result = end == 0 ? GAP : operand(0, i);
      for (int from = 1; from < end; from++) {
        result = model.applyAsInt(result, operand(from, i));
      }
      return result;
    };
  }

  private IntBuffer own(int items) {
    return sent.of(items, i -> operand(rank, i));
  }

  /** A built-in operation takes only a predefined datatype. */
  private void withEachOp(Call check) throws Exception {
    inEachForm(() -> {
      op = composition(sent.stride);
      model = COMPOSE;
      check.run();
      if (sent.type == MPI.INT) {
        op = MPI.SUM;
        model = Integer::sum;
        check.run();
      }
    });
  }

  public void reduce() throws Exception {
    int root = size - 1;
    withEachOp(() -> {
      IntBuffer own = own(length);
      IntBuffer result = rank == root ? sent.blank(length) : null;
      either(
          () -> world.reduce(own, result, length, sent.type, op, root),
          () -> world.iReduce(own, result, length, sent.type, op, root));
      either(
          () -> world.reduce(own, length, sent.type, op, root),
          () -> world.iReduce(own, length, sent.type, op, root));
      if (rank == root) {
        same(sent.of(length, below(size)), result);
      }
      same(rank == root ? result : own(length), own);
    });
  }

  public void allReduce() throws Exception {
    withEachOp(() -> {
      IntBuffer own = own(length);
      IntBuffer result = sent.blank(length);
      either(
          () -> world.allReduce(own, result, length, sent.type, op),
          () -> world.iAllReduce(own, result, length, sent.type, op));
      same(sent.of(length, below(size)), result);
      either(
          () -> world.allReduce(own, length, sent.type, op),
          () -> world.iAllReduce(own, length, sent.type, op));
      same(result, own);
    });
  }

  public void scan() throws Exception {
    withEachOp(() -> {
      IntBuffer own = own(length);
      IntBuffer result = sent.blank(length);
      either(
          () -> world.scan(own, result, length, sent.type, op),
          () -> world.iScan(own, result, length, sent.type, op));
      same(sent.of(length, below(rank + 1)), result);
      either(
          () -> world.scan(own, length, sent.type, op),
          () -> world.iScan(own, length, sent.type, op));
      same(result, own);
    });
  }

  public void exScan() throws Exception {
    withEachOp(() -> {
      IntBuffer own = own(length);
      IntBuffer result = sent.blank(length);
      either(
          () -> world.exScan(own, result, length, sent.type, op),
          () -> world.iExScan(own, result, length, sent.type, op));
      same(sent.of(length, below(rank)), result);
      either(
          () -> world.exScan(own, length, sent.type, op),
          () -> world.iExScan(own, length, sent.type, op));
      same(rank == 0 ? own(length) : result, own);
    });
  }

  /** The first block is short, so that a result in place overwrites several. */
  public void reduceScatter() throws Exception {
    withEachOp(() -> {
      int[] counts = IntStream.range(0, size).map(to -> to == 0 ? 2 : countOf(to + 1)).toArray();
      IntBuffer own = own(Arrays.stream(counts).sum());
      IntBuffer result = sent.blank(counts[rank]);
      either(
          () -> world.reduceScatter(own, result, counts, sent.type, op),
          () -> world.iReduceScatter(own, result, counts, sent.type, op));
      int start = Arrays.stream(counts, 0, rank).sum();
      same(sent.of(counts[rank], i -> below(size).applyAsInt(start + i)), result);
      either(
          () -> world.reduceScatter(own, counts, sent.type, op),
          () -> world.iReduceScatter(own, counts, sent.type, op));
      same(result, own.slice(0, result.capacity()));
    });
  }

  public void reduceScatterBlock() throws Exception {
    withEachOp(() -> {
      IntBuffer own = own(size * length);
      IntBuffer result = sent.blank(length);
      either(
          () -> world.reduceScatterBlock(own, result, length, sent.type, op),
          () -> world.iReduceScatterBlock(own, result, length, sent.type, op));
      same(sent.of(length, i -> below(size).applyAsInt(rank * length + i)), result);
      either(
          () -> world.reduceScatterBlock(own, length, sent.type, op),
          () -> world.iReduceScatterBlock(own, length, sent.type, op));
      same(result, own.slice(0, result.capacity()));
    });
  }

  public void reduceLocal() throws Exception {
    withEachOp(() -> {
      IntBuffer later = sent.of(length, i -> operand(1, i));
      Comm.reduceLocal(sent.of(length, i -> operand(0, i)), later, length, sent.type, op);
      same(sent.of(length, below(2)), later);
    });
  }

  public void nullSendBufferMeansInPlace() throws Exception {
    int[] ones = {1};
    world.reduce(null, ones, 1, MPI.INT, MPI.SUM, 0);
    equal(rank == 0 ? size : 1, ones[0]);
    ones[0] = 1;
    world.scan(null, ones, 1, MPI.INT, MPI.SUM);
    equal(rank + 1, ones[0]);
    int[] places = IntStream.range(0, size).toArray();
    world.reduceScatterBlock(null, places, 1, MPI.INT, MPI.SUM);
    equal(rank * size, places[0]);
  }

  /** Also in the last, shorter piece, and with the last item's padding. */
  public void operandsHaveTheLengthOfTheirItems() throws Exception {
    int[] items = {0};
    Op measure = new Op(new UserFunction() {
      @Override
      public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type)
          throws MPIException {
        equal(16 * count, in.remaining());
        super.call(in, inOut, count, type);
      }

      @Override
      public void call(Object in, Object inOut, int count, Datatype type) {
        equal(16 * count, ((byte[]) inOut).length);
        items[0] += count;
      }
    }, true);
    Comm.reduceLocal(new byte[16 * LONG], new byte[16 * LONG], LONG, MPI.DOUBLE_INT, measure);
    equal(LONG, items[0]);
  }

  public void bytesAndCharsAreUnsigned() throws Exception {
    byte[] bytes = {(byte) (rank == 0 ? -1 : 1)};
    world.allReduce(bytes, 1, MPI.BYTE, MPI.MAX);
    equal(new byte[] {-1}, bytes);
    char[] chars = {rank == 0 ? Character.MAX_VALUE : 'a'};
    world.allReduce(chars, 1, MPI.CHAR, MPI.MAX);
    equal(Character.MAX_VALUE, chars[0]);
    short[] shorts = {(short) (rank - 1)};
    world.allReduce(shorts, 1, MPI.SHORT, MPI.MIN);
    equal(new short[] {-1}, shorts);
  }

  public void logicOnIntegersAndArithmeticOnBooleans() throws Exception {
    int[] ints = {size == 1 ? 1 : 2 << rank, rank};
    world.allReduce(ints, 2, MPI.INT, MPI.LAND);
    equal(new int[] {1, 0}, ints);
    boolean[] flags = {rank == 0, false};
    world.allReduce(flags, 2, MPI.BOOLEAN, MPI.MAX);
    equal(new boolean[] {true, false}, flags);
  }

  /** Each rank turns the value by a right angle. */
  public void complexNumbers() throws Exception {
    double[][] powers = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    double[] doubles = new double[2 * LONG];
    Arrays.setAll(doubles, i -> i % 2);
    world.allReduce(doubles, LONG, MPI.DOUBLE_COMPLEX, MPI.PROD);
    check(IntStream.range(0, 2 * LONG).allMatch(i -> doubles[i] == powers[size % 4][i % 2]), "i^n");
    float[] floats = {1, rank};
    world.allReduce(floats, 1, MPI.FLOAT_COMPLEX, MPI.SUM);
    equal(new float[] {size, size * (size - 1) / 2}, floats);
  }

  /** No piece's length is a multiple of 6 or 12 by itself, and the buffers are not aligned. */
  public void pairs() throws Exception {
    Datatype[] types = {MPI.INT2, MPI.SHORT_INT, MPI.FLOAT_INT, MPI.LONG_INT, MPI.DOUBLE_INT};
    for (Datatype type : types) {
      for (int count : new int[] {2, LONG / 2}) {
        ByteBuffer own = pairs(type, count, i -> (rank + i) % size / 2, i -> rank);
        ByteBuffer result = pairs(type, count, i -> 0, i -> 0);
        world.allReduce(own, result, count, type, MPI.MINLOC);
        equal(pairs(type, count, i -> 0, i -> firstWith(0, i)), result);
        world.iScan(own, count, type, MPI.MAXLOC).waitFor();
        IntUnaryOperator most = i -> Math.min(i % size + rank, size - 1) / 2;
        equal(pairs(type, count, most, i -> firstWith(most.applyAsInt(i), i)), own);
      }
    }
  }

  private int firstWith(int value, int index) {
    int from = 0;
    while ((from + index) % size / 2 != value) {
      from++;
    }
    return from;
  }

  private static ByteBuffer pairs(
      Datatype type, int count, IntUnaryOperator values, IntUnaryOperator indices)
      throws MPIException {
    int extent = type.getExtent();
    ByteBuffer pairs = MPI.slice(MPI.newByteBuffer(count * extent + 1), 1);
    for (int i = 0; i < count; i++) {
      int value = values.applyAsInt(i);
      if (type == MPI.INT2) {
        pairs.putInt(i * extent, value);
      } else if (type == MPI.SHORT_INT) {
        pairs.putShort(i * extent, (short) value);
      } else if (type == MPI.FLOAT_INT) {
        pairs.putFloat(i * extent, value);
      } else if (type == MPI.LONG_INT) {
        pairs.putLong(i * extent, value);
      } else {
        pairs.putDouble(i * extent, value);
      }
      pairs.putInt(i * extent + extent / 2, indices.applyAsInt(i));
    }
    return pairs;
  }

  public void unsuitedOperations() throws Exception {
    ByteBuffer data = MPI.newByteBuffer(16);
    Datatype derived = new Side(2).type;
    fails(MPI.ERR_OP, () -> world.allReduce(data, 1, MPI.DOUBLE, MPI.BAND));
    fails(MPI.ERR_OP, () -> world.allReduce(data, 1, MPI.DOUBLE, MPI.REPLACE));
    fails(MPI.ERR_OP, () -> world.iAllReduce(data, 1, MPI.DOUBLE_INT, MPI.SUM));
    fails(MPI.ERR_OP, () -> world.scan(data, 2, MPI.INT, MPI.MAXLOC));
    fails(MPI.ERR_OP, () -> world.allReduce(data, 1, MPI.FLOAT_COMPLEX, MPI.MAX));
    fails(MPI.ERR_OP, () -> world.allReduce(data, 1, derived, MPI.SUM));
    fails(MPI.ERR_OP, () -> world.allReduce(data, 1, MPI.INT, null));
    fails(MPI.ERR_OP, () -> Comm.reduceLocal(data, data, 1, MPI.FLOAT, MPI.LOR));
  }

  public void typesOfOneLengthAreToldApart() throws Exception {
    if (size > 1) {
      Datatype type = rank == 0 ? MPI.FLOAT : MPI.INT;
      String text = fails(MPI.ERR_OTHER, () -> world.allReduce(new int[1], 1, type, MPI.SUM));
      check(text.contains("1 MPI.FLOAT") && text.contains("1 MPI.INT"), text);
    }
  }
}
