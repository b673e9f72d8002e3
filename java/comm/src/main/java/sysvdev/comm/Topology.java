package sysvdev.comm;

/** How the ranks of a communicator are arranged. A topology is immutable. */
public sealed interface Topology permits CartTopology, GraphTopology {
  /** Returns the number of ranks that it arranges. */
  int size();

  /** Returns a hash, by which ranks check that they all passed the same topology. */
  int digest();
}
