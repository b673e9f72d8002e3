package mpi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;

/** Hints, as pairs of strings. Objects keep the hints that they are given, and return them. */
public final class Info implements Freeable, Cloneable {
  /** In the order of their first setting. Null in INFO_NULL, and once freed. */
  private Map<String, String> hints;

  /** Null, or the hints of INFO_ENV, which few programs need. */
  private Supplier<Map<String, String>> pending;

  /** Creates an empty set of hints. */
  public Info() throws MPIException {
    this(Map.of());
  }

  /** Copies hints. With null it makes INFO_NULL. */
  Info(Map<String, String> hints) {
    this.hints = hints == null ? null : new LinkedHashMap<>(hints);
  }

  /** Returns a copy of the hints that a call is given. INFO_NULL has none. */
  static Map<String, String> hintsOf(Info info) {
    if (info == MPI.INFO_NULL) {
      return new LinkedHashMap<>();
    }
    synchronized (Calls.given(ErrorClass.INFO, "the info", info)) {
      return new LinkedHashMap<>(info.hints());
    }
  }

  /** Returns a copy of some hints, with those of an info in place of any of the same keys. */
  static Map<String, String> merged(Map<String, String> hints, Info info) {
    Map<String, String> merged = new LinkedHashMap<>(hints);
    merged.putAll(hintsOf(info));
    return merged;
  }

  synchronized void fillAtFirstUse(Supplier<Map<String, String>> source) {
    pending = source;
  }

  private Map<String, String> hints() {
    if (pending != null) {
      hints = pending.get();
      pending = null;
    }
    if (hints == null) {
      throw new MessagingException(
          ErrorClass.INFO, "the info is MPI.INFO_NULL or has been freed; make one with new Info()");
    }
    return hints;
  }

  private static String checked(ErrorClass errorClass, String name, String text, int limit) {
    if (text == null || text.isEmpty() || text.length() >= limit) {
      throw new MessagingException(
          errorClass,
          "the " + name + " is \"" + text + "\"; pass 1 to " + (limit - 1) + " characters");
    }
    return text;
  }

  private static String checkedKey(String key) {
    return checked(ErrorClass.INFO_KEY, "key", key, MPI.MAX_INFO_KEY);
  }

  /**
   * Sets a hint.
   *
   * @param key the hint's name, of 1 to 35 characters
   * @param value its text, of 1 to 255 characters
   */
  public synchronized void set(String key, String value) throws MPIException {
    Calls.run("Info.set", () -> hints().put(
        checkedKey(key), checked(ErrorClass.INFO_VALUE, "value", value, MPI.MAX_INFO_VAL)));
  }

  /**
   * Returns a hint, or null if it is not set.
   *
   * @param key the hint's name, of 1 to 35 characters
   */
  public synchronized String get(String key) throws MPIException {
    return Calls.get("Info.get", () -> hints().get(checkedKey(key)));
  }

  /**
   * Removes a hint that is set.
   *
   * @param key the hint's name, of 1 to 35 characters
   */
  public synchronized void delete(String key) throws MPIException {
    Calls.run("Info.delete", () -> {
      if (hints().remove(checkedKey(key)) == null) {
        throw new MessagingException(
            ErrorClass.INFO_NOKEY, "there is no key \"" + key + "\"; ask get first");
      }
    });
  }

  /** Returns the number of hints. */
  public synchronized int size() throws MPIException {
    return Calls.get("Info.size", () -> hints().size());
  }

  /**
   * Returns the name of a hint.
   *
   * @param index its place, from 0 to {@link #size} less 1
   */
  public synchronized String getKey(int index) throws MPIException {
    return Calls.get("Info.getKey", () -> {
      if (index < 0 || index >= hints().size()) {
        throw new MessagingException(
            ErrorClass.ARG,
            "the index is " + index + "; pass one from 0 to " + (hints().size() - 1));
      }
      return List.copyOf(hints.keySet()).get(index);
    });
  }

  /** Does what {@link #dup} does, and fails with an unchecked exception. */
  @Override
  public Info clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Returns a copy. */
  public synchronized Info dup() throws MPIException {
    return Calls.get("Info.dup", () -> new Info(hints()));
  }

  @Override
  public synchronized void free() throws MPIException {
    Calls.run("Info.free", () -> {
      if (hints() == MPI.INFO_ENV.hints) {
        throw new MessagingException(ErrorClass.INFO, "INFO_ENV is predefined; free only your own");
      }
      hints = null;
    });
  }

  /** Tells whether this is INFO_NULL or has been freed. */
  public synchronized boolean isNull() {
    return hints == null;
  }
}
