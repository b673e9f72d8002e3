package mpi;

import java.util.function.IntFunction;
import sysvdev.engine.Collective;
import sysvdev.engine.Recorder;
import sysvdev.engine.Region;
import sysvdev.engine.Team;

/**
 * A communicator within one group, with collectives. All its ranks call each collective in the same
 * order, with counts, datatypes and roots that agree. Arguments that matter only at the root may be
 * null elsewhere. Send buffers are never written, and one array may serve as both buffers.
 * Displacements count items of the datatype from the offset. A call that fails on one rank also
 * fails on the ranks that need it, and later calls are unharmed.
 */
public class Intracomm extends Comm {
  Intracomm() {}

  /**
   * Makes a communicator for each colour, ordered by key and then by rank. Returns null for the
   * colour {@link MPI#UNDEFINED}.
   */
  public Intracomm Split(int color, int key) throws MPIException {
    return collective(
        begin("Split"), "Split", () -> Founding.split(this, new Intracomm(), "Split", color, key));
  }

  /** Makes a communicator of a subgroup. Ranks outside it get null, and need not call. */
  public Intracomm Create(Group group) throws MPIException {
    return recorded("Create", () -> Founding.subset(this, Group.members("Create", group)));
  }

  /** Makes a grid of the first ranks, never reordered. Returns null at ranks left over. */
  public Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
    return collective(
        begin("Create_cart"), "Create_cart", () -> Cartcomm.create(this, dims, periods));
  }

  /**
   * Makes a graph of the first ranks, never reordered. Returns null at ranks left over. The arrays
   * are as in {@link GraphParms}.
   */
  public Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    return collective(
        begin("Create_graph"), "Create_graph", () -> Graphcomm.create(this, index, edges));
  }

  /** Returns the caller's rank if it is among the first so many, and otherwise UNDEFINED. */
  final int rankAmong(int size) {
    int rank = bound().team.rank();
    return rank < size ? rank : Status.UNDEFINED;
  }

  /** Returns once all ranks have called it. */
  public void Barrier() throws MPIException {
    Team team = begin("Barrier");
    long start = Recorder.enter();
    try {
      team.barrier();
    } catch (RuntimeException | Error e) {
      throw giveUp(team, "Barrier", e);
    } finally {
      Calls.leave("Barrier", start);
    }
  }

  /** Copies the root's items to every rank. */
  public void Bcast(Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    Team team = begin("Bcast");
    long start = Recorder.enter();
    try {
      checkRoot(root);
      if (Datatype.check(datatype).primitive) {
        team.bcast(buf, offset, count, datatype.layout, root);
      } else {
        Movement.bcastEncoded(team, Blocks.one(buf, offset, count, datatype), root);
      }
    } catch (RuntimeException | Error e) {
      throw giveUp(team, "Bcast", e);
    } finally {
      Calls.leave("Bcast", start);
    }
  }

  /** Collects a block from each rank at the root, in rank order. */
  public void Gather(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    moveEven(
        "Gather", Collective.GATHER, root,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype);
  }

  /** Does a {@link #Gather} of blocks with their own lengths and places. */
  public void Gatherv(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype, int root)
      throws MPIException {
    move(
        begin("Gatherv"), "Gatherv", Collective.GATHER, root,
        ranks -> Blocks.one(sendbuf, sendoffset, sendcount, sendtype),
        ranks -> Blocks.uneven(recvbuf, recvoffset, recvcounts, rdispls, recvtype, ranks));
  }

  /** Deals the root's blocks out, in rank order. */
  public void Scatter(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    moveEven(
        "Scatter", Collective.SCATTER, root,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype);
  }

  /** Does a {@link #Scatter} of blocks with their own lengths and places. */
  public void Scatterv(
      Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    move(
        begin("Scatterv"), "Scatterv", Collective.SCATTER, root,
        ranks -> Blocks.uneven(sendbuf, sendoffset, sendcounts, sdispls, sendtype, ranks),
        ranks -> Blocks.one(recvbuf, recvoffset, recvcount, recvtype));
  }

  /** Collects a block from each rank at every rank, in rank order. */
  public void Allgather(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype)
      throws MPIException {
    moveEven(
        "Allgather", Collective.ALLGATHER, 0,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype);
  }

  /** Does an {@link #Allgather} of blocks with their own lengths and places. */
  public void Allgatherv(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype)
      throws MPIException {
    move(
        begin("Allgatherv"), "Allgatherv", Collective.ALLGATHER, 0,
        ranks -> Blocks.one(sendbuf, sendoffset, sendcount, sendtype),
        ranks -> Blocks.uneven(recvbuf, recvoffset, recvcounts, rdispls, recvtype, ranks));
  }

  /** Sends block j of rank i to rank j, where it becomes block i. */
  public void Alltoall(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype)
      throws MPIException {
    moveEven(
        "Alltoall", Collective.ALLTOALL, 0,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype);
  }

  /** Does an {@link #Alltoall} of blocks with their own lengths and places. */
  public void Alltoallv(
      Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype)
      throws MPIException {
    move(
        begin("Alltoallv"), "Alltoallv", Collective.ALLTOALL, 0,
        ranks -> Blocks.uneven(sendbuf, sendoffset, sendcounts, sdispls, sendtype, ranks),
        ranks -> Blocks.uneven(recvbuf, recvoffset, recvcounts, rdispls, recvtype, ranks));
  }

  private void moveEven(
      String name, Collective call, int root,
      Object from, int fromOffset, int fromCount, Datatype fromType,
      Object to, int toOffset, int toCount, Datatype toType) {
    Team team = begin(name);
    if (!Datatype.isPrimitive(fromType) || !Datatype.isPrimitive(toType)) {
      move(
          team, name, call, root,
          blocks -> Blocks.even(from, fromOffset, fromCount, fromType, blocks),
          blocks -> Blocks.even(to, toOffset, toCount, toType, blocks));
      return;
    }
    long start = Recorder.enter();
    try {
      checkRoot(root);
      team.run(
          call, root, null,
          from, fromOffset, fromCount, fromType.layout, to, toOffset, toCount, toType.layout);
    } catch (RuntimeException | Error e) {
      throw giveUp(team, name, e);
    } finally {
      Calls.leave(name, start);
    }
  }

  /** Each side is made from its number of blocks, and only where it matters. */
  private void move(
      Team team, String name, Collective call, int root,
      IntFunction<Blocks> send, IntFunction<Blocks> receive) {
    long start = Recorder.enter();
    try {
      checkRoot(root);
      int sent = call.blocksSent(team.rank() == root, team.size());
      int received = call.blocksReceived(team.rank() == root, team.size());
      new Movement(team, call, root)
          .run(
              sent > 0 ? send.apply(sent) : Blocks.NONE,
              received > 0 ? receive.apply(received) : Blocks.NONE);
    } catch (RuntimeException | Error e) {
      throw giveUp(team, name, e);
    } finally {
      Calls.leave(name, start);
    }
  }

  private void checkRoot(int root) {
    bound().checkRank("root", root);
  }

  /** Combines the ranks' items, one by one and in rank order, at the root. */
  public void Reduce(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op, int root)
      throws MPIException {
    reduce(
        "Reduce", Collective.REDUCE, root,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /** Does a {@link #Reduce} whose result every rank gets, with the same bits. */
  public void Allreduce(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op)
      throws MPIException {
    reduce(
        "Allreduce", Collective.ALLREDUCE, 0,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /** Combines the items of ranks 0 to i at rank i. */
  public void Scan(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op)
      throws MPIException {
    reduce(
        "Scan", Collective.SCAN, 0,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  private void reduce(
      String name, Collective call, int root,
      Object from, int fromOffset, Object to, int toOffset, int count, Datatype type, Op op) {
    Team team = begin(name);
    long start = Recorder.enter();
    try {
      checkRoot(root);
      if (Op.isBuiltIn(op, type)) {
        team.run(
            call, root, op.reduction,
            from, fromOffset, count, type.layout, to, toOffset, count, type.layout);
      } else {
        boolean receives = call.blocksReceived(team.rank() == root, team.size()) > 0;
        UserReduction.run(
            team, call, root, op, Items.of(from, fromOffset, count, type),
            receives ? Items.writable(to, toOffset, count, type) : null);
      }
    } catch (RuntimeException | Error e) {
      throw giveUp(team, name, e);
    } finally {
      Calls.leave(name, start);
    }
  }

  /** Combines the ranks' items, and deals the result out in blocks of the given lengths. */
  public void Reduce_scatter(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int[] recvcounts, Datatype datatype, Op op)
      throws MPIException {
    Team team = begin("Reduce_scatter");
    long start = Recorder.enter();
    try {
      Blocks send = Blocks.adjacent(sendbuf, sendoffset, recvcounts, datatype, team.size());
      int count = recvcounts[team.rank()];
      if (Op.isBuiltIn(op, datatype)) {
        team.run(
            Collective.REDUCE_SCATTER, 0, op.reduction,
            send.region(), Region.of(recvbuf, recvoffset, count, datatype.layout));
      } else {
        UserReduction.reduceScatter(
            team, op, send, Items.writable(recvbuf, recvoffset, count, datatype));
      }
    } catch (RuntimeException | Error e) {
      throw giveUp(team, "Reduce_scatter", e);
    } finally {
      Calls.leave("Reduce_scatter", start);
    }
  }
}
