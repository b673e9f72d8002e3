package openmpi;

import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;

/** The neighbourhood collectives. */
public final class Neighbours extends CollectiveSuite {
  public Neighbours() throws MPIException {}

  /** The second dimension has length 1, and at two ranks the first has length 2. */
  public void periodicGrid() throws Exception {
    onGrid(true);
  }

  public void gridWithEdges() throws Exception {
    onGrid(false);
  }

  private void onGrid(boolean isPeriodic) throws Exception {
    CartComm grid =
        world.createCart(new int[] {size, 1}, new boolean[] {isPeriodic, isPeriodic}, false);
    int none = MPI.PROC_NULL;
    int[] neighbours = isPeriodic
        ? new int[] {previous, next, rank, rank}
        : new int[] {rank == 0 ? none : previous, next == 0 ? none : next, none, none};
    exchange(grid, neighbours, new int[] {1, 0, 3, 2}, 4);
  }

  /** Each rank has two edges to the next, with one to itself between them. */
  public void repeatedEdges() throws Exception {
    int[] sources = {previous, previous, rank};
    Comm graph = world.createDistGraphAdjacent(
        sources, new int[] {next, rank, next}, MPI.INFO_NULL, false);
    exchange(graph, sources, size == 1 ? new int[] {0, 1, 2} : new int[] {0, 2, 1}, 3);
  }

  /** Rank 0 only sends, and the others only receive. */
  public void star() throws Exception {
    int[] sources = rank == 0 ? new int[0] : new int[] {0};
    int[] destinations = IntStream.range(1, rank == 0 ? size : 1).toArray();
    Comm graph = world.createDistGraphAdjacent(sources, destinations, MPI.INFO_NULL, false);
    exchange(graph, sources, new int[] {rank - 1}, destinations.length);
  }

  /** For each source, {@code slots} tells which of its blocks comes here. */
  private void exchange(Comm on, int[] sources, int[] slots, int outdegree) throws Exception {
    inEachForm(() -> {
      gatherFrom(on, sources);
      IntBuffer out = sent.even(outdegree, (slot, i) -> value(rank, slot, i));
      IntBuffer in = received.blank(sources.length * length);
      either(
          () -> on.neighborAllToAll(out, length, sent.type, in, length, received.type),
          () -> on.iNeighborAllToAll(out, length, sent.type, in, length, received.type));
      same(received.even(sources.length, (nth, i) -> item(sources[nth], slots[nth], i)), in);

      Uneven to = new Uneven(outdegree, slot -> countOf(rank + slot));
      Uneven from = new Uneven(sources.length, nth -> countOf(Math.abs(sources[nth]) + slots[nth]));
      IntBuffer outs = sent.uneven(to, (slot, i) -> value(rank, slot, i));
      IntBuffer ins = received.blank(from.items);
      either(
          () -> on.neighborAllToAllv(
              outs, to.counts, to.displs, sent.type, ins, from.counts, from.displs, received.type),
          () -> on.iNeighborAllToAllv(
              outs, to.counts, to.displs, sent.type, ins, from.counts, from.displs, received.type));
      same(received.uneven(from, (nth, i) -> item(sources[nth], slots[nth], i)), ins);
    });
    on.free();
  }

  private void gatherFrom(Comm on, int[] sources) throws Exception {
    IntBuffer own = sent.of(length + size, i -> value(rank, 0, i));
    IntBuffer all = received.blank(sources.length * length);
    either(
        () -> on.neighborAllGather(own, length, sent.type, all, length, received.type),
        () -> on.iNeighborAllGather(own, length, sent.type, all, length, received.type));
    same(received.even(sources.length, (nth, i) -> item(sources[nth], 0, i)), all);

    Uneven from = new Uneven(sources.length, nth -> countOf(Math.abs(sources[nth])));
    IntBuffer in = received.blank(from.items);
    int count = countOf(rank);
    either(
        () -> on.neighborAllGatherv(
            own, count, sent.type, in, from.counts, from.displs, received.type),
        () -> on.iNeighborAllGatherv(
            own, count, sent.type, in, from.counts, from.displs, received.type));
    same(received.uneven(from, (nth, i) -> item(sources[nth], 0, i)), in);
  }

  private static int item(int source, int slot, int index) {
    return source == MPI.PROC_NULL ? GAP : value(source, slot, index);
  }
}
