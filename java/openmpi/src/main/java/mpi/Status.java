package mpi;

import sysvdev.comm.Counts;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** What a receive, a probe or a call on a file has found. */
public final class Status {
  private final int source;
  private final int tag;
  private long bytes;
  private boolean cancelled;
  int index;

  Status(int source, int tag, long bytes, boolean cancelled) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
    this.cancelled = cancelled;
  }

  /** Describes a transfer that has no sender, as from a file. */
  static Status ofBytes(long bytes) {
    return new Status(MPI.ANY_SOURCE, MPI.ANY_TAG, bytes, false);
  }

  /**
   * Returns the number of items, or {@link MPI#UNDEFINED} if the last one is partial.
   *
   * @param type the datatype of one item
   */
  public int getCount(Datatype type) throws MPIException {
    try {
      int size = Datatype.map(type).layout().size();
      return size == 0 ? 0 : Wildcards.result(Counts.items(bytes, size));
    } catch (MessagingException e) {
      throw Calls.failure("getCount", e);
    }
  }

  /**
   * Returns the number of basic elements, such as the fields of structs, or UNDEFINED.
   *
   * @param type the datatype of one item
   */
  public int getElements(Datatype type) throws MPIException {
    return Wildcards.result(Counts.orUndefined(getElementsX(type).getCount()));
  }

  /**
   * Does what {@link #getElements} does, for counts past 2^31.
   *
   * @param type the datatype of one item
   */
  public Count getElementsX(Datatype type) throws MPIException {
    long elements =
        Calls.get("getElements", () -> Datatype.map(type).signature().elementsIn(bytes));
    return new Count(elements == Counts.UNDEFINED ? MPI.UNDEFINED : elements);
  }

  /**
   * Sets what {@link #getElements} returns.
   *
   * @param type the datatype of one item
   * @param count the number of basic elements
   */
  public void setElements(Datatype type, int count) throws MPIException {
    setElementsX(type, new Count(count));
  }

  /**
   * Sets what {@link #getElementsX} returns.
   *
   * @param type the datatype of one item
   * @param count the number of basic elements
   */
  public void setElementsX(Datatype type, Count count) throws MPIException {
    bytes = Calls.get("setElements", () -> {
      long elements = Calls.given("the count", count).getCount();
      if (elements < 0) {
        throw new MessagingException(
            ErrorClass.COUNT, "the count is " + elements + "; pass 0 or more");
      }
      return Math.max(0, Datatype.map(type).signature().bytesOf(elements));
    });
  }

  /** Tells whether {@link Request#cancel} has withdrawn the send or receive. */
  public boolean isCancelled() throws MPIException {
    return cancelled;
  }

  /**
   * Sets what {@link #isCancelled} returns.
   *
   * @param flag the new answer
   */
  public void setCancelled(boolean flag) throws MPIException {
    cancelled = flag;
  }

  /** Returns the sender's rank. */
  public int getSource() {
    return source;
  }

  /** Returns the message's tag. */
  public int getTag() {
    return tag;
  }

  /** Returns {@link MPI#SUCCESS}, since a call that fails gives no status. */
  public int getError() {
    return MPI.SUCCESS;
  }

  /** Returns the request's place in the array of a call that waits for any or some, or else 0. */
  public int getIndex() {
    return index;
  }
}
