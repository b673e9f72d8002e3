package sysvdev.io;

import java.util.function.Supplier;
import sysvdev.engine.MessagingException;

/** Holds back a rank's failure in a collective call until {@link Peers#agree} tells all ranks. */
final class Outcome {
  /** Null while all is well. */
  MessagingException failure;

  /** Runs an action, unless an earlier one has failed. */
  Outcome attempt(Runnable action) {
    try {
      if (failure == null) {
        action.run();
      }
    } catch (MessagingException e) {
      failure = e;
    }
    return this;
  }

  /** Like {@link #attempt}, for an action with a result. That is null after a failure. */
  <T> T get(Supplier<T> action) {
    try {
      return failure == null ? action.get() : null;
    } catch (MessagingException e) {
      failure = e;
      return null;
    }
  }

  /** Returns a value if all is well. */
  <T> T orThrow(T value) {
    if (failure != null) {
      throw failure;
    }
    return value;
  }
}
