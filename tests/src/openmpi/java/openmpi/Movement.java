package openmpi;

import java.nio.Buffer;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/** The collectives of an intracommunicator that move data and combine nothing. */
public final class Movement extends CollectiveSuite {
  private final int root = size / 2;
  private final boolean isRoot = rank == root;

  public Movement() throws MPIException {}

  public void bcast() throws Exception {
    inEachForm(() -> {
      Side side = isRoot ? sent : received;
      IntBuffer data = isRoot ? side.of(length, i -> value(root, 0, i)) : side.blank(length);
      either(
          () -> world.bcast(data, length, side.type, root),
          () -> world.iBcast(data, length, side.type, root));
      same(side.of(length, i -> value(root, 0, i)), data);
    });
  }

  public void gather() throws Exception {
    inEachForm(() -> {
      IntBuffer own = sent.of(length, i -> value(rank, 0, i));
      IntBuffer all = isRoot ? received.blank(size * length) : null;
      Datatype type = isRoot ? received.type : null;
      either(
          () -> world.gather(own, length, sent.type, all, length, type, root),
          () -> world.iGather(own, length, sent.type, all, length, type, root));
      IntBuffer one =
          isRoot ? received.even(size, (from, i) -> from == root ? value(root, 0, i) : GAP) : own;
      Datatype oneType = isRoot ? type : sent.type;
      either(
          () -> world.gather(one, length, oneType, root),
          () -> world.iGather(one, length, oneType, root));
      if (isRoot) {
        same(received.even(size, (from, i) -> value(from, 0, i)), all);
        same(all, one);
      }
    });
  }

  public void gatherv() throws Exception {
    inEachForm(() -> {
      Uneven blocks = new Uneven(size, from -> countOf(from + 1));
      int[] counts = isRoot ? blocks.counts : null;
      int[] displs = isRoot ? blocks.displs : null;
      int count = blocks.counts[rank];
      IntBuffer own = sent.of(count, i -> value(rank, 0, i));
      IntBuffer all = isRoot ? received.blank(blocks.items) : null;
      either(
          () -> world.gatherv(own, count, sent.type, all, counts, displs, received.type, root),
          () -> world.iGatherv(own, count, sent.type, all, counts, displs, received.type, root));
      if (!isRoot) {
        either(
            () -> world.gatherv(own, count, sent.type, root),
            () -> world.iGatherv(own, count, sent.type, root));
        return;
      }
      IntBuffer one = received.uneven(blocks, (from, i) -> from == root ? value(root, 0, i) : GAP);
      either(
          () -> world.gatherv(one, counts, displs, received.type, root),
          () -> world.iGatherv(one, counts, displs, received.type, root));
      same(received.uneven(blocks, (from, i) -> value(from, 0, i)), all);
      same(all, one);
    });
  }

  public void scatter() throws Exception {
    inEachForm(() -> {
      IntBuffer all = isRoot ? sent.even(size, (to, i) -> value(root, to, i)) : null;
      IntBuffer own = received.blank(length);
      either(
          () -> world.scatter(all, length, sent.type, own, length, received.type, root),
          () -> world.iScatter(all, length, sent.type, own, length, received.type, root));
      same(received.of(length, i -> value(root, rank, i)), own);
      IntBuffer one = isRoot ? all : received.blank(length);
      Datatype type = isRoot ? sent.type : received.type;
      either(
          () -> world.scatter(one, length, type, root),
          () -> world.iScatter(one, length, type, root));
      same(isRoot ? sent.even(size, (to, i) -> value(root, to, i)) : own, one);
    });
  }

  public void scatterv() throws Exception {
    inEachForm(() -> {
      Uneven blocks = new Uneven(size, to -> countOf(to + 1));
      int[] counts = isRoot ? blocks.counts : null;
      int[] displs = isRoot ? blocks.displs : null;
      int count = blocks.counts[rank];
      IntBuffer all = isRoot ? sent.uneven(blocks, (to, i) -> value(root, to, i)) : null;
      IntBuffer own = received.blank(count);
      either(
          () -> world.scatterv(all, counts, displs, sent.type, own, count, received.type, root),
          () -> world.iScatterv(all, counts, displs, sent.type, own, count, received.type, root));
      same(received.of(count, i -> value(root, rank, i)), own);
      if (isRoot) {
        either(
            () -> world.scatterv(all, counts, displs, sent.type, root),
            () -> world.iScatterv(all, counts, displs, sent.type, root));
        same(sent.uneven(blocks, (to, i) -> value(root, to, i)), all);
        return;
      }
      IntBuffer one = received.blank(count);
      either(
          () -> world.scatterv(one, count, received.type, root),
          () -> world.iScatterv(one, count, received.type, root));
      same(own, one);
    });
  }

  public void allGather() throws Exception {
    inEachForm(() -> {
      IntBuffer own = sent.of(length, i -> value(rank, 0, i));
      IntBuffer all = received.blank(size * length);
      either(
          () -> world.allGather(own, length, sent.type, all, length, received.type),
          () -> world.iAllGather(own, length, sent.type, all, length, received.type));
      same(received.even(size, (from, i) -> value(from, 0, i)), all);
      IntBuffer one = received.even(size, (from, i) -> from == rank ? value(rank, 0, i) : GAP);
      either(
          () -> world.allGather(one, length, received.type),
          () -> world.iAllGather(one, length, received.type));
      same(all, one);
    });
  }

  public void allGatherv() throws Exception {
    inEachForm(() -> {
      Uneven blocks = new Uneven(size, this::countOf);
      int[] counts = blocks.counts;
      int[] displs = blocks.displs;
      IntBuffer own = sent.of(counts[rank], i -> value(rank, 0, i));
      IntBuffer all = received.blank(blocks.items);
      either(
          () -> world.allGatherv(own, counts[rank], sent.type, all, counts, displs, received.type),
          () -> world.iAllGatherv(
              own, counts[rank], sent.type, all, counts, displs, received.type));
      same(received.uneven(blocks, (from, i) -> value(from, 0, i)), all);
      IntBuffer one = received.uneven(blocks, (from, i) -> from == rank ? value(rank, 0, i) : GAP);
      either(
          () -> world.allGatherv(one, counts, displs, received.type),
          () -> world.iAllGatherv(one, counts, displs, received.type));
      same(all, one);
    });
  }

  public void allToAll() throws Exception {
    inEachForm(() -> {
      IntBuffer out = sent.even(size, (to, i) -> value(rank, to, i));
      IntBuffer in = received.blank(size * length);
      either(
          () -> world.allToAll(out, length, sent.type, in, length, received.type),
          () -> world.iAllToAll(out, length, sent.type, in, length, received.type));
      same(received.even(size, (from, i) -> value(from, rank, i)), in);
    });
  }

  public void allToAllv() throws Exception {
    inEachForm(() -> {
      Uneven to = new Uneven(size, other -> countOf(2 * rank + other));
      Uneven from = new Uneven(size, other -> countOf(2 * other + rank));
      IntBuffer out = sent.uneven(to, (other, i) -> value(rank, other, i));
      IntBuffer in = received.blank(from.items);
      either(
          () -> world.allToAllv(
              out, to.counts, to.displs, sent.type, in, from.counts, from.displs, received.type),
          () -> world.iAllToAllv(
              out, to.counts, to.displs, sent.type, in, from.counts, from.displs, received.type));
      same(received.uneven(from, (other, i) -> value(other, rank, i)), in);
    });
  }

  /** Each block has room for three times its items, and a stride of its own. */
  public void allToAllwWithinOneArray() throws Exception {
    int[] array = IntStream.range(0, (size + 1) * LONG).map(i -> value(rank, 0, i)).toArray();
    int[] counts = IntStream.range(0, size).map(other -> LONG).toArray();
    int[] from = IntStream.range(0, size).map(other -> Integer.BYTES * LONG * other).toArray();
    int[] to = IntStream.of(from).map(start -> start + Integer.BYTES * (LONG / 2)).toArray();
    Datatype[] types = IntStream.range(0, size).mapToObj(other -> MPI.INT).toArray(Datatype[]::new);
    world.allToAllw(array, counts, from, types, array, counts, to, types);
    for (int i = 0; i < size * LONG; i++) {
      equal(value(i / LONG, 0, rank * LONG + i % LONG), array[LONG / 2 + i]);
    }
  }

  public void allToAllw() throws Exception {
    Side[] sides = {new Side(1), new Side(2), new Side(3)};
    inEachForm(() -> {
      int[] counts = new int[size];
      int[] bytes = new int[size];
      Datatype[] outTypes = new Datatype[size];
      Datatype[] inTypes = new Datatype[size];
      int room = 3 * length;
      IntBuffer out = sides[0].blank(size * room);
      IntBuffer in = sides[0].blank(size * room);
      IntBuffer expected = sides[0].blank(size * room);
      for (int other = 0; other < size; other++) {
        counts[other] = (rank + other) % 4 == 3 ? 0 : length;
        bytes[other] = Integer.BYTES * room * other;
        outTypes[other] = sides[other % 3].type;
        inTypes[other] = sides[(other + 1) % 3].type;
        for (int i = 0; i < counts[other]; i++) {
          out.put(room * other + i * (other % 3 + 1), value(rank, other, i));
          expected.put(room * other + i * ((other + 1) % 3 + 1), value(other, rank, i));
        }
      }
      either(
          () -> world.allToAllw((Buffer) out, counts, bytes, outTypes, in, counts, bytes, inTypes),
          () -> world.iAllToAllw(out, counts, bytes, outTypes, in, counts, bytes, inTypes));
      same(expected, in);
      if (isBlocking) {
        int[] array = sides[0].blank(size * room).array();
        world.allToAllw(out.array(), counts, bytes, outTypes, array, counts, bytes, inTypes);
        same(expected, IntBuffer.wrap(array));
      }
    });
  }

  public void blockTooLongForItsReceiver() throws Exception {
    for (boolean blocks : new boolean[] {true, false}) {
      isBlocking = blocks;
      IntBuffer own = MPI.newIntBuffer(2);
      IntBuffer all = MPI.newIntBuffer(size);
      int count = rank == size - 1 ? 2 : 1;
      Call gather = () -> either(
          () -> world.gather(own, count, MPI.INT, all, 1, MPI.INT, 0),
          () -> world.iGather(own, count, MPI.INT, all, 1, MPI.INT, 0));
      if (rank == 0) {
        fails(MPI.ERR_TRUNCATE, gather);
      } else {
        gather.run();
      }
      world.barrier();
    }
  }

  public void badArguments() throws Exception {
    int[] data = new int[size];
    fails(MPI.ERR_ROOT, () -> world.bcast(data, 1, MPI.INT, size));
    fails(MPI.ERR_ROOT, () -> world.iBcast(MPI.newIntBuffer(1), 1, MPI.INT, MPI.ROOT));
    fails(MPI.ERR_BUFFER, () -> world.allGather(data, 2, MPI.INT));
    fails(MPI.ERR_COUNT, () -> world.allGather(data, -1, MPI.INT));
    fails(MPI.ERR_ARG, () -> world.allGatherv(data, null, data, MPI.INT));
    fails(MPI.ERR_ARG, () -> world.allToAllw(data, data, data, null, data, data, data, null));
    fails(MPI.ERR_TOPOLOGY, () -> world.neighborAllGather(data, 0, MPI.INT, data, 0, MPI.INT));
    throwsA(
        IllegalArgumentException.class, () -> world.iBcast(IntBuffer.wrap(data), 1, MPI.INT, 0));
  }
}
