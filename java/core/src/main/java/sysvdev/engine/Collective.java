package sysvdev.engine;

/** A collective on buffers. The ordinals are part of the {@link Protocol}. */
public enum Collective {
  /** Copies the root's block to every other member. */
  BCAST,
  /** Collects a block from each member at the root. */
  GATHER,
  /** Deals the root's blocks out. */
  SCATTER,
  /** Collects a block from each member at every member. */
  ALLGATHER,
  /** Passes a block from each member to each member. */
  ALLTOALL,
  /** Combines the members' blocks, element by element, at the root. */
  REDUCE,
  /** Combines the members' blocks at every member. */
  ALLREDUCE,
  /** Combines each member's block for member i at member i. */
  REDUCE_SCATTER,
  /** Combines the blocks of members 0 to i at member i. */
  SCAN;

  /**
   * Counts the blocks of a member's send buffer.
   *
   * @param isRoot whether the member is the root
   * @param size the number of members
   * @return 0 if the buffer is ignored
   */
  public int blocksSent(boolean isRoot, int size) {
    if (!isRoot && (this == BCAST || this == SCATTER)) {
      return 0;
    }
    return this == SCATTER || this == ALLTOALL || this == REDUCE_SCATTER ? size : 1;
  }

  /**
   * Counts the blocks of a member's receive buffer.
   *
   * @param isRoot whether the member is the root
   * @param size the number of members
   * @return 0 if the buffer is ignored
   */
  public int blocksReceived(boolean isRoot, int size) {
    if (isRoot ? this == BCAST : this == GATHER || this == REDUCE) {
      return 0;
    }
    return this == GATHER || this == ALLGATHER || this == ALLTOALL ? size : 1;
  }
}
