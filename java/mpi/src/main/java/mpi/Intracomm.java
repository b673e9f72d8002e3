package mpi;

import sysvdev.SharedMemory;
import sysvdev.comm.Collectives;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;
import sysvdev.comm.HostMemory;
import sysvdev.comm.Session;
import sysvdev.engine.Collective;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/**
 * A communicator within one group, with collectives. All its ranks call each collective in the same
 * order, with counts, datatypes and roots that agree. Arguments that matter only at the root may be
 * null elsewhere. Send buffers are never written, and one array may serve as both buffers.
 * Displacements count items of the datatype from the offset. A call that fails on one rank also
 * fails on the ranks that need it, and later calls are unharmed.
 */
public class Intracomm extends Comm {
  Intracomm() {}

  Intracomm(Communicator communicator) {
    super(communicator);
  }

  /**
   * Makes a communicator for each colour, ordered by key and then by rank. Returns null for the
   * colour {@link MPI#UNDEFINED}.
   */
  public Intracomm Split(int color, int key) throws MPIException {
    Communicator made = collective("Split", on -> CommFactory.split(on, "Split", color, key));
    return made == null ? null : new Intracomm(made);
  }

  /** Makes a communicator of a subgroup. Ranks outside it get null, and need not call. */
  public Intracomm Create(Group group) throws MPIException {
    Communicator made = recorded("Create", on -> subset(on, group));
    return made == null ? null : new Intracomm(made);
  }

  private static Communicator subset(Communicator on, Group group) {
    if (!Group.isValid(group)) {
      CommFactory.failSubset(on);
    }
    return CommFactory.subset(on, "Create", Group.members("Create", group));
  }

  /**
   * Gives the ranks on each host one block of zeroed memory to share. All ranks call it.
   *
   * @param bytes its size; a host gets the most that any of its ranks asks for
   */
  public SharedMemory Allocate_shared(long bytes) throws MPIException {
    String call = "Allocate_shared";
    return SharedBlock.of(collective(call, on -> HostMemory.allocate(on, call, bytes)));
  }

  /** Makes a grid of the first ranks, never reordered. Returns null at ranks left over. */
  public Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
    String call = "Create_cart";
    Communicator made = collective(call, on -> CommFactory.cart(on, call, dims, periods));
    return made == null ? null : new Cartcomm(made);
  }

  /**
   * Makes a graph of the first ranks, never reordered. Returns null at ranks left over. The arrays
   * are as in {@link GraphParms}.
   */
  public Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    String call = "Create_graph";
    Communicator made = collective(call, on -> CommFactory.graph(on, call, index, edges));
    return made == null ? null : new Graphcomm(made);
  }

  /** Returns once all ranks have called it. */
  public void Barrier() throws MPIException {
    Communicator on = usable("Barrier");
    long start = Recorder.enter();
    try {
      Collectives.barrier(on, "Barrier");
    } catch (MessagingException e) {
      throw failure("Barrier", e);
    } finally {
      Session.leave("Barrier", start);
    }
  }

  /** Copies the root's items to every rank. */
  public void Bcast(Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    Communicator on = usable("Bcast");
    long start = Recorder.enter();
    try {
      Collectives.bcast(on, "Bcast", root, buf, offset, count, datatype);
    } catch (MessagingException e) {
      throw failure("Bcast", e);
    } finally {
      Session.leave("Bcast", start);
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
    moveUneven(
        "Gatherv", Collective.GATHER, root,
        sendbuf, sendoffset, sendcount, null, null, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype);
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
    moveUneven(
        "Scatterv", Collective.SCATTER, root,
        sendbuf, sendoffset, 0, sendcounts, sdispls, sendtype,
        recvbuf, recvoffset, recvcount, null, null, recvtype);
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
    moveUneven(
        "Allgatherv", Collective.ALLGATHER, 0,
        sendbuf, sendoffset, sendcount, null, null, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype);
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
    moveUneven(
        "Alltoallv", Collective.ALLTOALL, 0,
        sendbuf, sendoffset, 0, sendcounts, sdispls, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype);
  }

  private void moveEven(
      String name, Collective call, int root,
      Object from, int fromOffset, int fromCount, Datatype fromType,
      Object to, int toOffset, int toCount, Datatype toType) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      Collectives.moveEven(
          on, name, call, root,
          from, fromOffset, fromCount, fromType, to, toOffset, toCount, toType);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(name, start);
    }
  }

  private void moveUneven(
      String name, Collective call, int root,
      Object from, int fromOffset, int fromCount, int[] fromCounts, int[] fromDispls,
      Datatype fromType,
      Object to, int toOffset, int toCount, int[] toCounts, int[] toDispls, Datatype toType) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      Collectives.moveUneven(
          on, name, call, root,
          from, fromOffset, fromCount, fromCounts, fromDispls, fromType,
          to, toOffset, toCount, toCounts, toDispls, toType);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(name, start);
    }
  }

  /** Combines the ranks' items, in pairs of neighbours and so on up, at the root. */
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
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      Collectives.reduce(on, name, call, root, from, fromOffset, to, toOffset, count, type, op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(name, start);
    }
  }

  /** Combines the ranks' items, and deals the result out in blocks of the given lengths. */
  public void Reduce_scatter(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int[] recvcounts, Datatype datatype, Op op)
      throws MPIException {
    String name = "Reduce_scatter";
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      Collectives.reduceScatter(
          on, name, sendbuf, sendoffset, recvbuf, recvoffset, recvcounts, datatype, op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(name, start);
    }
  }
}
