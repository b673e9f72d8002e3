package openmpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** Point-to-point calls and requests. Each rank sends to the next. */
public class Messages extends Suite {
  private static final int[] LENGTHS = {0, 1, 129, 1025, 70_000, 1_200_000};

  public Messages() throws MPIException {}

  private static int[] data(int sender, int length) {
    return IntStream.range(0, length).map(i -> 31 * i + sender).toArray();
  }

  private static IntBuffer direct(int... values) {
    return MPI.newIntBuffer(values.length).put(values);
  }

  private static int[] ints(IntBuffer buffer) {
    int[] values = new int[buffer.capacity()];
    buffer.duplicate().clear().get(values);
    return values;
  }

  public void everyKindOfBufferCarriesEveryLength() throws Exception {
    for (int length : LENGTHS) {
      int[] mine = data(rank, length);
      ByteBuffer bytes = MPI.newByteBuffer(4 * length);
      bytes.asIntBuffer().put(mine);
      for (Object out : List.of(mine, direct(mine), IntBuffer.wrap(mine), bytes)) {
        int[] in = new int[length + 2];
        Arrays.fill(in, -1);
        Status status = world.sendRecv(
            out, length, MPI.INT, next, 5, MPI.slice(in, 1), length + 1, MPI.INT, previous, 5);
        equal(data(previous, length), Arrays.copyOfRange(in, 1, length + 1));
        equal(List.of(-1, -1), List.of(in[0], in[length + 1]));
        equal(List.of(previous, 5, length, MPI.SUCCESS, 0), List.of(status.getSource(),
            status.getTag(), status.getCount(MPI.INT), status.getError(), status.getIndex()));
      }
    }
  }

  public void replacingWorksInOneBuffer() throws Exception {
    for (int length : LENGTHS) {
      int[] array = data(rank, length);
      IntBuffer buffer = direct(array);
      world.sendRecvReplace(array, length, MPI.INT, next, 0, previous, 0);
      world.sendRecvReplace(buffer, length, MPI.INT, next, 0, previous, 0);
      equal(data(previous, length), array);
      equal(array, ints(buffer));
      int[] own = data(rank, length + 1);
      world.sendRecv(
          own, length, MPI.INT, next, 0, MPI.slice(own, 1), length, MPI.INT, previous, 0);
      equal(array, Arrays.copyOfRange(own, 1, length + 1));
    }
  }

  public void everyModeDeliversInOrder() throws Exception {
    byte[] attached = new byte[1000];
    MPI.attachBuffer(attached);
    IntBuffer in = MPI.newIntBuffer(12);
    Request[] receives = new Request[12];
    for (int i = 0; i < receives.length; i++) {
      receives[i] = world.iRecv(MPI.slice(in, i), 1, MPI.INT, previous, MPI.ANY_TAG);
    }
    world.barrier();
    world.send(new int[] {0}, 1, MPI.INT, next, 0);
    world.sSend(new int[] {1}, 1, MPI.INT, next, 1);
    world.rSend(new int[] {2}, 1, MPI.INT, next, 2);
    world.bSend(new int[] {3}, 1, MPI.INT, next, 3);
    Request.waitAll(new Request[] {
      world.iSend(direct(4), 1, MPI.INT, next, 4), world.isSend(direct(5), 1, MPI.INT, next, 5),
      world.irSend(direct(6), 1, MPI.INT, next, 6), world.ibSend(direct(7), 1, MPI.INT, next, 7)});
    Prequest[] persistent = {
      world.sendInit(direct(8), 1, MPI.INT, next, 8),
      world.sSendInit(direct(9), 1, MPI.INT, next, 9),
      world.rSendInit(direct(10), 1, MPI.INT, next, 10),
      world.bSendInit(direct(11), 1, MPI.INT, next, 11)};
    Prequest.startAll(persistent);
    Request.waitAll(persistent);
    int[] tags = Arrays.stream(Request.waitAllStatus(receives)).mapToInt(Status::getTag).toArray();
    equal(IntStream.range(0, 12).toArray(), tags);
    equal(tags, ints(in));
    check(MPI.detachBuffer() == attached && MPI.detachBuffer() == null, "the attached buffer");
    fails(MPI.ERR_BUFFER, () -> world.bSend(new byte[5000], 5000, MPI.BYTE, next, 0));
    world.bSend(tags, 1, MPI.INT, next, 0);
    equal(1, world.recv(tags, 2, MPI.INT, previous, 0).getCount(MPI.INT));
  }

  public void persistentRequestsReadTheBufferAtEachStart() throws Exception {
    DoubleBuffer out = MPI.newDoubleBuffer(1);
    DoubleBuffer in = MPI.newDoubleBuffer(1);
    Prequest send = world.sendInit(out, 1, MPI.DOUBLE, next, 0);
    Prequest receive = world.recvInit(in, 1, MPI.DOUBLE, previous, 0);
    for (int step = 0; step < 3; step++) {
      out.put(0, step + rank / 8.0);
      receive.start();
      fails(MPI.ERR_REQUEST, receive::start);
      send.start();
      receive.waitFor();
      send.waitFor();
      equal(step + previous / 8.0, in.get(0));
      check(!receive.isNull() && receive.test(), "inactive, but not null");
    }
    receive.free();
    check(receive.isNull(), "freed");
    fails(MPI.ERR_REQUEST, receive::start);
  }

  public void arraysAndMatricesServeCallsThatDoNotBlock() throws Exception {
    MPI.attachBuffer(new byte[1000]);
    int[][] out = {{rank}, {}, {1, 2}};
    int[][][] in = {new int[2][2], new int[2][2], new int[2][2], new int[2][2]};
    Request[] receives = new Request[in.length];
    Prequest[] again = new Prequest[in.length];
    for (int i = 0; i < in.length; i++) {
      receives[i] = world.iRecv(in[i], 4, MPI.INT, previous, i);
      again[i] = world.recvInit(in[i], 4, MPI.INT, previous, i);
    }
    world.barrier();
    Request.waitAll(new Request[] {
      world.iSend(out, 3, MPI.INT, next, 0), world.isSend(out, 3, MPI.INT, next, 1),
      world.irSend(out, 3, MPI.INT, next, 2), world.ibSend(out, 3, MPI.INT, next, 3)});
    Request.waitAll(receives);
    for (int[][] matrix : in) {
      equal(new int[][] {{previous, 1}, {2, 0}}, matrix);
    }
    Prequest[] sends = {
      world.sendInit(out, 3, MPI.INT, next, 0), world.sSendInit(out, 3, MPI.INT, next, 1),
      world.rSendInit(out, 3, MPI.INT, next, 2), world.bSendInit(out, 3, MPI.INT, next, 3)};
    out[2] = new int[] {3, 4};
    Prequest.startAll(again);
    world.barrier();
    Prequest.startAll(sends);
    Request.waitAll(sends);
    Request.waitAll(again);
    for (int[][] matrix : in) {
      equal(new int[][] {{previous, 3}, {4, 0}}, matrix);
    }
    MPI.detachBuffer();
    Request row = world.iRecv(in[0][1], 2, MPI.INT, previous, 4);
    world.iSend(out[2], 2, MPI.INT, next, 4).waitFor();
    row.waitFor();
    equal(out[2], in[0][1]);
    in[0][0] = new int[2];
    world.send(out, 3, MPI.INT, next, 5);
    Message message = new Message();
    message.mProbe(previous, 5, world);
    message.imRecv(in[0], 4, MPI.INT).waitFor();
    equal(new int[][] {{previous, 3}, {4, 4}}, in[0]);
    world.iSend(null, 0, MPI.INT, MPI.PROC_NULL, 0).waitFor();
    fails(MPI.ERR_BUFFER, () -> world.iRecv(out, 4, MPI.INT, previous, 0));
  }

  public void testsSayNotYetAndThenComplete() throws Exception {
    Request[] all = new Request[8];
    for (int i = 0; i < all.length; i++) {
      all[i] = world.iRecv(MPI.newIntBuffer(1), 1, MPI.INT, rank, i);
    }
    check(!all[0].test() && all[0].testStatus() == null && all[0].getStatus() == null, "one");
    check(Request.testAnyStatus(all) == null && Request.testAny(all) == MPI.UNDEFINED, "any");
    check(!Request.testAll(all) && Request.testAllStatus(all) == null, "all");
    check(Request.testSome(all).length + Request.testSomeStatus(all).length == 0, "some");
    List<Callable<Integer>> ways = List.of(
        () -> Request.waitAny(all), () -> Request.waitAnyStatus(all).getIndex(),
        () -> Request.testAny(all), () -> Request.testAnyStatus(all).getTag(),
        () -> Request.waitSome(all)[0], () -> Request.waitSomeStatus(all)[0].getIndex(),
        () -> Request.testSome(all)[0], () -> Request.testSomeStatus(all)[0].getIndex());
    for (int i = all.length - 1; i >= 0; i--) {
      world.sSend(new int[1], 1, MPI.INT, rank, i);
      equal(i, all[i].getStatus().getTag());
      check(!all[i].isNull(), "getStatus leaves it active");
      equal(i, ways.get(i).call());
      check(all[i].isNull(), "completed");
    }
    equal(MPI.UNDEFINED, Request.waitAny(all));
    equal(MPI.UNDEFINED, Request.testAnyStatus(all).getIndex());
    check(Request.waitSome(all) == null && Request.testSome(all) == null, "none is active");
    check(Request.testAll(all), "all are inactive");
    Status empty = MPI.REQUEST_NULL.waitStatus();
    equal(List.of(MPI.ANY_SOURCE, MPI.ANY_TAG, 0),
        List.of(empty.getSource(), empty.getTag(), empty.getCount(MPI.INT)));
    fails(MPI.ERR_REQUEST, () -> Request.waitAll(new Request[1]));
    fails(MPI.ERR_REQUEST, () -> Request.waitAny(new Request[100]));
    fails(MPI.ERR_REQUEST, all[0]::cancel);
  }

  public void cancelledAndFreedRequests() throws Exception {
    Request unmatched = world.iRecv(MPI.newIntBuffer(1), 1, MPI.INT, previous, 9);
    unmatched.cancel();
    Status status = unmatched.waitStatus();
    check(status.isCancelled(), "cancelled");
    status.setCancelled(false);
    check(!status.isCancelled(), "set");
    Request freed = world.iSend(direct(rank), 1, MPI.INT, next, 1);
    freed.free();
    freed.free();
    int[] in = new int[1];
    world.recv(in, 1, MPI.INT, previous, 1);
    check(freed.isNull() && in[0] == previous, "a freed send is delivered");
  }

  public void procNullMovesNothing() throws Exception {
    int[] in = {7};
    world.send(in, 1, MPI.INT, MPI.PROC_NULL, 0);
    Message message = new Message();
    for (Status status : List.of(
        world.recv(in, 1, MPI.INT, MPI.PROC_NULL, 0), world.probe(MPI.PROC_NULL, 0),
        message.mProbe(MPI.PROC_NULL, 0, world))) {
      equal(List.of(MPI.PROC_NULL, MPI.ANY_TAG, 0),
          List.of(status.getSource(), status.getTag(), status.getCount(MPI.INT)));
    }
    check(message.isNoProc() && !message.isNull(), "no process");
    equal(MPI.PROC_NULL, message.mRecv(in, 1, MPI.INT).getSource());
    check(message.isNull() && in[0] == 7, "nothing arrived");
  }

  public void aMatchedMessageIsHiddenFromOtherReceives() throws Exception {
    for (int length : LENGTHS) {
      Message message = new Message();
      check(message.isNull() && message.imProbe(previous, 3, world) == null, "nothing yet");
      world.barrier();
      Request first = world.isSend(direct(data(rank, length)), length, MPI.INT, next, 3);
      Request second = world.iSend(direct(-1), 1, MPI.INT, next, 3);
      equal(length, message.mProbe(MPI.ANY_SOURCE, MPI.ANY_TAG, world).getCount(MPI.INT));
      world.barrier();
      first.cancel();
      int[] in = new int[1];
      world.recv(in, 1, MPI.INT, MPI.ANY_SOURCE, 3);
      check(in[0] == -1 && world.iProbe(previous, 3) == null, "the receive took the second");
      world.barrier();
      fails(MPI.ERR_COUNT, () -> message.mRecv(in, -1, MPI.INT));
      IntBuffer got = MPI.newIntBuffer(length);
      Status status = message.imRecv(got, length, MPI.INT).waitStatus();
      equal(List.of(previous, 3), List.of(status.getSource(), status.getTag()));
      equal(data(previous, length), ints(got));
      check(message.isNull() && !first.waitStatus().isCancelled(), "too late to cancel");
      second.waitFor();
      fails(MPI.ERR_REQUEST, () -> message.mRecv(in, 1, MPI.INT));
    }
  }

  public void matchedMessagesFromALongQueue() throws Exception {
    Message[] messages = new Message[200];
    for (int tag = 0; tag < messages.length; tag++) {
      world.send(new int[] {tag}, 1, MPI.INT, next, tag);
    }
    for (int tag = messages.length - 1; tag >= 0; tag--) {
      messages[tag] = new Message();
      equal(tag, messages[tag].mProbe(previous, tag, world).getTag());
    }
    check(world.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG) == null, "all are set aside");
    int[] in = new int[1];
    for (int tag = 0; tag < messages.length; tag++) {
      equal(tag, messages[tag].mRecv(in, 1, MPI.INT).getTag());
      equal(tag, in[0]);
    }
  }

  public void threadsEachGetTheMessageThatTheyProbed() throws Exception {
    Intracomm comm = world.dup();
    Callable<Integer> drain = () -> {
      int lengths = 0;
      for (int i = 0; i < 50; i++) {
        Message message = new Message();
        int[] in = new int[message.mProbe(MPI.ANY_SOURCE, 0, comm).getCount(MPI.INT)];
        message.mRecv(in, in.length, MPI.INT);
        equal(data(in.length, in.length), in);
        lengths += in.length;
      }
      return lengths;
    };
    ExecutorService pool = Executors.newFixedThreadPool(3);
    List<Future<Integer>> sums =
        List.of(pool.submit(drain), pool.submit(drain), pool.submit(drain));
    pool.shutdown();
    for (int length = 0; length < 150; length++) {
      comm.send(data(length, length), length, MPI.INT, next, 0);
    }
    equal(149 * 150 / 2, sums.get(0).get() + sums.get(1).get() + sums.get(2).get());
    comm.free();
  }

  public void mistakesHaveTheirClassAndNameTheRemedy() throws Exception {
    int[] one = new int[1];
    String text = fails(MPI.ERR_RANK, () -> world.send(one, 1, MPI.INT, size, 0));
    check(text.startsWith("MPI_ERR_RANK: rank " + rank + ": send: the destination is " + size)
        && text.contains("; pass"), text);
    fails(MPI.ERR_RANK, () -> world.send(one, 1, MPI.INT, MPI.ANY_SOURCE, 0));
    fails(MPI.ERR_RANK, () -> world.recv(one, 1, MPI.INT, -3, 0));
    fails(MPI.ERR_TAG, () -> world.send(one, 1, MPI.INT, next, MPI.ANY_TAG));
    fails(MPI.ERR_TAG, () -> world.iProbe(next, -2));
    fails(MPI.ERR_COUNT, () -> world.send(one, -1, MPI.INT, next, 0));
    fails(MPI.ERR_TYPE, () -> world.send(one, 1, MPI.DATATYPE_NULL, next, 0));
    fails(MPI.ERR_BUFFER, () -> world.send(one, 2, MPI.INT, next, 0));
    fails(MPI.ERR_BUFFER, () -> world.iRecv(direct(0), 1, MPI.LONG, next, 0));
    fails(MPI.ERR_BUFFER, () -> world.recv(null, 1, MPI.INT, next, 0));
    throwsA(IllegalArgumentException.class,
        () -> world.iSend(IntBuffer.wrap(one), 1, MPI.INT, next, 0));
    world.send(new int[2], 2, MPI.INT, next, 0);
    world.send(new int[2], 2, MPI.INT, next, 0);
    fails(MPI.ERR_TRUNCATE, () -> world.recv(one, 1, MPI.INT, previous, 0));
    fails(MPI.ERR_TRUNCATE, world.iRecv(direct(0), 1, MPI.INT, previous, 0)::waitFor);
  }
}
