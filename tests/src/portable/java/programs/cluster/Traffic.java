package programs.cluster;

import static programs.cluster.Hosts.check;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Status;

/** Point-to-point messages between local and remote ranks alike, on either front. */
public final class Traffic {
  /** In ints: around an empty message, a ring's slot, a packet's sizes and a pair's credit. */
  private static final int[] LENGTHS = {0, 1, 9, 1024, 1025, 15_360, 15_361, 3, 1_500_000, 2};

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank = world.Rank();
  private final int size = world.Size();
  private final int next = (rank + 1) % size;
  private final int previous = (rank + size - 1) % size;

  private Traffic() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Traffic traffic = new Traffic();
    traffic.wildcardsKeepEachSendersOrder();
    traffic.allSendBeforeTheyReceive();
    traffic.synchronousSendWaitsForItsReceive();
    traffic.sendsGoOnWithoutFurtherCalls();
    traffic.objectsArrive();
    traffic.threadsTalkAtOnce();
    System.out.println("traffic passed on rank " + traffic.rank);
    MPI.Finalize();
  }

  private static int[] payload(int sender, int length) {
    int[] values = new int[length];
    Arrays.setAll(values, index -> 31 * index + sender);
    return values;
  }

  private void expect(int sender, int length, int tag) {
    int[] values = new int[length];
    world.Recv(values, 0, length, MPI.INT, sender, tag);
    check(Arrays.equals(payload(sender, length), values), length + " ints from " + sender);
  }

  private void wildcardsKeepEachSendersOrder() {
    if (rank != 0) {
      for (int tag = 0; tag < LENGTHS.length; tag++) {
        world.Send(payload(rank, LENGTHS[tag]), 0, LENGTHS[tag], MPI.INT, 0, tag);
      }
    } else {
      int[] received = new int[size];
      for (int left = (size - 1) * LENGTHS.length; left > 0; left--) {
        Status status = world.Probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
        check(status.tag == received[status.source]++, "order from " + status.source);
        check(status.Get_count(MPI.INT) == LENGTHS[status.tag], "probed count");
        expect(status.source, LENGTHS[status.tag], MPI.ANY_TAG);
      }
    }
    world.Barrier();
  }

  private void allSendBeforeTheyReceive() {
    int length = 3_000_000;
    world.Send(payload(rank, length), 0, length, MPI.INT, next, 1);
    expect(previous, length, 1);
    int many = 3000;
    for (int count = 0; count < many; count++) {
      world.Send(new int[] {count}, 0, 1, MPI.INT, next, 2);
    }
    int[] value = new int[1];
    for (int count = 0; count < many; count++) {
      world.Recv(value, 0, 1, MPI.INT, previous, 2);
      check(value[0] == count, "order of short messages");
    }
  }

  private void synchronousSendWaitsForItsReceive() {
    Request request = world.Issend(payload(rank, 5), 0, 5, MPI.INT, next, 3);
    world.Probe(previous, 3);
    world.Barrier();
    check(request.Test() == null, "Issend completed before its receive");
    world.Barrier();
    expect(previous, 5, 3);
    request.Wait();
  }

  /** The receiver reports through a file, so the sender makes no call meanwhile. */
  private void sendsGoOnWithoutFurtherCalls() throws Exception {
    int length = 2_000_000;
    File receipt = new File("receipt");
    if (rank == 0) {
      world.Isend(payload(0, length), 0, length, MPI.INT, size - 1, 4);
      while (!receipt.delete()) {
        Thread.sleep(5);
      }
    } else if (rank == size - 1) {
      expect(0, length, 4);
      check(receipt.createNewFile(), "a receipt was there already");
    }
  }

  private void objectsArrive() {
    Object[] received = new Object[2];
    world.Sendrecv(new Object[] {"from " + rank, payload(rank, 100_000)}, 0, 2, MPI.OBJECT, next, 5,
        received, 0, 2, MPI.OBJECT, previous, 5);
    check(received[0].equals("from " + previous), "a string");
    check(Arrays.equals((int[]) received[1], payload(previous, 100_000)), "an array");
  }

  private void threadsTalkAtOnce() throws Exception {
    var pool = Executors.newCachedThreadPool();
    List<Future<?>> threads = new ArrayList<>();
    for (int thread = 0; thread < 3; thread++) {
      int tag = 10 + thread;
      threads.add(pool.submit(() -> {
        for (int length = 1; length < 300_000; length *= 2) {
          world.Send(payload(rank, length), 0, length, MPI.INT, next, tag);
          expect(previous, length, tag);
        }
      }));
    }
    for (Future<?> thread : threads) {
      thread.get();
    }
    pool.shutdown();
  }
}
