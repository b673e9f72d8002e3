package conformance;

import conformance.TypeMap.Constructor;
import java.util.Arrays;
import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** Each constructor, over random nested types, against the standard's type maps. */
final class Datatypes extends Suite {
  private static final int TRIALS = 45;

  public void contiguous() {
    property(Constructor.CONTIGUOUS);
  }

  public void vector() {
    property(Constructor.VECTOR);
  }

  public void hvector() {
    property(Constructor.HVECTOR);
  }

  public void indexed() {
    property(Constructor.INDEXED);
  }

  public void hindexed() {
    property(Constructor.HINDEXED);
  }

  public void struct() {
    property(Constructor.STRUCT);
  }

  public void markers() {
    property(Constructor.MARKED);
  }

  public void basicTypesAtEverySmallSize() {
    for (Kind kind : Kind.values()) {
      TypeMap type = TypeMap.basic(kind);
      verifyBounds(type);
      equal(kind == Kind.OBJECT ? 0 : kind.bytes, type.datatype.getByteSize(), "getByteSize");
      equal(kind.code, type.datatype.getType(), "getType");
      for (int length = 0; length * kind.bytes <= 72; length++) {
        pass(kind, type, type, length);
      }
    }
  }

  public void largeMessages() {
    for (int depth = 0; depth < 3; depth++) {
      Kind kind = drawFrom(Kind.LONG, Kind.DOUBLE);
      pass(kind, TypeMap.draw(random, kind, Math.min(depth, 1), false),
          TypeMap.draw(random, kind, depth / 2, true), LARGE_BYTES / kind.bytes + 1);
    }
  }

  /** Long enough to travel in pieces, also with a row of a power of two. */
  public void longColumns() {
    for (int width : ints(3, 32)) {
      int rows = 9000 + random.nextInt(100);
      Datatype column = Datatype.Vector(rows, 1, width, MPI.LONG);
      column.Commit();
      long[] from = new long[rows * width];
      long[] to = new long[from.length];
      long[] expected = new long[from.length];
      Arrays.setAll(from, i -> i + rank);
      Arrays.setAll(expected, i -> i % width == 2 ? i - 1 + previous : 0);
      world.Sendrecv(from, 1, 1, column, next, 0, to, 2, 1, column, previous, 0);
      expect(Arrays.equals(expected, to), "a column of " + width + " differs");
    }
  }

  /** As a list of blocks, it would take gigabytes. */
  public void nestedTypesAreNotExpanded() {
    Datatype type = Datatype.Indexed(ints(1, 1), ints(2, 0), MPI.BYTE);
    for (int level = 0; level < 3; level++) {
      type = Datatype.Hvector(400, 1, level + 1, type);
    }
    equal(2 * 400 * 400 * 400, type.Size(), "the size");
    Datatype deep = Datatype.Indexed(ints(1, 1, 1, 1, 1), ints(8, 6, 4, 2, 0), MPI.INT);
    int levels = 3000;
    for (int level = 0; level < levels; level++) {
      deep = Datatype.Struct(ints(1, 1), ints(0, 10 + 2 * level), new Datatype[] {deep, MPI.INT});
    }
    int[] got = new int[5 + levels];
    int[] expected = new int[got.length];
    Arrays.setAll(expected, i -> i < 5 ? 8 - 2 * i : 2 * i);
    world.Sendrecv(upTo(2 * got.length), 0, 1, deep, next, 0, got, 0, got.length, MPI.INT,
        previous, 0);
    equal(expected, got, "the message");
  }

  /** The standard's example of explicit bounds, with an element in place of four bytes. */
  public void markersAreSticky() {
    Datatype marked = Datatype.Struct(
        ints(1, 1, 1), ints(-3, 0, 6), new Datatype[] {MPI.LB, MPI.INT, MPI.UB});
    Datatype two = Datatype.Contiguous(2, marked);
    equal(ints(-3, 15, 18, 2), ints(two.Lb(), two.Ub(), two.Extent(), two.Size()), "the bounds");
  }

  public void constructorsCopyTheirArguments() {
    int[] lengths = {1, 1};
    int[] places = {2, 0};
    Datatype inner = Datatype.Indexed(lengths, places, MPI.INT);
    Datatype outer = Datatype.Contiguous(1, inner);
    outer.Commit();
    lengths[0] = 0;
    places[1] = 1;
    inner.free();
    int[] got = new int[2];
    Request receive = world.Irecv(got, 0, 2, MPI.INT, previous, 0);
    world.Send(ints(10, 11, 12), 0, 1, outer, next, 0);
    outer.finalize();
    receive.Wait();
    equal(ints(12, 10), got, "the message");
  }

  public void pairTypesHoldTwoElements() {
    for (Datatype pair : List.of(MPI.SHORT2, MPI.INT2, MPI.LONG2, MPI.FLOAT2, MPI.DOUBLE2)) {
      equal(ints(2, 2), ints(pair.Size(), pair.Extent()), "size and extent");
    }
  }

  private void property(Constructor constructor) {
    for (int i = 0; i < TRIALS; i++) {
      Kind kind = Kind.values()[i % Kind.values().length];
      TypeMap type = TypeMap.construct(constructor, random, kind, 1 + random.nextInt(3));
      verifyBounds(type);
      TypeMap other = TypeMap.draw(random, kind, 2, true);
      pass(kind, type, other, drawLength(kind));
      if (type.isWritable()) {
        pass(kind, other, type, drawLength(kind));
      }
      verifyBounds(type);
    }
  }

  private void verifyBounds(TypeMap map) {
    trial = map.toString();
    Datatype type = map.datatype;
    equal(ints(map.size(), map.lb, map.ub, map.extent()),
        ints(type.Size(), type.Lb(), type.Ub(), type.Extent()), "size, lb, ub and extent");
  }

  /** Sends about that many elements round the ring. They may end within a receiver's item. */
  private void pass(Kind kind, TypeMap sent, TypeMap received, int length) {
    int count = received.size() == 0 && sent.size() > 0 ? 0 : ceiling(length, sent.size());
    int elements = count * sent.size();
    int room = ceiling(elements, received.size()) + random.nextInt(2);
    Placement from = new Placement(random, sent, false, count);
    Placement to = new Placement(random, received, false, room);
    trial = from + " to " + to;
    long salt = random.nextLong();
    Store source = Store.noisy(kind, from.length, salt, rank);
    Store target = Store.noisy(kind, to.length, ~salt, rank);
    for (int n = 0; n < elements; n++) {
      target.expected[to.index(0, n)] = kind.narrow(Store.noise(salt, previous, from.index(0, n)));
    }

    Status status;
    if (random.nextBoolean()) {
      Request receive = world.Irecv(target.buffer, to.offset, room, received.datatype, previous, 1);
      world.Send(source.buffer, from.offset, count, sent.datatype, next, 1);
      status = receive.Wait();
    } else {
      Request send = world.Isend(source.buffer, from.offset, count, sent.datatype, next, 1);
      verifyCounts(world.Probe(previous, 1), received, elements);
      status = world.Recv(target.buffer, to.offset, room, received.datatype, previous, 1);
      send.Wait();
    }
    verifyCounts(status, received, elements);
    source.verify("the send buffer");
    target.verify("the receive buffer");
  }

  private static void verifyCounts(Status status, TypeMap type, int elements) {
    if (type.size() > 0) {
      int items = elements % type.size() == 0 ? elements / type.size() : MPI.UNDEFINED;
      equal(items, status.Get_count(type.datatype), "Get_count");
      equal(elements, status.Get_elements(type.datatype), "Get_elements");
    }
  }

  private static int ceiling(int elements, int perItem) {
    return perItem == 0 ? 2 : (elements + perItem - 1) / perItem;
  }
}
