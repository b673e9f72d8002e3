package conformance;

import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.Datatype;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;

/** Send modes, matching and probes. Messages go round a ring, which one rank alone makes too. */
final class PointToPoint extends Suite {
  private interface Blocking {
    void send(Object buffer, int offset, int count, Datatype type, int destination, int tag);
  }

  private interface Starting<R extends Request> {
    R send(Object buffer, int offset, int count, Datatype type, int destination, int tag);
  }

  public void everyModeDelivers() {
    MPI.Buffer_attach(ByteBuffer.allocate(1 << 20));
    Blocking[] modes = {
      world::Send, world::Bsend, world::Ssend, world::Rsend,
      awaited(world::Isend), awaited(world::Ibsend), awaited(world::Issend), awaited(world::Irsend),
      started(world::Send_init), started(world::Bsend_init), started(world::Ssend_init),
      started(world::Rsend_init)
    };
    for (int mode = 0; mode < modes.length; mode++) {
      for (int length : ints(0, 1, 17, 1025, 70_000)) {
        trial = "mode " + mode + ", " + length + " ints";
        Store source = Store.noisy(Kind.INT, 2 + length, mode, rank);
        Store target = Store.noisy(Kind.INT, 5 + length, -1, rank);
        for (int i = 0; i < length; i++) {
          target.expected[3 + i] = (int) Store.noise(mode, previous, 2 + i);
        }
        Request receive = world.Irecv(target.buffer, 3, length + 1, MPI.INT, previous, mode);
        world.Barrier();
        modes[mode].send(source.buffer, 2, length, MPI.INT, next, mode);
        expectStatus(receive.Wait(), previous, mode, length);
        target.verify("the receive buffer");
      }
      modes[mode].send(ints(1), 0, 1, MPI.INT, MPI.PROC_NULL, 0);
    }
    MPI.Buffer_detach();
  }

  public void synchronousSendsWaitForTheirReceive() throws InterruptedException {
    Prequest persistent = world.Ssend_init(ints(2), 0, 1, MPI.INT, next, 2);
    persistent.Start();
    Request[] sends = {world.Issend(ints(1), 0, 1, MPI.INT, next, 1), persistent};
    world.Probe(previous, 1);
    Thread.sleep(10);
    equal(null, Request.Testany(sends), "a send that was only probed");
    world.Barrier();
    equal(ints(1, 2), ints(receiveInt(previous, 1), receiveInt(previous, 2)), "the messages");
    Request.Waitall(sends);

    if (rank == 1) {
      world.Ssend(ints(3), 0, 1, MPI.INT, 0, 3);
      sendInt(4, 0, 4);
    } else if (rank == 0 && size > 1) {
      world.Probe(1, 3);
      Thread.sleep(20);
      equal(null, world.Iprobe(1, 4), "the message after an unreceived Ssend");
      equal(ints(3, 4), ints(receiveInt(1, 3), receiveInt(1, 4)), "the messages");
    }
  }

  public void bufferedSendsNeedNoReceiver() {
    int[] data = new int[50_000];
    int each = world.Pack_size(data.length, MPI.INT) + MPI.BSEND_OVERHEAD;
    MPI.Buffer_attach(ByteBuffer.allocateDirect(3 * each));
    for (int i = 0; i < 3; i++) {
      Arrays.fill(data, i);
      world.Bsend(data, 0, data.length, MPI.INT, next, 0);
    }
    world.Barrier();
    for (int i = 0; i < 3; i++) {
      world.Recv(data, 0, data.length, MPI.INT, previous, 0);
      equal(ints(i, i), ints(data[0], data[data.length - 1]), "the ends of the message");
    }
    MPI.Buffer_detach();
  }

  public void messagesOfMixedSizesDoNotOvertake() {
    int[] lengths = new int[150];
    int[] data = new int[40_000];
    Request[] sends = new Request[lengths.length];
    for (int i = 0; i < lengths.length; i++) {
      lengths[i] = 1 + drawLength(Kind.INT);
      int[] message = new int[lengths[i]];
      message[0] = i;
      Starting<Request> mode = random.nextInt(5) == 0 ? world::Issend : world::Isend;
      sends[i] = mode.send(message, 0, lengths[i], MPI.INT, next, i % 3);
    }
    for (int i = 0; i < lengths.length; i++) {
      Status status = world.Recv(data, 0, data.length, MPI.INT,
          drawFrom(previous, MPI.ANY_SOURCE), drawFrom(i % 3, MPI.ANY_TAG));
      expectStatus(status, previous, i % 3, lengths[i]);
      equal(i, data[0], "the message's number");
    }
    Request.Waitall(sends);
  }

  public void theEarliestMatchingReceiveWins() {
    int[] got = new int[5];
    int[] sources = {previous, MPI.ANY_SOURCE, previous, MPI.ANY_SOURCE, previous};
    int[] tags = {8, 7, MPI.ANY_TAG, MPI.ANY_TAG, 7};
    Request[] receives = new Request[got.length];
    Arrays.setAll(receives, i -> world.Irecv(got, i, 1, MPI.INT, sources[i], tags[i]));
    world.Barrier();
    for (int i = 1; i <= 4; i++) {
      sendInt(i, next, 7);
    }
    sendInt(5, next, 8);
    Request.Waitall(receives);
    equal(ints(5, 1, 2, 3, 4), got, "what the receives took");
  }

  public void tagsSelectAmongWaitingMessages() {
    int[] tags = {0, 1, 32_767, (Integer) world.Attr_get(MPI.TAG_UB) - 1};
    for (int tag : tags) {
      sendInt(~tag, next, tag);
    }
    for (int i = tags.length - 1; i >= 0; i--) {
      equal(~tags[i], receiveInt(previous, tags[i]), "the message");
    }
  }

  public void wildcardsKeepEachSendersOrder() {
    for (int i = 0; i < 20; i++) {
      for (int to = 0; to < size; to++) {
        sendInt(rank, to, i);
      }
    }
    int[] seen = new int[size];
    int[] box = new int[1];
    for (int i = 0; i < 20 * size; i++) {
      Status status = world.Recv(box, 0, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      expectStatus(status, box[0], seen[box[0]]++, 1);
    }
  }

  public void probesConsumeNothing() {
    equal(null, world.Iprobe(MPI.ANY_SOURCE, MPI.ANY_TAG), "a probe before any send");
    world.Barrier();
    Request send = world.Isend(new int[90_000], 0, 90_000 - rank, MPI.INT, next, 5);
    sendInt(1, next, 6);
    expectStatus(eventually(() -> world.Iprobe(previous, 6)), previous, 6, 1);
    expectStatus(world.Probe(MPI.ANY_SOURCE, MPI.ANY_TAG), previous, 5, 90_000 - previous);
    Status status = world.Recv(new int[90_000], 0, 90_000, MPI.INT, previous, MPI.ANY_TAG);
    expectStatus(status, previous, 5, 90_000 - previous);
    expect(!status.Test_cancelled(), "a received message counts as cancelled");
    status.free();
    equal(1, receiveInt(previous, 6), "the second message");
    equal(null, world.Iprobe(previous, MPI.ANY_TAG), "a probe after the last receive");
    send.Wait();
  }

  /** Programs pass wildcards to both calls, with other calls between. */
  public void wildcardReceiveTakesWhatWildcardProbeFound() {
    for (int round = 0; round < 24; round++) {
      sendInt(rank, 0, 7);
      for (int nth = 0; rank == 0 && nth < size; nth++) {
        int probed = world.Probe(MPI.ANY_SOURCE, 7).source;
        int[] sender = {-1};
        if (round % 3 == 1) {
          world.Iprobe((probed + 1) % size, 8);
        }
        if (round % 2 == 0) {
          sender[0] = receiveInt(MPI.ANY_SOURCE, 7);
        } else {
          world.Irecv(sender, 0, 1, MPI.INT, MPI.ANY_SOURCE, 7).Wait();
        }
        equal(probed, sender[0], "the sender");
      }
      world.Barrier();
    }
  }

  public void sendrecvShiftsRoundTheRing() {
    for (int length : ints(0, 1, 9, 5000, LARGE_BYTES / 8)) {
      trial = length + " ints";
      int[] own = new int[length + 1];
      Arrays.setAll(own, i -> i * size + rank);
      int[] expected = new int[length + 1];
      Arrays.setAll(expected, i -> i == 0 ? rank : i * size + previous);
      int[] got = own.clone();
      expectStatus(world.Sendrecv(own, 1, length, MPI.INT, next, rank,
          got, 1, length, MPI.INT, previous, MPI.ANY_TAG), previous, previous, length);
      expect(Arrays.equals(expected, got), "Sendrecv gives other data");
      expectStatus(world.Sendrecv_replace(own, 1, length, MPI.INT, next, 9, MPI.ANY_SOURCE, 9),
          previous, 9, length);
      expect(Arrays.equals(expected, own), "Sendrecv_replace gives other data");
    }
  }

  public void nothingComesFromProcNull() {
    int[] box = {7};
    Prequest persistent = world.Recv_init(box, 0, 1, MPI.INT, MPI.PROC_NULL, 1);
    persistent.Start();
    Status[] statuses = {
      world.Recv(box, 0, 1, MPI.INT, MPI.PROC_NULL, 1),
      world.Irecv(box, 0, 1, MPI.INT, MPI.PROC_NULL, 1).Test(),
      persistent.Wait(),
      world.Probe(MPI.PROC_NULL, 1),
      world.Iprobe(MPI.PROC_NULL, 1),
      world.Sendrecv(box, 0, 1, MPI.INT, MPI.PROC_NULL, 1, box, 0, 1, MPI.INT, MPI.PROC_NULL, 1),
      world.Sendrecv_replace(box, 0, 1, MPI.INT, MPI.PROC_NULL, 1, MPI.PROC_NULL, 1)
    };
    for (Status status : statuses) {
      expectStatus(status, MPI.PROC_NULL, MPI.ANY_TAG, 0);
    }
    equal(7, box[0], "the buffer");
  }

  public void collectivesLeaveWildcardsAlone() {
    int[] box = {-1};
    Request receive = world.Irecv(box, 0, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
    equal(upTo(size), members(world), "the gathered ranks");
    world.Bcast(new int[20_000], 0, 20_000, MPI.INT, 0);
    equal(null, receive.Test(), "a receive with no message");
    world.Barrier();
    sendInt(rank, next, 3);
    expectStatus(receive.Wait(), previous, 3, 1);
  }

  private static Blocking awaited(Starting<Request> mode) {
    return (buffer, offset, count, type, destination, tag) ->
        mode.send(buffer, offset, count, type, destination, tag).Wait();
  }

  private static Blocking started(Starting<Prequest> mode) {
    return (buffer, offset, count, type, destination, tag) -> {
      Prequest request = mode.send(buffer, offset, count, type, destination, tag);
      request.Start();
      request.Wait();
    };
  }
}
