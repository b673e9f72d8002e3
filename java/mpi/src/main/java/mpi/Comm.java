package mpi;

import java.util.function.Consumer;
import java.util.function.Function;
import mpjbuf.Buffer;
import sysvdev.comm.CommFactory;
import sysvdev.comm.Communicator;
import sysvdev.comm.Items;
import sysvdev.comm.Packing;
import sysvdev.comm.PersistentTransfer;
import sysvdev.comm.SendMode;
import sysvdev.comm.Session;
import sysvdev.comm.ValueMessages;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/**
 * A communicator: ranks that can send one another messages, apart from all other traffic. Messages
 * from one sender never overtake one another. Tags are 0 or more.
 */
public class Comm {
  /** The ranks that can be sent to: in an intercommunicator, the remote group. */
  public Group group;

  /** Null until Init in the first COMM_WORLD and COMM_SELF. */
  private Communicator communicator;

  Comm() {}

  Comm(Communicator communicator) {
    bind(communicator);
  }

  final void bind(Communicator bound) {
    communicator = bound;
    group = new Group(bound.remoteRanks(), bound.jobRank());
  }

  /** Returns the communicator if it can communicate, or fails the call. */
  final Communicator usable(String call) {
    try {
      return Communicator.usable(communicator);
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  /** Like {@link #usable}, for the queries that still answer after Finalize. */
  final Communicator queryable(String call) {
    try {
      return Communicator.queryable(communicator);
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  final MPIException failure(String call, MessagingException cause) {
    return Calls.failure(call, cause, communicator);
  }

  final Request started(long ticket) {
    return new Request(communicator, ticket);
  }

  /** Runs a call that needs no other rank, and so no open session. */
  final <T> T local(String call, Function<Communicator, T> body) {
    try {
      return body.apply(Communicator.queryable(communicator));
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  /** Runs a call that communicates. The frequent ones spell this out, to allocate nothing. */
  final <T> T recorded(String call, Function<Communicator, T> body) {
    long start = Recorder.enter();
    try {
      return body.apply(Communicator.usable(communicator));
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /** Runs a collective call. It is not recorded if this communicator cannot be used. */
  final <T> T collective(String call, Function<Communicator, T> body) {
    usable(call);
    return recorded(call, body);
  }

  /** Returns the number of ranks in the caller's group. */
  public int Size() throws MPIException {
    return queryable("Size").size();
  }

  /** Returns the caller's rank. */
  public int Rank() throws MPIException {
    return queryable("Rank").rank();
  }

  /** Returns the caller's group. */
  public Group Group() throws MPIException {
    Communicator on = queryable("Group");
    return new Group(on.localRanks(), on.jobRank());
  }

  /**
   * Returns one of {@code MPI.IDENT}, {@code CONGRUENT}, {@code SIMILAR} and {@code UNEQUAL}.
   *
   * @param comm1 one communicator
   * @param comm2 the other communicator
   */
  public static int Compare(Comm comm1, Comm comm2) throws MPIException {
    Communicator first =
        Calls.given("Compare", "the first communicator", comm1).queryable("Compare");
    return first.compare(
        Calls.given("Compare", "the second communicator", comm2).queryable("Compare"));
  }

  /**
   * Returns a communicator with the same ranks, topology and attributes, and traffic of its own.
   * All ranks call it.
   */
  @Override
  public Object clone() throws MPIException {
    return wrap(collective("clone", on -> CommFactory.duplicate(on, "clone")));
  }

  /** Returns a handle of this one's class. */
  Comm wrap(Communicator copy) {
    return new Intracomm(copy);
  }

  /** Releases the communicator. Requests under way still complete. */
  public void Free() throws MPIException {
    try {
      Communicator.usable(communicator).free();
    } catch (MessagingException e) {
      throw failure("Free", e);
    }
  }

  /** Tells whether the communicator has been freed. */
  public boolean Is_null() {
    return communicator != null && communicator.isFreed();
  }

  /** Tells whether this is an {@link Intercomm}. */
  public boolean Test_inter() throws MPIException {
    queryable("Test_inter");
    return this instanceof Intercomm;
  }

  /** Returns {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
  public int Topo_test() throws MPIException {
    queryable("Topo_test");
    return this instanceof Cartcomm ? MPI.CART : this instanceof Graphcomm ? MPI.GRAPH : -1;
  }

  /**
   * Joins two groups that have no rank in common. All ranks of both call it.
   *
   * @param localComm the caller's group
   * @param localLeader its leader's rank in {@code localComm}
   * @param remoteLeader the other leader's rank in this communicator
   * @param tag a tag that the leaders may use on this communicator
   */
  public Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
      throws MPIException {
    String call = "Create_intercomm";
    Comm local = Calls.given(call, "the local communicator", localComm);
    return new Intercomm(
        local.collective(
            call,
            on -> CommFactory.connect(on, call, localLeader, communicator, remoteLeader, tag)));
  }

  /**
   * Ends the whole job with the given exit status.
   *
   * @param errorcode the exit status of the launcher
   */
  public void Abort(int errorcode) throws MPIException {
    usable("Abort");
    Session.latest().abort(errorcode);
  }

  /**
   * Sets what failed calls do on this communicator and on those made from it later.
   *
   * @param handler {@link MPI#ERRORS_RETURN} or {@link MPI#ERRORS_ARE_FATAL}
   */
  public void Errorhandler_set(Errhandler handler) throws MPIException {
    String call = "Errorhandler_set";
    usable(call).setErrorsAreFatal(Calls.given(call, "the handler", handler) == Errhandler.FATAL);
  }

  /** Returns what failed calls do on this communicator. */
  public Errhandler Errorhandler_get() throws MPIException {
    return Errhandler.of(queryable("Errorhandler_get"));
  }

  /**
   * Returns an attribute, such as the {@code Integer} under {@link MPI#TAG_UB}. It must exist.
   *
   * @param keyval a predefined key such as {@link MPI#TAG_UB}, or a number of the program's choice
   */
  public Object Attr_get(int keyval) throws MPIException {
    return local("Attr_get", on -> on.attributes().get(keyval));
  }

  /**
   * Stores an attribute on this rank, under any key.
   *
   * @param keyval a predefined key such as {@link MPI#TAG_UB}, or a number of the program's choice
   * @param value any object but null
   */
  public void Attr_put(int keyval, Object value) throws MPIException {
    String call = "Attr_put";
    local(call, on -> on.attributes().put(keyval, Calls.given(call, "the value", value)));
  }

  /**
   * Removes an attribute, if it exists.
   *
   * @param keyval a predefined key such as {@link MPI#TAG_UB}, or a number of the program's choice
   */
  public void Attr_delete(int keyval) throws MPIException {
    local("Attr_delete", on -> on.attributes().remove(keyval));
  }

  /**
   * Sends a message. It returns once the buffer may be reused, without waiting for a receive.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    send("Send", buf, offset, count, datatype, dest, tag, false);
  }

  /**
   * Sends a message, and returns once a receive has matched it.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Ssend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    send("Ssend", buf, offset, count, datatype, dest, tag, true);
  }

  /**
   * Sends a message whose receive has been posted. It acts as {@link #Send Send} does.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Rsend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    send("Rsend", buf, offset, count, datatype, dest, tag, false);
  }

  /**
   * Sends a message that fits the buffer given to {@code MPI.Buffer_attach}.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Bsend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    isend("Bsend", SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  /**
   * Starts a {@link #Send Send}. The buffer may be reused at once, and waiting is optional.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Request Isend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return isend("Isend", SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /**
   * Starts an {@link #Ssend Ssend}. The buffer may be reused at once.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Request Issend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return isend("Issend", SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
  }

  /**
   * Starts an {@link #Rsend Rsend}. The buffer may be reused at once.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Request Irsend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return isend("Irsend", SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /**
   * Does a {@link #Bsend Bsend}, and returns a request that is ready.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Request Ibsend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return isend("Ibsend", SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  /**
   * Prepares an {@link #Isend Isend} to be started many times.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Prequest Send_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return sendInit("Send_init", SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /**
   * Prepares an {@link #Issend Issend} to be started many times.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Prequest Ssend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return sendInit("Ssend_init", SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
  }

  /**
   * Prepares an {@link #Irsend Irsend} to be started many times.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Prequest Rsend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return sendInit("Rsend_init", SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /**
   * Prepares an {@link #Ibsend Ibsend} to be started many times.
   *
   * @param buf the buffer that holds the data
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Prequest Bsend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return sendInit("Bsend_init", SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  private void send(
      String call, Object buf, int offset, int count, Datatype type, int dest, int tag,
      boolean synchronous) {
    long start = Recorder.enter();
    try {
      Communicator.usable(communicator).send(buf, offset, count, type, dest, tag, synchronous);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  private Request isend(
      String call, SendMode mode,
      Object buf, int offset, int count, Datatype type, int dest, int tag) {
    long start = Recorder.enter();
    try {
      Communicator on = Communicator.usable(communicator);
      // The ticket comes first, since stores right after an allocation need no GC barrier.
      long ticket = on.isend(mode, buf, offset, count, type, dest, tag);
      return new Request(on, ticket);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  private Prequest sendInit(
      String call, SendMode mode,
      Object buf, int offset, int count, Datatype type, int dest, int tag) {
    try {
      return new Prequest(
          communicator,
          PersistentTransfer.ofSend(communicator, mode, buf, offset, count, type, dest, tag));
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  /**
   * Receives a message of at most {@code count} items. One that is longer or of another base type
   * is consumed, and the call throws. It also throws, and takes no message, on an interrupt.
   *
   * @param buf the buffer to fill
   * @param offset the index of the first element in {@code buf}
   * @param count the most items to take
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag the message's tag, or {@link MPI#ANY_TAG}
   */
  public Status Recv(Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return Communicator.usable(communicator)
          .recv(buf, offset, count, datatype, source, tag, true, Statuses.FACTORY);
    } catch (MessagingException e) {
      throw failure("Recv", e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Starts a {@link #Recv Recv}. The buffer holds the message once Wait or Test returns a status.
   *
   * @param buf the buffer to fill
   * @param offset the index of the first element in {@code buf}
   * @param count the most items to take
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag the message's tag, or {@link MPI#ANY_TAG}
   */
  public Request Irecv(Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      Communicator on = Communicator.usable(communicator);
      return Request.ofReceive(on, buf, offset, count, datatype, source, tag);
    } catch (MessagingException e) {
      throw failure("Irecv", e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Prepares an {@link #Irecv Irecv} to be started many times.
   *
   * @param buf the buffer to fill
   * @param offset the index of the first element in {@code buf}
   * @param count the most items to take
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag the message's tag, or {@link MPI#ANY_TAG}
   */
  public Prequest Recv_init(
      Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    try {
      return new Prequest(
          communicator,
          PersistentTransfer.ofReceive(communicator, buf, offset, count, datatype, source, tag));
    } catch (MessagingException e) {
      throw failure("Recv_init", e);
    }
  }

  /**
   * Sends one message and receives another. The two buffers may be one array.
   *
   * @param sendbuf the buffer to read
   * @param sendoffset the index of the first element in {@code sendbuf}
   * @param sendcount the number of items to send
   * @param sendtype what one item of {@code sendbuf} is
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param sendtag the tag of the message sent, 0 or more
   * @param recvbuf the buffer to fill
   * @param recvoffset the index of the first element in {@code recvbuf}
   * @param recvcount the most items to take
   * @param recvtype what one item of {@code recvbuf} is
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param recvtag the tag of the message to take, or {@link MPI#ANY_TAG}
   */
  public Status Sendrecv(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, int dest, int sendtag,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int source, int recvtag)
      throws MPIException {
    return sendrecv(
        "Sendrecv", sendbuf, sendoffset, sendcount, sendtype, dest, sendtag,
        recvbuf, recvoffset, recvcount, recvtype, source, recvtag);
  }

  private Status sendrecv(
      String call,
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, int dest, int sendtag,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int source, int recvtag) {
    long start = Recorder.enter();
    try {
      return Communicator.usable(communicator)
          .sendrecv(
              sendbuf, sendoffset, sendcount, sendtype, dest, sendtag,
              recvbuf, recvoffset, recvcount, recvtype, source, recvtag, Statuses.FACTORY);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Sends the buffer's items, and receives a message in their place.
   *
   * @param buf the buffer to read, and then to fill
   * @param offset the index of the first element in {@code buf}
   * @param count the number of items to send, and the most to take
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param sendtag the tag of the message sent, 0 or more
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param recvtag the tag of the message to take, or {@link MPI#ANY_TAG}
   */
  public Status Sendrecv_replace(
      Object buf, int offset, int count, Datatype datatype,
      int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return sendrecv(
        "Sendrecv_replace", buf, offset, count, datatype, dest, sendtag,
        buf, offset, count, datatype, source, recvtag);
  }

  /**
   * Sends a value, for {@link #Recv(int, int)}. Other receives and probes see a message of one
   * {@link MPI#OBJECT}.
   *
   * @param value any serializable object, or null
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(Object value, int dest, int tag) throws MPIException {
    send("Send", value, dest, tag, false);
  }

  /**
   * Sends an {@code int} as a value.
   *
   * @param value the number to send
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(int value, int dest, int tag) throws MPIException {
    send(Element.INT, value, dest, tag);
  }

  /**
   * Sends a {@code long} as a value.
   *
   * @param value the number to send
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(long value, int dest, int tag) throws MPIException {
    send(Element.LONG, value, dest, tag);
  }

  /**
   * Sends a {@code double} as a value.
   *
   * @param value the number to send
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(double value, int dest, int tag) throws MPIException {
    send(Element.DOUBLE, Double.doubleToRawLongBits(value), dest, tag);
  }

  /**
   * Sends a {@code float} as a value.
   *
   * @param value the number to send
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(float value, int dest, int tag) throws MPIException {
    send(Element.FLOAT, Float.floatToRawIntBits(value), dest, tag);
  }

  /**
   * Sends a {@code char} as a value.
   *
   * @param value the number to send
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(char value, int dest, int tag) throws MPIException {
    send(Element.CHAR, value, dest, tag);
  }

  /**
   * Sends a {@code short} as a value.
   *
   * @param value the number to send
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(short value, int dest, int tag) throws MPIException {
    send(Element.SHORT, value, dest, tag);
  }

  /**
   * Sends a {@code byte} as a value.
   *
   * @param value the number to send
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Send(byte value, int dest, int tag) throws MPIException {
    send(Element.BYTE, value, dest, tag);
  }

  /**
   * Sends a value, and returns once a receive has matched it.
   *
   * @param value any serializable object, or null
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public void Ssend(Object value, int dest, int tag) throws MPIException {
    send("Ssend", value, dest, tag, true);
  }

  /**
   * Starts to send a copy of a value. Waiting is optional.
   *
   * @param value any serializable object, or null
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param tag a number of the program's choice, 0 or more, by which receives tell messages apart
   */
  public Request Isend(Object value, int dest, int tag) throws MPIException {
    return recorded("Isend", on -> started(ValueMessages.isend(on, value, dest, tag)));
  }

  private void send(String call, Object value, int dest, int tag, boolean synchronous) {
    recorded(call, on -> {
      ValueMessages.send(on, value, dest, tag, synchronous);
      return null;
    });
  }

  private void send(Element element, long bits, int dest, int tag) {
    long start = Recorder.enter();
    try {
      ValueMessages.send(Communicator.usable(communicator), element, bits, dest, tag);
    } catch (MessagingException e) {
      throw failure("Send", e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Receives a value, and returns it. A message of primitives that was sent from a buffer gives a
   * new array of its length, and {@link MPI#PROC_NULL} gives null.
   *
   * @param <T> the type of the value that was sent
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag the message's tag, or {@link MPI#ANY_TAG}
   */
  public <T> T Recv(int source, int tag) throws MPIException {
    return Recv(source, tag, null);
  }

  /**
   * Does what {@link #Recv(int, int)} does, and tells which message it was.
   *
   * @param <T> the type of the value that was sent
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag the message's tag, or {@link MPI#ANY_TAG}
   * @param status a status to fill in with the source and the tag, or null
   */
  public <T> T Recv(int source, int tag, Status status) throws MPIException {
    Consumer<Status> described = status == null ? null : status::copy;
    long start = Recorder.enter();
    try {
      Communicator on = Communicator.usable(communicator);
      return Calls.cast(ValueMessages.recv(on, source, tag, true, Statuses.FACTORY, described));
    } catch (MessagingException e) {
      throw failure("Recv", e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Sends one value and returns another, which is null from {@link MPI#PROC_NULL}.
   *
   * @param <T> the type of the values
   * @param value any serializable object, or null
   * @param dest the receiver's rank, or {@link MPI#PROC_NULL}
   * @param sendtag the tag of the message sent, 0 or more
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param recvtag the tag of the message to take, or {@link MPI#ANY_TAG}
   */
  public <T> T Sendrecv(T value, int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return Calls.cast(
        recorded(
            "Sendrecv", on -> ValueMessages.sendrecv(on, value, dest, sendtag, source, recvtag)));
  }

  /**
   * Waits for a message, and describes it without receiving it.
   *
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag the message's tag, or {@link MPI#ANY_TAG}
   */
  public Status Probe(int source, int tag) throws MPIException {
    return probe("Probe", source, tag, true);
  }

  /**
   * Describes a message that has arrived without receiving it, or returns null.
   *
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag the message's tag, or {@link MPI#ANY_TAG}
   */
  public Status Iprobe(int source, int tag) throws MPIException {
    return probe("Iprobe", source, tag, false);
  }

  private Status probe(String call, int source, int tag, boolean block) {
    long start = Recorder.enter();
    try {
      return Communicator.usable(communicator).probe(source, tag, block, Statuses.FACTORY);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Session.leave(start);
    }
  }

  /**
   * Returns the bytes that packing some items takes. For objects it is no bound.
   *
   * @param incount the number of items to pack
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   */
  public int Pack_size(int incount, Datatype datatype) throws MPIException {
    return local("Pack_size", on -> Packing.size(incount, datatype));
  }

  /**
   * Packs items at a position, drops what lay beyond it, and returns the position after them.
   *
   * @param inbuf the buffer to read
   * @param offset the index of the first element in {@code inbuf}
   * @param incount the number of items to pack
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param outbuf where the packed bytes go
   * @param position the index of the first byte to write in {@code outbuf}
   */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, Buffer outbuf, int position)
      throws MPIException {
    Calls.given("Pack", "the buffer to pack in", outbuf);
    return local(
        "Pack",
        on -> Packing.pack(Items.of(inbuf, offset, incount, datatype), outbuf.packet(), position));
  }

  /**
   * Packs items at a position of an array, and returns the position after them.
   *
   * @param inbuf the buffer to read
   * @param offset the index of the first element in {@code inbuf}
   * @param incount the number of items to pack
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   * @param outbuf where the packed bytes go
   * @param position the index of the first byte to write in {@code outbuf}
   */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position)
      throws MPIException {
    Calls.given("Pack", "the array to pack in", outbuf);
    return local(
        "Pack", on -> Packing.pack(Items.of(inbuf, offset, incount, datatype), outbuf, position));
  }

  /**
   * Unpacks exactly {@code outcount} items at a position, and returns the position after them.
   *
   * @param inbuf the packed bytes
   * @param position the index of the first byte to read in {@code inbuf}
   * @param outbuf the buffer to fill
   * @param offset the index of the first element in {@code outbuf}
   * @param outcount the number of items to unpack
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   */
  public int Unpack(
      Buffer inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype)
      throws MPIException {
    Calls.given("Unpack", "the packed buffer", inbuf);
    return local(
        "Unpack",
        on ->
            Packing.unpack(inbuf.packet(), position, Items.of(outbuf, offset, outcount, datatype)));
  }

  /**
   * Unpacks exactly {@code outcount} items of an array, and returns the position after them.
   *
   * @param inbuf the packed bytes
   * @param position the index of the first byte to read in {@code inbuf}
   * @param outbuf the buffer to fill
   * @param offset the index of the first element in {@code outbuf}
   * @param outcount the number of items to unpack
   * @param datatype what one item is, such as {@link MPI#DOUBLE}
   */
  public int Unpack(
      byte[] inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype)
      throws MPIException {
    int size = Calls.given("Unpack", "the packed array", inbuf).length;
    return local(
        "Unpack",
        on -> Packing.unpack(inbuf, size, position, Items.of(outbuf, offset, outcount, datatype)));
  }
}
