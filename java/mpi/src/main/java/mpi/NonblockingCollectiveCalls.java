package mpi;

import static sysvdev.comm.Collectives.NON_BLOCKING;

import sysvdev.comm.Collectives;
import sysvdev.comm.Communicator;
import sysvdev.comm.Session;
import sysvdev.engine.Collective;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/** The collectives of {@link Intracomm} that only start, and what the blocking ones share. */
abstract class NonblockingCollectiveCalls extends ValueCollectiveCalls {
  NonblockingCollectiveCalls() {}

  NonblockingCollectiveCalls(Communicator communicator) {
    super(communicator);
  }

  /** Starts a {@link Intracomm#Barrier}. */
  public Request Ibarrier() throws MPIException {
    return started(barrier("Ibarrier", NON_BLOCKING));
  }

  /**
   * Starts a {@link Intracomm#Bcast Bcast}.
   *
   * @param buf the buffer to read at the root, and to fill elsewhere
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items, the same on all ranks
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param root the rank that has the data
   */
  public Request Ibcast(Object buf, int offset, int count, Datatype datatype, int root)
      throws MPIException {
    return started(bcast("Ibcast", NON_BLOCKING, root, buf, offset, count, datatype));
  }

  /**
   * Starts a {@link Intracomm#Gather Gather}.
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
  public Request Igather(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return started(moveEven(
        "Igather", NON_BLOCKING, Collective.GATHER, root,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype));
  }

  /**
   * Starts a {@link Intracomm#Gatherv Gatherv}.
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
  public Request Igatherv(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype, int root)
      throws MPIException {
    return started(moveUneven(
        "Igatherv", NON_BLOCKING, Collective.GATHER, root,
        sendbuf, sendoffset, sendcount, null, null, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype));
  }

  /**
   * Starts a {@link Intracomm#Scatter Scatter}.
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
  public Request Iscatter(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return started(moveEven(
        "Iscatter", NON_BLOCKING, Collective.SCATTER, root,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype));
  }

  /**
   * Starts a {@link Intracomm#Scatterv Scatterv}.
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
  public Request Iscatterv(
      Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int root)
      throws MPIException {
    return started(moveUneven(
        "Iscatterv", NON_BLOCKING, Collective.SCATTER, root,
        sendbuf, sendoffset, 0, sendcounts, sdispls, sendtype,
        recvbuf, recvoffset, recvcount, null, null, recvtype));
  }

  /**
   * Starts an {@link Intracomm#Allgather Allgather}.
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
  public Request Iallgather(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype)
      throws MPIException {
    return started(moveEven(
        "Iallgather", NON_BLOCKING, Collective.ALLGATHER, 0,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype));
  }

  /**
   * Starts an {@link Intracomm#Allgatherv Allgatherv}.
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
  public Request Iallgatherv(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype)
      throws MPIException {
    return started(moveUneven(
        "Iallgatherv", NON_BLOCKING, Collective.ALLGATHER, 0,
        sendbuf, sendoffset, sendcount, null, null, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype));
  }

  /**
   * Starts an {@link Intracomm#Alltoall Alltoall}.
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
  public Request Ialltoall(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype)
      throws MPIException {
    return started(moveEven(
        "Ialltoall", NON_BLOCKING, Collective.ALLTOALL, 0,
        sendbuf, sendoffset, sendcount, sendtype, recvbuf, recvoffset, recvcount, recvtype));
  }

  /**
   * Starts an {@link Intracomm#Alltoallv Alltoallv}.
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
  public Request Ialltoallv(
      Object sendbuf, int sendoffset, int[] sendcounts, int[] sdispls, Datatype sendtype,
      Object recvbuf, int recvoffset, int[] recvcounts, int[] rdispls, Datatype recvtype)
      throws MPIException {
    return started(moveUneven(
        "Ialltoallv", NON_BLOCKING, Collective.ALLTOALL, 0,
        sendbuf, sendoffset, 0, sendcounts, sdispls, sendtype,
        recvbuf, recvoffset, 0, recvcounts, rdispls, recvtype));
  }

  /**
   * Starts a {@link Intracomm#Reduce Reduce}.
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
  public Request Ireduce(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op, int root)
      throws MPIException {
    return started(reduce(
        "Ireduce", NON_BLOCKING, Collective.REDUCE, root,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op));
  }

  /**
   * Starts an {@link Intracomm#Allreduce Allreduce}.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param count the number of items, the same on all ranks; each is combined by itself
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   */
  public Request Iallreduce(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op)
      throws MPIException {
    return started(reduce(
        "Iallreduce", NON_BLOCKING, Collective.ALLREDUCE, 0,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op));
  }

  /**
   * Starts a {@link Intracomm#Scan Scan}.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param count the number of items, the same on all ranks; each is combined by itself
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   */
  public Request Iscan(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op)
      throws MPIException {
    return started(reduce(
        "Iscan", NON_BLOCKING, Collective.SCAN, 0,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op));
  }

  /**
   * Starts an {@link Intracomm#Exscan Exscan}.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results, which rank 0 does not write
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param count the number of items, the same on all ranks; each is combined by itself
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   */
  public Request Iexscan(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int count, Datatype datatype, Op op)
      throws MPIException {
    return started(reduce(
        "Iexscan", NON_BLOCKING, Collective.EXSCAN, 0,
        sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op));
  }

  /**
   * Starts a {@link Intracomm#Reduce_scatter Reduce_scatter}.
   *
   * @param sendbuf the buffer that holds this rank's operands
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param recvbuf the buffer for the results
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcounts for each rank, the number of results that it gets; the same on all ranks
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param op how two items are combined, such as {@link MPI#SUM}
   */
  public Request Ireduce_scatter(
      Object sendbuf, int sendoffset, Object recvbuf, int recvoffset,
      int[] recvcounts, Datatype datatype, Op op)
      throws MPIException {
    return started(reduceScatter(
        "Ireduce_scatter", NON_BLOCKING,
        sendbuf, sendoffset, recvbuf, recvoffset, recvcounts, datatype, op));
  }

  final long barrier(String name, int mode) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      return Collectives.barrier(on, name, mode);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  final long bcast(
      String name, int mode, int root, Object buf, int offset, int count, Datatype type) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      return Collectives.bcast(on, name, mode, root, buf, offset, count, type);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  final long moveEven(
      String name, int mode, Collective call, int root,
      Object from, int fromOffset, int fromCount, Datatype fromType,
      Object to, int toOffset, int toCount, Datatype toType) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      return Collectives.moveEven(
          on, name, mode, call, root,
          from, fromOffset, fromCount, fromType, to, toOffset, toCount, toType);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  final long moveUneven(
      String name, int mode, Collective call, int root,
      Object from, int fromOffset, int fromCount, int[] fromCounts, int[] fromDispls,
      Datatype fromType,
      Object to, int toOffset, int toCount, int[] toCounts, int[] toDispls, Datatype toType) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      return Collectives.moveUneven(
          on, name, mode, call, root,
          from, fromOffset, fromCount, fromCounts, fromDispls, fromType,
          to, toOffset, toCount, toCounts, toDispls, toType);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  final long reduce(
      String name, int mode, Collective call, int root,
      Object from, int fromOffset, Object to, int toOffset, int count, Datatype type, Op op) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      return Collectives.reduce(
          on, name, mode, call, root, from, fromOffset, to, toOffset, count, type, op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  final long reduceScatter(
      String name, int mode,
      Object from, int fromOffset, Object to, int toOffset, int[] counts, Datatype type, Op op) {
    Communicator on = usable(name);
    long start = Recorder.enter();
    try {
      return Collectives.reduceScatter(
          on, name, mode, from, fromOffset, to, toOffset, counts, type, op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }
}
