package programs.random;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import programs.random.Pending.Completion;

/** Episodes in which all ranks take part. */
final class Patterns {
  private Patterns() {}

  /** The others send to a root that takes any source. Each sender's messages keep their order. */
  static void fanIn(Script script) {
    int root = script.anyRank();
    int tag = script.oneIn(2) ? MPI.ANY_TAG : script.newTag();
    List<Queue<Message>> due = new ArrayList<>();
    List<List<Pending>> sends = new ArrayList<>();
    for (int rank = 0; rank < script.size; rank++) {
      due.add(new ArrayDeque<>());
      sends.add(new ArrayList<>());
    }
    int count = script.random.nextInt(1, 24);
    int capacity = 0;
    for (int i = 0; i < count; i++) {
      int from = script.otherRank(root);
      int sentTag = tag == MPI.ANY_TAG ? script.newTag() : tag;
      Message message = script.message(from, root, sentTag, script.anyBytes());
      Pending send = new Pending(from, null, message);
      SendMode mode = SendMode.any(script);
      script.add(from, mode + " of " + send.message,
          () -> send.request = mode.send(script.comm, send.message));
      due.get(from).add(send.message);
      sends.get(from).add(send);
      capacity = Math.max(capacity, send.message.bytes());
    }
    while (count > 0) {
      int batch = Math.min(count, script.random.nextInt(1, 7));
      receiveFromAny(script, root, tag, batch, capacity, due);
      count -= batch;
    }
    for (int rank = 0; rank < script.size; rank++) {
      List<Pending> own = sends.get(rank);
      Completion how = Completion.any(script);
      script.add(rank, how + " for the sends", () -> how.complete(own, List.of()));
    }
    if (tag == MPI.ANY_TAG) {
      // The root would take a message of the next episode.
      script.addForAll("Barrier", script.comm::Barrier);
    }
  }

  private static void receiveFromAny(
      Script script, int root, int tag, int count, int capacity, List<Queue<Message>> due) {
    List<Receive> receives = new ArrayList<>();
    while (receives.size() < count) {
      receives.add(new Receive(script, MPI.ANY_SOURCE, tag, capacity));
    }
    Intracomm comm = script.comm;
    if (script.oneIn(2)) {
      script.add(root, "Waitall for " + receives, () -> {
        Status[] statuses =
            Request.Waitall(receives.stream().map(it -> it.start(comm)).toArray(Request[]::new));
        for (int i = 0; i < count; i++) {
          receives.get(i).verify(due.get(statuses[i].source).remove(), statuses[i]);
        }
      });
      return;
    }
    for (Receive receive : receives) {
      boolean probes = script.oneIn(2);
      script.add(root, (probes ? "Probe and " : "blocking ") + receive, () -> {
        if (probes) {
          Status found = comm.Probe(MPI.ANY_SOURCE, tag);
          due.get(found.source).element().verify(found);
        }
        Status status = receive.call(comm);
        receive.verify(due.get(status.source).remove(), status);
      });
    }
  }

  /** Each rank sends to the one some places on, by Sendrecv or by a Send before its Recv. */
  static void shift(Script script) {
    int distance = script.anyRank();
    int tag = script.newTag();
    boolean sendsFirst = script.isBuffered && script.oneIn(2);
    List<Message> messages = new ArrayList<>();
    for (int rank = 0; rank < script.size; rank++) {
      messages.add(script.message(rank, (rank + distance) % script.size, tag, script.anyBytes()));
    }
    for (Message in : messages) {
      Message out = messages.get(in.destination());
      Receive receive = new Receive(script, in.source(), tag, in.bytes());
      if (sendsFirst) {
        script.add(out.source(), "SEND of " + out, () -> SendMode.SEND.send(script.comm, out));
      }
      script.add(out.source(), (sendsFirst ? "blocking " : "Sendrecv of " + out + ", ") + receive,
          () -> receive.verify(
              in, sendsFirst ? receive.call(script.comm) : receive.callWithSend(script.comm, out)));
    }
  }

  /** The same two requests are started again and again, with other contents. */
  static void persistentRing(Script script) {
    Intracomm comm = script.comm;
    int bytes = script.anyBytes();
    int tag = script.newTag();
    int rounds = script.random.nextInt(1, 5);
    int key = script.random.nextInt(Message.KEYS - rounds * script.size);
    script.addForAll(rounds + " persistent rounds of " + bytes + " bytes", () -> {
      int rank = comm.Rank();
      int right = (rank + 1) % script.size;
      int left = (rank + script.size - 1) % script.size;
      byte[] out = new byte[bytes];
      byte[] in = new byte[bytes];
      Prequest[] requests = {comm.Recv_init(in, 0, bytes, MPI.BYTE, left, tag),
        comm.Send_init(out, 0, bytes, MPI.BYTE, right, tag)};
      for (int base = key; base < key + rounds * script.size; base += script.size) {
        byte[] payload = new Message(rank, right, tag, bytes, base + rank).payload();
        System.arraycopy(payload, 0, out, 0, bytes);
        Prequest.Startall(requests);
        Message expected = new Message(left, rank, tag, bytes, base + left);
        expected.verify(requests[0].Wait());
        expected.verify(in, 0);
        requests[1].Wait();
      }
    });
  }

  static void collective(Script script) {
    Intracomm comm = script.comm;
    int root = script.anyRank();
    int bytes = Math.max(1, Math.min(script.anyBytes(), 1 << 20));
    List<Message> blocks = new ArrayList<>();
    for (int rank = 0; rank < script.size; rank++) {
      blocks.add(script.message(rank, rank, 0, bytes));
    }
    switch (script.random.nextInt(4)) {
      case 0 -> script.addForAll("Barrier", comm::Barrier);
      case 1 -> script.addForAll("Bcast of " + blocks.get(root), () -> {
        byte[] data = comm.Rank() == root ? blocks.get(root).payload() : new byte[bytes];
        comm.Bcast(data, 0, bytes, MPI.BYTE, root);
        blocks.get(root).verify(data, 0);
      });
      case 2 -> script.addForAll("Gather of " + bytes + " bytes to " + root, () -> {
        byte[] own = blocks.get(comm.Rank()).payload();
        byte[] all = new byte[bytes * script.size];
        comm.Gather(own, 0, bytes, MPI.BYTE, all, 0, bytes, MPI.BYTE, root);
        if (comm.Rank() == root) {
          blocks.forEach(block -> block.verify(all, block.source() * bytes));
        }
      });
      default -> script.addForAll("Allreduce of " + bytes + " bytes", () -> {
        int[] own = new int[(bytes + 3) / 4];
        int[] sums = new int[own.length];
        Arrays.setAll(own, i -> blocks.get(comm.Rank()).key() + i);
        comm.Allreduce(own, 0, sums, 0, own.length, MPI.INT, MPI.SUM);
        int keys = blocks.stream().mapToInt(Message::key).sum();
        Arrays.setAll(own, i -> keys + i * script.size);
        Script.expect(Arrays.equals(own, sums), "a sum is wrong");
      });
    }
  }
}
