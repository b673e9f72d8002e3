package sysvdev.engine;

/**
 * The built-in reductions, whose ordinals are part of the {@link Protocol}. Each combines the
 * ranks in pairs, but in a Scan one by one. Integers wrap, and MAX and MIN of floating-point values
 * follow {@link Math#max} and {@link Math#min}.
 */
public enum Reduction {
  /** The greatest value. */
  MAX,
  /** The least value. */
  MIN,
  /** The sum. */
  SUM,
  /** The product. */
  PROD,
  /** Logical and, of booleans or of integers, where all but 0 are true. */
  LAND,
  /** Bitwise and, of integers or booleans. */
  BAND,
  /** Logical or. */
  LOR,
  /** Bitwise or. */
  BOR,
  /** Logical exclusive or. */
  LXOR,
  /** Bitwise exclusive or. */
  BXOR,
  /** Of (value, index) pairs, the greatest value with its lowest index. */
  MAXLOC,
  /** Of (value, index) pairs, the least value with its lowest index. */
  MINLOC
}
