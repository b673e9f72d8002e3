package sysvdev.engine;

import static sysvdev.engine.Protocol.PEER_WORDS;

import java.util.Arrays;
import java.util.List;

/** One rank's part in its job, for one cycle from Init to Finalize. */
public final class Member {
  /** The rank, the number of ranks and the device's name come before the user's arguments. */
  private static final int LEADING = 3;

  /** What programs for MPJ Express put there when they make up the arguments of Init. */
  private static final List<String> DEVICES =
      List.of(RankHandle.DEVICE, "multicore", "smpdev", "niodev", "hybdev", "mxdev", "native");

  private final RankHandle rankHandle;
  private final String[] userArguments;

  private Member(RankHandle rankHandle, String[] userArguments) {
    this.rankHandle = rankHandle;
    this.userArguments = userArguments;
  }

  /**
   * Finds the job of the calling rank, however it was started, and begins a cycle in it.
   *
   * @param args the arguments of {@code main}, or null
   * @param mayStartRanks whether {@code -Dsysvdev.np=N} may start the other ranks from here
   * @throws MessagingException with instructions, if this program was not started as a rank
   */
  public static Member join(String[] args, boolean mayStartRanks) {
    String[] words = args == null ? new String[0] : args;
    boolean hasLeading = words.length >= LEADING && words[2] != null && DEVICES.contains(words[2]);
    String[] own = Arrays.copyOfRange(words, hasLeading ? LEADING : 0, words.length);
    RankHandle rankHandle = RankHandle.assigned(mayStartRanks ? words : null);
    if (rankHandle == null && hasLeading && words[2].equals(RankHandle.DEVICE)) {
      rankHandle = RankHandle.byHand(words[0], words[1], own);
    }
    if (rankHandle == null) {
      throw new MessagingException("this program was not started as a rank of a job. Run it with"
          + " `sysvrun -np 4 Main`" + (mayStartRanks ? ", with `java -Dsysvdev.np=4 Main`" : "")
          + ", or once for each rank with `java Main RANK NP sysvdev`");
    }
    if (hasLeading) {
      // Under -Dsysvdev.np every rank has been given the same placeholders.
      words[0] = Integer.toString(rankHandle.rank());
      words[1] = Integer.toString(rankHandle.size());
    }
    return begin(rankHandle, own);
  }

  /** Does the same for a program that {@code mpirun} may have started, or that may run alone. */
  public static Member joinOrRunAlone(String[] args) {
    RankHandle rankHandle = RankHandle.assigned(args == null ? new String[0] : args);
    if (rankHandle == null) {
      rankHandle = RankHandle.ofTask();
    }
    return begin(rankHandle == null ? RankHandle.alone() : rankHandle, new String[0]);
  }

  private static Member begin(RankHandle rankHandle, String[] own) {
    RankStreams.install(rankHandle);
    Recorder.prepare(rankHandle.rank());
    beginCycle(rankHandle.handle());
    rankHandle.watchMain();
    return new Member(rankHandle, own);
  }

  /** Returns the name of this host, without asking a name server. It needs no job. */
  public static String hostName() {
    NativeLibrary.load();
    return readHostName();
  }

  /** Returns this rank's number, from 0. */
  public int rank() {
    return rankHandle.rank();
  }

  /** Returns the number of ranks in the job. */
  public int size() {
    return rankHandle.size();
  }

  /** Returns the arguments that follow the rank, the number of ranks and the device's name. */
  public String[] userArguments() {
    return userArguments.clone();
  }

  /** Ends the whole job with this exit status, and never returns. */
  public void abort(int status) {
    rankHandle.abort(status);
  }

  /** Gives the front's Finalize, to be called if the program ends well and has not called it. */
  public void oweFinalize(Runnable finalizer) {
    rankHandle.finalizeWith(finalizer);
  }

  /** Says that Finalize has been called. */
  public void beginFinalize() {
    rankHandle.finalizeWith(null);
  }

  /** Returns whether another thread of this rank's program could still send. */
  public boolean hasOtherThreads() {
    return !rankHandle.otherThreads().isEmpty();
  }

  List<Thread> otherThreads() {
    return rankHandle.otherThreads();
  }

  /** Begins a further cycle, after this one's endpoint has closed. */
  void beginCycle() {
    beginCycle(handle());
  }

  /** Waits for every rank, and returns the UUID and inbox of each, as {@link Protocol} says. */
  long[] exchange(int inboxId) {
    long[] table = new long[PEER_WORDS * size()];
    exchange(handle(), inboxId, table);
    return table;
  }

  /** Waits until every rank has attached every inbox. */
  void confirm() {
    confirmInboxes(handle());
  }

  /** Tells the other ranks not to wait for this one, whose start-up has failed. */
  void abandon(String why) {
    rankHandle.gaveUp(why);
  }

  long handle() {
    return rankHandle.handle();
  }

  private static native String readHostName();

  private static native void beginCycle(long rankHandle);

  private static native void exchange(long rankHandle, int inboxId, long[] table);

  private static native void confirmInboxes(long rankHandle);
}
