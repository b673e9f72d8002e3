package sysvdev.io;

import sysvdev.comm.AbstractDatatype;

/**
 * The arguments of a read or write, not yet checked.
 *
 * @param writes whether it writes to the file
 * @param pointer what tells where
 * @param offset where, in etypes, if the pointer is EXPLICIT
 * @param buffer the buffer
 * @param count the number of items
 * @param type their datatype
 */
public record Transfer(
    boolean writes, Pointer pointer, long offset, Object buffer, int count, AbstractDatatype type) {
  /** The ways to say where in a view. */
  public enum Pointer { EXPLICIT, INDIVIDUAL, SHARED }
}
