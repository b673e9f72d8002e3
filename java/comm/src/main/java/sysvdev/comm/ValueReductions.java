package sysvdev.comm;

import java.util.function.BinaryOperator;
import sysvdev.codec.Values;
import sysvdev.engine.Collective;
import sysvdev.engine.Element;
import sysvdev.engine.ErrorClass;
import sysvdev.engine.MessagingException;
import sysvdev.engine.Reduction;
import sysvdev.engine.Team;

/**
 * One communicator's reductions and scans of a single value, in the manner of {@link Collectives}.
 * A primitive passes through an array that is kept here, so its call allocates nothing. Its
 * datatype is the API's own, which a user-defined operation is given.
 *
 * <p>A rank that gets no result gets zero or null, except that the first rank of an exclusive scan
 * gets the identity of a built-in operation.
 */
public final class ValueReductions {
  private final Communicator on;
  private final boolean[] booleans = new boolean[1];
  private final int[] ints = new int[1];
  private final long[] longs = new long[1];
  private final double[] doubles = new double[1];

  /** Serves an intracommunicator, on one thread at a time. */
  public ValueReductions(Communicator on) {
    this.on = on;
  }

  /** Combines the bits of a boolean, int, long or double from each rank. */
  public long reduce(
      String name, Collective call, int root, AbstractDatatype type, long bits, AbstractOp op) {
    Element element = type.element;
    Object array = load(element, bits);
    Collectives.reduce(on, name, call, root, array, 0, array, 0, 1, type, op);
    if (call == Collective.EXSCAN && on.rank() == 0) {
      return op.reduction == null ? 0 : identity(op.reduction, element);
    }
    return call == Collective.REDUCE && on.rank() != root ? 0 : result(element);
  }

  private Object load(Element element, long bits) {
    if (element == Element.DOUBLE) {
      doubles[0] = Double.longBitsToDouble(bits);
      return doubles;
    } else if (element == Element.INT) {
      ints[0] = (int) bits;
      return ints;
    } else if (element == Element.LONG) {
      longs[0] = bits;
      return longs;
    }
    booleans[0] = bits != 0;
    return booleans;
  }

  private long result(Element element) {
    if (element == Element.DOUBLE) {
      return Double.doubleToRawLongBits(doubles[0]);
    } else if (element == Element.BOOLEAN) {
      return booleans[0] ? 1 : 0;
    }
    return element == Element.INT ? ints[0] : longs[0];
  }

  /** Returns the bits of the value that changes no result. */
  private static long identity(Reduction reduction, Element element) {
    // Casts to integers take the infinities to the least and the greatest of those.
    double identity = switch (reduction) {
      case MAX -> Double.NEGATIVE_INFINITY;
      case MIN -> Double.POSITIVE_INFINITY;
      case PROD, LAND -> 1;
      case BAND -> -1;
      default -> 0;
    };
    if (element == Element.DOUBLE) {
      return Double.doubleToRawLongBits(identity);
    }
    return element == Element.INT ? (int) identity : (long) identity;
  }

  /** Combines copies of a value from each rank by an associative function, in rank order. */
  public <T> T fold(String name, Collective call, int root, T value, BinaryOperator<T> function) {
    Team team = on.begin();
    try {
      on.checkRank("root", root);
      if (function == null) {
        throw new MessagingException(
            ErrorClass.OP, "the function is null; pass one such as (a, b) -> a + b");
      }
      byte[] result =
          team.fold(
              call, root, Values.encode(value),
              (earlier, later) -> Values.encode(function.apply(decode(earlier), decode(later))));
      return result == null ? null : decode(result);
    } catch (RuntimeException | Error e) {
      team.giveUp(name, e);
      throw e;
    }
  }

  @SuppressWarnings("unchecked") // All ranks pass values of one type.
  private static <T> T decode(byte[] bytes) {
    return (T) Values.decode(bytes);
  }
}
