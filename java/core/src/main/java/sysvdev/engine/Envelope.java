package sysvdev.engine;

import static sysvdev.engine.Protocol.BYTES_WORD;
import static sysvdev.engine.Protocol.CANCELLED;
import static sysvdev.engine.Protocol.CODE_BITS;
import static sysvdev.engine.Protocol.DELIVERED;
import static sysvdev.engine.Protocol.IMMEDIATE_WORD;
import static sysvdev.engine.Protocol.RESULT_BYTES;
import static sysvdev.engine.Protocol.SEE_WORDS;
import static sysvdev.engine.Protocol.SUMMARY_BYTES_SHIFT;
import static sysvdev.engine.Protocol.SUMMARY_ELEMENT_SHIFT;
import static sysvdev.engine.Protocol.SUMMARY_SOURCE_SHIFT;
import static sysvdev.engine.Protocol.SUMMARY_TAG_SHIFT;
import static sysvdev.engine.Protocol.SUMMARY_WORD;
import static sysvdev.engine.Protocol.WOULD_BLOCK;

/**
 * What a receive, probe or wait found. Each thread has one, which its next call on an endpoint
 * overwrites, so that no call allocates.
 */
public final class Envelope {
  /** Stands for the result of a request that is complete, but has not been awaited. */
  public static final Envelope UNREAD = new Envelope();

  private static final int OUTCOME_MASK = (1 << SUMMARY_ELEMENT_SHIFT) - 1;

  /** The outcome, the element, the source and the tag, as {@link Protocol} lays them out. */
  private long summary = CANCELLED;

  private long bytes;
  private long immediate;
  private byte[] payload;

  /** Creates one for a receive to fill in; see {@link Endpoint#irecvInto}. */
  public Envelope() {}

  void fill(long newSummary, long newBytes, long newImmediate, byte[] held) {
    summary = newSummary;
    bytes = newBytes;
    immediate = newImmediate;
    payload = held;
  }

  /** Takes a result, and the payload of a message that was held. */
  Envelope read(Staging staging, int result, byte[] held) {
    summary = staging.word(result, SUMMARY_WORD);
    bytes = (char) (summary >> SUMMARY_BYTES_SHIFT);
    immediate = 0;
    if (bytes == SEE_WORDS) {
      bytes = staging.word(result, BYTES_WORD);
      immediate = staging.word(result, IMMEDIATE_WORD);
    }
    if (payload != held) {
      payload = held;
    }
    return this;
  }

  /** Passes a payload that was delivered to the staging area on to its array. */
  Envelope deliver(Staging staging, int result, Object array, int offset, Layout layout) {
    if (!delivered()) {
      return this;
    }
    if (layout.isUntyped && (int) bytes % (int) layout.size != 0) {
      staging.storeUntyped(result * RESULT_BYTES, array, offset, (int) bytes);
    } else {
      int shift = layout.shift;
      staging.store(result * RESULT_BYTES, array, offset, (int) bytes >> shift, shift);
    }
    return this;
  }

  boolean wouldBlock() {
    return (summary & OUTCOME_MASK) == WOULD_BLOCK;
  }

  /**
   * Tells whether the message went into the receive's buffer, or the send went out. A message that
   * is too long, or not empty and of another element, is consumed and leaves the buffer untouched.
   *
   * @return false for such a message and for a cancelled transfer
   */
  public boolean delivered() {
    return (summary & OUTCOME_MASK) == DELIVERED;
  }

  /**
   * Tells whether the transfer was cancelled or had ended before, in which case nothing else here
   * has a meaning.
   *
   * @return true if no message was passed
   */
  public boolean cancelled() {
    return (summary & OUTCOME_MASK) == CANCELLED;
  }

  /**
   * Hands over a message that was not delivered. It is kept if its element or the receive's is
   * OBJECT or PACKED, whose lengths a receiver cannot know.
   *
   * @return the message's bytes, once; otherwise null
   */
  public byte[] payload() {
    byte[] held = payload;
    payload = null;
    return held;
  }

  /**
   * Tells who sent the message.
   *
   * @return a rank of the whole job
   */
  public int source() {
    return (char) summary >> SUMMARY_SOURCE_SHIFT;
  }

  /**
   * Tells the message's tag.
   *
   * @return the tag
   */
  public int tag() {
    return (int) (summary >> SUMMARY_TAG_SHIFT);
  }

  /**
   * Tells what the message is made of.
   *
   * @return the sender's element
   */
  public Element element() {
    return Element.BY_CODE[(int) summary >> SUMMARY_ELEMENT_SHIFT & (1 << CODE_BITS) - 1];
  }

  /**
   * Tells the message's length.
   *
   * @return the bytes sent
   */
  public long bytes() {
    return bytes;
  }

  /**
   * Gives the word that the sender attached, such as a number of objects.
   *
   * @return the word
   */
  public long immediate() {
    return immediate;
  }
}
