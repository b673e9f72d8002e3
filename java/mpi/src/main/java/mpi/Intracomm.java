package mpi;

import static sysvdev.comm.Collectives.BLOCKING;

import sysvdev.SharedMemory;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;
import sysvdev.comm.HostMemory;
import sysvdev.engine.Collective;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/**
 * A communicator within one group, with collectives. All its ranks call each collective in the same
 * order, with counts, datatypes and roots that agree. Arguments that matter only at the root may be
 * null elsewhere. Send buffers are never written, and one array may serve as both buffers.
 * Displacements count items of the datatype from the offset. A call that fails on one rank also
 * fails on the ranks that need it, and later calls are unharmed.
 *
 * <p>The collectives whose names begin with I only start, and any number may be under way. Leave
 * their buffers alone until the request is complete. They take no {@link MPI#OBJECT}.
 */
public class Intracomm extends NonblockingCollectiveCalls {
  Intracomm() {}

  Intracomm(Communicator communicator) {
    super(communicator);
  }

  /**
   * Makes a communicator for each colour, ordered by key and then by rank. Returns null for the
   * colour {@link MPI#UNDEFINED}.
   *
   * @param color 0 or more, the same on the ranks that are to be together; or {@link MPI#UNDEFINED}
   * @param key any number; a lower key gives a lower rank in the new communicator
   */
  public Intracomm Split(int color, int key) throws MPIException {
    Communicator made = collective("Split", on -> CommFactory.split(on, "Split", color, key));
    return made == null ? null : new Intracomm(made);
  }

  /**
   * Makes a communicator of the ranks on each host, which can share memory, ordered by key and then
   * by rank. Returns null for the type {@link MPI#UNDEFINED}.
   *
   * @param splitType {@link MPI#COMM_TYPE_SHARED}, or {@link MPI#UNDEFINED} to be left out
   * @param key any number; a lower key gives a lower rank in the new communicator
   */
  public Intracomm Split_type(int splitType, int key) throws MPIException {
    Communicator made = collective("Split_type", on -> splitByType(on, splitType, key));
    return made == null ? null : new Intracomm(made);
  }

  private static Communicator splitByType(Communicator on, int splitType, int key) {
    String call = "Split_type";
    if (splitType == MPI.COMM_TYPE_SHARED) {
      return CommFactory.splitByHost(on, call, key);
    }
    // The rank takes part even with a wrong type, so that the others do not wait for it.
    CommFactory.split(on, call, MPI.UNDEFINED, key);
    if (splitType != MPI.UNDEFINED) {
      throw new MessagingException(
          ErrorClass.ARG,
          "the type is " + splitType + "; pass MPI.COMM_TYPE_SHARED or MPI.UNDEFINED");
    }
    return null;
  }

  /**
   * Makes a communicator of a subgroup. Ranks outside it get null, and need not call.
   *
   * @param group some of this communicator's ranks, in their new order; the same on all of them
   */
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

  /**
   * Makes a grid of the first ranks, never reordered. Returns null at ranks left over.
   *
   * @param dims the number of ranks along each dimension
   * @param periods for each dimension, whether it wraps around
   * @param reorder ignored
   */
  public Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
    String call = "Create_cart";
    Communicator made = collective(call, on -> CommFactory.cart(on, call, dims, periods));
    return made == null ? null : new Cartcomm(made);
  }

  /**
   * Makes a graph of the first ranks, never reordered. Returns null at ranks left over. The arrays
   * are as in {@link GraphParms}.
   *
   * @param index for each node, the number of neighbours of it and of all nodes before it
   * @param edges the neighbours of node 0, then those of node 1, and so on
   * @param reorder ignored
   */
  public Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
    String call = "Create_graph";
    Communicator made = collective(call, on -> CommFactory.graph(on, call, index, edges));
    return made == null ? null : new Graphcomm(made);
  }

  /** Returns once all ranks have called it. */
  public void Barrier() throws MPIException {
    barrier("Barrier", BLOCKING);
  }

  /**
   * Copies the root's items to every rank.
   *
   * @param buf the buffer to read at the root, and to fill elsewhere
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items, the same on all ranks
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param root the rank that has the data
   */
  public void Bcast(Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    bcast("Bcast", BLOCKING, root, buf, offset, count, datatype);
  }

  /**
   * Collects a block from each rank at the root, in rank order.
   *
   * @param sendbuf the buffer to read
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcount the number of items to send
   * @param sendtype what one item of {@code sendbuf} is
   * @param recvbuf the buffer to fill, at the root only
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcount the number of items from each rank, not their total
   * @param recvtype what one item of {@code recvbuf} is
   * @param root the rank that gets the result
   */
  public void Gather(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    moveEven(
        "Gather", BLOCKING, Collective.GATHER, root,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype);
  }

  /**
   * Does a {@link #Gather Gather} of blocks with their own lengths and places.
   *
   * @param sendbuf the buffer to read
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcount the number of items to send
   * @param sendtype what one item of {@code sendbuf} is
   * @param recvbuf the buffer to fill, at the root only
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcounts for each rank, the number of items that come from it
   * @param rdispls for each rank, where its block starts, in items from {@code recvoffset}
   * @param recvtype what one item of {@code recvbuf} is
   * @param root the rank that gets the result
   */
  public void Gatherv(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype, int root)
      throws MPIException {
    moveUneven(
        "Gatherv", BLOCKING, Collective.GATHER, root,
        sendbuf, sendoffset, sendcount, null, null, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype);
  }

  /**
   * Deals the root's blocks out, in rank order.
   *
   * @param sendbuf the buffer to read, at the root only
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcount the number of items for each rank, not their total
   * @param sendtype what one item of {@code sendbuf} is
   * @param recvbuf the buffer to fill
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcount the number of items that this rank gets
   * @param recvtype what one item of {@code recvbuf} is
   * @param root the rank that has the data
   */
  public void Scatter(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    moveEven(
        "Scatter", BLOCKING, Collective.SCATTER, root,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype);
  }

  /**
   * Does a {@link #Scatter Scatter} of blocks with their own lengths and places.
   *
   * @param sendbuf the buffer to read, at the root only
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcounts for each rank, the number of items sent to it
   * @param sdispls for each rank, where its block starts, in items from {@code sendoffset}
   * @param sendtype what one item of {@code sendbuf} is
   * @param recvbuf the buffer to fill
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcount the number of items that this rank gets
   * @param recvtype what one item of {@code recvbuf} is
   * @param root the rank that has the data
   */
  public void Scatterv(
      Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    moveUneven(
        "Scatterv", BLOCKING, Collective.SCATTER, root,
        sendbuf, sendoffset, 0, sendcounts, sdispls, sendtype,
        recvbuf, recvoffset, recvcount, null, null, recvtype);
  }

  /**
   * Collects a block from each rank at every rank, in rank order.
   *
   * @param sendbuf the buffer to read
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcount the number of items to send
   * @param sendtype what one item of {@code sendbuf} is
   * @param recvbuf the buffer to fill
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcount the number of items from each rank, not their total
   * @param recvtype what one item of {@code recvbuf} is
   */
  public void Allgather(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype)
      throws MPIException {
    moveEven(
        "Allgather", BLOCKING, Collective.ALLGATHER, 0,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype);
  }

  /**
   * Does an {@link #Allgather Allgather} of blocks with their own lengths and places.
   *
   * @param sendbuf the buffer to read
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcount the number of items to send
   * @param sendtype what one item of {@code sendbuf} is
   * @param recvbuf the buffer to fill
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcounts for each rank, the number of items that come from it
   * @param rdispls for each rank, where its block starts, in items from {@code recvoffset}
   * @param recvtype what one item of {@code recvbuf} is
   */
  public void Allgatherv(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype)
      throws MPIException {
    moveUneven(
        "Allgatherv", BLOCKING, Collective.ALLGATHER, 0,
        sendbuf, sendoffset, sendcount, null, null, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype);
  }

  /**
   * Sends block j of rank i to rank j, where it becomes block i.
   *
   * @param sendbuf the buffer to read
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcount the number of items for each rank, not their total
   * @param sendtype what one item of {@code sendbuf} is
   * @param recvbuf the buffer to fill
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcount the number of items from each rank
   * @param recvtype what one item of {@code recvbuf} is
   */
  public void Alltoall(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype)
      throws MPIException {
    moveEven(
        "Alltoall", BLOCKING, Collective.ALLTOALL, 0,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype);
  }

  /**
   * Does an {@link #Alltoall Alltoall} of blocks with their own lengths and places.
   *
   * @param sendbuf the buffer to read
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcounts for each rank, the number of items sent to it
   * @param sdispls for each rank, where its block starts, in items from {@code sendoffset}
   * @param sendtype what one item of {@code sendbuf} is
   * @param recvbuf the buffer to fill
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcounts for each rank, the number of items that come from it
   * @param rdispls for each rank, where its block starts, in items from {@code recvoffset}
   * @param recvtype what one item of {@code recvbuf} is
   */
  public void Alltoallv(
      Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype)
      throws MPIException {
    moveUneven(
        "Alltoallv", BLOCKING, Collective.ALLTOALL, 0,
        sendbuf, sendoffset, 0, sendcounts, sdispls, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype);
  }

  /**
   * Combines the ranks' items, in pairs of neighbours and so on up, at the root.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results, at the root only
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param count the number of items, the same on all ranks; each is combined by itself
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   * @param root the rank that gets the result
   */
  public void Reduce(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op, int root)
      throws MPIException {
    reduce(
        "Reduce", BLOCKING, Collective.REDUCE, root,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /**
   * Does a {@link #Reduce Reduce} whose result every rank gets, with the same bits.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param count the number of items, the same on all ranks; each is combined by itself
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   */
  public void Allreduce(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op)
      throws MPIException {
    reduce(
        "Allreduce", BLOCKING, Collective.ALLREDUCE, 0,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /**
   * Combines the items of ranks 0 to i at rank i.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param count the number of items, the same on all ranks; each is combined by itself
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   */
  public void Scan(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op)
      throws MPIException {
    reduce(
        "Scan", BLOCKING, Collective.SCAN, 0,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /**
   * Combines the items of ranks 0 to i - 1 at rank i.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results, which rank 0 does not write
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param count the number of items, the same on all ranks; each is combined by itself
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   */
  public void Exscan(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op)
      throws MPIException {
    reduce(
        "Exscan", BLOCKING, Collective.EXSCAN, 0,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op);
  }

  /**
   * Combines the ranks' items, and deals the result out in blocks of the given lengths.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcounts for each rank, the number of results that it gets; the same on all ranks
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   */
  public void Reduce_scatter(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int[] recvcounts, Datatype datatype, Op op)
      throws MPIException {
    reduceScatter(
        "Reduce_scatter", BLOCKING,
        sendbuf, sendoffset, recvbuf, recvoffset, recvcounts, datatype, op);
  }
}
