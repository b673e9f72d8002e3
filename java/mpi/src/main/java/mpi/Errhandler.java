package mpi;

import sysvdev.comm.Communicator;
import sysvdev.comm.Errors;

/** What a failed call does: {@link MPI#ERRORS_RETURN} or {@link MPI#ERRORS_ARE_FATAL}. */
public class Errhandler {
  static final Errhandler RETURN = new Errhandler();
  static final Errhandler FATAL = new Errhandler();

  private Errhandler() {}

  /** Returns the handler that applies to a communicator, or with null to calls that have none. */
  static Errhandler of(Communicator communicator) {
    return Errors.areFatal(communicator) ? FATAL : RETURN;
  }
}
