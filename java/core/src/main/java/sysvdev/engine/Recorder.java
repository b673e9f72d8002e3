package sysvdev.engine;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells the native recorder of {@code --stats} and {@code --trace} about the program's calls and
 * phases. When both are off, the JIT compiler removes every use.
 */
public final class Recorder {
  /** Where a launcher collects the records. Without it they go to rank 0. */
  private static final String FILE = System.getProperty("sysvdev.record");

  static final boolean STATS = isSet(System.getProperty("sysvdev.stats"));

  /** The file that rank 0 writes, or null. */
  static final String TRACE = System.getProperty("sysvdev.trace");

  /** Whether this job is being recorded. */
  public static final boolean ON = FILE != null || STATS || TRACE != null;

  /** A thread that polls again within this time has done no work meanwhile. */
  private static final long PROMPT_NANOS = 2_000;

  /** What {@link #enter} returns for a call that no other encloses. */
  private static final long OUTERMOST = 1;

  private Recorder() {}

  /** Begins a call that communicates, and returns the value to pass to {@link #leave}. */
  public static long enter() {
    return ON ? Track.enter(System.nanoTime()) : 0;
  }

  /** Ends a call. Its name and line are taken from the stack. */
  public static void leave(int rank, long entered) {
    if (ON && entered == OUTERMOST) {
      Track.OF_THREAD.get().leave(rank);
    }
  }

  /** Begins a phase, and returns what ends it. That is null before Init. */
  public static Runnable beginPhase(String name) {
    Track track = Track.OF_THREAD.get();
    if (!track.findRank()) {
      return null;
    }
    int rank = track.rank;
    long phase = phaseBegan(rank, track.thread, name);
    return () -> phaseEnded(rank, track.thread, phase);
  }

  /** A virtual thread has parked within a call, and may now be on another carrier. */
  static void resume() {
    if (ON) {
      runAs(Thread.currentThread().getId());
    }
  }

  /** Must precede the opening of an endpoint. */
  static void prepare(int rank) {
    if (ON) {
      if (FILE == null && rank == 0) {
        Handover.checkTrace();
      }
      switchOn(FILE, FILE == null ? TRACE != null : Boolean.getBoolean("sysvdev.recordEvents"));
    }
  }

  /** Begins to record a cycle whose endpoint has just opened. */
  static void start(Member member, Endpoint endpoint, Inboxes inboxes) {
    if (ON) {
      // These load many classes, which is not to count in the profile.
      Track.namesOf(CallSite.find());
      ThreadSampler.processorTime(Thread.currentThread());
      boolean isOnOneHost = inboxes.addresses().length == member.size();
      start(member.rank(), isOnOneHost ? 0 : Handover.clockOffset(endpoint));
      Track.join(member.rank());
      ThreadSampler.start(member);
    }
  }

  /** Follows the closing of the endpoint, which has ended the cycle's records. */
  static void finish(Member member) {
    if (ON && FILE == null) {
      Handover.collect(member);
    }
  }

  private static boolean isSet(String value) {
    return value != null && !value.equalsIgnoreCase("false");
  }

  /** What a thread knows of its own recording. */
  private static final class Track {
    static final ThreadLocal<Track> OF_THREAD = ThreadLocal.withInitial(Track::new);

    private static final Map<CallSite, int[]> NAMES = new ConcurrentHashMap<>();

    /** The rank of a thread that has called Init, and of those that it starts. */
    private static final ThreadLocal<Integer> INHERITED_RANK = new InheritableThreadLocal<>();

    /** The rank of any other thread; -1 before Init. */
    private static volatile int latestRank = -1;

    final long thread = Thread.currentThread().getId();
    int rank = -1;
    private boolean isInCall;
    private long leftAt;

    static void join(int rank) {
      INHERITED_RANK.set(rank);
      latestRank = rank;
      OF_THREAD.get().belongTo(rank);
    }

    static long enter(long began) {
      Track track = OF_THREAD.get();
      if (track.isInCall || !track.findRank()) {
        return 0;
      }
      int[] names = namesOf(CallSite.find());
      boolean isPrompt = began - track.leftAt < PROMPT_NANOS;
      entered(track.rank, track.thread, names[0], names[1], System.nanoTime() - began, isPrompt);
      track.isInCall = true;
      return OUTERMOST;
    }

    /** The numbers of the call's name and of its line. */
    static int[] namesOf(CallSite site) {
      return NAMES.computeIfAbsent(site, it -> new int[] {name(it.call()), name(it.line())});
    }

    /** Where ranks are threads, a pool's worker learns only here whose call it has made. */
    void leave(int caller) {
      isInCall = false;
      left(rank, thread);
      if (caller >= 0 && caller != rank) {
        belongTo(caller);
      }
      leftAt = System.nanoTime();
    }

    /** Returns false if no rank has called Init. */
    boolean findRank() {
      if (rank < 0 && latestRank >= 0) {
        Integer inherited = INHERITED_RANK.get();
        belongTo(inherited == null ? latestRank : inherited);
      }
      return rank >= 0;
    }

    private void belongTo(int owner) {
      rank = owner;
      String name = Thread.currentThread().getName();
      nameThread(rank, thread, name.isEmpty() ? "thread " + thread : name);
    }
  }

  private static native void switchOn(String file, boolean withEvents);

  private static native void start(int rank, long clockOffset);

  private static native int name(String text);

  private static native void nameThread(int rank, long thread, String name);

  private static native void runAs(long thread);

  private static native void entered(
      int rank, long thread, int call, int line, long nanosAgo, boolean isPrompt);

  private static native void left(int rank, long thread);

  private static native long phaseBegan(int rank, long thread, String name);

  private static native void phaseEnded(int rank, long thread, long phase);
}
