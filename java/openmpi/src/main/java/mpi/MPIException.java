package mpi;

/** A failed call, under {@link MPI#ERRORS_RETURN}. The message says what to do about it. */
public final class MPIException extends Exception {
  private static final long serialVersionUID = 1;

  private final int errorClass;

  MPIException(int errorClass, String message, Throwable cause) {
    super(message, cause);
    this.errorClass = errorClass;
  }

  /**
   * Creates an exception of class 0.
   *
   * @param message what went wrong
   */
  public MPIException(String message) {
    super(message);
    errorClass = 0;
  }

  /**
   * Creates an exception of class 0.
   *
   * @param cause what was thrown first
   */
  public MPIException(Throwable cause) {
    super(cause);
    errorClass = 0;
  }

  /** Returns the same as {@link #getErrorClass}. */
  public int getErrorCode() {
    return errorClass;
  }

  /** Returns a constant such as {@link MPI#ERR_RANK}, or 0 outside Init and Finalize. */
  public int getErrorClass() {
    return errorClass;
  }
}
