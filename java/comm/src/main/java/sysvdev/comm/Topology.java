package sysvdev.comm;

/** How the ranks of a communicator are arranged. A topology is immutable. */
public sealed interface Topology permits CartTopology, GraphTopology, DistGraphTopology {
  /** Returns the number of ranks that it arranges. */
  int size();

  /** Returns a hash, by which ranks check that they all passed the same topology. */
  int digest();

  /** Returns the ranks from which a rank receives in a neighbourhood collective, or PROC_NULL. */
  int[] sources(int rank);

  /** Returns the ranks to which it sends. */
  default int[] destinations(int rank) {
    return sources(rank);
  }
}
