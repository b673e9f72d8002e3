package sysvdev;

import java.nio.ByteBuffer;

/**
 * What a receive, probe or wait found. Each thread has one, which its next call on an endpoint
 * overwrites, so that no call allocates.
 */
public final class Envelope {
  /** The outcomes, as the native library numbers them. */
  static final int DELIVERED = 0;

  static final int DIVERTED = 1;
  static final int CANCELLED = 2;

  /** Where its result lies in the mailbox. */
  final int result;

  private final ByteBuffer memory;
  private byte[] payload;

  Envelope(ByteBuffer memory, int result) {
    this.result = result;
    this.memory = memory;
  }

  Envelope holding(byte[] held) {
    if (payload != held) {
      payload = held;
    }
    return this;
  }

  /**
   * Tells whether the message went into the receive's buffer, or the send went out. A message that
   * is too long, or not empty and of another element, is consumed and leaves the buffer untouched.
   *
   * @return false for such a message and for a cancelled transfer
   */
  public boolean delivered() {
    return memory.getInt(result + Mailbox.OUTCOME) == DELIVERED;
  }

  /**
   * Tells whether the transfer was cancelled, in which case nothing else here has a meaning.
   *
   * @return true if no message was passed
   */
  public boolean cancelled() {
    return memory.getInt(result + Mailbox.OUTCOME) == CANCELLED;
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
    return memory.getInt(result + Mailbox.SOURCE);
  }

  /**
   * Tells the message's tag.
   *
   * @return the tag
   */
  public int tag() {
    return memory.getInt(result + Mailbox.TAG);
  }

  /**
   * Tells what the message is made of.
   *
   * @return the sender's element
   */
  public Element element() {
    return Element.BY_CODE[memory.getInt(result + Mailbox.ELEMENT)];
  }

  /**
   * Tells the message's length.
   *
   * @return the bytes sent
   */
  public long bytes() {
    return memory.getLong(result + Mailbox.BYTES);
  }

  /**
   * Gives the word that the sender attached, such as a number of objects.
   *
   * @return the note
   */
  public long note() {
    return memory.getLong(result + Mailbox.NOTE);
  }
}
