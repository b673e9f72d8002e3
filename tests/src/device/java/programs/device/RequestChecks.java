package programs.device;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import mpjbuf.Buffer;
import mpjbuf.Type;
import mpjdev.Request;
import mpjdev.Status;
import sysvdev.Segment;
import xdev.Device;
import xdev.ProcessID;

/** When requests complete, and what MPJ Express relies on then. */
final class RequestChecks extends Rank {
  RequestChecks(Device device, ProcessID[] ids) {
    super(device, ids);
  }

  public void handlersRunOnceAndOnlyInsideIwait() throws Exception {
    Buffer buffer = empty(1, true);
    Status given = new Status(-2, Device.ANY_TAG, -1);
    Request request = device.irecv(buffer, Device.ANY_SRC, Device.ANY_TAG, CONTEXT, given);
    List<Object> calls = new ArrayList<>();
    request.addCompletionHandler(status -> calls.addAll(List.of(Thread.currentThread(), status)));
    expect(null, request.itest());
    expect(false, request.cancel());
    send(me, 6, 60);
    while (request.itest() == null) {
      Thread.yield();
    }
    expectStatus(given, me, 6, Type.INT, 1);
    expect(new int[] {60}, content(buffer));
    expect(List.of(), calls);
    expect(false, request.isnull());
    expect(given, request.iwait());
    expect(given, request.iwait());
    expect(given, request.itest());
    expect(true, request.isnull());
    expect(List.of(Thread.currentThread(), given), calls);
  }

  public void synchronousSendWaitsForItsReceive() throws Exception {
    if (me == 0) {
      Request request = device.issend(filled(new int[] {1}, true), ids[1], 1, CONTEXT);
      receive(1, 2, 0);
      expect(null, request.itest());
      send(1, 3);
      request.iwait();
    } else if (me == 1) {
      device.probe(ids[0], 1, CONTEXT);
      send(0, 2);
      receive(0, 3, 0);
      expect(new int[] {1}, receive(0, 1, 1));
    }
  }

  /** The sender learns of the delivery through a segment, without calling the device. */
  public void isendTakesItsCopyAndNeedsNoFurtherCall() throws Exception {
    if (me == 0) {
      try (Segment flag = Segment.createTransient(4)) {
        send(1, 0, flag.id());
        Buffer buffer = filled(pattern(HUGE, 0), true);
        device.isend(buffer, ids[1], 1, CONTEXT);
        buffer.clear();
        buffer.putSectionHeader(Type.INT);
        buffer.write(new int[HUGE], 0, HUGE);
        while (flag.getInt(0) == 0) {
          Thread.sleep(1);
        }
      }
    } else if (me == 1) {
      try (Segment flag = Segment.attach(receive(0, 0, 1)[0])) {
        expect(pattern(HUGE, 0), receive(0, 1, HUGE));
        flag.putInt(0, 1);
      }
    }
  }

  public void peekReturnsEachCompletedRequestOnce() throws Exception {
    Request pending = post(1);
    Request waited = post(2);
    Request freed = post(3);
    Request early = post(4);
    for (int tag = 2; tag <= 4; tag++) {
      send(me, tag);
    }
    waited.iwait();
    freed.free();
    expect(early, device.peek());
    expectStatus(early.itest(), me, 4, Type.INT, 0);
    expect(false, early.isnull());

    // A blocked peek sees a request that another thread starts later.
    CompletableFuture<Request> peeked = CompletableFuture.supplyAsync(device::peek);
    Thread.sleep(50);
    expect(false, peeked.isDone());
    Request late = device.isend(filled(new int[0], true), ids[me], 5, CONTEXT);
    expect(late, peeked.get());
    receive(me, 5, 0);
    send(me, 1);
    expect(pending, device.peek());
  }

  public void iwaitanyBlocksForTheRightRequest() throws Exception {
    if (me == 0) {
      Request[] requests = {post(1), null, device.irecv(empty(0, true), ids[1], 2, CONTEXT, null)};
      send(1, 0);
      expect(2, Request.iwaitany(requests).index);
      send(me, 1);
      expect(0, Request.iwaitany(requests).index);
    } else if (me == 1) {
      receive(0, 0, 0);
      Thread.sleep(50);
      send(0, 2);
    }
  }

  public void threadBlockedInIwaitHoldsUpNoOther() throws Exception {
    Request request = post(1);
    CompletableFuture<Status> waiter = CompletableFuture.supplyAsync(request::iwait);
    Thread.sleep(50);
    expect(null, request.itest());
    send(me, 1);
    expect(request.iwait(), waiter.get());
  }

  private Request post(int tag) {
    return device.irecv(empty(0, true), ids[me], tag, CONTEXT, null);
  }
}
