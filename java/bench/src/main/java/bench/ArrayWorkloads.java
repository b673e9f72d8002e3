package bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.User_function;

/** The workloads on doubles, in arrays or direct buffers. workloads.c has the same ones. */
final class ArrayWorkloads {
  private static final int WINDOW = 64;
  private static final int STRIDE = 5;
  private static final int TAG = 1;
  private static final int UNSENT_TAG = WINDOW;

  private final Intracomm team;
  private final int rank;
  private final int size;
  private final int left;
  private final int right;
  private final int count;
  private final Object out;
  private final Object in;

  private static final class Addition extends User_function {
    @Override
    public void Call(Object from, int fromOffset, Object to, int toOffset, int n, Datatype type) {
      double[] terms = (double[]) from;
      double[] sums = (double[]) to;
      for (int i = 0; i < n; i++) {
        sums[toOffset + i] += terms[fromOffset + i];
      }
    }
  }

  private ArrayWorkloads(Intracomm team, String name, int bytes, boolean direct) {
    this.team = team;
    rank = team.Rank();
    size = team.Size();
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    count = bytes / 8;
    int length = count * blocks(name) + 1;
    out = Doubles.fill(allocate(length, direct), rank);
    in = allocate(length, direct);
  }

  /** In a collective, {@code bytes} is the length of one rank's block. */
  static Workload create(Intracomm team, String name, int bytes, boolean direct) {
    ArrayWorkloads workloads = new ArrayWorkloads(team, name, bytes, direct);
    return new Workload(workloads.step(name), () -> Doubles.checksum(workloads.in, workloads.out));
  }

  private int blocks(String name) {
    return switch (name) {
      case "stream", "waitany" -> WINDOW;
      case "indexed", "column" -> STRIDE;
      case "halo", "bcast" -> 2;
      case "reducescatter", "allgather", "allgatherv", "alltoall", "alltoallv" -> size;
      case "scattergatherv" -> 2 * size;
      default -> 1;
    };
  }

  private static Object allocate(int length, boolean direct) {
    return direct
        ? ByteBuffer.allocateDirect(8 * length).order(ByteOrder.nativeOrder())
        : new double[length];
  }

  private Runnable step(String name) {
    return switch (name) {
      case "pingpong" -> this::pingpong;
      case "ssend" -> this::ssend;
      case "probe" -> this::probe;
      case "poll" -> this::poll;
      case "stream" -> stream(new Request[WINDOW]);
      case "waitany" -> waitany(new Request[WINDOW]);
      case "halo" -> halo(new Request[4]);
      case "sendrecv" -> exchange(count, MPI.DOUBLE);
      case "replace" ->
        () -> team.Sendrecv_replace(out, 0, count, MPI.DOUBLE, right, TAG, left, TAG);
      case "persistent" -> persistent();
      case "indexed" -> exchangeOne(indexed());
      case "column" -> exchangeOne(Datatype.Vector(count, 1, STRIDE, MPI.DOUBLE));
      case "iprobe" -> () -> team.Iprobe(MPI.ANY_SOURCE, UNSENT_TAG);
      default -> collective(name);
    };
  }

  private Runnable collective(String name) {
    Datatype type = MPI.DOUBLE;
    int[] counts = new int[size];
    int[] offsets = new int[size];
    Arrays.fill(counts, count);
    Arrays.setAll(offsets, i -> i * count);
    return switch (name) {
      case "barrier" -> team::Barrier;
      case "split" -> () -> team.Split(rank % 2, rank).Free();
      // The root changes, or else it could run ahead of the others.
      case "bcast" -> () -> {
        team.Bcast(out, 0, count, type, 0);
        team.Bcast(out, count, count, type, size - 1);
      };
      case "reduce" -> () -> team.Reduce(out, 0, in, 0, count, type, MPI.SUM, 0);
      case "allreduce" -> allreduce(in, count, type, MPI.SUM);
      case "userop" -> allreduce(in, count, type, new Op(new Addition(), true));
      case "maxloc" -> allreduce(in, count / 2, MPI.DOUBLE2, MPI.MAXLOC);
      case "inplace" -> allreduce(out, count, type, MPI.MAX);
      case "scan" -> () -> team.Scan(out, 0, in, 0, count, type, MPI.SUM);
      case "reducescatter" -> () -> team.Reduce_scatter(out, 0, in, 0, counts, type, MPI.SUM);
      case "scattergatherv" -> () -> {
        team.Scatterv(out, 0, counts, offsets, type, in, 0, count, type, 0);
        team.Gatherv(in, 0, count, type, out, size * count, counts, offsets, type, 0);
      };
      case "allgather" -> () -> team.Allgather(out, 0, count, type, in, 0, count, type);
      case "allgatherv" -> () -> team.Allgatherv(out, 0, count, type, in, 0, counts, offsets, type);
      case "alltoall" -> () -> team.Alltoall(out, 0, count, type, in, 0, count, type);
      case "alltoallv" ->
        () -> team.Alltoallv(out, 0, counts, offsets, type, in, 0, counts, offsets, type);
      default -> throw new IllegalArgumentException("there is no workload " + name);
    };
  }

  private Runnable allreduce(Object result, int items, Datatype type, Op op) {
    return () -> team.Allreduce(out, 0, result, 0, items, type, op);
  }

  private void sendIfRank(int sender, Object buffer) {
    if (rank == sender) {
      team.Send(buffer, 0, count, MPI.DOUBLE, right, TAG);
    }
  }

  private void pingpong() {
    sendIfRank(0, out);
    team.Recv(in, 0, count, MPI.DOUBLE, left, TAG);
    sendIfRank(1, in);
  }

  private void ssend() {
    for (int sender = 0; sender < 2; sender++) {
      if (rank == sender) {
        team.Ssend(out, 0, count, MPI.DOUBLE, right, TAG);
      } else {
        team.Recv(in, 0, count, MPI.DOUBLE, left, TAG);
      }
    }
  }

  private void probe() {
    sendIfRank(0, out);
    Status found = team.Probe(MPI.ANY_SOURCE, MPI.ANY_TAG);
    team.Recv(in, 0, found.Get_count(MPI.DOUBLE), MPI.DOUBLE, found.source, found.tag);
    sendIfRank(1, out);
  }

  private void poll() {
    sendIfRank(0, out);
    Request request = team.Irecv(in, 0, count, MPI.DOUBLE, left, TAG);
    while (request.Test() == null) {
      continue;
    }
    sendIfRank(1, out);
  }

  private Runnable stream(Request[] requests) {
    return () -> {
      for (int i = 0; i < WINDOW; i++) {
        requests[i] =
            rank == 0
                ? team.Isend(out, i * count, count, MPI.DOUBLE, 1, TAG)
                : team.Irecv(in, i * count, count, MPI.DOUBLE, 0, TAG);
      }
      Request.Waitall(requests);
      endWindow();
    };
  }

  /** The receives complete in a scattered order. */
  private Runnable waitany(Request[] requests) {
    return () -> {
      for (int i = 0; i < WINDOW; i++) {
        if (rank == 0) {
          team.Send(out, i * count, count, MPI.DOUBLE, 1, i * 27 % WINDOW);
        } else {
          requests[i] = team.Irecv(in, i * count, count, MPI.DOUBLE, 0, i);
        }
      }
      for (int i = 0; rank == 1 && i < WINDOW; i++) {
        Request.Waitany(requests);
      }
      endWindow();
    };
  }

  /** Keeps the sender from running ahead by more than a window. */
  private void endWindow() {
    if (rank == 0) {
      team.Recv(in, 0, 0, MPI.DOUBLE, 1, TAG);
    } else {
      team.Send(out, 0, 0, MPI.DOUBLE, 0, TAG);
    }
  }

  private Runnable halo(Request[] requests) {
    return () -> {
      requests[0] = team.Irecv(in, 0, count, MPI.DOUBLE, left, TAG);
      requests[1] = team.Irecv(in, count, count, MPI.DOUBLE, right, TAG + 1);
      requests[2] = team.Isend(out, 0, count, MPI.DOUBLE, right, TAG);
      requests[3] = team.Isend(out, count, count, MPI.DOUBLE, left, TAG + 1);
      Request.Waitall(requests);
    };
  }

  private Runnable persistent() {
    Prequest[] requests = {
      team.Recv_init(in, 0, count, MPI.DOUBLE, left, TAG),
      team.Send_init(out, 0, count, MPI.DOUBLE, right, TAG)
    };
    return () -> {
      Prequest.Startall(requests);
      Request.Waitall(requests);
    };
  }

  /** Unevenly spaced blocks of one to three doubles, two on average. */
  private Datatype indexed() {
    int[] lengths = new int[count / 2];
    int[] starts = new int[count / 2];
    Arrays.setAll(lengths, i -> 1 + (i + 1) % 3);
    Arrays.setAll(starts, i -> i * STRIDE + i % 2);
    return Datatype.Indexed(lengths, starts, MPI.DOUBLE);
  }

  private Runnable exchangeOne(Datatype derived) {
    derived.Commit();
    return exchange(1, derived);
  }

  private Runnable exchange(int items, Datatype type) {
    return () -> team.Sendrecv(out, 0, items, type, right, TAG, in, 0, items, type, left, TAG);
  }
}
