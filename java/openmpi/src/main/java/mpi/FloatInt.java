package mpi;

/** The layout of {@link MPI#FLOAT_INT}: a float and its index, for MINLOC and MAXLOC. */
public final class FloatInt extends Struct {
  private static final int INDEX = 4;

  FloatInt() {
    super(MPI.FLOAT_INT);
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** Creates a view, for {@link Struct#getData}. */
    public Data() {}

    /** Returns the value. */
    public float getValue() {
      return getFloat(0);
    }

    /** Returns the index. */
    public int getIndex() {
      return getInt(INDEX);
    }

    /**
     * Sets the value.
     *
     * @param value what is compared
     */
    public void putValue(float value) {
      putFloat(0, value);
    }

    /**
     * Sets the index.
     *
     * @param index what goes with the value, such as a rank
     */
    public void putIndex(int index) {
      putInt(INDEX, index);
    }
  }
}
