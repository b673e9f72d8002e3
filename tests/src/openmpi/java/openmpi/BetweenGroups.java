package openmpi;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;

/** The collectives of an intercommunicator between the even and the odd ranks, if there are any. */
public final class BetweenGroups extends CollectiveSuite {
  private final int local = rank / 2;
  private final int locals = (size + 1 - rank % 2) / 2;
  private final int remotes = size - locals;

  /** The root is the last even rank. */
  private final int rootInWorld = (size - 1) / 2 * 2;

  private final boolean isRoot = rank == rootInWorld;
  private final boolean isLeaf = rank % 2 == 1;
  private final int root = isLeaf ? rootInWorld / 2 : isRoot ? MPI.ROOT : MPI.PROC_NULL;

  private Intercomm inter;

  public BetweenGroups() throws MPIException {}

  private int inWorld(int remote) {
    return 2 * remote + 1 - rank % 2;
  }

  private void connected(Call check) throws Exception {
    if (size > 1) {
      Intracomm half = world.split(rank % 2, 0);
      inter = world.createIntercomm(half, 0, 1 - rank % 2, 5);
      inter.setErrhandler(MPI.ERRORS_RETURN);
      check.run();
      inter.free();
      half.free();
    }
  }

  public void fromTheRoot() throws Exception {
    connected(() -> inEachForm(() -> {
      either(inter::barrier, inter::iBarrier);
      IntBuffer data = isRoot ? sent.of(length, i -> i) : sent.blank(length);
      either(
          () -> inter.bcast(data, length, sent.type, root),
          () -> inter.iBcast(data, length, sent.type, root));
      same(sent.of(length, i -> isRoot || isLeaf ? i : GAP), data);

      IntBuffer all = isRoot ? sent.even(remotes, (to, i) -> value(0, to, i)) : null;
      IntBuffer own = isLeaf ? received.blank(length) : null;
      either(
          () -> inter.scatter(all, length, sent.type, own, length, received.type, root),
          () -> inter.iScatter(all, length, sent.type, own, length, received.type, root));
      Uneven to = new Uneven(remotes, this::countOf);
      int count = countOf(local);
      IntBuffer out = isRoot ? sent.uneven(to, (leaf, i) -> value(0, leaf, i)) : null;
      IntBuffer in = isLeaf ? received.blank(count) : null;
      Datatype type = received.type;
      either(
          () -> inter.scatterv(out, to.counts, to.displs, sent.type, in, count, type, root),
          () -> inter.iScatterv(out, to.counts, to.displs, sent.type, in, count, type, root));
      if (isLeaf) {
        same(received.of(length, i -> value(0, local, i)), own);
        same(received.of(count, i -> value(0, local, i)), in);
      }
    }));
  }

  public void toTheRoot() throws Exception {
    connected(() -> inEachForm(() -> {
      IntBuffer own = isLeaf ? sent.of(length + size, i -> value(local, 0, i)) : null;
      IntBuffer all = isRoot ? received.blank(remotes * length) : null;
      Datatype type = received.type;
      either(
          () -> inter.gather(own, length, sent.type, all, length, type, root),
          () -> inter.iGather(own, length, sent.type, all, length, type, root));
      Uneven from = new Uneven(remotes, this::countOf);
      int count = countOf(local);
      IntBuffer in = isRoot ? received.blank(from.items) : null;
      either(
          () -> inter.gatherv(own, count, sent.type, in, from.counts, from.displs, type, root),
          () -> inter.iGatherv(own, count, sent.type, in, from.counts, from.displs, type, root));
      if (isRoot) {
        same(received.even(remotes, (leaf, i) -> value(leaf, 0, i)), all);
        same(received.uneven(from, (leaf, i) -> value(leaf, 0, i)), in);
      }
    }));
  }

  public void bothWays() throws Exception {
    connected(() -> inEachForm(() -> {
      IntBuffer out = sent.even(remotes, (to, i) -> value(rank, to, i));
      IntBuffer in = received.blank(remotes * length);
      either(
          () -> inter.allGather(out, length, sent.type, in, length, received.type),
          () -> inter.iAllGather(out, length, sent.type, in, length, received.type));
      same(received.even(remotes, (from, i) -> value(inWorld(from), 0, i)), in);
      either(
          () -> inter.allToAll(out, length, sent.type, in, length, received.type),
          () -> inter.iAllToAll(out, length, sent.type, in, length, received.type));
      same(received.even(remotes, (from, i) -> value(inWorld(from), local, i)), in);
      unevenBothWays();
    }));
  }

  private void unevenBothWays() throws Exception {
    Uneven each = new Uneven(remotes, from -> countOf(inWorld(from)));
    int count = countOf(rank);
    IntBuffer own = sent.of(count, i -> value(rank, 0, i));
    IntBuffer all = received.blank(each.items);
    Datatype type = received.type;
    either(
        () -> inter.allGatherv(own, count, sent.type, all, each.counts, each.displs, type),
        () -> inter.iAllGatherv(own, count, sent.type, all, each.counts, each.displs, type));
    same(received.uneven(each, (from, i) -> value(inWorld(from), 0, i)), all);

    Uneven blocks = new Uneven(remotes, other -> countOf(rank + inWorld(other)));
    int[] counts = blocks.counts;
    IntBuffer out = sent.uneven(blocks, (to, i) -> value(rank, to, i));
    IntBuffer in = received.blank(blocks.items);
    either(
        () -> inter.allToAllv(
            out, counts, blocks.displs, sent.type, in, counts, blocks.displs, type),
        () -> inter.iAllToAllv(
            out, counts, blocks.displs, sent.type, in, counts, blocks.displs, type));
    same(received.uneven(blocks, (from, i) -> value(inWorld(from), local, i)), in);

    int extent = sent.type.getExtent();
    int[] bytes = Arrays.stream(blocks.displs).map(it -> it * extent * Integer.BYTES).toArray();
    Datatype[] types = new Datatype[remotes];
    Arrays.fill(types, sent.type);
    IntBuffer mixed = sent.blank(blocks.items);
    either(
        () -> inter.allToAllw(out, counts, bytes, types, mixed, counts, bytes, types),
        () -> inter.iAllToAllw(out, counts, bytes, types, mixed, counts, bytes, types));
    same(sent.uneven(blocks, (from, i) -> value(inWorld(from), local, i)), mixed);
  }

  public void reductions() throws Exception {
    connected(() -> inEachForm(() -> {
      reduce(Reductions.composition(sent.stride), Reductions.COMPOSE);
      if (sent.type == MPI.INT) {
        reduce(MPI.SUM, Integer::sum);
      }
    }));
  }

  private void reduce(Op op, IntBinaryOperator model) throws Exception {
    IntUnaryOperator folded = i -> {
      int result = Reductions.operand(inWorld(0), i);
      for (int from = 1; from < remotes; from++) {
        result = model.applyAsInt(result, Reductions.operand(inWorld(from), i));
      }
      return result;
    };
    IntBuffer own = sent.of(length * locals * remotes, i -> Reductions.operand(rank, i));
    IntBuffer operand = isLeaf ? own : null;
    IntBuffer atRoot = isRoot ? sent.blank(length) : null;
    either(
        () -> inter.reduce(operand, atRoot, length, sent.type, op, root),
        () -> inter.iReduce(operand, atRoot, length, sent.type, op, root));
    IntBuffer result = sent.blank(length);
    either(
        () -> inter.allReduce(own, result, length, sent.type, op),
        () -> inter.iAllReduce(own, result, length, sent.type, op));
    same(sent.of(length, folded), result);
    same(result, isRoot ? atRoot : result);

    int share = length * remotes;
    IntBuffer block = sent.blank(share);
    either(
        () -> inter.reduceScatterBlock(own, block, share, sent.type, op),
        () -> inter.iReduceScatterBlock(own, block, share, sent.type, op));
    same(sent.of(share, i -> folded.applyAsInt(local * share + i)), block);

    int[] counts = new int[locals];
    counts[locals - 1] = length;
    IntBuffer last = sent.blank(counts[local]);
    either(
        () -> inter.reduceScatter(own, last, counts, sent.type, op),
        () -> inter.iReduceScatter(own, last, counts, sent.type, op));
    same(sent.of(counts[local], folded), last);
  }

  public void duplicateWithoutWaiting() throws Exception {
    connected(() -> {
      Intercomm copy = inter.iDup();
      copy.getRequest().waitFor();
      int[] ranks = new int[remotes];
      copy.allGather(new int[] {rank}, 1, MPI.INT, ranks, 1, MPI.INT);
      equal(IntStream.range(0, remotes).map(this::inWorld).toArray(), ranks);
      if (local == 0) {
        int[] token = {rank};
        copy.sendRecvReplace(token, 1, MPI.INT, 0, 1, 0, 1);
        equal(inWorld(0), token[0]);
      }
      copy.free();
    });
  }

  public void badArguments() throws Exception {
    connected(() -> {
      int[] data = new int[size];
      fails(MPI.ERR_ROOT, () -> inter.bcast(data, 1, MPI.INT, size));
      fails(MPI.ERR_BUFFER, () -> inter.allGather(data, 1, MPI.INT));
      fails(MPI.ERR_BUFFER, () -> inter.allReduce(data, 1, MPI.INT, MPI.SUM));
    });
  }
}
