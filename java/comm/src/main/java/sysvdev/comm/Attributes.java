package sysvdev.comm;

import java.util.HashMap;
import java.util.Map;
import sysvdev.engine.Endpoint;
import sysvdev.engine.MessagingException;

/** The values that a rank has stored on a communicator, beside the predefined ones. */
public final class Attributes {
  /** The key of the greatest tag. */
  public static final int TAG_UB = 0;

  /** The key of the host's rank. */
  public static final int HOST = 1;

  /** The key of the rank that can do I/O. */
  public static final int IO = 2;

  /** Made at first use. */
  private Map<Integer, Object> values;

  public Attributes() {}

  /** Returns null if there is no such attribute. */
  synchronized Object find(int key) {
    return values().get(key);
  }

  public synchronized Object get(int key) {
    Object value = values().get(key);
    if (value == null) {
      throw new MessagingException(
          "there is no attribute with key " + key
              + "; pass MPI.TAG_UB, MPI.HOST, MPI.IO or a key given to Attr_put");
    }
    return value;
  }

  public synchronized Object put(int key, Object value) {
    return values().put(key, value);
  }

  public synchronized Object remove(int key) {
    return values().remove(key);
  }

  /** Fills the attributes of an object that no other thread has seen yet. */
  public synchronized void copyTo(Attributes fresh) {
    fresh.values = values == null ? null : new HashMap<>(values);
  }

  private Map<Integer, Object> values() {
    if (values == null) {
      values = new HashMap<>();
      values.put(TAG_UB, Integer.MAX_VALUE);
      values.put(HOST, Channel.PROC_NULL);
      values.put(IO, Endpoint.ANY);
    }
    return values;
  }
}
