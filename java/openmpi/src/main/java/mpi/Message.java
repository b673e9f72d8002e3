package mpi;

import java.nio.Buffer;
import java.util.function.Function;
import sysvdev.comm.Channel;
import sysvdev.comm.Communicator;
import sysvdev.comm.MatchedMessage;
import sysvdev.comm.Session;
import sysvdev.engine.Endpoint;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Recorder;

/** A message that a probe has set aside, so that no other thread's receive can take it. */
public final class Message {
  private MatchedMessage<Status> matched;
  private Comm comm;

  /** Creates a null message, for a probe to fill in. */
  public Message() {}

  /** Tells whether there is no message to receive. */
  public boolean isNull() {
    return matched == null;
  }

  /** Tells whether the probe was of {@link MPI#PROC_NULL}. */
  public boolean isNoProc() {
    return matched != null && matched.source() == Channel.PROC_NULL;
  }

  /**
   * Waits for a message, sets it aside, and describes it.
   *
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   * @param comm the communicator to look on
   */
  public Status mProbe(int source, int tag, Comm comm) throws MPIException {
    return probe("mProbe", source, tag, comm, true);
  }

  /**
   * Does what {@link #mProbe} does if that need not wait, and otherwise returns null.
   *
   * @param source the sender's rank, {@link MPI#ANY_SOURCE} or {@link MPI#PROC_NULL}
   * @param tag a number from 0 up that labels the message; a receive or probe may pass {@link
   *     MPI#ANY_TAG}
   * @param comm the communicator to look on
   */
  public Status imProbe(int source, int tag, Comm comm) throws MPIException {
    return probe("imProbe", source, tag, comm, false);
  }

  private Status probe(String call, int source, int tag, Comm on, boolean block)
      throws MPIException {
    comm = Comm.given(call, on);
    matched = on.recorded(call, it -> MatchedMessage.probe(
        it, Wildcards.rank(source), Wildcards.tag(tag), block, Statuses.FACTORY));
    return matched == null ? null : matched.status();
  }

  /**
   * Receives the message.
   *
   * @param buf the data: a primitive array, a matrix or an NIO buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   */
  public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
    return receive("mRecv", on ->
        on.recv(buf, 0, count, type, matched.source(), Endpoint.ANY, false, Statuses.FACTORY));
  }

  /**
   * Starts to receive the message.
   *
   * @param buf the data: a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   */
  public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
    return imRecv((Object) buf, count, type);
  }

  /**
   * Starts to receive the message into an array or a matrix.
   *
   * @param buf the data: a primitive array, a matrix or a direct buffer, used from its element 0
   * @param count the number of items of the datatype
   * @param type the datatype of one item
   */
  public Request imRecv(Object buf, int count, Datatype type) throws MPIException {
    Calls.direct(buf);
    return receive(
        "imRecv", on -> Request.ofReceive(on, buf, count, type, matched.source(), Endpoint.ANY));
  }

  private <T> T receive(String call, Function<Communicator, T> body) throws MPIException {
    if (matched == null) {
      throw Calls.failure(
          call, new MessagingException(ErrorClass.REQUEST, "the message is null; probe first"));
    }
    long start = Recorder.enter();
    try {
      return body.apply(matched.communicator());
    } catch (MessagingException e) {
      throw comm.failure(call, e);
    } finally {
      if (matched.releaseIfTaken()) {
        matched = null;
      }
      Session.leave(start);
    }
  }
}
