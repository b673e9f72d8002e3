package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/** A view of one {@link MPI#DOUBLE_COMPLEX} in a buffer. */
public final class DoubleComplex {
  private final DoubleBuffer buffer;
  private final int offset;

  private DoubleComplex(DoubleBuffer buffer, int offset) {
    this.buffer = buffer;
    this.offset = offset;
  }

  /**
   * Returns a view of the first number.
   *
   * @param buffer real and imaginary parts in turn
   */
  public static DoubleComplex get(DoubleBuffer buffer) {
    return get(buffer, 0);
  }

  /**
   * Returns a view of a number.
   *
   * @param buffer real and imaginary parts in turn
   * @param index the number's place, counted in complex numbers
   */
  public static DoubleComplex get(DoubleBuffer buffer, int index) {
    return new DoubleComplex(buffer, 2 * index);
  }

  /**
   * Returns a view of the first number.
   *
   * @param array real and imaginary parts in turn
   */
  public static DoubleComplex get(double[] array) {
    return get(array, 0);
  }

  /**
   * Returns a view of a number.
   *
   * @param array real and imaginary parts in turn
   * @param index the number's place, counted in complex numbers
   */
  public static DoubleComplex get(double[] array, int index) {
    return get(DoubleBuffer.wrap(array), index);
  }

  /**
   * Returns a view of the first number.
   *
   * @param bytes real and imaginary parts in turn, in this buffer's byte order
   */
  public static DoubleComplex get(ByteBuffer bytes) {
    return get(bytes, 0);
  }

  /**
   * Returns a view of a number.
   *
   * @param bytes real and imaginary parts in turn, in this buffer's byte order
   * @param index the number's place, counted in complex numbers
   */
  public static DoubleComplex get(ByteBuffer bytes, int index) {
    return get(bytes.duplicate().clear().order(bytes.order()).asDoubleBuffer(), index);
  }

  /** Returns the real part. */
  public double getReal() {
    return buffer.get(offset);
  }

  /** Returns the imaginary part. */
  public double getImag() {
    return buffer.get(offset + 1);
  }

  /**
   * Sets the real part.
   *
   * @param real its new value
   */
  public void putReal(double real) {
    buffer.put(offset, real);
  }

  /**
   * Sets the imaginary part.
   *
   * @param imag its new value
   */
  public void putImag(double imag) {
    buffer.put(offset + 1, imag);
  }

  /** Returns the elements from this number's real part on. */
  public DoubleBuffer getBuffer() {
    return buffer.duplicate().clear().position(offset).slice();
  }
}
