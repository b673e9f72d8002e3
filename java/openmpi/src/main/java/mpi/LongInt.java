package mpi;

/** The layout of {@link MPI#LONG_INT}: a long and its index, for MINLOC and MAXLOC. */
public final class LongInt extends Struct {
  private static final int INDEX = 8;

  LongInt() {
    super(MPI.LONG_INT);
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
    public long getValue() {
      return getLong(0);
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
    public void putValue(long value) {
      putLong(0, value);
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
