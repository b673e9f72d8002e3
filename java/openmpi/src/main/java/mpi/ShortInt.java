package mpi;

/** The layout of {@link MPI#SHORT_INT}: a short and its index, for MINLOC and MAXLOC. */
public final class ShortInt extends Struct {
  private static final int INDEX = 4;

  ShortInt() {
    super(MPI.SHORT_INT);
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
    public short getValue() {
      return getShort(0);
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
    public void putValue(short value) {
      putShort(0, value);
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
