package mpi;

/** What a failed call does: {@link MPI#ERRORS_RETURN} or {@link MPI#ERRORS_ARE_FATAL}. */
public class Errhandler {
  static final Errhandler RETURN = new Errhandler();
  static final Errhandler FATAL = new Errhandler();

  private Errhandler() {}
}
