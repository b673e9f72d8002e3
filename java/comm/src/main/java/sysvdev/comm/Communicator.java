package sysvdev.comm;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Team;

/**
 * A communicator: a channel with attributes, an error handler and perhaps a topology. An API checks
 * it with {@link #usable} or {@link #queryable} at the start of each call.
 */
public class Communicator extends Channel {
  /** Null to follow {@link Session#errorsAreFatal}. */
  Boolean errorsAreFatal;

  /** Null, or the arrays of the last reduction by a user-defined operation. */
  UserReduction lastReduction;

  /** Null unless a non-blocking call has made it, and it has not been used yet. */
  Duplication unfinished;

  private final Topology topology;
  private final boolean predefined;
  private final Attributes attributes = new Attributes();
  private boolean freed;

  /** Made at first use. */
  private SubsetCalls subsets;

  /** Those of {@link MatchedMessage} that are free for the next one. */
  final Queue<Communicator> spareClaims = new ConcurrentLinkedQueue<>();

  /** The parent is null in a predefined communicator. The topology may be null. */
  Communicator(
      Session session, Communicator parent, Topology topology,
      String name, int context, int[] ranks, int[] contexts) {
    super(session, name, context, ranks, contexts);
    this.topology = topology;
    predefined = parent == null;
    errorsAreFatal = predefined ? null : parent.errorsAreFatal;
  }

  /** Call this first in a session: it relies on every rank's first context being the same. */
  public static Communicator world(Session session) {
    int context = session.endpoint.newContext();
    int[] ranks = new int[session.endpoint.size()];
    int[] contexts = new int[ranks.length];
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] = i;
      contexts[i] = context;
    }
    return new Communicator(session, null, null, "COMM_WORLD", context, ranks, contexts);
  }

  public static Communicator self(Session session) {
    int context = session.endpoint.newContext();
    int[] ranks = {session.endpoint.rank()};
    int[] contexts = {context};
    return new Communicator(session, null, null, "COMM_SELF", context, ranks, contexts);
  }

  /** Returns a communicator if it can communicate, or throws. Null stands for one before Init. */
  public static Communicator usable(Communicator communicator) {
    if (communicator == null) {
      throw Session.notOpen();
    }
    if (communicator.freed) {
      throw new MessagingException(
          ErrorClass.COMM, "the communicator has been freed; free it after its last use");
    }
    Duplication unfinished = communicator.inOpenSession().unfinished;
    return unfinished == null ? communicator : unfinished.finish();
  }

  /** Like {@link #usable}, for queries. They still answer after Finalize, as programs expect. */
  public static Communicator queryable(Communicator communicator) {
    return communicator == null || communicator.freed ? usable(communicator) : communicator;
  }

  /** For requests, which outlive the communicator but not the session. */
  final Communicator inOpenSession() {
    if (!session.open) {
      throw Session.notOpen();
    }
    return this;
  }

  /** Numbers a collective call. It must come first, and the call must end in giveUp if it fails. */
  final Team begin() {
    Team everyone = everyone().team;
    everyone.begin();
    return everyone;
  }

  /** Runs a collective call. If it fails here, it fails on the ranks that need this one too. */
  final <T> T collective(String call, Supplier<T> body) {
    Team everyone = begin();
    try {
      return body.get();
    } catch (RuntimeException | Error e) {
      everyone.giveUp(call, e);
      throw e;
    }
  }

  final synchronized SubsetCalls subsets() {
    if (subsets == null) {
      subsets = new SubsetCalls(this);
    }
    return subsets;
  }

  /** Returns the channel of all ranks that take part in this communicator's collectives. */
  Channel everyone() {
    return this;
  }

  /** Returns the number of ranks in the caller's group. */
  public int size() {
    return team.size();
  }

  /** Returns the caller's rank. */
  public int rank() {
    return team.rank();
  }

  /** Returns the job ranks of the caller's group. Do not write to the array. */
  public int[] localRanks() {
    return jobRanks();
  }

  /** Returns the number of ranks that can be sent to. */
  public final int remoteSize() {
    return team.size();
  }

  /** Returns the job ranks of those that can be sent to. */
  public final int[] remoteRanks() {
    return jobRanks();
  }

  /** Returns the caller's rank in the job. */
  public final int jobRank() {
    return endpoint.rank();
  }

  /** Returns the caller's rank if it is among the first so many, and otherwise UNDEFINED. */
  final int rankAmong(int first) {
    return rank() < first ? rank() : Counts.UNDEFINED;
  }

  /** Returns the topology, or null. */
  public final Topology topology() {
    return topology;
  }

  public final Attributes attributes() {
    return attributes;
  }

  /** Sets whether errors end the job, here and in communicators made from this one later. */
  public final void setErrorsAreFatal(boolean fatal) {
    errorsAreFatal = fatal;
  }

  /** Returns {@link Groups#IDENT}, {@code CONGRUENT}, {@code SIMILAR} or {@code UNEQUAL}. */
  public final int compare(Communicator other) {
    if (this == other) {
      return Groups.IDENT;
    }
    // IDENT, SIMILAR and UNEQUAL are in ascending order.
    int groups =
        Math.max(
            Groups.compare(localRanks(), other.localRanks()),
            Groups.compare(jobRanks(), other.jobRanks()));
    return groups == Groups.IDENT ? Groups.CONGRUENT : groups;
  }

  /** Makes a communicator with the same ranks and topology, within a collective call. */
  Communicator duplicate(String call) {
    ContextExchange exchange = new ContextExchange(this, 0, 0);
    return exchange.open(this, topology, call, exchange.ranks(rank -> true));
  }

  /** Does the same locally, but leaves the contexts of the ranks to a {@link Duplication}. */
  Communicator blankCopy(String call) {
    return new Communicator(
        session, this, topology, ContextExchange.name(call, this), endpoint.newContext(),
        jobRanks(), new int[size()]);
  }

  /** Releases the communicator. Requests under way still complete. */
  public void free() {
    if (predefined) {
      throw new MessagingException(ErrorClass.COMM, name + " is predefined; free only your own");
    }
    freed = true;
    team.free();
    spareClaims.forEach(Communicator::free);
    if (subsets != null) {
      subsets.free();
    }
  }

  public final boolean isFreed() {
    return freed;
  }
}
