package mpi;

import java.util.function.Supplier;
import mpjbuf.Buffer;
import sysvdev.engine.Endpoint;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;
import sysvdev.engine.Team;

/**
 * A communicator: ranks that can send one another messages, apart from all other traffic. Messages
 * from one sender never overtake one another. Tags are 0 or more.
 */
public class Comm {
  /** The ranks that can be sent to: in an intercommunicator, the remote group. */
  public Group group;

  /** Null until Init in the first COMM_WORLD and COMM_SELF. */
  private Channel channel;

  private boolean freed;
  private boolean predefined;

  /** Null to follow {@link MPI#Errorhandler_set}. */
  private Errhandler errhandler;

  private final Attributes attributes = new Attributes();

  private enum Mode { STANDARD, SYNCHRONOUS, BUFFERED }

  Comm() {}

  /** Makes the communicator usable. It has no parent if it is predefined. */
  final void bind(Channel traffic, Comm parent) {
    channel = traffic;
    group = new Group(traffic.jobRanks(), traffic.endpoint.rank());
    predefined = parent == null;
    errhandler = predefined ? null : parent.errhandler;
  }

  final Channel channel() {
    if (freed) {
      throw new MessagingException("the communicator has been freed; free it after its last use");
    }
    return channelEvenIfFreed();
  }

  /** For the queries that still answer after Finalize, as real programs expect. */
  final Channel channelEvenIfClosed(String call) {
    return freed || channel == null ? channel(call) : channel;
  }

  /** The channel of a communicator that has passed one of the checks here. */
  final Channel bound() {
    return channel;
  }

  final boolean isOpen() {
    return channel.session.open;
  }

  /** For requests, which outlive the communicator but not the session. */
  final Channel channelEvenIfFreed() {
    Channel traffic = channel;
    if (traffic == null || !traffic.session.open) {
      throw Session.notOpen();
    }
    return traffic;
  }

  final Channel channel(String call) {
    try {
      return channel();
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  final MPIException failure(String call, MessagingException cause) {
    return Calls.failure(call, cause, errhandler);
  }

  /** Runs a call that needs no other rank, and so no open session. */
  final <T> T local(String call, Supplier<T> body) {
    channelEvenIfClosed(call);
    try {
      return body.get();
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  /** Runs a call that communicates. The frequent ones spell this out, to allocate nothing. */
  final <T> T recorded(String call, Supplier<T> body) {
    long start = Recorder.enter();
    try {
      channel();
      return body.get();
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Calls.leave(call, start);
    }
  }

  /** Numbers a collective call. It must come first, and the call must end in giveUp if it fails. */
  final Team begin(String call) {
    channel(call);
    Team team = everyone();
    team.begin();
    return team;
  }

  /** The team of all ranks that take part in this communicator's collectives. */
  Team everyone() {
    return channel.team;
  }

  /** Fails a collective call on the other ranks too, and returns what to throw here. */
  final RuntimeException giveUp(Team team, String call, Throwable failure) {
    team.giveUp(call, failure);
    if (failure instanceof Error error) {
      throw error;
    }
    return failure instanceof MessagingException e ? failure(call, e) : (RuntimeException) failure;
  }

  /** Runs a collective call that {@link #begin} has numbered. */
  final <T> T collective(Team team, String call, Supplier<T> body) {
    long start = Recorder.enter();
    try {
      return body.get();
    } catch (RuntimeException | Error e) {
      throw giveUp(team, call, e);
    } finally {
      Calls.leave(call, start);
    }
  }

  /** Returns the job ranks of the caller's own group. */
  int[] localRanks() {
    return channel.jobRanks();
  }

  /** Returns the number of ranks in the caller's group. */
  public int Size() throws MPIException {
    return channelEvenIfClosed("Size").team.size();
  }

  /** Returns the caller's rank. */
  public int Rank() throws MPIException {
    return channelEvenIfClosed("Rank").team.rank();
  }

  /** Returns the caller's group. */
  public Group Group() throws MPIException {
    int self = channelEvenIfClosed("Group").endpoint.rank();
    return new Group(localRanks(), self);
  }

  /** Returns one of {@code MPI.IDENT}, {@code CONGRUENT}, {@code SIMILAR} and {@code UNEQUAL}. */
  public static int Compare(Comm comm1, Comm comm2) throws MPIException {
    Channel first =
        Calls.given("Compare", "the first communicator", comm1).channelEvenIfClosed("Compare");
    Channel second =
        Calls.given("Compare", "the second communicator", comm2).channelEvenIfClosed("Compare");
    if (comm1 == comm2) {
      return MPI.IDENT;
    }
    // IDENT, SIMILAR and UNEQUAL are in ascending order.
    int groups =
        Math.max(
            Group.compare(comm1.localRanks(), comm2.localRanks()),
            Group.compare(first.jobRanks(), second.jobRanks()));
    return groups == MPI.IDENT ? MPI.CONGRUENT : groups;
  }

  /**
   * Returns a communicator with the same ranks, topology and attributes, and traffic of its own.
   * All ranks call it.
   */
  @Override
  public Object clone() throws MPIException {
    Comm copy = collective(begin("clone"), "clone", this::duplicate);
    attributes.copyTo(copy.attributes);
    return copy;
  }

  Comm duplicate() {
    return Founding.duplicate(this, new Intracomm());
  }

  /** Releases the communicator. Requests under way still complete. */
  public void Free() throws MPIException {
    try {
      Channel traffic = channel();
      if (predefined) {
        throw new MessagingException(traffic.name + " is predefined; free only your own");
      }
      freed = true;
      release();
    } catch (MessagingException e) {
      throw failure("Free", e);
    }
  }

  void release() {
    channel.team.free();
  }

  /** Tells whether the communicator has been freed. */
  public boolean Is_null() {
    return freed;
  }

  /** Tells whether this is an {@link Intercomm}. */
  public boolean Test_inter() throws MPIException {
    channelEvenIfClosed("Test_inter");
    return this instanceof Intercomm;
  }

  /** Returns {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
  public int Topo_test() throws MPIException {
    channelEvenIfClosed("Topo_test");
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
    return Calls.given(call, "the local communicator", localComm)
        .collective(
            localComm.begin(call), call,
            () -> Intercomm.connect(this, localComm, localLeader, remoteLeader, tag));
  }

  /** Ends the whole job with the given exit status. */
  public void Abort(int errorcode) throws MPIException {
    channel("Abort").session.member.abort(errorcode);
  }

  /** Sets what failed calls do on this communicator and on those made from it later. */
  public void Errorhandler_set(Errhandler handler) throws MPIException {
    channel("Errorhandler_set");
    errhandler = Calls.given("Errorhandler_set", "the handler", handler);
  }

  /** Returns what failed calls do on this communicator. */
  public Errhandler Errorhandler_get() throws MPIException {
    channelEvenIfClosed("Errorhandler_get");
    return errhandler == null ? Calls.handler : errhandler;
  }

  /** Returns an attribute, such as the {@code Integer} under {@link MPI#TAG_UB}. It must exist. */
  public Object Attr_get(int keyval) throws MPIException {
    return local("Attr_get", () -> attributes.get(keyval));
  }

  /** Stores an attribute on this rank, under any key. */
  public void Attr_put(int keyval, Object value) throws MPIException {
    local("Attr_put", () -> attributes.put(keyval, Calls.given("Attr_put", "the value", value)));
  }

  /** Removes an attribute, if it exists. */
  public void Attr_delete(int keyval) throws MPIException {
    local("Attr_delete", () -> attributes.remove(keyval));
  }

  /** Sends a message. It returns once the buffer may be reused, without waiting for a receive. */
  public void Send(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    send("Send", buf, offset, count, datatype, dest, tag, false);
  }

  /** Sends a message, and returns once a receive has matched it. */
  public void Ssend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    send("Ssend", buf, offset, count, datatype, dest, tag, true);
  }

  /** Sends a message whose receive has been posted. It acts as {@link #Send} does. */
  public void Rsend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    send("Rsend", buf, offset, count, datatype, dest, tag, false);
  }

  /** Sends a message that fits the buffer given to {@code MPI.Buffer_attach}. */
  public void Bsend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    isend("Bsend", Mode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  /** Starts a {@link #Send}. The buffer may be reused at once, and waiting is optional. */
  public Request Isend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return isend("Isend", Mode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /** Starts an {@link #Ssend}. The buffer may be reused at once. */
  public Request Issend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return isend("Issend", Mode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
  }

  /** Starts an {@link #Rsend}. The buffer may be reused at once. */
  public Request Irsend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return isend("Irsend", Mode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /** Does a {@link #Bsend}, and returns a request that is ready. */
  public Request Ibsend(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return isend("Ibsend", Mode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  /** Prepares an {@link #Isend} to be started many times. */
  public Prequest Send_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return sendInit("Send_init", Mode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /** Prepares an {@link #Issend} to be started many times. */
  public Prequest Ssend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return sendInit("Ssend_init", Mode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
  }

  /** Prepares an {@link #Irsend} to be started many times. */
  public Prequest Rsend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return sendInit("Rsend_init", Mode.STANDARD, buf, offset, count, datatype, dest, tag);
  }

  /** Prepares an {@link #Ibsend} to be started many times. */
  public Prequest Bsend_init(
      Object buf, int offset, int count, Datatype datatype, int dest, int tag) throws MPIException {
    return sendInit("Bsend_init", Mode.BUFFERED, buf, offset, count, datatype, dest, tag);
  }

  private void send(
      String call, Object buf, int offset, int count, Datatype type, int dest, int tag,
      boolean synchronous) {
    long start = Recorder.enter();
    try {
      channel().send(buf, offset, count, type, dest, tag, synchronous);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Calls.leave(call, start);
    }
  }

  private Request isend(
      String call, Mode mode, Object buf, int offset, int count, Datatype type, int dest, int tag) {
    long start = Recorder.enter();
    try {
      return Request.ofSend(this, startSend(channel(), mode, buf, offset, count, type, dest, tag));
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Calls.leave(call, start);
    }
  }

  private static long startSend(
      Channel on, Mode mode, Object buf, int offset, int count, Datatype type, int dest, int tag) {
    if (mode == Mode.BUFFERED) {
      on.bsend(buf, offset, count, type, dest, tag);
      return Endpoint.DONE;
    }
    return on.isend(buf, offset, count, type, dest, tag, mode == Mode.SYNCHRONOUS);
  }

  private Prequest sendInit(
      String call, Mode mode, Object buf, int offset, int count, Datatype type, int dest, int tag) {
    try {
      Datatype kept = Datatype.check(type).copy();
      if (channel().isDestination(dest, tag)) {
        Items.check(buf, offset, count, kept);
      }
      return new Prequest(
          this,
          () ->
              Request.ofSend(
                  this,
                  startSend(channelEvenIfFreed(), mode, buf, offset, count, kept, dest, tag)));
    } catch (MessagingException e) {
      throw failure(call, e);
    }
  }

  /**
   * Receives a message of at most {@code count} items. One that is longer or of another base type
   * is consumed, and the call throws. It also throws, and takes no message, on an interrupt.
   */
  public Status Recv(Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return channel().recv(buf, offset, count, datatype, source, tag, true);
    } catch (MessagingException e) {
      throw failure("Recv", e);
    } finally {
      Calls.leave("Recv", start);
    }
  }

  /** Starts a {@link #Recv}. The buffer holds the message once Wait or Test returns a status. */
  public Request Irecv(Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return channel().irecv(this, buf, offset, count, datatype, source, tag);
    } catch (MessagingException e) {
      throw failure("Irecv", e);
    } finally {
      Calls.leave("Irecv", start);
    }
  }

  /** Prepares an {@link #Irecv} to be started many times. */
  public Prequest Recv_init(
      Object buf, int offset, int count, Datatype datatype, int source, int tag)
      throws MPIException {
    try {
      Datatype kept = Datatype.check(datatype).copy();
      if (channel().sender(source, tag) != Channel.PROC_NULL) {
        Items.checkWritable(buf, offset, count, kept);
      }
      return new Prequest(
          this, () -> channelEvenIfFreed().irecv(this, buf, offset, count, kept, source, tag));
    } catch (MessagingException e) {
      throw failure("Recv_init", e);
    }
  }

  /** Sends one message and receives another. The two buffers may be one array. */
  public Status Sendrecv(
      Object sendbuf, int sendoffset, int sendcount, Datatype sendtype, int dest, int sendtag,
      Object recvbuf, int recvoffset, int recvcount, Datatype recvtype, int source, int recvtag)
      throws MPIException {
    long start = Recorder.enter();
    try {
      return channel()
          .sendrecv(
              sendbuf, sendoffset, sendcount, sendtype, dest, sendtag,
              recvbuf, recvoffset, recvcount, recvtype, source, recvtag);
    } catch (MessagingException e) {
      throw failure("Sendrecv", e);
    } finally {
      Calls.leave("Sendrecv", start);
    }
  }

  /** Sends the buffer's items, and receives a message in their place. */
  public Status Sendrecv_replace(
      Object buf, int offset, int count, Datatype datatype,
      int dest, int sendtag, int source, int recvtag)
      throws MPIException {
    return recorded(
        "Sendrecv_replace",
        () ->
            channel.sendrecv(
                buf, offset, count, datatype, dest, sendtag,
                buf, offset, count, datatype, source, recvtag));
  }

  /** Waits for a message, and describes it without receiving it. */
  public Status Probe(int source, int tag) throws MPIException {
    return probe("Probe", source, tag, true);
  }

  /** Describes a message that has arrived without receiving it, or returns null. */
  public Status Iprobe(int source, int tag) throws MPIException {
    return probe("Iprobe", source, tag, false);
  }

  private Status probe(String call, int source, int tag, boolean block) {
    long start = Recorder.enter();
    try {
      return channel().probe(source, tag, block);
    } catch (MessagingException e) {
      throw failure(call, e);
    } finally {
      Calls.leave(call, start);
    }
  }

  /** Returns the bytes that packing some items takes. For objects it is no bound. */
  public int Pack_size(int incount, Datatype datatype) throws MPIException {
    return local("Pack_size", () -> Packing.size(incount, datatype));
  }

  /** Packs items at a position, drops what lay beyond it, and returns the position after them. */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, Buffer outbuf, int position)
      throws MPIException {
    Calls.given("Pack", "the buffer to pack in", outbuf);
    return local(
        "Pack",
        () -> Packing.pack(Items.of(inbuf, offset, incount, datatype), outbuf.packet(), position));
  }

  /** Packs items at a position of an array, and returns the position after them. */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position)
      throws MPIException {
    Calls.given("Pack", "the array to pack in", outbuf);
    return local(
        "Pack", () -> Packing.pack(Items.of(inbuf, offset, incount, datatype), outbuf, position));
  }

  /** Unpacks exactly {@code outcount} items at a position, and returns the position after them. */
  public int Unpack(
      Buffer inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype)
      throws MPIException {
    Calls.given("Unpack", "the packed buffer", inbuf);
    return local(
        "Unpack",
        () ->
            Packing.unpack(inbuf.packet(), position, Items.of(outbuf, offset, outcount, datatype)));
  }

  /** Unpacks exactly {@code outcount} items of an array, and returns the position after them. */
  public int Unpack(
      byte[] inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype)
      throws MPIException {
    int size = Calls.given("Unpack", "the packed array", inbuf).length;
    return local(
        "Unpack",
        () -> Packing.unpack(inbuf, size, position, Items.of(outbuf, offset, outcount, datatype)));
  }
}
