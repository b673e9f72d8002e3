package conformance;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** The Wait and Test family, persistent requests and Cancel. */
final class Requests extends Suite {
  public void waitAndTestEndOneRequest() {
    int[] got = new int[2];
    Request[] receives = post(got);
    expect(receives[0].Test() == null && !receives[0].Is_null(), "done without a message");
    world.Barrier();
    sendInt(10, next, 0);
    sendInt(11, next, 1);
    expectStatus(eventually(receives[0]::Test), previous, 0, 1);
    expectStatus(receives[1].Wait(), previous, 1, 1);
    equal(ints(10, 11), got, "the data");
    for (Request ended : new Request[] {receives[0], receives[1], MPI.REQUEST_NULL}) {
      expect(ended.Is_null(), "an ended request is not null");
      expectEmpty(ended.Wait());
      expectEmpty(ended.Test());
    }
  }

  /** Mostly short receives, whose messages come early, late, and out of turn. */
  public void waitallEndsLongMixedArrays() {
    int[][] got = new int[150][];
    Request[] requests = new Request[got.length + 2];
    for (int tag = 0; tag < got.length; tag++) {
      got[tag] = new int[random.nextInt(10) == 0 ? drawLength(Kind.INT) : random.nextInt(18)];
      requests[tag] = world.Irecv(got[tag], 0, got[tag].length, MPI.INT, previous, tag);
    }
    requests[got.length] = requests[got.length - 1];
    for (int turn = 0; turn < got.length; turn++) {
      int tag = turn < 100 ? turn : turn ^ 1;
      int[] data = new int[got[tag].length];
      Arrays.setAll(data, i -> 1000 * i + tag);
      world.Isend(data, 0, data.length, MPI.INT, next, tag);
      if (turn == 40) {
        world.Barrier();
      }
    }
    Status[] statuses = Request.Waitall(requests);
    for (int tag = 0; tag < got.length; tag++) {
      expectStatus(statuses[tag], previous, tag, got[tag].length);
      for (int i = 0; i < got[tag].length; i++) {
        equal(1000 * i + tag, got[tag][i], "an element");
      }
    }
    expectEmpty(statuses[got.length]);
    expectEmpty(statuses[got.length + 1]);
  }

  public void waitany() {
    takeOneByOne(Request::Waitany);
  }

  public void testany() {
    takeOneByOne(requests -> eventually(() -> Request.Testany(requests)));
  }

  public void waitsome() {
    takeInBatches(Request::Waitsome, null);
  }

  /** Programs written for MPJ Express read the result's length even when none is active. */
  public void testsome() {
    takeInBatches(Request::Testsome, new Status[0]);
  }

  public void waitall() {
    takeAll(Request::Waitall);
  }

  public void testall() {
    takeAll(requests -> eventually(() -> Request.Testall(requests)));
  }

  public void persistentRequestsSendTheBufferOfTheMoment() {
    MPI.Buffer_attach(ByteBuffer.allocate(4096));
    int[] out = new int[3];
    int[] in = new int[3];
    Prequest[] all = {
      world.Recv_init(in, 0, 1, MPI.INT, previous, 0),
      world.Recv_init(in, 1, 1, MPI.INT, MPI.ANY_SOURCE, 1),
      world.Recv_init(in, 2, 1, MPI.INT, previous, 2),
      world.Send_init(out, 0, 1, MPI.INT, next, 0),
      world.Ssend_init(out, 1, 1, MPI.INT, next, 1),
      world.Bsend_init(out, 2, 1, MPI.INT, next, 2)
    };
    expectEmpty(all[0].Wait());
    for (int round = 0; round < 50; round++) {
      int base = 3 * round;
      Arrays.setAll(out, i -> base + i);
      Prequest.Startall(all);
      expectStatus(Request.Waitall(all)[1], previous, 1, 1);
      equal(out, in, "round " + round);
    }
    equal(MPI.UNDEFINED, Request.Waitany(all).index, "the index among inactive requests");
    MPI.Buffer_detach();
  }

  public void cancelledReceiveTakesNothing() {
    int[] box = {-1};
    Prequest persistent = world.Recv_init(box, 0, 1, MPI.INT, previous, 0);
    persistent.Start();
    for (Request receive : new Request[] {post(box)[0], persistent}) {
      receive.Cancel();
      expect(receive.Wait().Test_cancelled(), "an unmatched receive was not cancelled");
    }
    world.Barrier();
    sendInt(1, next, 0);
    sendInt(2, next, 0);
    equal(ints(1, -1), ints(receiveInt(previous, 0), box[0]), "the message and the old buffer");
    persistent.Start();
    expect(!persistent.Wait().Test_cancelled() && box[0] == 2, "a restart after Cancel fails");
  }

  public void matchedReceiveOutlivesCancel() {
    int[] box = {-1};
    Request receive = post(box)[0];
    world.Ssend(ints(5), 0, 1, MPI.INT, next, 0);
    world.Barrier();
    receive.Cancel();
    expect(!receive.Wait().Test_cancelled() && box[0] == 5, "a matched message was lost");
  }

  /** Either the Cancel succeeds or the message arrives, and never both. */
  public void cancelledSendIsNotReceived() {
    for (int length : ints(1, 100_000)) {
      Request standard = world.Isend(new int[length], 0, length, MPI.INT, next, 0);
      Request synchronous = world.Issend(new int[length], 0, length, MPI.INT, next, 1);
      standard.Cancel();
      synchronous.Cancel();
      expect(synchronous.Wait().Test_cancelled(), "an unmatched Issend was not cancelled");
      sendInt(standard.Wait().Test_cancelled() ? 0 : 1, next, 2);
      if (receiveInt(previous, 2) == 1) {
        expectStatus(world.Recv(new int[length], 0, length, MPI.INT, previous, 0),
            previous, 0, length);
      }
      equal(null, world.Iprobe(previous, MPI.ANY_TAG), "what is left");
      world.Barrier();
    }
  }

  /** Posts a receive for each element, with its index as the tag. */
  private Request[] post(int[] got) {
    Request[] receives = new Request[got.length];
    Arrays.setAll(receives, i -> world.Irecv(got, i, 1, MPI.INT, previous, i));
    return receives;
  }

  /** Like {@link #post}, with both kinds of null request at the end. */
  private Request[] postWithNulls(int[] got) {
    Request[] receives = Arrays.copyOf(post(got), got.length + 2);
    receives[got.length] = MPI.REQUEST_NULL;
    equal(null, Request.Testany(receives), "Testany with no message");
    equal(0, Request.Testsome(receives).length, "the length of Testsome with no message");
    world.Barrier();
    return receives;
  }

  private void takeOneByOne(Function<Request[], Status> take) {
    int[] got = new int[3];
    Request[] receives = postWithNulls(got);
    for (int tag : ints(2, 0, 1)) {
      sendInt(10 + tag, next, tag);
      Status status = take.apply(receives);
      expectStatus(status, previous, tag, 1);
      equal(ints(tag, 10 + tag), ints(status.index, got[tag]), "the index and the data");
      world.Barrier();
    }
    equal(MPI.UNDEFINED, take.apply(receives).index, "the index when none is active");
    equal(MPI.UNDEFINED, take.apply(new Request[0]).index, "the index among none");
  }

  private void takeInBatches(Function<Request[], Status[]> take, Status[] ofNone) {
    int[] got = new int[4];
    Request[] receives = postWithNulls(got);
    for (int[] tags : new int[][] {{1, 3}, {0, 2}}) {
      for (int tag : tags) {
        world.Ssend(ints(10 + tag), 0, 1, MPI.INT, next, tag);
      }
      world.Barrier();
      Status[] statuses = take.apply(receives);
      equal(tags, Arrays.stream(statuses).mapToInt(status -> status.index).sorted().toArray(),
          "the indices");
      Arrays.stream(statuses).forEach(status -> expectStatus(status, previous, status.index, 1));
      world.Barrier();
    }
    equal(ints(10, 11, 12, 13), got, "the data");
    equal(ofNone, take.apply(receives), "the result when none is active");
  }

  private void takeAll(Function<Request[], Status[]> take) {
    int[] got = new int[2];
    Request[] receives = postWithNulls(got);
    world.Ssend(ints(11), 0, 1, MPI.INT, next, 1);
    world.Barrier();
    equal(null, Request.Testall(receives), "Testall with a message missing");
    expect(!receives[1].Is_null(), "a Testall that failed has ended a request");
    world.Barrier();
    sendInt(10, next, 0);
    Status[] statuses = take.apply(receives);
    expectStatus(statuses[0], previous, 0, 1);
    expectStatus(statuses[1], previous, 1, 1);
    expectEmpty(statuses[2]);
    expectEmpty(statuses[3]);
    equal(ints(10, 11), got, "the data");
  }

  private static void expectEmpty(Status status) {
    expectStatus(status, MPI.ANY_SOURCE, MPI.ANY_TAG, 0);
  }
}
