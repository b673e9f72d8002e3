package sysvdev.codec;

/** An API's growable buffer of packed data, which is sent and received whole. */
public interface PacketHolder {
  /** Returns the contents. */
  Packet packet();

  /** Replaces the contents with those of a message. */
  void load(Packet contents);
}
