package mpi;

import sysvdev.comm.Counts;
import sysvdev.engine.Element;
import sysvdev.engine.MessagingException;

/** What a receive, probe or request found. Its fields include {@code source} and {@code tag}. */
public class Status extends mpjdev.Status implements Freeable {
  boolean cancelled;

  /** Creates a status that describes no message. */
  public Status() {}

  /**
   * Copies a status.
   *
   * @param status the status to copy
   */
  public Status(mpjdev.Status status) {
    copy(status);
  }

  Status(int source, int tag) {
    this.source = source;
    this.tag = tag;
    index = Counts.UNDEFINED;
  }

  final void copy(mpjdev.Status status) {
    source = status.source;
    tag = status.tag;
    index = status.index;
    count = status.count;
    countInBytes = status.countInBytes;
    numEls = status.numEls;
    type = status.type;
    srcID = status.srcID;
    cancelled = status instanceof Status full && full.cancelled;
  }

  /**
   * Returns the number of items in the message, or {@link MPI#UNDEFINED} if it is not whole.
   *
   * @param datatype the datatype of the receive, or another of its base type
   */
  public int Get_count(Datatype datatype) throws MPIException {
    int elements = elements("Get_count", datatype);
    return Counts.items(elements, Datatype.map("Get_count", datatype).layout().size());
  }

  /**
   * Returns the number of the datatype's base elements in the message.
   *
   * @param datatype the datatype of the receive, or another of its base type
   */
  public int Get_elements(Datatype datatype) throws MPIException {
    return elements("Get_elements", datatype);
  }

  private int elements(String call, Datatype datatype) {
    Element wanted = Datatype.map(call, datatype).layout().element();
    if (type == null || type == Statuses.typeOf(wanted)) {
      return numEls;
    }
    try {
      return Counts.elements(Statuses.elementOf(type), numEls, countInBytes, datatype);
    } catch (MessagingException e) {
      throw Calls.failure(call, e, null);
    }
  }

  /** Tells whether {@link Request#Cancel} withdrew the request, so that no message was passed. */
  public boolean Test_cancelled() throws MPIException {
    return cancelled;
  }

  /** Exists for programs that call it; a status holds nothing to release. */
  @Override
  public void free() {}
}
