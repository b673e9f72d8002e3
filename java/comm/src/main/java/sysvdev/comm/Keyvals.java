package sysvdev.comm;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import sysvdev.codec.Bytes;
import sysvdev.codec.ObjectReader;
import sysvdev.codec.ObjectWriter;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** The keys that a program has made for one kind of object. Their values are snapshots. */
public enum Keyvals {
  COMM, DATATYPE, WIN;

  /** The keys below this are predefined. */
  private static final AtomicInteger NEXT = new AtomicInteger(16);

  private final Set<Integer> keys = ConcurrentHashMap.newKeySet();

  public int create() {
    int key = NEXT.getAndIncrement();
    keys.add(key);
    return key;
  }

  /** Values that are stored under the key can still be read and deleted. */
  public void free(int key) {
    keys.remove(check(key));
  }

  public void set(Attributes on, int key, Object value) {
    Bytes snapshot = new Bytes();
    ObjectWriter.write(new Object[] {value}, snapshot);
    on.put(check(key), snapshot);
  }

  /** Returns a copy of the value, or null if none is set. */
  public Object get(Attributes on, int key) {
    if (on.find(key) instanceof Bytes snapshot) {
      return new ObjectReader(snapshot.array(), 0, snapshot.size()).readAll()[0];
    }
    check(key);
    return null;
  }

  public void delete(Attributes on, int key) {
    on.remove(on.find(key) instanceof Bytes ? key : check(key));
  }

  private int check(int key) {
    if (!keys.contains(key)) {
      throw new MessagingException(
          ErrorClass.KEYVAL,
          "the key " + key + " is predefined, freed or unknown; pass one from the createKeyval of"
              + " this class");
    }
    return key;
  }
}
