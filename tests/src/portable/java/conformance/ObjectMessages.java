package conformance;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import mpi.Datatype;
import mpi.MPI;
import mpi.Request;

/** MPI.OBJECT, which behaves as serializing the whole message and reading it back. */
final class ObjectMessages extends Suite {
  private record Point(int x, String name) implements Serializable {}

  public void allSortsOfValuesArrive() {
    Object[] sent = {
      null, "", "\u00e9\u4e16\ud83d\ude00 \ud800", "x".repeat(70_000), 1, 2L, 3.5f, -0.0, 'c', true,
      (byte) 6, (short) 7, TimeUnit.DAYS, new Point(1, null), List.of(1, Map.of("k", 2)),
      new int[0], new boolean[] {true}, new char[] {'a'}, new short[] {1}, new long[] {2},
      new float[] {3}, new byte[] {4}, new double[][] {{1, 2}, null, {}}, new String[] {"s"}
    };
    equal(sent, pass(sent, new Object[sent.length]), "the objects");
    for (Object value : sent) {
      equal(value, pass(new Object[] {value}, new Object[1])[0], "the object");
    }
  }

  public void rowsOfMatrixArrive() {
    double[][] matrix = {{1, 2, 3}, null, {}, random.doubles(40_000).toArray()};
    equal(matrix, pass(matrix, new double[matrix.length][3]), "the rows");
  }

  public void sharingAndCyclesAreKept() {
    double[] row = {1};
    Object[] rows = pass(new double[][] {row, row, {1}}, new double[3][]);
    expect(rows[0] == rows[1] && rows[0] != rows[2], "rows are shared otherwise than when sent");
    List<Object> cycle = new ArrayList<>(List.of(row));
    cycle.add(cycle);
    Object[] got = pass(new Object[] {cycle, row}, new Object[2]);
    List<?> copy = (List<?>) got[0];
    expect(copy.get(1) == copy && copy.get(0) == got[1], "the graph has changed");
  }

  public void evenOwnMessagesAreCopies() {
    int[] original = {1};
    Object[] sent = {original};
    Object[][] got = new Object[3][size];
    Request send = world.Isend(sent, 0, 1, MPI.OBJECT, rank, 0);
    world.Allgather(sent, 0, 1, MPI.OBJECT, got[0], 0, 1, MPI.OBJECT);
    world.Gather(sent, 0, 1, MPI.OBJECT, got[1], 0, 1, MPI.OBJECT, 0);
    original[0] = 2;
    world.Recv(got[2], 0, 1, MPI.OBJECT, rank, 0);
    send.Wait();
    equal(new int[][] {{1}, rank == 0 ? ints(1) : null, {1}},
        new Object[] {got[0][rank], got[1][0], got[2][0]}, "the copies");
    world.Bcast(sent, 0, 1, MPI.OBJECT, 0);
    expect(rank != 0 || sent[0] == original, "Bcast replaced the root's object");
  }

  public void receivingLeavesOldObjectsAlone() {
    double[] old = {9, 9};
    pass(new double[][] {{1, 2}}, new double[][] {old});
    equal(new double[] {9, 9}, old, "the row that the buffer held before");
  }

  public void structOfEmptyBlocksIsStillOfObjects() {
    Datatype empty = Datatype.Struct(ints(0), ints(0), new Datatype[] {MPI.OBJECT});
    String[] got = {"kept"};
    world.Gather(new String[0], 0, 1, empty, got, 0, 0, MPI.OBJECT, 0);
    equal("kept", got[0], "the buffer");
  }

  private Object[] pass(Object[] sent, Object[] got) {
    world.Sendrecv(sent, 0, sent.length, MPI.OBJECT, next, 0,
        got, 0, got.length, MPI.OBJECT, previous, 0);
    return got;
  }
}
