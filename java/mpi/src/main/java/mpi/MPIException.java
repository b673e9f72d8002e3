package mpi;

import mpjdev.MPJDevException;

/** A failed call. It is unchecked, and names the rank, the call, the values and the remedy. */
public class MPIException extends MPJDevException {
  private static final long serialVersionUID = 1;

  /** Creates an exception without a message. */
  public MPIException() {}

  /** Creates an exception with a message. */
  public MPIException(String message) {
    super(message);
  }

  /** Creates an exception that wraps another. */
  public MPIException(Throwable cause) {
    super(cause);
  }
}
