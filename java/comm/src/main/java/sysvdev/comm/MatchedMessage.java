package sysvdev.comm;

import sysvdev.engine.Endpoint;

/**
 * A message that a matched probe has claimed. The endpoint has moved it to a context of its own,
 * where an ordinary receive takes it and no other can.
 *
 * @param <S> the API's status
 */
public final class MatchedMessage<S> {
  private final Communicator origin;

  /** Null in the message of PROC_NULL. */
  private final Communicator claim;

  private final int source;
  private final S status;

  private MatchedMessage(Communicator origin, Communicator claim, int source, S status) {
    this.origin = origin;
    this.claim = claim;
    this.source = source;
    this.status = status;
  }

  /** Returns null if there is no such message and the call is not to block. */
  public static <S> MatchedMessage<S> probe(
      Communicator on, int source, int tag, boolean block, StatusFactory<S> statuses) {
    int sender = on.sender(source, tag);
    if (sender == Channel.PROC_NULL) {
      return new MatchedMessage<>(on, null, sender, statuses.ofProcNull());
    }
    // Another thread may take the message between the probe and the claim.
    while (on.endpoint.probe(sender, tag, on.context, block) != null) {
      Communicator claim = spareClaim(on);
      int from = on.endpoint.claim(sender, tag, on.context, claim.context);
      if (from >= 0) {
        int rank = on.team.rankOf(from);
        claim.errorsAreFatal = on.errorsAreFatal;
        S status = claim.probe(rank, Endpoint.ANY, false, statuses);
        return new MatchedMessage<>(on, claim, rank, status);
      }
      on.spareClaims.add(claim);
    }
    return null;
  }

  private static Communicator spareClaim(Communicator on) {
    Communicator spare = on.spareClaims.poll();
    if (spare != null) {
      return spare;
    }
    int[] ranks = on.jobRanks();
    return new Communicator(
        on.session, on, null, on.name, on.endpoint.newContext(), ranks, new int[ranks.length]);
  }

  public S status() {
    return status;
  }

  /** Returns the communicator on which a receive from {@link #source} with any tag takes it. */
  public Communicator communicator() {
    return (claim == null ? origin : claim).inOpenSession();
  }

  public int source() {
    return source;
  }

  /** Call this after a receive, even a failed one. It tells whether that has taken the message. */
  public boolean releaseIfTaken() {
    if (claim == null || !claim.session.open) {
      return true;
    }
    if (claim.probe(source, Endpoint.ANY, false, ElementCount.FACTORY) != null) {
      return false;
    }
    if (origin.isFreed()) {
      claim.free();
    } else {
      origin.spareClaims.add(claim);
    }
    return true;
  }
}
