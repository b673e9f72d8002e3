package bench;

import java.util.Arrays;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;

/** Calls of two ranks on a matrix of doubles, or on the flat array of the same values. */
final class MatrixWorkloads {
  /** A name is this, the call, a hyphen and the number of rows. */
  static final String PREFIX = "matrix-";

  private final Intracomm team;
  private final int peer;
  private final int rows;
  private final int columns;
  private final Object out;
  private final Object in;

  private MatrixWorkloads(Intracomm team, int rows, int columns, boolean isFlat) {
    this.team = team;
    this.rows = rows;
    this.columns = columns;
    peer = 1 - team.Rank();
    double[][] values = new double[rows][columns];
    for (int i = 0; i < rows * columns; i++) {
      values[i / columns][i % columns] = 1 + (i + 5 * team.Rank()) % 13;
    }
    out = isFlat ? flat(values) : values;
    in = isFlat ? new double[rows * columns] : new double[rows][columns];
  }

  static Workload create(Intracomm team, String name, int rowBytes, boolean isFlat) {
    String[] words = name.split("-");
    MatrixWorkloads workloads =
        new MatrixWorkloads(team, Integer.parseInt(words[2]), rowBytes / Double.BYTES, isFlat);
    return new Workload(workloads.step(words[1]), workloads::checksum);
  }

  private Runnable step(String call) {
    int all = rows * columns;
    return switch (call) {
      case "pingpong" -> pingpong(0, all, MPI.DOUBLE);
      case "row" -> pingpong(rows / 2 * columns, columns, MPI.DOUBLE);
      case "column" -> pingpong(1, 1, Datatype.Vector(rows, 1, columns, MPI.DOUBLE));
      case "bcast" -> () -> {
        team.Bcast(peer == 1 ? out : in, 0, all, MPI.DOUBLE, 0);
        team.Bcast(peer == 0 ? out : in, 0, all, MPI.DOUBLE, 1);
      };
      case "allgather" ->
          () -> team.Allgather(out, 0, all / 2, MPI.DOUBLE, in, 0, all / 2, MPI.DOUBLE);
      case "allreduce" -> () -> team.Allreduce(out, 0, in, 0, all, MPI.DOUBLE, MPI.SUM);
      default -> throw new IllegalArgumentException(call);
    };
  }

  private Runnable pingpong(int offset, int count, Datatype type) {
    return () -> {
      if (peer == 1) {
        team.Send(out, offset, count, type, peer, 0);
      }
      team.Recv(in, offset, count, type, peer, 0);
      if (peer == 0) {
        team.Send(in, offset, count, type, peer, 0);
      }
    };
  }

  private static double[] flat(double[][] matrix) {
    return Arrays.stream(matrix).flatMapToDouble(Arrays::stream).toArray();
  }

  private double checksum() {
    return Arrays.hashCode(in instanceof double[][] matrix ? flat(matrix) : (double[]) in);
  }
}
