package openmpi;

import java.nio.IntBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;

/** What happens between the start of a non-blocking collective and its wait. */
public final class UnderWay extends CollectiveSuite {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Side ints = new Side(1);

  public UnderWay() throws MPIException {}

  private int sum(int index) {
    return size * index + size * (size - 1) / 2;
  }

  /** Makes a rank start its next call only after the one before it has. */
  private Request inTurn(Start start) throws MPIException {
    if (rank > 0) {
      world.recv(null, 0, MPI.INT, previous, 9);
    }
    Request request = start.run();
    if (next > 0) {
      world.send(null, 0, MPI.INT, next, 9);
    }
    return request;
  }

  public void barrierIsIncompleteUntilAllHaveStarted() throws Exception {
    inTurn(() -> {
      Request request = world.iBarrier();
      check(next == 0 || !request.test(), "the barrier is complete");
      return request;
    }).waitFor();
  }

  /** No rank makes a call until its result is there. */
  public void progressWhileTheProgramComputes() throws Exception {
    int count = 10 * LONG;
    IntBuffer data = ints.of(count, i -> Reductions.operand(rank, i));
    IntBuffer result = ints.blank(count);
    IntBuffer expected = ints.blank(count);
    world.allReduce(data, expected, count, MPI.INT, Reductions.composition(1));
    Request request =
        inTurn(() -> world.iAllReduce(data, result, count, MPI.INT, Reductions.composition(1)));
    for (long start = System.nanoTime(); !result.equals(expected); LockSupport.parkNanos(1000000)) {
      check(System.nanoTime() - start < PATIENCE_NANOS, "the reduction has stopped");
    }
    request.waitFor();
  }

  public void manyAtOnceEndInAnyOrder() throws Exception {
    Request[] requests = new Request[600];
    IntBuffer[] data = new IntBuffer[requests.length];
    inTurn(() -> {
      for (int nth = 0; nth < requests.length; nth++) {
        data[nth] = ints.of(nth % 100 == 0 ? LONG : nth % 7, i -> rank + i);
        requests[nth] = nth % 2 == 0
            ? world.iAllReduce(data[nth], data[nth].capacity(), MPI.INT, MPI.SUM)
            : world.iBcast(data[nth], data[nth].capacity(), MPI.INT, nth % size);
      }
      return null;
    });
    int[] ranks = {1};
    world.allReduce(ranks, 1, MPI.INT, MPI.SUM);
    equal(size, ranks[0]);
    requests[requests.length - 1].waitFor();
    boolean isActive = true;
    while (isActive) {
      isActive = switch (rank % 3) {
        case 0 -> Request.waitAny(requests) != MPI.UNDEFINED;
        case 1 -> Request.waitSome(requests) != null;
        default -> !Request.testAll(requests);
      };
    }
    for (int nth = 0; nth < requests.length; nth++) {
      int root = nth % size;
      same(ints.of(data[nth].capacity(), nth % 2 == 0 ? this::sum : i -> root + i), data[nth]);
    }
  }

  public void outlivesItsArguments() throws Exception {
    Intracomm copy = world.dup();
    Side spread = new Side(2);
    Op op = Reductions.composition(2);
    IntBuffer expected = spread.of(LONG, i -> Reductions.operand(rank, i));
    world.allReduce(expected, LONG, spread.type, op);
    IntBuffer result = spread.blank(LONG);
    Request request = inTurn(() -> {
      Request started = copy.iAllReduce(
          spread.of(LONG, i -> Reductions.operand(rank, i)), result, LONG, spread.type, op);
      spread.type.free();
      op.free();
      copy.free();
      System.gc();
      return started;
    });
    request.waitFor();
    same(expected, result);
  }

  public void severalThreadsWait() throws Exception {
    Thread[] threads = new Thread[3];
    IntBuffer[] data = new IntBuffer[threads.length];
    inTurn(() -> {
      for (int nth = 0; nth < threads.length; nth++) {
        data[nth] = ints.of(LONG, i -> rank + i);
        Request request = world.iAllReduce(data[nth], LONG, MPI.INT, MPI.SUM);
        threads[nth] = new Thread(() -> {
          try {
            request.waitFor();
          } catch (MPIException e) {
            throw new AssertionError(e);
          }
        });
        threads[nth].start();
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
      return null;
    });
    for (int nth = 0; nth < threads.length; nth++) {
      threads[nth].join(TimeUnit.NANOSECONDS.toMillis(PATIENCE_NANOS));
      check(!threads[nth].isAlive(), "a thread still waits");
      same(ints.of(LONG, this::sum), data[nth]);
    }
  }

  public void duplicates() throws Exception {
    Intracomm[] copies = new Intracomm[2];
    inTurn(() -> {
      copies[0] = world.iDup();
      copies[1] = world.iDup();
      return null;
    });
    for (int nth = 1; nth >= 0; nth--) {
      copies[nth].getRequest().waitFor();
      copies[nth].send(new int[] {nth}, 1, MPI.INT, next, 0);
    }
    for (int nth = 0; nth < 2; nth++) {
      int[] got = {-1};
      copies[nth].recv(got, 1, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG);
      equal(nth, got[0]);
      copies[nth].barrier();
      copies[nth].free();
    }
  }

  /** The function may run in another call, or on another thread, and neither gets its exception. */
  public void functionThatThrows() throws Exception {
    Op op = new Op(new UserFunction() {
      @Override
      public void call(Object in, Object inOut, int count, Datatype type) {
        throw new ArithmeticException("no sum");
      }
    }, true);
    Intracomm pair = world.split(rank / 2, 0);
    Request request = inTurn(() -> pair.iReduce(ints.blank(1), 1, MPI.INT, op, 0));
    world.barrier();
    if (pair.getRank() == 0 && pair.getSize() == 2) {
      String text = fails(MPI.ERR_OP, request::waitFor);
      check(text.contains("ArithmeticException: no sum"), text);
    } else {
      request.waitFor();
    }
    pair.barrier();
    pair.free();
  }

  public void blockingCallDoesNotMatch() throws Exception {
    if (size > 1) {
      isBlocking = rank == 0;
      String text = fails(MPI.ERR_OTHER, () -> either(world::barrier, world::iBarrier));
      check(text.contains("a non-blocking Barrier"), text);
    }
  }
}
