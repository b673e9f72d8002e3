package sysvdev.io;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A collective read or write. Where the ranks' blocks are short and interleave, the file is cut
 * into windows, which the aggregators take in turn. In each round every aggregator learns all
 * ranks' blocks in one window, and reads or writes them together. Otherwise each rank does its own.
 */
final class TwoPhase {
  private static final long NOWHERE = Long.MAX_VALUE;

  /** What a rank tells all at the start: its first place, the one after its last, and its wish. */
  private static final int FIRST = 0;

  private static final int END = 1;
  private static final int WISH = 2;

  /** The wishes, of which the greatest counts. */
  private static final int EITHER = 0;

  private static final int TOGETHER = 1;
  private static final int ALONE = 2;

  /** In a round each rank sends each a header of ints. It begins with the lengths for that rank. */
  private static final int WORDS = 0;

  private static final int BYTES = 1;

  /** The sender's next place, in two halves. */
  private static final int NEXT = 2;

  /** The most words that the sender has for any rank. */
  private static final int MOST_WORDS = 4;

  /** The first words themselves. A regular view has at most three series in a window. */
  private static final int INLINE = 5;

  private static final int INLINE_WORDS = 3 * BlockList.WORDS;
  private static final int HEADER_INTS = INLINE + INLINE_WORDS;

  private final Peers peers;
  private final FileAccess access;
  private final Outcome outcome;
  private final int window;
  private final int aggregators;

  /** By rank: the words and bytes of this rank's blocks for it, and of its blocks for this rank. */
  private final int[] ownWords;

  private final int[] ownBytes;
  private final int[] gatheredWords;
  private final int[] gatheredBytes;

  /** The first position that no round has covered. */
  private long position;

  private TwoPhase(Peers peers, FileAccess access, Outcome outcome) {
    this.peers = peers;
    this.access = access;
    this.outcome = outcome;
    window = access.hints.window();
    aggregators = access.hints.aggregators();
    ownWords = new int[peers.size];
    ownBytes = new int[peers.size];
    gatheredWords = new int[peers.size];
    gatheredBytes = new int[peers.size];
    position = access.from;
  }

  /**
   * Returns the number of this rank's bytes, or throws on all ranks if one has failed. The access
   * is null on a rank whose outcome is a failure already.
   */
  static long run(Peers peers, Peers.Step step, FileAccess access, Outcome outcome) {
    long[] own = {NOWHERE, 0, EITHER};
    outcome.attempt(() -> describe(access, own));
    Peers.Answers all = peers.agree(step, outcome, own);
    if (all.max(WISH) == TOGETHER && interleave(all.column(FIRST), all.column(END))) {
      TwoPhase rounds = new TwoPhase(peers, access, outcome);
      try (Scratch scratch = Scratch.borrow()) {
        for (long place = all.min(FIRST); place != NOWHERE; ) {
          place = rounds.round(place / rounds.window, scratch);
        }
      }
    } else {
      outcome.attempt(access::runAlone);
    }
    peers.agree(step, outcome);
    return access.bytes();
  }

  private static void describe(FileAccess access, long[] own) {
    if (access.isAtomic) {
      own[WISH] = ALONE;
      return;
    }
    access.stopAtEndOfFile();
    if (access.bytes() > 0) {
      View view = access.view;
      own[FIRST] = view.low(access.from, access.to);
      own[END] = view.high(access.from, access.to);
      int wish = access.isFinelyScattered() ? TOGETHER : EITHER;
      own[WISH] = view.isAscending(access.from, access.to) ? wish : ALONE;
    }
  }

  /** Tells whether some ranges overlap. Empty ones sort last by their start and first by end. */
  private static boolean interleave(long[] firsts, long[] ends) {
    Arrays.sort(firsts);
    Arrays.sort(ends);
    int empty = 0;
    while (empty < ends.length && ends[empty] == 0) {
      empty++;
    }
    for (int i = 1; empty + i < ends.length; i++) {
      if (firsts[i] < ends[empty + i - 1]) {
        return true;
      }
    }
    return false;
  }

  /** A window always has the same aggregator. They are spread over the ranks, and so the hosts. */
  private int aggregatorOf(long number) {
    return (int) (number % aggregators * peers.size / aggregators);
  }

  /** Does a window for each aggregator, from a number on. Returns the next place of any rank. */
  private long round(long firstWindow, Scratch scratch) {
    long first = position;
    long base = 0;
    int[] wordStarts = new int[peers.size];
    int[] byteStarts = new int[peers.size];
    BlockList blocks = scratch.blocks;
    blocks.resize(0);
    for (long number = firstWindow; number < firstWindow + aggregators; number++) {
      int aggregator = aggregatorOf(number);
      long end = access.view.firstFrom((number + 1) * window, position, access.to);
      wordStarts[aggregator] = blocks.used;
      byteStarts[aggregator] = (int) (position - first);
      if (position < end) {
        access.view.walk(number * window, position, end, blocks);
      }
      ownWords[aggregator] = blocks.used - wordStarts[aggregator];
      ownBytes[aggregator] = (int) (end - position);
      position = end;
      base = aggregator == peers.rank ? number * window : base;
    }
    int[] headers = peers.deal(headers(blocks, wordStarts));
    long next = gatherBlocks(headers, wordStarts, scratch);
    moveData(first, base, byteStarts, scratch);
    return next;
  }

  private int[] headers(BlockList blocks, int[] starts) {
    long next = position < access.to ? access.view.place(position) : NOWHERE;
    int most = 0;
    for (int words : ownWords) {
      most = Math.max(most, words);
    }
    int[] headers = new int[HEADER_INTS * peers.size];
    for (int rank = 0, at = 0; rank < peers.size; rank++, at += HEADER_INTS) {
      headers[at + WORDS] = ownWords[rank];
      headers[at + BYTES] = ownBytes[rank];
      headers[at + NEXT] = (int) (next >>> Integer.SIZE);
      headers[at + NEXT + 1] = (int) next;
      headers[at + MOST_WORDS] = most;
      int inline = Math.min(ownWords[rank], INLINE_WORDS);
      System.arraycopy(blocks.words, starts[rank], headers, at + INLINE, inline);
    }
    return headers;
  }

  /** Collects all ranks' blocks in this rank's window, and returns the next place of any rank. */
  private long gatherBlocks(int[] headers, int[] starts, Scratch scratch) {
    long next = NOWHERE;
    int most = 0;
    for (int rank = 0, at = 0; rank < peers.size; rank++, at += HEADER_INTS) {
      gatheredWords[rank] = headers[at + WORDS];
      gatheredBytes[rank] = headers[at + BYTES];
      long upper = (long) headers[at + NEXT] << Integer.SIZE;
      next = Math.min(next, upper | Integer.toUnsignedLong(headers[at + NEXT + 1]));
      most = Math.max(most, headers[at + MOST_WORDS]);
    }
    BlockList all = scratch.gatheredBlocks;
    all.resize(Peers.sum(gatheredWords));
    if (most > INLINE_WORDS) {
      peers.deal(Peers.INT, scratch.blocks.words, ownWords, starts, all.words, gatheredWords, null);
      return next;
    }
    for (int rank = 0, used = 0; rank < peers.size; used += gatheredWords[rank++]) {
      System.arraycopy(headers, rank * HEADER_INTS + INLINE, all.words, used, gatheredWords[rank]);
    }
    return next;
  }

  /** A rank whose file has failed goes on with the exchanges, so that nobody waits for it. */
  private void moveData(long first, long base, int[] starts, Scratch scratch) {
    ByteBuffer own = access.begin(first, position, scratch);
    ByteBuffer all = scratch.gathered.of(Peers.sum(gatheredBytes));
    if (access.writes) {
      peers.deal(Peers.BYTE, own, ownBytes, starts, all, gatheredBytes, null);
    }
    if (scratch.gatheredBlocks.used > 0) {
      outcome.attempt(() -> Sieve.move(access, base, scratch.gatheredBlocks, all, scratch));
    }
    if (!access.writes) {
      peers.deal(Peers.BYTE, all, gatheredBytes, null, own, ownBytes, starts);
    }
    access.finish(first, position, scratch);
  }
}
