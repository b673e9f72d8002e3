package mpi;

/** A handle that a program may give up. */
interface Freeable {
  void free() throws MPIException;
}
