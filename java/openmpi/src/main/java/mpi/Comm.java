package mpi;

import java.nio.Buffer;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import sysvdev.comm.CartTopology;
import sysvdev.comm.Collectives;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;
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
public class Comm implements Freeable, Cloneable {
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
      Session.leave(call, start);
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
    Comm copy = dup();
    copy.request = Request.completed(communicator, Statuses.FACTORY.empty());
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
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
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
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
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
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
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
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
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
   * Starts a {@link #send}.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request iSend(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return start("iSend", SendMode.STANDARD, Calls.direct(buf), count, type, dest, tag);
  }

  /**
   * Starts a {@link #sSend}.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request isSend(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return start("isSend", SendMode.SYNCHRONOUS, Calls.direct(buf), count, type, dest, tag);
  }

  /**
   * Starts a {@link #rSend}.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request irSend(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return start("irSend", SendMode.STANDARD, Calls.direct(buf), count, type, dest, tag);
  }

  /**
   * Starts a {@link #bSend}.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request ibSend(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return start("ibSend", SendMode.BUFFERED, Calls.direct(buf), count, type, dest, tag);
  }

  /**
   * Prepares a {@link #send} that can be started many times.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest sendInit(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return prepare("sendInit", SendMode.STANDARD, buf, count, type, dest, tag);
  }

  /**
   * Prepares a {@link #sSend} that can be started many times.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest sSendInit(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return prepare("sSendInit", SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
  }

  /**
   * Prepares a {@link #rSend} that can be started many times.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest rSendInit(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
    return prepare("rSendInit", SendMode.STANDARD, buf, count, type, dest, tag);
  }

  /**
   * Prepares a {@link #bSend} that can be started many times.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest bSendInit(
      Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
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
      Session.leave(call, start);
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
      Session.leave(call, start);
    }
  }

  private Prequest prepare(
      String call, SendMode mode, Buffer buf, int count, Datatype type, int dest, int tag)
      throws MPIException {
    return local(call, on -> new Prequest(on, PersistentTransfer.ofSend(
        on, mode, Calls.direct(buf), 0, count, type, Wildcards.rank(dest), Wildcards.tag(tag))));
  }

  /**
   * Waits for a message and receives it.
   *
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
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
      Session.leave("recv", start);
    }
  }

  /**
   * Starts a {@link #recv}.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the most items to receive
   * @param type the datatype of one item
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Request iRecv(Buffer buf, int count, Datatype type, int source, int tag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return Request.ofReceive(
          communicator(), Calls.direct(buf), count, type,
          Wildcards.rank(source), Wildcards.tag(tag));
    } catch (MessagingException e) {
      throw failure("iRecv", e);
    } finally {
      Session.leave("iRecv", start);
    }
  }

  /**
   * Prepares a {@link #recv} that can be started many times.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the most items to receive
   * @param type the datatype of one item
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   */
  public final Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag)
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
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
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
      Session.leave(call, start);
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
      Session.leave(call, start);
    }
  }

  /**
   * Appends items to packed data, and returns the position after them.
   *
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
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
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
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
    long start = Recorder.enter();
    try {
      Collectives.barrier(communicator(), "barrier");
    } catch (MessagingException e) {
      throw failure("barrier", e);
    } finally {
      Session.leave("barrier", start);
    }
  }

  /**
   * Copies the root's items to every rank.
   *
   * @param buf the data: a primitive array or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param root the rank that has or gets all the data, the same on every rank
   */
  public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
    long start = Recorder.enter();
    try {
      Collectives.bcast(communicator(), "bcast", root, buf, 0, count, type);
    } catch (MessagingException e) {
      throw failure("bcast", e);
    } finally {
      Session.leave("bcast", start);
    }
  }

  /**
   * Combines the ranks' items, and gives the root the result.
   *
   * @param sendbuf the data to send, from its element 0
   * @param recvbuf where the data goes, from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   * @param root the rank that has or gets all the data, the same on every rank
   */
  public final void reduce(
      Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root)
      throws MPIException {
    combine("reduce", Collective.REDUCE, root, sendbuf, recvbuf, count, type, op);
  }

  /**
   * Combines the ranks' items, and gives every rank the result.
   *
   * @param sendbuf the data to send, from its element 0
   * @param recvbuf where the data goes, from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   * @param op how to combine two items, such as {@link MPI#SUM}
   */
  public final void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op)
      throws MPIException {
    Object from = sendbuf == null ? recvbuf : sendbuf;
    combine("allReduce", Collective.ALLREDUCE, 0, from, recvbuf, count, type, op);
  }

  private void combine(
      String name, Collective call, int root, Object from, Object to, int count, Datatype type,
      Op op) throws MPIException {
    long start = Recorder.enter();
    try {
      Collectives.reduce(communicator(), name, call, root, from, 0, to, 0, count, type, op);
    } catch (MessagingException e) {
      throw failure(name, e);
    } finally {
      Session.leave(name, start);
    }
  }
}
