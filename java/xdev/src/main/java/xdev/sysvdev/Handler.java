package xdev.sysvdev;

import java.lang.reflect.Field;
import mpjdev.CompletionHandler;

/**
 * What a completion handler is for. MPJ Express returns a block to its pool only in a handler,
 * which never runs for a request that nobody waits for, so the device has to know such handlers.
 * They are anonymous classes of {@code mpi.Comm}, and differ only in the variables they capture.
 */
enum Handler {
  /** Returns the block of a send to the pool, and does nothing else. */
  POOLED_SEND,
  /** Unpacks a block into the program's array, and returns it to the pool. */
  POOLED_RECEIVE,
  /** Frees the program's own packed buffer, which it may send again until it waits. */
  PACKED,
  /** Is not from package mpi. */
  OTHER;

  private static final ClassValue<Handler> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Handler computeValue(Class<?> type) {
          if (!type.getName().startsWith("mpi.Comm$")) {
            return OTHER;
          }
          for (Field field : type.getDeclaredFields()) {
            if (field.getName().equals("val$wBuffer")) {
              return POOLED_SEND;
            } else if (field.getName().equals("val$rBuffer")) {
              return POOLED_RECEIVE;
            }
          }
          return PACKED;
        }
      };

  static Handler of(CompletionHandler handler) {
    return BY_CLASS.get(handler.getClass());
  }
}
