package openmpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import mpi.Comm;
import mpi.Count;
import mpi.Datatype;
import mpi.DoubleComplex;
import mpi.DoubleInt;
import mpi.FloatComplex;
import mpi.FloatInt;
import mpi.Int2;
import mpi.LongInt;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.ShortInt;
import mpi.Status;
import mpi.Struct;
import mpi.UserFunction;

/** Datatypes, against type maps that list every entry. */
public class Types extends Suite {
  public Types() throws MPIException {}

  private record Entry(int offset, int bytes) {}

  /** The marks are null unless a resize has set them. */
  private record Model(Datatype type, int base, List<Entry> entries, Integer lower, Integer upper) {
    int trueLb() {
      return entries.stream().mapToInt(Entry::offset).min().orElseThrow();
    }

    int trueUb() {
      return entries.stream().mapToInt(it -> it.offset + it.bytes).max().orElseThrow();
    }

    int lb() {
      return lower == null ? trueLb() : lower;
    }

    int extent() {
      int widest = entries.stream().mapToInt(Entry::bytes).max().orElseThrow();
      return upper == null ? (trueUb() - lb() + widest - 1) / widest * widest : upper - lb();
    }

    int size() {
      return entries.stream().mapToInt(Entry::bytes).sum();
    }
  }

  private static Model basic(Datatype type, int bytes) {
    return new Model(type, bytes, List.of(new Entry(0, bytes)), null, null);
  }

  private static Model blocks(Datatype type, int base, int[] lengths, int[] starts, Model... old) {
    List<Entry> entries = new ArrayList<>();
    Integer lower = null;
    Integer upper = null;
    for (int block = 0; block < lengths.length; block++) {
      Model part = old[block % old.length];
      for (int item = 0; item < lengths[block]; item++) {
        int origin = starts[block] + item * part.extent();
        part.entries.forEach(it -> entries.add(new Entry(origin + it.offset, it.bytes)));
        if (part.lower != null) {
          lower = Math.min(lower == null ? Integer.MAX_VALUE : lower, origin + part.lower);
          upper = Math.max(upper == null ? Integer.MIN_VALUE : upper, origin + part.upper);
        }
      }
    }
    return new Model(type, base, entries, lower, upper);
  }

  private static Model draw(Random random, int depth) throws MPIException {
    if (depth == 0) {
      return List.of(
          basic(MPI.BYTE, 1), basic(MPI.BOOLEAN, 1), basic(MPI.CHAR, 2), basic(MPI.SHORT, 2),
          basic(MPI.INT, 4), basic(MPI.FLOAT, 4), basic(MPI.LONG, 8), basic(MPI.DOUBLE, 8),
          new Model(MPI.SHORT_INT, 1, List.of(new Entry(0, 2), new Entry(4, 4)), null, null),
          new Model(MPI.DOUBLE_INT, 1, List.of(new Entry(0, 8), new Entry(8, 4)), null, null))
          .get(random.nextInt(10));
    }
    Model old = draw(random, depth - 1);
    Datatype of = old.type;
    int length = 1 + random.nextInt(3);
    int items = length + random.nextInt(3);
    int bytes = items * old.extent();
    int[] equal = {length, length};
    int[] uneven = {length, 1};
    return switch (random.nextInt(7)) {
      case 0 -> blocks(
          Datatype.createContiguous(length, of), old.base, new int[] {length}, new int[1], old);
      case 1 -> blocks(
          Datatype.createVector(2, length, items, of), old.base, equal, new int[] {0, bytes}, old);
      case 2 -> blocks(Datatype.createHVector(2, length, bytes + 3, of),
          old.base, equal, new int[] {0, bytes + 3}, old);
      case 3 -> blocks(Datatype.createIndexed(uneven, new int[] {items, 0}, of),
          old.base, uneven, new int[] {bytes, 0}, old);
      case 4 -> blocks(Datatype.createHIndexed(uneven, new int[] {1, bytes + 5}, of),
          old.base, uneven, new int[] {1, bytes + 5}, old);
      case 5 -> {
        Model other = draw(random, depth - 1);
        int[] starts = {0, bytes + old.trueUb()};
        yield blocks(Datatype.createStruct(uneven, starts, new Datatype[] {of, other.type}),
            1, uneven, starts, old, other);
      }
      default -> new Model(Datatype.createResized(of, -8, old.trueUb() + 24),
          old.base, old.entries, -8, old.trueUb() + 16);
    };
  }

  public void randomDatatypesMatchTheirTypeMaps() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 150; round++) {
      Model model = draw(random, 1 + round % 3);
      Datatype type = model.type;
      int base = model.base;
      equal(
          List.of(model.size() / base, model.lb() / base, model.extent() / base,
              model.trueLb() / base, (model.trueUb() - model.trueLb()) / base),
          List.of(type.getSize(), type.getLb(), type.getExtent(),
              type.getTrueLb(), type.getTrueExtent()));
      type.commit();
      byte[] memory = new byte[model.extent() + model.trueUb()];
      random.nextBytes(memory);
      ByteBuffer message = ByteBuffer.allocate(2 * model.size());
      byte[] kept = new byte[memory.length];
      for (int origin : new int[] {0, model.extent()}) {
        for (Entry entry : model.entries) {
          message.put(memory, origin + entry.offset, entry.bytes);
          System.arraycopy(memory, origin + entry.offset, kept, origin + entry.offset, entry.bytes);
        }
      }
      byte[] packed = new byte[world.packSize(2, type)];
      equal(packed.length, world.pack(memory, 2, type, packed, 0));
      equal(message.array(), packed);
      byte[] unpacked = new byte[memory.length];
      equal(packed.length, world.unpack(packed, 0, unpacked, 2, type));
      equal(kept, unpacked);
      byte[] received = new byte[memory.length];
      Status status = world.sendRecv(
          packed, packed.length, MPI.PACKED, next, 0, received, 2, type, previous, 0);
      equal(kept, received);
      equal(List.of(2, 2 * model.entries.size()),
          List.of(status.getCount(type), status.getElements(type)));
      type.free();
    }
  }

  public void aDatatypeMayReachBackFromASlice() throws Exception {
    Datatype backwards = Datatype.createVector(3, 1, -2, MPI.INT);
    backwards.commit();
    int[] squares = {0, 1, 4, 9, 16, 25};
    for (IntBuffer whole : List.of(IntBuffer.wrap(squares), MPI.newIntBuffer(6).put(squares))) {
      int[] in = new int[3];
      world.sendRecv(MPI.slice(whole, 5), 1, backwards, next, 0, in, 3, MPI.INT, previous, 0);
      equal(new int[] {25, 9, 1}, in);
      fails(MPI.ERR_BUFFER, () -> world.send(MPI.slice(whole, 3), 1, backwards, next, 0));
    }
  }

  public void partialItemsAreCountedInElements() throws Exception {
    Status status = world.sendRecv(
        new byte[20], 20, MPI.BYTE, rank, 0, new byte[32], 2, MPI.DOUBLE_INT, rank, 0);
    equal(List.of(MPI.UNDEFINED, 3, MPI.UNDEFINED), List.of(status.getCount(MPI.DOUBLE_INT),
        status.getElements(MPI.DOUBLE_INT), status.getElements(MPI.DOUBLE)));
    status.setElements(MPI.DOUBLE_INT, 4);
    equal(2, status.getCount(MPI.DOUBLE_INT));
    Count many = new Count(0);
    many.setCount(1L << 40);
    status.setElementsX(MPI.INT, many);
    equal(many, status.getElementsX(MPI.INT));
    equal(1L << 39, status.getElementsX(MPI.LONG).getCount());
    equal(MPI.UNDEFINED, status.getElements(MPI.INT));
    check(many.compareTo(new Count(1)) > 0 && !many.equals(new Count(1)), "the order of counts");
  }

  public void operationsHaveALifeCycle() throws Exception {
    Op op = new Op(new UserFunction() {}, false);
    check(!op.isCommutative() && MPI.SUM.isCommutative() && !op.isNull(), "a new operation");
    throwsA(UnsupportedOperationException.class,
        () -> Comm.reduceLocal(new int[1], new int[1], 1, MPI.INT, op));
    op.free();
    check(op.isNull(), "freed");
    fails(MPI.ERR_OP, () -> Comm.reduceLocal(new int[1], new int[1], 1, MPI.INT, op));
    fails(MPI.ERR_OP, MPI.SUM::free);
  }

  public void handlesHaveALifeCycle() throws Exception {
    Datatype pair = Datatype.createContiguous(2, MPI.INT);
    int[] data = new int[2];
    fails(MPI.ERR_TYPE, () -> world.send(data, 1, pair, rank, 0));
    fails(MPI.ERR_TYPE, () -> world.send(data, 1, pair.dup(), rank, 0));
    equal(List.of("", "MPI_DOUBLE"), List.of(pair.getName(), MPI.DOUBLE.getName()));
    pair.setName("x".repeat(100));
    equal("x".repeat(63), pair.getName());
    int key = Datatype.createKeyval();
    pair.setAttr(key, "kept");
    pair.commit();
    Datatype copy = pair.clone();
    pair.deleteAttr(key);
    check(pair.getAttr(key) == null && copy.getAttr(key).equals("kept"), "copied attributes");
    Datatype.freeKeyval(key);
    fails(MPI.ERR_KEYVAL, () -> pair.getAttr(key));
    pair.free();
    check(pair.isNull() && !copy.isNull() && MPI.DATATYPE_NULL.isNull(), "null handles");
    equal(8, world.pack(data, 1, copy, new byte[8], 0));
    fails(MPI.ERR_TRUNCATE, () -> world.pack(data, 1, copy, new byte[7], 0));
    fails(MPI.ERR_TYPE, pair::getSize);
    fails(MPI.ERR_TYPE, MPI.INT::free);
    fails(MPI.ERR_COUNT, () -> Datatype.createContiguous(-1, MPI.INT));
    equal(0, Datatype.createStruct(new int[0], new int[0], new Datatype[0]).getExtent());
  }

  /** One field and one array of each kind, and a gap. */
  private static final class Sample extends Struct {
    final int[] one = {
      addByte(), addChar(), addShort(), addInt(), addLong(), addFloat(), addDouble()};
    final int[] two = {
      setOffset(32).addByte(2), addChar(2), addShort(2), addInt(2), addLong(2), addFloat(2),
      addDouble(2)};
    final int pair = addStruct(MPI.int2);
    final int pairs = addStruct(MPI.int2, 2);
    final int number = addData(MPI.FLOAT_COMPLEX);
    final int numbers = addData(MPI.FLOAT_COMPLEX, 2);

    Sample() throws MPIException {}

    @Override
    protected View newData() {
      return new View();
    }

    final class View extends Struct.Data {
      void fill(int n) throws MPIException {
        putByte(one[0], (byte) n);
        putChar(one[1], (char) (n + 1));
        putShort(one[2], (short) (n + 2));
        putInt(one[3], n + 3);
        putLong(one[4], n + 4);
        putFloat(one[5], n + 5);
        putDouble(one[6], n + 6);
        putByte(two[0], 1, (byte) (n + 7));
        putChar(two[1], 1, (char) (n + 8));
        putShort(two[2], 1, (short) (n + 9));
        putInt(two[3], 1, n + 10);
        putLong(two[4], 1, n + 11);
        putFloat(two[5], 1, n + 12);
        putDouble(two[6], 1, n + 13);
        this.<Int2, Int2.Data>getData(MPI.int2, pair).putValue(n + 14);
        this.<Int2, Int2.Data>getData(MPI.int2, pairs, 1).putIndex(n + 15);
        getBuffer(MPI.FLOAT_COMPLEX, number).putFloat(0, n + 16);
        getBuffer(MPI.FLOAT_COMPLEX, numbers, 1).putFloat(4, n + 17);
      }

      double[] values() {
        return new double[] {
          getByte(one[0]), getChar(one[1]), getShort(one[2]), getInt(one[3]), getLong(one[4]),
          getFloat(one[5]), getDouble(one[6]), getByte(two[0], 1), getChar(two[1], 1),
          getShort(two[2], 1), getInt(two[3], 1), getLong(two[4], 1), getFloat(two[5], 1),
          getDouble(two[6], 1), getInt(pair), getInt(pairs, 3), getFloat(number),
          getBuffer().getFloat(numbers + 12)};
      }
    }
  }

  public void structsTravelWhole() throws Exception {
    Sample layout = new Sample();
    equal(new int[] {0, 1, 3, 5, 9, 17, 21}, layout.one);
    equal(new int[] {32, 34, 38, 42, 50, 66, 74}, layout.two);
    equal(List.of(90, 98, 114, 122, 144, 135), List.of(layout.pair, layout.pairs, layout.number,
        layout.numbers, layout.getExtent(), layout.getType().getSize()));
    ByteBuffer out = MPI.newByteBuffer(288);
    layout.<Sample.View>getData(out).fill(rank);
    layout.<Sample.View>getData(out, 1).fill(rank + 50);
    byte[] in = new byte[288];
    world.sendRecv(out, 2, layout.getType(), next, 0, in, 2, layout.getType(), previous, 0);
    double[] expected = new double[18];
    Arrays.setAll(expected, i -> previous + i);
    equal(expected, layout.<Sample.View>getData(in).values());
    Arrays.setAll(expected, i -> previous + 50 + i);
    equal(expected, layout.<Sample.View>getData(in, 1).values());
    throwsA(AssertionError.class, layout::addInt);
  }

  public void pairsLieWhereCPutsThem() throws Exception {
    ByteBuffer bytes = MPI.newByteBuffer(32);
    Int2.Data ints = MPI.int2.getData(bytes, 1);
    ints.putValue(1);
    ints.putIndex(2);
    equal(List.of(1, 2, 1, 2),
        List.of(ints.getValue(), ints.getIndex(), bytes.getInt(8), bytes.getInt(12)));
    ShortInt.Data shorts = MPI.shortInt.getData(bytes, 1);
    shorts.putValue((short) 3);
    shorts.putIndex(4);
    equal(List.of((short) 3, 4, (short) 3, 4),
        List.of(shorts.getValue(), shorts.getIndex(), bytes.getShort(8), bytes.getInt(12)));
    FloatInt.Data floats = MPI.floatInt.getData(bytes, 1);
    floats.putValue(5);
    floats.putIndex(6);
    equal(List.of(5f, 6, 5f, 6),
        List.of(floats.getValue(), floats.getIndex(), bytes.getFloat(8), bytes.getInt(12)));
    LongInt.Data longs = MPI.longInt.getData(bytes, 1);
    longs.putValue(7);
    longs.putIndex(8);
    equal(List.of(7L, 8, 7L, 8),
        List.of(longs.getValue(), longs.getIndex(), bytes.getLong(16), bytes.getInt(24)));
    DoubleInt.Data doubles = MPI.doubleInt.getData(bytes, 1);
    doubles.putValue(9);
    doubles.putIndex(10);
    equal(List.of(9.0, 10, 9.0, 10),
        List.of(doubles.getValue(), doubles.getIndex(), bytes.getDouble(16), bytes.getInt(24)));
  }

  public void complexNumbersAreViews() throws Exception {
    equal(List.of(2, 2), List.of(MPI.DOUBLE_COMPLEX.getExtent(), MPI.FLOAT_COMPLEX.getSize()));
    double[] doubles = new double[4];
    DoubleComplex.get(doubles).putReal(1);
    DoubleComplex.get(doubles, 1).putImag(4);
    ByteBuffer bytes = MPI.newByteBuffer(32);
    world.sendRecv(doubles, 2, MPI.DOUBLE_COMPLEX, next, 0, bytes, 4, MPI.DOUBLE, previous, 0);
    equal(new double[] {1, 4, 1, 4}, new double[] {
      DoubleComplex.get(bytes).getReal(), DoubleComplex.get(bytes, 1).getImag(),
      DoubleComplex.get(bytes.asDoubleBuffer()).getReal(),
      DoubleComplex.get(bytes.asDoubleBuffer(), 1).getBuffer().get(1)});
    float[] floats = new float[4];
    FloatComplex.get(floats).putReal(1);
    FloatComplex.get(floats, 1).putImag(4);
    world.sendRecv(floats, 2, MPI.FLOAT_COMPLEX, next, 0, bytes, 4, MPI.FLOAT, previous, 0);
    equal(new float[] {1, 4, 1, 4}, new float[] {
      FloatComplex.get(bytes).getReal(), FloatComplex.get(bytes, 1).getImag(),
      FloatComplex.get(bytes.asFloatBuffer()).getReal(),
      FloatComplex.get(bytes.asFloatBuffer(), 1).getBuffer().get(1)});
  }

  public void slicesStartAtTheirOwnElement() throws Exception {
    Object[][] kinds = {
      {MPI.slice(new byte[] {0, 9}, 1), MPI.slice(MPI.newByteBuffer(2), 1), MPI.BYTE},
      {MPI.slice(new char[] {0, 9}, 1), MPI.slice(MPI.newCharBuffer(2), 1), MPI.CHAR},
      {MPI.slice(new short[] {0, 9}, 1), MPI.slice(MPI.newShortBuffer(2), 1), MPI.SHORT},
      {MPI.slice(new int[] {0, 9}, 1), MPI.slice(MPI.newIntBuffer(2), 1), MPI.INT},
      {MPI.slice(new long[] {0, 9}, 1), MPI.slice(MPI.newLongBuffer(2), 1), MPI.LONG},
      {MPI.slice(new float[] {0, 9}, 1), MPI.slice(MPI.newFloatBuffer(2), 1), MPI.FLOAT},
      {MPI.slice(new double[] {0, 9}, 1), MPI.slice(MPI.newDoubleBuffer(2), 1), MPI.DOUBLE}};
    for (Object[] kind : kinds) {
      Datatype type = (Datatype) kind[2];
      check(!kind[0].equals(kind[1]), "9 is not 0");
      world.sendRecv(kind[0], 1, type, next, 0, kind[1], 1, type, previous, 0);
      equal(kind[0], kind[1]);
    }
    int[] in = new int[1];
    ByteBuffer bigEndian = ByteBuffer.allocate(8).putInt(4, 1);
    world.sendRecv(MPI.slice(bigEndian, 4), 1, MPI.INT, next, 0, in, 1, MPI.INT, previous, 0);
    equal(ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? 1 : 1 << 24, in[0]);
  }
}
