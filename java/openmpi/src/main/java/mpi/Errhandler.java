package mpi;

/** What a failed call does: one of the constants {@code ERRORS_} of {@link MPI}. */
public final class Errhandler {
  Errhandler() {}
}
