package conformance;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import mpi.Cartcomm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.User_function;

/** Each mistake throws with the rank, the call and the values, and the job carries on. */
final class Errors extends Suite {
  private final int[] ten = new int[10];

  public void badRanksAndTags() {
    refuses("Send", () -> world.Send(ten, 0, 1, MPI.INT, size, 0), size, size - 1);
    refuses("Isend", () -> world.Isend(ten, 0, 1, MPI.INT, -77, 0), -77);
    refuses("Ssend", () -> world.Ssend(ten, 0, 1, MPI.INT, MPI.ANY_SOURCE, 0), "ANY_SOURCE");
    refuses("Recv", () -> world.Recv(ten, 0, 1, MPI.INT, 7777, 0), 7777);
    refuses("Probe", () -> world.Probe(7777, 0), 7777);
    refuses("Send_init", () -> world.Send_init(ten, 0, 1, MPI.INT, 7777, 0), 7777);
    refuses("Send", () -> world.Send(ten, 0, 1, MPI.INT, next, -77), "tag", -77);
    refuses("Send", () -> world.Send(ten, 0, 1, MPI.INT, next, MPI.ANY_TAG), "ANY_TAG");
    refuses("Irecv", () -> world.Irecv(ten, 0, 1, MPI.INT, next, -77), "tag", -77);
    refuses("Bcast", () -> world.Bcast(ten, 0, 1, MPI.INT, 7777), "root", 7777);
    refuses("Sendrecv", () -> world.Sendrecv(
        ten, 0, 1, MPI.INT, next, 0, ten, 1, 1, MPI.INT, 7777, 0), 7777);
    refuses("Sendrecv", () -> world.Sendrecv(
        ten, 0, 1, MPI.INT, next, 0, ten, 1, 77, MPI.INT, previous, 0), 77);
    refuses("Sendrecv", () -> world.Sendrecv(
        ten, 0, 77, MPI.INT, next, 0, ten, 1, 1, MPI.INT, previous, 0), 77);
    expectCleanChannel();
  }

  public void badCountsAndOffsets() {
    refuses("Send", () -> world.Send(ten, 0, -77, MPI.INT, next, 0), "count", -77);
    refuses("Send", () -> world.Send(ten, -77, 1, MPI.INT, next, 0), "offset", -77);
    refuses("Recv", () -> world.Recv(ten, 4, 7, MPI.INT, next, 0), "offset 4", "count 7", 10);
    int most = Integer.MAX_VALUE;
    refuses("Irecv", () -> world.Irecv(ten, most, most, MPI.INT, next, 0), most);
    refuses("Send", () -> world.Send(ten, 0, 1, Datatype.Vector(2, 1, 77, MPI.INT), next, 0), 77);
    refuses("Send", () -> world.Send(ten, 0, 1, Datatype.Vector(2, 1, -7, MPI.INT), next, 0), -7);
    refuses("Send", () -> world.Send(ByteBuffer.allocateDirect(39), 0, 10, MPI.INT, next, 0), 10);
    refuses("Send", () -> world.Send(new Object[3], 0, 77, MPI.OBJECT, next, 0), 77, 3);
    refuses("Allgather", () -> world.Allgather(
        ten, 0, 10, MPI.INT, new int[10 * size - 1], 0, 10, MPI.INT), 10 * size - 1);
    refuses("Allgatherv", () -> world.Allgatherv(
        ten, 0, 0, MPI.INT, ten, 0, new int[size - 1], new int[size], MPI.INT), "counts", size);
    int[] ones = new int[size];
    int[] far = new int[size];
    Arrays.fill(ones, 1);
    Arrays.fill(far, 7777);
    refuses("Alltoallv", () -> world.Alltoallv(
        ten, 0, ones, new int[size], MPI.INT, ten, 0, ones, far, MPI.INT), 7777);
    expectCleanChannel();
  }

  public void badBuffers() {
    refuses("Send", () -> world.Send(5, 0, 1, MPI.INT, next, 0), "Integer", "array");
    refuses("Send", () -> world.Send("text", 0, 1, MPI.OBJECT, next, 0), "String", "array");
    refuses("Send", () -> world.Send(null, 0, 1, MPI.INT, next, 0), "null");
    refuses("Recv", () -> world.Recv(ten, 0, 1, MPI.DOUBLE, next, 0), "int[]", "DOUBLE");
    refuses("Send", () -> world.Send(new int[2][2], 0, 4, MPI.LONG, next, 0), "int[][]", "OBJECT");
    refuses("Send", () -> world.Send(ten, 0, 1, MPI.OBJECT, next, 0), "int[]", "OBJECT");
    refuses("Send", () -> world.Send(ten, 0, 1, null, next, 0), "null");
    refuses("Send", () -> world.Send(new Object[] {new Thread()}, 0, 1, MPI.OBJECT, next, 0),
        "Thread", "Serializable");
    refuses("Recv", () -> world.Recv(
        ByteBuffer.allocateDirect(8).asReadOnlyBuffer(), 0, 1, MPI.INT, next, 0), "read-only");
    expectCleanChannel();
  }

  public void adviceFitsTheBuffer() {
    refuses("Send", () -> world.Send(new int[2][2], 0, 4, MPI.LONG, next, 0), "MPI.INT");
    refuses("Send", () -> world.Send(new Integer[1], 0, 1, MPI.INT, next, 0), "values in a flat");
    refuses("Send", () -> world.Send("text", 0, 4, MPI.CHAR, next, 0), "toCharArray");
    refuses("Send", () -> world.Send(ten, 0, 1, MPI.LONG, next, 0), "MPI.INT");
    refuses("Recv", () -> world.Recv(null, 0, 1, MPI.OBJECT, next, 0), "allocate");
    refuses("Send", () -> world.Send(ten, 0, 1, Datatype.Vector(2, 1, -7, MPI.INT), next, 0),
        "larger offset");
    sendObject(new int[2][2]);
    refuses("Recv", () -> world.Recv(new int[2][2], 0, 1, MPI.OBJECT, previous, 0),
        "of type int[][], but the buffer's elements are of type int[];");
    expectCleanChannel();
  }

  public void adviceFitsTheObject() {
    refuses("Send", () -> sendObject(this), "Errors", "let the class implement");
    refuses("Send", () -> sendObject(new ArrayList<>().subList(0, 0)), "new ArrayList<>(");
    refuses("Send", () -> sendObject(new HashMap<>().keySet()), "new HashSet<>(");
    refuses("Send", () -> sendObject(world), "send the values");
    refuses("Send", () -> sendObject((Runnable) () -> {}), "give the lambda");
    expectCleanChannel();
  }

  public void adviceFitsTheBlocks() {
    int[] ones = new int[size];
    int[] before = new int[size];
    Arrays.fill(ones, 1);
    before[size - 1] = -3;
    for (Datatype type : new Datatype[] {MPI.INT, MPI.OBJECT}) {
      Object all = type == MPI.INT ? new int[77] : new Object[77];
      if (size > 1) {
        refuses("Alltoall", () -> world.Alltoall(all, 0, 77, type, all, 0, 77, type),
            "offset 0 and count 77 for each of " + size, "one rank's block");
      }
      refuses("Allgatherv", () -> world.Allgatherv(all, 0, 1, type, all, 0, ones, before, type),
          "rank " + (size - 1) + "'s block", "negative displacement");
    }
    expectCleanChannel();
  }

  private void sendObject(Object value) {
    world.Send(new Object[] {value}, 0, 1, MPI.OBJECT, next, 0);
  }

  public void truncation() {
    for (int length : ints(11, 777, 77_777)) {
      int[] guarded = new int[12];
      int[] message = new int[length];
      Arrays.fill(message, 1);
      Request early = world.Irecv(guarded, 1, 10, MPI.INT, previous, 0);
      world.Ssend(message, 0, length, MPI.INT, next, 0);
      refuses("", early::Wait, length, 10);
      world.Isend(message, 0, length, MPI.INT, next, 0);
      refuses("Recv", () -> world.Recv(guarded, 1, 10, MPI.INT, previous, 0), length, 10);
      equal(ints(0, 0), ints(guarded[0], guarded[11]), "what lies beside the buffer");
    }
    world.Send(new String[77], 0, 77, MPI.OBJECT, next, 0);
    refuses("Recv", () -> world.Recv(new String[99], 0, 10, MPI.OBJECT, previous, 0), 77, 10);
    expectCleanChannel();
  }

  public void typesOfSenderAndReceiverDiffer() {
    for (int length : ints(1, 50_000)) {
      world.Isend(new float[length], 0, length, MPI.FLOAT, next, 0);
      refuses("Recv", () -> world.Recv(new int[length], 0, length, MPI.INT, previous, 0),
          "FLOAT", "INT");
    }
    world.Send(new String[1], 0, 1, MPI.OBJECT, next, 0);
    refuses("Recv", () -> world.Recv(new byte[999], 0, 999, MPI.BYTE, previous, 0),
        "OBJECT", "BYTE");
    sendInt(1, next, 0);
    refuses("Recv", () -> world.Recv(new Object[1], 0, 1, MPI.OBJECT, previous, 0),
        "INT", "OBJECT");
    world.Send(new String[] {"text"}, 0, 1, MPI.OBJECT, next, 0);
    refuses("Recv", () -> world.Recv(new Integer[1], 0, 1, MPI.OBJECT, previous, 0),
        "String", "Integer");
    expectCleanChannel();
  }

  public void operationsThatDoNotFitTheType() {
    double[] one = {1};
    refuses("Allreduce", () -> world.Allreduce(one, 0, one, 0, 1, MPI.DOUBLE, MPI.BAND),
        "BAND", "DOUBLE");
    refuses("Scan", () -> world.Scan(one, 0, one, 0, 1, MPI.DOUBLE, MPI.MAXLOC), "MAXLOC", "2");
    refuses("Reduce", () -> world.Reduce(
        new Long[1], 0, new Long[1], 0, 1, MPI.OBJECT, MPI.SUM, 0), "SUM", "OBJECT");
    refuses("Allreduce", () -> world.Allreduce(one, 0, one, 0, 1, MPI.DOUBLE, null), "null");
    Op freed = new Op(new User_function() {
      @Override
      public void Call(Object in, int from, Object inout, int to, int count, Datatype type) {
        throw new AssertionError("a freed operation ran");
      }
    }, true);
    freed.free();
    refuses("Allreduce", () -> world.Allreduce(one, 0, one, 0, 1, MPI.DOUBLE, freed), "free");
  }

  public void badConstructorArguments() {
    refuses("Contiguous", () -> Datatype.Contiguous(-77, MPI.INT), -77);
    refuses("Vector", () -> Datatype.Vector(1, -77, 1, MPI.INT), -77);
    refuses("Indexed", () -> Datatype.Indexed(new int[7], new int[3], MPI.INT), 7, 3);
    refuses("Struct", () -> Datatype.Struct(
        ints(1, 1), ints(0, 1), new Datatype[] {MPI.INT, MPI.DOUBLE}), "INT", "DOUBLE");
    Datatype big = Datatype.Contiguous(1 << 20, MPI.INT);
    refuses("Contiguous", () -> Datatype.Contiguous(1 << 20, big));
    refuses("Incl", () -> world.Group().Incl(ints(7777)), 7777);
    refuses("Incl", () -> world.Group().Incl(ints(0, 0)));
    refuses("Range_incl", () -> world.Group().Range_incl(new int[][] {{0, 0, 0}}), "stride");
    refuses("Split", () -> world.Split(-77, 0), -77);
    refuses("Create_cart", () -> world.Create_cart(ints(7, 11), new boolean[2], false), 77, size);
    refuses("Create_graph", () -> world.Create_graph(ints(1), ints(7777), false), 7777);
    Cartcomm line = world.Create_cart(ints(size), new boolean[1], true);
    refuses("Rank", () -> line.Rank(ints(7777)), 7777);
    refuses("Shift", () -> line.Shift(77, 1), 77);
    line.Free();
  }

  public void misusedObjects() {
    refuses("Free", world::Free, "COMM_WORLD");
    Prequest receive = world.Recv_init(ten, 0, 1, MPI.INT, previous, 0);
    receive.Start();
    refuses("Start", receive::Start, "active");
    sendInt(1, next, 0);
    expectStatus(receive.Wait(), previous, 0, 1);
  }

  /** A refused call has neither sent a message nor left a receive behind. */
  private void expectCleanChannel() {
    world.Barrier();
    sendInt(4242, next, 0);
    equal(4242, receiveInt(previous, MPI.ANY_TAG), "the next message");
  }
}
