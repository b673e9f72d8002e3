package mpi;

import static mpi.Calls.direct;
import static sysvdev.comm.Collectives.BLOCKING;
import static sysvdev.comm.Collectives.IN_PLACE;
import static sysvdev.comm.Collectives.NON_BLOCKING;

import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import sysvdev.comm.CartTopology;
import sysvdev.comm.Collectives;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;
import sysvdev.comm.Duplication;
import sysvdev.comm.GraphTopology;
import sysvdev.comm.Items;
import sysvdev.comm.Keyvals;
import sysvdev.comm.Packing;
import sysvdev.comm.PersistentTransfer;
import sysvdev.comm.SendMode;
import sysvdev.comm.Session;
import sysvdev.comm.Topology;
import sysvdev.engine.Collective;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/**
 * A communicator: ranks that can send one another messages, apart from all other traffic. Messages
 * from one sender never overtake one another. All its ranks make its collective calls, and those
 * that make a new communicator, in the same order.
 */
public class Comm extends CommOnBuffers implements Freeable, Cloneable {
  /** For {@link Intracomm#splitType}: the ranks that can share memory. */
  public static final int TYPE_SHARED = 0;

  /** Null in a null communicator, and until Init in a predefined one. */
  private Communicator communicator;

  private volatile Errhandler errhandler;
  private volatile String name;
  private volatile Map<String, String> hints = Map.of();

  /** That of the {@link #iDup} that made it. */
  private Request request;

  /** Creates a predefined communicator. */
  Comm(String name) {
    this.name = name;
    errhandler = MPI.ERRORS_ARE_FATAL;
  }

  Comm(Communicator communicator, Comm parent) {
    this.communicator = communicator;
    name = "";
    errhandler = parent.errhandler;
  }

  final void bind(Communicator predefined) {
    predefined.setErrorsAreFatal(true);
    communicator = predefined;
  }

  /** Returns an argument, or fails the call if it is null. */
  static Comm given(String call, Comm comm) throws MPIException {
    return Calls.get(call, () -> Calls.given(ErrorClass.COMM, "the communicator", comm));
  }

  /** Returns the communicator if it can be used, or throws {@link MessagingException}. */
  final Communicator communicator() {
    if (communicator == null && Session.isRunning()) {
      throw new MessagingException(
          ErrorClass.COMM, "this rank is not in the communicator; ask its isNull() first");
    }
    return Communicator.usable(communicator);
  }

  /** The errors of a null communicator go to the handler of COMM_WORLD. */
  final MPIException failure(String call, MessagingException cause) {
    return Calls.failure(call, cause, isNull() ? null : communicator);
  }

  /** Runs a call that needs no other rank. */
  final <T> T local(String call, Function<Communicator, T> body) throws MPIException {
    try {
      return body.apply(communicator());
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  private void update(String call, Consumer<Communicator> body) throws MPIException {
    try {
      body.accept(communicator());
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  /** Runs a call that communicates. The frequent ones spell this out, to allocate nothing. */
  final <T> T recorded(String call, Function<Communicator, T> body) throws MPIException {
    long start = Recorder.enter();
    try {
      return local(call, body);
    } finally {
      Session.leave(start);
    }
  }

  /** Returns a handle of this one's class. */
  Comm wrap(Communicator made) {
    return new Comm(made, this);
  }

  /** Does what {@link #dup} does, and fails with an unchecked exception. */
  @Override
  public Comm clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Makes a communicator with the same ranks, topology, attributes and hints. */
  public Comm dup() throws MPIException {
    Comm copy = wrap(recorded("dup", on -> CommFactory.duplicate(on, "dup")));
    copy.hints = hints;
    return copy;
  }

  /** Starts a {@link #dup}. Wait for the result's {@link #getRequest} before you use it. */
  public Comm iDup() throws MPIException {
    Duplication duplication = recorded("iDup", on -> Duplication.start(on, "iDup"));
    Comm copy = wrap(duplication.copy());
    copy.hints = hints;
    copy.request = started(duplication.ticket());
    return copy;
  }

  /**
   * Does what {@link #dup} does, with other hints.
   *
   * @param info hints, or {@link MPI#INFO_NULL}
   */
  public Comm dupWithInfo(Info info) throws MPIException {
    Comm copy = dup();
    copy.hints = local("dupWithInfo", on -> Info.hintsOf(info));
    return copy;
  }

  /** Returns the request of the {@link #iDup} that made this communicator, or null. */
  public final Request getRequest() {
    return request;
  }

  /** Returns the number of ranks in the caller's group. */
  public final int getSize() throws MPIException {
    try {
      return communicator().size();
    } catch (MessagingException e) {
      throw failure("getSize", e);
    }
  }

  /** Returns the caller's rank. */
  public final int getRank() throws MPIException {
    try {
      return communicator().rank();
    } catch (MessagingException e) {
      throw failure("getRank", e);
    }
  }

  /**
   * Returns one of {@code MPI.IDENT}, {@code CONGRUENT}, {@code SIMILAR} and {@code UNEQUAL}.
   *
   * @param comm1 the first communicator
   * @param comm2 the second communicator
   */
  public static int compare(Comm comm1, Comm comm2) throws MPIException {
    Comm second = given("compare", comm2);
    return Wildcards.comparison(
        given("compare", comm1).local("compare", on -> on.compare(second.communicator())));
  }

  @Override
  public final void free() throws MPIException {
    update("free", Communicator::free);
  }

  /** Tells whether the communicator has been freed, or was made without this rank. */
  public final boolean isNull() {
    return communicator == null || communicator.isFreed();
  }

  /**
   * Adds hints, or replaces those of the same keys.
   *
   * @param info hints, or {@link MPI#INFO_NULL}
   */
  public final void setInfo(Info info) throws MPIException {
    hints = local("setInfo", on -> Info.merged(hints, info));
  }

  /** Returns a copy of the hints. */
  public final Info getInfo() throws MPIException {
    return local("getInfo", on -> new Info(hints));
  }

  /** Waits for all ranks to call it, and frees the communicator. */
  public final void disconnect() throws MPIException {
    barrier();
    free();
  }

  /** Returns the caller's group. */
  public final Group getGroup() throws MPIException {
    return local("getGroup", on -> new Group(on.localRanks()));
  }

  /** Tells whether this is an {@link Intercomm}. */
  public final boolean isInter() throws MPIException {
    return local("isInter", on -> this instanceof Intercomm);
  }

  /**
   * Joins two groups that have no rank in common. All ranks of both call it, on a communicator that
   * holds both leaders.
   *
   * @param localComm the caller's group
   * @param localLeader the rank of its leader in {@code localComm}
   * @param remoteLeader the rank of the other leader in this communicator
   * @param tag a tag that the leaders may use on this communicator
   */
  public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    String call = "createIntercomm";
    return new Intercomm(
        given(call, localComm).recorded(call, on ->
            CommFactory.connect(on, call, localLeader, communicator, remoteLeader, tag)),
        localComm);
  }

  /**
   * Sends a message, and returns when the buffer may be reused.
   *
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final void send(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    send("send", buf, count, type, dest, tag, false);
  }

  /**
   * Sends a message, and returns when a receive has matched it.
   *
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final void sSend(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    send("sSend", buf, count, type, dest, tag, true);
  }

  /**
   * Does what {@link #send} does, for a receive that is posted already.
   *
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final void rSend(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    send("rSend", buf, count, type, dest, tag, false);
  }

  /**
   * Sends a message that fits the buffer of {@link MPI#attachBuffer}, and returns at once.
   *
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final void bSend(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    start("bSend", SendMode.BUFFERED, buf, count, type, dest, tag);
  }

  /**
   * Starts a {@link #send} on an array or a matrix.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request iSend(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return start("iSend", SendMode.STANDARD, Calls.direct(buf), count, type, dest, tag);
  }

  /**
   * Starts a {@link #sSend} on an array or a matrix.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request isSend(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return start("isSend", SendMode.SYNCHRONOUS, Calls.direct(buf), count, type, dest, tag);
  }

  /**
   * Starts a {@link #rSend} on an array or a matrix.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request irSend(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return start("irSend", SendMode.STANDARD, Calls.direct(buf), count, type, dest, tag);
  }

  /**
   * Starts a {@link #bSend} on an array or a matrix.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request ibSend(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return start("ibSend", SendMode.BUFFERED, Calls.direct(buf), count, type, dest, tag);
  }

  /**
   * Prepares a {@link #send} on an array or a matrix that can be started many times.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest sendInit(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return prepare("sendInit", SendMode.STANDARD, buf, count, type, dest, tag);
  }

  /**
   * Prepares a {@link #sSend} on an array or a matrix that can be started many times.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest sSendInit(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return prepare("sSendInit", SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
  }

  /**
   * Prepares a {@link #rSend} on an array or a matrix that can be started many times.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest rSendInit(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return prepare("rSendInit", SendMode.STANDARD, buf, count, type, dest, tag);
  }

  /**
   * Prepares a {@link #bSend} on an array or a matrix that can be started many times.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest bSendInit(
      Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return prepare("bSendInit", SendMode.BUFFERED, buf, count, type, dest, tag);
  }

  private void send(
      String call, Object buf, int count, Datatype type, int dest, int tag, boolean synchronous)
      throws MPIException {
    long start = Recorder.enter();
    try {
      communicator()
          .send(buf, 0, count, type, Wildcards.rank(dest), Wildcards.tag(tag), synchronous);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  private Request start(
      String call, SendMode mode, Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      Communicator on = communicator();
      long ticket = on.isend(mode, buf, 0, count, type, Wildcards.rank(dest), Wildcards.tag(tag));
      return new Request(on, ticket);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  private Prequest prepare(
      String call, SendMode mode, Object buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return local(call, on -> new Prequest(on, PersistentTransfer.ofSend(
        on, mode, Calls.direct(buf), 0, count, type, Wildcards.rank(dest), Wildcards.tag(tag))));
  }

  /**
   * Waits for a message and receives it.
   *
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the most items to receive
   * @param type the datatype of one item
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Status recv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return communicator().recv(
          buf, 0, count, type, Wildcards.rank(source), Wildcards.tag(tag), true, Statuses.FACTORY);
    } catch (MessagingException e) {
      throw failure("recv", e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Starts a {@link #recv} on an array or a matrix.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the most items to receive
   * @param type the datatype of one item
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request iRecv(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return Request.ofReceive(
          communicator(), Calls.direct(buf), count, type,
          Wildcards.rank(source), Wildcards.tag(tag));
    } catch (MessagingException e) {
      throw failure("iRecv", e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Prepares a {@link #recv} on an array or a matrix that can be started many times.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the most items to receive
   * @param type the datatype of one item
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest recvInit(Object buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    return local("recvInit", on -> new Prequest(on, PersistentTransfer.ofReceive(
        on, Calls.direct(buf), 0, count, type, Wildcards.rank(source), Wildcards.tag(tag))));
  }

  /**
   * Sends one message and receives another, so that a ring of ranks cannot deadlock.
   *
   * @param sendbuf the data to send, from its element 0
   * @param sendcount the number of items to send
   * @param sendtype the datatype of one item sent
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param sendtag a number from 0 up that labels the message sent
   * @param recvbuf where the data goes, from its element 0
   * @param recvcount the most items to receive
   * @param recvtype the datatype of one item received
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param recvtag the tag to receive, or {@link MPI#ANY_TAG}
   */
  public final Status sendRecv(
      Object sendbuf, int sendcount, Datatype sendtype, int dest, int sendtag,
      Object recvbuf, int recvcount, Datatype recvtype, int source, int recvtag)
      throws MPIException {
    return exchange(
        "sendRecv", sendbuf, sendcount, sendtype, dest, sendtag,
        recvbuf, recvcount, recvtype, source, recvtag);
  }

  /**
   * Does what {@link #sendRecv} does with one buffer.
   *
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param sendtag a number from 0 up that labels the message sent
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param recvtag the tag to receive, or {@link MPI#ANY_TAG}
   */
  public final Status sendRecvReplace(
      Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return exchange(
        "sendRecvReplace", buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
  }

  private Status exchange(
      String call, Object sendbuf, int sendcount, Datatype sendtype, int dest, int sendtag,
      Object recvbuf, int recvcount, Datatype recvtype, int source, int recvtag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return communicator().sendrecv(
          sendbuf, 0, sendcount, sendtype, Wildcards.rank(dest), Wildcards.tag(sendtag),
          recvbuf, 0, recvcount, recvtype, Wildcards.rank(source), Wildcards.tag(recvtag),
          Statuses.FACTORY);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Waits for a message and describes it, without receiving it.
   *
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Status probe(int source, int tag) throws MPIException {
    return probe("probe", source, tag, true);
  }

  /**
   * Returns what {@link #probe} would if that need not wait, and otherwise null.
   *
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Status iProbe(int source, int tag) throws MPIException {
    return probe("iProbe", source, tag, false);
  }

  private Status probe(String call, int source, int tag, boolean block) throws MPIException {
    long start = Recorder.enter();
    try {
      return communicator()
          .probe(Wildcards.rank(source), Wildcards.tag(tag), block, Statuses.FACTORY);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Appends items to packed data, and returns the position after them.
   *
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param outbuf the packed data
   * @param position where to write, in bytes: 0, or what the call before returned
   */
  public final int pack(Object buf, int count, Datatype type, byte[] outbuf, int position)
      throws MPIException {
    return local("pack", on -> Packing.pack(
        Items.of(buf, 0, count, type), Calls.given(ErrorClass.BUFFER, "outbuf", outbuf), position));
  }

  /**
   * Takes items from packed data, and returns the position after them.
   *
   * @param inbuf the packed data
   * @param position where to read, in bytes: 0, or what the call before returned
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   */
  public final int unpack(byte[] inbuf, int position, Object buf, int count, Datatype type)
      throws MPIException {
    return local("unpack", on -> Packing.unpack(
        inbuf, Calls.given(ErrorClass.BUFFER, "inbuf", inbuf).length, position,
        Items.of(buf, 0, count, type)));
  }

  /**
   * Returns the bytes that {@link #pack} writes for some items.
   *
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   */
  public final int packSize(int count, Datatype type) throws MPIException {
    return local("packSize", on -> Packing.size(count, type));
  }

  /** Makes a key for the attributes of communicators. */
  public static int createKeyval() throws MPIException {
    return Calls.get("createKeyval", Keyvals.COMM::create);
  }

  /**
   * Gives up a key.
   *
   * @param keyval a key from {@link #createKeyval}
   */
  public static void freeKeyval(int keyval) throws MPIException {
    Calls.run("freeKeyval", () -> Keyvals.COMM.free(keyval));
  }

  /**
   * Stores a copy of a value on this rank.
   *
   * @param keyval a key from {@link #createKeyval}
   * @param value anything that is Serializable
   */
  public final void setAttr(int keyval, Object value) throws MPIException {
    update("setAttr", on -> Keyvals.COMM.set(on.attributes(), keyval, value));
  }

  /**
   * Returns a copy of the value, or null if none is set.
   *
   * @param keyval a key from {@link #createKeyval}, or a predefined one to read
   */
  public final Object getAttr(int keyval) throws MPIException {
    return local("getAttr", on -> switch (keyval) {
      case MPI.TAG_UB -> Integer.MAX_VALUE;
      case MPI.HOST -> MPI.PROC_NULL;
      case MPI.IO -> MPI.ANY_SOURCE;
      case MPI.WTIME_IS_GLOBAL -> false;
      case MPI.APPNUM -> 0;
      case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
      case MPI.UNIVERSE_SIZE -> MPI.COMM_WORLD.communicator().size();
      default -> Keyvals.COMM.get(on.attributes(), keyval);
    });
  }

  /**
   * Removes a value.
   *
   * @param keyval a key from {@link #createKeyval}
   */
  public final void deleteAttr(int keyval) throws MPIException {
    update("deleteAttr", on -> Keyvals.COMM.delete(on.attributes(), keyval));
  }

  /** Returns one of {@code MPI.CART}, {@code GRAPH}, {@code DIST_GRAPH} and {@code UNDEFINED}. */
  public final int getTopology() throws MPIException {
    Topology topology = local("getTopology", Communicator::topology);
    if (topology == null) {
      return MPI.UNDEFINED;
    }
    return topology instanceof CartTopology
        ? MPI.CART
        : topology instanceof GraphTopology ? MPI.GRAPH : MPI.DIST_GRAPH;
  }

  /**
   * Ends the whole job.
   *
   * @param errorcode the job's exit status
   */
  public final void abort(int errorcode) throws MPIException {
    update("abort", on -> Session.latest().abort(errorcode));
  }

  /**
   * Sets what failed calls do, here and in communicators made from this one later. The handler of
   * COMM_WORLD also serves groups, datatypes and other calls without a communicator.
   *
   * @param errhandler {@link MPI#ERRORS_RETURN} to throw, or {@link MPI#ERRORS_ARE_FATAL} to end
   *     the job
   */
  public final void setErrhandler(Errhandler errhandler) throws MPIException {
    update("setErrhandler", on -> {
      boolean isFatal = Calls.given("the handler", errhandler) != MPI.ERRORS_RETURN;
      on.setErrorsAreFatal(isFatal);
      if (this == MPI.COMM_WORLD) {
        Session.latest().setErrorsAreFatal(isFatal);
      }
      this.errhandler = errhandler;
    });
  }

  /** Returns the error handler. */
  public final Errhandler getErrhandler() throws MPIException {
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

  /**
   * Names the communicator on this rank.
   *
   * @param name any text; the first 63 characters are kept
   */
  public final void setName(String name) throws MPIException {
    this.name = local("setName", on -> Names.checked(name));
  }

  /** Returns the name, which is empty in a new communicator. */
  public final String getName() throws MPIException {
    return local("getName", on -> name);
  }

  /** Returns once all ranks have called it. */
  public final void barrier() throws MPIException {
    barrier("barrier", BLOCKING);
  }

  /** Starts a {@code barrier}. The request is complete once all ranks have started it. */
  public final Request iBarrier() throws MPIException {
    return started(barrier("iBarrier", NON_BLOCKING));
  }

  /**
   * Copies the root's items to every rank.
   *
   * @param buf the items at the root, and room for them elsewhere
   * @param count their number
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    bcast("bcast", BLOCKING, root, buf, count, type);
  }

  /**
   * Starts a {@code bcast}. Leave the direct buffer alone until the request is complete.
   *
   * @param buf the items at the root, and room for them elsewhere
   * @param count their number
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iBcast(Object buf, int count, Datatype type, int root) throws MPIException {
    return started(bcast("iBcast", NON_BLOCKING, root, direct(buf), count, type));
  }

  /**
   * Collects a block from each rank at the root, in rank order.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank, one after another; only the root uses it
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void gather(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype, int root) throws MPIException {
    moveEven(
        "gather", BLOCKING, Collective.GATHER, root, sendbuf, sendcount, sendtype, recvbuf,
        recvcount, recvtype);
  }

  /**
   * Starts a {@code gather}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank, one after another; only the root uses it
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iGather(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype, int root) throws MPIException {
    return started(moveEven(
        "iGather", NON_BLOCKING, Collective.GATHER, root, direct(sendbuf), sendcount, sendtype,
        direct(recvbuf), recvcount, recvtype));
  }

  /**
   * Gathers in place.
   *
   * @param buf at the root, room for all blocks, with its own in place; elsewhere, the rank's block
   * @param count the number of items in one block
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void gather(Object buf, int count, Datatype type, int root) throws MPIException {
    moveEven("gather", BLOCKING, Collective.GATHER, root, IN_PLACE, 0, null, buf, count, type);
  }

  /**
   * Starts a {@code gather} in place. Leave the direct buffer alone until the request is complete.
   *
   * @param buf at the root, room for all blocks, with its own in place; elsewhere, the rank's block
   * @param count the number of items in one block
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iGather(Object buf, int count, Datatype type, int root) throws MPIException {
    return started(moveEven(
        "iGather", NON_BLOCKING, Collective.GATHER, root, IN_PLACE, 0, null, direct(buf), count,
        type));
  }

  /**
   * Gathers blocks that have their own lengths and places.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank; only the root uses it
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void gatherv(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype, int root) throws MPIException {
    moveUneven(
        "gatherv", BLOCKING, Collective.GATHER, root, sendbuf, sendcount, null, null, sendtype,
        recvbuf, 0, recvcounts, rdispls, recvtype);
  }

  /**
   * Starts a {@code gatherv}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank; only the root uses it
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iGatherv(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype, int root) throws MPIException {
    return started(moveUneven(
        "iGatherv", NON_BLOCKING, Collective.GATHER, root, direct(sendbuf), sendcount, null, null,
        sendtype, direct(recvbuf), 0, recvcounts, rdispls, recvtype));
  }

  /**
   * Does the root's part of a gatherv in place.
   *
   * @param buf room for all blocks, with the root's own in place
   * @param counts the number of items in each block
   * @param displs where each block starts, in extents of the datatype
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void gatherv(
      Object buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
    moveUneven(
        "gatherv", BLOCKING, Collective.GATHER, root, IN_PLACE, 0, null, null, null, buf, 0, counts,
        displs, type);
  }

  /**
   * Starts a {@code gatherv} in place, at the root. Leave the direct buffer alone until the request
   * is complete.
   *
   * @param buf room for all blocks, with the root's own in place
   * @param counts the number of items in each block
   * @param displs where each block starts, in extents of the datatype
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iGatherv(
      Object buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
    return started(moveUneven(
        "iGatherv", NON_BLOCKING, Collective.GATHER, root, IN_PLACE, 0, null, null, null,
        direct(buf), 0, counts, displs, type));
  }

  /**
   * Does another rank's part of a gatherv.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void gatherv(
      Object sendbuf, int sendcount, Datatype sendtype, int root) throws MPIException {
    moveUneven(
        "gatherv", BLOCKING, Collective.GATHER, root, sendbuf, sendcount, null, null, sendtype,
        null, 0, null, null, null);
  }

  /**
   * Starts a {@code gatherv} at a rank that is not the root. Leave the direct buffer alone until
   * the request is complete.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iGatherv(
      Object sendbuf, int sendcount, Datatype sendtype, int root) throws MPIException {
    return started(moveUneven(
        "iGatherv", NON_BLOCKING, Collective.GATHER, root, direct(sendbuf), sendcount, null, null,
        sendtype, null, 0, null, null, null));
  }

  /**
   * Deals the root's blocks out, in rank order.
   *
   * @param sendbuf a block for each rank, one after another; only the root uses it
   * @param sendcount the number of items in one block
   * @param sendtype the datatype of an item sent
   * @param recvbuf where this rank's block goes
   * @param recvcount its number of items
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void scatter(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype, int root) throws MPIException {
    moveEven(
        "scatter", BLOCKING, Collective.SCATTER, root, sendbuf, sendcount, sendtype, recvbuf,
        recvcount, recvtype);
  }

  /**
   * Starts a {@code scatter}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf a block for each rank, one after another; only the root uses it
   * @param sendcount the number of items in one block
   * @param sendtype the datatype of an item sent
   * @param recvbuf where this rank's block goes
   * @param recvcount its number of items
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iScatter(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype, int root) throws MPIException {
    return started(moveEven(
        "iScatter", NON_BLOCKING, Collective.SCATTER, root, direct(sendbuf), sendcount, sendtype,
        direct(recvbuf), recvcount, recvtype));
  }

  /**
   * Scatters in place.
   *
   * @param buf at the root, all blocks, of which its own stays; elsewhere, where the rank's block
   *     goes
   * @param count the number of items in one block
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
    moveEven("scatter", BLOCKING, Collective.SCATTER, root, buf, count, type, IN_PLACE, 0, null);
  }

  /**
   * Starts a {@code scatter} in place. Leave the direct buffer alone until the request is complete.
   *
   * @param buf at the root, all blocks, of which its own stays; elsewhere, where the rank's block
   *     goes
   * @param count the number of items in one block
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iScatter(
      Object buf, int count, Datatype type, int root) throws MPIException {
    return started(moveEven(
        "iScatter", NON_BLOCKING, Collective.SCATTER, root, direct(buf), count, type, IN_PLACE, 0,
        null));
  }

  /**
   * Scatters blocks that have their own lengths and places.
   *
   * @param sendbuf a block for each rank; only the root uses it
   * @param sendcounts the number of items in each block
   * @param sdispls where each block starts, in extents of the datatype
   * @param sendtype the datatype of an item sent
   * @param recvbuf where this rank's block goes
   * @param recvcount its number of items
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void scatterv(
      Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
      int recvcount, Datatype recvtype, int root) throws MPIException {
    moveUneven(
        "scatterv", BLOCKING, Collective.SCATTER, root, sendbuf, 0, sendcounts, sdispls, sendtype,
        recvbuf, recvcount, null, null, recvtype);
  }

  /**
   * Starts a {@code scatterv}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf a block for each rank; only the root uses it
   * @param sendcounts the number of items in each block
   * @param sdispls where each block starts, in extents of the datatype
   * @param sendtype the datatype of an item sent
   * @param recvbuf where this rank's block goes
   * @param recvcount its number of items
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iScatterv(
      Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
      int recvcount, Datatype recvtype, int root) throws MPIException {
    return started(moveUneven(
        "iScatterv", NON_BLOCKING, Collective.SCATTER, root, direct(sendbuf), 0, sendcounts,
        sdispls, sendtype, direct(recvbuf), recvcount, null, null, recvtype));
  }

  /**
   * Does the root's part of a scatterv in place.
   *
   * @param buf all blocks, of which the root's own stays
   * @param counts the number of items in each block
   * @param displs where each block starts, in extents of the datatype
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void scatterv(
      Object buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
    moveUneven(
        "scatterv", BLOCKING, Collective.SCATTER, root, buf, 0, counts, displs, type, IN_PLACE, 0,
        null, null, null);
  }

  /**
   * Starts a {@code scatterv} in place, at the root. Leave the direct buffer alone until the
   * request is complete.
   *
   * @param buf all blocks, of which the root's own stays
   * @param counts the number of items in each block
   * @param displs where each block starts, in extents of the datatype
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iScatterv(
      Object buf, int[] counts, int[] displs, Datatype type, int root) throws MPIException {
    return started(moveUneven(
        "iScatterv", NON_BLOCKING, Collective.SCATTER, root, direct(buf), 0, counts, displs, type,
        IN_PLACE, 0, null, null, null));
  }

  /**
   * Does another rank's part of a scatterv.
   *
   * @param recvbuf where this rank's block goes
   * @param recvcount its number of items
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void scatterv(
      Object recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
    moveUneven(
        "scatterv", BLOCKING, Collective.SCATTER, root, null, 0, null, null, null, recvbuf,
        recvcount, null, null, recvtype);
  }

  /**
   * Starts a {@code scatterv} at a rank that is not the root. Leave the direct buffer alone until
   * the request is complete.
   *
   * @param recvbuf where this rank's block goes
   * @param recvcount its number of items
   * @param recvtype the datatype of an item received
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iScatterv(
      Object recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
    return started(moveUneven(
        "iScatterv", NON_BLOCKING, Collective.SCATTER, root, null, 0, null, null, null,
        direct(recvbuf), recvcount, null, null, recvtype));
  }

  /**
   * Collects a block from each rank at every rank, in rank order.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank, one after another
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   */
  public final void allGather(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    moveEven(
        "allGather", BLOCKING, Collective.ALLGATHER, 0, sendbuf, sendcount, sendtype, recvbuf,
        recvcount, recvtype);
  }

  /**
   * Starts an {@code allGather}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank, one after another
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   */
  public final Request iAllGather(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    return started(moveEven(
        "iAllGather", NON_BLOCKING, Collective.ALLGATHER, 0, direct(sendbuf), sendcount, sendtype,
        direct(recvbuf), recvcount, recvtype));
  }

  /**
   * Gathers at every rank, in place.
   *
   * @param buf room for all blocks, with this rank's own in place
   * @param count the number of items in one block
   * @param type the datatype of one item
   */
  public final void allGather(Object buf, int count, Datatype type) throws MPIException {
    moveEven("allGather", BLOCKING, Collective.ALLGATHER, 0, IN_PLACE, 0, null, buf, count, type);
  }

  /**
   * Starts an {@code allGather} in place. Leave the direct buffer alone until the request is
   * complete.
   *
   * @param buf room for all blocks, with this rank's own in place
   * @param count the number of items in one block
   * @param type the datatype of one item
   */
  public final Request iAllGather(Object buf, int count, Datatype type) throws MPIException {
    return started(moveEven(
        "iAllGather", NON_BLOCKING, Collective.ALLGATHER, 0, IN_PLACE, 0, null, direct(buf), count,
        type));
  }

  /**
   * Gathers at every rank blocks that have their own lengths and places.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   */
  public final void allGatherv(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype) throws MPIException {
    moveUneven(
        "allGatherv", BLOCKING, Collective.ALLGATHER, 0, sendbuf, sendcount, null, null, sendtype,
        recvbuf, 0, recvcounts, rdispls, recvtype);
  }

  /**
   * Starts an {@code allGatherv}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   */
  public final Request iAllGatherv(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype) throws MPIException {
    return started(moveUneven(
        "iAllGatherv", NON_BLOCKING, Collective.ALLGATHER, 0, direct(sendbuf), sendcount, null,
        null, sendtype, direct(recvbuf), 0, recvcounts, rdispls, recvtype));
  }

  /**
   * Gathers such blocks at every rank, in place.
   *
   * @param buf room for all blocks, with this rank's own in place
   * @param counts the number of items in each block
   * @param displs where each block starts, in extents of the datatype
   * @param type the datatype of one item
   */
  public final void allGatherv(
      Object buf, int[] counts, int[] displs, Datatype type) throws MPIException {
    moveUneven(
        "allGatherv", BLOCKING, Collective.ALLGATHER, 0, IN_PLACE, 0, null, null, null, buf, 0,
        counts, displs, type);
  }

  /**
   * Starts an {@code allGatherv} in place. Leave the direct buffer alone until the request is
   * complete.
   *
   * @param buf room for all blocks, with this rank's own in place
   * @param counts the number of items in each block
   * @param displs where each block starts, in extents of the datatype
   * @param type the datatype of one item
   */
  public final Request iAllGatherv(
      Object buf, int[] counts, int[] displs, Datatype type) throws MPIException {
    return started(moveUneven(
        "iAllGatherv", NON_BLOCKING, Collective.ALLGATHER, 0, IN_PLACE, 0, null, null, null,
        direct(buf), 0, counts, displs, type));
  }

  /**
   * Passes a block from each rank to each rank.
   *
   * @param sendbuf a block for each rank, one after another
   * @param sendcount the number of items in one block
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank, one after another
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   */
  public final void allToAll(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    moveEven(
        "allToAll", BLOCKING, Collective.ALLTOALL, 0, sendbuf, sendcount, sendtype, recvbuf,
        recvcount, recvtype);
  }

  /**
   * Starts an {@code allToAll}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf a block for each rank, one after another
   * @param sendcount the number of items in one block
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank, one after another
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   */
  public final Request iAllToAll(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    return started(moveEven(
        "iAllToAll", NON_BLOCKING, Collective.ALLTOALL, 0, direct(sendbuf), sendcount, sendtype,
        direct(recvbuf), recvcount, recvtype));
  }

  /**
   * Passes between all ranks blocks that have their own lengths and places.
   *
   * @param sendbuf a block for each rank
   * @param sendcounts the number of items in each block
   * @param sdispls where each block starts, in extents of the datatype
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   */
  public final void allToAllv(
      Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
      int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
    moveUneven(
        "allToAllv", BLOCKING, Collective.ALLTOALL, 0, sendbuf, 0, sendcounts, sdispls, sendtype,
        recvbuf, 0, recvcounts, rdispls, recvtype);
  }

  /**
   * Starts an {@code allToAllv}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf a block for each rank
   * @param sendcounts the number of items in each block
   * @param sdispls where each block starts, in extents of the datatype
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each rank
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   */
  public final Request iAllToAllv(
      Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
      int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
    return started(moveUneven(
        "iAllToAllv", NON_BLOCKING, Collective.ALLTOALL, 0, direct(sendbuf), 0, sendcounts, sdispls,
        sendtype, direct(recvbuf), 0, recvcounts, rdispls, recvtype));
  }

  /**
   * Passes between all ranks blocks that also have their own datatypes.
   *
   * @param sendbuf a block for each rank
   * @param sendcounts the number of items in each block
   * @param sdispls where each block starts, in bytes
   * @param sendtypes the datatype of each block
   * @param recvbuf room for a block from each rank
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in bytes
   * @param recvtypes the datatype of each block
   */
  public final void allToAllw(
      Object sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes, Object recvbuf,
      int[] recvcounts, int[] rdispls, Datatype[] recvtypes) throws MPIException {
    moveMixed(
        "allToAllw", BLOCKING, sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts,
        rdispls, recvtypes);
  }

  /**
   * Starts an {@code allToAllw}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf a block for each rank
   * @param sendcounts the number of items in each block
   * @param sdispls where each block starts, in bytes
   * @param sendtypes the datatype of each block
   * @param recvbuf room for a block from each rank
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in bytes
   * @param recvtypes the datatype of each block
   */
  public final Request iAllToAllw(
      Object sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes, Object recvbuf,
      int[] recvcounts, int[] rdispls, Datatype[] recvtypes) throws MPIException {
    return started(moveMixed(
        "iAllToAllw", NON_BLOCKING, direct(sendbuf), sendcounts, sdispls, sendtypes,
        direct(recvbuf), recvcounts, rdispls, recvtypes));
  }

  /**
   * Passes one block to each neighbour in the topology, and collects a block from each. In a grid,
   * the neighbours are the lower and the upper one in each dimension, and the block of a missing
   * one stays as it is.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each neighbour, one after another
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   */
  public final void neighborAllGather(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    moveEven(
        "neighborAllGather", BLOCKING, Collective.NEIGHBOR_ALLGATHER, 0, sendbuf, sendcount,
        sendtype, recvbuf, recvcount, recvtype);
  }

  /**
   * Starts a {@code neighborAllGather}. Leave the direct buffers alone until the request is
   * complete.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each neighbour, one after another
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   */
  public final Request iNeighborAllGather(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    return started(moveEven(
        "iNeighborAllGather", NON_BLOCKING, Collective.NEIGHBOR_ALLGATHER, 0, direct(sendbuf),
        sendcount, sendtype, direct(recvbuf), recvcount, recvtype));
  }

  /**
   * Does a {@link #neighborAllGather} of blocks that have their own lengths and places.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each neighbour
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   */
  public final void neighborAllGatherv(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype) throws MPIException {
    moveUneven(
        "neighborAllGatherv", BLOCKING, Collective.NEIGHBOR_ALLGATHER, 0, sendbuf, sendcount, null,
        null, sendtype, recvbuf, 0, recvcounts, rdispls, recvtype);
  }

  /**
   * Starts a {@code neighborAllGatherv}. Leave the direct buffers alone until the request is
   * complete.
   *
   * @param sendbuf the items to send
   * @param sendcount their number
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each neighbour
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   */
  public final Request iNeighborAllGatherv(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts,
      int[] rdispls, Datatype recvtype) throws MPIException {
    return started(moveUneven(
        "iNeighborAllGatherv", NON_BLOCKING, Collective.NEIGHBOR_ALLGATHER, 0, direct(sendbuf),
        sendcount, null, null, sendtype, direct(recvbuf), 0, recvcounts, rdispls, recvtype));
  }

  /**
   * Passes a block of its own to each neighbour in the topology, and collects a block from each. In
   * a grid, the neighbours are the lower and the upper one in each dimension, and the block of a
   * missing one stays as it is.
   *
   * @param sendbuf a block for each neighbour, one after another
   * @param sendcount the number of items in one block
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each neighbour, one after another
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   */
  public final void neighborAllToAll(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    moveEven(
        "neighborAllToAll", BLOCKING, Collective.NEIGHBOR_ALLTOALL, 0, sendbuf, sendcount, sendtype,
        recvbuf, recvcount, recvtype);
  }

  /**
   * Starts a {@code neighborAllToAll}. Leave the direct buffers alone until the request is
   * complete.
   *
   * @param sendbuf a block for each neighbour, one after another
   * @param sendcount the number of items in one block
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each neighbour, one after another
   * @param recvcount the number of items in one block
   * @param recvtype the datatype of an item received
   */
  public final Request iNeighborAllToAll(
      Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount,
      Datatype recvtype) throws MPIException {
    return started(moveEven(
        "iNeighborAllToAll", NON_BLOCKING, Collective.NEIGHBOR_ALLTOALL, 0, direct(sendbuf),
        sendcount, sendtype, direct(recvbuf), recvcount, recvtype));
  }

  /**
   * Does a {@link #neighborAllToAll} of blocks that have their own lengths and places.
   *
   * @param sendbuf a block for each neighbour
   * @param sendcounts the number of items in each block
   * @param sdispls where each block starts, in extents of the datatype
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each neighbour
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   */
  public final void neighborAllToAllv(
      Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
      int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
    moveUneven(
        "neighborAllToAllv", BLOCKING, Collective.NEIGHBOR_ALLTOALL, 0, sendbuf, 0, sendcounts,
        sdispls, sendtype, recvbuf, 0, recvcounts, rdispls, recvtype);
  }

  /**
   * Starts a {@code neighborAllToAllv}. Leave the direct buffers alone until the request is
   * complete.
   *
   * @param sendbuf a block for each neighbour
   * @param sendcounts the number of items in each block
   * @param sdispls where each block starts, in extents of the datatype
   * @param sendtype the datatype of an item sent
   * @param recvbuf room for a block from each neighbour
   * @param recvcounts the number of items in each block
   * @param rdispls where each block starts, in extents of the datatype
   * @param recvtype the datatype of an item received
   */
  public final Request iNeighborAllToAllv(
      Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, Object recvbuf,
      int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
    return started(moveUneven(
        "iNeighborAllToAllv", NON_BLOCKING, Collective.NEIGHBOR_ALLTOALL, 0, direct(sendbuf), 0,
        sendcounts, sdispls, sendtype, direct(recvbuf), 0, recvcounts, rdispls, recvtype));
  }

  /**
   * Combines the ranks' items, and gives the root the result.
   *
   * @param sendbuf this rank's items
   * @param recvbuf where the result goes; only the root uses it
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void reduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    reduce("reduce", BLOCKING, Collective.REDUCE, root, sendbuf, recvbuf, count, type, op);
  }

  /**
   * Starts a {@code reduce}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf this rank's items
   * @param recvbuf where the result goes; only the root uses it
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iReduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    return started(reduce(
        "iReduce", NON_BLOCKING, Collective.REDUCE, root, direct(sendbuf), direct(recvbuf), count,
        type, op));
  }

  /**
   * Reduces in place.
   *
   * @param buf this rank's items, which at the root the result replaces
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final void reduce(
      Object buf, int count, Datatype type, Op op, int root) throws MPIException {
    reduce("reduce", BLOCKING, Collective.REDUCE, root, IN_PLACE, buf, count, type, op);
  }

  /**
   * Starts a {@code reduce} in place. Leave the direct buffer alone until the request is complete.
   *
   * @param buf this rank's items, which at the root the result replaces
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   * @param root the rank that has or gets all the data, the same on every rank; on an {@link
   *     Intercomm}, {@link MPI#ROOT} there and {@link MPI#PROC_NULL} in the rest of its group
   */
  public final Request iReduce(
      Object buf, int count, Datatype type, Op op, int root) throws MPIException {
    return started(reduce(
        "iReduce", NON_BLOCKING, Collective.REDUCE, root, IN_PLACE, direct(buf), count, type, op));
  }

  /**
   * Combines the ranks' items, and gives every rank the result.
   *
   * @param sendbuf this rank's items; null if they are in {@code recvbuf}
   * @param recvbuf where the result goes
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void allReduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
    reduce("allReduce", BLOCKING, Collective.ALLREDUCE, 0, sendbuf, recvbuf, count, type, op);
  }

  /**
   * Starts an {@code allReduce}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf this rank's items; null if they are in {@code recvbuf}
   * @param recvbuf where the result goes
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iAllReduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
    return started(reduce(
        "iAllReduce", NON_BLOCKING, Collective.ALLREDUCE, 0,
        direct(sendbuf), direct(recvbuf), count, type, op));
  }

  /**
   * Reduces at every rank, in place.
   *
   * @param buf this rank's items, which the result replaces
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    reduce("allReduce", BLOCKING, Collective.ALLREDUCE, 0, IN_PLACE, buf, count, type, op);
  }

  /**
   * Starts an {@code allReduce} in place. Leave the direct buffer alone until the request is
   * complete.
   *
   * @param buf this rank's items, which the result replaces
   * @param count the number of items
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iAllReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
    return started(reduce(
        "iAllReduce", NON_BLOCKING, Collective.ALLREDUCE, 0, IN_PLACE, direct(buf), count, type,
        op));
  }

  /**
   * Combines the ranks' items, and deals the result out in blocks.
   *
   * @param sendbuf this rank's items for all blocks, one after another
   * @param recvbuf where this rank's block of the result goes
   * @param recvcounts the number of items in each rank's block
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void reduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    reduceScatter("reduceScatter", BLOCKING, sendbuf, recvbuf, recvcounts, type, op);
  }

  /**
   * Starts a {@code reduceScatter}. Leave the direct buffers alone until the request is complete.
   *
   * @param sendbuf this rank's items for all blocks, one after another
   * @param recvbuf where this rank's block of the result goes
   * @param recvcounts the number of items in each rank's block
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iReduceScatter(
      Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return started(reduceScatter(
        "iReduceScatter", NON_BLOCKING, direct(sendbuf), direct(recvbuf), recvcounts, type, op));
  }

  /**
   * Reduces and scatters in place.
   *
   * @param buf this rank's items for all blocks, one after another; its block of the result
   *     replaces the first
   * @param recvcounts the number of items in each rank's block
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void reduceScatter(
      Object buf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    reduceScatter("reduceScatter", BLOCKING, IN_PLACE, buf, recvcounts, type, op);
  }

  /**
   * Starts a {@code reduceScatter} in place. Leave the direct buffer alone until the request is
   * complete.
   *
   * @param buf this rank's items for all blocks, one after another; its block of the result
   *     replaces the first
   * @param recvcounts the number of items in each rank's block
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iReduceScatter(
      Object buf, int[] recvcounts, Datatype type, Op op) throws MPIException {
    return started(reduceScatter(
        "iReduceScatter", NON_BLOCKING, IN_PLACE, direct(buf), recvcounts, type, op));
  }

  /**
   * Combines the ranks' items, and deals the result out in equal blocks.
   *
   * @param sendbuf this rank's items for all blocks, one after another
   * @param recvbuf where this rank's block of the result goes
   * @param recvcount the number of items in one block
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void reduceScatterBlock(
      Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    reduceScatterBlock("reduceScatterBlock", BLOCKING, sendbuf, recvbuf, recvcount, type, op);
  }

  /**
   * Starts a {@code reduceScatterBlock}. Leave the direct buffers alone until the request is
   * complete.
   *
   * @param sendbuf this rank's items for all blocks, one after another
   * @param recvbuf where this rank's block of the result goes
   * @param recvcount the number of items in one block
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iReduceScatterBlock(
      Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
    return started(reduceScatterBlock(
        "iReduceScatterBlock", NON_BLOCKING, direct(sendbuf), direct(recvbuf), recvcount, type,
        op));
  }

  /**
   * Reduces and scatters equal blocks in place.
   *
   * @param buf this rank's items for all blocks, one after another; its block of the result
   *     replaces the first
   * @param recvcount the number of items in one block
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void reduceScatterBlock(
      Object buf, int recvcount, Datatype type, Op op) throws MPIException {
    reduceScatterBlock("reduceScatterBlock", BLOCKING, IN_PLACE, buf, recvcount, type, op);
  }

  /**
   * Starts a {@code reduceScatterBlock} in place. Leave the direct buffer alone until the request
   * is complete.
   *
   * @param buf this rank's items for all blocks, one after another; its block of the result
   *     replaces the first
   * @param recvcount the number of items in one block
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final Request iReduceScatterBlock(
      Object buf, int recvcount, Datatype type, Op op) throws MPIException {
    return started(reduceScatterBlock(
        "iReduceScatterBlock", NON_BLOCKING, IN_PLACE, direct(buf), recvcount, type, op));
  }

  /**
   * Sets each item of the second buffer to {@code in op inout}, on this rank alone.
   *
   * @param inbuf the first operands
   * @param inoutbuf the second operands, which the results replace
   * @param count the number of items in each buffer
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public static void reduceLocal(Object inbuf, Object inoutbuf, int count, Datatype type, Op op)
      throws MPIException {
    Calls.run("reduceLocal", () -> Collectives.reduceLocal(inbuf, 0, inoutbuf, 0, count, type, op));
  }

  final Request started(long ticket) {
    return new Request(communicator, ticket);
  }

  /** The two values of PROC_NULL change places, so that the other one is refused. */
  private int rootOf(int root) {
    if (root >= 0 || !(this instanceof Intercomm)) {
      return root;
    }
    return root == MPI.PROC_NULL ? Wildcards.rank(root) : Wildcards.result(root);
  }

  /** In every reduction of an intracommunicator, a null send buffer stands for in place. */
  private Object operands(Object sendbuf) {
    return sendbuf == null && this instanceof Intracomm ? IN_PLACE : sendbuf;
  }

  private long barrier(String name, int mode) throws MPIException {
    long start = Recorder.enter();
    try {
      return Collectives.barrier(communicator(), name, mode);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  private long bcast(
      String name, int mode, int root, Object buf, int count, Datatype type) throws MPIException {
    long start = Recorder.enter();
    try {
      return Collectives.bcast(communicator(), name, mode, rootOf(root), buf, 0, count, type);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  private long moveEven(
      String name, int mode, Collective call, int root, Object from, int fromCount,
      Datatype fromType, Object to, int toCount, Datatype toType) throws MPIException {
    long start = Recorder.enter();
    try {
      return Collectives.moveEven(
          communicator(), name, mode, call, rootOf(root), from, 0, fromCount, fromType, to, 0,
          toCount, toType);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  private long moveUneven(
      String name, int mode, Collective call, int root, Object from, int fromCount,
      int[] fromCounts, int[] fromDispls, Datatype fromType, Object to, int toCount, int[] toCounts,
      int[] toDispls, Datatype toType) throws MPIException {
    long start = Recorder.enter();
    try {
      return Collectives.moveUneven(
          communicator(), name, mode, call, rootOf(root), from, 0, fromCount, fromCounts,
          fromDispls, fromType, to, 0, toCount, toCounts, toDispls, toType);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  private long moveMixed(
      String name, int mode, Object from, int[] fromCounts, int[] fromDispls, Datatype[] fromTypes,
      Object to, int[] toCounts, int[] toDispls, Datatype[] toTypes) throws MPIException {
    long start = Recorder.enter();
    try {
      return Collectives.moveMixed(
          communicator(), name, mode, from, fromCounts, fromDispls, fromTypes, to, toCounts,
          toDispls, toTypes);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  final long reduce(
      String name, int mode, Collective call, int root, Object from, Object to, int count,
      Datatype type, Op op) throws MPIException {
    long start = Recorder.enter();
    try {
      return Collectives.reduce(
          communicator(), name, mode, call, rootOf(root), operands(from), 0, to, 0, count, type,
          op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  private long reduceScatter(
      String name, int mode, Object from, Object to, int[] counts, Datatype type, Op op)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return Collectives.reduceScatter(
          communicator(), name, mode, operands(from), 0, to, 0, counts, type, op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }

  private long reduceScatterBlock(
      String name, int mode, Object from, Object to, int count, Datatype type, Op op)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return Collectives.reduceScatterBlock(
          communicator(), name, mode, operands(from), 0, to, 0, count, type, op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(start);
    }
  }
}
