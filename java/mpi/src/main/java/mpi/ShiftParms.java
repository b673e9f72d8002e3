package mpi;

/** The neighbours in a shift along a grid. Past an edge they are {@link MPI#PROC_NULL}. */
public class ShiftParms {
  /** The rank to receive from. */
  public int rank_source;

  /** The rank to send to. */
  public int rank_dest;

  ShiftParms(int source, int dest) {
    rank_source = source;
    rank_dest = dest;
  }
}
