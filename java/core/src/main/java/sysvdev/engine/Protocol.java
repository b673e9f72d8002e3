package sysvdev.engine;

/**
 * The numbers that Java and the native library must agree on. {@code build.rs} turns each into a
 * Rust constant of the same name, and does likewise for the ordinals of {@link Element}, {@link
 * Reduction} and {@link Collective}. So a value must be an expression that means the same in both
 * languages. The compiler inlines them all, and this class is never loaded.
 */
public final class Protocol {
  // An endpoint's handle is an address, with flags for one call in its low bits.

  /** The thread is virtual. */
  static final int MAY_NOT_BLOCK = 1;
  /** The virtual thread has parked, and repeats its call. */
  static final int RESUMED = 1 << 1;
  static final int INTERRUPTIBLE = 1 << 2;

  // A buffer's form is the code of its element plus flags. With no flag, the base is an array.

  /** The width of the code of an element, a collective or a reduction. */
  static final int CODE_BITS = 4;
  static final int DIRECT = 1 << CODE_BITS;
  /** There is no base, and no byte is touched. */
  static final int EMPTY = DIRECT << 1;
  /** The byte order is not the machine's. */
  static final int SWAPPED = DIRECT << 2;
  /** The base is the {@link Rows} of a matrix. */
  static final int ROWS = DIRECT << 3;
  /** Two bits of width: a direct base or a row has elements of {@code 1 << width} bytes. */
  static final int WIDTH_SHIFT = CODE_BITS + 4;
  /** Above those flags, a region has its number of blocks, and a send or receive has its mode. */
  static final int FORM_BITS = WIDTH_SHIFT + 2;
  static final int SYNCHRONOUS = 1 << FORM_BITS;
  static final int NON_BLOCKING = SYNCHRONOUS << 1;
  static final int MAY_REFUSE = SYNCHRONOUS << 2;

  /** The width of a message's length in bytes. */
  static final int LENGTH_BITS = 36;

  // A layout has four words, which count elements, for each series of equal blocks. If the blocks
  // are copies of another layout, the length is the complement of that one's index among the parts.

  static final int SERIES_START = 0;
  static final int SERIES_LENGTH = 1;
  static final int SERIES_REPEAT = 2;
  static final int SERIES_STRIDE = 3;
  static final int SERIES_WORDS = 4;

  // The table of a region of uneven blocks has two words for each block.

  static final int BLOCK_START = 0;
  static final int BLOCK_BYTES = 1;
  static final int BLOCK_WORDS = 2;

  // Where each block has a layout of its own, the table has four.

  static final int BLOCK_FORM = 2;
  static final int BLOCK_PLAN = 3;
  static final int MIXED_BLOCK_WORDS = 4;

  // A table of copies has five words for each series of equal blocks, which lie a stride apart in a
  // matrix and follow one another in native memory. They count bytes.

  static final int COPY_OFFSET = 0;
  static final int COPY_STRIDE = 1;
  static final int COPY_ADDRESS = 2;
  static final int COPY_BYTES = 3;
  static final int COPY_REPEAT = 4;
  static final int COPY_WORDS = 5;

  // Arguments and results of sends and receives.

  /** As a source or a tag. */
  static final int ANY = -2;
  /** As a timeout. */
  static final long FOREVER = 0x7fff_ffff_ffff_ffffL;
  /** In place of a count: the virtual thread must park, and repeat the call. */
  static final int BLOCKED = -1;
  /** The width of the engine's tickets. It ignores the bits above. */
  static final int TICKET_BITS = 61;
  /** The ticket of a send that is complete. */
  static final long DONE = 0;
  /** In place of the ticket of a receive that {@link #MAY_REFUSE}. */
  static final long REFUSED = -1;
  /** In the ticket of a send: its virtual thread must park, and then finish it. */
  static final long UNFINISHED = 1L << (TICKET_BITS + 1);

  // What a test has found.

  static final int PENDING = 0;
  static final int COMPLETE = 1;
  static final int ENDED = 2;

  // An envelope's summary has the outcome in its lowest bits, then the element, the source, the
  // length and the tag.

  static final int DELIVERED = 0;
  static final int CANCELLED = 2;
  /** The virtual thread must park, and wait again. */
  static final int WOULD_BLOCK = 3;
  /** The message did not suit the receive's buffer. */
  static final int DIVERTED = 1;
  static final int SUMMARY_ELEMENT_SHIFT = 2;
  static final int SUMMARY_SOURCE_SHIFT = SUMMARY_ELEMENT_SHIFT + CODE_BITS;
  static final int SUMMARY_BYTES_SHIFT = 16;
  /** In place of the length: it and the immediate are in words of their own. Else that is 0. */
  static final int SEE_WORDS = 0xffff;
  static final int SUMMARY_TAG_SHIFT = 32;

  // A thread's staging is the payload to send, and then results: a few words and a payload each.

  /** The longest payload in either direction. */
  static final int PAYLOAD_BYTES = 4096;
  /** For the uneven blocks of a collective: where each starts and the last ends, as ints. */
  static final int BOUNDS_BYTES = 1152;
  static final int SENT_BOUNDS = PAYLOAD_BYTES;
  static final int RECEIVED_BOUNDS = SENT_BOUNDS + BOUNDS_BYTES;
  /** Not a whole number of pages, since a load waits for a store that agrees with it in a page. */
  static final int FIRST_RESULT = RECEIVED_BOUNDS + BOUNDS_BYTES;
  static final int SUMMARY_WORD = 0;
  static final int BYTES_WORD = 1;
  static final int IMMEDIATE_WORD = 2;
  static final int TICKET_WORD = 3;
  static final int RESULT_PAYLOAD_OFFSET = 64;
  /** The longest payload of a result that is one of several. A lone one's covers the others. */
  static final int RESULT_PAYLOAD_BYTES = 64;
  static final int RESULT_BYTES = RESULT_PAYLOAD_OFFSET + RESULT_PAYLOAD_BYTES;

  // Arguments of collectives.

  /** A call's id is the context, with the call's number above it. */
  static final int CALL_NUMBER_SHIFT = 32;
  /** An operation is the code of the collective, with that of the reduction above it. */
  static final int REDUCTION_SHIFT = CODE_BITS;
  /** In an operation: the send and receive buffers may have bytes in common. */
  static final int SAME_BUFFER = 1 << (2 * CODE_BITS);
  /** In an operation: an Allreduce of two members gives both operands, for Java to combine. */
  static final int DEFERRED = SAME_BUFFER << 1;
  /** In an operation: the call is non-blocking. */
  static final int STARTED = SAME_BUFFER << 2;
  /** In an operation: data goes between the two groups of an intercommunicator. */
  static final int ACROSS = SAME_BUFFER << 3;
  /** In an operation: the send and receive buffers overlap as in MPI's in-place form. */
  static final int IN_PLACE = SAME_BUFFER << 4;
  /** In an operation: it combines the caller's two buffers, and needs no endpoint. */
  static final int LOCAL = SAME_BUFFER << 5;
  /** From here, an operation has 0, or one more than the code of its basic type. */
  static final int BASIC_SHIFT = 16;
  /** A staged region's shape is its element, its number of blocks, and the bytes of each. */
  static final int SHAPE_BLOCKS_SHIFT = CODE_BITS;
  static final int SHAPE_BYTES_SHIFT = 16;
  /** Instead of their bytes, the blocks have bounds. */
  static final int SHAPE_UNEVEN = 1 << (SHAPE_BYTES_SHIFT - 1);
  /** The most that a function of the program's gets at once, unless one item is longer. */
  static final int PIECE_BYTES = 32 << 10;

  // The table that ranks exchange at Init has three words for each rank.

  static final int PEER_UUID_HIGH = 0;
  static final int PEER_UUID_LOW = 1;
  static final int PEER_INBOX = 2;
  static final int PEER_WORDS = 3;
  /** In place of the inbox of a rank on another host. */
  static final int REMOTE_INBOX = -1;

  /** How the name of a job begins if the user has not chosen it. */
  static final String DEFAULT_JOB_PREFIX = "default\0";

  // Why a rank has ended.

  static final int EXITED = 0;
  static final int ABORTED = 1;
  static final int THREW = 2;
  static final int GAVE_UP = 3;
  static final int UNSTARTABLE = 4;

  // The lines that describe a blocked thread. The last two are true or false.

  static final int SITE_CALL = 0;
  static final int SITE_LINE = 1;
  static final int SITE_OTHER_THREADS = 2;
  static final int SITE_IN_FINALIZE = 3;

  // The words that shmctl gives for IPC_STAT and for IPC_INFO.

  public static final int STAT_KEY = 0;
  public static final int STAT_UID = 1;
  public static final int STAT_GID = 2;
  public static final int STAT_CREATOR_UID = 3;
  public static final int STAT_CREATOR_GID = 4;
  public static final int STAT_MODE = 5;
  public static final int STAT_REMOVED = 6;
  public static final int STAT_SIZE = 7;
  public static final int STAT_ATTACH_TIME = 8;
  public static final int STAT_DETACH_TIME = 9;
  public static final int STAT_CHANGE_TIME = 10;
  public static final int STAT_CREATOR_PID = 11;
  public static final int STAT_LAST_PID = 12;
  public static final int STAT_ATTACHMENTS = 13;
  static final int STAT_WORDS = 14;
  public static final int INFO_SHMMAX = 0;
  public static final int INFO_SHMMNI = 1;
  public static final int INFO_SHMALL = 2;
  static final int INFO_WORDS = 3;

  // The mailbox of a window: its room, and what became of a request.

  static final int MAILBOX_BYTES = 2048;
  static final int MAILBOX_REFUSED = 0;
  static final int MAILBOX_ANSWERED = 1;
  static final int MAILBOX_LATE = 2;

  private Protocol() {}
}
