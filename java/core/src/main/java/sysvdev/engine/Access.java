package sysvdev.engine;

import static sysvdev.engine.Protocol.CODE_BITS;

/**
 * What a one-sided call does to its target. The ordinals are part of the {@link Protocol}. An
 * <em>operation</em> is an access as an int, together with its reduction if it has one.
 */
public enum Access {
  /** Copies the operand to the target. */
  PUT,
  /** Copies the target to the result. */
  GET,
  /** Combines the operand into the target. From here on, each is atomic for each value. */
  REDUCE,
  /** Stores the operand. */
  REPLACE,
  /** Changes nothing, and has no operand. */
  NO_OP,
  /** Its operand is two values: it stores the first if the target holds the second. */
  COMPARE_AND_SWAP;

  /** Returns the operation of an access other than REDUCE. */
  public int operation() {
    return ordinal();
  }

  /** Returns the operation that reduces, or -1 if the reduction is not defined on the type. */
  public static int reducing(Reduction reduction, BasicType basic) {
    return Reducing.OPERATIONS[reduction.ordinal() << CODE_BITS | basic.ordinal()];
  }

  private static final class Reducing {
    static final int[] OPERATIONS = new int[1 << 2 * CODE_BITS];

    static {
      for (int i = 0; i < OPERATIONS.length; i++) {
        int basic = i & (1 << CODE_BITS) - 1;
        int operation = REDUCE.ordinal() | (i >> CODE_BITS | basic << CODE_BITS) << CODE_BITS;
        OPERATIONS[i] = ExposedMemory.isDefined(operation) ? operation : -1;
      }
    }
  }
}
