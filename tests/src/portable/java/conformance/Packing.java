package conformance;

import mpi.Datatype;
import mpi.MPI;
import mpi.Request;
import mpi.Status;
import mpjbuf.Buffer;
import mpjbuf.BufferFactory;
import mpjbuf.RawBuffer;

/** Pack, Unpack and MPI.PACKED with MPJ Express's buffers. */
final class Packing extends Suite {
  private static final int CAPACITY = 1 << 18;

  public void randomTypesSurviveTheTrip() {
    for (int round = 0; round < 20; round++) {
      Buffer out = newBuffer(MPI.SEND_OVERHEAD);
      Store[] targets = new Store[3];
      Placement[] places = new Placement[targets.length];
      int position = 0;
      for (int part = 0; part < targets.length; part++) {
        Kind kind = drawFrom(Kind.values());
        TypeMap type = TypeMap.draw(random, kind, 2, true);
        Placement at = new Placement(random, type, false, random.nextInt(6));
        trial = at.toString();
        long salt = random.nextLong();
        int end = world.Pack(Store.noisy(kind, at.length, salt, rank).buffer,
            at.offset, at.counts[0], type.datatype, out, position);
        expect(kind == Kind.OBJECT
            || end - position <= world.Pack_size(at.counts[0], type.datatype),
            "Pack took more than Pack_size");
        position = end;
        places[part] = at;
        targets[part] = Store.noisy(kind, at.length, ~salt, rank);
        for (int n = 0; n < at.elements(0); n++) {
          int index = at.index(0, n);
          targets[part].expected[index] = kind.narrow(Store.noise(salt, previous, index));
        }
      }

      Buffer in = pass(out, position, round % 2 == 0);
      int read = 0;
      for (int part = 0; part < targets.length; part++) {
        Placement at = places[part];
        trial = at.toString();
        read = world.Unpack(
            in, read, targets[part].buffer, at.offset, at.counts[0], at.type.datatype);
        targets[part].verify("the unpacked data");
      }
      BufferFactory.destroy(out.getStaticBuffer());
      in.free();
    }
  }

  public void unpackReadsAtThePositionGiven() {
    Buffer out = newBuffer(MPI.SEND_OVERHEAD);
    int middle = world.Pack(ints(1, 2, 3), 0, 3, MPI.INT, out, 0);
    int end = world.Pack(new double[] {0.5}, 0, 1, MPI.DOUBLE, out, middle);
    Buffer in = pass(out, end, true);
    double[] half = new double[1];
    equal(end, world.Unpack(in, middle, half, 0, 1, MPI.DOUBLE), "the position");
    int[] got = new int[5];
    equal(middle, world.Unpack(in, 0, got, 0, 1, everyOther(3)), "the position");
    equal(new Object[] {0.5, ints(1, 0, 2, 0, 3)}, new Object[] {half[0], got}, "the data");
  }

  public void packedDataIsBroadcast() {
    Buffer buffer = newBuffer(MPI.SEND_OVERHEAD);
    int[] length = {rank == 0 ? world.Pack(ints(4, 5), 0, 2, MPI.INT, buffer, 0) : 0};
    world.Bcast(length, 0, 1, MPI.INT, 0);
    world.Bcast(buffer, 0, length[0], MPI.PACKED, 0);
    int[] got = new int[2];
    world.Unpack(buffer, 0, got, 0, 2, MPI.INT);
    equal(ints(4, 5), got, "the data");
  }

  private static Datatype everyOther(int count) {
    Datatype type = Datatype.Vector(count, 1, 2, MPI.INT);
    type.Commit();
    return type;
  }

  private Buffer pass(Buffer out, int length, boolean blocking) {
    Buffer in = newBuffer(MPI.RECV_OVERHEAD);
    Request send = world.Isend(out, 0, length, MPI.PACKED, next, 0);
    int probed = world.Probe(previous, 0).Get_count(MPI.PACKED);
    Status status = blocking
        ? world.Recv(in, 0, probed, MPI.PACKED, previous, 0)
        : world.Irecv(in, 0, CAPACITY, MPI.PACKED, previous, 0).Wait();
    equal(probed, status.Get_count(MPI.PACKED), "the count");
    send.Wait();
    return in;
  }

  private static Buffer newBuffer(int overhead) {
    RawBuffer memory = BufferFactory.create(CAPACITY + overhead);
    expect(memory.getCapacity() >= CAPACITY + overhead, "the buffer is too small");
    return new Buffer(memory, overhead, CAPACITY + overhead);
  }
}
