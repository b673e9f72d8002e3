package mpi;

import static mpi.Calls.direct;
import static sysvdev.comm.Collectives.BLOCKING;
import static sysvdev.comm.Collectives.IN_PLACE;
import static sysvdev.comm.Collectives.NON_BLOCKING;

import java.nio.Buffer;
import java.util.function.Function;
import sysvdev.SharedMemory;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;
import sysvdev.comm.Counts;
import sysvdev.engine.Collective;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** A communicator within one group of ranks. A rank that a new one leaves out gets a null one. */
public class Intracomm extends Comm {
  Intracomm(String name) {
    super(name);
  }

  Intracomm(Communicator communicator, Comm parent) {
    super(communicator, parent);
  }

  @Override
  Intracomm wrap(Communicator made) {
    return new Intracomm(made, this);
  }

  @Override
  public Intracomm clone() {
    return (Intracomm) super.clone();
  }

  @Override
  public Intracomm dup() throws MPIException {
    return (Intracomm) super.dup();
  }

  @Override
  public Intracomm iDup() throws MPIException {
    return (Intracomm) super.iDup();
  }

  @Override
  public Intracomm dupWithInfo(Info info) throws MPIException {
    return (Intracomm) super.dupWithInfo(info);
  }

  private Intracomm derive(String call, Function<Communicator, Communicator> body)
      throws MPIException {
    return new Intracomm(recorded(call, body), this);
  }

  /**
   * Makes a communicator for each colour.
   *
   * @param colour 0 or more, or {@link MPI#UNDEFINED}
   * @param key orders the new ranks; ties go by the old rank
   */
  public final Intracomm split(int colour, int key) throws MPIException {
    return derive("split", on -> CommFactory.split(on, "split", colour, key, MPI.UNDEFINED));
  }

  /**
   * Gives the ranks on each host one block of zeroed memory to share. All ranks call it. Open MPI
   * has no such method.
   *
   * @param bytes its size; a host gets the most that any of its ranks asks for
   */
  public final SharedMemory allocateShared(long bytes) throws MPIException {
    return SharedBlock.allocate(this, bytes);
  }

  /**
   * Makes a communicator of the ranks on each host.
   *
   * @param splitType {@link #TYPE_SHARED}, or {@link MPI#UNDEFINED} to stay out
   * @param key orders the new ranks; ties go by the old rank
   * @param info hints, or {@link MPI#INFO_NULL}
   */
  public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
    String call = "splitType";
    if (splitType == TYPE_SHARED) {
      return derive(call, on -> CommFactory.splitByHost(on, call, key));
    }
    return derive(call, on -> {
      // The other ranks must not be left waiting.
      CommFactory.split(on, call, Counts.UNDEFINED, key);
      if (splitType != MPI.UNDEFINED) {
        throw new MessagingException(
            ErrorClass.ARG, "the type is " + splitType + "; pass TYPE_SHARED or MPI.UNDEFINED");
      }
      return null;
    });
  }

  /**
   * Makes a communicator of a group.
   *
   * @param group a subset of this communicator's group, the same on all its members
   */
  public final Intracomm create(Group group) throws MPIException {
    return derive("create", on -> {
      if (group == null || group.isNull()) {
        CommFactory.failSubset(on);
      }
      return CommFactory.subset(on, "create", Group.members(group));
    });
  }

  /**
   * Makes a communicator of a group. Only its members need call.
   *
   * @param group a subset of this communicator's group, the same on all its members
   * @param tag a number from 0 up that keeps the calls of several threads apart
   */
  public final Intracomm createGroup(Group group, int tag) throws MPIException {
    String call = "createGroup";
    return derive(
        call, on -> CommFactory.subset(on, call, Group.members(group), Wildcards.tag(tag)));
  }

  /**
   * Makes a grid of the first ranks, in row-major order.
   *
   * @param dims the number of ranks along each dimension
   * @param periods whether each dimension wraps around
   * @param reorder whether ranks may be renumbered; they never are
   */
  public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder)
      throws MPIException {
    String call = "createCart";
    return new CartComm(recorded(call, on -> CommFactory.cart(on, call, dims, periods)), this);
  }

  /**
   * Makes a graph of the first ranks.
   *
   * @param index for each node, the number of its neighbours and of those of all nodes before it
   * @param edges the neighbours of all nodes, one node after another
   * @param reorder whether ranks may be renumbered; they never are
   */
  public final GraphComm createGraph(int[] index, int[] edges, boolean reorder)
      throws MPIException {
    String call = "createGraph";
    return new GraphComm(recorded(call, on -> CommFactory.graph(on, call, index, edges)), this);
  }

  /**
   * Makes a weighted graph of all ranks, from any edges that each rank names.
   *
   * @param sources the ranks at which these edges start
   * @param degrees the number of edges for each source
   * @param destinations the ranks at which they end, one source after another
   * @param weights each edge's weight, 0 or more
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param reorder whether ranks may be renumbered; they never are
   */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder)
      throws MPIException {
    String call = "createDistGraph";
    return new GraphComm(
        recorded(
            call, on -> CommFactory.distGraph(on, call, sources, degrees, destinations, weights)),
        this);
  }

  /**
   * Makes a graph of all ranks, from any edges that each rank names.
   *
   * @param sources the ranks at which these edges start
   * @param degrees the number of edges for each source
   * @param destinations the ranks at which they end, one source after another
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param reorder whether ranks may be renumbered; they never are
   */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
      throws MPIException {
    return createDistGraph(sources, degrees, destinations, null, info, reorder);
  }

  /**
   * Makes a weighted graph of all ranks, from the edges at each.
   *
   * @param sources the ranks whose edges end at the caller
   * @param sourceWeights the weights of those edges, 0 or more
   * @param destinations the ranks at which the caller's edges end
   * @param destWeights the weights of those edges, 0 or more
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param reorder whether ranks may be renumbered; they never are
   */
  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] sourceWeights, int[] destinations, int[] destWeights,
      Info info, boolean reorder) throws MPIException {
    String call = "createDistGraphAdjacent";
    return new GraphComm(
        recorded(call, on -> CommFactory.distGraphAdjacent(
            on, call, sources, sourceWeights, destinations, destWeights)),
        this);
  }

  /**
   * Makes a graph of all ranks, from the edges at each.
   *
   * @param sources the ranks whose edges end at the caller
   * @param destinations the ranks at which the caller's edges end
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param reorder whether ranks may be renumbered; they never are
   */
  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, Info info, boolean reorder) throws MPIException {
    return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
  }

  private static MessagingException noNewProcesses() {
    return new MessagingException(
        ErrorClass.UNSUPPORTED_OPERATION,
        "a job cannot gain processes; start all ranks at once, and split COMM_WORLD");
  }

  /** Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}. */
  public static String openPort() throws MPIException {
    throw Calls.failure("openPort", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param info hints, or {@link MPI#INFO_NULL}
   */
  public static String openPort(Info info) throws MPIException {
    throw Calls.failure("openPort", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param port the name of a port
   */
  public static void closePort(String port) throws MPIException {
    throw Calls.failure("closePort", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param port the name of a port
   * @param root the rank whose arguments would count
   */
  public final Intercomm accept(String port, int root) throws MPIException {
    throw failure("accept", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param port the name of a port
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param root the rank whose arguments would count
   */
  public final Intercomm accept(String port, Info info, int root) throws MPIException {
    throw failure("accept", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param port the name of a port
   * @param root the rank whose arguments would count
   */
  public final Intercomm connect(String port, int root) throws MPIException {
    throw failure("connect", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param port the name of a port
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param root the rank whose arguments would count
   */
  public final Intercomm connect(String port, Info info, int root) throws MPIException {
    throw failure("connect", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param service the name of a service
   * @param port the name of a port
   */
  public static void publishName(String service, String port) throws MPIException {
    throw Calls.failure("publishName", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param service the name of a service
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param port the name of a port
   */
  public static void publishName(String service, Info info, String port) throws MPIException {
    throw Calls.failure("publishName", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param service the name of a service
   * @param port the name of a port
   */
  public static void unpublishName(String service, String port) throws MPIException {
    throw Calls.failure("unpublishName", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param service the name of a service
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param port the name of a port
   */
  public static void unpublishName(String service, Info info, String port) throws MPIException {
    throw Calls.failure("unpublishName", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param service the name of a service
   */
  public static String lookupName(String service) throws MPIException {
    throw Calls.failure("lookupName", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param service the name of a service
   * @param info hints, or {@link MPI#INFO_NULL}
   */
  public static String lookupName(String service, Info info) throws MPIException {
    throw Calls.failure("lookupName", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param command a program
   * @param argv its arguments
   * @param maxprocs a number of processes
   * @param info hints, or {@link MPI#INFO_NULL}
   * @param root the rank whose arguments would count
   * @param errcodes where the result for each process would go
   */
  public final Intercomm spawn(
      String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes)
      throws MPIException {
    throw failure("spawn", noNewProcesses());
  }

  /**
   * Fails with {@link MPI#ERR_UNSUPPORTED_OPERATION}.
   *
   * @param commands programs
   * @param argv their arguments
   * @param maxprocs numbers of processes
   * @param info hints for each
   * @param root the rank whose arguments would count
   * @param errcodes where the result for each process would go
   */
  public final Intercomm spawnMultiple(
      String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root, int[] errcodes)
      throws MPIException {
    throw failure("spawnMultiple", noNewProcesses());
  }

  /**
   * Gives each rank the combined items of the ranks from 0 up to itself.
   *
   * @param sendbuf this rank's items
   * @param recvbuf where the result goes
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void scan(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
    reduce("scan", BLOCKING, Collective.SCAN, 0, sendbuf, recvbuf, count, type, op);
  }

  /**
   * Starts a {@code scan}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf this rank's items
   * @param recvbuf where the result goes
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iScan(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
    return started(reduce(
        "iScan", NON_BLOCKING, Collective.SCAN, 0, direct(sendbuf), direct(recvbuf), count, type,
        op));
  }

  /**
   * Starts a {@code scan}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf this rank's items
   * @param recvbuf where the result goes
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iScan(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
    return iScan((Object) sendbuf, (Object) recvbuf, count, type, op);
  }

  /**
   * Scans in place.
   *
   * @param buf this rank's items, which the result replaces
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
    reduce("scan", BLOCKING, Collective.SCAN, 0, IN_PLACE, buf, count, type, op);
  }

  /**
   * Starts a {@code scan} in place. Leave the direct buffer alone until the request is complete.
   *
   * @param buf this rank's items, which the result replaces
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    return started(reduce(
        "iScan", NON_BLOCKING, Collective.SCAN, 0, IN_PLACE, direct(buf), count, type, op));
  }

  /**
   * Starts a {@code scan} in place. Leave the direct buffer alone until the request is complete.
   *
   * @param buf this rank's items, which the result replaces
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iScan((Object) buf, count, type, op);
  }

  /**
   * Gives each rank the combined items of the ranks below it.
   *
   * @param sendbuf this rank's items
   * @param recvbuf where the result goes; rank 0 leaves it as it is
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void exScan(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
    reduce("exScan", BLOCKING, Collective.EXSCAN, 0, sendbuf, recvbuf, count, type, op);
  }

  /**
   * Starts an {@code exScan}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf this rank's items
   * @param recvbuf where the result goes; rank 0 leaves it as it is
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iExScan(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
    return started(reduce(
        "iExScan", NON_BLOCKING, Collective.EXSCAN, 0, direct(sendbuf), direct(recvbuf), count,
        type, op));
  }

  /**
   * Starts an {@code exScan}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf this rank's items
   * @param recvbuf where the result goes; rank 0 leaves it as it is
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iExScan(
      Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
    return iExScan((Object) sendbuf, (Object) recvbuf, count, type, op);
  }

  /**
   * Does such a scan in place.
   *
   * @param buf this rank's items, which the result replaces but on rank 0
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    reduce("exScan", BLOCKING, Collective.EXSCAN, 0, IN_PLACE, buf, count, type, op);
  }

  /**
   * Starts an {@code exScan} in place. Leave the direct buffer alone until the request is complete.
   *
   * @param buf this rank's items, which the result replaces but on rank 0
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iExScan(Object buf, int count, Datatype type, Op op) throws MPIException {
    return started(reduce(
        "iExScan", NON_BLOCKING, Collective.EXSCAN, 0, IN_PLACE, direct(buf), count, type, op));
  }
  /**
   * Starts an {@code exScan} in place. Leave the direct buffer alone until the request is complete.
   *
   * @param buf this rank's items, which the result replaces but on rank 0
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iExScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
    return iExScan((Object) buf, count, type, op);
  }

}
