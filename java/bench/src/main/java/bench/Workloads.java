package bench;

import java.io.Serializable;
import java.util.Arrays;
import java.util.function.IntPredicate;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;

/**
 * The timed workloads, on the part of the API that MPJ Express has too. Each argument is
 * NAME/BYTES. For each it prints that and the microseconds per operation, and checks the data.
 */
public final class Workloads {
  private static final int WINDOW = 64;
  private static final int ROW = 64;
  private static final int OBJECT_ROWS = 128;

  /** The first run of a workload waits for the compiler of every JVM. */
  private static final double FIRST_WARM_SECONDS = 1.2;

  private static final double FIRST_WARM_SECONDS_PER_RANK = 0.2;
  private static final double SERIALIZING_WARM_SECONDS = 4;
  private static final double WARM_SECONDS = 0.2;

  private final Intracomm world;
  private final int rank;
  private final int size;
  private final int peer;
  private final int count;
  private double[] out;
  private double[] in;
  private int turn;
  private double sum;

  /** A step of some operations, after which {@code holds} is true of each index below the count. */
  private record Workload(Runnable step, int operations, IntPredicate holds) {}

  private record Task(int id, double weight, String name) implements Serializable {}

  private Workloads(Intracomm world, int bytes) {
    this.world = world;
    rank = world.Rank();
    size = world.Size();
    peer = 1 - rank;
    count = bytes / 8;
  }

  /** Runs the workloads that the arguments name; with -Dbench.pair=true, on two ranks only. */
  public static void main(String[] args) {
    String[] arguments = MPI.Init(args);
    Intracomm team = MPI.COMM_WORLD;
    if (Boolean.getBoolean("bench.pair")) {
      team = team.Split(team.Rank() < 2 ? 0 : MPI.UNDEFINED, 0);
    }
    String previous = "";
    for (String argument : team == null ? new String[0] : arguments) {
      String[] parts = argument.split("/");
      Workloads workloads = new Workloads(team, Integer.parseInt(parts[1]));
      double compiling = Math.max(FIRST_WARM_SECONDS, team.Size() * FIRST_WARM_SECONDS_PER_RANK);
      compiling = parts[0].matches("object|rows") ? SERIALIZING_WARM_SECONDS : compiling;
      double warm = parts[0].equals(previous) ? WARM_SECONDS : compiling;
      Timing.report(argument, workloads.measure(parts[0], warm));
      previous = parts[0];
    }
    MPI.Finalize();
  }

  private double measure(String name, double warmSeconds) {
    int blocks = name.equals("column") ? ROW : name.equals("stream") ? WINDOW : size;
    out = new double[count * blocks + 1];
    in = new double[out.length];
    Arrays.setAll(out, i -> i + 1);
    Workload workload = workload(name);
    double micros = Timing.micros(world, workload.step, warmSeconds) / workload.operations;
    Arrays.fill(in, -1);
    workload.step.run();
    for (int i = 0; i < count; i++) {
      if (!workload.holds.test(i)) {
        throw new AssertionError(name + ": element " + i + " is wrong on rank " + rank);
      }
    }
    return micros;
  }

  private Workload workload(String name) {
    IntPredicate copied = i -> in[i] == i + 1;
    IntPredicate summed = i -> in[i] == (i + 1.0) * size;
    int last = (size - 1) * count;
    Datatype type = MPI.DOUBLE;
    return switch (name) {
      case "pingpong" -> new Workload(() -> bounce(out, 0, in, 0, count, type, peer), 2, copied);
      case "any-source" ->
        new Workload(() -> bounce(out, 0, in, 0, count, type, MPI.ANY_SOURCE), 2, copied);
      case "odd-offset" -> oddOffset();
      case "touched" -> new Workload(this::touch, 2, i -> in[i] == turn && sum > 0);
      case "column" -> column();
      case "rows" -> rows();
      case "object" -> object();
      case "stream" -> stream(copied);
      case "halo" -> halo();
      case "barrier" -> new Workload(world::Barrier, 1, copied);
      case "allreduce" ->
        new Workload(() -> world.Allreduce(out, 0, in, 0, count, type, MPI.SUM), 1, summed);
      case "reduce" ->
        new Workload(
            () -> world.Reduce(out, 0, in, 0, count, type, MPI.SUM, 0),
            1,
            summed.or(i -> rank > 0));
      case "bcast" ->
        new Workload(
            () -> world.Bcast(rank == 0 ? out : in, 0, count, type, 0),
            1,
            copied.or(i -> rank == 0));
      case "bcast-in-turn" -> new Workload(this::bcastInTurn, 1, i -> out[i] == i + 1);
      case "allgather" ->
        new Workload(
            () -> world.Allgather(out, 0, count, type, in, 0, count, type),
            1,
            copied.and(i -> in[last + i] == i + 1));
      case "alltoall" ->
        new Workload(
            () -> world.Alltoall(out, 0, count, type, in, 0, count, type),
            1,
            i -> in[i] == rank * count + i + 1 && in[last + i] == in[i]);
      default -> throw new IllegalArgumentException("there is no workload " + name);
    };
  }

  private void bounce(
      Object from, int fromOffset, Object to, int toOffset, int items, Datatype type, int source) {
    if (rank == 0) {
      world.Send(from, fromOffset, items, type, 1, 1);
    }
    world.Recv(to, toOffset, items, type, source, 1);
    if (rank == 1) {
      world.Send(to, toOffset, items, type, 0, 1);
    }
  }

  private Workload oddOffset() {
    byte[] from = new byte[8 * count + 8];
    byte[] to = new byte[from.length];
    for (int i = 0; i < from.length; i++) {
      from[i] = (byte) (i % 251);
    }
    Runnable step = () -> bounce(from, 3, to, 5, 8 * count - 1, MPI.BYTE, peer);
    return new Workload(step, 2, i -> to[5 + 8 * i] == from[3 + 8 * i]);
  }

  private Workload column() {
    Datatype column = Datatype.Vector(count, 1, ROW, MPI.DOUBLE);
    column.Commit();
    Runnable step = () -> bounce(out, 0, in, 0, 1, column, peer);
    return new Workload(step, 2, i -> in[i * ROW] == i * ROW + 1 && in[i * ROW + 1] == -1);
  }

  private Workload rows() {
    int width = count / OBJECT_ROWS;
    double[][] from = new double[OBJECT_ROWS][];
    double[][] to = new double[OBJECT_ROWS][];
    Arrays.setAll(from, row -> Arrays.copyOfRange(out, row * width, (row + 1) * width));
    Runnable step = () -> bounce(from, 0, to, 0, OBJECT_ROWS, MPI.OBJECT, peer);
    return new Workload(step, 2, i -> to[i / width][i % width] == i + 1);
  }

  private Workload object() {
    Task[] from = {new Task(7, 0.5, "a small task")};
    Task[] to = new Task[1];
    Runnable step = () -> bounce(from, 0, to, 0, 1, MPI.OBJECT, peer);
    return new Workload(step, 2, i -> from[0].equals(to[0]));
  }

  /** A ping-pong in which the sender writes the payload and the receiver reads each line of it. */
  private void touch() {
    for (int sender = 0; sender < 2; sender++) {
      if (rank == sender) {
        Arrays.fill(out, 0, count, ++turn);
        world.Send(out, 0, count, MPI.DOUBLE, peer, 1);
      } else {
        world.Recv(in, 0, count, MPI.DOUBLE, peer, 1);
        double total = 0;
        for (int i = 0; i < count; i += 8) {
          total += in[i];
        }
        sum = total;
      }
    }
  }

  private Workload stream(IntPredicate copied) {
    Request[] requests = new Request[WINDOW];
    Runnable step =
        () -> {
          for (int i = 0; i < WINDOW; i++) {
            requests[i] =
                rank == 0
                    ? world.Isend(out, i * count, count, MPI.DOUBLE, 1, 2)
                    : world.Irecv(in, i * count, count, MPI.DOUBLE, 0, 2);
          }
          Request.Waitall(requests);
          if (rank == 0) {
            world.Recv(in, 0, 0, MPI.DOUBLE, 1, 3);
          } else {
            world.Send(out, 0, 0, MPI.DOUBLE, 0, 3);
          }
        };
    return new Workload(step, WINDOW, i -> rank == 0 || copied.test((WINDOW - 1) * count + i));
  }

  private Workload halo() {
    int left = (rank + size - 1) % size;
    int right = (rank + 1) % size;
    Request[] requests = new Request[4];
    Runnable step =
        () -> {
          requests[0] = world.Irecv(in, 0, count, MPI.DOUBLE, left, 4);
          requests[1] = world.Irecv(in, count, count, MPI.DOUBLE, right, 5);
          requests[2] = world.Isend(out, 0, count, MPI.DOUBLE, right, 4);
          requests[3] = world.Isend(out, count, count, MPI.DOUBLE, left, 5);
          Request.Waitall(requests);
        };
    return new Workload(step, 1, i -> in[i] == i + 1 && in[count + i] == count + i + 1);
  }

  private void bcastInTurn() {
    turn = (turn + 1) % size;
    world.Bcast(out, 0, count, MPI.DOUBLE, turn);
  }
}
