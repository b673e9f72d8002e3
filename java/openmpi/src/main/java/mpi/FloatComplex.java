package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one {@link MPI#FLOAT_COMPLEX} in a buffer. */
public final class FloatComplex {
  private final FloatBuffer buffer;
  private final int offset;

  private FloatComplex(FloatBuffer buffer, int offset) {
    this.buffer = buffer;
    this.offset = offset;
  }

  /**
   * Returns a view of the first number.
   *
   * @param buffer real and imaginary parts in turn
   */
  public static FloatComplex get(FloatBuffer buffer) {
    return get(buffer, 0);
  }

  /**
   * Returns a view of a number.
   *
   * @param buffer real and imaginary parts in turn
   * @param index the number's place, counted in complex numbers
   */
  public static FloatComplex get(FloatBuffer buffer, int index) {
    return new FloatComplex(buffer, 2 * index);
  }

  /**
   * Returns a view of the first number.
   *
   * @param array real and imaginary parts in turn
   */
  public static FloatComplex get(float[] array) {
    return get(array, 0);
  }

  /**
   * Returns a view of a number.
   *
   * @param array real and imaginary parts in turn
   * @param index the number's place, counted in complex numbers
   */
  public static FloatComplex get(float[] array, int index) {
    return get(FloatBuffer.wrap(array), index);
  }

  /**
   * Returns a view of the first number.
   *
   * @param bytes real and imaginary parts in turn, in this buffer's byte order
   */
  public static FloatComplex get(ByteBuffer bytes) {
    return get(bytes, 0);
  }

  /**
   * Returns a view of a number.
   *
   * @param bytes real and imaginary parts in turn, in this buffer's byte order
   * @param index the number's place, counted in complex numbers
   */
  public static FloatComplex get(ByteBuffer bytes, int index) {
    return get(bytes.duplicate().clear().order(bytes.order()).asFloatBuffer(), index);
  }

  /** Returns the real part. */
  public float getReal() {
    return buffer.get(offset);
  }

  /** Returns the imaginary part. */
  public float getImag() {
    return buffer.get(offset + 1);
  }

  /**
   * Sets the real part.
   *
   * @param real its new value
   */
  public void putReal(float real) {
    buffer.put(offset, real);
  }

  /**
   * Sets the imaginary part.
   *
   * @param imag its new value
   */
  public void putImag(float imag) {
    buffer.put(offset + 1, imag);
  }

  /** Returns the elements from this number's real part on. */
  public FloatBuffer getBuffer() {
    return buffer.duplicate().clear().position(offset).slice();
  }
}
