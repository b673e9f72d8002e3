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
  SCAN,
  /** Combines the blocks of members 0 to i - 1 at member i. */
  EXSCAN,
  /** Passes one block to each neighbour, and collects a block from each. */
  NEIGHBOR_ALLGATHER,
  /** Passes a block of its own to each neighbour, and collects a block from each. */
  NEIGHBOR_ALLTOALL;

  /**
   * Tells whether one member has a part of its own.
   *
   * @return true if the call names a root
   */
  public boolean hasRoot() {
    return this == BCAST || this == GATHER || this == SCATTER || this == REDUCE;
  }

  /**
   * Tells whether the call follows a topology.
   *
   * @return true for a neighbourhood collective
   */
  public boolean isAmongNeighbours() {
    return this == NEIGHBOR_ALLGATHER || this == NEIGHBOR_ALLTOALL;
  }

  /**
   * Tells whether a sender has a block for each receiver.
   *
   * @return false if it has one block
   */
  public boolean sendsMany() {
    return this == SCATTER || this == ALLTOALL || this == REDUCE_SCATTER
        || this == NEIGHBOR_ALLTOALL;
  }

  /**
   * Tells whether a receiver has a block for each sender.
   *
   * @return false if it has one block
   */
  public boolean receivesMany() {
    return this == GATHER || this == ALLGATHER || this == ALLTOALL || isAmongNeighbours();
  }

  /**
   * Counts the blocks of a member's send buffer.
   *
   * @param isRoot whether the member is the root, or the first if there is none
   * @param size the number of members, or of neighbours
   * @return 0 if the buffer is ignored
   */
  public int blocksSent(boolean isRoot, int size) {
    if (!isRoot && (this == BCAST || this == SCATTER)) {
      return 0;
    }
    return sendsMany() ? size : 1;
  }

  /**
   * Counts the blocks of a member's receive buffer.
   *
   * @param isRoot whether the member is the root, or the first if there is none
   * @param size the number of members, or of neighbours
   * @return 0 if the buffer is ignored
   */
  public int blocksReceived(boolean isRoot, int size) {
    if (isRoot ? this == BCAST || this == EXSCAN : this == GATHER || this == REDUCE) {
      return 0;
    }
    return receivesMany() ? size : 1;
  }
}
