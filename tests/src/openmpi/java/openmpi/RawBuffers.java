package openmpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import programs.buffers.Primitive;
import programs.buffers.Specimen;
import programs.buffers.Specimen.Use;

/** Any buffer is its raw bytes, whatever the datatype. The model copies bytes one at a time. */
public final class RawBuffers extends Suite {
  private static final long SEED = Long.getLong("sysvdev.test.seed", 1);
  private static final int ROUNDS = Integer.getInteger("rounds", 40);
  private static final Use READ = new Use(false, true);
  private static final Use WRITTEN = new Use(true, true);

  private final Random shared = new Random(SEED);
  private final Random own = new Random(SEED + 1 + rank);

  public RawBuffers() throws MPIException {}

  /** A datatype of equal blocks, which count bytes. */
  private record Shape(Datatype type, int blocks, int length, int stride) {
    int size() {
      return blocks * length;
    }

    /** Where a byte of a message lies in the buffer. */
    int place(int at) {
      int extent = (blocks - 1) * stride + length;
      return at / size() * extent + at % size() / length * stride + at % length;
    }

    /** The items that it takes to hold some bytes. */
    int count(int bytes) {
      return (bytes + size() - 1) / size();
    }
  }

  private Shape anyShape() throws MPIException {
    int choice = shared.nextInt(6);
    if (choice < 4) {
      Datatype[] types = {MPI.BYTE, MPI.SHORT, MPI.INT, MPI.DOUBLE};
      return new Shape(types[choice], 1, 1 << choice, 0);
    }
    int unit = choice == 4 ? 1 : 8;
    int blocks = 1 + shared.nextInt(5);
    int length = unit * (1 + shared.nextInt(11));
    int stride = length + unit * shared.nextInt(9);
    Datatype type = Datatype.createHVector(blocks, length, stride, MPI.BYTE);
    type.commit();
    return new Shape(type, blocks, length, stride);
  }

  /** Up to a length that is staged, that is kept until the wait, or that goes in fragments. */
  private int anyLength(int round) {
    return shared.nextInt(round % 16 == 15 ? 100_000 : new int[] {20, 400, 6000}[round % 3]);
  }

  /** Bytes with room for some items, in whole elements of any type. */
  private static byte[] noise(Shape shape, int count, boolean areBooleans, Random random) {
    int longs = shape.place(count * shape.size()) / Long.BYTES + 2;
    return (areBooleans ? Primitive.BOOLEAN : Primitive.BYTE).noise(Long.BYTES * longs, random);
  }

  private Primitive anyElement(boolean mayBeBoolean) {
    Primitive element = Primitive.any(own);
    return element == Primitive.BOOLEAN && !mayBeBoolean ? Primitive.DOUBLE : element;
  }

  /** What is sent may end inside an item, and inside an element of the buffer that receives it. */
  public void messages() throws MPIException {
    for (int round = 0; round < 15 * ROUNDS; round++) {
      Shape from = anyShape();
      Shape to = anyShape();
      int count = from.count(anyLength(round));
      int room = to.count(count * from.size()) + shared.nextInt(3);
      boolean areBooleans = shared.nextInt(4) == 0;
      long salt = shared.nextLong();
      byte[] sent = noise(from, count, areBooleans, new Random(salt + rank));
      byte[] wanted = noise(to, room, areBooleans, own);
      Specimen out = Specimen.any(anyElement(areBooleans), sent, READ, own);
      Specimen in;
      if (shared.nextInt(3) > 0) {
        in = Specimen.any(anyElement(areBooleans), wanted, WRITTEN, own);
        world.sendRecv(
            out.buffer(), count, from.type, next, 0, in.buffer(), room, to.type, previous, 0);
      } else {
        in = Specimen.direct(anyElement(false), wanted, WRITTEN, own);
        Request request = world.iRecv((Buffer) in.buffer(), room, to.type, previous, 0);
        world.send(out.buffer(), count, from.type, next, 0);
        request.waitFor();
      }
      byte[] arrived = noise(from, count, areBooleans, new Random(salt + previous));
      for (int at = 0; at < count * from.size(); at++) {
        wanted[to.place(at)] = arrived[from.place(at)];
      }
      in.expect(wanted, "round " + round + " from " + from + " to " + to);
      out.expect(sent, "round " + round);
    }
  }

  public void broadcastsAndPacking() throws MPIException {
    for (int round = 0; round < 3 * ROUNDS; round++) {
      Shape shape = anyShape();
      int count = shape.count(anyLength(round));
      int root = shared.nextInt(size);
      byte[] sent = noise(shape, count, false, shared);
      byte[] wanted = rank == root ? sent : noise(shape, count, false, own);
      Specimen data = Specimen.any(anyElement(false), wanted, rank == root ? READ : WRITTEN, own);
      Specimen unpacked = Specimen.any(anyElement(false), wanted, WRITTEN, own);
      world.bcast(data.buffer(), count, shape.type, root);
      byte[] packed = new byte[count * shape.size()];
      world.pack(data.buffer(), count, shape.type, packed, 0);
      world.unpack(packed, 0, unpacked.buffer(), count, shape.type);
      IntStream.range(0, packed.length).map(shape::place).forEach(it -> wanted[it] = sent[it]);
      data.expect(wanted, "bcast of " + shape + " in round " + round);
      unpacked.expect(wanted, "unpack of " + shape + " in round " + round);
    }
  }

  private interface Collective {
    void run(Object out, Object in) throws MPIException;
  }

  /** The calls that only this API has give in any form of buffer what they give in a byte[]. */
  public void collectivesLikeFlatBytes() throws MPIException {
    CartComm ring = world.createCart(new int[] {size}, new boolean[] {true}, false);
    for (int round = 0; round < ROUNDS; round++) {
      Shape shape = anyShape();
      int count = shape.count(anyLength(round) / 4);
      int room = (1 + count) * (1 + size) * shape.count(Long.BYTES);
      byte[] sent = noise(shape, room, false, own);
      byte[] before = noise(shape, room, false, own);
      for (var call : collectives(ring, shape, count).entrySet()) {
        byte[] wanted = before.clone();
        call.getValue().run(sent, wanted);
        Specimen out = Specimen.any(anyElement(false), sent, READ, own);
        Specimen in = Specimen.any(anyElement(false), before, WRITTEN, own);
        call.getValue().run(out.buffer(), in.buffer());
        in.expect(wanted, call.getKey() + " of " + shape + " in round " + round);
      }
    }
    ring.free();
  }

  private Map<String, Collective> collectives(CartComm ring, Shape shape, int count) {
    Datatype type = shape.type;
    int[] counts = IntStream.range(0, size).map(it -> count).toArray();
    int[] offsets =
        IntStream.range(0, size).map(it -> 3 + shape.place(it * count * shape.size())).toArray();
    Datatype[] types = new Datatype[size];
    Arrays.fill(types, type);
    Map<String, Collective> calls = new LinkedHashMap<>();
    calls.put("allToAllw",
        (out, in) -> world.allToAllw(out, counts, offsets, types, in, counts, offsets, types));
    calls.put("neighborAllToAll",
        (out, in) -> ring.neighborAllToAll(out, count, type, in, count, type));
    calls.put("gather", (out, in) -> world.gather(in, count, type, size - 1));
    calls.put("scatter", (out, in) -> world.scatter(in, count, type, 0));
    calls.put("allGather", (out, in) -> world.allGather(in, count, type));
    calls.put("allReduce", (out, in) -> world.allReduce(in, count, MPI.LONG, MPI.SUM));
    calls.put("exScan", (out, in) -> world.exScan(out, in, count, MPI.INT, MPI.SUM));
    calls.put("reduceScatterBlock",
        (out, in) -> world.reduceScatterBlock(in, count, MPI.SHORT, MPI.BXOR));
    calls.put("reduceLocal", (out, in) -> Comm.reduceLocal(out, in, count, MPI.INT, MPI.SUM));
    return calls;
  }

  public void rowsOfTheDatatypesOwnElement() throws MPIException {
    double[][] matrix = {{1, 2, 3}, {}, {4, 5}, {6, 7, 8, 9}};
    Datatype column = Datatype.createVector(3, 1, 3, MPI.DOUBLE);
    column.commit();
    double[][][] found = {{{0}}, {{0, 0, -1}}};
    world.sendRecv(matrix, 1, column, next, 0, found, 3, MPI.DOUBLE, previous, 0);
    equal(new double[][][] {{{1}}, {{4, 7, -1}}}, found);
  }

  public void refusals() throws Exception {
    Object[] twelveBytes = {
      new int[3], new short[2][3], new boolean[12], IntBuffer.allocate(5).position(2).slice(),
      ByteBuffer.allocateDirect(12), ByteBuffer.allocateDirect(15).asFloatBuffer(),
    };
    for (Object buffer : twelveBytes) {
      String text = fails(MPI.ERR_BUFFER, () -> world.send(buffer, 2, MPI.DOUBLE, rank, 0));
      check(text.contains("bytes 0 to 15") && text.contains("has 12"), text);
      check(!text.contains("offset"), text);
      fails(MPI.ERR_BUFFER, () -> world.recv(buffer, 13, MPI.BYTE, rank, 0));
      fails(MPI.ERR_BUFFER, () -> world.recv(buffer, Integer.MAX_VALUE, MPI.LONG, rank, 0));
      fails(MPI.ERR_COUNT, () -> world.send(buffer, -1, MPI.INT, rank, 0));
    }
    for (Object buffer : new Object[] {null, "text", new Integer[] {1}, new int[1][]}) {
      fails(MPI.ERR_BUFFER, () -> world.send(buffer, 1, MPI.INT, rank, 0));
    }
    DoubleBuffer fixed = MPI.newDoubleBuffer(2).asReadOnlyBuffer();
    fails(MPI.ERR_BUFFER, () -> world.iRecv(fixed, 1, MPI.DOUBLE, rank, 0));
    equal(null, world.iProbe(rank, 0));
  }
}
