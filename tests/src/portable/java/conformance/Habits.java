package conformance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/** What programs written for MPJ Express do, whether or not the standard allows it. */
final class Habits extends Suite {
  private static final int THREADS = 3;

  public void arrayIsReusedAfterAnIsendThatIsNeverAwaited() {
    for (int length : ints(1, 100, 9000, LARGE_BYTES / 4)) {
      int[] data = new int[length];
      for (int i = 1; i <= 3; i++) {
        Arrays.fill(data, i);
        world.Isend(data, 0, length, MPI.INT, next, 0);
      }
      for (int i = 1; i <= 3; i++) {
        int expected = i;
        world.Recv(data, 0, length, MPI.INT, previous, 0);
        expect(Arrays.stream(data).allMatch(x -> x == expected), "message " + i + " was changed");
      }
    }
  }

  public void droppedRequestsStillDeliver() {
    world.Issend(ints(1), 0, 1, MPI.INT, next, 0);
    world.Issend(ints(2), 0, 1, MPI.INT, next, 0).finalize();
    System.gc();
    world.Barrier();
    equal(ints(1, 2), ints(receiveInt(previous, 0), receiveInt(previous, 0)), "the messages");
  }

  public void everyoneSendsBeforeReceiving() {
    long[] data = new long[LARGE_BYTES / 8];
    data[data.length - 1] = rank;
    world.Send(data, 0, data.length, MPI.LONG, next, 0);
    world.Recv(data, 0, data.length, MPI.LONG, previous, 0);
    equal((long) previous, data[data.length - 1], "the last element");
  }

  public void typeIsUsedWithoutCommit() {
    int[] data = {rank, -1, rank};
    world.Bcast(data, 0, 1, Datatype.Vector(2, 1, 2, MPI.INT), 0);
    equal(ints(0, -1, 0), data, "the data");
  }

  public void threadsExchangeAtOnce() throws Exception {
    inThreads(thread -> {
      for (int i = 0; i < 200; i++) {
        int[] data = new int[i % 50 == 0 ? 30_000 : 1];
        data[0] = i * THREADS + thread;
        world.Sendrecv_replace(data, 0, data.length, MPI.INT, next, thread, previous, thread);
        equal(i * THREADS + thread, data[0], "the message");
      }
    });
  }

  public void threadsRunCollectivesOnTheirOwnCommunicators() throws Exception {
    Intracomm[] comms = new Intracomm[THREADS];
    Arrays.setAll(comms, thread -> (Intracomm) world.clone());
    inThreads(thread -> {
      for (int i = 0; i < 10; i++) {
        Intracomm copy = (Intracomm) comms[thread].clone();
        int[] sum = {i + thread};
        copy.Allreduce(sum, 0, sum, 0, 1, MPI.INT, MPI.SUM);
        equal((i + thread) * size, sum[0], "the sum");
        copy.Free();
      }
      comms[thread].Free();
    });
  }

  public void oneThreadAwaitsAnothersRequest() throws Exception {
    int[] got = new int[THREADS];
    Request[] receives = new Request[THREADS];
    inThreads(thread -> receives[thread] = world.Irecv(got, thread, 1, MPI.INT, previous, thread));
    inThreads(thread -> sendInt(thread, next, thread));
    Request.Waitall(receives);
    equal(upTo(THREADS), got, "the messages");
  }

  private static void inThreads(IntConsumer body) throws Exception {
    List<FutureTask<Void>> tasks = new ArrayList<>();
    for (int thread : upTo(THREADS)) {
      tasks.add(new FutureTask<>(() -> body.accept(thread), null));
      new Thread(tasks.get(thread)).start();
    }
    for (FutureTask<Void> task : tasks) {
      task.get();
    }
  }
}
