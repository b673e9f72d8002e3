package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Map;
import sysvdev.comm.Communicator;
import sysvdev.comm.Environment;
import sysvdev.comm.Session;
import sysvdev.engine.BasicType;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Reduction;

/** Starts and ends MPI, and holds its constants. */
public final class MPI {
  /** The program has one thread. */
  public static final int THREAD_SINGLE = 0;

  /** Only the main thread calls MPI. */
  public static final int THREAD_FUNNELED = 1;

  /** One thread at a time calls MPI. */
  public static final int THREAD_SERIALIZED = 2;

  /** Any threads call MPI at once. That is safe at every level. */
  public static final int THREAD_MULTIPLE = 3;

  /** The topology is a grid. */
  public static final int CART = 1;

  /** The topology is a graph. */
  public static final int GRAPH = 2;

  /** The topology is a distributed graph. */
  public static final int DIST_GRAPH = 3;

  /** Matches a message from any rank. */
  public static final int ANY_SOURCE = -1;

  /** Matches a message with any tag. */
  public static final int ANY_TAG = -1;

  /** A peer with which every transfer succeeds at once and moves nothing. */
  public static final int PROC_NULL = -2;

  /** On an intercommunicator, the root's own argument for the root. */
  public static final int ROOT = -4;

  /** No rank, count or index; as a colour, no communicator. */
  public static final int UNDEFINED = -32766;

  /** The same communicator, or groups with the same members in the same order. */
  public static final int IDENT = 0;

  /** Different communicators with the same members in the same order. */
  public static final int CONGRUENT = 1;

  /** The same members in another order. */
  public static final int SIMILAR = 2;

  /** Different members. */
  public static final int UNEQUAL = 3;

  /** The key of the greatest tag. */
  public static final int TAG_UB = 0;

  /** The key of the host's rank, which is PROC_NULL. */
  public static final int HOST = 1;

  /** The key of the rank that can do I/O, which is ANY_SOURCE. */
  public static final int IO = 2;

  /** The key of whether the ranks share a clock. */
  public static final int WTIME_IS_GLOBAL = 3;

  /** The key of the program's number in the job, which is 0. */
  public static final int APPNUM = 4;

  /** The key of the greatest error code. */
  public static final int LASTUSEDCODE = 5;

  /** The key of the number of ranks that the job can have. */
  public static final int UNIVERSE_SIZE = 6;

  /** The key of a window's address. */
  public static final int WIN_BASE = 7;

  /** The key of a window's size in bytes. */
  public static final int WIN_SIZE = 8;

  /** The key of a window's displacement unit in bytes. */
  public static final int WIN_DISP_UNIT = 9;

  /** No key. */
  public static final int KEYVAL_INVALID = -1;

  /** The standard's version. */
  public static final int VERSION = 3;

  /** The standard's subversion. */
  public static final int SUBVERSION = 1;

  /** The bytes to attach for each buffered message, beyond its packed size. */
  public static final int BSEND_OVERHEAD = 128;

  /** One more than the longest name of an object. */
  public static final int MAX_OBJECT_NAME = 64;

  /** One more than the longest name of a port. */
  public static final int MAX_PORT_NAME = 1024;

  /** One more than the longest name of a data representation. */
  public static final int MAX_DATAREP_STRING = 128;

  /** One more than the longest key of a hint. */
  public static final int MAX_INFO_KEY = 36;

  /** One more than the longest value of a hint. */
  public static final int MAX_INFO_VAL = 256;

  /** Row-major order. */
  public static final int ORDER_C = 0;

  /** Column-major order. */
  public static final int ORDER_FORTRAN = 1;

  /** A dimension is dealt out in blocks. */
  public static final int DISTRIBUTE_BLOCK = 0;

  /** A dimension is dealt out in turns. */
  public static final int DISTRIBUTE_CYCLIC = 1;

  /** A dimension is not dealt out. */
  public static final int DISTRIBUTE_NONE = 2;

  /** The default length of such a block. */
  public static final int DISTRIBUTE_DFLT_DARG = -1;

  /** Creates the file if it is missing. */
  public static final int MODE_CREATE = 1;

  /** Opens a file to read. */
  public static final int MODE_RDONLY = 2;

  /** Opens a file to write. */
  public static final int MODE_WRONLY = 4;

  /** Opens a file to read and write. */
  public static final int MODE_RDWR = 8;

  /** Deletes the file when it is closed. */
  public static final int MODE_DELETE_ON_CLOSE = 16;

  /** Promises that nobody else has the file open. */
  public static final int MODE_UNIQUE_OPEN = 32;

  /** Fails if the file to create exists. */
  public static final int MODE_EXCL = 64;

  /** Starts the file pointers at the end. */
  public static final int MODE_APPEND = 128;

  /** Promises to use only the shared file pointer. */
  public static final int MODE_SEQUENTIAL = 256;

  /** Starts a view at the shared file pointer. */
  public static final int DISPLACEMENT_CURRENT = -54278278;

  /** Seeks from the start of the view. */
  public static final int SEEK_SET = 600;

  /** Seeks from the file pointer. */
  public static final int SEEK_CUR = 602;

  /** Seeks from the end of the file. */
  public static final int SEEK_END = 604;

  /** Promises a window that the matching call has been made, or that no lock conflicts. */
  public static final int MODE_NOCHECK = 1;

  /** Promises that a fence ends no access. */
  public static final int MODE_NOPRECEDE = 2;

  /** Promises that nobody writes to this window until the next synchronisation. */
  public static final int MODE_NOPUT = 4;

  /** Promises that this rank has not written to its window. */
  public static final int MODE_NOSTORE = 8;

  /** Promises that a fence starts no access. */
  public static final int MODE_NOSUCCEED = 16;

  /** A lock that one rank holds at a time. */
  public static final int LOCK_EXCLUSIVE = 1;

  /** A lock that many ranks may hold. */
  public static final int LOCK_SHARED = 2;

  /** No error. */
  public static final int SUCCESS = 0;

  /** A buffer is null, too short or read-only. */
  public static final int ERR_BUFFER = 1;

  /** A count is negative. */
  public static final int ERR_COUNT = 2;

  /** A datatype is null, freed, uncommitted or unsuited. */
  public static final int ERR_TYPE = 3;

  /** A tag is negative. */
  public static final int ERR_TAG = 4;

  /** A communicator is null, freed or of the wrong kind. */
  public static final int ERR_COMM = 5;

  /** A rank is not in the communicator. */
  public static final int ERR_RANK = 6;

  /** A request is null or in the wrong state. */
  public static final int ERR_REQUEST = 7;

  /** A root is not in the communicator. */
  public static final int ERR_ROOT = 8;

  /** A group is null, freed or unsuited. */
  public static final int ERR_GROUP = 9;

  /** An operation is null, freed or unsuited. */
  public static final int ERR_OP = 10;

  /** The communicator lacks the topology. */
  public static final int ERR_TOPOLOGY = 11;

  /** No grid has these dimensions. */
  public static final int ERR_DIMS = 12;

  /** Some other argument is wrong. */
  public static final int ERR_ARG = 13;

  /** The cause is unknown. */
  public static final int ERR_UNKNOWN = 14;

  /** A message is longer than its receive. */
  public static final int ERR_TRUNCATE = 15;

  /** No other class fits. */
  public static final int ERR_OTHER = 16;

  /** The library itself has failed. */
  public static final int ERR_INTERN = 17;

  /** The statuses hold the errors; never thrown here. */
  public static final int ERR_IN_STATUS = 18;

  /** A request has not completed; never thrown here. */
  public static final int ERR_PENDING = 19;

  /** The file may not be used so. */
  public static final int ERR_ACCESS = 20;

  /** A file's access mode is contradictory. */
  public static final int ERR_AMODE = 21;

  /** A window's assertion is unknown. */
  public static final int ERR_ASSERT = 22;

  /** A file's name is not valid. */
  public static final int ERR_BAD_FILE = 23;

  /** A window's memory is not valid. */
  public static final int ERR_BASE = 24;

  /** Data could not be converted for a file. */
  public static final int ERR_CONVERSION = 25;

  /** A displacement or its unit is wrong. */
  public static final int ERR_DISP = 26;

  /** A data representation exists already. */
  public static final int ERR_DUP_DATAREP = 27;

  /** The file exists. */
  public static final int ERR_FILE_EXISTS = 28;

  /** The file is open elsewhere. */
  public static final int ERR_FILE_IN_USE = 29;

  /** The file has been closed. */
  public static final int ERR_FILE = 30;

  /** A hint's key is empty or too long. */
  public static final int ERR_INFO_KEY = 31;

  /** The hint is not set. */
  public static final int ERR_INFO_NOKEY = 32;

  /** A hint's value is empty or too long. */
  public static final int ERR_INFO_VALUE = 33;

  /** An info is null or freed. */
  public static final int ERR_INFO = 34;

  /** Reading or writing has failed. */
  public static final int ERR_IO = 35;

  /** An attribute's key is not valid. */
  public static final int ERR_KEYVAL = 36;

  /** A lock is neither shared nor exclusive. */
  public static final int ERR_LOCKTYPE = 37;

  /** No service has this name. */
  public static final int ERR_NAME = 38;

  /** Memory has run out. */
  public static final int ERR_NO_MEM = 39;

  /** The ranks passed different arguments. */
  public static final int ERR_NOT_SAME = 40;

  /** The disk is full. */
  public static final int ERR_NO_SPACE = 41;

  /** The file does not exist. */
  public static final int ERR_NO_SUCH_FILE = 42;

  /** A port's name is not valid. */
  public static final int ERR_PORT = 43;

  /** The disk quota is used up. */
  public static final int ERR_QUOTA = 44;

  /** The file is read-only. */
  public static final int ERR_READ_ONLY = 45;

  /** Accesses to a window conflict. */
  public static final int ERR_RMA_CONFLICT = 46;

  /** A window is not synchronised for this call. */
  public static final int ERR_RMA_SYNC = 47;

  /** A service's name is not valid. */
  public static final int ERR_SERVICE = 48;

  /** A size is negative. */
  public static final int ERR_SIZE = 49;

  /** Processes could not be started. */
  public static final int ERR_SPAWN = 50;

  /** A data representation is unknown. */
  public static final int ERR_UNSUPPORTED_DATAREP = 51;

  /** The call is not supported. */
  public static final int ERR_UNSUPPORTED_OPERATION = 52;

  /** The window has been freed. */
  public static final int ERR_WIN = 53;

  /** A rank that the call needs has died. */
  public static final int ERR_PROC_ABORTED = 74;

  /** The greatest error code. */
  public static final int ERR_LASTCODE = 92;

  /** The system has run out of something; never thrown here. */
  public static final int ERR_SYSRESOURCE = -2;

  /** A failed call ends the job. Communicators and windows start with this. */
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler();

  /** Does the same, since a job cannot outlive some of its ranks. */
  public static final Errhandler ERRORS_ABORT = new Errhandler();

  /** A failed call throws {@link MPIException}. Files start with this. */
  public static final Errhandler ERRORS_RETURN = new Errhandler();

  /** All ranks of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm("MPI_COMM_WORLD");

  /** The calling rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm("MPI_COMM_SELF");

  /** The greatest value. */
  public static final Op MAX = new Op(Reduction.MAX);

  /** The least value. */
  public static final Op MIN = new Op(Reduction.MIN);

  /** The sum. */
  public static final Op SUM = new Op(Reduction.SUM);

  /** The product. */
  public static final Op PROD = new Op(Reduction.PROD);

  /** Logical and. */
  public static final Op LAND = new Op(Reduction.LAND);

  /** Bitwise and. */
  public static final Op BAND = new Op(Reduction.BAND);

  /** Logical or. */
  public static final Op LOR = new Op(Reduction.LOR);

  /** Bitwise or. */
  public static final Op BOR = new Op(Reduction.BOR);

  /** Logical exclusive or. */
  public static final Op LXOR = new Op(Reduction.LXOR);

  /** Bitwise exclusive or. */
  public static final Op BXOR = new Op(Reduction.BXOR);

  /** Of pairs, the least value with its lowest index. */
  public static final Op MINLOC = new Op(Reduction.MINLOC);

  /** Of pairs, the greatest value with its lowest index. */
  public static final Op MAXLOC = new Op(Reduction.MAXLOC);

  /** In a window, the origin's value. */
  public static final Op REPLACE = new Op(null);

  /** In a window, the target's value. */
  public static final Op NO_OP = new Op(null);

  /** No datatype. */
  public static final Datatype DATATYPE_NULL = new Datatype();

  /** A byte, which reductions take as unsigned. */
  public static final Datatype BYTE =
      new Datatype(BasicType.UNSIGNED_BYTE, Element.BYTE, "MPI_UINT8_T");

  /** A char, of two bytes. */
  public static final Datatype CHAR = new Datatype(BasicType.CHAR, Element.CHAR, "MPI_UINT16_T");

  /** A short. */
  public static final Datatype SHORT = new Datatype(BasicType.SHORT, Element.SHORT, "MPI_INT16_T");

  /** A boolean, of one byte. */
  public static final Datatype BOOLEAN =
      new Datatype(BasicType.BOOLEAN, Element.BOOLEAN, "MPI_UINT8_T");

  /** An int. */
  public static final Datatype INT = new Datatype(BasicType.INT, Element.INT, "MPI_INT32_T");

  /** A long. */
  public static final Datatype LONG = new Datatype(BasicType.LONG, Element.LONG, "MPI_INT64_T");

  /** A float. */
  public static final Datatype FLOAT = new Datatype(BasicType.FLOAT, Element.FLOAT, "MPI_FLOAT");

  /** A double. */
  public static final Datatype DOUBLE =
      new Datatype(BasicType.DOUBLE, Element.DOUBLE, "MPI_DOUBLE");

  /** A byte of what {@link Comm#pack} makes. */
  public static final Datatype PACKED =
      new Datatype(BasicType.UNSIGNED_BYTE, Element.BYTE, "MPI_PACKED");

  /** Two floats, the real part first. */
  public static final Datatype FLOAT_COMPLEX =
      new Datatype(BasicType.FLOAT_COMPLEX, Element.FLOAT, "MPI_C_FLOAT_COMPLEX");

  /** Two doubles, the real part first. */
  public static final Datatype DOUBLE_COMPLEX =
      new Datatype(BasicType.DOUBLE_COMPLEX, Element.DOUBLE, "MPI_C_DOUBLE_COMPLEX");

  /** An int and its index, which {@link #int2} reads and writes. */
  public static final Datatype INT2 = new Datatype(BasicType.INT2, Element.BYTE, "MPI_2INT");

  /** A short and its index, which {@link #shortInt} reads and writes. */
  public static final Datatype SHORT_INT =
      new Datatype(BasicType.SHORT_INT, Element.BYTE, "MPI_SHORT_INT");

  /** A long and its index, which {@link #longInt} reads and writes. */
  public static final Datatype LONG_INT =
      new Datatype(BasicType.LONG_INT, Element.BYTE, "MPI_LONG_INT");

  /** A float and its index, which {@link #floatInt} reads and writes. */
  public static final Datatype FLOAT_INT =
      new Datatype(BasicType.FLOAT_INT, Element.BYTE, "MPI_FLOAT_INT");

  /** A double and its index, which {@link #doubleInt} reads and writes. */
  public static final Datatype DOUBLE_INT =
      new Datatype(BasicType.DOUBLE_INT, Element.BYTE, "MPI_DOUBLE_INT");

  /** The layout of {@link #INT2}. */
  public static final Int2 int2 = new Int2();

  /** The layout of {@link #SHORT_INT}. */
  public static final ShortInt shortInt = new ShortInt();

  /** The layout of {@link #LONG_INT}. */
  public static final LongInt longInt = new LongInt();

  /** The layout of {@link #FLOAT_INT}. */
  public static final FloatInt floatInt = new FloatInt();

  /** The layout of {@link #DOUBLE_INT}. */
  public static final DoubleInt doubleInt = new DoubleInt();

  /** A request that is never active, for unused places in an array. */
  public static final Request REQUEST_NULL = new Request(null);

  /** The group without members. */
  public static final Group GROUP_EMPTY = new Group(new int[0]);

  /** How the job was started: "command", "maxprocs", "host", "wdir" and others. */
  public static final Info INFO_ENV = new Info(Map.of());

  /** No hints. */
  public static final Info INFO_NULL = new Info(null);

  /** Open MPI sends this much in buffered mode with no buffer attached, and programs rely on it. */
  private static final int UNBUFFERED_BYTES = 4096;

  private static volatile int threadLevel;

  /** What {@link #attachBuffer} was given, or null. */
  private static byte[] attached;

  /** Exists for programs that call it; all members are static. */
  public MPI() {}

  /**
   * Joins the job, and returns a copy of the arguments.
   *
   * @param args the arguments of {@code main}
   */
  public static String[] Init(String[] args) throws MPIException {
    InitThread(args, THREAD_SINGLE);
    return args == null ? new String[0] : args.clone();
  }

  /**
   * Joins the job, and returns the level of threading, which is the one asked for.
   *
   * @param args the arguments of {@code main}
   * @param required from {@link #THREAD_SINGLE} to {@link #THREAD_MULTIPLE}
   */
  public static synchronized int InitThread(String[] args, int required) throws MPIException {
    if (Session.latest() != null) {
      throw new MPIException(
          "rank " + Session.rank() + ": MPI.Init was called before; call it once");
    }
    try {
      Session session = Session.startOrRunAlone(args);
      session.setErrorsAreFatal(true);
      session.bufferedSends().exemptUpTo(UNBUFFERED_BYTES);
      COMM_WORLD.bind(Communicator.world(session));
      COMM_SELF.bind(Communicator.self(session));
      threadLevel = Math.max(THREAD_SINGLE, Math.min(THREAD_MULTIPLE, required));
      INFO_ENV.fillAtFirstUse(() -> JobInfo.of(COMM_WORLD.communicator().size(), threadLevel));
      return threadLevel;
    } catch (MessagingException e) {
      throw Calls.failure("Init", e);
    }
  }

  /** Returns the level of threading that was asked for. */
  public static int queryThread() throws MPIException {
    return Calls.get("queryThread", () -> threadLevel);
  }

  /** Tells whether the calling thread is the one that joined the job. */
  public static boolean isThreadMain() throws MPIException {
    return Calls.get("isThreadMain", () -> Session.current().isMainThread());
  }

  /** Sends what is still buffered, and leaves the job once all ranks do. */
  public static void Finalize() throws MPIException {
    try {
      Session.current().finish();
    } catch (MessagingException e) {
      throw Calls.failure("Finalize", e);
    }
  }

  /** Returns the seconds since some moment, which is the same for the ranks of a host. */
  public static double wtime() throws MPIException {
    return Environment.seconds();
  }

  /** Returns the resolution of {@link #wtime}, in seconds. */
  public static double wtick() throws MPIException {
    return Environment.tick();
  }

  /** Returns the version of the standard. */
  public static Version getVersion() {
    return new Version();
  }

  /** Returns this library's name and version. */
  public static String getLibVersion() {
    return Environment.library();
  }

  /** Returns the name of the caller's host. */
  public static String getProcessorName() throws MPIException {
    return Calls.get("getProcessorName", Environment::hostName);
  }

  /** Tells whether {@link #Init} has been called, even if {@link #Finalize} has too. */
  public static boolean isInitialized() throws MPIException {
    return Session.latest() != null;
  }

  /** Tells whether {@link #Finalize} has been called. */
  public static boolean isFinalized() throws MPIException {
    return isInitialized() && !Session.isRunning();
  }

  /**
   * Allows buffered sends.
   *
   * @param buffer its length bounds the bytes of those that have not yet left this rank
   */
  public static synchronized void attachBuffer(byte[] buffer) throws MPIException {
    Calls.run("attachBuffer", () -> {
      if (attached != null) {
        throw new MessagingException(
            ErrorClass.BUFFER, "a buffer is attached already; call MPI.detachBuffer first");
      }
      attached = Calls.given(ErrorClass.BUFFER, "the buffer", buffer);
      Session.current().bufferedSends().attach(buffer.length);
    });
  }

  /** Waits until all buffered sends have left, and returns the attached buffer, or null. */
  public static synchronized byte[] detachBuffer() throws MPIException {
    Calls.run("detachBuffer", () -> Session.current().bufferedSends().detach());
    byte[] buffer = attached;
    attached = null;
    return buffer;
  }

  /**
   * Is a hook for profilers. The standard has the library itself do nothing here.
   *
   * @param level how much to record
   * @param obj anything else for the profiler
   */
  public static void pControl(int level, Object obj) {}

  /**
   * Returns a direct buffer of zeros, in the machine's byte order.
   *
   * @param capacity its length in elements
   */
  public static ByteBuffer newByteBuffer(int capacity) {
    return ByteBuffer.allocateDirect(capacity).order(ByteOrder.nativeOrder());
  }

  /**
   * Returns a direct buffer of zeros, in the machine's byte order.
   *
   * @param capacity its length in elements
   */
  public static CharBuffer newCharBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Character.BYTES)).asCharBuffer();
  }

  /**
   * Returns a direct buffer of zeros, in the machine's byte order.
   *
   * @param capacity its length in elements
   */
  public static ShortBuffer newShortBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Short.BYTES)).asShortBuffer();
  }

  /**
   * Returns a direct buffer of zeros, in the machine's byte order.
   *
   * @param capacity its length in elements
   */
  public static IntBuffer newIntBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Integer.BYTES)).asIntBuffer();
  }

  /**
   * Returns a direct buffer of zeros, in the machine's byte order.
   *
   * @param capacity its length in elements
   */
  public static LongBuffer newLongBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Long.BYTES)).asLongBuffer();
  }

  /**
   * Returns a direct buffer of zeros, in the machine's byte order.
   *
   * @param capacity its length in elements
   */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Float.BYTES)).asFloatBuffer();
  }

  /**
   * Returns a direct buffer of zeros, in the machine's byte order.
   *
   * @param capacity its length in elements
   */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return newByteBuffer(Math.multiplyExact(capacity, Double.BYTES)).asDoubleBuffer();
  }

  /**
   * Returns a view of a buffer from an element on, and moves its position there.
   *
   * @param buffer the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static ByteBuffer slice(ByteBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice().order(ByteOrder.nativeOrder());
  }

  /**
   * Returns a view of an array from an element on.
   *
   * @param array the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static ByteBuffer slice(byte[] array, int offset) {
    return slice(ByteBuffer.wrap(array), offset);
  }

  /**
   * Returns a view of a buffer from an element on, and moves its position there.
   *
   * @param buffer the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static CharBuffer slice(CharBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /**
   * Returns a view of an array from an element on.
   *
   * @param array the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static CharBuffer slice(char[] array, int offset) {
    return slice(CharBuffer.wrap(array), offset);
  }

  /**
   * Returns a view of a buffer from an element on, and moves its position there.
   *
   * @param buffer the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static ShortBuffer slice(ShortBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /**
   * Returns a view of an array from an element on.
   *
   * @param array the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static ShortBuffer slice(short[] array, int offset) {
    return slice(ShortBuffer.wrap(array), offset);
  }

  /**
   * Returns a view of a buffer from an element on, and moves its position there.
   *
   * @param buffer the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static IntBuffer slice(IntBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /**
   * Returns a view of an array from an element on.
   *
   * @param array the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static IntBuffer slice(int[] array, int offset) {
    return slice(IntBuffer.wrap(array), offset);
  }

  /**
   * Returns a view of a buffer from an element on, and moves its position there.
   *
   * @param buffer the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static LongBuffer slice(LongBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /**
   * Returns a view of an array from an element on.
   *
   * @param array the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static LongBuffer slice(long[] array, int offset) {
    return slice(LongBuffer.wrap(array), offset);
  }

  /**
   * Returns a view of a buffer from an element on, and moves its position there.
   *
   * @param buffer the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static FloatBuffer slice(FloatBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /**
   * Returns a view of an array from an element on.
   *
   * @param array the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static FloatBuffer slice(float[] array, int offset) {
    return slice(FloatBuffer.wrap(array), offset);
  }

  /**
   * Returns a view of a buffer from an element on, and moves its position there.
   *
   * @param buffer the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static DoubleBuffer slice(DoubleBuffer buffer, int offset) {
    return buffer.clear().position(offset).slice();
  }

  /**
   * Returns a view of an array from an element on.
   *
   * @param array the elements, which the view shares
   * @param offset the first element of the view, counted from element 0
   */
  public static DoubleBuffer slice(double[] array, int offset) {
    return slice(DoubleBuffer.wrap(array), offset);
  }
}
