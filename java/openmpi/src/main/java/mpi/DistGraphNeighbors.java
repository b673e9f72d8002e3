package mpi;

/** The caller's edges in a distributed graph. Without weights, each weighs 0. */
public final class DistGraphNeighbors {
  private final int[] sources;
  private final int[] sourceWeights;
  private final int[] destinations;
  private final int[] destinationWeights;

  DistGraphNeighbors(
      int[] sources, int[] sourceWeights, int[] destinations, int[] destinationWeights) {
    this.sources = sources;
    this.sourceWeights = sourceWeights;
    this.destinations = destinations;
    this.destinationWeights = destinationWeights;
  }

  /** Returns the number of edges that end here. */
  public int getInDegree() {
    return sources.length;
  }

  /** Returns the number of edges that start here. */
  public int getOutDegree() {
    return destinations.length;
  }

  /** Tells whether the graph was given weights. */
  public boolean isWeighted() {
    return sourceWeights != null;
  }

  /**
   * Returns the rank at which an incoming edge starts.
   *
   * @param i the edge's place, from 0
   */
  public int getSource(int i) {
    return sources[i];
  }

  /**
   * Returns the weight of an incoming edge.
   *
   * @param i the edge's place, from 0
   */
  public int getSourceWeight(int i) {
    return isWeighted() ? sourceWeights[i] : 0;
  }

  /**
   * Returns the rank at which an outgoing edge ends.
   *
   * @param i the edge's place, from 0
   */
  public int getDestination(int i) {
    return destinations[i];
  }

  /**
   * Returns the weight of an outgoing edge.
   *
   * @param i the edge's place, from 0
   */
  public int getDestinationWeight(int i) {
    return isWeighted() ? destinationWeights[i] : 0;
  }
}
