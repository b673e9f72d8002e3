package mpi;

import java.nio.Buffer;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import sysvdev.comm.Attributes;
import sysvdev.comm.Communicator;
import sysvdev.comm.Keyvals;
import sysvdev.comm.Session;
import sysvdev.comm.Window;
import sysvdev.engine.Access;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.ExposedMemory;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/**
 * A window: memory that each rank of a communicator opens to the others, which read and write it
 * with no call by its owner. All ranks make it, and free it, together.
 *
 * <p>An operation belongs to an <em>epoch</em>, and is complete when that ends: at the next {@link
 * #fence}, at {@link #complete}, or at {@link #unlock} or {@link #flush}. Errors end the job until
 * {@link #setErrhandler} says otherwise.
 */
public final class Win extends WinOnBuffers implements Freeable {
  /** The value of a null window in C. No call here takes it. */
  public static final int WIN_NULL = 0;

  /** Asks for an allocated window. */
  public static final int FLAVOR_PRIVATE = 0;

  /** Means the same here, since all allocated windows lie in shared memory. */
  public static final int FLAVOR_SHARED = 1;

  private static final int FENCE_MODES =
      MPI.MODE_NOSTORE | MPI.MODE_NOPUT | MPI.MODE_NOPRECEDE | MPI.MODE_NOSUCCEED;
  private static final int POST_MODES = MPI.MODE_NOCHECK | MPI.MODE_NOSTORE | MPI.MODE_NOPUT;

  private final Window window;
  private final Attributes attributes = new Attributes();
  private volatile Errhandler errhandler = MPI.ERRORS_ARE_FATAL;
  private volatile String name = "";
  private volatile Map<String, String> hints;

  /**
   * Makes a window of each rank's buffer, which it keeps alive.
   *
   * @param base a direct buffer, used from its element 0
   * @param size the number of its elements to open; the window ends with the buffer at the latest
   * @param dispUnit the number of its elements that a displacement at this rank counts
   * @param info hints, or {@link MPI#INFO_NULL}; {@code no_locks=true} forbids locks
   * @param comm the ranks
   */
  public Win(Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
    this(info, comm, on ->
        Window.ofBuffer(on, "Win", Calls.direct(base), bytes(size, base), bytes(dispUnit, base)));
  }

  /**
   * Makes a window of new memory that holds zeros. On one host this kind is the fastest. Even its
   * owner reaches it only by the operations of this class.
   *
   * @param size the number of elements at this rank
   * @param dispUnit the number of elements that a displacement at this rank counts
   * @param info hints, or {@link MPI#INFO_NULL}; {@code no_locks=true} forbids locks
   * @param comm the ranks
   * @param base any buffer, whose kind gives the size of an element; it is not the window
   * @param flavor {@link #FLAVOR_PRIVATE} or {@link #FLAVOR_SHARED}
   */
  public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor)
      throws MPIException {
    this(info, comm, on -> {
      if (flavor != FLAVOR_PRIVATE && flavor != FLAVOR_SHARED) {
        throw new MessagingException(
            ErrorClass.RMA_FLAVOR,
            "the flavor is " + flavor + "; pass Win.FLAVOR_PRIVATE or Win.FLAVOR_SHARED");
      }
      return Window.allocate(on, "Win", bytes(size, base), bytes(dispUnit, base));
    });
  }

  /**
   * Makes a dynamic window, which is empty until {@link #attach}.
   *
   * @param info hints, or {@link MPI#INFO_NULL}; {@code no_locks=true} forbids locks
   * @param comm the ranks
   */
  public Win(Info info, Comm comm) throws MPIException {
    this(info, comm, on -> Window.dynamic(on, "Win"));
  }

  private Win(Info info, Comm comm, Function<Communicator, Window> maker) throws MPIException {
    hints = Comm.given("Win", comm).local("Win", on -> Info.hintsOf(info));
    window = comm.recorded("Win", maker);
  }

  private static long bytes(int elements, Buffer base) {
    return (long) elements * ExposedMemory.elementBytes(base);
  }

  private MPIException failure(String call, MessagingException cause) {
    return Calls.failure(call, cause, errhandler);
  }

  /** Runs a call that needs no other rank. */
  private <T> T local(String call, Function<Window, T> body) throws MPIException {
    try {
      return body.apply(window.usable());
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  /** Runs a call that may communicate. The frequent ones spell this out, to allocate nothing. */
  private void run(String call, Consumer<Window> body) throws MPIException {
    long start = Recorder.enter();
    try {
      body.accept(window.usable());
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Adds a buffer to this rank's dynamic window. Displacements count bytes: the buffer starts at 0
   * if no other is attached, and otherwise where the last of those ends.
   *
   * @param base a direct buffer, used from its element 0
   * @param size the number of its elements to open
   */
  public void attach(Buffer base, int size) throws MPIException {
    run("attach", on -> on.attach(Calls.direct(base), bytes(size, base)));
  }

  /**
   * Takes a buffer out of this rank's dynamic window. The others keep their displacements.
   *
   * @param base a buffer that was given to {@link #attach}
   */
  public void detach(Buffer base) throws MPIException {
    run("detach", on -> on.detach(base));
  }

  /** Returns the ranks of the window. */
  public Group getGroup() throws MPIException {
    return local("getGroup", on -> new Group(on.communicator().localRanks()));
  }

  /**
   * Copies items to a rank's window.
   *
   * @param origin the data: an array or a direct buffer, used from its element 0; leave it
   *     unchanged until the operation is complete
   * @param orgCount the number of items in {@code origin}
   * @param orgType the datatype of one such item
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param targetCount the number of items there
   * @param targetType the datatype of one such item
   */
  public void put(
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType)
      throws MPIException {
    put("put", false, origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /**
   * Does what {@link #put} does, and gives a request that is complete at the origin.
   *
   * @param origin the data: an array or a direct buffer, used from its element 0; leave it
   *     unchanged until the operation is complete
   * @param orgCount the number of items in {@code origin}
   * @param orgType the datatype of one such item
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param targetCount the number of items there
   * @param targetType the datatype of one such item
   */
  public Request rPut(
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType)
      throws MPIException {
    put("rPut", true, origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
    return completed();
  }

  private void put(
      String call, boolean isRequest,
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType)
      throws MPIException {
    long start = Recorder.enter();
    try {
      window.usable().put(
          Calls.direct(origin), orgCount, orgType,
          Wildcards.rank(targetRank), targetDisp, targetCount, targetType);
      finishIf(isRequest, targetRank);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Copies items from a rank's window.
   *
   * @param origin an array or a direct buffer for the data, which is there once the operation is
   *     complete
   * @param orgCount the number of items in {@code origin}
   * @param orgType the datatype of one such item
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param targetCount the number of items there
   * @param targetType the datatype of one such item
   */
  public void get(
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType)
      throws MPIException {
    get("get", false, origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
  }

  /**
   * Does what {@link #get} does, and gives a request that is complete at the origin.
   *
   * @param origin an array or a direct buffer for the data, which is there once the operation is
   *     complete
   * @param orgCount the number of items in {@code origin}
   * @param orgType the datatype of one such item
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param targetCount the number of items there
   * @param targetType the datatype of one such item
   */
  public Request rGet(
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType)
      throws MPIException {
    get("rGet", true, origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
    return completed();
  }

  private void get(
      String call, boolean isRequest,
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType)
      throws MPIException {
    long start = Recorder.enter();
    try {
      window.usable().get(
          Calls.direct(origin), orgCount, orgType,
          Wildcards.rank(targetRank), targetDisp, targetCount, targetType);
      finishIf(isRequest, targetRank);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Combines items into a rank's window. Each value changes atomically, and one rank's updates
   * happen in the order of its calls. Both datatypes are built from one predefined type.
   *
   * @param origin the data: an array or a direct buffer, used from its element 0; leave it
   *     unchanged until the operation is complete
   * @param orgCount the number of items in {@code origin}
   * @param orgType the datatype of one such item
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param targetCount the number of items there
   * @param targetType the datatype of one such item
   * @param op a predefined operation, or {@link MPI#REPLACE}
   */
  public void accumulate(
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType, Op op)
      throws MPIException {
    accumulate(
        "accumulate", false, origin, orgCount, orgType,
        targetRank, targetDisp, targetCount, targetType, op);
  }

  /**
   * Does what {@link #accumulate} does, and gives a request that is complete at the origin.
   *
   * @param origin the data: an array or a direct buffer, used from its element 0; leave it
   *     unchanged until the operation is complete
   * @param orgCount the number of items in {@code origin}
   * @param orgType the datatype of one such item
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param targetCount the number of items there
   * @param targetType the datatype of one such item
   * @param op a predefined operation, or {@link MPI#REPLACE}
   */
  public Request rAccumulate(
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType, Op op)
      throws MPIException {
    accumulate(
        "rAccumulate", true, origin, orgCount, orgType,
        targetRank, targetDisp, targetCount, targetType, op);
    return completed();
  }

  private void accumulate(
      String call, boolean isRequest,
      Object origin, int orgCount, Datatype orgType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType, Op op)
      throws MPIException {
    long start = Recorder.enter();
    try {
      window.usable().accumulate(
          Calls.direct(origin), orgCount, orgType,
          Wildcards.rank(targetRank), targetDisp, targetCount, targetType, accessOf(op), op);
      finishIf(isRequest, targetRank);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Does what {@link #accumulate} does, and fetches the values from before.
   *
   * @param origin the data: an array or a direct buffer, used from its element 0; leave it
   *     unchanged until the operation is complete
   * @param orgCount the number of items in {@code origin}
   * @param orgType the datatype of one such item
   * @param result an array or a direct buffer for what the target held, once the operation is
   *     complete
   * @param resCount the number of items that {@code result} has room for
   * @param resType the datatype of one such item
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param targetCount the number of items there
   * @param targetType the datatype of one such item
   * @param op a predefined operation, {@link MPI#REPLACE}, or {@link MPI#NO_OP} only to read
   */
  public void getAccumulate(
      Object origin, int orgCount, Datatype orgType,
      Object result, int resCount, Datatype resType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType, Op op)
      throws MPIException {
    getAccumulate(
        "getAccumulate", false, origin, orgCount, orgType, result, resCount, resType,
        targetRank, targetDisp, targetCount, targetType, op);
  }

  /**
   * Does what {@link #getAccumulate} does, and gives a request that is complete at the origin.
   *
   * @param origin the data: an array or a direct buffer, used from its element 0; leave it
   *     unchanged until the operation is complete
   * @param orgCount the number of items in {@code origin}
   * @param orgType the datatype of one such item
   * @param result an array or a direct buffer for what the target held, once the operation is
   *     complete
   * @param resCount the number of items that {@code result} has room for
   * @param resType the datatype of one such item
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param targetCount the number of items there
   * @param targetType the datatype of one such item
   * @param op a predefined operation, {@link MPI#REPLACE}, or {@link MPI#NO_OP} only to read
   */
  public Request rGetAccumulate(
      Object origin, int orgCount, Datatype orgType,
      Object result, int resCount, Datatype resType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType, Op op)
      throws MPIException {
    getAccumulate(
        "rGetAccumulate", true, origin, orgCount, orgType, result, resCount, resType,
        targetRank, targetDisp, targetCount, targetType, op);
    return completed();
  }

  private void getAccumulate(
      String call, boolean isRequest,
      Object origin, int orgCount, Datatype orgType,
      Object result, int resCount, Datatype resType,
      int targetRank, int targetDisp, int targetCount, Datatype targetType, Op op)
      throws MPIException {
    long start = Recorder.enter();
    try {
      window.usable().getAccumulate(
          Calls.direct(origin), orgCount, orgType, Calls.direct(result), resCount, resType,
          Wildcards.rank(targetRank), targetDisp, targetCount, targetType, accessOf(op), op);
      finishIf(isRequest, targetRank);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Does what {@link #getAccumulate} does to one value.
   *
   * @param origin an array or a direct buffer whose element 0 is the operand
   * @param result an array or a direct buffer for what the target held, once the operation is
   *     complete
   * @param dataType a predefined datatype
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   * @param op a predefined operation, {@link MPI#REPLACE}, or {@link MPI#NO_OP} only to read
   */
  public void fetchAndOp(
      Object origin, Object result, Datatype dataType, int targetRank, int targetDisp, Op op)
      throws MPIException {
    long start = Recorder.enter();
    try {
      window.usable().fetchAndOp(
          Calls.direct(origin), Calls.direct(result), dataType,
          Wildcards.rank(targetRank), targetDisp, accessOf(op), op);
    } catch (MessagingException e) {
      throw failure("fetchAndOp", e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Replaces one value in a rank's window if it is the expected one, atomically.
   *
   * @param origin an array or a direct buffer that starts with the new value
   * @param compare an array or a direct buffer that starts with the expected value
   * @param result an array or a direct buffer for what the target held, once the operation is
   *     complete
   * @param targetType BYTE, CHAR, SHORT, BOOLEAN, INT or LONG
   * @param targetRank whose window to access, or {@link MPI#PROC_NULL}
   * @param targetDisp where in it, in that rank's displacement units
   */
  public void compareAndSwap(
      Object origin, Object compare, Object result, Datatype targetType,
      int targetRank, int targetDisp) throws MPIException {
    run("compareAndSwap", on -> on.compareAndSwap(
        Calls.direct(origin), Calls.direct(compare), Calls.direct(result), targetType,
        Wildcards.rank(targetRank), targetDisp));
  }

  private static Access accessOf(Op op) {
    return op == MPI.REPLACE ? Access.REPLACE : op == MPI.NO_OP ? Access.NO_OP : Access.REDUCE;
  }

  private void finishIf(boolean isRequest, int targetRank) {
    if (isRequest) {
      window.epochs().finishRequest(Wildcards.rank(targetRank));
    }
  }

  private Request completed() {
    return Request.completed(window.communicator(), Statuses.FACTORY.empty());
  }

  /** Throws unless an assertion has only allowed modes, and tells whether it has the one. */
  private static boolean has(int assertion, int mode, int allowed) {
    if ((assertion & ~allowed) != 0) {
      throw new MessagingException(
          ErrorClass.ASSERT,
          "the assertion is " + assertion + "; pass 0, or only modes that this call takes");
    }
    return (assertion & mode) != 0;
  }

  /**
   * Completes the operations of all ranks, and opens an epoch in which each may access every
   * window. All ranks call it.
   *
   * @param assertion 0, or any of {@code MPI.MODE_NOSTORE}, {@code NOPUT}, {@code NOPRECEDE} and
   *     {@code NOSUCCEED}; the last opens no epoch
   */
  public void fence(int assertion) throws MPIException {
    run("fence", on -> on.epochs().fence("fence", has(assertion, MPI.MODE_NOSUCCEED, FENCE_MODES)));
  }

  /**
   * Opens an epoch in which this rank may access some others, once they {@link #post}.
   *
   * @param group the targets
   * @param assertion 0 or {@link MPI#MODE_NOCHECK}
   */
  public void start(Group group, int assertion) throws MPIException {
    run("start", on -> {
      has(assertion, 0, MPI.MODE_NOCHECK);
      on.epochs().start(Group.members(group));
    });
  }

  /** Ends the epoch of {@link #start}. Its operations are then complete at this rank. */
  public void complete() throws MPIException {
    run("complete", on -> on.epochs().complete());
  }

  /**
   * Lets some ranks access this one's window, until {@link #waitFor} or {@link #test}.
   *
   * @param group the ranks that call {@link #start} for this one
   * @param assertion 0, or any of {@code MPI.MODE_NOCHECK}, {@code NOSTORE} and {@code NOPUT}
   */
  public void post(Group group, int assertion) throws MPIException {
    run("post", on -> {
      has(assertion, 0, POST_MODES);
      on.epochs().post(Group.members(group));
    });
  }

  /** Waits until the group of {@link #post} has completed. Its operations then show here. */
  public void waitFor() throws MPIException {
    run("waitFor", on -> on.epochs().endExposure(true));
  }

  /** Does what {@link #waitFor} does if that needs no waiting, and tells whether it has. */
  public boolean test() throws MPIException {
    boolean[] hasEnded = {false};
    run("test", on -> hasEnded[0] = on.epochs().endExposure(false));
    return hasEnded[0];
  }

  /**
   * Waits for the lock of a rank's window, and opens an epoch for it. Ranks get a lock in the order
   * in which they ask.
   *
   * @param lockType {@link MPI#LOCK_EXCLUSIVE}, or {@link MPI#LOCK_SHARED} to hold it with others
   * @param rank whose window to lock
   * @param assertion 0, or {@link MPI#MODE_NOCHECK} to promise that no other lock conflicts
   */
  public void lock(int lockType, int rank, int assertion) throws MPIException {
    run("lock", on -> {
      if (lockType != MPI.LOCK_EXCLUSIVE && lockType != MPI.LOCK_SHARED) {
        throw new MessagingException(
            ErrorClass.LOCKTYPE,
            "the lock type is " + lockType + "; pass MPI.LOCK_EXCLUSIVE or MPI.LOCK_SHARED");
      }
      on.epochs().lock(Wildcards.rank(rank), lockType == MPI.LOCK_EXCLUSIVE, isTrusted(assertion));
    });
  }

  /**
   * Takes the shared lock of every rank. The others need not call it.
   *
   * @param assertion 0, or {@link MPI#MODE_NOCHECK} to promise that nobody locks exclusively
   */
  public void lockAll(int assertion) throws MPIException {
    run("lockAll", on -> on.epochs().lockAll(isTrusted(assertion)));
  }

  private boolean isTrusted(int assertion) {
    if ("true".equals(hints.get("no_locks"))) {
      throw new MessagingException(
          ErrorClass.RMA_SYNC, "the window has the hint no_locks=true; make it without");
    }
    return has(assertion, MPI.MODE_NOCHECK, MPI.MODE_NOCHECK);
  }

  /**
   * Completes the operations at a rank, and releases its lock.
   *
   * @param rank a rank that was given to {@link #lock}
   */
  public void unlock(int rank) throws MPIException {
    run("unlock", on -> on.epochs().unlock(Wildcards.rank(rank)));
  }

  /** Completes all operations, and releases the locks of {@link #lockAll}. */
  public void unlockAll() throws MPIException {
    run("unlockAll", on -> on.epochs().unlockAll());
  }

  /**
   * Completes the operations at a rank, and keeps its lock.
   *
   * @param targetRank a rank that is locked
   */
  public void flush(int targetRank) throws MPIException {
    flush("flush", targetRank, false);
  }

  /**
   * Waits until the buffers of the operations at a rank may be used again.
   *
   * @param targetRank a rank that is locked
   */
  public void flushLocal(int targetRank) throws MPIException {
    flush("flushLocal", targetRank, true);
  }

  private void flush(String call, int targetRank, boolean isLocal) throws MPIException {
    long start = Recorder.enter();
    try {
      window.usable().epochs().flush(Wildcards.rank(targetRank), isLocal);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /** Does what {@link #flush} does, for every rank that is locked. */
  public void flushAll() throws MPIException {
    run("flushAll", on -> on.epochs().flushAll(false));
  }

  /** Does what {@link #flushLocal} does, for every rank that is locked. */
  public void flushLocalAll() throws MPIException {
    run("flushLocalAll", on -> on.epochs().flushAll(true));
  }

  /** Orders this rank's own use of the window's buffer with the others' operations on it. */
  public void sync() throws MPIException {
    run("sync", Window::sync);
  }

  /**
   * Sets what a failed call of this window does.
   *
   * @param errhandler one of the constants {@code ERRORS_} of {@link MPI}
   */
  public void setErrhandler(Errhandler errhandler) throws MPIException {
    this.errhandler = local("setErrhandler", on -> Calls.given("the handler", errhandler));
  }

  /** Returns the error handler. */
  public Errhandler getErrhandler() throws MPIException {
    return local("getErrhandler", on -> errhandler);
  }

  /**
   * Ends the job, unless the handler is ERRORS_RETURN.
   *
   * @param errorCode the error to report
   */
  public void callErrhandler(int errorCode) throws MPIException {
    Calls.callErrhandler(getErrhandler(), errorCode);
  }

  /** Makes a key for the attributes of windows. */
  public static int createKeyval() throws MPIException {
    return Calls.get("Win.createKeyval", Keyvals.WIN::create);
  }

  /**
   * Gives up a key.
   *
   * @param keyval a key from {@link #createKeyval}
   */
  public static void freeKeyval(int keyval) throws MPIException {
    Calls.run("Win.freeKeyval", () -> Keyvals.WIN.free(keyval));
  }

  /**
   * Stores a copy of a value on this rank.
   *
   * @param keyval a key from {@link #createKeyval}
   * @param value anything that is Serializable
   */
  public void setAttr(int keyval, Object value) throws MPIException {
    run("setAttr", on -> Keyvals.WIN.set(attributes, keyval, value));
  }

  /**
   * Returns a copy of the value, or null if none is set. {@link MPI#WIN_BASE} gives an address as a
   * Long. {@link MPI#WIN_SIZE} and {@link MPI#WIN_DISP_UNIT} give bytes, as an Integer if they fit.
   *
   * @param keyval a key from {@link #createKeyval}, or one of those three
   */
  public Object getAttr(int keyval) throws MPIException {
    return local("getAttr", on -> switch (keyval) {
      case MPI.WIN_BASE -> Long.valueOf(on.address());
      case MPI.WIN_SIZE -> boxed(on.size());
      case MPI.WIN_DISP_UNIT -> boxed(on.unit());
      default -> Keyvals.WIN.get(attributes, keyval);
    });
  }

  private static Object boxed(long bytes) {
    return bytes == (int) bytes ? (Object) (int) bytes : (Object) bytes;
  }

  /**
   * Removes a value.
   *
   * @param keyval a key from {@link #createKeyval}
   */
  public void deleteAttr(int keyval) throws MPIException {
    run("deleteAttr", on -> Keyvals.WIN.delete(attributes, keyval));
  }

  /** Frees the window. It waits for all ranks, so no operation can come after it. */
  @Override
  public void free() throws MPIException {
    run("free", on -> on.free("free"));
  }

  /** Returns a copy of the hints. */
  public Info getInfo() throws MPIException {
    return local("getInfo", on -> new Info(hints));
  }

  /**
   * Adds hints, or replaces those of the same keys.
   *
   * @param info hints, or {@link MPI#INFO_NULL}
   */
  public void setInfo(Info info) throws MPIException {
    hints = local("setInfo", on -> Info.merged(hints, info));
  }

  /** Returns the name, which is empty in a new window. */
  public String getName() throws MPIException {
    return local("getName", on -> name);
  }

  /**
   * Names the window on this rank.
   *
   * @param name any text; the first 63 characters are kept
   */
  public void setName(String name) throws MPIException {
    this.name = local("setName", on -> Names.checked(name));
  }
}
