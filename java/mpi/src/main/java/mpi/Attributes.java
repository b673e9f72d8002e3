package mpi;

import java.util.HashMap;
import java.util.Map;
import sysvdev.engine.Endpoint;
import sysvdev.engine.MessagingException;

/** The values that a rank has stored on a communicator, beside the predefined ones. */
final class Attributes {
  /** Made at first use. */
  private Map<Integer, Object> values;

  synchronized Object get(int key) {
    Object value = values().get(key);
    if (value == null) {
      throw new MessagingException(
          "there is no attribute with key " + key
              + "; pass MPI.TAG_UB, MPI.HOST, MPI.IO or a key given to Attr_put");
    }
    return value;
  }

  synchronized Object put(int key, Object value) {
    return values().put(key, value);
  }

  synchronized Object remove(int key) {
    return values().remove(key);
  }

  /** Fills the attributes of a communicator that no other thread has seen yet. */
  synchronized void copyTo(Attributes fresh) {
    fresh.values = values == null ? null : new HashMap<>(values);
  }

  private Map<Integer, Object> values() {
    if (values == null) {
      values = new HashMap<>();
      values.put(MPI.TAG_UB, Integer.MAX_VALUE);
      values.put(MPI.HOST, Channel.PROC_NULL);
      values.put(MPI.IO, Endpoint.ANY);
    }
    return values;
  }
}
