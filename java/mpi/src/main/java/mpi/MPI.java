package mpi;

import java.nio.ByteBuffer;
import sysvdev.comm.Attributes;
import sysvdev.comm.Channel;
import sysvdev.comm.Communicator;
import sysvdev.comm.Counts;
import sysvdev.comm.Environment;
import sysvdev.comm.Groups;
import sysvdev.comm.Session;
import sysvdev.comm.TypeMap;
import sysvdev.engine.Element;
import sysvdev.engine.Endpoint;
import sysvdev.engine.Member;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Reduction;

/**
 * Starts and ends message passing, and holds the predefined handles and constants. Most fields are
 * not final because they are not in MPJ Express; programs should only read them.
 *
 * <pre>{@code
 * MPI.Init(args);
 * System.out.println("rank " + MPI.COMM_WORLD.Rank() + " of " + MPI.COMM_WORLD.Size());
 * MPI.Finalize();
 * }</pre>
 */
public class MPI {
  /** All ranks of the job. */
  public static Intracomm COMM_WORLD = new Intracomm();

  /** The caller alone. */
  public static Comm COMM_SELF = new Intracomm();

  /** No communicator. It is null, which is what ranks left out of a new communicator get. */
  public static Comm COMM_NULL;

  /** The group without members. */
  public static Group GROUP_EMPTY = Group.NOBODY;

  /** No group. */
  public static Group GROUP_NULL = new Group(null, -1);

  /** A request that is never active. */
  public static Request REQUEST_NULL = new Request(null);

  /** A status that describes no message. */
  public static Status EMPTY_STATUS = Statuses.FACTORY.empty();

  /** No datatype. */
  public static Datatype NULL = Datatype.none();

  /** An element of type {@code byte}. */
  public static Datatype BYTE = Datatype.predefined(TypeMap.of(Element.BYTE, 1));

  /** An element of type {@code char}. */
  public static Datatype CHAR = Datatype.predefined(TypeMap.of(Element.CHAR, 1));

  /** An element of type {@code short}. */
  public static Datatype SHORT = Datatype.predefined(TypeMap.of(Element.SHORT, 1));

  /** An element of type {@code boolean}. */
  public static Datatype BOOLEAN = Datatype.predefined(TypeMap.of(Element.BOOLEAN, 1));

  /** An element of type {@code int}. */
  public static Datatype INT = Datatype.predefined(TypeMap.of(Element.INT, 1));

  /** An element of type {@code long}. */
  public static Datatype LONG = Datatype.predefined(TypeMap.of(Element.LONG, 1));

  /** An element of type {@code float}. */
  public static Datatype FLOAT = Datatype.predefined(TypeMap.of(Element.FLOAT, 1));

  /** An element of type {@code double}. */
  public static Datatype DOUBLE = Datatype.predefined(TypeMap.of(Element.DOUBLE, 1));

  /** An element of an array of serializable objects. The receiver gets a copy. */
  public static Datatype OBJECT = Datatype.predefined(TypeMap.of(Element.OBJECT, 1));

  /** A byte of what {@code Comm.Pack} made, in a {@code byte[]} or an {@code mpjbuf.Buffer}. */
  public static Datatype PACKED = Datatype.predefined(TypeMap.of(Element.PACKED, 1));

  /** Marks the lower bound in {@link Datatype#Struct}. */
  public static Datatype LB = Datatype.predefined(TypeMap.marker(true));

  /** Marks the upper bound in {@link Datatype#Struct}. */
  public static Datatype UB = Datatype.predefined(TypeMap.marker(false));

  /** A value and an index of type {@code short}, for MAXLOC and MINLOC. */
  public static Datatype SHORT2 = Datatype.predefined(TypeMap.of(Element.SHORT, 2));

  /** A value and an index of type {@code int}, for MAXLOC and MINLOC. */
  public static Datatype INT2 = Datatype.predefined(TypeMap.of(Element.INT, 2));

  /** A value and an index of type {@code long}, for MAXLOC and MINLOC. */
  public static Datatype LONG2 = Datatype.predefined(TypeMap.of(Element.LONG, 2));

  /** A value and an index of type {@code float}, for MAXLOC and MINLOC. */
  public static Datatype FLOAT2 = Datatype.predefined(TypeMap.of(Element.FLOAT, 2));

  /** A value and an index of type {@code double}, for MAXLOC and MINLOC. */
  public static Datatype DOUBLE2 = Datatype.predefined(TypeMap.of(Element.DOUBLE, 2));

  /** The greatest value. */
  public static Op MAX = new Op(Reduction.MAX);

  /** The least value. */
  public static Op MIN = new Op(Reduction.MIN);

  /** The sum. */
  public static Op SUM = new Op(Reduction.SUM);

  /** The product. */
  public static Op PROD = new Op(Reduction.PROD);

  /** Logical and. */
  public static Op LAND = new Op(Reduction.LAND);

  /** Bitwise and. */
  public static Op BAND = new Op(Reduction.BAND);

  /** Logical or. */
  public static Op LOR = new Op(Reduction.LOR);

  /** Bitwise or. */
  public static Op BOR = new Op(Reduction.BOR);

  /** Logical exclusive or. */
  public static Op LXOR = new Op(Reduction.LXOR);

  /** Bitwise exclusive or. */
  public static Op BXOR = new Op(Reduction.BXOR);

  /** The greatest value, with the lowest index that has it. */
  public static Op MAXLOC = new Op(Reduction.MAXLOC);

  /** The least value, with the lowest index that has it. */
  public static Op MINLOC = new Op(Reduction.MINLOC);

  /** No rank, index, count or topology; as a colour, no communicator. */
  public static int UNDEFINED = Counts.UNDEFINED;

  /** As a source, matches every sender. */
  public static int ANY_SOURCE = Endpoint.ANY;

  /** As the tag of a receive or probe, matches every tag. */
  public static int ANY_TAG = Endpoint.ANY;

  /** A peer with which every send and receive succeeds at once and moves nothing. */
  public static int PROC_NULL = Channel.PROC_NULL;

  /** What a buffered message takes beyond {@link Comm#Pack_size}: nothing. */
  public static int BSEND_OVERHEAD;

  /** What an {@code mpjbuf.Buffer} needs beyond its contents to be sent: nothing. */
  public static int SEND_OVERHEAD;

  /** What an {@code mpjbuf.Buffer} needs beyond its contents to be received: nothing. */
  public static int RECV_OVERHEAD;

  /** The same communicator, or groups with the same members in the same order. */
  public static final int IDENT = Groups.IDENT;

  /** Different communicators with the same members in the same order. */
  public static final int CONGRUENT = Groups.CONGRUENT;

  /** The same members in another order. */
  public static final int SIMILAR = Groups.SIMILAR;

  /** Different members. */
  public static final int UNEQUAL = Groups.UNEQUAL;

  /** The topology of a {@link Graphcomm}. */
  public static int GRAPH = 1;

  /** The topology of a {@link Cartcomm}. */
  public static int CART = 2;

  /** For {@link Intracomm#Split_type}: the ranks that can share memory. */
  public static final int COMM_TYPE_SHARED = 0;

  /** The program has one thread. */
  public static int THREAD_SINGLE = 1;

  /** Only the main thread calls. */
  public static int THREAD_FUNNELED = 2;

  /** One thread calls at a time. */
  public static int THREAD_SERIALIZED = 3;

  /** Any threads call at once. This level is always provided. */
  public static int THREAD_MULTIPLE = 4;

  /** A failed call prints its error and ends the job. */
  public static Errhandler ERRORS_ARE_FATAL = Errhandler.FATAL;

  /** A failed call throws {@link MPIException}. This is the default. */
  public static Errhandler ERRORS_RETURN = Errhandler.RETURN;

  /** The key of the attribute that holds the greatest tag. */
  public static int TAG_UB = Attributes.TAG_UB;

  /** The key of the attribute that holds the host's rank: {@link #PROC_NULL}, as there is none. */
  public static int HOST = Attributes.HOST;

  /** The key of the attribute that tells who can do I/O: {@link #ANY_SOURCE}, for all. */
  public static int IO = Attributes.IO;

  /** The number of processors that the JVM may use. */
  public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

  /** MPJ Express's switch for its logging code. Nothing here reads it. */
  public static final boolean DEBUG = true;

  /** MPJ Express's choice of collective algorithms. Nothing here reads it. */
  public static boolean isOldSelected;

  /** Exists for programs that extend this class or call it through an instance. */
  public MPI() {}

  /**
   * Joins the job. Every rank calls it, and may do so again after {@link #Finalize}.
   *
   * @param args the arguments of {@code main}
   * @return the program's own arguments
   */
  public static synchronized String[] Init(String[] args) throws MPIException {
    try {
      // A program may have stored the first handles in its own static fields before Init.
      boolean first = Session.latest() == null;
      Session session = Session.start(args);
      if (!first) {
        COMM_WORLD = new Intracomm();
        COMM_SELF = new Intracomm();
      }
      COMM_WORLD.bind(Communicator.world(session));
      COMM_SELF.bind(Communicator.self(session));
      return session.userArguments();
    } catch (MessagingException e) {
      throw Calls.failure("Init", e, null);
    }
  }

  /**
   * Does what {@link #Init} does. Whatever is required, {@link #THREAD_MULTIPLE} is provided.
   *
   * @param required the level of thread support that the program needs; ignored
   * @param provided ignored
   * @param args the arguments of {@code main}
   */
  public static String[] initThread(int required, int provided, String[] args) {
    return Init(args);
  }

  /**
   * Delivers what is still buffered, waits for the other ranks to call it, and leaves the job. It
   * is called for a rank whose program ends with status 0 and without it.
   */
  public static void Finalize() throws MPIException {
    try {
      Session.current().finish();
    } catch (MessagingException e) {
      throw Calls.failure("Finalize", e, null);
    }
  }

  /** Tells whether the caller is between {@link #Init} and {@link #Finalize}. */
  public static boolean Initialized() throws MPIException {
    return Session.isRunning();
  }

  /** Tells whether this is the thread that called {@link #Init}. */
  public static boolean isMainThread() {
    return latestSession("isMainThread").isMainThread();
  }

  /** Returns {@link #THREAD_MULTIPLE}. */
  public static int queryThread() {
    return THREAD_MULTIPLE;
  }

  /**
   * Allows buffered sends up to the buffer's capacity, in place of any earlier buffer's.
   *
   * @param buffer only its length in bytes is used; messages are kept elsewhere
   */
  public static void Buffer_attach(ByteBuffer buffer) throws MPIException {
    attach(Calls.given("Buffer_attach", "the buffer", buffer).capacity());
  }

  /**
   * Allows buffered sends up to the array's length, in place of any earlier buffer's.
   *
   * @param buffer only its length in bytes is used; messages are kept elsewhere
   */
  public static void Buffer_attach(byte[] buffer) throws MPIException {
    attach(Calls.given("Buffer_attach", "the buffer", buffer).length);
  }

  private static void attach(int bytes) {
    session("Buffer_attach").bufferedSends().attach(bytes);
  }

  /** Waits until all buffered messages have left this rank, and detaches the buffer. */
  public static void Buffer_detach() throws MPIException {
    try {
      Session.current().bufferedSends().detach();
    } catch (MessagingException e) {
      throw Calls.failure("Buffer_detach", e, null);
    }
  }

  /** Returns the name of the caller's host. */
  public static String Get_processor_name() throws MPIException {
    return Member.hostName();
  }

  /**
   * Sets what failed calls do, except on communicators that have a handler of their own.
   *
   * @param errhandler {@link #ERRORS_RETURN} or {@link #ERRORS_ARE_FATAL}
   */
  public static void Errorhandler_set(Errhandler errhandler) throws MPIException {
    String call = "Errorhandler_set";
    latestSession(call)
        .setErrorsAreFatal(Calls.given(call, "the handler", errhandler) == Errhandler.FATAL);
  }

  /** Returns what {@link #Errorhandler_set} was last given, at first {@link #ERRORS_RETURN}. */
  public static Errhandler Errorhandler_get() throws MPIException {
    return Errhandler.of(null);
  }

  /** Returns the seconds since some moment in the past, which is the same on one host. */
  public static double Wtime() throws MPIException {
    return Environment.seconds();
  }

  /** Returns the resolution of {@link #Wtime} in seconds. */
  public static double Wtick() throws MPIException {
    return Environment.tick();
  }

  /** For what needs no other rank, and so works after Finalize too. */
  private static Session latestSession(String call) {
    Session latest = Session.latest();
    return latest == null ? session(call) : latest;
  }

  private static Session session(String call) {
    try {
      return Session.current();
    } catch (MessagingException e) {
      throw Calls.failure(call, e, null);
    }
  }
}
