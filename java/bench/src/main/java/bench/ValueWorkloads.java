package bench;

import com.sun.management.ThreadMXBean;
import java.io.Serializable;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import mpi.Intracomm;
import mpi.MPI;

/**
 * The calls on values, or with {@code flat} the calls on arrays that do the same, on two ranks. A
 * value's arrays are new, so the flat form also receives in new ones.
 */
final class ValueWorkloads {
  static final Set<String> NAMES =
      Set.of(
          "allreduce-number", "scan-number", "bcast-number", "pingpong-number",
          "pingpong-record", "bcast-record", "alltoall-list");

  private final Intracomm team;
  private final int rank;
  private final double[] own = new double[1];
  private final double[] result = new double[1];
  private final double[] sent;
  private double[] received = {};

  private record Field(int step, double[] cells) implements Serializable {}

  private ValueWorkloads(Intracomm team, int bytes) {
    this.team = team;
    rank = team.Rank();
    own[0] = rank + 1.5;
    sent = new double[bytes / Double.BYTES];
    Arrays.setAll(sent, i -> 1 + (i + 5 * rank) % 13);
  }

  static Workload create(Intracomm team, String name, int bytes, boolean flat) {
    ValueWorkloads workloads = new ValueWorkloads(team, bytes);
    return new Workload(
        flat ? workloads.onArrays(name) : workloads.onValues(name),
        () -> workloads.result[0] + Arrays.hashCode(workloads.received));
  }

  /** Returns the bytes of Java heap that a step allocates on this rank. */
  static double heapBytes(Intracomm team, String name, int steps) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Runnable step = create(team, name, Double.BYTES, false).step();
    step.run();
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < steps; i++) {
      step.run();
    }
    return (double) (threads.getCurrentThreadAllocatedBytes() - before) / steps;
  }

  private Runnable onValues(String name) {
    return switch (name) {
      case "allreduce-number" -> () -> result[0] = team.Allreduce(own[0], MPI.SUM);
      case "scan-number" -> () -> result[0] = team.Scan(own[0], MPI.SUM);
      case "bcast-number" ->
        inTurn(() -> team.Bcast(own[0], rank), () -> result[0] = team.Bcast(0.0, 1 - rank));
      case "pingpong-number" ->
        inTurn(() -> team.Send(own[0], 1 - rank, 0), () -> result[0] = team.Recv(1 - rank, 0));
      case "pingpong-record" ->
        inTurn(
            () -> team.Send(new Field(1, sent), 1 - rank, 0),
            () -> received = team.<Field>Recv(1 - rank, 0).cells());
      case "bcast-record" ->
        inTurn(
            () -> team.Bcast(new Field(1, sent), rank),
            () -> received = team.<Field>Bcast(null, 1 - rank).cells());
      default -> () -> received = team.Alltoall(List.of(sent, sent)).get(1 - rank);
    };
  }

  private Runnable onArrays(String name) {
    int count = sent.length;
    return switch (name) {
      case "allreduce-number" -> () -> team.Allreduce(own, 0, result, 0, 1, MPI.DOUBLE, MPI.SUM);
      case "scan-number" -> () -> team.Scan(own, 0, result, 0, 1, MPI.DOUBLE, MPI.SUM);
      case "bcast-number" ->
        inTurn(
            () -> team.Bcast(own, 0, 1, MPI.DOUBLE, rank),
            () -> team.Bcast(result, 0, 1, MPI.DOUBLE, 1 - rank));
      case "pingpong-number" ->
        inTurn(
            () -> team.Send(own, 0, 1, MPI.DOUBLE, 1 - rank, 0),
            () -> team.Recv(result, 0, 1, MPI.DOUBLE, 1 - rank, 0));
      case "pingpong-record" ->
        inTurn(
            () -> team.Send(sent, 0, count, MPI.DOUBLE, 1 - rank, 0),
            () -> team.Recv(fresh(), 0, count, MPI.DOUBLE, 1 - rank, 0));
      case "bcast-record" ->
        inTurn(
            () -> team.Bcast(sent, 0, count, MPI.DOUBLE, rank),
            () -> team.Bcast(fresh(), 0, count, MPI.DOUBLE, 1 - rank));
      default -> () -> {
        double[][] in = {new double[count], new double[count]};
        team.Alltoall(new double[][] {sent, sent}, 0, count, MPI.DOUBLE, in, 0, count, MPI.DOUBLE);
        received = in[1 - rank];
      };
    };
  }

  private double[] fresh() {
    received = new double[sent.length];
    return received;
  }

  /** Rank 0 sends first, and rank 1 second. */
  private Runnable inTurn(Runnable send, Runnable receive) {
    Runnable first = rank == 0 ? send : receive;
    Runnable second = rank == 0 ? receive : send;
    return () -> {
      first.run();
      second.run();
    };
  }
}
